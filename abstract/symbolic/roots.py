"""Square roots of sizes, rounded down, as when a model lays its tokens out in a square."""

from __future__ import annotations

from collections.abc import Callable
from math import inf, isqrt
from typing import Any

from .dims import Atom, Dim, from_terms, intern
from .intervals import Interval


class FloorSqrt(Atom):
    """The root of a negative number counts as 0."""

    __slots__ = ("radicand",)

    def __init__(self, radicand: Dim) -> None:
        self.radicand = radicand
        self._finish(7, (radicand,))

    def interval(self, of: Callable[[Dim], Interval]) -> Interval:
        low, high = (end if end == inf else root_of_number(end) for end in of(self.radicand))
        return low, high

    def __reduce__(self) -> tuple[Any, ...]:
        return _atom, (self.radicand,)


def _atom(radicand: Dim) -> FloorSqrt:
    return intern(("sqrt", radicand), FloorSqrt, radicand)


def root_of_number(number: float) -> int:
    return isqrt(int(max(number, 0)))


def floor_sqrt(radicand: Dim) -> Dim:
    if isinstance(radicand, int):
        return root_of_number(radicand)
    (monomial, coefficient), *others = radicand.terms.items()
    if not others and all(atom.range[0] >= 0 for atom in monomial):
        # Equal factors are neighbours, so every other one makes the root of a square.
        root = from_terms({monomial[::2]: root_of_number(coefficient)})
        if root * root == radicand:
            return root
    atom = _atom(radicand)
    low, high = atom.range
    return int(low) if low == high else atom.dim
