"""Shows that conditions cannot hold together, by substitution and case splits down to linear reasoning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ...abstract.symbolic.dims import Dim, Symbol, SymbolKind, range_of
from ...abstract.symbolic.evaluation import Rewriter, atoms_in
from ...abstract.symbolic.intervals import Interval
from ...abstract.symbolic.piecewise import Extremum, Select
from ...abstract.symbolic.predicates import Compare, Cond, Junction, Predicate, any_of, conjuncts, negate
from .bounds import Bounds, as_range, narrowed
from .effort import Effort
from .fourier_motzkin import is_infeasible


def refute(conds: Iterable[Cond], effort: Effort | None = None) -> bool:
    """Whether no sizes meet all of `conds`; False may also mean that the search gave up.

    Cases are split in the order given, so the claim should come before the facts.
    """
    return _Search(effort or Effort()).refute(list(conds))


def solve_for_symbol(cond: Cond) -> tuple[Symbol, Dim] | None:
    """An equality as `symbol == value`. It prefers to eliminate what people did not name."""
    if not isinstance(cond, Compare) or cond.relation != "==":
        return None
    terms = cond.expr.terms
    candidates = {symbol for symbol in cond.symbols if abs(terms.get((symbol,), 0)) == 1}
    for monomial in terms:
        if len(monomial) > 1 or (monomial and monomial[0].depth):
            candidates.difference_update(*(atom.symbols for atom in monomial))

    def value(symbol: Symbol) -> Dim:
        return symbol.dim - terms[(symbol,)] * cond.expr

    # Where another symbol has the same sign, the value can be negative. That saves forming it, in a long sum.
    signs = Counter(terms[(symbol,)] for symbol in candidates)

    def preference(symbol: Symbol) -> tuple[bool, bool, bool, str]:
        is_natural = signs[terms[(symbol,)]] == 1 and range_of(value(symbol))[0] >= 0
        return symbol.kind is SymbolKind.UNKNOWN, symbol.kind is SymbolKind.DATA, is_natural, symbol.name

    best = max(candidates, key=preference, default=None)
    return None if best is None else (best, value(best))


class _Search:
    def __init__(self, effort: Effort) -> None:
        self.effort = effort
        self.cases_left = effort.cases_for_a_proof

    def refute(self, conds: list[Cond]) -> bool:
        self.cases_left -= 1
        self.effort.cases += 1
        flat = list(dict.fromkeys(part for cond in conds for part in conjuncts(cond)))
        parts = [part for part in flat if isinstance(part, Predicate)]
        if len(parts) < len(flat):
            return True
        if self.cases_left < 0 or not all(map(self.effort.spend_on, parts)):
            return False
        ranges: dict[Symbol, Interval] = {}
        for symbol, span in filter(None, map(as_range, parts)):
            low, high = ranges[symbol] = narrowed(ranges.get(symbol, symbol.range), span)
            if low > high:
                return True
        pinned = ((symbol, int(low)) for symbol, (low, high) in ranges.items() if low == high)
        if solution := next(pinned, None) or next(filter(None, map(solve_for_symbol, parts)), None):
            symbol, value = solution
            rewrite = Rewriter({symbol: value})
            return self.refute([*(rewrite(part) for part in parts), value >= 0])
        bounds, held = Bounds(lambda symbol: ranges.get(symbol, symbol.range)), set(parts)
        pruned = [_prune(part, bounds, held) for part in parts]
        if any(new is not old for new, old in zip(pruned, parts, strict=True)):
            return self.refute(pruned)
        return is_infeasible(_rows(parts), bounds) or self._split(parts)

    def _split(self, parts: list[Predicate]) -> bool:
        for index, part in enumerate(parts):
            if isinstance(part, Junction):
                return all(self.refute([case, *parts[:index], *parts[index + 1 :]]) for case in part.parts)
            for atom in atoms_in(part):
                if isinstance(atom, Select) or (isinstance(atom, Extremum) and len(atom.parts) <= self.cases_left):
                    return all(self.refute(_replaced(parts, atom, value, guard)) for guard, value in atom.cases())
        for index, part in enumerate(parts):
            if isinstance(part, Compare) and part.relation == "!=":
                rest = parts[:index] + parts[index + 1 :]
                return self.refute([part.expr > 0, *rest]) and self.refute([part.expr < 0, *rest])
        return False


def _replaced(parts: list[Predicate], atom: Extremum | Select, value: Dim, guard: Cond) -> list[Cond]:
    rewrite = Rewriter({atom: value})
    return [*(rewrite(part) for part in parts), guard]


def _prune(part: Predicate, bounds: Bounds, held: set[Predicate]) -> Cond:
    """`part` without the cases that the bounds or the other conditions settle."""
    if as_range(part):
        return part
    if (answer := bounds.decide(part)) is not None:
        return answer
    if isinstance(part, Junction):
        if not held.isdisjoint(part.parts):
            return True
        return any_of(*(case for case in part.parts if negate(case) not in held and bounds.decide(case) is None))
    return False if negate(part) in held else part


def _rows(parts: list[Predicate]) -> list[Dim]:
    rows: list[Dim] = []
    for part in parts:
        if isinstance(part, Compare) and part.relation != "!=":
            rows += [part.expr] if part.relation == ">=" else [part.expr, -part.expr]
    return rows
