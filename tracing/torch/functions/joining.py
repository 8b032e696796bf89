"""Joining tensors, and copying their elements into another arrangement."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

from .... import ops
from ....abstract import AbstractTensor, dtypes, unknown_dtype
from ....checks import At, CheckAndConvert, make_error, to_ints
from ....eager.rearranging import axis_in
from ....ops.narrowing import of_rank, of_shape
from ....primitives.array.layout_adapters import Tile
from ....primitives.array.scattering import Triangle
from ....primitives.core.instances import shared
from ....primitives.math.elementwise import Clip
from ....primitives.propagation.ranges import require_span, span_of
from ...sizes import extreme
from ...tensor import TracedTensor
from .. import strides
from ..demands import demands, is_empty
from ..kinds import default_float
from ..memory import CONTIGUOUS, UNKNOWN
from ..promotion import accepted, cast, number_of, promote_types
from ..requiring import require
from ..strides import Layout
from ..table import stands_for
from .creation import shape_from
from .progressions import arange
from .reductions import axes_of
from .reshaping import reshape
from .views import expand

_joining = partial(stands_for, layout=Layout.NOTED)
_copying = partial(stands_for, layout=Layout.CONTIGUOUS)
_TILE = Tile()


def contiguous_if(result: TracedTensor, *operands: TracedTensor) -> TracedTensor:
    """For a function whose layout is known only where the axes of its operands are in order."""
    return strides.noted(result, CONTIGUOUS if all(map(strides.is_in_order, operands)) else UNKNOWN)


def _as_joined(result: Any, parts: Sequence[TracedTensor]) -> TracedTensor:
    """Channels last only if every part is."""
    if result.abstract.rank not in (4, 5, None):
        return strides.contiguous(result)
    found = {strides.memory_of(strides.like_images(result.copy(), x)) for x in parts}
    return strides.noted(result, CONTIGUOUS if CONTIGUOUS in found else found.pop() if len(found) == 1 else UNKNOWN)


def _in_one_dtype(tensors: Sequence[Any]) -> list[Any]:
    found = {x.dtype for x in tensors}
    if len(found) < 2:
        return list(tensors)
    dtype = unknown_dtype if unknown_dtype in found else reduce(promote_types, found)
    return [cast(x, dtype) for x in tensors]


@_joining("cat", "concat", "concatenate")
def cat(tensors: Sequence[TracedTensor], dim: int = 0) -> Any:
    """An empty vector goes with tensors of any rank, and counts only for its dtype."""
    parts = _in_one_dtype(tensors)
    ranks = {x.abstract.rank for x in parts}
    if 1 in ranks and (len(ranks) > 1 or dim not in (0, -1)):
        kept = [x for x in parts if x.abstract.rank != 1 or x.shape[0] != 0]
        return _as_joined(ops.cat(kept, dim) if kept else parts[0].copy(), tensors)
    return _as_joined(ops.cat(parts, dim), tensors)


@_joining("stack")
def stack(tensors: Sequence[TracedTensor], dim: int = 0) -> Any:
    result: Any = ops.stack(_in_one_dtype(tensors), dim)
    rank = result.abstract.rank
    # PyTorch joins the tensors as they are, or with a new last axis. Only 4 or 5 axes can be channels last.
    if rank is not None and (rank if dim in (-1, rank - 1) else rank - 1) not in (4, 5):
        return strides.contiguous(result)
    return contiguous_if(result, *tensors)


@_joining("hstack")
def hstack(tensors: Sequence[Any]) -> Any:
    parts = _at_least(1, tensors)
    return cat(parts, int(bool(parts) and parts[0].ndim > 1))


def _at_least(rank: int, tensors: Sequence[Any]) -> list[Any]:
    widen = (ops.atleast_1d, ops.atleast_2d, ops.atleast_3d)[rank - 1]
    return [widen(x) for x in tensors]


_joining("vstack", "row_stack")(lambda tensors: cat(_at_least(2, tensors), 0))
_joining("dstack")(lambda tensors: cat(_at_least(3, tensors), 2))
_joining("column_stack")(lambda tensors: cat([x if x.ndim > 1 else x.reshape(x.size, 1) for x in tensors], 1))


@_copying("Tensor.repeat")
def repeat(input: TracedTensor, *sizes: Any, repeats: Any = None) -> Any:
    counts = shape_from(*sizes, size=repeats)
    if len(counts) < input.ndim:
        message = f"repeat needs a count for each axis of {input.abstract}, but got {len(counts)}"
        raise make_error("rank-mismatch", message)
    return _TILE(input, counts)


@_copying("tile")
def tile(input: TracedTensor, *sizes: Any, dims: Any = None) -> Any:
    return _TILE(input, shape_from(*sizes, size=dims))


@_copying("repeat_interleave")
def repeat_interleave(input: Any, repeats: Any = None, dim: int | None = None, *, output_size: Any = None) -> Any:
    if repeats is None:
        positions = cast(arange(of_rank("repeat_interleave", input, 1).shape[0]), input.dtype)
        return repeat_interleave(positions, input, output_size=output_size)
    x, axis = (input.reshape(input.size), 0) if dim is None else (input, axis_in(dim, input.ndim))
    if type(repeats) is TracedTensor:
        repeats = accepted("repeat_interleave", of_rank("repeat_interleave", repeats, 0, 1), dtypes.INDICES)
        repeats = repeats.item() if type(repeats.size) is int and repeats.size == 1 else repeats
    if type(repeats) is TracedTensor:
        result = _each_repeated(x, repeats, axis)
    else:
        result = ops.repeat_interleave(x, repeats, axis)
    if output_size is not None:
        needs = "`output_size` to be {0}, not {1}"
        sizes = {"n": result.shape[axis], "m": number_of(output_size), "given": x.shape[axis]}
        require("repeat_interleave", result, "n == m or given == 0", needs, **sizes)
    return result


@demands
def require_counts(check: CheckAndConvert, counts: AbstractTensor) -> None:
    require_span(check, counts, span_of(counts), (0, None), ("elements of 0 or more",), [At(counts)], "invalid-value")


def _each_repeated(x: Any, counts: Any, axis: int) -> Any:
    """The source of each slice of the result is the number of runs that end at it or before."""
    require_counts("repeat_interleave", counts)
    if type(counts.size) is int:
        counts = of_shape("repeat_interleave", counts, (x.shape[axis],))
    elif counts.abstract.shape[0] != x.abstract.shape[axis]:  # there may be one count for all
        counts = counts.broadcast_to((x.shape[axis],))
    ends = ops.cumsum(cast(counts, dtypes.int64), 0)
    sources = (ends <= ops.arange(cast(counts, dtypes.int64).sum())[:, None]).sum(-1)
    return x.gather(Clip()(sources, 0, x.shape[axis] - 1), axis)


@stands_for("roll", layout=Layout.NOTED)
def roll(input: Any, shifts: Any, dims: Any = ()) -> Any:
    steps, axes = shape_from(shifts), to_ints(shape_from(dims))
    if len(steps) == len(axes) and is_empty(input):
        return strides.contiguous(input.copy())
    if len(steps) != (len(axes) or 1):
        raise make_error("invalid-value", f"roll needs a shift for each of the axes {dims}, but got {shifts}")
    if not axes:
        return strides.contiguous(roll(input.reshape(input.size), steps, 0).reshape(input.shape))
    for step, axis in zip(steps, axes, strict=True):
        size = input.shape[axis_in(axis, input.ndim)]
        input = _as_joined(input.gather((arange(size) - step) % extreme(max, size, 1), axis), [input])
    return input


@stands_for("flip", layout=Layout.LIKE_OPERANDS)
def flip(input: Any, *axes: Any, dims: Any = None) -> Any:
    given = axes_of("flip", input, shape_from(*axes, size=dims))
    if not input.ndim:
        given = tuple(axis for axis in given if axis_in(axis, 1))
    return input.flip(given) if given else input.copy()


stands_for("fliplr", layout=Layout.LIKE_OPERANDS)(lambda input: input.flip(1))
stands_for("flipud", layout=Layout.LIKE_OPERANDS)(lambda input: input.flip(0))


@stands_for("cartesian_prod")
def cartesian_prod(*tensors: Any) -> Any:
    vectors = [of_rank("cartesian_prod", x, 1) for x in tensors]
    if len(vectors) == 1:
        return vectors[0]
    columns: list[Any] = [grid.reshape(grid.size) for grid in ops.meshgrid(*vectors, indexing="ij")]
    return stack(columns, 1)


@_copying("block_diag")
def block_diag(*tensors: Any) -> Any:
    blocks: list[Any] = [ops.atleast_2d(of_rank("block_diag", x, 0, 1, 2)) for x in _in_one_dtype(tensors)]
    if not blocks:
        return ops.zeros((1, 0), default_float())
    rows = [
        ops.cat([x if i == j else ops.zeros((x.shape[0], y.shape[1]), x.dtype) for j, y in enumerate(blocks)], 1)
        for i, x in enumerate(blocks)
    ]
    return ops.cat(rows)


@stands_for("rot90")
def rot90(input: Any, k: int = 1, dims: Sequence[int] = (0, 1)) -> Any:
    if len(dims) != 2 or axis_in(dims[0], input.ndim) == axis_in(dims[1], input.ndim):
        raise make_error("invalid-value", f"rot90 needs two distinct axes, but got {dims}")
    return ops.rot90(input, k, dims).copy()


_copying("tril")(lambda input, diagonal=0: shared(Triangle, False)(input, number_of(diagonal)))
_copying("triu")(lambda input, diagonal=0: shared(Triangle, True)(input, number_of(diagonal)))


@_copying("diag_embed")
def diag_embed(input: Any, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Any:
    return ops.diag_embed(input, offset, dim1, dim2)


@_copying("diag")
def diag(input: Any, diagonal: int = 0) -> Any:
    x = of_rank("diag", input, 1, 2)
    return ops.diag_embed(x, diagonal) if x.ndim == 1 else ops.diagonal(x, diagonal)


_copying("diagflat")(lambda input, offset=0: ops.diag_embed(input.reshape(input.size), offset))


@stands_for("meshgrid", layout=Layout.VIEW)
def meshgrid(*tensors: Any, indexing: str | None = None) -> Any:
    """Each result is an expanded view of its vector."""
    vectors = tensors[0] if len(tensors) == 1 and isinstance(tensors[0], tuple | list) else tensors
    grids = ops.meshgrid(*vectors, indexing=indexing or "ij")
    order = list(range(len(vectors)))
    if indexing == "xy":
        order[:2] = order[:2][::-1]
    lines = (reshape(x, [x.size if each == index else 1 for each in order]) for index, x in enumerate(vectors))
    return tuple(expand(line, grid.shape) for line, grid in zip(lines, grids, strict=True))
