"""The helpers with which MindSpore works out `x[a:b, indices]` when the sizes of x are free."""

from __future__ import annotations

from functools import reduce
from typing import Any

from ... import ops
from ...ops.operators.arrays import slice_along, view
from ...primitives.array.indexing import Gather
from ...primitives.array.slicing import ENDLESS
from .staging import Unreadable, Value
from .table import operator

# What an entry of a subscript is, by MindSpore's TypeId; 0 fills the rest of the list.
_NONE, _ELLIPSIS, _SLICE, _TENSOR = 7, 9, 15, 17


def _entries(kinds: tuple[int, ...], new_axes: int = 0) -> list[int]:
    """The bits of `new_axes` mark the slices that stand for a `None`."""
    entries = [_NONE if new_axes >> place & 1 else kind for place, kind in enumerate(kinds) if kind]
    if not set(entries) <= {_NONE, _ELLIPSIS, _SLICE, _TENSOR}:
        raise Unreadable("the subscript holds a bool")
    return entries


def _spelled_out(x: Value, entries: list[int]) -> list[int]:
    """With a slice for each axis that `...` stands for."""
    if _ELLIPSIS not in entries:
        return entries
    place, count = entries.index(_ELLIPSIS), x.ndim - entries.count(_SLICE) - entries.count(_TENSOR)
    if count < 1 and _TENSOR in entries[:place] and _TENSOR in entries[place:]:
        raise Unreadable("a `...` between two tensors stands for no axis")
    return [*entries[:place], *[_SLICE] * count, *entries[place + 1 :]]


def _axis(x: Value, entries: list[int], place: int) -> int:
    """The axis of x that the entry at this place starts at."""
    if _ELLIPSIS in entries[:place]:
        return x.ndim - sum(kind != _NONE for kind in entries[place:])
    return sum(kind != _NONE for kind in entries[:place])


@operator("SliceToIndices")
def slice_indices(
    x: Value,
    start: Any,
    stop: Any,
    step: Any,
    *,
    init_by_none: tuple[int, int, int],
    tuple_index_axis: int = 0,
    tuple_index_types: tuple[int, ...] = (),
    expand_dims_mask: int = 0,
) -> Any:
    """The positions that a slice takes, as a column; the shape of `x[slice]`; the bounds; and whether it is empty."""
    axis = _axis(x, _entries(tuple_index_types, expand_dims_mask), tuple_index_axis)
    step = 1 if init_by_none[2] else step
    ends = (0, ENDLESS) if step > 0 else (-1, -ENDLESS)
    start, stop = (
        end if is_open else given for given, end, is_open in zip((start, stop), ends, init_by_none, strict=False)
    )
    every = ops.arange(0, x.shape[axis])
    positions = slice_along(every, 0, start, stop, step)
    (count,) = positions.shape
    bounds = [slice_along(every, 0, 0, end).shape[0] if step > 0 else None for end in (start, stop)]
    return view(positions, (count, 1)), (count, *x.shape[1:]), *bounds, step, 1 - ops.Minimum()(count, 1)


@operator("NormalizeTupleIndex")
def index_tensor(
    x: Value,
    index: Any,
    *,
    tuple_index_axis: int,
    tuple_index_types: tuple[int, ...],
    origin_index_type: str = "",
    expand_dims_mask: int = 0,
) -> Any:
    """A number, a list of numbers, or one axis of a `...`, as a tensor of indices that count from the front."""
    entries = _entries(tuple_index_types, expand_dims_mask)
    if origin_index_type == "ellipsis_index":
        return ops.arange(0, x.shape[_axis(x, entries, entries.index(_ELLIPSIS)) + tuple_index_axis])
    if entries[tuple_index_axis] != _TENSOR or "bool" in origin_index_type:
        raise Unreadable("the subscript holds a bool, or a `None` beside a tensor")
    return Gather()(ops.arange(0, x.shape[_axis(x, entries, tuple_index_axis)]), index)


@operator("GetTupleIndexInfo")
def index_shapes(x: Value, position: Any, *indices: Any, tuple_index_types: tuple[int, ...]) -> Any:
    """The shapes that spread each entry's indices over the whole result, as NumPy's advanced indexing does."""
    given = _entries(tuple_index_types)
    entries = _spelled_out(x, given)
    if _NONE in entries:
        raise Unreadable("the subscript holds a `None` beside a tensor")
    # The indices of the axes that `...` stands for come after the others, and so do their shapes.
    start = given.index(_ELLIPSIS) if _ELLIPSIS in given else len(given)
    spanned = range(start, start + len(entries) - len(given) + (_ELLIPSIS in given))
    by_place = dict(zip(sorted(range(len(entries)), key=spanned.__contains__), indices, strict=False))
    tensors = [index for place, index in by_place.items() if entries[place] == _TENSOR]
    slices = [place for place, kind in enumerate(entries) if kind == _SLICE]
    lengths = [by_place[place].shape[0] if by_place[place].ndim else 1 for place in slices]
    common = reduce(ops.Add(), tensors).shape if tensors else ()
    places = [place for place, kind in enumerate(entries) if kind == _TENSOR]
    # Tensors that stand together keep their place among the slices; otherwise their axes come first.
    first = places[0] if places and places[-1] - places[0] == len(places) - 1 else 0
    spread = (1,) * first + common + (1,) * (len(lengths) - first)
    final = (*lengths[:first], *common, *lengths[first:])
    axis_of = dict(zip(slices, [*range(first), *range(first + len(common), len(final))], strict=True))
    axes = [axis_of[place] for place in by_place if place in axis_of]
    return (
        first,
        common,
        spread,
        final,
        *(tuple(size if i == axis else 1 for i, size in enumerate(final)) for axis in axes),
    )


@operator("RemoveExpandedDims")
def assignment_form(
    x: Value, value: Value, empty_slices: Any, common: Any, position: Any, *, tuple_index_types: tuple[int, ...]
) -> Any:
    """The form of the assignment (2 is the general one), the shape of the value, and where the tensors' axes go."""
    entries = _spelled_out(x, _entries(tuple_index_types))
    if _NONE not in entries:
        return 2, value.shape, position
    if _TENSOR in entries:
        raise Unreadable("the subscript holds a `None` beside a tensor")
    entries += [_SLICE] * (x.ndim - entries.count(_SLICE))
    is_new = [False] * value.ndim + [kind == _NONE for kind in entries]
    return 2, tuple(size for axis, size in enumerate(value.shape, -value.ndim) if not is_new[axis]), position
