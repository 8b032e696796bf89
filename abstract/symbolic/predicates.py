"""Conditions on dims: interned comparisons, conjunctions and disjunctions, with no negation node."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from math import gcd
from typing import Any, Literal, NoReturn, TypeAlias

from .dims import Dim, Expr, Term, from_terms, intern, term_order
from .division import FloorDiv, common_factor, exact_quotient, leading_coefficient

Cond: TypeAlias = "bool | Predicate"
Relation = Literal[">=", "==", "!="]
_RELATIONS: tuple[Relation, ...] = (">=", "==", "!=")


class Predicate(Term):
    """A condition that its form alone does not decide."""

    __slots__ = ()

    def __bool__(self) -> NoReturn:
        raise TypeError(f"`{self}` depends on sizes; ask `check.proves` or state it with `check.require`")


class Compare(Predicate):
    """`expr >= 0`, `expr == 0` or `expr != 0`."""

    __slots__ = ("expr", "relation")

    def __init__(self, expr: Expr, relation: Relation) -> None:
        self.expr, self.relation = expr, relation
        self._summarise(10 + _RELATIONS.index(relation), (expr,))

    def __reduce__(self) -> tuple[Any, ...]:
        return _compare, (self.expr, self.relation)


class Junction(Predicate):
    """All of `parts`, or any of them."""

    __slots__ = ("is_all", "parts")

    def __init__(self, is_all: bool, parts: Iterable[Predicate]) -> None:
        self.is_all, self.parts = is_all, tuple(sorted(parts, key=term_order))
        self._summarise(20 + is_all, self.parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return join, (self.is_all, self.parts)


def _compare(expr: Dim, relation: Relation) -> Compare:
    return intern((relation, expr), Compare, expr, relation)


def _single_atom(expr: Expr) -> tuple[Term | None, int, int]:
    """`expr` as `coefficient * atom + constant`; the atom is None if it has another form."""
    (monomial, coefficient), *others = (term for term in expr.terms.items() if term[0])
    return None if others or len(monomial) > 1 else monomial[0], coefficient, expr.terms.get((), 0)


@lru_cache(maxsize=1 << 13)
def nonnegative(dim: Dim) -> Cond:
    if isinstance(dim, int):
        return dim >= 0
    if dim.range[0] >= 0 or dim.range[1] < 0:
        return dim.range[0] >= 0
    common = gcd(*(c for m, c in dim.terms.items() if m))
    if common > 1:
        return nonnegative(from_terms({m: c // common for m, c in dim.terms.items()}))
    atom, sign, constant = _single_atom(dim)
    if isinstance(atom, FloorDiv) and isinstance(atom.denominator, int):
        if sign > 0:
            return atom.numerator >= -constant * atom.denominator
        return atom.numerator < (constant + 1) * atom.denominator
    if isinstance(atom, piecewise.Extremum):
        return join(atom.is_max != (sign > 0), (nonnegative(sign * part + constant) for part in atom.parts))
    if isinstance(atom, piecewise.Select):
        return choose(atom.test, *(nonnegative(sign * part + constant) for part in (atom.then, atom.otherwise)))
    return _compare(dim, ">=")


@lru_cache(maxsize=1 << 13)
def _zero(dim: Dim) -> Cond:
    if isinstance(dim, int):
        return dim == 0
    low, high = dim.range
    common = gcd(*(c for m, c in dim.terms.items() if m))
    if low > 0 or high < 0 or dim.terms.get((), 0) % common:
        return False
    if common > 1 or leading_coefficient(dim) < 0:
        scale = common if leading_coefficient(dim) > 0 else -common
        return _zero(from_terms({m: c // scale for m, c in dim.terms.items()}))
    if dim.atom is None and isinstance(factor := common_factor(dim), Expr):
        return any_of(_zero(exact_quotient(dim, factor)), *(_zero(atom.dim) for atom in factor.atoms()))
    if low == 0 or high == 0:
        return nonnegative(-dim if low == 0 else dim)
    atom, sign, constant = _single_atom(dim)
    if isinstance(atom, piecewise.Select):
        return choose(atom.test, *(_zero(sign * part + constant) for part in (atom.then, atom.otherwise)))
    return _compare(dim, "==")


def eq(a: Dim, b: Dim) -> Cond:
    if type(a) is Expr and type(b) is int and b < a.range[0]:  # spares the difference, as in the many tests for -1
        return False
    return True if a is b else _zero(a - b)


def ne(a: Dim, b: Dim) -> Cond:
    return negate(eq(a, b))


def compare(dim: Dim, relation: Relation) -> Cond:
    """`dim` compared with 0."""
    if relation == ">=":
        return nonnegative(dim)
    return _zero(dim) if relation == "==" else negate(_zero(dim))


@lru_cache(maxsize=1 << 13)
def negate(cond: Cond) -> Cond:
    if isinstance(cond, Junction):
        return join(not cond.is_all, map(negate, cond.parts))
    if isinstance(cond, Compare):
        if cond.relation == ">=":
            return nonnegative(-1 - cond.expr)
        return _compare(cond.expr, "!=" if cond.relation == "==" else "==")
    return not cond


def join(is_all: bool, conds: Iterable[Cond]) -> Cond:
    parts: set[Predicate] = set()
    for cond in conds:
        if isinstance(cond, bool):
            if cond != is_all:
                return cond
        elif isinstance(cond, Junction) and cond.is_all == is_all:
            parts.update(cond.parts)
        else:
            parts.add(cond)
    if len(parts) < 2:
        return parts.pop() if parts else is_all
    if any(negate(part) in parts for part in parts if isinstance(part, Compare)):
        return not is_all
    return intern((is_all, frozenset(parts)), Junction, is_all, parts)


def all_of(*conds: Cond) -> Cond:
    return join(True, conds)


def any_of(*conds: Cond) -> Cond:
    return join(False, conds)


def implies(premise: Cond, conclusion: Cond) -> Cond:
    return any_of(negate(premise), conclusion)


def choose(test: Cond, then: Cond, otherwise: Cond) -> Cond:
    """`then if test else otherwise`, for conditions."""
    if then is True or otherwise is True:
        return all_of(implies(test, then), any_of(test, otherwise))
    return any_of(all_of(test, then), all_of(negate(test), otherwise))


def conjuncts(cond: Cond) -> tuple[Cond, ...]:
    return cond.parts if isinstance(cond, Junction) and cond.is_all else () if cond is True else (cond,)


def disjuncts(cond: Cond) -> tuple[Cond, ...]:
    return cond.parts if isinstance(cond, Junction) and not cond.is_all else () if cond is False else (cond,)


# A conditional dim holds a condition, and comparing one gives a condition.
from . import piecewise  # noqa: E402
