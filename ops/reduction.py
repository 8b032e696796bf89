"""Reductions, running totals and softmax."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, ClassVar

import attrs

from ..abstract import AbstractTensor, DType, dtypes
from ..checks import CheckAndConvert, is_bool, is_int, make_error, one_of, to_dtype, to_ints
from ..primitives.array.joining import Stack
from ..primitives.core.primitive import Composite
from ..primitives.core.signature import Operand, Signature, Takes
from ..primitives.math import reduction
from ..primitives.math.reduction import Accumulate, ArgReduce, Reduce, require_candidates
from .narrowing import OneResult

__all__ = [
    "ArgMaxWithValue", "ArgMinWithValue", "Argmax", "Argmin", "CumProd", "CumSum", "LogSoftmax", "ReduceAll",
    "ReduceAny", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum", "Softmax",
]  # fmt: skip

_NUMBERS_OR_BOOL = dtypes.NUMBERS | dtypes.BOOL


def _reducing(allowed: Collection[DType], *, takes_none: bool = False) -> Signature:
    return Operand("x", allowed), Operand("axis", dtypes.INDICES, default=(), optional=takes_none, decides_shape=True)


@attrs.frozen
class _Reduction(OneResult):
    keep_dims: bool = attrs.field(default=False, validator=is_bool)

    how: ClassVar[str]

    def require(self, check: CheckAndConvert, x: AbstractTensor, axis: AbstractTensor | None) -> None:
        if x.rank is None or axis is None or axis.elements is None or (given := check.constants(axis)) is None:
            return
        axes = check.axes("axis", given, rank=max(x.ndim, 1), of=x)
        if self.how in ("max", "min") and x.ndim:
            require_candidates(check, x, axes or range(x.ndim))

    def body(self, x: Any, axis: Any) -> Any:
        return Reduce(self.how, self.keep_dims, scalar_has_axis=True)(x, axis)


@attrs.frozen
class ReduceSum(_Reduction):
    """The sum along the axes in `axis`. No axes means all of them, or none with `skip_mode`."""

    skip_mode: bool = attrs.field(default=False, validator=is_bool)

    how = "sum"
    signature = _reducing(_NUMBERS_OR_BOOL)

    def body(self, x: Any, axis: Any) -> Any:
        return Reduce(self.how, self.keep_dims, self.skip_mode, scalar_has_axis=True)(x, axis)


class ReduceMean(_Reduction):
    """The mean along the axes in `axis`, or along all. That of integers is rounded toward zero."""

    how = "mean"
    signature = _reducing(dtypes.NUMBERS)


class ReduceProd(_Reduction):
    """The product along the axes in `axis`, or along all."""

    how = "prod"
    signature = _reducing(_NUMBERS_OR_BOOL)


class ReduceMax(_Reduction):
    """The greatest element along the axes in `axis`, or along all."""

    how = "max"
    signature = _reducing(dtypes.REALS)


class ReduceMin(_Reduction):
    """The least element along the axes in `axis`, or along all."""

    how = "min"
    signature = _reducing(dtypes.REALS)


class ReduceAll(_Reduction):
    """Whether every element is true along the axes in `axis`, or along all."""

    how = "all"
    signature = _reducing(_NUMBERS_OR_BOOL, takes_none=True)


class ReduceAny(_Reduction):
    """Whether some element is true along the axes in `axis`, or along all."""

    how = "any"
    signature = _reducing(_NUMBERS_OR_BOOL)


@attrs.frozen
class _Position(OneResult):
    axis: int = attrs.field(default=-1, validator=is_int)
    output_type: DType = attrs.field(
        default=dtypes.int32, converter=to_dtype, validator=one_of(dtypes.int32, dtypes.int64)
    )

    how: ClassVar[str]
    signature = (Operand("x", dtypes.REALS),)

    def body(self, x: Any) -> Any:
        return ArgReduce(self.how, self.axis, dtype=self.output_type)(x)


class Argmax(_Position):
    """The position of the first greatest element along `axis`."""

    how = "max"


class Argmin(_Position):
    """The position of the first least element along `axis`."""

    how = "min"


@attrs.frozen
class _PositionAndValue(Composite):
    axis: int = attrs.field(default=0, validator=is_int)
    keep_dims: bool = attrs.field(default=False, validator=is_bool)

    how: ClassVar[str]
    signature = (Operand("x", dtypes.REALS),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[DType, ...]:
        return dtypes.int64, x.dtype

    def require(self, check: CheckAndConvert, x: AbstractTensor) -> None:
        check.axis("axis", self.axis, rank=max(x.ndim, 1), of=x)  # once, and not by each step of the body

    def body(self, x: Any) -> Any:
        if x.ndim == 0:
            return ArgReduce(self.how)(Stack()(x)), x
        return ArgReduce(self.how, self.axis, self.keep_dims)(x), Reduce(self.how, self.keep_dims)(x, (self.axis,))


class ArgMaxWithValue(_PositionAndValue):
    """The position of the first greatest element along `axis`, and that element."""

    how = "max"


class ArgMinWithValue(_PositionAndValue):
    """The position of the first least element along `axis`, and that element."""

    how = "min"


@attrs.frozen
class _Cumulative(OneResult):
    exclusive: bool = attrs.field(default=False, validator=is_bool)
    reverse: bool = attrs.field(default=False, validator=is_bool)

    how: ClassVar[str]
    signature = (
        Operand("x", dtypes.NUMBERS),
        Operand("axis", dtypes.INDICES, decides_shape=True, takes=Takes.TENSOR | Takes.NUMBER),
    )

    def body(self, x: Any, axis: Any) -> Any:
        return Accumulate(self.how, self.exclusive, self.reverse)(x, axis)


class CumSum(_Cumulative):
    """The running sum along `axis`. If `exclusive`, each leaves out its own element."""

    how = "sum"


class CumProd(_Cumulative):
    """The running product along `axis`. If `exclusive`, each leaves out its own element."""

    how = "prod"


def _to_one_axis(axis: int | tuple[int, ...]) -> int:
    axes = to_ints(axis)
    if len(axes) != 1:
        raise make_error("invalid-attribute", f"Softmax needs one axis, but got {axis!r}")
    return axes[0]


@attrs.frozen
class Softmax(OneResult):
    """Scores as probabilities along `axis`."""

    axis: int = attrs.field(default=-1, converter=_to_one_axis)

    signature = reduction.Softmax.signature

    def body(self, x: Any) -> Any:
        return reduction.Softmax(self.axis)(x)


@attrs.frozen
class LogSoftmax(OneResult):
    """Scores as log-probabilities along `axis`."""

    axis: int = attrs.field(default=-1, validator=is_int)

    signature = reduction.Softmax.signature

    def body(self, x: Any) -> Any:
        return reduction.Softmax(self.axis, "log")(x)
