"""Walks over dims and conditions: giving symbols values, and replacing atoms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any, overload

import numpy as np

from .dims import Atom, Dim, Expr, Symbol, Term, from_terms, product, total
from .division import FloorDiv, floordiv
from .piecewise import Extremum, Select, extremum, select
from .predicates import Compare, Cond, Junction, Predicate, compare, join
from .roots import FloorSqrt, floor_sqrt, root_of_number


class Point:
    """Evaluates at one size for each symbol, remembering what it has worked out."""

    def __init__(self, size_of: Callable[[Symbol], Any]) -> None:
        self._size_of = size_of
        self._known: dict[Term, Any] = {}

    def __call__(self, term: Term | int) -> Any:
        if isinstance(term, int):
            return term
        value = self._known.get(term)
        if value is None:
            value = self._known[term] = self._evaluate(term)
        return value

    def _evaluate(self, term: Term) -> Any:
        if isinstance(term, Expr):
            if term.atom is not None:
                return self(term.atom)
            result = 0
            for monomial, part in term.terms.items():
                for atom in monomial:
                    part = part * self(atom)
                result = result + part
            return result
        if isinstance(term, Symbol):
            return self._size_of(term)
        if isinstance(term, Compare):
            value = self(term.expr)
            return value >= 0 if term.relation == ">=" else value == 0 if term.relation == "==" else value != 0
        return self._by_cases(term)

    def _by_cases(self, term: Term) -> Any:
        if isinstance(term, FloorDiv):
            divisor = self(term.denominator)
            return self(term.numerator) // divisor if divisor else 0
        if isinstance(term, FloorSqrt):
            return root_of_number(self(term.radicand))
        if isinstance(term, Extremum):
            return (max if term.is_max else min)(map(self, term.parts))
        if isinstance(term, Junction):
            return (all if term.is_all else any)(map(self, term.parts))
        assert isinstance(term, Select)
        return self(term.then if self(term.test) else term.otherwise)


class Grid(Point):
    """Evaluates at many sizes at once, given an array for each symbol."""

    def _by_cases(self, term: Term) -> Any:
        if isinstance(term, FloorDiv):
            if isinstance(term.denominator, int):
                return self(term.numerator) // term.denominator
            divisor = self(term.denominator)
            return np.where(divisor == 0, 0, self(term.numerator) // np.where(divisor == 0, 1, divisor))
        if isinstance(term, FloorSqrt):
            return _roots(np.asarray(self(term.radicand)))
        if isinstance(term, Extremum):
            return reduce(np.maximum if term.is_max else np.minimum, map(self, term.parts))
        if isinstance(term, Junction):
            return reduce(np.logical_and if term.is_all else np.logical_or, map(self, term.parts))
        assert isinstance(term, Select)
        return np.where(self(term.test), self(term.then), self(term.otherwise))


def _roots(numbers: np.ndarray) -> np.ndarray:
    if numbers.dtype == object or numbers.max(initial=0) >= 1 << 52:  # beyond what float64 gets right
        return np.asarray(np.frompyfunc(root_of_number, 1, 1)(numbers), numbers.dtype)
    return np.asarray(np.sqrt(np.maximum(numbers, 0)), numbers.dtype)


def evaluate(term: Term | int, sizes: Mapping[str, int]) -> int:
    """The value of a dim, or the truth of a condition, at `sizes`. A missing name is a KeyError."""
    value: int = Point(lambda each: sizes[each.name])(term)
    return value


class Rewriter:
    """Rebuilds from the leaves up, with each atom in `replacements` exchanged for its value."""

    def __init__(self, replacements: Mapping[Any, Dim]) -> None:
        self.replacements = replacements
        self._done: dict[Term, Any] = {}

    @overload
    def __call__(self, term: Predicate | bool) -> Cond: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, term: Dim | Atom) -> Dim: ...
    def __call__(self, term: Term | int) -> Dim | Cond:
        if isinstance(term, int):
            return term
        result: Dim | Cond | None = self._done.get(term)
        if result is None:
            result = self._done[term] = self._rewrite(term)
        return result

    def _rewrite(self, term: Term) -> Dim | Cond:
        if isinstance(term, Expr):
            return self.polynomial(term)
        if isinstance(term, Compare):
            return compare(self(term.expr), term.relation)
        if isinstance(term, Junction):
            return join(term.is_all, (self(part) for part in term.parts))
        assert isinstance(term, Atom)
        if term in self.replacements:
            return self.replacements[term]
        return self.symbol(term) if isinstance(term, Symbol) else self.rebuild(term)

    def symbol(self, symbol: Symbol) -> Dim:
        """The value of a symbol that has no replacement."""
        return symbol.dim

    def polynomial(self, expr: Expr) -> Dim:
        kept = {}
        changed = []
        for monomial, coefficient in expr.terms.items():
            factors = list(map(self, monomial))
            if tuple(map(_as_atom, factors)) == monomial:
                kept[monomial] = coefficient
            else:
                changed.append(product(factors) * coefficient)
        return total([from_terms(kept), *changed]) if changed else expr

    def rebuild(self, atom: Atom) -> Dim:
        """A compound atom over its rewritten operands."""
        if isinstance(atom, FloorDiv):
            return floordiv(self(atom.numerator), self(atom.denominator))
        if isinstance(atom, FloorSqrt):
            return floor_sqrt(self(atom.radicand))
        if isinstance(atom, Extremum):
            parts = tuple(map(self, atom.parts))
            return atom.dim if parts == atom.parts else extremum(atom.is_max, parts)
        assert isinstance(atom, Select)
        return select(self(atom.test), self(atom.then), self(atom.otherwise))


def _as_atom(dim: Dim) -> Atom | None:
    return dim.atom if isinstance(dim, Expr) else None


def operands_of(term: Term) -> tuple[Term | int, ...]:
    if isinstance(term, Expr):
        return tuple(term.atoms())
    if isinstance(term, Compare):
        return (term.expr,)
    if isinstance(term, Junction | Extremum):
        return term.parts
    if isinstance(term, FloorDiv):
        return term.numerator, term.denominator
    if isinstance(term, FloorSqrt):
        return (term.radicand,)
    return (term.test, term.then, term.otherwise) if isinstance(term, Select) else ()


def atoms_in(term: Term | int) -> Iterator[Atom]:
    """Every atom at any depth, inner ones first; one may come more than once."""
    if isinstance(term, Term):
        for operand in operands_of(term):
            yield from atoms_in(operand)
        if isinstance(term, Atom):
            yield term


def numbers_in(term: Term | int) -> list[int]:
    """The magnitudes of its constants, coefficients and divisors, in order."""
    if isinstance(term, int):
        return [abs(term)]
    own = map(abs, term.terms.values()) if isinstance(term, Expr) else ()
    return sorted({*own, *(number for operand in operands_of(term) for number in numbers_in(operand))})
