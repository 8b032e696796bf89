"""Joining tensors, and cutting them apart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..eager.shortcuts import binary
from ..primitives.instances import shared
from ..primitives.joining import Concat, Split, Stack
from ..primitives.joining_adapters import Unstack
from .narrowing import as_tensor

__all__ = ["Concat", "Split", "Stack", "Unstack", "cat", "chunk", "concat", "split", "stack", "unbind", "unstack"]

_stack_two = binary(Stack())


def stack(tensors: Sequence[Any], axis: int = 0) -> Any:
    """The tensors, of one shape and dtype, joined along a new axis."""
    if type(axis) is int and not axis and type(tensors) in (tuple, list) and len(tensors) == 2:
        return _stack_two(tensors[0], tensors[1])
    return shared(Stack, axis)(tensors)


def concat(tensors: Sequence[Any], axis: int = 0) -> Any:
    """The tensors joined along an existing axis."""
    return shared(Concat, axis)(tensors)


cat = concat


def unstack(input: Any, axis: int = 0) -> Any:
    """A tuple of the slices along `axis`, without that axis."""
    return shared(Unstack, axis)(input)


def unbind(input: Any, dim: int = 0) -> Any:
    """The same as `unstack`."""
    return unstack(input, dim)


def split(tensor: Any, split_size_or_sections: Any, axis: int = 0) -> Any:
    """A tuple of parts: of the listed sizes, or all of one size but the last."""
    return as_tensor("split", tensor).split(split_size_or_sections, axis)


def chunk(input: Any, chunks: int, axis: int = 0) -> Any:
    """A tuple of at most `chunks` parts, all of one size but the last."""
    return as_tensor("chunk", input).chunk(chunks, axis)
