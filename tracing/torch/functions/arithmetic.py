"""Elementwise functions of several operands: arithmetic, comparisons, logic and choices."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial
from types import EllipsisType
from typing import Any

from .... import ops
from ....abstract import AbstractTensor, DType, dtypes, unknown_dtype
from ....abstract.dtypes import BOOL, COMPLEX, FLOATS
from ....checks import CheckAndConvert, make_error
from ....ops.narrowing import no_rule, of_rank
from ....primitives.math import bitwise, elementwise, logic
from ...tensor import TracedTensor
from ..demands import demands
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
_WHERE, _CLIP = logic.Where(), elementwise.Clip()
Function = Callable[..., Any]

stands_for("result_type", layout=Layout.NONE)(result_type)


def _binary(function: Function, allowed: frozenset[DType], *names: str, to_float: bool = False) -> Function:
    subject = names[0].rpartition(".")[2]

    def entry(input: Any, other: Any) -> Any:
        return function(*promoted(subject, input, other, allowed=allowed, to_float=to_float))

    return _elementwise(*names)(entry)


def _reflect(function: Function, *names: str) -> None:
    _elementwise(*(f"Tensor.{name}" for name in names))(lambda input, other: function(other, input))


def _equality(function: Function, name: str) -> None:
    """Like other objects, a tensor can be compared with None, or looked for in a list of anything."""

    def compare(input: Any, other: Any) -> Any:
        is_foreign = other is None or isinstance(other, str | tuple | list | slice | EllipsisType)
        return name.endswith("__ne__") if is_foreign else function(input, other)

    _elementwise(name)(compare)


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


def _logical(function: Function, name: str) -> None:
    _elementwise(name)(lambda input, other: function(cast(input, dtypes.bool_), cast(other, dtypes.bool_)))


def _bitwise(on_bools: Function, on_integers: Function) -> Function:
    return lambda x, y: (on_bools if x.dtype is dtypes.bool_ else on_integers)(x, y)


def _ignoring_nan(choose: Function) -> Function:
    return lambda x, y: _WHERE(ops.isnan(x), y, _WHERE(ops.isnan(y), x, choose(x, y)))


def _of_reals(subject: str, function: Function) -> Function:
    return lambda x, y: function(real_only(subject, x), y)


_binary(operator.mul, ALL, "mul", "multiply", "Tensor.__mul__", "Tensor.__rmul__")
_reflect(div, "__rdiv__", "__rtruediv__")
_reflect(power, "__rpow__")
_reflect(_binary(operator.floordiv, REALS, "floor_divide", "Tensor.__floordiv__"), "__rfloordiv__")
_reflect(_binary(operator.mod, REALS, "remainder", "Tensor.__mod__"), "__rmod__")
_binary(ops.fmod, REALS, "fmod")
maximum, minimum = _binary(ops.maximum, ORDERED, "maximum"), _binary(ops.minimum, ORDERED, "minimum")
_binary(_ignoring_nan(ops.maximum), ORDERED, "fmax")
_binary(_ignoring_nan(ops.minimum), ORDERED, "fmin")
_binary(ops.atan2, FLOATS, "atan2", "arctan2", to_float=True)
_binary(ops.xlogy, FLOATS, "xlogy", "special.xlogy", to_float=True)
_binary(lambda x, y: ops.xlogy(x, y + 1), FLOATS, "special.xlog1py", to_float=True)
_binary(lambda x, y: _WHERE((y < 0) | (1 / y < 0), -abs(x), abs(x)), FLOATS, "copysign", to_float=True)
_binary(lambda x, y: ops.logaddexp(x * math.log(2), y * math.log(2)) / math.log(2), FLOATS, "logaddexp2")
_binary(ops.hypot, FLOATS, "hypot")
_binary(_of_reals("logaddexp", ops.logaddexp), INEXACT, "logaddexp")
_equality(_binary(ops.eq, ALL, "eq"), "Tensor.__eq__")
_equality(_binary(ops.ne, ALL, "ne", "not_equal"), "Tensor.__ne__")
_binary(ops.lt, ORDERED, "lt", "less", "Tensor.__lt__")
_binary(ops.le, ORDERED, "le", "less_equal", "Tensor.__le__")
_binary(ops.gt, ORDERED, "gt", "greater", "Tensor.__gt__")
_binary(ops.ge, ORDERED, "ge", "greater_equal", "Tensor.__ge__")
for _name, _on_bools, _on_integers in (
    ("and", logic.LogicalAnd(), bitwise.BitwiseAnd()),
    ("or", logic.LogicalOr(), bitwise.BitwiseOr()),
    ("xor", logic.LogicalXor(), bitwise.BitwiseXor()),
):
    _logical(_on_bools, f"logical_{_name}")
    _binary(_bitwise(_on_bools, _on_integers), WHOLE, f"bitwise_{_name}", f"Tensor.__{_name}__", f"Tensor.__r{_name}__")
    writes_as(f"bitwise_{_name}", f"Tensor.__i{_name}__")
_reflect(_binary(operator.lshift, INTEGERS, "bitwise_left_shift", "Tensor.__lshift__"), "__rlshift__")
_reflect(_binary(operator.rshift, INTEGERS, "bitwise_right_shift", "Tensor.__rshift__"), "__rrshift__")
for _name, _short in {
    "add": "add", "sub": "sub", "mul": "mul", "div": "div", "true_divide": "truediv", "floor_divide": "floordiv",
    "remainder": "mod", "pow": "pow", "bitwise_left_shift": "lshift", "bitwise_right_shift": "rshift",
}.items():  # fmt: skip
    writes_as(_name, f"Tensor.__i{_short}__")


@_elementwise("clamp", "clip")
def clamp(input: TracedTensor, min: Any = None, max: Any = None) -> Any:
    limits = [(choose, each) for choose, each in ((ops.maximum, min), (ops.minimum, max)) if each is not None]
    if not limits:
        raise make_error("arity", "clamp needs `min` or `max`")
    dtype = result_type(input, *(limit for _, limit in limits))
    is_one_tensor = len(limits) == 1 and type(limits[0][1]) is TracedTensor
    x = accepted("clamp", cast(input, dtype), ORDERED if is_one_tensor else REALS)
    if len(limits) == 2 and all(type(each) is not TracedTensor or each.ndim == 0 for each in (min, max)):
        return _CLIP(x, fitted("clamp", min, x.dtype), fitted("clamp", max, x.dtype))
    for choose, limit in limits:
        x = choose(x, fitted("clamp", limit, x.dtype))
    return x


_elementwise("clamp_min")(lambda input, min: clamp(input, min))
_elementwise("clamp_max")(lambda input, max: clamp(input, None, max))


@_elementwise("torch.where")
def where(condition: Any, input: Any = None, other: Any = None) -> Any:
    if input is None and other is None:
        return ops.nonzero(ops.atleast_1d(condition)).unbind(1)
    mask = cast(condition, dtypes.bool_) if condition.dtype is dtypes.uint8 else accepted("where", condition, BOOL)
    dtype = result_type(input, other)
    return _WHERE(mask, as_scalar("where", input, dtype), as_scalar("where", other, dtype))


_elementwise("Tensor.where")(lambda input, condition, other: where(condition, input, other))


@stands_for("masked_fill", layout=Layout.CONTIGUOUS)
def masked_fill(input: TracedTensor, mask: TracedTensor, value: Any) -> Any:
    if type(value) is TracedTensor:
        value = of_rank("masked_fill", value, 0)
        value = value if (known := value.abstract.value) is None else known.item()
    return _WHERE(accepted("masked_fill", mask, BOOL), fitted("masked_fill", value, input.dtype), input)


@demands
def same_dtype(check: CheckAndConvert, x: AbstractTensor, y: AbstractTensor) -> None:
    check.same_dtype((x, y))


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


@_elementwise("heaviside")
def heaviside(input: Any, values: Any) -> Any:
    x = accepted("heaviside", same_dtype("heaviside", input, values), ORDERED)
    return _WHERE(x == 0, cast(values, x.dtype), cast(x > 0, x.dtype))


@_elementwise("isclose")
def isclose(input: Any, other: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Any:
    same_dtype("isclose", input, other)
    x, y = (cast(real_only("isclose", each), dtypes.float64) for each in (input, other))
    return ops.isclose(x, y, rtol, atol, equal_nan)


@stands_for("allclose", layout=Layout.NONE)
def allclose(*args: Any, **keywords: Any) -> bool:
    return bool(isclose(*args, **keywords).all())


@stands_for("equal", layout=Layout.NONE)
def equal(input: TracedTensor, other: TracedTensor) -> bool:
    is_alike = input.ndim == other.ndim and input.shape == other.shape
    return is_alike and bool(ops.eq(*promoted("equal", input, other)).all())


@stands_for("isin", layout=Layout.CONTIGUOUS)
def isin(elements: Any, test_elements: Any, *, assume_unique: bool = False, invert: bool = False) -> Any:
    operands = [
        accepted("isin", each, REALS) if type(each) is TracedTensor else each for each in (elements, test_elements)
    ]
    x, tests = promoted("isin", *operands)
    found = (x[..., None] == tests.reshape(tests.size)).any(-1)
    return ops.logical_not(found) if invert else found
