"""What PyTorch asks of sizes beyond what our functions do."""

from __future__ import annotations

from functools import cache
from typing import Any

import attrs

from ...abstract import AbstractTensor, Cond, Rewriter, dtypes, parse_condition, symbols_of
from ...checks import At, CheckAndConvert
from ...ops.narrowing import SameDType
from ...primitives.array.layout import Identity
from ...primitives.core.instances import shared
from ...primitives.core.signature import Operand

_parsed = cache(parse_condition)


def _holds(formula: str, sizes: dict[str, Any]) -> Cond:
    cond = _parsed(formula)
    return Rewriter({each: sizes[each.name] for each in symbols_of(cond)})(cond)


@attrs.frozen
class Requiring(SameDType):
    """Its operand, if a formula holds of the named sizes."""

    subject: str
    formula: str
    names: tuple[str, ...]
    needs: str
    code: str

    signature = (Operand("x"), Operand("sizes", dtypes.INDICES, decides_shape=True, needs="sizes that fit"))

    @property
    def name(self) -> str:
        return self.subject

    def require(self, check: CheckAndConvert, x: AbstractTensor, sizes: AbstractTensor) -> None:
        dims = [check.data_size() if each is None else each for each in check.integers(sizes)]
        cond = _holds(self.formula, dict(zip(self.names, dims, strict=True)))
        check.require(cond, self.code, self.needs, *dims, got=x, at=[At(x, None, "whole")])

    def body(self, x: Any, sizes: Any) -> Any:
        return Identity()(x)


def require(subject: str, x: Any, formula: str, needs: str, code: str = "invalid-value", **sizes: Any) -> None:
    """`subject` needs `formula` to hold of these integers, as in `"n > 1 or m == 0"`. It costs no branch.

    `needs` follows "SUBJECT needs" in a finding about `x`, and `{0}` in it is the first size.
    """
    if not all(type(each) is int for each in sizes.values()) or not _holds(formula, sizes):
        shared(Requiring, subject, formula, tuple(sizes), needs, code)(x, tuple(sizes.values()))
