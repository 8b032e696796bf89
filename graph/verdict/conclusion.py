"""Turns the raw outcome of inference into a verdict, findings and conditions."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator
from functools import cached_property, partial

import attrs

from ...abstract import AbstractTensor, Cond, Dim, Predicate, all_of, maximum, minimum
from ...abstract.symbolic.dims import input_sizes_in, term_order
from ...abstract.symbolic.predicates import Compare
from ...checks import LARGE_SIZE, Diagnostic, Facts, Location
from ...checks.prover.bounds import as_range
from ...checks.prover.search import find_sizes
from ..inference.analysis import Analysis
from ..inference.scope import Finding
from ..inference.setting import Setting
from .baked_sizes import baked_sizes
from .conditions import SimplifiedCondition, main_cases, simplify_conditions
from .conflicts import first_conflict, with_other_side
from .declarations import check_declarations
from .divisors import guarded
from .limits import simplify_limits
from .mixed_precision import with_precision_causes
from .origins import MAX_TRACED, OriginFinder
from .placing import node_name, placed
from .sorting import OnData, OnElements, sort_requirements
from .undecided import undecided_notes

FAILS_ON_DATA = "fails-on-some-data"


class Verdict(enum.StrEnum):
    VALID = "valid"  # works for all sizes
    CONDITIONAL = "conditional"  # for some
    INVALID = "invalid"  # for none
    UNDECIDED = "undecided"  # an operator or a proof is beyond us, and nothing else is an error
    UNREADABLE = "unreadable"


@attrs.frozen
class ReportedNode:
    """A node that imposes a condition, as a report names it."""

    value: str
    node: str | None
    op: str
    message: str  # "Concat needs equal sizes on axis 2"
    location: Location | None


@attrs.frozen
class Condition:
    """A requirement on the input sizes."""

    predicate: Predicate
    main_case: str  # without the cases in which a size of 1 happens to broadcast
    imposed_by: tuple[ReportedNode, ...]
    # Tracing them can cost more than inference did, and the text shows none. So this may be the way to find them.
    _origins: tuple[str, ...] | Callable[[], tuple[str, ...]] = attrs.field(eq=False, repr=False)
    when: str | None = None  # the data that it binds, if not all: "no element of input_ids is 1"
    main_predicate: Cond = attrs.field(kw_only=True, eq=False, repr=False)  # what `main_case` says

    @main_predicate.default
    def _exact_case(self) -> Cond:
        return self.predicate

    @cached_property
    def origins(self) -> tuple[str, ...]:
        """The values where the sizes that it binds were decided, most telling first."""
        return self._origins() if callable(self._origins) else self._origins

    @property
    def expr(self) -> str:
        return str(self.predicate)

    @property
    def statement(self) -> str:
        """The main case, and the data that it binds."""
        return f"{self.main_case} when {self.when}" if self.when else self.main_case

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(node.value for node in self.imposed_by))

    @property
    def imposers(self) -> tuple[ReportedNode, ...]:
        """The released name of `imposed_by`."""
        return self.imposed_by

    def __str__(self) -> str:
        return self.expr


@attrs.frozen
class ElementCondition:
    """The range in which each element of an input must lie, both ends included."""

    input: str
    min: Dim
    max: Dim
    values: tuple[str, ...]  # the first output of each node that imposes it

    def __str__(self) -> str:
        low, high = (f"({end})" if " " in str(end) else end for end in (self.min, self.max))
        return f"{self.input} in {low}..{high}"


@attrs.frozen
class Unchecked:
    """A requirement that rests on the data, and so cannot be checked without a run."""

    value: str  # the node's first output
    needs: str  # "indices that fit axis 0, of size 512"
    node: str | None
    op: str
    location: Location | None

    def __str__(self) -> str:
        return f"{self.op} `{self.value}` needs {self.needs}"


@attrs.frozen
class Conclusion:
    verdict: Verdict
    diagnostics: tuple[Diagnostic, ...] = ()
    conditions: tuple[Condition, ...] = ()
    assumptions: tuple[Predicate, ...] = ()
    unchecked: tuple[Unchecked, ...] = ()
    element_conditions: tuple[ElementCondition, ...] = ()
    element_needs: tuple[Unchecked, ...] = ()  # their nodes' requirements, for a report that cannot state the ranges

    @property
    def failure(self) -> Diagnostic | None:
        """The first reason why no sizes would do for all data."""
        is_invalid = self.verdict is Verdict.INVALID
        failing = (each for each in self.diagnostics if (each.is_error if is_invalid else each.code == FAILS_ON_DATA))
        return next(failing, None)


def conclude(analysis: Analysis) -> Conclusion:
    draft = _Draft(analysis)
    draft.find_conflicts()
    draft.find_untrue_declarations()
    draft.find_baked_sizes()
    draft.find_worst_cases()
    return draft.finish()


class _Draft:
    """A conclusion in the making. Its facts come in three stages, each of which includes the one before."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.ends = ends = sort_requirements(analysis)
        self.findings = [*analysis.log.findings, *ends.errors]
        self.requirements, self.unchecked, self.undecided = ends.conditions, ends.unchecked, ends.undecided

        self.under_premise = Facts().given(analysis.premise)
        under_rules_assumptions = self.under_premise.given(all_of(*ends.assumptions))
        simplified, further_assumptions = simplify_conditions(self.requirements, under_rules_assumptions)
        self.conditions = [condition for condition in simplified if not _is_large_limit(condition.cond)]
        self.large_limits = [condition.cond for condition in simplified if _is_large_limit(condition.cond)]
        self.limits = ends.limits
        self.assumptions = [*ends.assumptions, *further_assumptions]
        self.under_assumptions = under_rules_assumptions.given(all_of(*further_assumptions))
        # What is true of the sizes of a run that succeeds.
        self.success = all_of(analysis.premise, *self.assumptions, *(condition.cond for condition in self.conditions))
        self.under_conditions = self.under_assumptions.given(self.success)
        self.main_cases = main_cases(self.conditions, self.under_assumptions)
        self.worst_cases: list[tuple[str, SimplifiedCondition]] = []

    def find_conflicts(self) -> None:
        """Name the other side of each error that has one, and see whether any sizes meet all the conditions."""
        self.findings = [with_other_side(each, self.requirements, self.under_assumptions) for each in self.findings]
        if not self.conditions or any(finding.diagnostic.is_error for finding in self.findings):
            return
        nonempty = [size >= 1 for condition in self.conditions for size in input_sizes_in(condition.cond)]
        if find_sizes(all_of(self.success, *nonempty)) is not None:
            return
        if not self.under_assumptions.allows(all_of(*nonempty)):  # the premise itself wants an empty input
            nonempty = []
        if conflict := first_conflict(self.requirements, self.under_assumptions.given(all_of(*nonempty))):
            self.findings.append(conflict)
            self.assumptions += [each for each in nonempty if isinstance(each, Predicate)]
        elif find_sizes(self.success) is None:
            site = self.conditions[-1].sources[0].sites[0]
            self.undecided.append((site, "no sizes were found that meet all the conditions"))

    def find_untrue_declarations(self) -> None:
        for scope in self.analysis.log.scopes:
            self.findings += check_declarations(scope, self.under_conditions)
        for scope in self.analysis.log.dead:
            self.findings += check_declarations(scope, None)

    def find_baked_sizes(self) -> None:
        found = baked_sizes(self.analysis, self.conditions, self.main_cases, self.success)
        self.findings += [Finding(diagnostic, None) for diagnostic in found]

    def find_worst_cases(self) -> None:
        """What the worst data needs beyond the conditions. Where no sizes meet that, a note says so."""
        if any(finding.diagnostic.is_error for finding in self.findings):
            return
        failures = list(self.ends.failures)
        for when in dict.fromkeys(each.when for each in self.ends.on_worst_data):
            recorded = [each.recorded for each in self.ends.on_worst_data if each.when == when]
            recorded = [each for each in recorded if not self.under_conditions.proves(each.requirement.cond)]
            if refuted := [each for each in recorded if self.under_conditions.decide(each.requirement.cond) is False]:
                wanted = refuted[0].requirement
                failures.append(
                    (when, Finding(Diagnostic(wanted.code, wanted.message, wanted.labels), refuted[0].sites[0]))
                )
                continue
            simplified, assumed = simplify_conditions(recorded, self.under_assumptions)
            self.assumptions += assumed
            self.large_limits += [each.cond for each in simplified if _is_large_limit(each.cond)]
            self.worst_cases += [(when, each) for each in simplified if not _is_large_limit(each.cond)]
        for when, failure in failures:
            message = f"when {when}, {failure.diagnostic.message}"
            self.findings.append(Finding(Diagnostic(FAILS_ON_DATA, message, failure.diagnostic.labels), failure.site))

    def finish(self) -> Conclusion:
        finder = OriginFinder()
        diagnostics = self._diagnostics(finder)
        verdict = self._verdict(diagnostics)
        if verdict is Verdict.UNDECIDED and not any(map(explains_undecided, diagnostics)):
            notes = undecided_notes(self.analysis, self.undecided, self.ends.lost)
            diagnostics += [_presented(note, self.analysis) for note in notes]
        conditions = [
            _reported(*self._printable(condition, main_case), finder)
            for condition, main_case in zip(self.conditions, self.main_cases, strict=True)
        ]
        for when, condition in self.worst_cases:
            (main_case,) = main_cases([condition], self.under_assumptions)
            conditions.append(attrs.evolve(_reported(*self._printable(condition, main_case), finder), when=when))
        nonempty = _necessary(self.assumptions, self.under_premise)
        # A condition may rest on a limit, and so is no reason to leave that out.
        large_limits = simplify_limits(self.large_limits, self.under_conditions)
        limits = simplify_limits([*self.limits, *large_limits], self.under_assumptions)
        small = [guarded(each, self.under_assumptions) for each in limits]
        assumptions = (*self.analysis.setting.stated, *_signs_of_flags(self.analysis.setting), *nonempty, *small)
        ranges = _element_conditions(self.ends.on_elements, self.under_conditions)
        unchecked = _listed(self.unchecked, self.analysis)
        needs = _listed([each.need for each in self.ends.on_elements], self.analysis)
        return Conclusion(verdict, tuple(diagnostics), tuple(conditions), assumptions, unchecked, ranges, needs)

    def _printable(self, condition: SimplifiedCondition, main_case: Cond) -> tuple[SimplifiedCondition, Cond]:
        """The condition divides by 0 at no size, and its main case at none that the other conditions allow."""
        facts = self.under_assumptions
        if facts.can_evaluate(condition.cond):
            return condition, main_case
        others = all_of(*(each.cond for each in self.conditions if facts.can_evaluate(each.cond)))
        if isinstance(main_case, Predicate):
            main_case = guarded(main_case, facts.given(others))
        return attrs.evolve(condition, cond=guarded(condition.cond, facts, others)), main_case

    def _diagnostics(self, finder: OriginFinder) -> list[Diagnostic]:
        structural = [finding for graph in self.analysis.graph.walk() for finding in graph.findings]
        findings = with_precision_causes(self.findings, self.analysis, finder)
        traced = [placed(finding, finder) for finding in findings[:MAX_TRACED]]
        untraced = [placed(finding, None) for finding in findings[MAX_TRACED:]]
        return [_presented(each, self.analysis) for each in (*structural, *dict.fromkeys(traced + untraced))]

    def _verdict(self, diagnostics: list[Diagnostic]) -> Verdict:
        codes = {diagnostic.code for diagnostic in diagnostics if diagnostic.is_error}
        if codes - {"undecided-branch"}:  # that one stops a trace, but refutes no size
            return Verdict.INVALID
        # On the graph itself, and not on a node, it is the name at which a trace has ended.
        has_stopped = any(each.code == "unknown-operator" for each in self.analysis.graph.findings)
        is_too_new = any(each.code == "newer-ir-version" for each in diagnostics)
        if codes or has_stopped or is_too_new or self.undecided:
            return Verdict.UNDECIDED
        return Verdict.CONDITIONAL if self.conditions or self.worst_cases else Verdict.VALID


def explains_undecided(diagnostic: Diagnostic) -> bool:
    """Whether it needs no note beside it."""
    has_stopped = diagnostic.code == "undecided-branch" and diagnostic.is_error
    return has_stopped or diagnostic.code in ("unknown-operator", "internal-error", "newer-opset", "newer-ir-version")


def _is_large_limit(cond: Predicate) -> bool:
    """Whether it only keeps a size under a limit that no real input comes near."""
    bound = as_range(cond)
    return bound is not None and bound[1][0] == 0 and bound[1][1] >= LARGE_SIZE - 1


def _signs_of_flags(setting: Setting) -> list[Predicate]:
    """A symbol is at least 0, which of a signed flag is an assumption. `>=` would fold it away."""
    signed = (flag for flag in setting.flags if setting.limits_of(flag)[0] < 0 and flag not in setting.fixed)
    return [Compare(flag.dim, ">=") for flag in signed]


def _element_conditions(ranges: list[OnElements], facts: Facts) -> tuple[ElementCondition, ...]:
    """One for each input: what all its ranges have in common."""
    conditions = []
    for name in dict.fromkeys(each.input for each in ranges):
        own = [each for each in ranges if each.input == name]
        low, high = maximum(*(each.low for each in own)), minimum(*(each.high for each in own))
        values = tuple(dict.fromkeys(each.need.site.node.value for each in own))
        conditions.append(ElementCondition(name, facts.simplify(low), facts.simplify(high), values))
    return tuple(conditions)


def _listed(unchecked: list[OnData], analysis: Analysis) -> tuple[Unchecked, ...]:
    """Each once. What the signature says of a node is left out if its rule has said something more exact."""
    with_details = {entry.site for entry in unchecked if not entry.is_vague}
    listed = []
    for site, needs, is_vague, _ in unchecked:
        if not (is_vague and site in with_details):
            node = site.node
            text = analysis.present_text(needs)
            listed.append(Unchecked(node.value, text, node_name(site), node.operation.name, node.location))
    return tuple(dict.fromkeys(listed))


def _reported(condition: SimplifiedCondition, main_case: Cond, finder: OriginFinder) -> Condition:
    nodes = []
    for source in condition.sources:
        for site in source.sites:
            node, message = site.node, source.requirement.message
            nodes.append(ReportedNode(node.value, node_name(site), node.operation.name, message, node.location))
    first = condition.sources[0]
    origins = partial(finder.origins, first.sites[0], first.requirement.labels)
    return Condition(condition.cond, str(main_case), tuple(nodes), origins, main_predicate=main_case)


def _necessary(assumptions: list[Predicate], facts: Facts) -> Iterator[Predicate]:
    for assumption in sorted(set(assumptions), key=term_order):
        if not facts.proves(assumption):
            yield guarded(assumption, facts)
            facts = facts.given(assumption)


def _presented(diagnostic: Diagnostic, analysis: Analysis) -> Diagnostic:
    """With the short names that the outputs have for sizes that the data decides."""
    labels = (
        attrs.evolve(each, abstract=analysis.present(each.abstract))
        if isinstance(each.abstract, AbstractTensor) and each.abstract.waits_on_data
        else each
        for each in diagnostic.labels
    )
    return attrs.evolve(diagnostic, message=analysis.present_text(diagnostic.message), labels=tuple(labels))
