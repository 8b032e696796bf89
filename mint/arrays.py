"""Moving and picking elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import overload

from .. import ops
from ..eager import Tensor
from ..eager.rearranging import axis_in
from ..ops import (
    broadcast_to,
    dstack,
    flip,
    hstack,
    masked_select,
    ravel,
    reshape,
    roll,
    swapaxes,
    tril,
    triu,
    unbind,
    unsqueeze,
)
from ..ops.annotations import Integers, TensorLike, Value
from ..ops.narrowing import as_tensor, of_rank

__all__ = [
    "broadcast_to", "cat", "chunk", "clone", "concat", "diag", "dstack", "flatten", "flip", "gather", "hstack",
    "index_select", "masked_select", "meshgrid", "narrow", "nonzero", "permute", "ravel", "repeat_interleave",
    "reshape", "roll", "scatter", "scatter_add", "select", "split", "squeeze", "stack", "swapaxes", "t", "take", "tile",
    "transpose", "tril", "triu", "unbind", "unsqueeze", "where",
]  # fmt: skip


def clone(input: TensorLike) -> Tensor:
    return as_tensor("clone", input).copy()


def cat(tensors: Sequence[TensorLike], dim: int = 0) -> Tensor:
    return ops.cat(tensors, dim)


concat = cat


def stack(tensors: Sequence[TensorLike], dim: int = 0) -> Tensor:
    return ops.stack(tensors, dim)


def split(
    tensor: TensorLike, split_size_or_sections: int | list[int] | tuple[int, ...], dim: int = 0
) -> tuple[Tensor, ...]:
    return ops.split(tensor, split_size_or_sections, dim)


def chunk(input: TensorLike, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    return ops.chunk(input, chunks, dim)


def permute(input: TensorLike, dims: Sequence[int]) -> Tensor:
    return ops.permute(input, dims)


def transpose(input: TensorLike, dim0: int, dim1: int) -> Tensor:
    """With two axes exchanged."""
    return ops.swapaxes(input, dim0, dim1)


def t(input: TensorLike) -> Tensor:
    return of_rank("t", input, 0, 1, 2).T


def flatten(input: TensorLike, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    return as_tensor("flatten", input).flatten(start_dim, end_dim)


def squeeze(input: TensorLike, dim: int | tuple[int, ...] | None = None) -> Tensor:
    return ops.squeeze(input, dim)


def tile(input: TensorLike, dims: Integers) -> Tensor:
    return ops.tile(input, dims)


def repeat_interleave(
    input: TensorLike, repeats: int | Sequence[int] | Tensor, dim: int | None = None, *, output_size: None = None
) -> Tensor:
    return ops.repeat_interleave(input, repeats, dim)


def meshgrid(*tensors: TensorLike, indexing: str | None = None) -> tuple[Tensor, ...]:
    return ops.meshgrid(*tensors, indexing=indexing or "ij")


def narrow(input: TensorLike, dim: int, start: int, length: int) -> Tensor:
    """A negative `start` counts from the end."""
    x = as_tensor("narrow", input)
    return ops.narrow(x, dim, start + x.shape[axis_in(dim, x.ndim)] if start < 0 else start, length)


def select(input: TensorLike, dim: int, index: int) -> Tensor:
    """The slice at one position of an axis."""
    return as_tensor("select", input).gather(index, dim)


def index_select(input: TensorLike, dim: int, index: TensorLike) -> Tensor:
    return ops.index_select(input, dim, index)


def take(input: TensorLike, index: TensorLike) -> Tensor:
    """The elements at flat positions."""
    return ops.gather(ravel(input), index, 0)


def gather(input: TensorLike, dim: int, index: TensorLike) -> Tensor:
    """For each position of `index`, the element there, but at that index on the axis `dim`."""
    return ops.gather_elements(input, dim, index)


def scatter(input: TensorLike, dim: int, index: TensorLike, src: Value) -> Tensor:
    return ops.scatter(input, dim, index, src)


def scatter_add(input: TensorLike, dim: int, index: TensorLike, src: TensorLike) -> Tensor:
    """`src` may be larger than `index`."""
    updates = ops.slice(src, (0,) * index.ndim, index.shape)
    return ops.tensor_scatter_elements(input, index, updates, dim, "add")


def diag(input: TensorLike, diagonal: int = 0) -> Tensor:
    """A vector as the diagonal of a matrix, or the diagonal of a matrix."""
    x = of_rank("diag", input, 1, 2)
    return ops.diag_embed(x, diagonal) if x.ndim == 1 else ops.diagonal(x, diagonal)


def nonzero(input: TensorLike, *, as_tuple: bool = False) -> Tensor | tuple[Tensor, ...]:
    """The coordinates of the elements that are not zero: a row for each, or a tuple with a vector for each axis."""
    coordinates = ops.nonzero(input)
    return coordinates.unbind(1) if as_tuple else coordinates


@overload
def where(condition: TensorLike) -> tuple[Tensor, ...]: ...
@overload
def where(condition: TensorLike, input: Value, other: Value) -> Tensor: ...
def where(condition: TensorLike, input: Value | None = None, other: Value | None = None) -> Tensor | tuple[Tensor, ...]:
    """`input` where the condition holds, and `other` elsewhere. With neither, the coordinates at which it holds."""
    if input is None and other is None:
        return nonzero(condition, as_tuple=True)
    return ops.where(condition, input, other)  # type: ignore[arg-type]
