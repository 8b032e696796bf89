"""The one body of each function of `ops` that is also a method of tensors, and is more than a call of a primitive.

Where the two were released with different results, the difference is an argument. Above all, a method calls the
general primitive, and a function the one of MindSpore's name, which takes fewer dtypes. They take a tensor of any
kind, or an array.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar, cast

import numpy as np

from ..abstract import DType, as_dtype, dtypes
from ..checks import to_ints
from ..primitives import Primitive
from ..primitives.array.layout import Reshape
from ..primitives.array.sorting import TopK
from ..primitives.core.instances import shared
from ..primitives.math import elementwise
from ..primitives.math.casting import Convert
from ..primitives.math.reduction import ArgReduce, Reduce


class _Shaped(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...


T = TypeVar("T", bound=_Shaped)
Axes: TypeAlias = "int | Sequence[int] | None"
Reducer: TypeAlias = Callable[[Any, Axes, bool], Any]  # takes a tensor, axes, and whether to keep them

NARROW_INTEGERS = (dtypes.INTEGERS | dtypes.BOOL) - {dtypes.int64, dtypes.uint64}  # whose sums are int64

_sub, _mul, _div = elementwise.Sub(), elementwise.Mul(), elementwise.Div()
_maximum, _minimum = elementwise.Maximum(), elementwise.Minimum()
_sqrt, _reciprocal = elementwise.Sqrt(), elementwise.Reciprocal()


def square(x: T | np.ndarray) -> T:
    return cast(T, _mul(x, x))


def rsqrt(x: T | np.ndarray) -> T:
    return cast(T, _reciprocal(_sqrt(x)))


def clamp(x: T | np.ndarray, low: object, high: object) -> T:
    raised = x if low is None else _maximum(x, low)
    return cast(T, raised if high is None else _minimum(raised, high))


def converted(x: Any, dtype: object) -> Any:
    """`x` in `dtype`, if that is given."""
    return x if dtype is None else shared(Convert, dtype)(x)


def widened(x: Any, narrow: Collection[DType], wide: DType) -> Any:
    """`x` in the dtype `wide`, if its own is one of the `narrow` ones."""
    return converted(x, wide) if hasattr(x, "dtype") and as_dtype(x.dtype) in narrow else x


def total(primitive: Primitive, x: T | np.ndarray, axis: Axes, *, narrow: Collection[DType], dtype: object = None) -> T:
    """A sum or a product, or a running one. The `narrow` dtypes are taken as int64, unless a `dtype` is given."""
    operand = widened(x, narrow, dtypes.int64) if dtype is None else converted(x, dtype)
    return cast(T, primitive(operand, axis))


def variance(
    x: T | np.ndarray, axis: Axes, keepdims: bool, *, mean: Reducer, ddof: int = 0, sum: Reducer | None = None
) -> T:
    """The divisor is the count less `ddof`. Where that is not 0, `sum` is needed."""
    squares = square(_sub(x, mean(x, axis, True)))
    if not ddof or sum is None:
        return cast(T, mean(squares, axis, keepdims))
    count = math.prod([x.shape[each] for each in to_ints(() if axis is None else axis)] or x.shape)
    return cast(T, _div(sum(squares, axis, keepdims), count - ddof))


def position(how: str, x: T | np.ndarray, axis: int | None, keepdims: bool, dtype: DType = dtypes.int64) -> T:
    """Of the first greatest or least element: along an axis, or in the flattened tensor."""
    if axis is not None:
        return cast(T, shared(ArgReduce, how, axis, keepdims, False, dtype)(x))
    flat: T = position(how, shared(Reshape)(x, (-1,)), 0, False, dtype)
    return cast(T, shared(Reshape)(flat, (1,) * x.ndim)) if keepdims else flat


def vector_norm(x: T | np.ndarray, order: float = 2, axis: Axes = None, keepdims: bool = False) -> T:
    """The `order`-norm of the elements along some axes, or of all. That of integers is a float32."""
    x = widened(x, dtypes.INTEGERS | dtypes.BOOL, dtypes.float32)
    if order in (1, 2):
        return cast(T, shared(Reduce, "l1" if order == 1 else "l2", keepdims)(x, axis))
    sizes = shared(elementwise.Abs)(x)
    if math.isinf(order):
        return cast(T, shared(Reduce, "max" if order > 0 else "min", keepdims)(sizes, axis))
    if order == 0:
        return cast(T, shared(Reduce, "sum", keepdims)(shared(elementwise.Sign)(sizes), axis))
    return cast(T, shared(Reduce, "sum", keepdims)(sizes**order, axis) ** (1 / order))


def ranked(x: T | np.ndarray, k: object, axis: int, largest: bool, dtype: DType) -> tuple[T, T]:
    """The `k` largest or smallest elements along an axis, or all of them, in order; and their positions."""
    values, positions = shared(TopK, axis, largest, dtype)(x, k)
    return values, positions
