"""Turns the raw outcome of inference into a verdict, findings and conditions."""

from __future__ import annotations

import enum
from collections.abc import Iterator, Sequence

import attrs

from ..abstract import AbstractTensor, Cond, Predicate, SymbolKind, all_of, is_nameable, negate
from ..abstract.dims import term_order
from ..checks import Diagnostic, Facts, Location
from ..checks.bounds import as_range
from ..checks.search import find_sizes
from .analysis import Analysis
from .control import Call
from .declarations import check_declarations
from .origins import OriginFinder
from .provenance import lost_sizes
from .scope import Finding, Imposed, Site
from .tidying import Stated, main_cases, reduced, tidy, tidy_limits

_MAX_TRACED = 100  # findings; a model with more has one fault in many places
_MAX_DOUBTS = 5


class Verdict(enum.StrEnum):
    VALID = "valid"  # works for all sizes
    CONDITIONAL = "conditional"  # for some
    INVALID = "invalid"  # for none
    UNDECIDED = "undecided"  # an operator or a proof is beyond us, and nothing else is an error
    UNREADABLE = "unreadable"


@attrs.frozen
class Imposer:
    """A node that imposes a condition."""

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
    imposers: tuple[Imposer, ...]
    origins: tuple[str, ...]

    @property
    def expr(self) -> str:
        return str(self.predicate)

    @property
    def values(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.value for each in self.imposers))

    def __str__(self) -> str:
        return self.expr


@attrs.frozen
class Conclusion:
    verdict: Verdict
    diagnostics: tuple[Diagnostic, ...] = ()
    conditions: tuple[Condition, ...] = ()
    assumptions: tuple[Predicate, ...] = ()


def conclude(analysis: Analysis) -> Conclusion:
    log, finder = analysis.log, OriginFinder()
    given = Facts().given(analysis.premise)
    known = given.given(all_of(*log.assumptions))
    on_inputs = [each for each in log.conditions if is_nameable(each.requirement.cond)]
    stated, assumed = tidy(on_inputs, known)
    known = known.given(all_of(*assumed))
    whole = all_of(analysis.premise, *log.assumptions, *assumed, *(each.cond for each in stated))
    working = known.given(whole)

    findings = [_with_other_side(each, on_inputs, known) for each in log.findings]
    doubts = [*log.doubts, *_lost_doubts(analysis)]
    if stated and not any(each.diagnostic.is_error for each in findings):
        nonempty = [symbol.dim >= 1 for each in stated for symbol in each.cond.symbols]
        if find_sizes(all_of(whole, *nonempty)) is None:
            if conflict := _first_conflict(on_inputs, known.given(all_of(*nonempty))):
                findings.append(conflict)
                assumed += [each for each in nonempty if isinstance(each, Predicate)]
            elif find_sizes(whole) is None:
                doubts.append((stated[-1].sources[0].sites[0], "no sizes were found that meet all the conditions"))
    for scope in log.scopes:
        findings += check_declarations(scope, working)
    mains = main_cases(stated, known)
    findings += [found for each, main in zip(stated, mains, strict=True) for found in _baked_size(analysis, each, main)]

    diagnostics = [each for graph in analysis.graph.walk() for each in graph.findings]
    diagnostics += dict.fromkeys(_placed(each, finder if i < _MAX_TRACED else None) for i, each in enumerate(findings))
    diagnostics = [_presented(each, analysis) for each in diagnostics]
    errors = [each for each in diagnostics if each.is_error]
    if any(each.code != "undecided-branch" for each in errors):  # that one stops a trace, but refutes no size
        verdict = Verdict.INVALID
    elif doubts or errors:
        verdict = Verdict.UNDECIDED
        diagnostics += _doubt_notes(doubts, diagnostics)
    else:
        verdict = Verdict.CONDITIONAL if stated else Verdict.VALID
    conditions = (_condition(each, main, finder) for each, main in zip(stated, mains, strict=True))
    assumptions = [*_necessary([*log.assumptions, *assumed], given), *tidy_limits(log.limits, working)]
    return Conclusion(verdict, tuple(diagnostics), tuple(conditions), tuple(assumptions))


def _necessary(assumptions: list[Predicate], facts: Facts) -> Iterator[Predicate]:
    for assumption in sorted(set(assumptions), key=term_order):
        if not facts.proves(assumption):
            facts = facts.given(assumption)
            yield assumption


def _lost_doubts(analysis: Analysis) -> Iterator[tuple[Site, str]]:
    """Requirements on sizes that the data decides are set aside. Those on sizes that were lost are not."""
    lost, sites = lost_sizes(analysis.log)
    is_incomplete = bool(lost or sites) and any(weight.is_lost for weight in analysis.graph.weights.values())
    hint = "; some small constants are in a data file that could not be read" if is_incomplete else ""
    yield from ((site, f"a value that it depends on could not be worked out{hint}") for site in sites)
    for each in analysis.log.conditions:
        kinds = {SymbolKind.UNKNOWN if symbol in lost else symbol.kind for symbol in each.requirement.cond.symbols}
        if SymbolKind.UNKNOWN in kinds and SymbolKind.DATA not in kinds:
            yield each.sites[0], f"{each.requirement.message}, and a size there is unknown{hint}"


def _doubt_notes(doubts: list[tuple[Site, str]], diagnostics: list[Diagnostic]) -> Iterator[Diagnostic]:
    """Why the verdict is undecided, unless a warning says so already: later doubts mostly follow from the first."""
    if not any(each.code in ("unknown-operator", "internal-error", "undecided-branch") for each in diagnostics):
        for site, reason in list({site.node: (site, reason) for site, reason in doubts}.values())[:_MAX_DOUBTS]:
            message = f"cannot tell whether {site.node.operation.name} works: {reason}"
            yield _placed(Finding(Diagnostic("undecided", message), site), None)


def _with_other_side(finding: Finding, conditions: Sequence[Imposed], known: Facts) -> Finding:
    """An error that is one only because of earlier conditions, restated to name them."""
    if finding.clash is None or not conditions or known.proves(refuted := negate(finding.clash)):
        return finding

    def suffice(chosen: Sequence[Imposed]) -> bool:
        return known.given(all_of(*(each.requirement.cond for each in chosen))).proves(refuted)

    others = next(([each] for each in conditions if suffice([each])), None)
    if others is None:
        if not suffice(others := list(conditions)):
            return finding
        for each in conditions:
            others = fewer if suffice(fewer := [other for other in others if other is not each]) else others
    sides = " and ".join(f"{_title(each.sites[0])} needs {each.requirement.cond}" for each in others)
    message = f"{finding.diagnostic.message}: it needs {reduced(finding.clash, known)}, but {sides}"
    values = tuple(each.sites[0].node.value for each in others)
    return Finding(
        attrs.evolve(finding.diagnostic, code="conflicting-conditions", message=message, origins=values), finding.site
    )


def _first_conflict(conditions: Sequence[Imposed], known: Facts) -> Finding | None:
    """The first condition that assumptions taken after it turn out to refute."""
    facts = known
    for index, each in enumerate(conditions):
        wanted = each.requirement
        if facts.proves(negate(wanted.cond)):
            diagnostic = Diagnostic(wanted.code, f"{wanted.message}, which only an empty input allows", wanted.labels)
            return _with_other_side(Finding(diagnostic, each.sites[0], wanted.cond), conditions[:index], known)
        facts = facts.given(wanted.cond)
    return None


def _baked_size(analysis: Analysis, stated: Stated, main: Cond) -> Iterator[Finding]:
    bound = as_range(main)
    if bound is not None and bound[1][0] == bound[1][1]:
        source = stated.sources[0]
        name, site = analysis.graph.symbols.get(bound[0].name, bound[0].name), source.sites[0]
        message = f"`{name}` is declared dynamic, but {site.node.operation.name} works only where {main}"
        message += "" if main is stated.cond else ", or where a size happens to broadcast"
        advice = "compute this size from the input's shape before export, or declare the axis as fixed"
        yield Finding(Diagnostic("baked-size", message, source.requirement.labels, help=advice), site)


def _node_name(site: Site) -> str | None:
    """Its own name, after those of the function calls that lead to it."""
    name, caller = site.node.name, site.scope.caller
    while caller is not None:
        if isinstance(caller.node.operation.action, Call):
            name = f"{caller.node.name or caller.node.operation.name} > {name or site.node.value}"
        caller = caller.scope.caller
    return name or None


def _title(site: Site) -> str:
    return f"{site.node.operation.name} `{_node_name(site) or site.node.value}`"


def _placed(finding: Finding, finder: OriginFinder | None) -> Diagnostic:
    """The diagnostic in the graph's own names, with its origins if there is a finder."""
    diagnostic, site = finding.diagnostic, finding.site
    if site is None:
        return diagnostic
    node = site.node
    labels = tuple(
        attrs.evolve(label, name=node.inputs[label.input], chain=finder.chain(site, label) if finder else ())
        for label in diagnostic.labels
        if label.input < len(node.inputs)
    )
    return attrs.evolve(
        diagnostic,
        labels=labels,
        node=_node_name(site),
        op=node.operation.name,
        value=diagnostic.value or node.value,
        origins=tuple(dict.fromkeys(diagnostic.origins + (finder.origins(site, labels) if finder else ()))),
        location=diagnostic.location or node.location,
    )


def _presented(diagnostic: Diagnostic, analysis: Analysis) -> Diagnostic:
    """With the short names that the outputs have for sizes that the data decides."""
    labels = (
        attrs.evolve(each, abstract=analysis.present(each.abstract))
        if isinstance(each.abstract, AbstractTensor) and each.abstract.waits_on_data
        else each
        for each in diagnostic.labels
    )
    return attrs.evolve(diagnostic, labels=tuple(labels))


def _condition(stated: Stated, main: Cond, finder: OriginFinder) -> Condition:
    imposers = tuple(
        Imposer(
            site.node.value, _node_name(site), site.node.operation.name, source.requirement.message, site.node.location
        )
        for source in stated.sources
        for site in source.sites
    )
    first = stated.sources[0]
    return Condition(stated.cond, str(main), imposers, finder.origins(first.sites[0], first.requirement.labels))
