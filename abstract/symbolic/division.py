"""Floor division of dims, in a canonical form.

Dividing by a size that is 0 fails the run, so a rewrite may give any value there.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import gcd
from typing import Any

from . import intervals
from .dims import Atom, Dim, Expr, Monomial, from_terms, intern, monomial_order, terms_of
from .intervals import Interval


class FloorDiv(Atom):
    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: Dim, denominator: Dim) -> None:
        self.numerator, self.denominator = numerator, denominator
        self._finish(1, (numerator, denominator))

    def interval(self, of: Callable[[Dim], Interval]) -> Interval:
        return intervals.floor_divide(of(self.numerator), of(self.denominator))

    def __reduce__(self) -> tuple[Any, ...]:
        return _atom, (self.numerator, self.denominator)


def _atom(numerator: Dim, denominator: Dim) -> FloorDiv:
    return intern(("//", numerator, denominator), FloorDiv, numerator, denominator)


@lru_cache(maxsize=1 << 13)
def floordiv(numerator: Dim, denominator: Dim) -> Dim:
    if isinstance(denominator, Expr):
        return _by_expression(numerator, denominator)
    if denominator == 0:
        return 0
    if isinstance(numerator, int):
        return numerator // denominator
    if denominator < 0:
        return floordiv(-numerator, -denominator)
    return _by_constant(numerator, denominator)


def ceildiv(numerator: Dim, denominator: Dim) -> Dim:
    return numerator if denominator == 1 else -floordiv(-numerator, denominator)


def leading_coefficient(expr: Expr) -> int:
    return expr.terms[max(expr.terms, key=monomial_order)]


def _by_constant(numerator: Expr, divisor: int) -> Dim:
    whole = from_terms({m: c // divisor for m, c in numerator.terms.items() if not m or c % divisor == 0})
    rest = from_terms({m: c if m else c % divisor for m, c in numerator.terms.items() if c % divisor})
    if isinstance(rest, int):
        return whole
    if leading_coefficient(rest) < 0:
        return whole - floordiv(divisor - 1 - rest, divisor)
    common = gcd(divisor, *(c for m, c in rest.terms.items() if m))
    if common > 1:
        return whole + floordiv(from_terms({m: c // common for m, c in rest.terms.items()}), divisor // common)
    for inner in rest.atoms():
        if isinstance(inner, FloorDiv) and isinstance(inner.denominator, int) and rest.terms.get((inner,)) == 1:
            others = rest - inner.dim
            if isinstance(others, int) or not others.depth:  # (a // b + c) // d is (a + b * c) // (b * d)
                return whole + floordiv(inner.numerator + others * inner.denominator, inner.denominator * divisor)
    low, high = intervals.floor_divide(rest.range, (divisor, divisor))
    return whole + (int(low) if low == high else _atom(rest, divisor).dim)


def _by_expression(numerator: Dim, denominator: Expr) -> Dim:
    if (quotient := exact_quotient(numerator, denominator)) is not None:
        return quotient
    content = gcd(*denominator.terms.values())
    primitive = from_terms({m: c // content for m, c in denominator.terms.items()})
    if content > 1 and (quotient := exact_quotient(numerator, primitive)) is not None:
        return floordiv(quotient, content)
    shared = common_factor(numerator, denominator)
    if shared != 1:
        return floordiv(exact_quotient(numerator, shared), exact_quotient(denominator, shared))
    return _atom(numerator, denominator).dim


def common_factor(*dims: Dim) -> Dim:
    """The greatest single term that divides every term of `dims`, which are not all 0."""
    terms = [term for dim in dims for term in terms_of(dim).items()]
    shared = terms[0][0]
    for monomial, _ in terms[1:]:
        # An atom that comes for the nth time stays if the other term has it n times too.
        shared = tuple([atom for i, atom in enumerate(shared) if shared[:i].count(atom) < monomial.count(atom)])
    return from_terms({shared: gcd(*[coefficient for _, coefficient in terms])})


def _without(monomial: Monomial, factors: Monomial) -> Monomial | None:
    rest = list(monomial)
    for factor in factors:
        if factor not in rest:
            return None
        rest.remove(factor)
    return tuple(rest)


@lru_cache(maxsize=1 << 12)
def exact_quotient(numerator: Dim, denominator: Dim) -> Dim | None:
    """The polynomial `q` with `numerator == q * denominator`, if there is one."""
    divisor = terms_of(denominator)
    if not divisor:
        return None
    lead = max(divisor, key=monomial_order)
    quotient: dict[Monomial, int] = {}
    rest = terms_of(numerator)
    while rest:
        # Dividing by a single term needs no order, and takes every term in one round.
        tops = rest if len(divisor) == 1 else (max(rest, key=monomial_order),)
        step = {}
        for top in tops:
            monomial = _without(top, lead)
            if monomial is None or rest[top] % divisor[lead]:
                return None
            step[monomial] = rest[top] // divisor[lead]
        quotient |= step
        rest = {} if len(divisor) == 1 else terms_of(from_terms(rest) - from_terms(step) * denominator)
    return from_terms(quotient)
