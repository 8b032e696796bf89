"""Comparisons, tests of each element, logic, and the choice between two tensors."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, DType, Shape, dtypes
from ...abstract.dtypes import BOOL, FLOATS, REALS
from ...checks import CheckAndConvert
from ..core.primitive import Primitive
from ..core.signature import Operand, Takes
from ..propagation.elementwise import select_value
from .elementwise import Broadcasting, Unary, one, two

_LOGICAL = tuple(Operand(name, BOOL, others_to=dtypes.bool_, takes=Takes.TENSOR | Takes.NUMBER) for name in "xy")


class Test(Unary):
    """Asks something of each element."""

    signature = one(REALS | BOOL)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return dtypes.bool_


class Comparison(Broadcasting):
    signature = two(REALS | BOOL)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, y: AbstractTensor) -> DType:  # type: ignore[override]
        check.same_dtype((x, y))
        return dtypes.bool_


class LogicalNot(Unary):
    """not x."""

    signature = one(BOOL, others_to=dtypes.bool_)
    operator = "not"


class LogicalAnd(Broadcasting):
    """x and y."""

    signature = _LOGICAL
    operator = "and"


class LogicalOr(Broadcasting):
    """x or y."""

    signature = _LOGICAL
    operator = "or"


class LogicalXor(Broadcasting):
    """x or y, but not both."""

    signature = _LOGICAL
    operator = "xor"


class Equal(Comparison):
    """x == y."""

    signature = two(None, first=Takes.TENSOR)
    operator = "=="


class NotEqual(Comparison):
    """x != y."""

    signature = two(None)
    operator = "!="


class Less(Comparison):
    """x < y."""

    signature = two(REALS | BOOL, first=Takes.TENSOR)
    operator = "<"


class LessEqual(Comparison):
    """x <= y."""

    operator = "<="


class Greater(Comparison):
    """x > y."""

    operator = ">"


class GreaterEqual(Comparison):
    """x >= y."""

    operator = ">="


class IsNan(Test):
    """Whether x is NaN."""


class IsFinite(Test):
    """Whether x is neither infinite nor NaN."""


@attrs.frozen
class IsInf(Test):
    """Whether x is infinite."""

    negative: bool = attrs.field(default=True, kw_only=True)
    positive: bool = attrs.field(default=True, kw_only=True)

    signature = one(FLOATS)


@attrs.frozen
class Where(Primitive):
    """x where the condition holds, and y elsewhere."""

    signature = (Operand("condition", BOOL), Operand("x", promote=True), Operand("y", promote=True))

    def infer_type(self, check: CheckAndConvert, condition: AbstractTensor, *choices: AbstractTensor) -> DType:
        return check.same_dtype(choices)

    def infer_shape(self, check: CheckAndConvert, *operands: AbstractTensor) -> Shape:
        return check.broadcast(*operands)

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, *operands: AbstractTensor) -> AbstractTensor:
        return select_value(check, result, *operands)
