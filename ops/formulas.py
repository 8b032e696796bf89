"""Elementwise functions that are formulas over the primitives."""

from __future__ import annotations

import math
from typing import cast

import numpy as np

from ..eager import Tensor
from ..primitives.array.joining import Split
from ..primitives.array.layout import Identity
from ..primitives.core.instances import shared
from ..primitives.nn import activation as general
from .activation import Softplus, sigmoid
from .annotations import TensorLike, Value
from .elementwise import (
    abs,
    add,
    clamp,
    div,
    eq,
    exp,
    isnan,
    log,
    log1p,
    masked_fill,
    maximum,
    mul,
    neg,
    pow,
    sqrt,
    square,
    sub,
    tanh,
    trunc,
)
from .narrowing import as_tensor
from .reduction_functions import softmax

__all__ = [
    "addcdiv", "addcmul", "clip_by_value", "divide", "exp2", "fast_gelu", "frac", "glu", "hardshrink", "hardtanh",
    "hypot", "identity", "isclose", "lerp", "log2", "log10", "logaddexp", "logit", "logsigmoid", "multiply",
    "nan_to_num", "negative", "softmin", "softshrink", "stop_gradient", "subtract", "tanhshrink", "threshold",
    "true_divide",
]  # fmt: skip

multiply, divide, negative = mul, div, neg


def identity(input: TensorLike) -> Tensor:
    """A tensor with the same elements."""
    return cast(Tensor, shared(Identity)(input))


def stop_gradient(value: Tensor) -> Tensor:
    """The value itself, since there are no gradients."""
    return value


def scaled(x: Value, factor: float) -> Value:
    """`x * factor`. A factor of 1 changes no dtype."""
    return x if isinstance(factor, int | float) and factor == 1 else mul(x, factor)


def subtract(input: Value, other: Value, *, alpha: float = 1) -> Tensor:
    """`input - alpha * other`."""
    return sub(input, scaled(other, alpha))


def true_divide(dividend: Value, divisor: Value) -> Tensor:
    """`dividend / divisor`, as floats."""
    return div(dividend, divisor)


def addcmul(input: TensorLike, tensor1: TensorLike, tensor2: TensorLike, value: Value = 1) -> Tensor:
    """`input + tensor1 * tensor2 * value`."""
    return add(input, mul(tensor1, tensor2) * value)


def addcdiv(input: TensorLike, tensor1: TensorLike, tensor2: TensorLike, value: Value = 1) -> Tensor:
    """`input + tensor1 / tensor2 * value`."""
    return add(input, div(tensor1, tensor2) * value)


def lerp(input: TensorLike, end: TensorLike, weight: Value) -> Tensor:
    """The point that lies `weight` of the way from `input` to `end`."""
    return add(input, sub(end, input) * weight)


def exp2(input: TensorLike) -> Tensor:
    """`2 ** input`."""
    return pow(2, input)


def log2(input: TensorLike) -> Tensor:
    """The logarithm to base 2."""
    return log(input) / math.log(2)


def log10(input: TensorLike) -> Tensor:
    """The logarithm to base 10."""
    return log(input) / math.log(10)


def logaddexp(input: TensorLike, other: TensorLike) -> Tensor:
    """`log(exp(input) + exp(other))`, without overflow."""
    return maximum(input, other) + log1p(exp(-abs(sub(input, other))))


def logit(input: TensorLike, eps: float | None = None) -> Tensor:
    """The inverse of the sigmoid. With `eps`, the input is first kept that far from 0 and 1."""
    x = input if eps is None or eps < 0 else clamp(input, eps, 1 - eps)
    return log(div(x, sub(1, x)))


def hypot(input: TensorLike, other: TensorLike) -> Tensor:
    """`sqrt(input ** 2 + other ** 2)`."""
    return sqrt(square(input) + square(other))


def frac(x: TensorLike) -> Tensor:
    """What lies after the decimal point, with the sign of x."""
    return sub(x, trunc(x))


def isclose(
    input: TensorLike, other: TensorLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """Whether `abs(input - other) <= atol + rtol * abs(other)`."""
    distance = abs(sub(input, other))
    is_close = ((distance <= abs(other) * rtol + atol) & distance.isfinite()) | eq(input, other)
    return is_close | (isnan(input) & isnan(other)) if equal_nan else is_close


def nan_to_num(
    input: TensorLike, nan: float | None = None, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """With numbers in place of NaN and the infinities: by default 0, and the dtype's finite limits."""
    x = as_tensor("nan_to_num", input)
    if not x.dtype.is_float:
        return x
    largest = float(np.nextafter(*np.array([math.inf, 0], x.dtype.numpy)))
    x = masked_fill(x, x == math.inf, largest if posinf is None else posinf)
    x = masked_fill(x, x == -math.inf, -largest if neginf is None else neginf)
    return masked_fill(x, isnan(x), nan or 0.0)


def clip_by_value(x: TensorLike, clip_value_min: Value | None = None, clip_value_max: Value | None = None) -> Tensor:
    """As `clamp`, but the result keeps the dtype of x."""
    tensor = as_tensor("clip_by_value", x)
    clamped = clamp(tensor, clip_value_min, clip_value_max)
    return clamped if clamped.dtype is tensor.dtype else clamped.astype(tensor.dtype)


def hardtanh(input: TensorLike, min_val: float = -1.0, max_val: float = 1.0) -> Tensor:
    """`input`, kept between the two values."""
    return clip_by_value(input, min_val, max_val)


def threshold(input: TensorLike, thr: float, value: float) -> Tensor:
    """`input` where it exceeds `thr`, and `value` elsewhere."""
    return masked_fill(input, as_tensor("threshold", input) <= thr, value)


def hardshrink(input: TensorLike, lambd: float = 0.5) -> Tensor:
    """`input`, with 0 where its size is at most `lambd`."""
    return shared(general.Shrink, lambd, 0.0)(as_tensor("hardshrink", input))


def softshrink(input: TensorLike, lambd: float = 0.5) -> Tensor:
    """`input`, moved towards 0 by at most `lambd`."""
    return shared(general.Shrink, lambd, lambd)(as_tensor("softshrink", input))


def tanhshrink(input: TensorLike) -> Tensor:
    """`input - tanh(input)`."""
    return sub(input, tanh(input))


def fast_gelu(x: TensorLike) -> Tensor:
    """`x * sigmoid(1.702 * x)`."""
    return shared(general.Swish, 1.702)(as_tensor("fast_gelu", x))


def logsigmoid(x: TensorLike) -> Tensor:
    """The logarithm of the sigmoid."""
    return -shared(Softplus)(neg(x))


def softmin(x: TensorLike, axis: int = -1) -> Tensor:
    """The softmax of `-x`."""
    return softmax(neg(x), axis)


def glu(x: TensorLike, axis: int = -1) -> Tensor:
    """The first half of an axis, times the sigmoid of the second half."""
    values, gates = shared(Split, axis, 2)(as_tensor("glu", x))
    return values * sigmoid(gates)
