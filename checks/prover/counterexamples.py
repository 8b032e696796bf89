"""Tries a claim at sample sizes. Most claims that cannot be proved fail at one, which saves the search."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from math import inf

import numpy as np

from ...abstract.symbolic.dims import Symbol
from ...abstract.symbolic.evaluation import Grid, Point
from ...abstract.symbolic.predicates import Predicate

# How many sizes, from its least, a symbol chooses among at each point. The last breaks limits such as that of int32.
_SPREADS = (1, 2, 7, 61, 251, 4001, 1_000_003, 1_000_000_000_039)
# Facts that tie sizes together hold by chance only among small ones, and only at a few of many points.
_GRID_SPREADS = np.tile((2, 3, 3, 4, 4, 6, 9, 40), 256)
_WIDEST_ON_GRID = int(_GRID_SPREADS.max())

Steps = Callable[[Symbol], tuple[int, int, float]]  # a symbol's least size, its stride, and its greatest


class Counterexamples:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._points: dict[int, Point] = {}  # by spread

    def falsify(self, claim: Predicate, facts: Sequence[Predicate]) -> bool:
        for spread in _SPREADS:
            point = self._points.get(spread) or self._points.setdefault(spread, Point(partial(self._size, spread)))
            if not point(claim) and all(map(point, facts)):
                return True
        return False

    def falsify_on_grid(self, claim: Predicate, facts: Sequence[Predicate]) -> bool:
        """The same at many more points, which pays only where the search would come next."""
        grid = Grid(self._grid_sizes)  # not kept, since it holds an array for every subterm
        try:
            against = ~grid(claim)
            for fact in facts:
                against = against & grid(fact)
        except OverflowError:
            return False
        return bool(against.any())

    def _choices(self, symbol: Symbol, most: int) -> tuple[int, int, int]:
        low, stride, high = self._steps(symbol)
        return low, stride, most if high == inf else max(int(min(most, (high - low) // stride + 1)), 1)

    def _size(self, spread: int, symbol: Symbol) -> int:
        low, stride, choices = self._choices(symbol, spread)
        return low + stride * (hash((symbol.fingerprint, spread)) % choices)

    def _grid_sizes(self, symbol: Symbol) -> np.ndarray:
        low, stride, choices = self._choices(symbol, _WIDEST_ON_GRID)
        offsets = _offsets(symbol.fingerprint)
        return np.asarray(low + stride * (offsets if choices == _WIDEST_ON_GRID else offsets % choices))


@lru_cache(maxsize=512)
def _offsets(seed: int) -> np.ndarray:
    # A multiplicative hash, since importing numpy.random would take longer than most checks do.
    mixed = (np.arange(1, len(_GRID_SPREADS) + 1, dtype=np.uint64) + np.uint64(seed)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(2 * seed + 0x2545F4914F6CDD1D) >> np.uint64(40)
    offsets: np.ndarray = mixed.astype(np.int64) % _GRID_SPREADS
    return offsets
