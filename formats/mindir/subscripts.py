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
_SLICE, _TENSOR = 15, 17


def _entries(kinds: tuple[int, ...]) -> list[int]:
    entries = [kind for kind in kinds if kind]
    if not set(entries) <= {_SLICE, _TENSOR}:
        raise Unreadable("the subscript mixes tensors with `None` or `...`")
    return entries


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
) -> Any:
    """The positions that a slice takes, as a column; the shape of `x[slice]`; the bounds; and whether it is empty."""
    _entries(tuple_index_types)
    step = 1 if init_by_none[2] else step
    ends = (0, ENDLESS) if step > 0 else (-1, -ENDLESS)
    start, stop = (
        end if is_open else given for given, end, is_open in zip((start, stop), ends, init_by_none, strict=False)
    )
    positions = slice_along(ops.arange(0, x.shape[tuple_index_axis]), 0, start, stop, step)
    (count,) = positions.shape
    return view(positions, (count, 1)), (count, *x.shape[1:]), None, None, None, 1 - ops.Minimum()(count, 1)


@operator("NormalizeTupleIndex")
def index_tensor(x: Value, index: Any, *, tuple_index_axis: int, tuple_index_types: tuple[int, ...]) -> Any:
    """A number or a list of numbers as a tensor of indices that count from the front."""
    _entries(tuple_index_types)
    return Gather()(ops.arange(0, x.shape[tuple_index_axis]), index)


@operator("GetTupleIndexInfo")
def index_shapes(x: Value, position: Any, *indices: Any, tuple_index_types: tuple[int, ...]) -> Any:
    """The shapes that spread each entry's indices over the whole result, as NumPy's advanced indexing does."""
    entries = _entries(tuple_index_types)
    tensors = [index for kind, index in zip(entries, indices, strict=False) if kind == _TENSOR]
    lengths = [
        index.shape[0] if index.ndim else 1 for kind, index in zip(entries, indices, strict=False) if kind == _SLICE
    ]
    common = reduce(ops.Add(), tensors).shape if tensors else ()
    places = [place for place, kind in enumerate(entries) if kind == _TENSOR]
    # Tensors that stand together keep their place among the slices; otherwise their axes come first.
    first = places[0] if places and places[-1] - places[0] == len(places) - 1 else 0
    spread = (1,) * first + common + (1,) * (len(lengths) - first)
    final = (*lengths[:first], *common, *lengths[first:])
    axes = [*range(first), *range(first + len(common), len(final))]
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
    _entries(tuple_index_types)
    return 2, value.shape, position
