"""Operators that make tensors or move their elements."""

from __future__ import annotations

from typing import Any

from ... import ops
from ...abstract import DType, dtypes
from ...eager import Tensor
from ...eager.arguments import to_tensor
from ...primitives.array import layout
from ...primitives.array.indexing import Gather
from ...primitives.array.joining import Split
from ...primitives.array.scattering import Overwrite, Positions, Triangle
from ...primitives.array.slicing import ENDLESS, Slice
from ...primitives.nn.recurrent import ReverseSequence
from .table import MAX_TUPLE_LENGTH, operator


@operator("View")
def view(x: Any, shape: Any) -> Any:
    return layout.Reshape()(x, shape)


@operator("ViewAs")
def view_like(x: Any, other: Tensor) -> Any:
    return layout.Reshape()(x, layout.ShapeOf()(other))


@operator("FlattenExt")
def flatten(x: Tensor, start_dim: int = 0, end_dim: int = -1) -> Any:
    return ops.flatten(x, start_dim=start_dim, end_dim=end_dim)


@operator("TransposeExt", "TransposeExtView")
def swap_axes(x: Tensor, dim0: int, dim1: int) -> Any:
    return ops.swapaxes(x, dim0, dim1)


@operator("TExt")
def transposed(x: Tensor) -> Any:
    return layout.Transpose()(x)


@operator("BroadcastTo", "DynamicBroadcastTo")
def broadcast_to(x: Tensor, shape: Any) -> Any:
    if isinstance(shape, tuple) and all(isinstance(size, int) for size in shape):
        return ops.BroadcastTo(shape)(x)
    return ops.BroadcastTo()(x, shape)


@operator("ExpandAs")
def broadcast_like(x: Tensor, other: Tensor) -> Any:
    return broadcast_to(x, other.shape)


@operator("Repeat")
def repeat(x: Tensor, repeats: Any) -> Any:
    return ops.Tile()(x, repeats)


@operator("RepeatInterleaveInt")
def repeat_each(x: Tensor, repeats: Any, dim: int | None = None, output_size: Any = None) -> Any:
    x, axis = (layout.Reshape()(x, (-1,)), 0) if dim is None else (x, range(x.ndim)[dim])
    shape, counts = list(x.shape), [1] * x.ndim
    counts.insert(axis + 1, repeats)
    shape[axis] = shape[axis] * repeats
    return layout.Reshape()(layout.Tile()(layout.Unsqueeze()(x, (axis + 1,)), counts), shape)


@operator("StackExt")
def stack(tensors: tuple[Any, ...], dim: int = 0) -> Any:
    return ops.stack(tensors, dim)


@operator("Unstack")
def unstack(x: Tensor, axis: int = 0, num: int | None = None) -> Any:
    count = num or int(x.shape[axis])
    return tuple(layout.Squeeze()(part, (axis,)) for part in Split(axis, _few(count))(x, (1,) * _few(count)))


@operator("UnstackExt", "UnstackExtView")
def unbind(x: Tensor, dim: int = 0) -> Any:
    return unstack(x, dim)


@operator("Split")
def split_evenly(x: Tensor, axis: int = 0, output_num: int = 1) -> Any:
    return Split(axis, _few(output_num))(x)


@operator("SplitTensor")
def split_by_size(x: Tensor, split_size: int, dim: int = 0) -> Any:
    _few(int(x.shape[dim]) // split_size)
    return ops.split(x, split_size, dim)


@operator("SplitWithSize")
def split_by_sizes(x: Tensor, split_size: tuple[Any, ...], dim: int = 0) -> Any:
    return Split(dim, len(split_size))(x, split_size)


@operator("Chunk")
def chunk(x: Tensor, chunks: int, dim: int = 0) -> Any:
    return ops.chunk(x, _few(chunks), dim)


def _few(count: int) -> int:
    if count > MAX_TUPLE_LENGTH:
        raise NotImplementedError(f"it has more than {MAX_TUPLE_LENGTH:,} results, which is the limit")
    return count


@operator("SliceExt")
def slice_along(x: Any, dim: int, start: Any = 0, end: Any = ENDLESS, step: Any = 1) -> Any:
    return Slice()(x, (start,), (end,), (dim,), (step,))


@operator("TensorCopySlices")
def with_slices(x: Any, value: Any, begin: tuple[Any, ...], end: tuple[Any, ...], strides: tuple[Any, ...]) -> Any:
    if any(bound is None for bound in (*begin, *end)):
        raise NotImplementedError("its slice runs backwards")
    return Overwrite()(x, value, Slice()(Positions()(x), begin, end, tuple(range(len(begin))), strides))


@operator("Narrow")
def narrow(x: Tensor, dim: int, start: Any, length: Any) -> Any:
    begin, size = [0] * x.ndim, [-1] * x.ndim
    begin[dim], size[dim] = start + x.shape[dim] if isinstance(start, int) and start < 0 else start, length
    return ops.Slice()(x, begin, size)


@operator("SelectExt", "IndexSelect")
def select_along(x: Any, dim: int, index: Any) -> Any:
    return Gather(dim)(x, index)


@operator("Embedding")
def embedding(indices: Any, weight: Any, padding_idx: Any = None, max_norm: Any = None, *unused: Any) -> Any:
    if max_norm is not None:
        raise NotImplementedError("`max_norm` changes the weights")
    return Gather()(weight, indices)


@operator("EmbeddingLookup")
def look_up(weight: Tensor, indices: Any, offset: Any = 0) -> Any:
    """An index outside the table gives zeros."""
    rows = indices - offset
    nearest = ops.minimum(ops.maximum(rows, 0), weight.shape[0] - 1)
    is_outside = view(rows != nearest, (*rows.shape, *[1] * (weight.ndim - 1)))
    return ops.masked_fill(Gather()(weight, nearest), is_outside, 0)


@operator("Roll")
def roll(x: Tensor, shift: Any, axis: Any = None) -> Any:
    if axis is None or axis == ():
        return view_like(roll(view(x, (-1,)), shift, 0), x)
    for steps, each in zip(*(v if isinstance(v, tuple) else (v,) for v in (shift, axis)), strict=True):
        size = x.shape[each]
        x = Gather(each)(x, (ops.arange(0, size) - steps) % size)
    return x


@operator("Diagonal")
def diagonal(x: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Any:
    pair = [range(x.ndim)[each] for each in (dim1, dim2)]
    x = layout.Transpose([*(axis for axis in range(x.ndim) if axis not in pair), *pair])(x)
    x = slice_along(x, -1, offset) if offset >= 0 else slice_along(x, -2, -offset)
    *leading, rows, columns = x.shape
    positions = ops.arange(0, ops.Minimum()(rows, columns)) * (columns + 1)
    return Gather(-1)(view(x, (*leading, rows * columns)), positions)


@operator("TraceV2", "Trace", "TraceExt")
def trace(x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DType | None = None) -> Any:
    return ops.sum(diagonal(x, offset, axis1, axis2), -1, dtype=dtype)


@operator("Tril", "TrilExt")
def lower_triangle(x: Any, diagonal: Any = 0) -> Any:
    return Triangle(upper=False)(x, diagonal)


@operator("Triu")
def upper_triangle(x: Any, diagonal: Any = 0) -> Any:
    return Triangle(upper=True)(x, diagonal)


@operator("ReverseSequence")
def reverse_sequence(x: Any, lengths: Any, seq_dim: int, batch_dim: int = 0) -> Any:
    return ReverseSequence(seq_dim, batch_dim)(x, to_tensor(lengths, dtypes.int64))


@operator("Meshgrid")
def grids(vectors: tuple[Tensor, ...], indexing: str = "xy") -> Any:
    order = list(range(len(vectors)))
    if indexing == "xy":
        order[:2] = order[:2][::-1]
    shape = tuple(vectors[index].shape[0] for index in order)
    lines = (view(x, [-1 if each == index else 1 for each in order]) for index, x in enumerate(vectors))
    return tuple(layout.Expand()(line, shape) for line in lines)


@operator("Arange")
def arange(start: Any, end: Any, step: Any, dtype: DType | None = None) -> Any:
    return ops.arange(start, end, step, dtype=dtype)


@operator("FillScalar", "FillTensor")
def full(size: Any, fill_value: Any, dtype: DType | None = None) -> Any:
    return ops.FillV2()(size, to_tensor(fill_value, dtype))


@operator("FullLike")
def full_like(x: Tensor, fill_value: Any, dtype: DType | None = None) -> Any:
    return full(layout.ShapeOf()(x), fill_value, dtype or x.dtype)


@operator("ZerosLikeExt")
def zeros_like(x: Tensor, dtype: DType | None = None) -> Any:
    return full_like(x, 0, dtype)


@operator("OnesLikeExt")
def ones_like(x: Tensor, dtype: DType | None = None) -> Any:
    return full_like(x, 1, dtype)


@operator("NewZeros")
def new_zeros(x: Tensor, size: Any, dtype: DType | None = None) -> Any:
    return full(size, 0, dtype or x.dtype)


@operator("NewOnes")
def new_ones(x: Tensor, size: Any, dtype: DType | None = None) -> Any:
    return full(size, 1, dtype or x.dtype)


@operator("OneHotExt")
def one_hot(indices: Any, num_classes: Any, on_value: Any, off_value: Any, axis: int = -1) -> Any:
    return ops.OneHot(axis)(indices, num_classes, on_value, off_value)


@operator("Scatter", "ScatterSrc")
def scatter(x: Any, dim: int, index: Any, source: Any, reduce: int = 0) -> Any:
    return ops.TensorScatterElements(dim, ("none", "add", "mul")[reduce])(x, index, source)


@operator("TensorScatterElements")
def scatter_elements(x: Any, index: Any, source: Any, axis: int = 0, reduce: int = 0, reduction: str = "") -> Any:
    return scatter(x, axis, index, source, reduce or int(reduction == "add"))


@operator("ScatterAddExt")
def scatter_add(x: Any, dim: int, index: Any, source: Any) -> Any:
    return scatter(x, dim, index, source, reduce=1)
