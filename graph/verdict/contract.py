"""The sizes that a model is promised to accept."""

from __future__ import annotations

import copy
import operator
from collections.abc import Iterable, Mapping
from math import prod
from typing import Literal

import attrs
import numpy as np

from ...abstract import Cond, Rewriter, Symbol, all_of, eq, negate, parse_condition, symbols_of
from ...abstract.symbolic.evaluation import Grid
from ...abstract.symbolic.predicates import conjuncts
from ...checks import Facts
from ...checks.prover.search import find_sizes
from ..input_sizes import InputSizes
from ..ir import Graph
from .conclusion import Conclusion

_MAX_TRIED = 1 << 23  # sizes tried one by one where a proof fails


@attrs.frozen
class ContractResult:
    status: Literal["holds", "violated", "undecided"]
    terms: tuple[str, ...]  # such as "seq=1..512" and "total_seq == past + seq"
    counterexample: Mapping[str, int] | None = None
    nearest: tuple[Mapping[str, int], ...] = ()  # sizes close to the counterexample that work
    fixed: Mapping[str, int] = attrs.field(factory=dict, kw_only=True)  # the sizes that the report is for


def _as_range(name: str, sizes: int | range | tuple[int, ...]) -> range:
    if isinstance(sizes, range):
        return sizes
    try:
        low, high, *step = map(operator.index, sizes if isinstance(sizes, tuple) else (sizes, sizes))
        return range(low, high + 1, *step)
    except (TypeError, ValueError):
        forms = "an int, a range, (low, high) or (low, high, step)"
        raise ValueError(f"the sizes for `{name}` must be {forms}, but got {sizes!r}") from None


def _range_text(sizes: range) -> str:
    ends = f"{sizes[0]}..{sizes[-1]}"
    return f"{ends}:{sizes.step}" if sizes.step > 1 else ends


class Contract:
    """Fixed sizes, ranges of sizes and relations between sizes, for one graph.

    A condition on sizes that the contract does not mention stays a condition, and is not its business.
    """

    def __init__(self, graph: Graph, dims: Mapping[str, int | range | tuple[int, ...]], assume: Iterable[str]) -> None:
        self.graph = graph
        self.fixed: dict[Symbol, int] = {}
        self.ranges: dict[Symbol, range] = {}
        for name, given in dims.items():
            sizes = _as_range(name, given)
            if not sizes or min(sizes[0], sizes[-1]) < 0:
                raise ValueError(f"the sizes for `{name}` must be at least 0, and there must be one or more")
            if sizes[0] == sizes[-1]:
                self.fixed[self.symbol(name)] = sizes[0]
            else:
                self.ranges[self.symbol(name)] = sizes if sizes.step > 0 else sizes[::-1]
        relations = {text: parse_condition(text, lambda name: self.symbol(name).dim) for text in assume}
        self.premise = all_of(*relations.values())
        self.terms = (
            *(f"{symbol.name}={size}" for symbol, size in self.fixed.items()),
            *(f"{symbol.name}={_range_text(sizes)}" for symbol, sizes in self.ranges.items()),
            *(" ".join(text.split()) for text in relations),
        )
        everything = all_of(graph.premise, self.premise, self._box, *(eq(s.dim, n) for s, n in self.fixed.items()))
        if self.terms and Facts().proves(negate(everything)):
            raise ValueError(f"no sizes meet all of {', '.join(self.terms)}")

    def symbol(self, name: str) -> Symbol:
        sizes = InputSizes(self.graph.symbols)
        if (found := sizes.find(name)) is None:
            raise ValueError(f"the model has no size `{name.strip()}`; {sizes.advice(name)}")
        return found

    def split(self, symbol: Symbol) -> tuple[Contract, Contract]:
        """The contract at the first size in the range of `symbol`, and at the others."""
        first, rest = copy.copy(self), copy.copy(self)
        first.fixed = self.fixed | {symbol: self.ranges[symbol][0]}
        first.ranges = {other: sizes for other, sizes in self.ranges.items() if other is not symbol}
        rest.ranges = self.ranges | {symbol: self.ranges[symbol][1:]}
        return first, rest

    @property
    def _box(self) -> Cond:
        return all_of(
            *(all_of(s.dim >= r[0], s.dim <= r[-1], eq((s.dim - r[0]) % r.step, 0)) for s, r in self.ranges.items())
        )

    def counterexample(self, conclusion: Conclusion) -> tuple[dict[Symbol, int] | None, bool]:
        """Sizes within the ranges that break a condition, or else whether it is proved that there are none."""
        promised = frozenset(self.ranges)
        conds = [each.predicate for each in conclusion.conditions]
        apart = (cond for cond in (*conds, *conclusion.assumptions) if promised.isdisjoint(cond.symbols))
        # An assumption that ties a promised size to a free one can only be the free one's to meet.
        mixed = (cond for cond in conclusion.assumptions if not cond.symbols <= promised)
        domain = all_of(Rewriter(self.fixed)(all_of(self.graph.premise, self.premise)), self._box, *apart, *mixed)
        facts, is_proved = Facts().given(domain), True
        for cond in (*conds, *conclusion.assumptions):
            if not facts.proves(cond):
                failing = all_of(domain, negate(cond))
                sizes = find_sizes(failing, {s: r[0] for s, r in self.ranges.items()}, promised)
                sizes, was_exhaustive = (sizes, False) if sizes else self._try_all(failing)
                if sizes:
                    return sizes, False
                is_proved &= was_exhaustive
        return None, is_proved

    def _try_all(self, failing: Cond) -> tuple[dict[Symbol, int] | None, bool]:
        """Tries every size in the ranges, if they are few enough, on the parts of `failing` that they decide."""
        decided = all_of(*(part for part in conjuncts(failing) if symbols_of(part) <= self.ranges.keys()))
        if prod(max(each[-1], 1) for each in self.ranges.values()) > _MAX_TRIED:
            return None, False
        axes = dict(zip(self.ranges, np.ix_(*(np.array(each) for each in self.ranges.values())), strict=True))
        found = np.argwhere(np.broadcast_to(Grid(axes.__getitem__)(decided), [len(r) for r in self.ranges.values()]))
        if not len(found):
            return None, True
        sizes = {symbol: each[index] for (symbol, each), index in zip(self.ranges.items(), found[0], strict=True)}
        return find_sizes(all_of(failing, *(eq(s.dim, n) for s, n in sizes.items()))), False


def nearest_sizes(conclusion: Conclusion, premise: Cond, sizes: Mapping[Symbol, int]) -> list[dict[Symbol, int]]:
    """Changes to `sizes` that meet the conditions: of one size, down and up, if that will do, or else of several."""
    whole = all_of(premise, *(each.predicate for each in conclusion.conditions), *conclusion.assumptions)
    changes: list[dict[Symbol, int]] = []
    for symbol, size in sizes.items():
        rest = Rewriter({other: n for other, n in sizes.items() if other is not symbol})(whole)
        for side in (symbol.dim < size, symbol.dim > size):
            found = find_sizes(all_of(rest, side, symbol.dim >= 1), {symbol: size})
            changes += [{symbol: found[symbol]}] if found else []
        if changes:
            return changes
    found = find_sizes(whole, sizes, sizes) or {}
    change = {symbol: n for symbol, n in found.items() if sizes.get(symbol, n) != n}
    return [change] if change else []
