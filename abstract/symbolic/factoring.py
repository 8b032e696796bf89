"""Recovers the factors of a polynomial, as when an area is the product of a height and a width."""

from __future__ import annotations

from functools import lru_cache
from math import gcd

from .dims import Dim, Expr, Monomial, Symbol, Terms, from_terms, monomial_order
from .division import common_factor, exact_quotient, leading_coefficient

_MAX_TERMS = 32


@lru_cache(maxsize=1 << 10)
def factors_of(dim: Dim) -> tuple[Dim, ...]:
    """Dims whose product is `dim`: what all its terms share, and then the factors that hold a symbol of their own."""
    if isinstance(dim, int) or not 1 < len(dim.terms) <= _MAX_TERMS or max(map(len, dim.terms)) < 2:
        return (dim,)
    splits = (_factor_holding(dim, symbol) for symbol in sorted(dim.symbols, key=lambda symbol: symbol.name))
    for factor in (gcd(*dim.terms.values()), common_factor(dim), *splits):
        if factor != 1 and isinstance(rest := exact_quotient(dim, factor), Expr):
            return (*factors_of(factor), *factors_of(rest))
    return (dim,)


def _factor_holding(expr: Expr, symbol: Symbol) -> Dim:
    """If one factor has all the atoms with `symbol` and no others, this is it."""
    by_other_atoms: dict[Monomial, Terms] = {}
    for monomial, coefficient in expr.terms.items():
        own = tuple(atom for atom in monomial if symbol in atom.symbols)
        by_other_atoms.setdefault(tuple(atom for atom in monomial if atom not in own), {})[own] = coefficient
    multiple = from_terms(by_other_atoms[max(by_other_atoms, key=monomial_order)])
    if isinstance(multiple, int):
        return 1
    scale = gcd(*multiple.terms.values()) * (1 if leading_coefficient(multiple) > 0 else -1)
    return from_terms({monomial: coefficient // scale for monomial, coefficient in multiple.terms.items()})
