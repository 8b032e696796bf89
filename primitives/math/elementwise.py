"""Arithmetic on each element alone, and the bases of all such operators, which broadcast several tensors."""

from __future__ import annotations

from collections.abc import Collection
from functools import reduce
from math import inf
from typing import Any, ClassVar

import attrs

from ...abstract import AbstractTensor, DType, Shape, Span, dtypes, minimum
from ...abstract.dtypes import BOOL, COMPLEX, FLOATS, INDICES, NUMBERS, REALS
from ...checks import CheckAndConvert
from ..core.primitive import Composite, Primitive
from ..core.signature import Operand, Signature, Takes, Variadic
from ..propagation.elementwise import binary_value, require_divisors, unary_value
from ..propagation.ranges import span_of
from ..propagation.ratios import as_ratio

INEXACT = FLOATS | COMPLEX


def one(allowed: Collection[DType], others_to: DType | None = None) -> Signature:
    """The signature of a function of one tensor."""
    return (Operand("x", allowed, others_to=others_to),)


def two(
    allowed: Collection[DType] | None, others_to: DType | None = None, first: Takes = Takes.TENSOR | Takes.NUMBER
) -> Signature:
    """The signature of a function of two tensors or numbers, which are promoted to one dtype."""
    y = Operand("y", allowed, promote=True, others_to=others_to)
    return attrs.evolve(y, name="x", takes=first), y


@attrs.frozen
class Unary(Primitive):
    """The result has the shape of the one tensor."""

    signature: ClassVar[Signature] = (Operand("x"),)
    operator: ClassVar[str | None] = None  # its name in `propagation.elementwise`, if sizes are computed with it

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return x.shape

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor) -> AbstractTensor:
        return unary_value(check, self.operator, result, x) if self.operator else result


@attrs.frozen
class Broadcasting(Primitive):
    """The operands have one dtype, and the result has their broadcast shape."""

    signature: ClassVar[Signature] = two(NUMBERS)
    operator: ClassVar[str | None] = None

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor) -> DType:
        return check.same_dtype(operands)

    def infer_shape(self, check: CheckAndConvert, *operands: AbstractTensor) -> Shape:
        return check.broadcast(*operands)

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, *operands: AbstractTensor) -> AbstractTensor:
        if (operator := self.operator) is None or any(x.is_bare for x in operands):
            return result
        return reduce(lambda a, b: binary_value(check, operator, result, a, b), operands)


class Analytic(Unary):
    """A function of real or complex numbers."""

    signature = one(INEXACT)


class Abs(Unary):
    """|x|."""

    signature = one(REALS | BOOL)
    operator = "abs"


class Neg(Unary):
    """-x."""

    signature = one(NUMBERS)
    operator = "neg"


class Sign(Unary):
    """-1, 0 or 1, by the sign of x."""

    signature = one(FLOATS | INDICES)
    operator = "sign"


class Floor(Unary):
    """Round down."""

    signature = one(FLOATS)
    operator = "floor"


class Ceil(Unary):
    """Round up."""

    signature = one(FLOATS)
    operator = "ceil"


class Round(Unary):
    """Round to the nearest integer, and halves to the even one."""

    signature = one(FLOATS | INDICES)
    operator = "round"


class Trunc(Unary):
    """Round towards zero."""

    signature = one(REALS | BOOL)

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor) -> AbstractTensor:
        if not x.dtype.is_float:
            return x
        ratios = [as_ratio(item, x.dtype) for item in x.elements or (None,)]
        is_floor = all(ratio is not None and check.proves(ratio.numerator >= 0) for ratio in ratios)
        return unary_value(check, "floor" if is_floor else "trunc", result, x)


class Reciprocal(Unary):
    """1 / x."""

    signature = one(INEXACT, others_to=dtypes.float32)
    operator = "reciprocal"


class Sqrt(Unary):
    """The square root."""

    signature = Reciprocal.signature
    operator = "sqrt"


class Exp(Analytic):
    """e to the power x."""

    operator = "exp"


class Expm1(Analytic):
    """exp(x) - 1, accurate near 0."""


class Log(Analytic):
    """The natural logarithm."""

    operator = "log"


class Log1p(Analytic):
    """log(1 + x), accurate near 0."""

    operator = "log1p"


class Tanh(Analytic):
    """The hyperbolic tangent."""

    operator = "tanh"


class Add(Broadcasting):
    """x + y."""

    operator = "+"


class Sub(Broadcasting):
    """x - y."""

    operator = "-"


class Mul(Broadcasting):
    """x * y."""

    signature = two(NUMBERS | BOOL)
    operator = "*"


class Dividing(Broadcasting):
    """Integers cannot be divided by 0."""

    def infer_shape(self, check: CheckAndConvert, *operands: AbstractTensor) -> Shape:
        shape, divisors = super().infer_shape(check, *operands), operands[1]
        if divisors.dtype.is_integer and not check.failed:
            require_divisors(check, shape, divisors)
        return shape


class Div(Dividing):
    """x / y. A call from Python converts integers to float32; in a model they round towards zero."""

    signature = two(INEXACT, others_to=dtypes.float32)
    operator = "/"


class FloorDiv(Dividing):
    """x / y, rounded down."""

    signature = two(REALS)
    operator = "//"


class FloorMod(Dividing):
    """The remainder of x / y, with the sign of y."""

    signature = two(REALS)
    operator = "%"


class Mod(Dividing):
    """The remainder of x / y, with the sign of x."""

    signature = two(REALS)
    operator = "fmod"


class Maximum(Broadcasting):
    """The greater of x and y."""

    signature = two(REALS | BOOL)
    operator = "max"


class Minimum(Broadcasting):
    """The lesser of x and y."""

    signature = two(REALS | BOOL)
    operator = "min"


class Pow(Broadcasting):
    """x to the power y, in the dtype of x."""

    operator = "**"

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor) -> DType:
        return operands[0].dtype


class Sum(Broadcasting):
    """The sum of any number of tensors."""

    signature = (Variadic("tensors", at_least=1),)
    operator = "+"


class Mean(Broadcasting):
    """The mean of any number of tensors."""

    signature = Sum.signature


class Greatest(Broadcasting):
    """The maximum of any number of tensors."""

    signature = Sum.signature
    operator = "max"


class Least(Broadcasting):
    """The minimum of any number of tensors."""

    signature = Sum.signature
    operator = "min"


@attrs.frozen
class Clip(Primitive):
    """x, raised to the scalar `low` and then lowered to the scalar `high`."""

    finite: bool = False  # a limit that is left out is the dtype's last finite value, as in ONNX

    signature = (
        Operand("x", REALS, promote=True, takes=Takes.TENSOR),
        Operand("low", optional=True, promote=True),
        Operand("high", optional=True, promote=True),
    )

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *limits: AbstractTensor | None) -> Shape:
        for limit in filter(None, limits):
            check.single(limit)
        return x.shape

    def infer_value(
        self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, *limits: AbstractTensor | None
    ) -> AbstractTensor:
        known = (item for operand in filter(None, (x, *limits)) for item in operand.elements or ())
        if self.finite and any(item in (inf, -inf) for item in known if isinstance(item, float)):
            return result  # left to the kernel
        for operator, limit in zip(("max", "min"), limits, strict=True):
            x = x if limit is None else binary_value(check, operator, result, x, limit)
        low, high = (limit and span_of(limit) for limit in limits)
        if low and high and x.dtype.is_integer and x.is_bare:  # whatever x holds, the limits bound the result
            return x.within(Span(minimum(low.low, high.low), high.high))
        return x


@attrs.frozen
class ClipBetween(Composite):
    """Clip with limits that are attributes."""

    low: float
    high: float

    signature = (Operand("x"),)

    def body(self, x: Any) -> Any:
        return Clip()(x, self.low, self.high)
