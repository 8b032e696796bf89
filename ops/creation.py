"""Making tensors from sizes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Protocol, cast

import attrs
import numpy as np

from ..abstract import AbstractTensor, DType, Expr, Shape, all_of, dtypes, implies
from ..abstract.dtypes import DTypeLike
from ..checks import CheckAndConvert, at_least, is_int, to_dtype
from ..eager import Tensor
from ..primitives.array import creation as general
from ..primitives.array.creation import Arange, LinSpace
from ..primitives.array.layout import Expand
from ..primitives.array.layout_adapters import integer, integers
from ..primitives.core.literals import natural_dtype, plain
from ..primitives.core.operands import SIZES
from ..primitives.core.primitive import Adapter, Composite, dtype_of
from ..primitives.core.signature import Operand, Takes
from ..primitives.math.casting import Convert
from ..primitives.propagation import ratios
from . import elementwise
from .annotations import Inferring, Integer, Integers, TensorLike, Value
from .narrowing import as_tensor, scalar

__all__ = [
    "Eye", "Fill", "FillV2", "LinSpace", "Ones", "OnesLike", "Range", "Zeros", "ZerosLike", "arange", "eye", "fill",
    "full", "full_like", "linspace", "ones", "ones_like", "range", "zeros", "zeros_like",
]  # fmt: skip

_DTYPE = Operand("dtype", takes=Takes.DTYPE)
_SCALAR = Takes.TENSOR | Takes.NUMBER
_TOWARDS_LIMIT = "a `delta` that leads from `start` to `limit`"
_FULL = general.Full()


class FillV2(general.Full):
    """A tensor of the given shape, filled with the scalar `value`."""

    signature = (integers("shape", SIZES), Operand("value", moved=True))


@attrs.frozen
class Fill(Composite):
    """A tensor of the given dtype and shape, filled with `value`."""

    signature = (_DTYPE, integers("shape", SIZES), Operand("value", like="dtype"))

    def infer_type(self, check: CheckAndConvert, dtype: AbstractTensor, shape: Any, value: Any) -> DType:
        return dtype.dtype

    def body(self, dtype: Any, shape: Any, value: Any) -> Any:
        return _FULL(shape, Convert(dtype_of(dtype))(value))


@attrs.frozen
class Constant(Adapter):
    """Every element is `value`."""

    value: ClassVar[int]

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, first: AbstractTensor, *rest: Any) -> Any:
        if result.dtype is dtypes.unknown_dtype:
            return result
        return _FULL.infer_value(check, result, first, AbstractTensor.of(scalar(self.value, result.dtype)))


class Ones(Constant):
    """Ones in the given shape and dtype, which is float32 by default."""

    value = 1
    signature = (Operand("shape", dtypes.INDICES, decides_shape=True, needs=SIZES), attrs.evolve(_DTYPE, optional=True))

    def infer_type(self, check: CheckAndConvert, shape: AbstractTensor, dtype: AbstractTensor | None) -> DType:
        return dtypes.float32 if dtype is None else dtype.dtype

    def infer_shape(self, check: CheckAndConvert, shape: AbstractTensor, dtype: AbstractTensor | None) -> Shape:
        return Shape(check.sizes(shape))

    def body(self, shape: np.ndarray, dtype: np.ndarray | None) -> Any:
        return _FULL(shape.ravel(), scalar(self.value, dtypes.float32 if dtype is None else dtype_of(dtype)))


class Zeros(Ones):
    """Zeros in the given shape and dtype, which is float32 by default."""

    value = 0


class OnesLike(Constant):
    """Ones in the shape and dtype of x."""

    value = 1
    signature = (Operand("x", shape_only=True),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return x.shape

    def body(self, x: np.ndarray) -> Any:
        return _FULL(x.shape, scalar(self.value, dtype_of(x)))


class ZerosLike(OnesLike):
    """Zeros in the shape and dtype of x."""

    value = 0


@attrs.frozen
class Eye(Adapter):
    """An n by m matrix with ones on its diagonal."""

    signature = (integer("n", SIZES), integer("m", SIZES), _DTYPE)

    def infer_type(self, check: CheckAndConvert, n: Any, m: Any, dtype: AbstractTensor) -> DType:
        return dtype.dtype

    def infer_shape(self, check: CheckAndConvert, n: AbstractTensor, m: AbstractTensor, dtype: Any) -> Shape:
        check.single(n)
        check.single(m)
        return Shape((check.sizes(n)[0], check.sizes(m)[0]))

    def body(self, n: np.ndarray, m: np.ndarray, dtype: np.ndarray) -> Any:
        return general.EyeLike()(Expand()(scalar(0, dtype_of(dtype)), (n.item(), m.item())))


@attrs.frozen
class Range(Arange):
    """The numbers from `start` up to, but not including, `limit`. `delta` must lead towards the limit.

    Integers give int64. If `maxlen` is set, a longer result is refused.
    """

    maxlen: int | None = attrs.field(default=None, validator=attrs.validators.optional([is_int, at_least(0)]))

    signature = tuple(
        Operand(
            name,
            frozenset({dtypes.int64, dtypes.float32, dtypes.float64}),
            others_to=dtypes.int64,
            decides_shape=True,
            takes=_SCALAR,
        )
        for name in ("start", "limit", "delta")
    )

    def infer_shape(self, check: CheckAndConvert, *scalars: AbstractTensor) -> Shape:
        shape = super().infer_shape(check, *scalars)
        items: list[Any] = [check.scalar(each) for each in scalars]
        if not check.failed and all(isinstance(item, int | float | Expr) for item in items):
            start, limit, delta = items
            leads_there = all_of(implies(delta > 0, start <= limit), implies(delta < 0, start >= limit))
            needs = "a `delta` that leads from {} to {}", start, limit
            check.require(leads_there, "invalid-value", *needs, got=delta)
        elif not check.failed:
            self._check_direction(check, scalars, items)
        if self.maxlen is not None:
            check.in_range("a length", shape[0], 0, self.maxlen)
        return shape

    def _check_direction(self, check: CheckAndConvert, scalars: Sequence[AbstractTensor], items: list[Any]) -> None:
        """For floats that follow from sizes, and for what is not known."""
        dtype = scalars[0].dtype if scalars[0].dtype.is_float else dtypes.float32
        start, limit, delta = (ratios.as_ratio(item, dtype) for item in items)
        gap = start and limit and ratios.combine(check, "-", limit, start, dtype)
        signed = [ratio for ratio in (gap, delta) if ratio and not (ratio.may_fall_short or ratio.may_exceed)]
        if gap and delta and len(signed) == 2 and all(ratios.rely_on(check, ratio) for ratio in signed):
            check.require(gap.numerator * delta.numerator >= 0, "invalid-value", _TOWARDS_LIMIT)
        else:
            check.skip(_TOWARDS_LIMIT, on=scalars)


class _FillCall(Inferring, Protocol):
    def __call__(self, dtype: DType | np.dtype[Any] | type, shape: Integer | Integers, value: Value) -> Tensor: ...


class _RangeCall(Inferring, Protocol):
    def __call__(self, start: Value, limit: Value, delta: Value) -> Tensor: ...


fill: _FillCall = Fill()
range: _RangeCall = Range()
_LINSPACE = LinSpace()
_ONES, _ZEROS, _ONES_LIKE, _ZEROS_LIKE, _EYE, _ARANGE = Ones(), Zeros(), OnesLike(), ZerosLike(), Eye(), Arange()


def _in_dtype(x: Tensor, dtype: DTypeLike | None) -> Tensor:
    return x if dtype is None else x.astype(dtype)


def ones(shape: Integer | Integers, dtype: DTypeLike | None = None) -> Tensor:
    """Ones in the given shape; float32 by default."""
    return _ONES(shape, None if dtype is None else to_dtype(dtype))


def zeros(size: Integer | Integers, dtype: DTypeLike | None = None) -> Tensor:
    """Zeros in the given shape; float32 by default."""
    return _ZEROS(size, None if dtype is None else to_dtype(dtype))


def full(size: Integer | Integers, fill_value: Value, *, dtype: DTypeLike | None = None) -> Tensor:
    """A tensor filled with one value, by default in the dtype that the value has."""
    if dtype is None:
        dtype = fill_value.dtype if hasattr(fill_value, "dtype") else natural_dtype(plain(fill_value))
    return fill(to_dtype(dtype), size, fill_value)


def ones_like(input: TensorLike, *, dtype: DTypeLike | None = None) -> Tensor:
    """Ones in the shape of `input`, and by default in its dtype."""
    return _in_dtype(_ONES_LIKE(input), dtype)


def zeros_like(input: TensorLike, *, dtype: DTypeLike | None = None) -> Tensor:
    """Zeros in the shape of `input`, and by default in its dtype."""
    return _in_dtype(_ZEROS_LIKE(input), dtype)


def full_like(input: TensorLike, fill_value: Value, *, dtype: DTypeLike | None = None) -> Tensor:
    """One value in the shape of `input`, and by default in its dtype."""
    x = as_tensor("full_like", input)
    return full(x.shape, fill_value, dtype=x.dtype if dtype is None else dtype)


def eye(n: Integer, m: Integer | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """A matrix with ones on its diagonal; square and float32 by default."""
    return _EYE(n, n if m is None else m, dtypes.float32 if dtype is None else to_dtype(dtype))


def linspace(start: Value, end: Value, steps: Integer) -> Tensor:
    """`steps` evenly spaced numbers from `start` to `end`, both included; float32 for Python numbers."""
    dtype = next((each.dtype for each in (start, end) if hasattr(each, "dtype")), dtypes.float32)
    return cast(
        Tensor,
        _LINSPACE(*(each if hasattr(each, "dtype") else elementwise.cast(each, dtype) for each in (start, end)), steps),
    )


def arange(start: Value = 0, end: Value | None = None, step: Value = 1, *, dtype: DTypeLike | None = None) -> Tensor:
    """As Python's `range`, with floats too: int64, or float32 if an argument is a float."""
    return _in_dtype(_ARANGE(0, start, step) if end is None else _ARANGE(start, end, step), dtype)
