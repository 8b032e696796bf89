"""The input sizes that are being freed, and the values that the export gave them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import attrs

from ..abstract import Cond, Dim, Rewriter, Symbol, all_of, eq, symbols_of
from ..abstract.symbolic.evaluation import Point
from ..abstract.symbolic.predicates import Compare
from ..checks.prover.search import find_sizes

LARGE_BATCH = 1021  # times the exported one; a prime, which no constant divides by chance


@attrs.frozen(eq=False, slots=False)
class Sizes:
    exported: Mapping[Symbol, int]  # the freed sizes
    others: Mapping[Symbol, int]  # values that work for the sizes that were free already
    batch: Symbol | None  # the freed size along which samples must stay apart

    @cached_property
    def as_exported(self) -> Rewriter:
        """Puts the exported values in place of the freed sizes."""
        return Rewriter(self.exported)

    @cached_property
    def example(self) -> dict[Symbol, int]:
        """A value for every input size, at which the original model works."""
        return {**self.others, **self.exported}

    @cached_property
    def value(self) -> Point:
        return Point(self.example.__getitem__)

    def has_value(self, dim: Dim) -> bool:
        return symbols_of(dim) <= self.example.keys()

    def freed_in(self, term: Dim | Cond) -> frozenset[Symbol]:
        return symbols_of(term).intersection(self.exported)

    def varies(self, dim: Dim) -> bool:
        return not symbols_of(dim).isdisjoint(self.exported)

    def has_batch(self, dim: Dim) -> bool:
        return self.batch in symbols_of(dim)

    def varies_otherwise(self, dim: Dim) -> bool:
        """Whether it holds a freed size other than the batch. No run can show that an edit for those is right."""
        return bool(self.freed_in(dim) - {self.batch})

    def held_by(self, cond: Cond) -> Symbol | None:
        """A freed size that `cond` keeps at or near its exported value. A stride or a limit does not."""
        freed = sorted(self.freed_in(cond), key=lambda symbol: symbol.name)
        return next((symbol for symbol in freed if not self._can_move(symbol, cond)), None)

    def _can_move(self, symbol: Symbol, cond: Cond) -> bool:
        size = self.exported[symbol]
        alone = Rewriter({other: value for other, value in self.exported.items() if other is not symbol})(cond)

        def is_met(*where: Cond) -> bool:
            return find_sizes(all_of(alone, *where, *(each.dim >= 1 for each in symbols_of(alone)))) is not None

        if symbol is self.batch:
            return is_met(eq(symbol.dim, 2 * size)) and is_met(eq(symbol.dim, LARGE_BATCH * size))
        is_limit = isinstance(alone, Compare) and alone.relation == ">="
        return is_met(symbol.dim >= 2 * size + 2) or (is_limit and is_met(symbol.dim <= size // 2))
