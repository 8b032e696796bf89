"""Dims and conditions as Python expressions that a person would write."""

from __future__ import annotations

import re
from functools import lru_cache
from math import prod
from typing import NamedTuple

from .dims import Atom, Dim, Expr, Symbol, Term, complexity_of, from_terms, range_of, symbols_of, terms_of
from .division import FloorDiv, exact_quotient
from .factoring import factors_of
from .piecewise import Extremum, Select
from .predicates import Compare, Junction, eq, ne
from .roots import FloorSqrt

# How tightly a piece of text binds.
_CONDITIONAL, _OR, _AND, _COMPARISON, _SUM, _QUOTIENT, _PRODUCT, _PRIMARY = range(8)
_TOKEN = re.compile(r"\w+|[^\w\s(),]+")
_CASE_WORDS = ("min", "max", "if")
_COST_OF_A_CASE = 3  # a formula with cases inside it is harder to read than its length shows


class _Text(NamedTuple):
    text: str
    binding: int

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


class _Summand(NamedTuple):
    coefficient: int
    factors: tuple[_Text, ...]


def to_text(term: Term | int) -> str:
    return _print(term).text if isinstance(term, Term) else str(term)


@lru_cache(maxsize=1 << 12, typed=True)
def reading_cost(term: Term | int) -> int:
    """How hard it is to read: its operands and operators as printed, however long the names are."""
    return sum(1 + _COST_OF_A_CASE * (token in _CASE_WORDS) for token in _TOKEN.findall(to_text(term)))


@lru_cache(maxsize=1 << 12)
def _print(term: Term | int) -> _Text:
    if isinstance(term, int):
        return _Text(str(term), _PRIMARY if term >= 0 else _SUM)
    if isinstance(term, Expr):
        return _sum(_summands(term))
    if isinstance(term, Compare):
        return _comparison(term)
    if isinstance(term, Junction):
        word, binding = (" and ", _AND) if term.is_all else (" or ", _OR)
        parts = sorted((part.complexity, _print(part).within(_COMPARISON)) for part in term.parts)
        return _Text(word.join(text for _, text in parts), binding)
    assert isinstance(term, Atom)
    return _atom(term)


def _atom(atom: Atom) -> _Text:
    if isinstance(atom, Symbol):
        return _Text(f"?{atom.serial}" if atom.serial else atom.name, _PRIMARY)
    if isinstance(atom, FloorDiv):
        return _divided(atom.numerator, "//", atom.denominator)
    if isinstance(atom, FloorSqrt):
        return _Text(f"int({_root(atom)})", _PRIMARY)
    if isinstance(atom, Extremum):
        parts = sorted(atom.parts, key=lambda part: isinstance(part, int))
        return _Text(f"{'max' if atom.is_max else 'min'}({', '.join(_print(p).text for p in parts)})", _PRIMARY)
    assert isinstance(atom, Select)
    then, test, otherwise = (_print(part).within(_OR) for part in (atom.then, atom.test, atom.otherwise))
    return _Text(f"{then} if {test} else {otherwise}", _CONDITIONAL)


def _root(atom: FloorSqrt) -> str:
    radicand = _print(atom.radicand)
    return (
        f"max({radicand.text}, 0) ** 0.5" if range_of(atom.radicand)[0] < 0 else f"{radicand.within(_PRIMARY)} ** 0.5"
    )


def _divided(numerator: Dim, operator: str, denominator: Dim) -> _Text:
    return _Text(f"{_print(numerator).within(_PRODUCT)} {operator} {_print(denominator).within(_PRIMARY)}", _QUOTIENT)


def _summands(dim: Dim) -> list[_Summand]:
    """The terms to print, with `a - b * (a // b)` turned back into `a % b` where that is shorter."""
    for atom in dim.atoms() if isinstance(dim, Expr) else ():
        if isinstance(atom, FloorDiv):
            holding = from_terms({m: c for m, c in terms_of(dim).items() if atom in m})
            count = exact_quotient(holding, -atom.denominator * atom.dim)
            rest = dim if count is None else dim - holding - count * atom.numerator
            if isinstance(count, int) and (rest == 0 or complexity_of(rest) < complexity_of(dim - holding)):
                return [_Summand(count, (_divided(atom.numerator, "%", atom.denominator),)), *_summands(rest)]
    # A class token adds 1 to an area.
    for constant in dict.fromkeys((0, 1, terms_of(dim).get((), 0)) if len(symbols_of(dim)) > 1 else (0,)):
        if factored := _factored(dim - constant):
            return [factored, *_summands(constant)]
    ordered = sorted(terms_of(dim).items(), key=lambda term: (-len(term[0]), [atom.order for atom in term[0]]))
    return [_Summand(coefficient, tuple(map(_print, monomial))) for monomial, coefficient in ordered]


def _factored(dim: Dim) -> _Summand | None:
    """`(h + 1) * (w + 1)`, if `dim` is a product of which some factor would otherwise be printed twice."""
    factors = factors_of(dim)
    symbolic = [factor for factor in factors if isinstance(factor, Expr)]
    if len(symbolic) < 2:
        return None
    symbolic.sort(key=lambda factor: (len(factor.terms) > 1, min(symbol.name for symbol in factor.symbols)))
    parts = [_summands(factor)[0].factors if _is_monic(factor) else (_print(factor),) for factor in symbolic]
    return _Summand(prod(factor for factor in factors if isinstance(factor, int)), sum(parts, ()))


def _is_monic(expr: Expr) -> bool:
    """Whether it is a bare product of atoms."""
    return list(expr.terms.values()) == [1]


def _magnitude(summand: _Summand) -> _Text:
    size, factors = abs(summand.coefficient), summand.factors
    if size != 1 or not factors:
        factors = (_print(size), *factors)
    return factors[0] if len(factors) == 1 else _Text(" * ".join(f.within(_PRIMARY) for f in factors), _PRODUCT)


def _sum(summands: list[_Summand]) -> _Text:
    if not summands:
        return _print(0)
    first, *rest = sorted(summands, key=lambda summand: summand.coefficient < 0)
    if first.coefficient > 0 and not rest:
        return _magnitude(first)
    text = _magnitude(first).within(_SUM) if first.coefficient > 0 else "-" + _magnitude(first).within(_PRODUCT)
    for summand in rest:
        text += f" {'+' if summand.coefficient > 0 else '-'} {_magnitude(summand).within(_QUOTIENT)}"
    return _Text(text, _SUM)


def _comparison(comparison: Compare) -> _Text:
    for atom in comparison.expr.atoms():
        if isinstance(atom, FloorSqrt) and range_of(atom.radicand)[0] >= 0:
            for sign, test in (("==", eq), ("!=", ne)):
                if comparison is test(atom.dim * atom.dim, atom.radicand):  # whether it is a square
                    return _Text(f"{_root(atom)} % 1 {sign} 0", _COMPARISON)
    summands = _summands(comparison.expr)
    constant = sum(s.coefficient for s in summands if not s.factors)
    left = [s for s in summands if s.factors and s.coefficient > 0]
    right = [_Summand(-s.coefficient, s.factors) for s in summands if s.factors and s.coefficient < 0]
    relation: str = comparison.relation
    if not left or 0 < len(right) < len(left):  # the simpler side leads
        left, right, constant = right, left, -constant
        relation = "<=" if relation == ">=" else relation
    if relation == "<=" and not right and not constant and comparison.expr.range[1] == 0:
        relation = "=="
    if right and (relation, constant) in ((">=", -1), ("<=", 1)):
        relation, constant = relation[0], 0
    right += [_Summand(-constant, ())] if constant else []
    return _Text(f"{_sum(left).within(_SUM)} {relation} {_sum(right).within(_SUM)}", _COMPARISON)
