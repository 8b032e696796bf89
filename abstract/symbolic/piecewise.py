"""Dims that are defined by cases: `min`, `max` and `a if c else b`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from . import intervals
from .dims import Atom, Dim, Expr, intern, range_of, symbols_of, term_order
from .intervals import Interval
from .predicates import Compare, Cond, Predicate, all_of, negate

_MAX_PRUNED = 8  # past this many operands, only repeats are dropped


class Extremum(Atom):
    __slots__ = ("is_max", "parts")

    def __init__(self, is_max: bool, parts: Iterable[Dim]) -> None:
        self.is_max, self.parts = is_max, tuple(sorted(parts, key=term_order))
        self._finish(2 + is_max, self.parts)

    def interval(self, of: Callable[[Dim], Interval]) -> Interval:
        pick = max if self.is_max else min
        lows, highs = zip(*map(of, self.parts), strict=True)
        return pick(lows), pick(highs)

    def cases(self) -> list[tuple[Cond, Dim]]:
        sign = 1 if self.is_max else -1
        return [(all_of(*(sign * (part - other) >= 0 for other in self.parts)), part) for part in self.parts]

    def __reduce__(self) -> tuple[Any, ...]:
        return _extremum_atom, (self.is_max, self.parts)


class Select(Atom):
    __slots__ = ("otherwise", "test", "then")

    def __init__(self, test: Predicate, then: Dim, otherwise: Dim) -> None:
        self.test, self.then, self.otherwise = test, then, otherwise
        self._finish(4, (test, then, otherwise))

    def interval(self, of: Callable[[Dim], Interval]) -> Interval:
        return intervals.hull(of(self.then), of(self.otherwise))

    def cases(self) -> list[tuple[Cond, Dim]]:
        return [(self.test, self.then), (negate(self.test), self.otherwise)]

    def __reduce__(self) -> tuple[Any, ...]:
        return _select_atom, (self.test, self.then, self.otherwise)


def _extremum_atom(is_max: bool, parts: Iterable[Dim]) -> Extremum:
    return intern(("max" if is_max else "min", frozenset(parts)), Extremum, is_max, parts)


def _select_atom(test: Predicate, then: Dim, otherwise: Dim) -> Select:
    return intern(("if", test, then, otherwise), Select, test, then, otherwise)


def _plainly_at_least(a: Dim, b: Dim) -> bool:
    if range_of(a)[0] >= range_of(b)[1]:
        return True
    return not symbols_of(a).isdisjoint(symbols_of(b)) and range_of(a - b)[0] >= 0


def _flattened(is_max: bool, dim: Dim) -> Iterable[Dim]:
    """The operands that `dim` adds to a max, or a min: `max(a, b) - 2` adds `a - 2` and `b - 2`."""
    if isinstance(dim, Expr) and dim.depth:
        atom, constant = dim.atoms()[0], dim.terms.get((), 0)
        if isinstance(atom, Extremum) and atom.is_max == is_max and atom.dim + constant is dim:
            return [part + constant for part in atom.parts]
    return (dim,)


def extremum(is_max: bool, dims: Iterable[Dim], at_least: Callable[[Dim, Dim], bool] = _plainly_at_least) -> Dim:
    """The greatest or least of `dims`, without those that `at_least` shows cannot be it."""

    def beats(a: Dim, b: Dim) -> bool:
        return at_least(a, b) if is_max else at_least(b, a)

    kept: dict[Dim, None] = {}
    for dim in dims:
        for part in _flattened(is_max, dim):
            if len(kept) >= _MAX_PRUNED and isinstance(part, Expr):
                kept[part] = None
            elif not any(beats(other, part) for other in kept):
                kept = {other: None for other in kept if not beats(part, other)}
                kept[part] = None
    return next(iter(kept)) if len(kept) == 1 else _extremum_atom(is_max, kept).dim


def minimum(*dims: Dim) -> Dim:
    return extremum(False, dims) if Expr in map(type, dims) else min(dims)


def maximum(*dims: Dim) -> Dim:
    return extremum(True, dims) if Expr in map(type, dims) else max(dims)


def select(test: Cond, then: Dim, otherwise: Dim) -> Dim:
    if isinstance(test, bool):
        return then if test else otherwise
    if then == otherwise:
        return then
    if isinstance(test, Compare):
        if test.relation == "!=":
            return select(negate(test), otherwise, then)
        gap = then - otherwise
        if test.relation == "==" and test.expr in (gap, -gap):
            return otherwise
        if test.relation == ">=" and test.expr in (gap, gap - 1, -gap, -gap - 1):
            return extremum(test.expr in (gap, gap - 1), (then, otherwise))
    return _select_atom(test, then, otherwise).dim
