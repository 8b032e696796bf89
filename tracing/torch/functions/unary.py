"""Elementwise functions of one tensor, and complex numbers."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from .... import ops
from ....abstract import DType, dtypes
from ....abstract.dtypes import COMPLEX, FLOATS
from ....eager import functions
from ....ops.narrowing import no_rule
from ...tensor import TracedTensor
from ..demands import same_dtype
from ..promotion import (
    ALL,
    INEXACT,
    INTEGERS,
    NUMBERS,
    ORDERED,
    PARTS,
    REALS,
    WHOLE,
    accepted,
    cast,
    floating,
    real_only,
)
from ..strides import Layout
from ..table import stands_for
from .arithmetic import power

_elementwise = partial(stands_for, layout=Layout.LIKE_OPERANDS)
Function = Callable[[Any], Any]


def _unary(function: Function, allowed: frozenset[DType], *names: str) -> None:
    _elementwise(*names)(lambda input: function(accepted(names[0], input, allowed)))


def _of_floats(function: Function, allowed: frozenset[DType], *names: str) -> None:
    """Integers and bools become floats."""
    _elementwise(*names)(lambda input: function(floating(names[0], input, allowed)))


for _name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "log", "log2", "log10", "sqrt", "reciprocal"):
    _of_floats(getattr(ops, _name), INEXACT, _name)
for _name in ("sin", "cos", "tan", "sinh", "cosh", "tanh"):
    _of_floats(getattr(ops, f"a{_name}"), INEXACT, f"a{_name}", f"arc{_name}")
for _name in ("exp2", "expm1", "log1p"):
    _of_floats(getattr(ops, _name), INEXACT, _name, f"special.{_name}")
_of_floats(functions.rsqrt, INEXACT, "rsqrt")
_of_floats(ops.sigmoid, INEXACT, "sigmoid", "special.expit")
_of_floats(ops.erf, FLOATS, "erf", "special.erf")
_of_floats(ops.erfc, FLOATS, "erfc", "special.erfc")
_of_floats(lambda x: ops.erfc(x * -math.sqrt(0.5)) / 2, FLOATS, "special.ndtr")
_of_floats(lambda x: -ops.xlogy(x, x), FLOATS, "special.entr")
_of_floats(lambda x: ops.where(x == 0, 1, ops.sin(x * math.pi) / (x * math.pi)), INEXACT, "sinc", "special.sinc")
_of_floats(lambda x: x * (math.pi / 180), FLOATS, "deg2rad")
_of_floats(lambda x: x * (180 / math.pi), FLOATS, "rad2deg")


def _rounding(function: Function) -> Function:
    return lambda x: x.copy() if x.dtype in INTEGERS else function(x)


def _sign(x: Any) -> Any:
    if x.dtype in FLOATS | dtypes.INDICES:
        return ops.sign(x)
    return cast(ops.sign(cast(x, dtypes.int64)), x.dtype)


def _test(function: Function) -> Function:
    def test(x: Any) -> Any:
        if x.dtype in COMPLEX:
            raise no_rule("a test of complex numbers for NaN or infinity")
        return function(cast(x, dtypes.float32) if x.dtype in WHOLE else x)

    return test


def _parts(x: Any) -> tuple[Any, Any]:
    return cast(x, PARTS[x.dtype]), cast(x * -1j, PARTS[x.dtype])


def magnitude(x: Any) -> Any:
    return ops.hypot(*_parts(x)) if x.dtype in COMPLEX else abs(x)


_unary(magnitude, NUMBERS, "abs", "absolute", "Tensor.__abs__")
_unary(ops.neg, NUMBERS, "neg", "negative", "Tensor.__neg__")
_unary(lambda x: x, NUMBERS, "positive", "Tensor.__pos__")
_unary(_sign, ORDERED, "sign")
_unary(lambda x: _sign(real_only("sgn", x)), ALL, "sgn")
_unary(_rounding(ops.floor), REALS, "floor")
_unary(_rounding(ops.ceil), REALS, "ceil")
_unary(_rounding(ops.trunc), REALS, "trunc", "fix")
_unary(ops.frac, FLOATS, "frac")
_unary(lambda x: power(x, 2), ALL, "square")
_unary(lambda x: ops.logical_not(cast(x, dtypes.bool_)), ALL, "logical_not")
_unary(lambda x: ops.logical_not(x) if x.dtype is dtypes.bool_ else ~x, WHOLE, "bitwise_not", "Tensor.__invert__")
_unary(lambda x: _parts(x)[1] == 0 if x.dtype in COMPLEX else ops.ones_like(x, dtype=dtypes.bool_), ALL, "isreal")
_unary(_test(ops.isnan), ALL, "isnan")
_unary(_test(ops.isinf), ALL, "isinf")
_unary(_test(ops.isfinite), ALL, "isfinite")
_unary(_test(lambda x: x == math.inf), ORDERED, "isposinf")
_unary(_test(lambda x: x == -math.inf), ORDERED, "isneginf")
_unary(_test(lambda x: (x < 0) | (1 / x < 0)), ORDERED, "signbit")


@_elementwise("round", "special.round")
def rounded(input: TracedTensor, *, decimals: int | None = None) -> Any:
    x = accepted("round", input, REALS if decimals is None else FLOATS)
    return x.copy() if x.dtype in INTEGERS else ops.round(x, decimals or None)


@_elementwise("logit", "special.logit")
def logit(input: TracedTensor, eps: float | None = None) -> Any:
    return ops.logit(floating("logit", input, FLOATS), eps)


@_elementwise("nan_to_num")
def nan_to_num(input: TracedTensor, nan: Any = None, posinf: Any = None, neginf: Any = None) -> Any:
    return ops.nan_to_num(real_only("nan_to_num", input), nan, posinf, neginf).copy()


def _complex(subject: str, first: Any, second: Any) -> tuple[Any, Any]:
    same_dtype(subject, first, second)
    if first.dtype is dtypes.float16:
        raise no_rule("`torch.complex32`")
    return accepted(subject, first, frozenset(PARTS.values())), second


def _joined(real: Any, imaginary: Any) -> Any:
    dtype = next((whole for whole, part in PARTS.items() if part is real.dtype), dtypes.unknown_dtype)
    return cast(real, dtype) + cast(imaginary, dtype) * 1j


@_elementwise("torch.complex")
def from_parts(real: TracedTensor, imag: TracedTensor) -> Any:
    return _joined(*_complex("complex", real, imag))


@_elementwise("polar")
def polar(abs: TracedTensor, angle: TracedTensor) -> Any:
    length, turn = _complex("polar", abs, angle)
    turn = cast(turn, length.dtype)
    return _joined(length * ops.cos(turn), length * ops.sin(turn))


@_elementwise("conj", "conj_physical")
def conj(input: TracedTensor) -> Any:
    if input.dtype not in COMPLEX:
        return input
    real, imaginary = _parts(input)
    return _joined(real, -imaginary)


stands_for("resolve_conj", "resolve_neg", layout=Layout.NOTED)(lambda input: input)


@_elementwise("angle")
def angle(input: TracedTensor) -> Any:
    x = floating("angle", input)
    return ops.atan2(*reversed(_parts(x))) if x.dtype in COMPLEX else cast(x < 0, x.dtype) * math.pi
