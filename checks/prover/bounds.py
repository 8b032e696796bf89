"""Interval reasoning: the cheap first try at every proof."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import inf

from ...abstract.symbolic.dims import Atom, Dim, Symbol
from ...abstract.symbolic.intervals import Interval, widened
from ...abstract.symbolic.predicates import Compare, Cond, Junction


class Bounds:
    """Bounds on any dim, given bounds on symbols."""

    def __init__(self, range_of: Callable[[Symbol], Interval]) -> None:
        self._range_of = range_of
        self._atoms: dict[Atom, Interval] = {}

    def __call__(self, dim: Dim) -> Interval:
        return (dim, dim) if isinstance(dim, int) else dim.interval(self._of_atom)

    def _of_atom(self, atom: Atom) -> Interval:
        found = self._atoms.get(atom)
        if found is None:
            found = widened(self._range_of(atom)) if isinstance(atom, Symbol) else atom.interval(self)
            self._atoms[atom] = found
        return found

    def decide(self, cond: Cond) -> bool | None:
        if isinstance(cond, Junction):
            answers = [self.decide(part) for part in cond.parts]
            return not cond.is_all if (not cond.is_all) in answers else None if None in answers else cond.is_all
        if not isinstance(cond, Compare):
            return cond is True
        low, high = self(cond.expr)
        if cond.relation == ">=":
            return True if low >= 0 else False if high < 0 else None
        if low > 0 or high < 0 or low == high:
            return (low == high == 0) == (cond.relation == "==")
        return None


@lru_cache(maxsize=1 << 12)
def as_range(cond: Cond) -> tuple[Symbol, Interval] | None:
    """The symbol that `cond` bounds and its bounds, if that is all that `cond` says."""
    if not isinstance(cond, Compare) or cond.relation == "!=" or cond.expr.depth or len(cond.symbols) > 1:
        return None
    (symbol,) = cond.symbols
    sign, constant = cond.expr.terms.get((symbol,), 0), cond.expr.terms.get((), 0)
    if abs(sign) != 1 or len(cond.expr.terms) > 1 + bool(constant):
        return None
    if cond.relation == "==":
        return symbol, (-constant * sign, -constant * sign)
    return symbol, (-constant, inf) if sign > 0 else (0, constant)


def narrowed(a: Interval, b: Interval) -> Interval:
    return max(a[0], b[0]), min(a[1], b[1])
