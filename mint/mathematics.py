"""Arithmetic and products."""

from __future__ import annotations

from .. import ops
from ..abstract import dtypes
from ..eager import Tensor
from ..ops import (
    abs,
    acos,
    acosh,
    addmm,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    cdist,
    ceil,
    clamp,
    clip,
    cos,
    cosh,
    cross,
    div,
    divide,
    einsum,
    eq,
    erf,
    erfc,
    exp,
    exp2,
    expm1,
    floor,
    floor_divide,
    fmod,
    frac,
    ge,
    greater,
    greater_equal,
    gt,
    isclose,
    isfinite,
    isinf,
    isnan,
    le,
    lerp,
    less,
    less_equal,
    log,
    log1p,
    log2,
    log10,
    logaddexp,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
    lt,
    matmul,
    maximum,
    minimum,
    mm,
    mul,
    mv,
    nan_to_num,
    ne,
    neg,
    negative,
    not_equal,
    outer,
    reciprocal,
    remainder,
    rsqrt,
    sign,
    sin,
    sinh,
    sqrt,
    square,
    tan,
    tanh,
    trunc,
    xlogy,
)
from ..ops.annotations import TensorLike, Value
from ..ops.formulas import scaled
from ..ops.narrowing import as_tensor, of_rank

__all__ = [
    "abs", "acos", "acosh", "add", "addcdiv", "addcmul", "addmm", "allclose", "asin", "asinh", "atan", "atan2", "atanh",
    "baddbmm", "bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor", "bmm", "cdist", "ceil", "clamp", "clip",
    "cos", "cosh", "cross", "div", "divide", "dot", "einsum", "eq", "equal", "erf", "erfc", "exp", "exp2", "expm1",
    "floor", "floor_divide", "fmod", "frac", "ge", "greater", "greater_equal", "gt", "isclose", "isfinite", "isinf",
    "isnan", "le", "lerp", "less", "less_equal", "log", "log1p", "log2", "log10", "logaddexp", "logical_and",
    "logical_not", "logical_or", "logical_xor", "lt", "matmul", "maximum", "minimum", "mm", "mul", "mv", "nan_to_num",
    "ne", "neg", "negative", "not_equal", "outer", "pow", "reciprocal", "remainder", "round", "rsqrt", "sigmoid",
    "sign", "sin", "sinh", "sqrt", "square", "sub", "tan", "tanh", "trunc", "xlogy",
]  # fmt: skip


def _are_bools(*operands: Value) -> bool:
    return all(isinstance(each, bool) or getattr(each, "dtype", None) is dtypes.bool_ for each in operands)


def add(input: Value, other: Value, *, alpha: float = 1) -> Tensor:
    """`input + alpha * other`. The sum of bools is a bool."""
    return logical_or(input, other) if _are_bools(input, other) else ops.add(input, scaled(other, alpha))


def sub(input: Value, other: Value, *, alpha: float = 1) -> Tensor:
    """`input - alpha * other`. The difference of bools is a bool."""
    return ne(input, other) if _are_bools(input, other) else ops.subtract(input, other, alpha=alpha)


def pow(input: Value, exponent: Value) -> Tensor:
    return ops.pow(input, exponent)


def round(input: TensorLike, *, decimals: int = 0) -> Tensor:
    return ops.round(input, decimals or None)


def sigmoid(input: TensorLike) -> Tensor:
    return ops.sigmoid(input)


def bitwise_not(input: TensorLike) -> Tensor:
    return ~as_tensor("bitwise_not", input)


def addcmul(input: TensorLike, tensor1: TensorLike, tensor2: TensorLike, *, value: Value = 1) -> Tensor:
    return ops.addcmul(input, tensor1, tensor2, value)


def addcdiv(input: TensorLike, tensor1: TensorLike, tensor2: TensorLike, *, value: Value = 1) -> Tensor:
    return ops.addcdiv(input, tensor1, tensor2, value)


def equal(input: TensorLike, other: TensorLike) -> bool:
    """Whether two tensors have the same shape and elements."""
    return input.shape == other.shape and bool(eq(input, other).all())


def allclose(
    input: TensorLike, other: TensorLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    return bool(isclose(input, other, rtol, atol, equal_nan).all())


def dot(input: TensorLike, other: TensorLike) -> Tensor:
    """The inner product of two vectors."""
    return matmul(of_rank("dot", input, 1), of_rank("dot", other, 1))


def bmm(input: TensorLike, mat2: TensorLike) -> Tensor:
    return ops.bmm(of_rank("bmm", input, 3), mat2)


def baddbmm(input: TensorLike, batch1: TensorLike, batch2: TensorLike, *, beta: float = 1, alpha: float = 1) -> Tensor:
    return ops.baddbmm(input, batch1, batch2, beta, alpha)
