"""Ordering elements, and finding the distinct ones."""

from __future__ import annotations

from typing import Any

import attrs

from ..abstract import AbstractTensor, DType, dtypes
from ..checks import At, CheckAndConvert, is_bool, is_int
from ..eager import Tensor, functions
from ..primitives.array import sorting
from ..primitives.array.layout import Reshape
from ..primitives.core.instances import shared
from ..primitives.core.primitive import Composite, dtype_of
from ..primitives.core.signature import Operand, Takes
from .annotations import Integer, TensorLike

__all__ = ["Sort", "TopK", "Unique", "argsort", "sort", "topk", "unique"]


@attrs.frozen
class TopK(Composite):
    """The `k` largest elements along the last axis, and their int32 positions. They always come in order."""

    sorted: bool = attrs.field(default=True, validator=is_bool)

    signature = (
        Operand("x", dtypes.REALS),
        Operand("k", dtypes.INDICES, decides_shape=True, takes=Takes.TENSOR | Takes.NUMBER),
    )

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, k: AbstractTensor) -> tuple[DType, ...]:
        return x.dtype, dtypes.int32

    def require(self, check: CheckAndConvert, x: AbstractTensor, k: AbstractTensor) -> None:
        if (count := check.integer(k)) is not None and not check.proves(count < 0):  # which the body refuses
            check.at_least("`k`", count, 1, at=[At(k, 0, "element")])

    def body(self, x: Any, k: Any) -> Any:
        return sorting.TopK(index_dtype=dtypes.int32)(x, k)


@attrs.frozen
class Sort(Composite):
    """The elements in order along `axis`, and their int32 positions. Ties keep their order."""

    axis: int = attrs.field(default=-1, validator=is_int)
    descending: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("x", dtypes.REALS),)

    def body(self, x: Any) -> Any:
        return sorting.TopK(self.axis, self.descending, dtypes.int32)(x)


@attrs.frozen
class Unique(Composite):
    """The distinct elements of a vector as they first occur, and which of them each element is."""

    signature = (Operand("x", dtypes.REALS),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[DType, ...]:
        return x.dtype, _index_dtype(x)

    def require(self, check: CheckAndConvert, x: AbstractTensor) -> None:
        check.rank(x, 1)

    def body(self, x: Any) -> Any:
        values, _, inverse, _ = sorting.Unique(sorted=False, index_dtype=_index_dtype(x))(x)
        return values, inverse


def _index_dtype(x: Any) -> DType:
    return dtypes.int64 if dtype_of(x) is dtypes.int64 else dtypes.int32


def topk(
    input: TensorLike, k: Integer, dim: int | None = None, largest: bool = True, sorted: bool = True
) -> tuple[Tensor, Tensor]:
    """The `k` largest or smallest elements along an axis, by default the last, and their positions."""
    return functions.ranked(input, k, -1 if dim is None else dim, largest, dtypes.int32)


def sort(input_x: TensorLike, axis: int = -1, descending: bool = False) -> tuple[Tensor, Tensor]:
    """The elements in order along an axis, and their positions."""
    values, positions = shared(Sort, axis, descending)(input_x)
    return values, positions


def argsort(input: TensorLike, axis: int = -1, descending: bool = False) -> Tensor:
    """The positions that put the elements in order along an axis."""
    return sort(input, axis, descending)[1]


def unique(input: TensorLike) -> tuple[Tensor, Tensor]:
    """The distinct elements as they first occur, and which of them each element is, in the input's shape."""
    values, inverse = Unique()(Reshape()(input, (-1,)))
    return values, Reshape()(inverse, input.shape)
