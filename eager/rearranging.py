"""The one body of each function that moves elements and is also a method of tensors. The names are `mint`'s."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from ..abstract import as_dtype, dtypes
from ..checks import make_error, to_ints
from ..checks.validators import plain_number
from ..primitives.array import layout, layout_adapters
from ..primitives.array.creation import Arange
from ..primitives.array.indexing import Gather
from ..primitives.array.joining import Concat, Split
from ..primitives.array.slicing import ENDLESS, Slice
from ..primitives.core.instances import shared
from .functions import T


def axis_in(axis: Any, rank: int) -> int:
    """The axis, counted from the front."""
    axis = plain_number(axis)
    if type(axis) is not int and getattr(axis, "ndim", None) == 0 and as_dtype(axis.dtype).is_integer:
        axis = int(axis)
    if not isinstance(axis, int | np.integer) or not -rank <= axis < rank:
        raise make_error("axis-out-of-range", f"a tensor of rank {rank} has no axis {axis!r}")
    return int(axis % rank)


def _reshaped(x: Any, shape: Sequence[int]) -> Any:
    return shared(layout.Reshape)(x, tuple(shape))


def flip(input: T, dims: int | Sequence[int]) -> T:
    """With the order of its elements reversed along the given axes."""
    axes = to_ints(dims)
    count = len(axes)
    return cast(T, shared(Slice)(input, (-1,) * count, (-ENDLESS,) * count, axes, (-1,) * count))


def movedim(input: T, source: int | Sequence[int], destination: int | Sequence[int]) -> T:
    """With the axes `source` at the places `destination`, and the others in their old order."""
    moved, places = ([axis_in(axis, input.ndim) for axis in to_ints(each)] for each in (source, destination))
    if not len(moved) == len(places) == len(set(moved)) == len(set(places)):
        message = f"movedim needs as many distinct sources as destinations, but got {source} and {destination}"
        raise make_error("invalid-value", message)
    order = [axis for axis in range(input.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return cast(T, shared(layout_adapters.Transpose)(input, tuple(order)))


def roll(input: T, shifts: int | Sequence[int], dims: int | Sequence[int] | None = None) -> T:
    """With its elements shifted round each of the axes, or round the flattened tensor."""
    if dims is None or dims == ():
        return cast(T, _reshaped(roll(_reshaped(input, (-1,)), shifts, 0), input.shape))
    steps = list(shifts) if isinstance(shifts, Sequence) else [shifts]
    axes = [axis_in(axis, input.ndim) for axis in to_ints(dims)]
    if len(steps) != len(axes):
        raise make_error("invalid-value", f"roll needs a shift for each of the axes {dims}, but got {shifts}")
    for step, axis in zip(steps, axes, strict=True):
        size = input.shape[axis]
        input = shared(Gather, axis)(input, (shared(Arange)(0, size, 1) - step) % size)
    return input


def repeat_interleave(input: T, repeats: int | Sequence[int] | T, dim: int | None = None) -> T:
    """With each slice along `dim`, or each element, repeated: all equally often, or each by its own count."""
    x, axis = (_reshaped(input, (-1,)), 0) if dim is None else (input, axis_in(dim, input.ndim))
    counts: Any = cast(Any, repeats).tolist() if hasattr(repeats, "tolist") else repeats
    if isinstance(counts, Sequence) and len(counts) != 1:
        slices = shared(Split, axis, len(counts))(x, (1,) * len(counts))
        parts = [repeat_interleave(each, count, axis) for each, count in zip(slices, counts, strict=True)]
        return cast(T, shared(Concat, axis)(parts))
    count = counts[0] if isinstance(counts, Sequence) else counts
    shape, tiles = list(x.shape), [1] * x.ndim
    tiles.insert(axis + 1, count)
    shape[axis] = shape[axis] * count
    return cast(T, _reshaped(shared(layout_adapters.Tile)(shared(layout.Unsqueeze)(x, axis + 1), tuple(tiles)), shape))


def index_select(input: T, dim: int, index: T) -> T:
    """The slices along `dim` at the positions in the vector `index`."""
    if index.ndim != 1:
        raise make_error("rank-mismatch", f"index_select needs `index` to have rank 1, but got rank {index.ndim}")
    if (dtype := cast(Any, index).dtype) not in {*dtypes.INDICES, dtypes.unknown_dtype}:
        raise make_error("unsupported-dtype", f"index_select needs `index` to be int32 or int64, but got {dtype}")
    return cast(T, shared(Gather, dim)(input, index))
