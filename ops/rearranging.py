"""Functions that pick, move or repeat elements, in terms of the primitives."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from ..abstract import dtypes
from ..checks import make_error
from ..eager import Tensor, rearranging
from ..eager.arguments import to_tensor
from ..eager.rearranging import axis_in
from .annotations import TensorLike, Value
from .creation import arange, eye, full, zeros
from .elementwise import masked_fill, minimum, select
from .joining import concat
from .narrowing import as_tensor, of_rank
from .scattering import tensor_scatter_elements
from .slicing import slice as cut

__all__ = [
    "atleast_1d", "atleast_2d", "atleast_3d", "column_stack", "diag", "diag_embed", "diagonal", "dstack", "fliplr",
    "flipud", "hstack", "index_fill", "index_select", "meshgrid", "moveaxis", "movedim", "narrow", "numel", "ravel",
    "repeat_elements", "repeat_interleave", "roll", "rot90", "scatter", "sequence_mask", "swapdims", "tensor_split",
    "vstack",
]  # fmt: skip


def along(axis: int, start: int | None, stop: int | None) -> tuple[slice, ...]:
    """The index for `start:stop` on an axis that is counted from the front."""
    return (*[slice(None)] * axis, slice(start, stop))


def numel(input: TensorLike) -> int:
    """The number of elements."""
    return as_tensor("numel", input).size


def ravel(input: TensorLike) -> Tensor:
    """The elements as a vector."""
    return as_tensor("ravel", input).ravel()


def swapdims(input: TensorLike, dim0: int, dim1: int) -> Tensor:
    """The same as `swapaxes`."""
    return as_tensor("swapdims", input).swapaxes(dim0, dim1)


def movedim(x: TensorLike, source: int | Sequence[int], destination: int | Sequence[int]) -> Tensor:
    """x with the axes `source` at the places `destination`."""
    return rearranging.movedim(as_tensor("movedim", x), source, destination)


moveaxis = movedim


def narrow(input: TensorLike, axis: int, start: int, length: int) -> Tensor:
    """`length` slices along `axis`, from `start` on. Unlike a slice, they must all be there."""
    x = as_tensor("narrow", input)
    begin, size, axis = [0] * x.ndim, [-1] * x.ndim, axis_in(axis, x.ndim)
    if isinstance(length, int) and length < 0:
        raise make_error("invalid-value", f"narrow needs a `length` of at least 0, but got {length}")
    begin[axis], size[axis] = start, length
    return cut(x, begin, size)


def index_select(input: TensorLike, axis: int, index: TensorLike) -> Tensor:
    """The slices along `axis` at the positions in the vector `index`."""
    return rearranging.index_select(as_tensor("index_select", input), axis, as_tensor("index_select", index))


def index_fill(x: TensorLike, axis: int, index: TensorLike, value: Value) -> Tensor:
    """x, with `value` in the slices along `axis` at the positions in `index`."""
    tensor, positions = as_tensor("index_fill", x), of_rank("index_fill", index, 0, 1).reshape(-1)
    axis = axis_in(axis, tensor.ndim)
    is_named = scatter(zeros((tensor.shape[axis],), dtypes.int32), 0, positions, 1) != 0
    return masked_fill(tensor, is_named.reshape((-1, *[1] * (tensor.ndim - axis - 1))), value)


def scatter(input: TensorLike, axis: int, index: TensorLike, src: Value) -> Tensor:
    """`input`, with each of `src` written at its own position, but at its index on `axis`."""
    x, positions = as_tensor("scatter", input), as_tensor("scatter", index)
    updates = as_tensor("scatter", src) if hasattr(src, "shape") else full(positions.shape, src, dtype=x.dtype)
    return tensor_scatter_elements(x, positions, updates, axis)


def roll(input: TensorLike, shifts: int | Sequence[int], dims: int | Sequence[int] | None = None) -> Tensor:
    """`input` with its elements shifted round each of the axes, or round the flattened tensor."""
    return rearranging.roll(as_tensor("roll", input), shifts, dims)


def fliplr(input: TensorLike) -> Tensor:
    """`input` reversed along axis 1."""
    return as_tensor("fliplr", input).flip(1)


def flipud(input: TensorLike) -> Tensor:
    """`input` reversed along axis 0."""
    return as_tensor("flipud", input).flip(0)


def rot90(input: TensorLike, k: int, dims: Sequence[int]) -> Tensor:
    """`input` turned `k` quarters, from the first of two axes towards the second."""
    x, (first, second) = as_tensor("rot90", input), dims
    for _ in range(k % 4):
        x = x.flip(second).swapaxes(first, second)
    return x


def repeat_interleave(input: TensorLike, repeats: int | Sequence[int] | Tensor, axis: int | None = None) -> Tensor:
    """`input` with each slice along `axis`, or each element, repeated: all equally often, or each by its own count."""
    return rearranging.repeat_interleave(as_tensor("repeat_interleave", input), repeats, axis)


def repeat_elements(x: TensorLike, rep: int, axis: int = 0) -> Tensor:
    """x with each slice along `axis` repeated `rep` times."""
    return repeat_interleave(x, rep, axis)


def meshgrid(*inputs: TensorLike, indexing: str = "xy") -> tuple[Tensor, ...]:
    """Each vector spread over the grid of all. With "xy" and not "ij", the first two axes are exchanged."""
    if indexing not in ("xy", "ij"):
        raise make_error("invalid-attribute", f"meshgrid needs `indexing` to be 'xy' or 'ij', but got {indexing!r}")
    vectors = [of_rank("meshgrid", each, 0, 1).reshape(-1) for each in inputs]
    if len(kinds := {str(each.dtype) for each in vectors} - {"unknown"}) > 1:
        raise make_error("dtype-mismatch", f"meshgrid needs vectors of one dtype, but got {', '.join(sorted(kinds))}")
    order = list(range(len(vectors)))
    if indexing == "xy":
        order[:2] = order[:2][::-1]
    shape = tuple(vectors[index].shape[0] for index in order)
    lines = (x.reshape([-1 if each == index else 1 for each in order]) for index, x in enumerate(vectors))
    return tuple(line.broadcast_to(shape) for line in lines)


def atleast_1d(inputs: TensorLike) -> Tensor:
    """A scalar as a vector, and any other tensor as it is."""
    x = as_tensor("atleast_1d", inputs)
    return x if x.ndim else x.reshape(1)


def atleast_2d(inputs: TensorLike) -> Tensor:
    """A scalar or a vector as a row, and any other tensor as it is."""
    x = atleast_1d(inputs)
    return x if x.ndim > 1 else x[None]


def atleast_3d(inputs: TensorLike) -> Tensor:
    """As `atleast_2d`, and then a matrix gets a last axis of size 1."""
    x = atleast_2d(inputs)
    return x if x.ndim > 2 else x[..., None]


def hstack(tensors: Sequence[TensorLike]) -> Tensor:
    """The tensors joined along axis 1, or vectors end to end."""
    parts = [atleast_1d(each) for each in tensors]
    return concat(parts, 1 if parts and parts[0].ndim > 1 else 0)


def vstack(inputs: Sequence[TensorLike]) -> Tensor:
    """The tensors joined along axis 0. A vector counts as a row."""
    return concat([atleast_2d(each) for each in inputs], 0)


def dstack(tensors: Sequence[TensorLike]) -> Tensor:
    """The tensors joined along axis 2."""
    return concat([atleast_3d(each) for each in tensors], 2)


def column_stack(tensors: Sequence[TensorLike]) -> Tensor:
    """The tensors joined along axis 1. A vector counts as a column."""
    return concat([each if each.ndim > 1 else atleast_2d(each).T for each in tensors], 1)


def tensor_split(input: TensorLike, indices_or_sections: int | Sequence[int], axis: int = 0) -> tuple[Tensor, ...]:
    """A tuple of parts: cut at the given positions, or so many that differ in size by at most 1."""
    x = as_tensor("tensor_split", input)
    axis = axis_in(axis, x.ndim)
    if isinstance(indices_or_sections, Sequence):
        cuts = list(indices_or_sections)
    elif indices_or_sections < 1:
        raise make_error("invalid-value", f"tensor_split needs at least 1 part, but got {indices_or_sections}")
    else:
        # The first parts take what is left over, one each.
        sizes = [(x.shape[axis] + spare) // indices_or_sections for spare in reversed(range(indices_or_sections))]
        return x.split(sizes, axis)
    return tuple(x[along(axis, start, stop)] for start, stop in pairwise([None, *cuts, None]))


def diagonal(input: TensorLike, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """The diagonals of the matrices on two axes, on a new last axis."""
    x = movedim(input, (dim1, dim2), (-2, -1))
    x = x[..., offset:] if offset >= 0 else x[..., -offset:, :]
    *leading, rows, columns = x.shape
    positions = arange(0, minimum(to_tensor(rows), columns)) * (columns + 1)
    return x.reshape((*leading, rows * columns)).gather(positions, -1)


def diag_embed(input: TensorLike, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Matrices on two new axes, with the last axis of `input` on a diagonal."""
    x = as_tensor("diag_embed", input)
    count = x.shape[axis_in(-1, x.ndim)]
    margin = zeros((*x.shape[:-1], abs(offset)), x.dtype)
    columns = concat([margin, x] if offset >= 0 else [x, margin], -1)
    positions = arange(count + abs(offset))
    matrices = select(positions[:, None] + offset == positions, columns[..., None, :], zeros((), x.dtype))
    return matrices.movedim((-2, -1), (dim1, dim2))


def diag(input: TensorLike) -> Tensor:
    """A tensor of twice the rank, with `input` where both halves of the index agree."""
    x = as_tensor("diag", input)
    return select(eye(x.size, dtype=dtypes.bool_), x.reshape(-1), zeros((), x.dtype)).reshape(x.shape * 2)


def sequence_mask(lengths: TensorLike, maxlen: int | None = None) -> Tensor:
    """For each length, a row of `maxlen` bools of which so many are true. By default the longest fills its row."""
    x = as_tensor("sequence_mask", lengths)
    return arange(x.max() if maxlen is None else maxlen) < x[..., None]
