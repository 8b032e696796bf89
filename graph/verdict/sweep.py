"""Holds claims against every size in a contract: each is proved, broken at sizes that were checked, or left open.

The claims come from formulas, so sizes that seem to break one are checked on their own before they count. Where a
formula is missing, the claims are stated again for smaller parts of the contract: for each case of the flags, and
then for each size in the ranges.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ...abstract import Cond, Predicate, Rewriter, Symbol, SymbolKind, all_of, negate
from ...abstract.symbolic.dims import input_sizes_in
from ...checks import Diagnostic, Facts
from ...checks.prover.search import find_sizes
from ..inference.analysis import Analysis
from ..inference.flags import flag_cases
from .contract import MAX_SAMPLES, MAX_TRIED_NODES, Contract, cost_of_check
from .limits import can_be_broken

_MAX_EDGES = 8  # checks outside the assumptions that the contract does not ask for
_MAX_SAMPLED_SIZE = 256


class Claim(NamedTuple):
    topic: Hashable  # the same in every part of the contract. One counterexample is kept for each
    cond: Cond | None  # on the input sizes; None where no formula is known
    statement: str  # follows "whether": "the output `y` keeps its type"
    finding: Diagnostic  # what to say where `cond` is False
    premise: Cond = True  # it is claimed only of these sizes
    limit: Predicate | None = None  # if it is open only because the contract goes beyond this assumption

    @property
    def doubt(self) -> str:
        """What to say if it is open."""
        reach = "" if self.limit is None else f", since the formulas assume {self.limit}"
        return f"whether {self.statement} could not be proved{reach}"


class Claims(NamedTuple):
    """What is claimed of one part of a contract."""

    claims: Sequence[Claim]
    analyses: Sequence[Analysis]  # that they come from
    domain: Cond  # they matter only at these sizes
    is_exact: bool  # whether they surely matter at all of those
    assumptions: Sequence[Predicate]
    is_trivial: bool = False  # whether there is no data to work on, as in an empty batch


class Broken(NamedTuple):
    claim: Claim
    sizes: Mapping[Symbol, int]


class Sweep:
    def __init__(self, contract: Contract, state: Callable[[Contract], Claims], *, tries_edges: bool = False) -> None:
        """`state` gives the claims of a part. With `tries_edges`, sizes outside the assumptions are tried too."""
        self.contract, self._state = contract, state
        self.broken: dict[Hashable, Broken] = {}
        self.suspected: dict[Hashable, Broken] = {}  # at sizes that may not matter
        self.broken_if_empty: Broken | None = None  # at a size of 0 that nobody asked for, with no data to work on
        self.assumed: list[Predicate] = []
        self.is_vacuous = True  # until sizes are found at which the claims matter
        self._edges_left = _MAX_EDGES if tries_edges else 0
        self._nodes_left = MAX_TRIED_NODES
        self._tried: set[frozenset[tuple[Symbol, int]]] = set()
        self._may_sample = True

    def run(self) -> list[Claim]:
        """The claims that stay open, one of each topic."""
        first = {claim.topic: claim for claim in reversed(self._sweep(self.contract))}
        return [claim for topic, claim in reversed(first.items()) if topic not in self.broken]

    def _sweep(self, part: Contract, *, is_asked_for: bool = True) -> list[Claim]:
        setting = part.setting.at(part.fixed)
        promised = Rewriter(setting.fixed)(part.domain)
        if Facts().proves(negate(promised)):
            return []
        stated = self._state(part)
        if setting.fixed.keys() >= set(part.sizes):
            self._record(setting.fixed, stated)
            if is_asked_for and stated.domain is not False:
                self.is_vacuous = False
            unproved = [each for each in stated.claims if each.cond is not True] if is_asked_for else []
            return [each for each in unproved if each.cond is not False or not stated.is_exact]
        domain = all_of(promised, stated.domain)
        assumptions = list(dict.fromkeys(stated.assumptions))
        unproved = [each for each in stated.claims if not self._settle(part, each, domain, assumptions)]
        unproved = [each for each in unproved if each.topic not in self.broken]
        if not is_asked_for:
            return []
        if unproved and (parts := self._smaller_parts(part, stated)):
            return [claim for each in parts for claim in self._sweep(each)]
        if unproved:
            self._sample(part, all_of(domain, *assumptions), stated)
        granted = (each for each in assumptions if not each.symbols <= self.contract.determined)
        self.is_vacuous = self.is_vacuous and find_sizes(all_of(domain, *granted)) is None
        return unproved + self._outside(part, domain, assumptions, stated)

    def _settle(self, part: Contract, claim: Claim, domain: Cond, assumptions: list[Predicate]) -> bool:
        """Whether the claim is proved. That may add to `assumptions`; if it fails, a counterexample is looked for."""
        if claim.cond is True or claim.topic in self.broken:
            return True
        inside = all_of(domain, claim.premise, *assumptions)
        facts = Facts().given(inside)
        if facts.is_contradictory or (claim.cond is not None and facts.proves(claim.cond)):
            return True
        if claim.cond is None:
            return False
        nonempty = sorted((size >= 1 for size in input_sizes_in(claim.cond)), key=str)
        if facts.given(all_of(*nonempty)).proves(claim.cond):
            assumptions += [each for each in nonempty if isinstance(each, Predicate) and not facts.proves(each)]
            return True
        failing = all_of(inside, negate(claim.cond))
        sizes = self._find(part, failing)
        sizes, was_exhaustive = (sizes, False) if sizes is not None else part.try_all(failing)
        if sizes is not None:
            self._try(part, dict.fromkeys(part.sizes, 1) | sizes)
        return was_exhaustive

    def _find(self, part: Contract, cond: Cond, near: Mapping[Symbol, int] = {}) -> dict[Symbol, int] | None:
        """Sizes that meet `cond`, with no empty input if there are such."""
        free = [symbol for symbol in part.sizes if symbol not in part.fixed]
        nonempty = (symbol.dim >= 1 for symbol in free if symbol.kind is SymbolKind.INPUT)
        return find_sizes(all_of(cond, *nonempty), near, free) or find_sizes(cond, near, free)

    def _try(self, part: Contract, sizes: Mapping[Symbol, int]) -> None:
        point = part.at({**sizes, **part.setting.at(part.fixed).fixed})
        if (key := frozenset(point.fixed.items())) not in self._tried:
            self._tried.add(key)
            if not point.setting.at(point.fixed).is_ruled_out:
                self._record(point.fixed, self._state(point))

    def _record(self, sizes: Mapping[Symbol, int], stated: Claims) -> None:
        """Take in the claims that were stated with every size fixed."""
        sizes = {symbol: sizes[symbol] for symbol in self.contract.sizes}
        unasked = (symbol for symbol in sizes if symbol not in self.contract.determined)
        is_idle = stated.is_trivial and any(sizes[each] == 0 and each.kind is SymbolKind.INPUT for each in unasked)
        for claim in (each for each in stated.claims if each.cond is False):
            if not stated.is_exact:
                self.suspected.setdefault(claim.topic, Broken(claim, sizes))
            elif is_idle:
                self.broken_if_empty = self.broken_if_empty or Broken(claim, sizes)
            else:
                self.broken.setdefault(claim.topic, Broken(claim, sizes))

    def _smaller_parts(self, part: Contract, stated: Claims) -> list[Contract]:
        """Parts that make up `part`, if there are such and they can be afforded."""
        cost = sum(cost_of_check(each.graph) for each in stated.analyses)
        cases = next(filter(None, map(flag_cases, stated.analyses)), {})
        count = len(cases) or part.count
        if count < 2 or count * cost > self._nodes_left:
            return []
        self._nodes_left -= count * cost
        if not cases:
            return [part.at(sizes) for sizes in part.points()]
        inside = (case for case in cases.values() if Rewriter(case.fixed)(part.box) is not False)
        return [part.under(case.relations).at(case.fixed) for case in inside]

    def _sample(self, part: Contract, domain: Cond, stated: Claims) -> None:
        """Try some sizes for a counterexample, once."""
        cost = sum(cost_of_check(each.graph) for each in stated.analyses)
        count = max(min(MAX_SAMPLES, MAX_TRIED_NODES // cost), 1) if self._may_sample else 0
        self._may_sample, chance = False, random.Random(0)
        ranges = {symbol: part.ranges.get(symbol, range(1, _MAX_SAMPLED_SIZE)) for symbol in part.sizes}
        for attempt in range(count):
            near = {symbol: chance.randint(each[0], each[-1]) for symbol, each in ranges.items()} if attempt else {}
            if (sizes := self._find(part, domain, near)) is not None:
                self._try(part, sizes)

    def _outside(self, part: Contract, domain: Cond, assumptions: list[Predicate], stated: Claims) -> list[Claim]:
        """Looks at the sizes that break an assumption. The result is what stays open of those in the contract."""
        facts = Facts().given(domain)
        unproved: list[Claim] = []
        emptied: dict[Symbol, bool] = {}  # the sizes to check at 0, and whether the contract asks for that
        for assumption in (each for each in assumptions if not facts.proves(each)):
            is_asked_for = assumption.symbols <= self.contract.determined
            if not is_asked_for:
                self.assumed.append(assumption)
            sizes = [symbol for symbol in part.sizes if symbol in assumption.symbols]
            if facts.given(all_of(*(symbol.dim >= 1 for symbol in sizes))).proves(assumption):
                for symbol in (each for each in sizes if not facts.proves(each.dim >= 1)):
                    emptied[symbol] = is_asked_for or emptied.get(symbol, False)
            elif is_asked_for or (can_be_broken(assumption) and self._spend_edge()):
                for beyond in self._points_in(part, all_of(domain, negate(assumption))):
                    self._try(part, beyond)
                unproved += (
                    [each._replace(cond=None, limit=assumption) for each in stated.claims] if is_asked_for else []
                )
        if unproved and (parts := self._smaller_parts(part, stated)):
            return [claim for each in parts for claim in self._sweep(each)]
        for symbol, is_asked_for in emptied.items():
            if is_asked_for or self._spend_edge():
                unproved += self._sweep(part.at({symbol: 0}), is_asked_for=is_asked_for)
        return unproved

    def _points_in(self, part: Contract, cond: Cond) -> Iterator[dict[Symbol, int]]:
        """The first sizes that meet `cond`, and those two further on: a rounded size may still be right at one."""
        if (first := self._find(part, cond)) is not None:
            yield first
            if (second := self._find(part, cond, {s: n + 2 if n > 1 else n for s, n in first.items()})) is not None:
                yield second

    def _spend_edge(self) -> bool:
        self._edges_left -= 1
        return self._edges_left >= 0
