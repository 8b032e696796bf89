"""The one place that decides what becomes of each requirement that inference has neither proved nor refuted.

| it is about                                          | it becomes              |
| ---------------------------------------------------- | ----------------------- |
| input sizes alone                                    | a condition             |
| a value or a size that the data reaches              | an unchecked entry      |
| anything else, which inference has therefore lost    | a reason for undecided  |

Where some input sizes leave no data that could meet a requirement, that part of it is a condition as well.
An assumption that sizes are small goes the same way, unless it can be stated on the input sizes.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import attrs

from ...abstract import Cond, Predicate, negate, on_inputs_only, symbols_of
from ...abstract.symbolic.monotony import for_all
from ...abstract.symbolic.predicates import conjuncts
from ..inference import Analysis
from ..inference.data_dependence import Elements
from ..inference.refinement import recheck
from ..inference.scope import RecordedLimit, RecordedRequirement, RecordedSkip, Site
from ..ir import Control


class OnData(NamedTuple):
    """A requirement that the data decides."""

    site: Site
    needs: str
    is_vague: bool = False
    is_on_sizes: bool = False  # rather than on elements


@attrs.define
class Sorted:
    conditions: list[RecordedRequirement] = attrs.Factory(list)
    unchecked: list[OnData] = attrs.Factory(list)
    undecided: list[tuple[Site, str]] = attrs.Factory(list)
    assumptions: list[Predicate] = attrs.Factory(list)  # that input sizes are at least 1
    limits: list[Predicate] = attrs.Factory(list)  # that they are small


def sort_requirements(analysis: Analysis) -> Sorted:
    log, sorter = analysis.log, _Sorter(analysis)
    for skip in log.skipped:
        sorter.add_skipped(skip)
    for recorded in log.conditions:
        sorter.add_requirement(recorded)
    for limit in log.limits:
        sorter.add_limit(limit)
    return sorter.result


class _Sorter:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self.result = Sorted(undecided=list(analysis.log.undecided), assumptions=list(analysis.log.assumptions))

    def add_requirement(self, recorded: RecordedRequirement) -> None:
        wanted = recorded.requirement
        if on_inputs_only(wanted.cond):
            self.result.conditions.append(recorded)
        else:
            self._add_on_sizes(recorded.sites, wanted.needs, wanted.cond)
            if isinstance(needed := self._for_the_best_data(wanted.cond), Predicate):
                self.result.conditions.append(RecordedRequirement(attrs.evolve(wanted, cond=needed), recorded.sites))

    def add_limit(self, limit: RecordedLimit) -> None:
        if (bounded := self._for_all_data(limit.cond)) is not None and bounded is not False:
            self.result.limits += [part for part in conjuncts(bounded) if isinstance(part, Predicate)]
        else:
            self._add_on_sizes([limit.site], "sizes that are small enough for exact arithmetic", limit.cond)

    def add_skipped(self, skip: RecordedSkip) -> None:
        skipped, site, _ = skip
        values = [Elements(site.scope, site.node.inputs[position]) for position in skipped.operands]
        if self._analysis.data.reaches([*values, *skipped.sizes]):
            self.result.unchecked.append(OnData(site, skipped.needs, skipped.is_vague, bool(skipped.sizes)))
        elif not self._is_proved_on_a_closer_look(skip):
            self._add_lost(site, skipped.needs, "a size" if skipped.sizes else "a value")

    def _add_on_sizes(self, sites: Iterable[Site], needs: str, cond: Predicate) -> None:
        is_on_data = self._analysis.data.reaches(cond.symbols)
        for site in sites:
            if is_on_data:
                self.result.unchecked.append(OnData(site, f"{needs} ({cond})", is_on_sizes=True))
            else:
                self._add_lost(site, needs, "a size")

    def _add_lost(self, site: Site, needs: str, what: str) -> None:
        reason = f"it needs {needs}, and {what} there could not be worked out"
        if any(weight.is_lost for weight in self._analysis.graph.weights.values()):
            reason += "; some small constants are in a data file that could not be read"
        self.result.undecided.append((site, reason))

    def _is_proved_on_a_closer_look(self, skip: RecordedSkip) -> bool:
        if skip.skipped.sizes or isinstance(skip.site.node.operation.action, Control):
            return False
        check = recheck(skip.site, skip.facts)
        if check.failed or check.skipped or check.requirements or check.undecided:
            return False
        if not all(map(on_inputs_only, check.limits)):
            return False
        self.result.assumptions += check.assumptions
        self.result.limits += check.limits
        return True

    def _for_the_best_data(self, cond: Predicate) -> Cond | None:
        """What the input sizes must meet for any data to meet `cond`: the top 5 of some of `n` need `n >= 5`."""
        always_fails = self._for_all_data(negate(cond))
        return None if always_fails is None else negate(always_fails)

    def _for_all_data(self, cond: Cond) -> Cond | None:
        """That `cond` holds for each size that the data may give, stated on the input sizes."""
        bounds = self._analysis.scope.shared.upper_bounds
        stated: Cond | None = cond
        while stated is not None and not on_inputs_only(stated):
            newest = max(symbols_of(stated), key=lambda symbol: symbol.serial)
            stated = for_all(stated, newest, 0, bounds[newest]) if newest in bounds else None
        return stated
