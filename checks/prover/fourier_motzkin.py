"""Shows that comparisons cannot all hold, by treating each product of atoms as one variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import gcd, inf

from ...abstract.symbolic import intervals
from ...abstract.symbolic.dims import Atom, Dim, Expr, Monomial, Terms, from_terms, terms_of
from ...abstract.symbolic.division import FloorDiv
from ...abstract.symbolic.intervals import Interval
from ...abstract.symbolic.piecewise import Extremum
from ...abstract.symbolic.roots import FloorSqrt

_MAX_ROWS = 200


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
    while True:
        tightest: dict[frozenset[tuple[Monomial, int]], Terms] = {}
        for row in rows:
            constant = row.get((), 0)
            linear = {monomial: c for monomial, c in row.items() if monomial and c}
            if not linear:
                if constant < 0:
                    return True
                continue
            if (common := gcd(*linear.values())) > 1:
                linear, constant = {monomial: c // common for monomial, c in linear.items()}, constant // common
            key = frozenset(linear.items())
            if key not in tightest or constant < tightest[key][()]:
                linear[()] = constant
                tightest[key] = linear
        if not 0 < len(tightest) <= _MAX_ROWS:
            return False
        rows = _without_one_variable(list(tightest.values()))


def _without_one_variable(rows: list[Terms]) -> list[Terms]:
    signs: dict[Monomial, list[int]] = {}  # lower bounds, upper bounds, coefficients other than 1
    for row in rows:
        for monomial, coefficient in row.items():
            if monomial:
                counts = signs.setdefault(monomial, [0, 0, 0])
                counts[coefficient < 0] += 1
                counts[2] += abs(coefficient) > 1
    if one_sided := {monomial for monomial, counts in signs.items() if not (counts[0] and counts[1])}:
        return [row for row in rows if one_sided.isdisjoint(row)]
    # Unit coefficients go first, because eliminating them loses nothing over the integers.
    variable = min(signs, key=lambda monomial: (signs[monomial][2] > 0, signs[monomial][0] * signs[monomial][1]))
    result = [row for row in rows if variable not in row]
    uppers = [row for row in rows if row.get(variable, 0) < 0]
    for lower in (row for row in rows if row.get(variable, 0) > 0):
        for upper in uppers:
            combined = {monomial: -upper[variable] * c for monomial, c in lower.items()}
            for monomial, coefficient in upper.items():
                combined[monomial] = combined.get(monomial, 0) + lower[variable] * coefficient
            result.append(combined)
    return result
