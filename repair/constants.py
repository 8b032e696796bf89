"""Extends a constant along axes that follow a freed size, where its elements have a pattern that is recognised exactly.

The patterns are: the same elements at each position, a range, and a triangle. A learned table has none of them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from itertools import accumulate, permutations
from typing import NamedTuple

import numpy as np

from ..abstract import Dim, as_dtype
from . import arithmetic
from .draft import Draft
from .layouts import Joined, Layout, length, size_of

_FEWEST_IN_A_RANGE = 3  # any two numbers are one
_FIRST_IN_STEPS = (-0.5, 0, 0.5, 1)  # a range that starts elsewhere may have been centred, or follow a cache


class Extended(NamedTuple):
    name: str
    how: str  # "repeated", "a range" or "a triangle"


def extend(draft: Draft, array: np.ndarray, follows: Mapping[int, Layout], *, broadcasts: bool) -> Extended | None:
    """A value like `array`, whose axes have these layouts. If its reader `broadcasts`, a repeated axis may stay 1."""
    for axis, layout in follows.items():
        if len(layout) == 1 and isinstance(layout[0], Joined):
            return _by_parts(draft, array, follows, axis, layout[0])
    dims = _factors(array.shape, follows)
    if not all(map(draft.sizes.has_value, dims)):
        return None
    view = array.reshape([draft.sizes.value(dim) for dim in dims])
    uneven = []
    for axis, dim in enumerate(dims):
        if draft.sizes.varies(dim):
            if _is_uniform(draft, view, axis, dim):
                view = view.take([0], axis)
            else:
                uneven.append(axis)
    if uneven:
        core = _triangle(draft, view, dims, uneven) or _ranges(draft, view, dims, uneven)
    else:
        core = Extended(draft.constant(view), "repeated")
    return core and core._replace(name=_spread(draft, core.name, array.shape, follows, broadcasts))


def repeat_for_batch(draft: Draft, name: str, follows: Mapping[int, Layout], *, broadcasts: bool) -> Extended:
    """For a batch that was 1, where there are no elements to compare."""
    shape = draft.dims(name)
    view = [1 if draft.sizes.has_batch(dim) else dim for dim in _factors(shape, follows)]
    return Extended(_spread(draft, arithmetic.reshaped(draft, name, view), shape, follows, broadcasts), "repeated")


def _factors(shape: Sequence[Dim], follows: Mapping[int, Layout]) -> list[Dim]:
    return [size_of(factor) for axis, dim in enumerate(shape) for factor in follows.get(axis, [dim])]


def _spread(draft: Draft, name: str, shape: Sequence[Dim], follows: Mapping[int, Layout], broadcasts: bool) -> str:
    """From a value with an axis for each factor, some of them still 1, to the whole."""
    if broadcasts and all(len(layout) == 1 for layout in follows.values()):
        return name
    whole = [length(follows[axis]) if axis in follows else dim for axis, dim in enumerate(shape)]
    return arithmetic.reshaped(draft, arithmetic.expanded(draft, name, _factors(shape, follows)), whole)


def _by_parts(
    draft: Draft, array: np.ndarray, follows: Mapping[int, Layout], axis: int, whole: Joined
) -> Extended | None:
    if not draft.sizes.has_value(size_of(whole)):
        return None
    cuts = list(accumulate(draft.sizes.value(length(part)) for part in whole.parts[:-1]))
    pieces = []
    for piece, layout in zip(np.split(array, cuts, axis), whole.parts, strict=True):
        pieces.append(extend(draft, piece, {**follows, axis: layout or (1,)}, broadcasts=False))
    if found := [piece for piece in pieces if piece] if all(pieces) else []:
        return Extended(
            draft.add("Concat", *(piece.name for piece in found), axis=axis), min(each.how for each in found)
        )
    # A mask over a cache and the new tokens is one triangle across both.
    return extend(draft, array, {**follows, axis: (size_of(whole),)}, broadcasts=False)


def _is_uniform(draft: Draft, view: np.ndarray, axis: int, dim: Dim) -> bool:
    if not (view == view.take([0], axis)).all():
        return False
    if not draft.sizes.varies_otherwise(dim):
        return True
    # One position shows no pattern, and a filling of n or 1 / n changes with the size.
    size = view.shape[axis]
    return size > 1 and not (view.dtype.kind in "fiu" and any(np.allclose(view, each) for each in (size, 1 / size)))


def _ranges(draft: Draft, view: np.ndarray, dims: Sequence[Dim], axes: Sequence[int]) -> Extended | None:
    """`first + step * position` along each of the axes, where `first` and the steps may differ along the others."""
    if view.dtype.kind not in "fiu" or not np.isfinite(view).all():
        return None
    exact = view.astype(np.float64)
    first = _corner(exact, axes)
    steps, rebuilt = {}, first
    for axis in axes:
        steps[axis] = _corner(np.diff(exact, axis=axis), axes)
        rebuilt = rebuilt + steps[axis] * np.indices(view.shape, sparse=True)[axis]
        is_sure = view.shape[axis] >= _FEWEST_IN_A_RANGE and _counts_positions(draft, first, steps[axis], view.dtype)
        if draft.sizes.varies_otherwise(dims[axis]) and not is_sure:
            return None
    if view.dtype.kind == "f" and _is_flat_index(view.shape, steps):  # of integers, `_stride` finds it
        return None
    if not np.array_equal(np.broadcast_to(rebuilt, view.shape), exact):
        return None
    terms = [draft.constant(first.astype(view.dtype))] if first.any() or first.size > 1 else []
    for axis, step in steps.items():
        term, factor = arithmetic.positions(draft, dims[axis], axis, view.ndim), step.astype(view.dtype)
        if stride := _stride(draft, step, view.dtype):  # the start of each sample in a flat index
            term, factor = draft.add("Mul", term, arithmetic.size(draft, stride)), (step != 0).astype(view.dtype)
        term = arithmetic.cast(draft, term, as_dtype(view.dtype))
        terms.append(term if (factor == 1).all() else draft.add("Mul", term, draft.constant(factor)))
    return Extended(reduce(partial(draft.add, "Add"), terms), "a range")


def _is_flat_index(shape: Sequence[int], steps: Mapping[int, np.ndarray]) -> bool:
    """Whether a step along one axis is as long as all the steps along another."""
    return any(
        ((steps[outer] == shape[inner] * steps[inner]) & (steps[inner] != 0)).any()
        for outer, inner in permutations(steps, 2)
    )


def _corner(array: np.ndarray, axes: Sequence[int]) -> np.ndarray:
    return array[tuple(slice(1 if axis in axes else None) for axis in range(array.ndim))]


def _stride(draft: Draft, step: np.ndarray, dtype: np.dtype) -> Dim | None:
    """The freed size that the step of an integer range was equal to."""
    values = set(step[step > 1].astype(int).tolist()) if dtype.kind != "f" else set()
    sizes = draft.sizes
    return next(
        (
            dim
            for dim in draft.homes
            if not sizes.has_batch(dim) and sizes.varies(dim) and sizes.as_exported(dim) in values
        ),
        None,
    )


def _counts_positions(draft: Draft, first: np.ndarray, step: np.ndarray, dtype: np.dtype) -> bool:
    """Whether the range goes on unchanged at other sizes. One from 0 to 1 would not, nor would a flat index."""
    moving = step != 0
    is_whole = bool(moving.any() and (step >= 0).all() and (step == np.round(step)).all())
    starts_plainly = bool(np.isin(first[moving] / step[moving], _FIRST_IN_STEPS).all())
    return is_whole and starts_plainly and _stride(draft, step, dtype) is None


def _triangle(draft: Draft, view: np.ndarray, dims: Sequence[Dim], axes: Sequence[int]) -> Extended | None:
    """One value up to a diagonal of the last two axes, and another beyond it. The diagonal meets a corner."""
    if view.ndim < 2 or min(axes) < view.ndim - 2 or view.size != view.shape[-2] * view.shape[-1]:
        return None
    matrix = view.reshape(view.shape[-2:])
    height, width, below, above = view.shape[-2], view.shape[-1], matrix[-1:, :1], matrix[:1, -1:]
    if min(height, width) < 2 or any(map(draft.sizes.has_batch, dims[-2:])):
        return None
    # The number of columns in the first row that have the lower value, at the export and at any sizes.
    starts: list[tuple[int, Dim]] = [(width - height + each, dims[-1] - dims[-2] + each) for each in (1, 0)]
    for start, reach in (*starts, (1, 1), (0, 0)):
        if np.array_equal(matrix, np.where(np.tri(height, width, start - 1, bool), below, above)):
            rows, columns = (arithmetic.positions(draft, dims[axis], axis % view.ndim, view.ndim) for axis in (-2, -1))
            is_below = draft.add("Less", columns, draft.add("Add", rows, arithmetic.size(draft, reach)))
            if view.dtype == bool:  # runtimes lack a Where of bools
                return Extended(is_below if below.all() else draft.add("Not", is_below), "a triangle")
            return Extended(draft.add("Where", is_below, draft.constant(below), draft.constant(above)), "a triangle")
    return None
