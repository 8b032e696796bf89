"""States a condition for every value of a symbol in a range, where the two ends of the range are enough to tell."""

from __future__ import annotations

from .dims import Atom, Dim, Expr, Symbol
from .division import FloorDiv
from .evaluation import Rewriter
from .piecewise import Extremum
from .predicates import Compare, Cond, Junction, all_of, any_of
from .roots import FloorSqrt

_RISES, _FALLS = 1, -1


def for_all(cond: Cond, symbol: Symbol, low: Dim, high: Dim) -> Cond | None:
    """That `cond` holds from `low` to `high`, given that `low <= high`. None if the ends do not settle that."""
    if isinstance(cond, bool) or symbol not in cond.symbols:
        return cond
    if isinstance(cond, Junction):
        # One case for the whole range is the same as some case for each value only if no other case varies.
        if not cond.is_all and sum(symbol in part.symbols for part in cond.parts) > 1:
            return None
        parts = [for_all(part, symbol, low, high) for part in cond.parts]
        if any(part is None for part in parts):
            return None
        return (all_of if cond.is_all else any_of)(*(part for part in parts if part is not None))
    assert isinstance(cond, Compare)
    if cond.relation == "!=" or not (is_linear(cond.expr, symbol) or _direction(cond.expr, symbol) is not None):
        return None
    return all_of(*(Rewriter({symbol: end})(cond) for end in (low, high)))


def is_linear(expr: Expr, symbol: Symbol) -> bool:
    factors = ([atom for atom in monomial if symbol in atom.symbols] for monomial in expr.terms)
    return all(atoms in ([], [symbol]) for atoms in factors)


def _direction(dim: Dim, symbol: Symbol) -> int | None:
    """1 if `dim` never falls as `symbol` grows, -1 if it never rises, 0 if it stays, and None if that is not known."""
    if isinstance(dim, int) or symbol not in dim.symbols:
        return 0
    directions = []
    for monomial, coefficient in dim.terms.items():
        if len(monomial) > 1 and any(atom.range[0] < 0 for atom in monomial):
            if any(symbol in atom.symbols for atom in monomial):
                return None
        else:
            product = _common([_direction_of_atom(atom, symbol) for atom in monomial])
            directions.append(product and product * (_RISES if coefficient > 0 else _FALLS))
    return _common(directions)


def _direction_of_atom(atom: Atom, symbol: Symbol) -> int | None:
    if symbol not in atom.symbols:
        return 0
    if atom is symbol:
        return _RISES
    if isinstance(atom, FloorDiv) and isinstance(atom.denominator, int):
        return _direction(atom.numerator, symbol)
    if isinstance(atom, FloorSqrt):
        return _direction(atom.radicand, symbol)
    if isinstance(atom, Extremum):
        return _common([_direction(part, symbol) for part in atom.parts])
    return None


def _common(directions: list[int | None]) -> int | None:
    moving = set(directions) - {0}
    return None if len(moving) > 1 else next(iter(moving), 0)
