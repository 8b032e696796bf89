"""Conditions of the form `dim % modulus == remainder`. Any number of them on one dim amount to one."""

from __future__ import annotations

from functools import lru_cache
from math import gcd
from typing import NamedTuple

from ...abstract.symbolic.dims import Expr, from_terms
from ...abstract.symbolic.division import FloorDiv, leading_coefficient
from ...abstract.symbolic.predicates import Compare, Cond, eq


class Congruence(NamedTuple):
    dim: Expr  # without a constant term or a constant factor
    remainder: int
    modulus: int

    @property
    def cond(self) -> Cond:
        return eq((self.dim - self.remainder) % self.modulus, 0)

    def implies(self, other: Congruence) -> bool:
        """`other` must be on the same dim."""
        return self.modulus % other.modulus == 0 and self.remainder % other.modulus == other.remainder

    def meet(self, other: Congruence) -> Congruence | None:
        """Both as one, by the Chinese remainder theorem; None if they cannot both hold."""
        common = gcd(self.modulus, other.modulus)
        gap, excess = divmod(other.remainder - self.remainder, common)
        if excess:
            return None
        factor = other.modulus // common
        steps = gap * pow(self.modulus // common, -1, factor) % factor
        return Congruence(self.dim, self.remainder + steps * self.modulus, self.modulus * factor)


@lru_cache(maxsize=1 << 12)
def as_congruence(cond: Cond) -> Congruence | None:
    """`cond` as a congruence, if that is all that it says."""
    if not isinstance(cond, Compare) or cond.relation != "==" or not cond.expr.depth:
        return None
    # `a % m == 0` is held as `m * (a // m) - a == 0`, or as its negative.
    for quotient in cond.expr.atoms():
        if isinstance(quotient, FloorDiv) and (coefficient := cond.expr.terms.get((quotient,), 0)):
            modulus = abs(coefficient)
            multiple = modulus * quotient.dim - cond.expr * (coefficient // modulus)
            if modulus > 1 and isinstance(multiple, Expr) and _is_quotient(quotient, multiple, modulus):
                return _multiple_of(multiple, modulus)
    return None


def _is_quotient(quotient: FloorDiv, multiple: Expr, modulus: int) -> bool:
    """Whether `quotient` is `multiple // modulus` wherever that division is exact."""
    offset = quotient.numerator - multiple
    if quotient.denominator == modulus and isinstance(offset, int):
        return 0 <= offset < modulus
    return multiple // modulus == quotient.dim


def _multiple_of(multiple: Expr, modulus: int) -> Congruence | None:
    varying = {monomial: coefficient for monomial, coefficient in multiple.terms.items() if monomial}
    factor = gcd(*varying.values()) * (1 if leading_coefficient(multiple) > 0 else -1)
    dim = from_terms({monomial: coefficient // factor for monomial, coefficient in varying.items()})
    if not isinstance(dim, Expr) or gcd(factor, modulus) > 1:
        return None
    return Congruence(dim, -multiple.terms.get((), 0) * pow(factor, -1, modulus) % modulus, modulus)
