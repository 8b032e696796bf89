"""Shows that comparisons cannot all hold, by treating each product of atoms as one variable."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from math import gcd, inf

from ...abstract.symbolic import intervals
from ...abstract.symbolic.dims import Atom, Dim, Expr, Monomial, Terms, from_terms, terms_of
from ...abstract.symbolic.division import FloorDiv
from ...abstract.symbolic.intervals import Interval
from ...abstract.symbolic.piecewise import Extremum
from ...abstract.symbolic.roots import FloorSqrt

_MAX_ROWS = 200
_Linear = frozenset[tuple[Monomial, int]]  # a row without its constant


def is_infeasible(nonnegative: list[Dim], bounds: Callable[[Dim], Interval]) -> bool:
    """Whether the dims cannot all be at least 0, when `bounds` holds of every dim."""
    axioms: dict[Atom, list[Dim]] = {}
    rows = list(nonnegative)
    for row in rows:  # grows as it goes: an axiom brings in the atoms nested below
        for atom in row.atoms() if isinstance(row, Expr) else ():
            if atom not in axioms:
                axioms[atom] = list(_axioms(atom, bounds))
                rows += axioms[atom]
    for monomial in _products(rows):
        for atom in dict.fromkeys(monomial):
            index = monomial.index(atom)
            others = from_terms({monomial[:index] + monomial[index + 1 :]: 1})
            if (least := bounds(others)[0]) > -inf:
                stated = [row for row in nonnegative if (atom,) in terms_of(row) and not _products([row])]
                rows += [row * (others - int(least)) for row in (*axioms[atom], *stated)]
    for monomial in _products(rows):
        span: Interval = (1, 1)
        for atom in monomial:
            span = intervals.multiply(span, bounds(atom.dim))
        rows += _within(from_terms({monomial: 1}), span)
    return _eliminate([terms_of(row) for row in rows])


def _products(rows: list[Dim]) -> list[Monomial]:
    return list(dict.fromkeys(monomial for row in rows for monomial in terms_of(row) if len(monomial) > 1))


def _within(dim: Dim, span: Interval) -> Iterator[Dim]:
    if span[0] > -inf:
        yield dim - int(span[0])
    if span[1] < inf:
        yield int(span[1]) - dim


def _axioms(atom: Atom, bounds: Callable[[Dim], Interval]) -> Iterator[Dim]:
    """Dims that are at least 0 by the meaning of `atom`."""
    dim = atom.dim
    yield from _within(dim, bounds(dim))
    if isinstance(atom, FloorDiv) and bounds(atom.denominator)[0] >= 1:
        remainder = atom.numerator - atom.denominator * dim
        yield from (remainder, atom.denominator - 1 - remainder)
    elif isinstance(atom, FloorSqrt) and bounds(atom.radicand)[0] >= 0:
        excess = atom.radicand - dim * dim
        yield from (excess, 2 * dim - excess, atom.radicand - dim)
    elif isinstance(atom, Extremum):
        yield from (dim - part if atom.is_max else part - dim for part in atom.parts)


def _eliminate(rows: list[Terms]) -> bool:
    """Fourier-Motzkin elimination, rounding each row as integers allow."""
    system = _System()
    while all(map(system.add, rows)):
        if not 0 < len(system.rows) <= _MAX_ROWS:
            return False
        rows = system.take_out_a_variable()
    return True


class _System:
    """Rows that are at least 0. Of those that differ only in their constants, it keeps the tightest."""

    def __init__(self) -> None:
        self.rows: dict[_Linear, Terms] = {}
        # For each variable, the rows that bound it from below and from above, with the size of its coefficient.
        self._bounds: defaultdict[Monomial, tuple[dict[_Linear, int], dict[_Linear, int]]]
        self._bounds = defaultdict(lambda: ({}, {}))

    def add(self, row: Terms) -> bool:
        """False if the row is a negative constant."""
        constant = row.get((), 0)
        linear = {monomial: c for monomial, c in row.items() if monomial and c}
        if not linear:
            return constant >= 0
        if (common := gcd(*linear.values())) > 1:
            linear, constant = {monomial: c // common for monomial, c in linear.items()}, constant // common
        key = frozenset(linear.items())
        if key not in self.rows or constant < self.rows[key][()]:
            for monomial, coefficient in linear.items():
                self._bounds[monomial][coefficient < 0][key] = abs(coefficient)
            linear[()] = constant
            self.rows[key] = linear
        return True

    def take_out_a_variable(self) -> list[Terms]:
        """Removes the rows that hold it, and returns what follows from them without it."""
        if one_sided := [each for each, (lowers, uppers) in self._bounds.items() if not (lowers and uppers)]:
            for variable in one_sided:
                self._remove(variable)
            return []
        variable = min(self._bounds, key=self._cost)
        lowers, uppers = self._remove(variable)
        return [_cancelling(variable, lower, upper) for lower in lowers for upper in uppers]

    def _cost(self, variable: Monomial) -> tuple[bool, int]:
        """Unit coefficients go first, because eliminating them loses nothing over the integers."""
        lowers, uppers = self._bounds[variable]
        return max(*lowers.values(), *uppers.values()) > 1, len(lowers) * len(uppers)

    def _remove(self, variable: Monomial) -> tuple[list[Terms], list[Terms]]:
        lowers, uppers = self._bounds.pop(variable)
        for key in (*lowers, *uppers):
            for other, coefficient in key:
                if other != variable:
                    del self._bounds[other][coefficient < 0][key]
        return [self.rows.pop(key) for key in lowers], [self.rows.pop(key) for key in uppers]


def _cancelling(variable: Monomial, lower: Terms, upper: Terms) -> Terms:
    """The sum of multiples of the two rows in which `variable` cancels."""
    times_lower, times_upper = -upper[variable], lower[variable]
    combined = {monomial: times_lower * c for monomial, c in lower.items()}
    for monomial, coefficient in upper.items():
        combined[monomial] = combined.get(monomial, 0) + times_upper * coefficient
    return combined
