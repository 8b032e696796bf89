"""The one place that decides what becomes of each requirement that inference has neither proved nor refuted.

| it is about                                          | it becomes              |
| ---------------------------------------------------- | ----------------------- |
| input sizes alone                                    | a condition             |
| the elements of one integer input                    | an element condition    |
| input sizes, for the worst data in one input         | a condition with a when |
| any other value or size that the data reaches        | an unchecked entry      |
| anything else, which inference has therefore lost    | a reason for undecided  |

Where some input sizes leave no data that could meet a requirement, that part of it is a condition as well.
An assumption that sizes are small goes the same way, unless it can be stated on the input sizes.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

import attrs

from ...abstract import (
    Cond,
    Dim,
    Predicate,
    all_of,
    any_of,
    implies,
    maximum,
    minimum,
    negate,
    on_inputs_only,
    symbols_of,
)
from ...abstract.symbolic.dims import input_sizes_in
from ...abstract.symbolic.monotony import for_all
from ...abstract.symbolic.predicates import Compare, Junction, conjuncts
from ...checks import CheckAndConvert, Diagnostic, Facts, Requirement
from ..inference import Analysis
from ..inference.data_dependence import Elements, Subject
from ..inference.refinement import recheck
from ..inference.scope import Finding, RecordedRequirement, RecordedSkip, Site
from ..inference.upstream import Upstream
from ..ir import Control
from .element_ranges import element_range
from .limits import tightest
from .worst_data import when_entered, worst_cases


class OnData(NamedTuple):
    """A requirement that the data decides."""

    site: Site
    needs: str
    is_vague: bool = False
    is_on_sizes: bool = False  # rather than on elements


class OnElements(NamedTuple):
    """A requirement that each element of an input lies in a range."""

    need: OnData  # what is said where the range cannot be stated
    input: str
    low: Dim
    high: Dim


class _CommonRange(NamedTuple):
    """The elements that some nodes all take."""

    low: Dim
    high: Dim
    binds: Cond  # when they all get an element
    may_wrap: bool  # if so, they may take some elements outside it too

    def meet(self, other: _CommonRange | None) -> _CommonRange:
        if other is None:
            return self
        low, high = maximum(self.low, other.low), minimum(self.high, other.high)
        return _CommonRange(low, high, all_of(self.binds, other.binds), self.may_wrap or other.may_wrap)


class OnWorstData(NamedTuple):
    """A requirement on the input sizes that binds only some data."""

    when: str
    recorded: RecordedRequirement


class _WorstNeed(NamedTuple):
    site: Site
    check: CheckAndConvert  # of the node, on the worst data
    source: Requirement | Diagnostic


@attrs.define
class Sorted:
    conditions: list[RecordedRequirement] = attrs.Factory(list)
    on_elements: list[OnElements] = attrs.Factory(list)
    errors: list[Finding] = attrs.Factory(list)  # ranges of one input that have no element in common
    on_worst_data: list[OnWorstData] = attrs.Factory(list)
    failures: list[tuple[str, Finding]] = attrs.Factory(list)  # the data on which a node fails at every size, and how
    data_sites: set[Site] = attrs.Factory(set)  # the nodes of those three, which a run must check
    unchecked: list[OnData] = attrs.Factory(list)
    undecided: list[tuple[Site, str]] = attrs.Factory(list)
    lost: dict[Site, list[Subject]] = attrs.Factory(dict)  # what such a node needs to know
    assumptions: list[Predicate] = attrs.Factory(list)  # that input sizes are at least 1
    limits: list[Predicate] = attrs.Factory(list)  # that they are small


def sort_requirements(analysis: Analysis) -> Sorted:
    log, sorter = analysis.log, _Sorter(analysis)
    for skip in log.skipped:
        sorter.add_skipped(skip)
    for recorded in log.conditions:
        sorter.add_requirement(recorded)
    for site, limits in groupby(log.limits, lambda each: each.site):
        sorter.add_limits(site, [each.cond for each in limits])
    sorter.add_ranges()
    sorter.add_worst_cases_of_branches()
    return sorter.result


class _Sorter:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        # The nodes that need the same range of an input, each with what is said if the range cannot be stated.
        self._ranges: dict[tuple[str, Dim, Dim], list[OnData]] = {}
        self._ways: dict[OnData, Upstream] = {}  # from the input to each such node
        # The nodes under branches on the data that need the same of the sizes, on the same kind of data.
        self._in_branches: dict[tuple[str, Cond], list[_WorstNeed]] = {}
        self.result = Sorted(undecided=list(analysis.log.undecided), assumptions=list(analysis.log.assumptions))

    def add_requirement(self, recorded: RecordedRequirement) -> None:
        wanted = recorded.requirement
        if on_inputs_only(wanted.cond):
            self.result.conditions.append(recorded)
        else:
            self._add_on_sizes(recorded.sites, wanted.needs, wanted.cond)
            if isinstance(needed := self._for_the_best_data(wanted.cond), Predicate):
                self.result.conditions.append(RecordedRequirement(attrs.evolve(wanted, cond=needed), recorded.sites))

    def add_limits(self, site: Site, limits: Iterable[Predicate]) -> None:
        unbounded = []
        for limit in limits:
            if (bounded := self._for_all_data(limit)) is not None and bounded is not False:
                self.result.limits += [part for part in conjuncts(bounded) if isinstance(part, Predicate)]
            else:
                unbounded.append(limit)
        for limit in tightest(unbounded, Facts()):
            self._add_on_sizes([site], "sizes that are small enough for exact arithmetic", limit)

    def add_skipped(self, skip: RecordedSkip) -> None:
        skipped, site, _ = skip
        values = [Elements(site.scope, site.node.inputs[position]) for position in skipped.operands]
        subjects: list[Subject] = [*values, *skipped.sizes]
        if self._analysis.data.reaches(subjects):
            self._add_on_data(skip)
        elif not self._is_proved_on_a_closer_look(skip, skip.facts):
            self._add_lost(site, skipped.needs, "a size" if skipped.sizes else "a value", subjects)

    def add_ranges(self) -> None:
        """A range is an element condition only if, in every case, some node that needs it runs on the elements."""
        common: dict[str, _CommonRange] = {}
        for (name, low, high), entries in self._ranges.items():
            ways = [self._ways[entry] for entry in entries]
            guards = [(runs, way.holds_elements) for way in ways if (runs := way.site.scope.runs) is not None]
            sizes = (size for _, gets_elements in guards for size in input_sizes_in(gets_elements))
            facts = self._analysis.scope.facts.given(all_of(*(size >= 1 for size in sizes)))
            if not facts.proves(binds := any_of(*(all_of(*guard) for guard in guards))):
                self.result.unchecked += entries
                continue
            self.result.on_elements += [OnElements(entry, name, low, high) for entry in entries]
            own = _CommonRange(low, high, binds, any(way.may_wrap for way in ways))
            self._require_an_element(name, entries[0].site, own, common.get(name))
            common[name] = own.meet(common.get(name))

    def _require_an_element(self, name: str, site: Site, own: _CommonRange, earlier: _CommonRange | None) -> None:
        """At sizes that leave the ranges of an input nothing in common, the model fails whatever that input holds."""
        scope, (low, high, binds, may_wrap) = self._analysis.scope, own.meet(earlier)
        if (fits := implies(binds, low <= high)) is True or self.result.errors:
            return
        check = CheckAndConvert(scope.facts, site.node.operation.name)
        check.may_assume = scope.shared.may_assume
        needs = f"elements of `{name}` from {own.low} to {own.high}"
        if earlier is not None:
            needs += f" that also suit the nodes before it, which take {earlier.low} to {earlier.high}"
        check.require(fits, "index-out-of-range", "{}", needs)
        self.result.assumptions += check.assumptions
        if may_wrap and (check.failed or check.requirements):
            self.result.undecided.append((site, f"it needs {needs}, and there may be none"))
            return
        self.result.errors += [Finding(each, site) for each in check.diagnostics]
        for each in check.requirements:
            self.add_requirement(RecordedRequirement(each, [site]))

    def _add_on_data(self, skip: RecordedSkip) -> None:
        skipped, site, facts = skip
        entry = OnData(site, skipped.needs, skipped.is_vague, bool(skipped.sizes))
        is_plain = skipped.operands and not skipped.sizes and not isinstance(site.node.operation.action, Control)
        way = Upstream.of(site, skipped.operands, self._analysis.data) if is_plain else None
        if way is None:
            self.result.unchecked.append(entry)
            return
        self.result.data_sites.add(site)
        worst = self._add_worst_cases(way, facts)
        if (found := element_range(way, facts)) is not None:
            self.result.limits += found.limits
            if (found.low, found.high) != way.input.dtype.limits:
                self._ranges.setdefault((way.source.name, found.low, found.high), []).append(entry)
                self._ways[entry] = way
            return
        enough = facts.given(all_of(way.holds_elements, *worst))
        if not worst or not self._is_proved_on_a_closer_look(skip, enough):
            self.result.unchecked.append(entry)

    def _add_worst_cases(self, way: Upstream, facts: Facts) -> list[Cond]:
        """Returns what they need of the sizes, if that is stated."""
        needed: list[Cond] = []
        runs = way.site.scope.runs
        is_on_sizes = runs is not None and on_inputs_only(runs)
        for when, check in worst_cases(way, facts):
            if not all(map(on_inputs_only, [*check.limits, *(each.cond for each in check.requirements)])):
                return []  # no report could state it
            errors = [each for each in check.diagnostics if each.is_error]
            stated = [(each.cond, each) for each in check.requirements] if not errors else [(False, errors[0])]
            for cond, source in stated:
                if facts.given(all_of(*needed)).proves(cond):
                    continue
                needed.append(cond)
                need = _WorstNeed(way.site, check, source)
                if runs is not None and is_on_sizes:
                    self._add_worst_need(when, implies(runs, cond), need)
                else:
                    self._in_branches.setdefault((when, cond), []).append(need)
        return needed if False not in needed and is_on_sizes else []

    def add_worst_cases_of_branches(self) -> None:
        """Which way the worst data takes is not known, so a need counts only if every way has it."""
        for (when, cond), needs in self._in_branches.items():
            if (runs := when_entered(self._analysis.scope, {need.site.scope for need in needs})) is not False:
                for need in needs:
                    self._add_worst_need(when, implies(runs, cond), need)

    def _add_worst_need(self, when: str, cond: Cond, need: _WorstNeed) -> None:
        site, check, source = need
        self.result.assumptions += check.assumptions
        self.result.limits += check.limits
        if isinstance(cond, Predicate):
            requirement = Requirement(cond, source.code, source.message, source.labels)
            self.result.on_worst_data.append(OnWorstData(when, RecordedRequirement(requirement, [site])))
        elif cond is False and isinstance(source, Diagnostic):
            self.result.failures.append((when, Finding(source, site)))

    def _add_on_sizes(self, sites: Iterable[Site], needs: str, cond: Predicate) -> None:
        is_on_data = self._analysis.data.reaches(cond.symbols)
        for site in sites:
            if is_on_data:
                self.result.unchecked.append(OnData(site, f"{needs} ({cond})", is_on_sizes=True))
            else:
                self._add_lost(site, needs, "a size", cond.symbols)

    def _add_lost(self, site: Site, needs: str, what: str, subjects: Iterable[Subject]) -> None:
        reason = f"it needs {needs}, and {what} there could not be worked out"
        if any(weight.is_lost for weight in self._analysis.graph.weights.values()):
            reason += "; some small constants are in a data file that could not be read"
        self.result.undecided.append((site, reason))
        self.result.lost.setdefault(site, list(subjects))

    def _is_proved_on_a_closer_look(self, skip: RecordedSkip, facts: Facts) -> bool:
        if skip.skipped.sizes or isinstance(skip.site.node.operation.action, Control):
            return False
        check = recheck(skip, facts)
        if check is None or check.failed or check.skipped or check.requirements or check.undecided:
            return False
        if not all(map(on_inputs_only, check.limits)):
            return False
        self.result.assumptions += check.assumptions
        self.result.limits += check.limits
        return True

    def _for_the_best_data(self, cond: Cond) -> Cond:
        """What the input sizes must meet for any data to meet `cond`: the top 5 of some of `n` need `n >= 5`."""
        if (always_fails := self._for_all_data(negate(cond))) is not None:
            return negate(always_fails)
        # Data that meets the whole meets its parts, so what each part needs on its own is needed too.
        if isinstance(cond, Junction):
            return (all_of if cond.is_all else any_of)(*map(self._for_the_best_data, cond.parts))
        if isinstance(cond, Compare) and cond.relation == "==":
            return all_of(self._for_the_best_data(cond.expr >= 0), self._for_the_best_data(cond.expr <= 0))
        return True

    def _for_all_data(self, cond: Cond) -> Cond | None:
        """That `cond` holds for each size that the data may give, stated on the input sizes."""
        bounds = self._analysis.scope.shared.upper_bounds
        stated: Cond | None = cond
        while stated is not None and not on_inputs_only(stated):
            newest = max(symbols_of(stated), key=lambda symbol: symbol.serial)
            stated = for_all(stated, newest, 0, bounds[newest]) if newest in bounds else None
        return stated
