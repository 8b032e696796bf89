"""Sizes at which to compare a term with the candidates for its place. They rule candidates out, and prove nothing."""

from __future__ import annotations

import random
from collections.abc import Iterable
from itertools import cycle
from typing import TypeAlias

import numpy as np

from ...abstract.symbolic.dims import Expr, Symbol, Term, symbols_of
from ...abstract.symbolic.evaluation import Grid, numbers_in
from ...abstract.symbolic.predicates import Cond, all_of
from ..prover.facts import Facts

Mask: TypeAlias = int  # a set of samples, with a bit for each

_SCATTERED = 384  # points that are drawn at random
_AT_A_BOUNDARY = 48  # and that are moved to where each dim changes sign
_SPREADS = (2, 3, 5, 9, 17, 40, 130)
_FARTHEST = 1 << 40
_RUN = 840  # over which a slope is measured; a multiple of the usual divisors


class Samples:
    """Points that meet the facts. Evaluating a number beyond int64 at them raises OverflowError."""

    def __init__(self, term: Term, facts: Facts) -> None:
        self._facts, self._chance = facts, random.Random(0)
        self._known = all_of(*facts.statements(term.symbols))
        symbols = sorted(term.symbols | symbols_of(self._known), key=lambda symbol: symbol.name)
        self._values = {symbol: facts.normalise(symbol.dim) for symbol in symbols}
        self._free = sorted({each for value in self._values.values() for each in symbols_of(value)}, key=str)
        spreads = [*_SPREADS, *(2 * number for number in numbers_in(term) if _SPREADS[-1] < number < _FARTHEST)]
        reaches = self._chance.choices(spreads, k=_SCATTERED)
        self._keep({symbol: self._scattered(symbol, reaches) for symbol in self._free})

    def values(self, term: Term | int) -> np.ndarray:
        return np.broadcast_to(self._grid(term), self._count)

    def where(self, cond: Cond | np.ndarray) -> Mask:
        truths = cond if isinstance(cond, np.ndarray) else np.broadcast_to(self._grid(cond), self._count)
        return int.from_bytes(np.packbits(truths, bitorder="little").tobytes(), "little")

    def where_equal(self, a: Term | int, b: Term | int) -> Mask:
        return self.where(self.values(a) == self.values(b))

    def add_boundaries(self, dims: Iterable[Expr]) -> None:
        """Add points where each of `dims` is about 0, which chance would seldom hit."""
        batches = [self._sizes]
        for dim in dims if self._count else ():
            movable = [symbol for symbol in self._free if symbol in symbols_of(self._facts.normalise(dim))]
            batches += [self._moved_to_zero(dim, symbol, _AT_A_BOUNDARY // len(movable)) for symbol in movable]
        self._keep({symbol: np.concatenate([batch[symbol] for batch in batches]) for symbol in self._free})

    def _scattered(self, symbol: Symbol, reaches: list[int]) -> np.ndarray:
        low, high = self._facts.own_range(symbol)
        stride = self._facts.stride(symbol)
        room = int(min(high - low, _FARTHEST)) // stride + 1
        return np.array([low + stride * int(self._chance.random() * min(reach, room)) for reach in reaches])

    def _moved_to_zero(self, dim: Expr, symbol: Symbol, count: int) -> dict[Symbol, np.ndarray]:
        """Some of the points, after one step of Newton's method along `symbol`."""
        chosen = self._chance.choices(range(self._count), k=count)
        start = {each: sizes[chosen] for each, sizes in self._sizes.items()}
        here, further = (self._at(start | {symbol: start[symbol] + run})(dim) for run in (0, _RUN))
        stride = self._facts.stride(symbol)
        steps = np.round(here * float(_RUN) / np.where(further == here, np.inf, here - further) / stride)
        misses = np.fromiter(cycle((0, 1, -1)), np.int64, count)
        return start | {symbol: start[symbol] + stride * (np.clip(steps, -_FARTHEST, _FARTHEST).astype(int) + misses)}

    def _at(self, sizes: dict[Symbol, np.ndarray]) -> Grid:
        """Gives the symbols that equalities determine their sizes too."""
        free = Grid(sizes.__getitem__)
        return Grid(lambda symbol: free(self._values.get(symbol, symbol.dim)))

    def _keep(self, sizes: dict[Symbol, np.ndarray]) -> None:
        is_allowed = np.ones(max(map(len, sizes.values()), default=1), bool) & self._at(sizes)(self._known)
        for column in sizes.values():
            is_allowed &= column >= 0
        self._sizes = {symbol: column[is_allowed] for symbol, column in sizes.items()}
        self._grid, self._count = self._at(self._sizes), int(is_allowed.sum())
        self.all: Mask = (1 << self._count) - 1
