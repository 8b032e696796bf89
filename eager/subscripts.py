"""`x[...]` with NumPy's meaning, in terms of primitives, so that it works on traced tensors too."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from ..abstract import as_dtype, dtypes
from ..checks import make_error
from ..primitives.array import indexing, joining, layout, layout_adapters
from ..primitives.array.slicing import ENDLESS, Slice
from ..primitives.core.instances import shared
from ..primitives.math import elementwise

_WHOLE = slice(None)


def subscript(x: Any, key: object) -> Any:
    if type(key) is int:
        return shared(layout_adapters.Index, 0)(x, key)
    entries = _spelled_out(x, [_entry(each) for each in (key if isinstance(key, tuple) else (key,))])
    x = _sliced(x, [entry for entry in entries if entry is not None])
    if new_axes := tuple(axis for axis, entry in enumerate(entries) if entry is None):
        x = shared(layout.Unsqueeze)(x, new_axes)
    picks = {axis: entry for axis, entry in enumerate(entries) if entry is not None and not isinstance(entry, slice)}
    arrays = sum(bool(getattr(entry, "ndim", 0)) for entry in picks.values())
    # NumPy puts the picked axes first if a slice, a new axis or `...` comes between two picks.
    are_adjacent = _are_adjacent(key if isinstance(key, tuple) else (key,))
    if arrays > 1 or (arrays and not are_adjacent):
        return _picked_together(x, picks, are_adjacent)
    for axis in reversed(picks):
        x = shared(layout_adapters.Index, axis)(x, picks[axis])
    return x


def gives_a_view(key: object) -> bool:
    """As in NumPy, whether the index holds no list and no tensor."""
    entries = key if isinstance(key, tuple) else (key,)
    return not any(hasattr(entry, "__len__") for entry in entries)


def keeps_order(key: Any) -> bool:
    """Whether a view by this index is one unbroken stretch of its base: some ints, and then one slice at most."""
    if type(key) is not tuple:
        return type(key) is not slice or key.step is None
    *others, last = key or (...,)
    return slice not in map(type, others) and type(...) not in map(type, others) and keeps_order(last)


def _entry(entry: Any) -> Any:
    if isinstance(entry, bool | np.bool_):
        raise make_error("argument-kind", f"{entry} is not an index", help="use None for a new axis")
    if isinstance(entry, list | tuple | range):
        try:
            return np.array(entry, None if entry else np.int64)
        except ValueError:
            raise make_error("argument-kind", f"the rows of the index {entry!r} differ in length") from None
    return entry


def _is_mask(entry: Any) -> bool:
    return hasattr(entry, "dtype") and as_dtype(entry.dtype) is dtypes.bool_


def _are_adjacent(key: tuple[Any, ...]) -> bool:
    places = [i for i, entry in enumerate(key) if not (entry is None or entry is ... or isinstance(entry, slice))]
    return not places or places[-1] - places[0] < len(places)


def _spelled_out(x: Any, entries: list[Any]) -> list[Any]:
    """One entry for each axis, and None for each new one: `...` becomes slices, and a mask its coordinates."""
    if sum(entry is ... for entry in entries) > 1:
        raise make_error("invalid-value", "an index can hold only one `...`")
    spelled: list[Any] = []
    for entry in entries:
        if entry is ...:
            used = sum(each.ndim if _is_mask(each) else each is not None for each in entries) - 1
            spelled += [_WHOLE] * (x.ndim - used)
        elif _is_mask(entry):
            axis = sum(each is not None for each in spelled)
            coordinates = shared(layout_adapters.Mask, axis)(x, entry)
            spelled += [coordinates[row] for row in range(entry.ndim)]
        else:
            spelled.append(entry)
    return spelled


def _sliced(x: Any, entries: list[Any]) -> Any:
    """The last slice is kept even if it takes everything, so that too many indices are refused."""
    cuts = []
    for axis, entry in enumerate(entries):
        if not isinstance(entry, slice):
            continue
        start, stop, step = (_bound(each) for each in (entry.start, entry.stop, entry.step))
        if start is None and stop is None and step is None and axis < len(entries) - 1:
            continue
        step = 1 if step is None else step
        first, last = (ENDLESS, -ENDLESS) if (start is None or stop is None) and _is_negative(step) else (0, ENDLESS)
        cuts.append((first if start is None else start, last if stop is None else stop, axis, step))
    return shared(Slice)(x, *zip(*cuts, strict=True)) if cuts else x


def _is_negative(step: Any) -> bool:
    return hasattr(step, "__index__") and bool(step < 0)


def _bound(bound: Any) -> Any:
    if hasattr(bound, "shape") and hasattr(bound, "__index__"):
        bound = operator.index(bound)
    return max(-ENDLESS, min(int(bound), ENDLESS)) if isinstance(bound, int) else bound


def _picked_together(x: Any, picks: dict[int, Any], are_adjacent: bool) -> Any:
    """Indices that are broadcast together, and name one element of their axes at a time."""
    add, multiply = shared(elementwise.Add), shared(elementwise.Mul)
    transpose = shared(layout_adapters.Transpose)
    zeros: Any = np.zeros((), np.int64)
    for indices in picks.values():
        zeros = add(zeros, multiply(indices, 0))
    coordinates = shared(joining.Stack, -1)([add(zeros, indices) for indices in picks.values()])
    moved = transpose(x, (*picks, *(axis for axis in range(x.ndim) if axis not in picks)))
    picked = shared(indexing.GatherND)(moved, coordinates)
    before, made = min(picks), zeros.ndim
    if not are_adjacent or not before:
        return picked
    return transpose(picked, (*range(made, made + before), *range(made), *range(made + before, picked.ndim)))
