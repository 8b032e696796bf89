"""Elementwise arithmetic on several operands."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from .... import ops
from ....abstract import DType, dtypes, unknown_dtype
from ....abstract.dtypes import COMPLEX, FLOATS
from ....checks import make_error
from ....ops.narrowing import no_rule
from ....primitives.math import logic
from ...tensor import TracedTensor
from ..demands import same_dtype
from ..promotion import (
    ALL,
    INEXACT,
    INTEGERS,
    NUMBERS,
    ORDERED,
    REALS,
    WHOLE,
    accepted,
    as_scalar,
    cast,
    dtype_of,
    fitted,
    number_of,
    promoted,
    real_only,
    refuse,
    result_type,
)
from ..strides import Layout, contiguous
from ..table import stands_for, writes_as
from ..writing import category, write

_elementwise = partial(stands_for, layout=Layout.LIKE_OPERANDS)
_WHERE = logic.Where()
Function = Callable[..., Any]

stands_for("result_type", layout=Layout.NONE)(result_type)


def enter_binary(function: Function, allowed: frozenset[DType], *names: str, to_float: bool = False) -> Function:
    subject = names[0].rpartition(".")[2]

    def entry(input: Any, other: Any) -> Any:
        return function(*promoted(subject, input, other, allowed=allowed, to_float=to_float))

    return _elementwise(*names)(entry)


def enter_reflected(function: Function, *names: str) -> None:
    _elementwise(*(f"Tensor.{name}" for name in names))(lambda input, other: function(other, input))


def scaled(subject: str, x: Any, factor: Any) -> Any:
    """`x` times a number such as `alpha`, which may not be of a higher category."""
    factor = number_of(factor)
    if type(factor) is int and factor == 1:
        return x
    if x.dtype is not unknown_dtype and category(dtype_of(factor)) > max(category(x.dtype), 1):
        raise make_error("dtype-mismatch", f"{subject} of {x.dtype} cannot take the factor {factor!r}")
    return x * (fitted if subject in ("add", "sub") else as_scalar)(subject, factor, x.dtype)


@_elementwise("add", "Tensor.__add__", "Tensor.__radd__")
def add(input: Any, other: Any, *, alpha: Any = 1) -> Any:
    x, y = promoted("add", input, other)
    y = scaled("add", y, alpha)
    return ops.logical_or(x, y) if x.dtype is dtypes.bool_ else x + y


@_elementwise("sub", "subtract", "Tensor.__sub__")
def sub(input: Any, other: Any, *, alpha: Any = 1) -> Any:
    if dtypes.bool_ in (dtype_of(input), dtype_of(other)):
        remedy = "invert a mask with `~mask`, or convert it first, as `mask.float()` does"
        refuse("sub", "unsupported-dtype", "sub takes no bool operand", remedy)
        input = cast(input, unknown_dtype)
    x, y = promoted("sub", input, other)
    return x - scaled("sub", y, alpha)


@_elementwise("rsub", "Tensor.__rsub__")
def rsub(input: Any, other: Any, alpha: Any = 1) -> Any:
    return sub(other, input, alpha=alpha)


@_elementwise("div", "divide", "true_divide", "Tensor.__truediv__", "Tensor.__div__")
def div(input: Any, other: Any, *, rounding_mode: str | None = None) -> Any:
    if rounding_mode is None:
        return operator.truediv(*promoted("div", input, other, to_float=True))
    x, y = promoted("div", input, other, allowed=REALS)
    return ops.div(x, y, rounding_mode=rounding_mode)


@_elementwise("pow", "Tensor.__pow__")
def power(input: Any, exponent: Any) -> Any:
    dtype = result_type(input, exponent)
    if dtype is dtypes.bool_:
        raise no_rule("`pow` of bools")
    if dtype in INTEGERS and type(exponent) is not TracedTensor and exponent < 0:
        message = f"pow cannot raise {input.abstract} to the negative power {exponent}"
        refuse("pow", "invalid-value", message, "convert it to floats first")
    if type(exponent) is not TracedTensor and dtype in INTEGERS | {dtypes.float16}:
        return cast(input, dtype) ** fitted("pow", exponent, dtype)
    result = operator.pow(*promoted("pow", input, exponent))
    return result if type(input) is TracedTensor else contiguous(result)


@_elementwise("float_power")
def float_power(input: Any, exponent: Any) -> Any:
    dtype = dtypes.complex128 if result_type(input, exponent) in COMPLEX else dtypes.float64
    return cast(input, dtype) ** cast(exponent, dtype)


@stands_for("Tensor.float_power_", layout=Layout.NOTED)
def float_power_in_place(input: TracedTensor, exponent: Any) -> TracedTensor:
    result = float_power(input, exponent)
    write("float_power_", input, same_dtype("float_power_", result, input))
    return input


def _ignoring_nan(choose: Function) -> Function:
    return lambda x, y: _WHERE(ops.isnan(x), y, _WHERE(ops.isnan(y), x, choose(x, y)))


def _of_reals(subject: str, function: Function) -> Function:
    return lambda x, y: function(real_only(subject, x), y)


enter_binary(operator.mul, ALL, "mul", "multiply", "Tensor.__mul__", "Tensor.__rmul__")
enter_reflected(div, "__rdiv__", "__rtruediv__")
enter_reflected(power, "__rpow__")
enter_reflected(enter_binary(operator.floordiv, REALS, "floor_divide", "Tensor.__floordiv__"), "__rfloordiv__")
enter_reflected(enter_binary(operator.mod, REALS, "remainder", "Tensor.__mod__"), "__rmod__")
enter_binary(ops.fmod, REALS, "fmod")
maximum, minimum = enter_binary(ops.maximum, ORDERED, "maximum"), enter_binary(ops.minimum, ORDERED, "minimum")
enter_binary(_ignoring_nan(ops.maximum), ORDERED, "fmax")
enter_binary(_ignoring_nan(ops.minimum), ORDERED, "fmin")
enter_binary(ops.atan2, FLOATS, "atan2", "arctan2", to_float=True)
enter_binary(ops.xlogy, FLOATS, "xlogy", "special.xlogy", to_float=True)
enter_binary(lambda x, y: ops.xlogy(x, y + 1), FLOATS, "special.xlog1py", to_float=True)
enter_binary(lambda x, y: _WHERE((y < 0) | (1 / y < 0), -abs(x), abs(x)), FLOATS, "copysign", to_float=True)
enter_binary(lambda x, y: ops.logaddexp(x * math.log(2), y * math.log(2)) / math.log(2), FLOATS, "logaddexp2")
enter_binary(ops.hypot, FLOATS, "hypot")
enter_binary(_of_reals("logaddexp", ops.logaddexp), INEXACT, "logaddexp")
for _name, _short in {
    "add": "add", "sub": "sub", "mul": "mul", "div": "div", "true_divide": "truediv", "floor_divide": "floordiv",
    "remainder": "mod", "pow": "pow",
}.items():  # fmt: skip
    writes_as(_name, f"Tensor.__i{_short}__")


@_elementwise("lerp")
def lerp(input: TracedTensor, end: TracedTensor, weight: Any) -> Any:
    same_dtype("lerp", input, end)
    if type(weight) is TracedTensor and weight.ndim:
        same_dtype("lerp", input, weight)
    start, stop, share = promoted("lerp", accepted("lerp", input, INEXACT), end, weight)
    return ops.lerp(start, stop, share)


@_elementwise("addcmul")
def addcmul(input: TracedTensor, tensor1: TracedTensor, tensor2: TracedTensor, *, value: Any = 1) -> Any:
    x, y, z = promoted("addcmul", input, tensor1, tensor2, allowed=NUMBERS)
    return ops.addcmul(x, y, z, as_scalar("addcmul", value, x.dtype))


@_elementwise("addcdiv")
def addcdiv(input: TracedTensor, tensor1: TracedTensor, tensor2: TracedTensor, *, value: Any = 1) -> Any:
    if tensor1.dtype in WHOLE:
        tensor2 = accepted("addcdiv", tensor2, INEXACT)
    x, y, z = promoted("addcdiv", input, tensor1, tensor2)
    return ops.addcdiv(x, y, z, as_scalar("addcdiv", value, x.dtype))
