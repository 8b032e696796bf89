"""Joining tensors, and cutting them apart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from ..eager import Tensor
from ..primitives.array.joining import Concat, Split, Stack
from ..primitives.array.joining_adapters import Unstack
from ..primitives.core.instances import shared
from .annotations import TensorLike
from .narrowing import as_tensor

__all__ = ["Concat", "Split", "Stack", "Unstack", "cat", "chunk", "concat", "split", "stack", "unbind", "unstack"]


def stack(tensors: Sequence[TensorLike], axis: int = 0) -> Tensor:
    """The tensors, of one shape and dtype, joined along a new axis."""
    return cast(Tensor, shared(Stack, axis)(tensors))


def concat(tensors: Sequence[TensorLike], axis: int = 0) -> Tensor:
    """The tensors joined along an existing axis."""
    return cast(Tensor, shared(Concat, axis)(tensors))


cat = concat


def unstack(input: TensorLike, axis: int = 0) -> tuple[Tensor, ...]:
    """A tuple of the slices along `axis`, without that axis."""
    return cast("tuple[Tensor, ...]", shared(Unstack, axis)(input))


def unbind(input: TensorLike, dim: int = 0) -> tuple[Tensor, ...]:
    """The same as `unstack`."""
    return unstack(input, dim)


def split(
    tensor: TensorLike, split_size_or_sections: int | list[int] | tuple[int, ...], axis: int = 0
) -> tuple[Tensor, ...]:
    """A tuple of parts: of the listed sizes, or all of one size but the last."""
    return as_tensor("split", tensor).split(split_size_or_sections, axis)


def chunk(input: TensorLike, chunks: int, axis: int = 0) -> tuple[Tensor, ...]:
    """A tuple of at most `chunks` parts, all of one size but the last."""
    return as_tensor("chunk", input).chunk(chunks, axis)
