"""Reductions as functions. Their parameters are named as MindSpore's are, which differ from one to the next."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

from ..abstract import dtypes
from ..checks import to_ints
from ..primitives import reduction as general
from ..primitives.casting import Convert
from ..primitives.elementwise import Div, Mul, Sqrt, Sub
from ..primitives.instances import shared
from ..primitives.layout import Reshape
from . import reduction

__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "cumprod", "cumsum", "log_softmax", "logcumsumexp", "logsumexp",
    "max", "mean", "min", "prod", "softmax", "std", "sum", "var",
]  # fmt: skip

Axes: TypeAlias = "int | Sequence[int] | None"

_NARROW_INTEGERS = (dtypes.INTEGERS | dtypes.BOOL) - {dtypes.int64, dtypes.uint64}


def _axes(axis: Axes) -> int | Sequence[int]:
    return () if axis is None else axis


def _converted(x: Any, dtype: Any) -> Any:
    return x if dtype is None else shared(Convert, dtype)(x)


def _for_totals(x: Any, dtype: Any) -> Any:
    """Integers and bools are added up and multiplied as int64, unless a dtype is given."""
    is_narrow = hasattr(x, "dtype") and dtypes.as_dtype(x.dtype) in _NARROW_INTEGERS
    return _converted(x, dtypes.int64 if dtype is None and is_narrow else dtype)


def _as_float(x: Any) -> Any:
    return x if hasattr(x, "dtype") and dtypes.as_dtype(x.dtype).is_float else Convert(dtypes.float32)(x)


def sum(input: Any, dim: Axes = None, keepdim: bool = False, *, dtype: Any = None) -> Any:
    """The sum along some axes, or all. That of integers or bools is int64."""
    return shared(reduction.ReduceSum, keepdim)(_for_totals(input, dtype), _axes(dim))


def prod(input: Any, axis: Axes = None, keep_dims: bool = False, dtype: Any = None) -> Any:
    """The product along some axes, or all. That of integers or bools is int64."""
    return shared(reduction.ReduceProd, keep_dims)(_for_totals(input, dtype), _axes(axis))


def mean(x: Any, axis: Axes = None, keep_dims: bool = False) -> Any:
    """The mean along some axes, or all."""
    return shared(reduction.ReduceMean, keep_dims)(x, _axes(axis))


def var(input: Any, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Any:
    """The variance along some axes, or all. The divisor is the count less `ddof`."""
    x = _as_float(input)
    deviations = Sub()(x, mean(x, axis, keep_dims=True))
    squares = Mul()(deviations, deviations)
    if not ddof:
        return mean(squares, axis, keepdims)
    count = math.prod([x.shape[each] for each in to_ints(_axes(axis))] or x.shape)
    return Div()(sum(squares, axis, keepdims), count - ddof)


def std(input: Any, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Any:
    """The square root of `var`."""
    return Sqrt()(var(input, axis, ddof, keepdims))


def amax(input: Any, axis: Axes = None, keepdims: bool = False) -> Any:
    """The greatest element along some axes, or all."""
    return shared(reduction.ReduceMax, keepdims)(input, _axes(axis))


def amin(input: Any, axis: Axes = None, keepdims: bool = False) -> Any:
    """The least element along some axes, or all."""
    return shared(reduction.ReduceMin, keepdims)(input, _axes(axis))


def max(input: Any, axis: int | None = None, keepdims: bool = False) -> tuple[Any, Any]:
    """The greatest element along an axis, and its position. With no axis, the position is a flat one."""
    return amax(input, axis, keepdims), argmax(input, axis, keepdims)


def min(input: Any, axis: int | None = None, keepdims: bool = False) -> tuple[Any, Any]:
    """The least element along an axis, and its position. With no axis, the position is a flat one."""
    return amin(input, axis, keepdims), _position("min", input, axis, keepdims, dtypes.int64)


def all(input: Any, axis: Axes = None, keep_dims: bool = False) -> Any:
    """Whether every element is true, along some axes or all."""
    return shared(reduction.ReduceAll, keep_dims)(input, axis)


def any(input: Any, axis: Axes = None, keep_dims: bool = False) -> Any:
    """Whether some element is true, along some axes or all."""
    return shared(reduction.ReduceAny, keep_dims)(input, () if axis is None else axis)


def _position(how: str, x: Any, axis: int | None, keep_dims: bool, dtype: dtypes.DType) -> Any:
    if axis is not None:
        return shared(general.ArgReduce, how, axis, keep_dims, False, dtype)(x)
    flat = general.ArgReduce(how, dtype=dtype)(Reshape()(x, (-1,)))
    return Reshape()(flat, (1,) * x.ndim) if keep_dims else flat


def argmax(input: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    """The position, as int64, of the first greatest element along an axis or in the flattened input."""
    return _position("max", input, dim, keepdim, dtypes.int64)


def argmin(input: Any, axis: int | None = None, keepdims: bool = False) -> Any:
    """The position, as int32, of the first least element along an axis or in the flattened input."""
    return _position("min", input, axis, keepdims, dtypes.int32)


def cumsum(x: Any, axis: int, dtype: Any = None) -> Any:
    """The running sum along an axis."""
    return shared(reduction.CumSum)(_converted(x, dtype), axis)


def cumprod(input: Any, dim: int, dtype: Any = None) -> Any:
    """The running product along an axis."""
    return shared(reduction.CumProd)(_converted(input, dtype), dim)


def logsumexp(input: Any, dim: Axes, keepdim: bool = False) -> Any:
    """`log(sum(exp(input)))` along some axes, without overflow."""
    return general.Reduce("log_sum_exp", keepdim, scalar_has_axis=True)(_as_float(input), dim)


def logcumsumexp(input: Any, axis: int) -> Any:
    """`log(cumsum(exp(input)))` along an axis, without overflow."""
    return general.Accumulate("log_sum_exp")(_as_float(input), axis)


def softmax(input: Any, axis: int = -1, *, dtype: Any = None) -> Any:
    """Scores as probabilities along an axis."""
    return shared(reduction.Softmax, axis)(_converted(input, dtype))


def log_softmax(logits: Any, axis: int = -1) -> Any:
    """Scores as log-probabilities along an axis."""
    return shared(reduction.LogSoftmax, axis)(logits)
