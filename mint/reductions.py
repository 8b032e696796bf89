"""Reductions and order. Positions are int64, and a variance divides by the count less 1."""

from __future__ import annotations

from typing import overload

from .. import ops
from ..abstract import dtypes
from ..abstract.dtypes import DTypeLike
from ..eager import Tensor, TensorMethods, functions
from ..eager.functions import NARROW_INTEGERS, Axes, converted
from ..ops import argmax, cumprod, logsumexp, searchsorted, sum
from ..ops.annotations import TensorLike
from ..ops.narrowing import as_tensor

__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "argsort", "count_nonzero", "cummax", "cummin", "cumprod",
    "cumsum", "diff", "logsumexp", "max", "mean", "median", "min", "norm", "prod", "searchsorted", "softmax", "sort",
    "std", "std_mean", "sum", "topk", "trace", "var", "var_mean",
]  # fmt: skip


def mean(input: TensorLike, dim: Axes = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    return ops.mean(converted(input, dtype), dim, keepdim)


def prod(input: TensorLike, dim: Axes = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    return ops.prod(input, dim, keepdim, dtype)


def all(input: TensorLike, dim: Axes = None, keepdim: bool = False) -> Tensor:
    return ops.all(input, dim, keepdim)


def any(input: TensorLike, dim: Axes = None, keepdim: bool = False) -> Tensor:
    return ops.any(input, dim, keepdim)


def amax(input: TensorLike, dim: Axes = (), keepdim: bool = False) -> Tensor:
    return ops.amax(input, dim, keepdim)


def amin(input: TensorLike, dim: Axes = (), keepdim: bool = False) -> Tensor:
    return ops.amin(input, dim, keepdim)


def argmin(input: TensorLike, dim: int | None = None, keepdim: bool = False) -> Tensor:
    return functions.position("min", input, dim, keepdim)


@overload
def max(input: TensorLike, dim: Tensor | None = ..., *, other: Tensor | None = ...) -> Tensor: ...
@overload
def max(input: TensorLike, dim: int, keepdim: bool = ...) -> tuple[Tensor, Tensor]: ...
def max(
    input: TensorLike, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Tensor | None = None
) -> Tensor | tuple[Tensor, Tensor]:
    """The greatest element; or the greatest along `dim`, and their positions; or the greater of two tensors."""
    if isinstance(dim, TensorMethods):
        return ops.maximum(input, dim)
    if dim is None:
        return ops.amax(input) if other is None else ops.maximum(input, other)
    return ops.max(input, dim, keepdim)


@overload
def min(input: TensorLike, dim: Tensor | None = ..., *, other: Tensor | None = ...) -> Tensor: ...
@overload
def min(input: TensorLike, dim: int, keepdim: bool = ...) -> tuple[Tensor, Tensor]: ...
def min(
    input: TensorLike, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Tensor | None = None
) -> Tensor | tuple[Tensor, Tensor]:
    """As `max`."""
    if isinstance(dim, TensorMethods):
        return ops.minimum(input, dim)
    if dim is None:
        return ops.amin(input) if other is None else ops.minimum(input, other)
    return ops.min(input, dim, keepdim)


def var(input: TensorLike, dim: Axes = None, *, correction: int = 1, keepdim: bool = False) -> Tensor:
    return ops.var(input, dim, correction, keepdim)


def std(input: TensorLike, dim: Axes = None, *, correction: int = 1, keepdim: bool = False) -> Tensor:
    return ops.std(input, dim, correction, keepdim)


def var_mean(
    input: TensorLike, dim: Axes = None, *, correction: int = 1, keepdim: bool = False
) -> tuple[Tensor, Tensor]:
    return ops.var_mean(input, dim, correction, keepdim)


def std_mean(
    input: TensorLike, dim: Axes = None, *, correction: int = 1, keepdim: bool = False
) -> tuple[Tensor, Tensor]:
    return ops.std_mean(input, dim, correction, keepdim)


def norm(
    input: TensorLike,
    p: float | str | None = "fro",
    dim: Axes = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """The `p`-norm of the elements as a vector, along some axes or all."""
    if isinstance(p, str) and p != "fro":
        return ops.norm(input, p, dim, keepdim, dtype=dtype)
    return ops.vector_norm(input, 2 if isinstance(p, str | None) else p, dim, keepdim, dtype=dtype)


def count_nonzero(input: TensorLike, dim: Axes = None) -> Tensor:
    return ops.count_nonzero(input, dim, dtype=dtypes.int64)


def trace(input: TensorLike) -> Tensor:
    return ops.trace(functions.widened(input, NARROW_INTEGERS, dtypes.int64))


def cumsum(input: TensorLike, dim: int, dtype: DTypeLike | None = None) -> Tensor:
    """That of integers or bools is int64."""
    return ops.cumsum(functions.widened(input, NARROW_INTEGERS, dtypes.int64), dim, dtype)


def cummax(input: TensorLike, dim: int) -> tuple[Tensor, Tensor]:
    return ops.cummax(input, dim)


def cummin(input: TensorLike, dim: int) -> tuple[Tensor, Tensor]:
    values, positions = ops.cummin(input, dim)
    return values, positions.long()


def diff(
    input: TensorLike, n: int = 1, dim: int = -1, prepend: TensorLike | None = None, append: TensorLike | None = None
) -> Tensor:
    return ops.diff(input, n, dim, prepend, append)


def softmax(input: TensorLike, dim: int, *, dtype: DTypeLike | None = None) -> Tensor:
    return ops.softmax(input, dim, dtype=dtype)


def topk(input: TensorLike, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> tuple[Tensor, Tensor]:
    return functions.ranked(input, k, dim, largest, dtypes.int64)


def sort(input: TensorLike, dim: int = -1, descending: bool = False, stable: bool = False) -> tuple[Tensor, Tensor]:
    return functions.ranked(input, None, dim, descending, dtypes.int64)


def argsort(input: TensorLike, dim: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    return sort(input, dim, descending)[1]


@overload
def median(input: TensorLike) -> Tensor: ...
@overload
def median(input: TensorLike, dim: int, keepdim: bool = ...) -> tuple[Tensor, Tensor]: ...
def median(input: TensorLike, dim: int | None = None, keepdim: bool = False) -> Tensor | tuple[Tensor, Tensor]:
    """The middle element; or those along `dim`, and their positions."""
    return ops.median(as_tensor("median", input).ravel())[0] if dim is None else ops.median(input, dim, keepdim)
