"""Reductions as functions. Their parameters are named as MindSpore's are, which differ from one to the next."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

from ..abstract import dtypes
from ..abstract.dtypes import DTypeLike
from ..eager import Tensor, functions
from ..eager.functions import NARROW_INTEGERS, Axes, converted, position, total
from ..primitives.core.instances import shared
from ..primitives.math import reduction as general
from ..primitives.math.casting import Convert
from ..primitives.math.elementwise import Sqrt
from . import reduction
from .annotations import TensorLike

__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "cumprod", "cumsum", "log_softmax", "logcumsumexp", "logsumexp",
    "max", "mean", "min", "prod", "softmax", "std", "sum", "var",
]  # fmt: skip


def _axes(axis: Axes) -> int | Sequence[int]:
    return () if axis is None else axis


def _as_float(x: Any) -> Any:
    return x if hasattr(x, "dtype") and dtypes.as_dtype(x.dtype).is_float else Convert(dtypes.float32)(x)


def sum(input: TensorLike, dim: Axes = None, keepdim: bool = False, *, dtype: DTypeLike | None = None) -> Tensor:
    """The sum along some axes, or all. That of integers or bools is int64."""
    return total(shared(reduction.ReduceSum, keepdim), input, _axes(dim), narrow=NARROW_INTEGERS, dtype=dtype)


def prod(input: TensorLike, axis: Axes = None, keep_dims: bool = False, dtype: DTypeLike | None = None) -> Tensor:
    """The product along some axes, or all. That of integers or bools is int64."""
    return total(shared(reduction.ReduceProd, keep_dims), input, _axes(axis), narrow=NARROW_INTEGERS, dtype=dtype)


def mean(x: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """The mean along some axes, or all."""
    return cast(Tensor, shared(reduction.ReduceMean, keep_dims)(x, _axes(axis)))


def var(input: TensorLike, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The variance along some axes, or all. The divisor is the count less `ddof`."""
    return cast(Tensor, functions.variance(_as_float(input), axis, keepdims, mean=mean, ddof=ddof, sum=sum))


def std(input: TensorLike, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The square root of `var`."""
    return Sqrt()(var(input, axis, ddof, keepdims))


def amax(input: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """The greatest element along some axes, or all."""
    return cast(Tensor, shared(reduction.ReduceMax, keepdims)(input, _axes(axis)))


def amin(input: TensorLike, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """The least element along some axes, or all."""
    return cast(Tensor, shared(reduction.ReduceMin, keepdims)(input, _axes(axis)))


def max(input: TensorLike, axis: int | None = None, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The greatest element along an axis, and its position. With no axis, the position is a flat one."""
    return amax(input, axis, keepdims), argmax(input, axis, keepdims)


def min(input: TensorLike, axis: int | None = None, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The least element along an axis, and its position. With no axis, the position is a flat one."""
    return amin(input, axis, keepdims), position("min", input, axis, keepdims, dtypes.int64)


def all(input: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """Whether every element is true, along some axes or all."""
    return cast(Tensor, shared(reduction.ReduceAll, keep_dims)(input, axis))


def any(input: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """Whether some element is true, along some axes or all."""
    return cast(Tensor, shared(reduction.ReduceAny, keep_dims)(input, () if axis is None else axis))


def argmax(input: TensorLike, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The position, as int64, of the first greatest element along an axis or in the flattened input."""
    return position("max", input, dim, keepdim, dtypes.int64)


def argmin(input: TensorLike, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The position, as int32, of the first least element along an axis or in the flattened input."""
    return position("min", input, axis, keepdims, dtypes.int32)


def cumsum(x: TensorLike, axis: int, dtype: DTypeLike | None = None) -> Tensor:
    """The running sum along an axis."""
    return total(shared(reduction.CumSum), x, axis, narrow=(), dtype=dtype)


def cumprod(input: TensorLike, dim: int, dtype: DTypeLike | None = None) -> Tensor:
    """The running product along an axis."""
    return total(shared(reduction.CumProd), input, dim, narrow=(), dtype=dtype)


def logsumexp(input: TensorLike, dim: Axes, keepdim: bool = False) -> Tensor:
    """`log(sum(exp(input)))` along some axes, without overflow."""
    return cast(Tensor, general.Reduce("log_sum_exp", keepdim, scalar_has_axis=True)(_as_float(input), dim))


def logcumsumexp(input: TensorLike, axis: int) -> Tensor:
    """`log(cumsum(exp(input)))` along an axis, without overflow."""
    return cast(Tensor, general.Accumulate("log_sum_exp")(_as_float(input), axis))


def softmax(input: TensorLike, axis: int = -1, *, dtype: DTypeLike | None = None) -> Tensor:
    """Scores as probabilities along an axis."""
    return cast(Tensor, shared(reduction.Softmax, axis)(converted(input, dtype)))


def log_softmax(logits: TensorLike, axis: int = -1) -> Tensor:
    """Scores as log-probabilities along an axis."""
    return cast(Tensor, shared(reduction.LogSoftmax, axis)(logits))
