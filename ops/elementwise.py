"""Arithmetic, comparisons, logic and casts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import attrs

from ..abstract import AbstractTensor, DType, Shape, dtypes
from ..abstract.dtypes import BOOL, INDICES, NUMBERS, DTypeLike
from ..checks import CheckAndConvert, make_error, to_dtype
from ..eager import Tensor, functions
from ..primitives.array.layout import Reshape
from ..primitives.core.primitive import Composite, dtype_of
from ..primitives.core.signature import Operand, Takes, Variadic
from ..primitives.math import casting, logic
from ..primitives.math import elementwise as general
from ..primitives.math.bitwise import BitwiseAnd, BitwiseOr, BitwiseXor, Invert, LeftShift, RightShift
from ..primitives.math.elementwise import (
    INEXACT,
    Abs,
    Add,
    Ceil,
    Div,
    Exp,
    Expm1,
    Floor,
    FloorDiv,
    FloorMod,
    Log,
    Log1p,
    Maximum,
    Minimum,
    Mod,
    Mul,
    Neg,
    Pow,
    Reciprocal,
    Sign,
    Sqrt,
    Sub,
    Tanh,
    Trunc,
    one,
    two,
)
from ..primitives.math.logic import (
    Equal,
    Greater,
    GreaterEqual,
    IsFinite,
    IsInf,
    IsNan,
    Less,
    LessEqual,
    LogicalAnd,
    LogicalNot,
    LogicalOr,
    LogicalXor,
    NotEqual,
)
from ..primitives.math.trigonometry import ACos, Acosh, Asin, Asinh, Atan, Atan2, Atanh, Cos, Cosh, Sin, Sinh, Tan
from .annotations import Inferring, Integer, TensorLike, Value, binary, unary
from .narrowing import SameDType

__all__ = [
    "ACos", "Abs", "Acosh", "Add", "AddN", "Asin", "Asinh", "Atan", "Atan2", "Atanh", "BitwiseAnd", "BitwiseOr",
    "BitwiseXor", "Cast", "Ceil", "Cos", "Cosh", "Div", "Equal", "Exp", "Expm1", "Floor", "FloorDiv", "FloorMod",
    "Greater", "GreaterEqual", "Invert", "IsFinite", "IsInf", "IsNan", "LeftShift", "Less", "LessEqual", "Log",
    "Log1p", "LogicalAnd", "LogicalNot", "LogicalOr", "LogicalXor", "MaskedFill", "Maximum", "Minimum", "Mod", "Mul",
    "Neg", "NotEqual", "Pow", "RealDiv", "Reciprocal", "RightShift", "Round", "Rsqrt", "Select", "Sign", "Sin", "Sinh",
    "Sqrt", "Square", "SquaredDifference", "Sub", "Tan", "Tanh", "Trunc", "Xlogy", "abs", "acos", "acosh", "add",
    "addn", "asin", "asinh", "atan", "atan2", "atanh", "bitwise_and", "bitwise_or", "bitwise_xor", "cast", "ceil",
    "clamp", "clip", "cos", "cosh", "div", "eq", "equal", "exp", "expm1", "floor", "floor_div", "floor_divide",
    "floor_mod", "fmod", "ge", "greater", "greater_equal", "gt", "isfinite", "isinf", "isnan", "le", "less",
    "less_equal", "log", "log1p", "logical_and", "logical_not", "logical_or", "logical_xor", "lt", "masked_fill",
    "maximum", "minimum", "mul", "ne", "neg", "not_equal", "pow", "reciprocal", "remainder", "round", "rsqrt",
    "select", "sign", "sin", "sinh", "sqrt", "square", "sub", "tan", "tanh", "trunc", "where", "xlogy",
]  # fmt: skip


class RealDiv(Div):
    """x / y. Integers stay integers, and round towards zero."""

    signature = two(NUMBERS)


class Select(logic.Where):
    """x where the condition holds, and y elsewhere."""


class AddN(general.Sum):
    """The sum of tensors of one shape and dtype."""

    signature = (Variadic("tensors", NUMBERS, at_least=1),)

    def infer_shape(self, check: CheckAndConvert, *operands: AbstractTensor) -> Shape:
        return check.same_shape(operands)


class Square(SameDType):
    """x * x."""

    signature = one(NUMBERS)

    def body(self, x: Any) -> Any:
        return functions.square(x)


class Rsqrt(SameDType):
    """1 / sqrt(x)."""

    signature = one(INEXACT)

    def body(self, x: Any) -> Any:
        return functions.rsqrt(x)


class Round(SameDType):
    """Round to the nearest number with so many `decimals`, and halves to the even one."""

    signature = (
        *general.Round.signature,
        Operand("decimals", INDICES, optional=True, takes=Takes.TENSOR | Takes.NUMBER),
    )

    def require(self, check: CheckAndConvert, x: AbstractTensor, decimals: AbstractTensor | None) -> None:
        if decimals is not None:
            check.rank(decimals, 0)

    def body(self, x: Any, decimals: Any) -> Any:
        if decimals is None:
            return general.Round()(x)
        widen = casting.Convert(dtypes.float64)
        scale = pow(10, widen(decimals))
        return casting.Convert(dtype_of(x))(Div()(general.Round()(mul(widen(x), scale)), scale))


class SquaredDifference(SameDType):
    """The square of x - y."""

    signature = two(INEXACT | INDICES)

    def body(self, x: Any, y: Any) -> Any:
        return square(sub(x, y))


class Xlogy(SameDType):
    """x * log(y), which is 0 where x is 0."""

    signature = tuple(Operand(name, INEXACT, promote=True, takes=Takes.TENSOR) for name in "xy")

    def body(self, x: Any, y: Any) -> Any:
        return select(equal(x, 0), 0, mul(x, log(y)))


class MaskedFill(SameDType):
    """x, with the scalar `value` where the mask holds."""

    signature = (Operand("x"), Operand("mask", BOOL), Operand("value", like="x"))

    def require(self, check: CheckAndConvert, x: AbstractTensor, mask: AbstractTensor, value: AbstractTensor) -> None:
        check.rank(value, 0)

    def body(self, x: Any, mask: Any, value: Any) -> Any:
        return select(mask, casting.Convert(dtype_of(x))(Reshape()(value, ())), x)


@attrs.frozen
class Cast(Composite):
    """x in another dtype. A float becomes an integer by rounding towards zero."""

    signature = (Operand("x", like="dtype"), Operand("dtype", takes=Takes.DTYPE))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, dtype: AbstractTensor) -> DType:
        return dtype.dtype

    def body(self, x: Any, dtype: Any) -> Any:
        return casting.Convert(dtype_of(dtype))(x)


abs, neg, sign, square = map(unary, (Abs(), Neg(), Sign(), Square()))
sqrt, rsqrt, reciprocal = map(unary, (Sqrt(), Rsqrt(), Reciprocal()))
floor, ceil, trunc = map(unary, (Floor(), Ceil(), Trunc()))
exp, expm1, log, log1p = map(unary, (Exp(), Expm1(), Log(), Log1p()))
sin, cos, tan, asin, acos, atan = map(unary, (Sin(), Cos(), Tan(), Asin(), ACos(), Atan()))
sinh, cosh, tanh, asinh, acosh, atanh = map(unary, (Sinh(), Cosh(), Tanh(), Asinh(), Acosh(), Atanh()))
isnan, isinf, isfinite, logical_not = map(unary, (IsNan(), IsInf(), IsFinite(), LogicalNot()))
add, sub, mul, pow, floor_div, floor_mod, fmod = map(
    binary, (Add(), Sub(), Mul(), Pow(), FloorDiv(), FloorMod(), Mod())
)
maximum, minimum, atan2, xlogy = map(binary, (Maximum(), Minimum(), Atan2(), Xlogy()))
eq, ne, lt, le, gt, ge = map(binary, (Equal(), NotEqual(), Less(), LessEqual(), Greater(), GreaterEqual()))
logical_and, logical_or, logical_xor = map(binary, (LogicalAnd(), LogicalOr(), LogicalXor()))
bitwise_and, bitwise_or, bitwise_xor = map(binary, (BitwiseAnd(), BitwiseOr(), BitwiseXor()))
equal, not_equal, less, less_equal, greater, greater_equal = eq, ne, lt, le, gt, ge
floor_divide, remainder = floor_div, floor_mod


class _RoundCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, decimals: Integer | None = None) -> Tensor: ...


class _AddNCall(Inferring, Protocol):
    def __call__(self, tensors: TensorLike | Sequence[TensorLike], *others: TensorLike) -> Tensor: ...


class _MaskedFillCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, mask: TensorLike, value: Value) -> Tensor: ...


class _SelectCall(Inferring, Protocol):
    def __call__(self, condition: TensorLike, x: Value, y: Value) -> Tensor: ...


round: _RoundCall = Round()
addn: _AddNCall = AddN()
masked_fill: _MaskedFillCall = MaskedFill()
select: _SelectCall = Select()
where = select

_CAST = Cast()
_DIVISIONS = {None: binary(Div()), "floor": floor_div, "trunc": binary(RealDiv())}


def div(input: Value, other: Value, *, rounding_mode: str | None = None) -> Tensor:
    """input / other, as it is or rounded by "floor" or "trunc"."""
    if rounding_mode not in _DIVISIONS:
        message = f"div needs `rounding_mode` to be None, 'floor' or 'trunc', but got {rounding_mode!r}"
        raise make_error("invalid-attribute", message)
    quotient = _DIVISIONS[rounding_mode](input, other)
    return trunc(quotient) if rounding_mode == "trunc" else quotient


def cast(input: Value, dtype: DTypeLike) -> Tensor:
    """`input` in the given dtype, which may also be a name."""
    result: Tensor = _CAST(input, to_dtype(dtype))
    return result


def clamp(input: TensorLike, min: Value | None = None, max: Value | None = None) -> Tensor:
    """`input`, raised to `min` and then lowered to `max`."""
    return functions.clamp(input, min, max)


clip = clamp
