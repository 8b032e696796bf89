"""Runs a control node's graph under facts of its own, and states what it found in the outer graph's terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import attrs

from ...abstract import (
    UNKNOWN,
    Abstract,
    AbstractTensor,
    Cond,
    Expr,
    Predicate,
    ne,
    negate,
    on_inputs_only,
)
from ...checks import AbortRule, CheckAndConvert, Diagnostic, Facts, Severity, Skipped
from ..ir import Branch, Graph
from .region_types import ONE_IS_OPTIONAL
from .scope import MAX_INNER_NODES, Finding, Log, RecordedRequirement, RecordedSkip, Scope, Site

_COST_OF_A_SCOPE = 25  # in nodes

# Runtimes find these when they load a model, so they are errors even in a branch that never runs.
_STATIC_CODES = frozenset(
    {"dtype-mismatch", "unsupported-dtype", "attribute-type", "argument-kind", "malformed", "recursive-function"}
)
# So are these, where reading the node has found them.
_STATIC_ON_READING = frozenset({"arity", "unknown-operator"})
# So are these, but only once the runtime has pruned the branches that it can tell are never taken.
_AFTER_PRUNING = frozenset({"target-kernel", "target-load"})
# These say that the check has failed, and not the model.
_NO_FAULTS = frozenset({"undecided-branch", "internal-error"})


def run_region(
    graph: Graph,
    inputs: Sequence[Abstract | None],
    facts: Facts,
    site: Site,
    log: Log | None = None,
    *,
    limits_inputs_only: bool = False,
) -> Scope:
    """Infer `graph`. Without `log` its findings stay apart, until `adopt` takes them."""
    outer = site.scope
    outer.shared.inner_nodes += len(graph.nodes) + _COST_OF_A_SCOPE
    if outer.shared.inner_nodes > MAX_INNER_NODES:
        raise AbortRule
    scope = outer.region(graph, facts, log or Log(), site)
    scope.limits_inputs_only |= limits_inputs_only
    if log is not None:  # it runs whenever the caller does, so what either proves holds for both
        scope.memo = outer.memo
    scope.values |= {name: outer.values.get(name, UNKNOWN) for name in graph.captures}
    for name, weight in graph.weights.items():
        scope.define(name, weight.abstract)
    for index, name in enumerate(graph.inputs):
        scope.define(name, inputs[index] if index < len(inputs) else None)
    scope.run(graph.nodes)
    return scope


def results_of(scope: Scope) -> list[Abstract]:
    return [scope.values.get(name) or UNKNOWN for name in scope.graph.outputs]


def size_errors(scope: Scope) -> list[Finding]:
    """The errors that strike only if the region runs."""
    return [each for each in scope.log.findings if each.diagnostic.is_error and not _is_static(each, scope)]


def _is_static(finding: Finding, scope: Scope) -> bool:
    """Whether it stands as it is, wherever in the region it was found."""
    code = finding.diagnostic.code
    action = scope.caller and scope.caller.node.operation.action
    if isinstance(action, Branch) and not action.is_typed:
        return code in _NO_FAULTS
    if code in _STATIC_ON_READING and finding.site is not None:
        return any(each.code == code and each.is_error for each in finding.site.node.operation.findings)
    return code in _STATIC_CODES or code in _AFTER_PRUNING


def adopt_dead(scope: Scope, site: Site) -> None:
    """Take what counts from a region that never runs."""
    log = site.scope.log
    log.dead += [*scope.log.scopes, *scope.log.dead]
    log.undecided += [(inner, reason) for inner, reason in scope.log.undecided if reason == ONE_IS_OPTIONAL]
    for finding in (each for each in scope.log.findings if _is_static(each, scope)):
        if finding.diagnostic.code in _AFTER_PRUNING:
            finding = attrs.evolve(finding, diagnostic=attrs.evolve(finding.diagnostic, severity=Severity.WARNING))
            log.undecided.append((site, "the runtime refuses a graph of it, unless it sees that this never runs"))
        log.findings.append(finding)


class Restated(NamedTuple):
    """What a requirement inside a region demands of the sizes outside it."""

    cond: Cond
    is_whole: bool = True  # if not, `cond` is needed, but may not be enough


NOTHING_SURE = Restated(True, is_whole=False)


def adopt(
    scope: Scope, site: Site, check: CheckAndConvert, runs: Cond | None, restate: Callable[[Predicate], Restated]
) -> None:
    """Take a region's findings and requirements into the outer log.

    `runs` is when the region runs, or None if that is not known. A requirement that `restate` cannot give whole is
    recorded as skipped too, so none is dropped here.
    """
    inner, log = scope.log, site.scope.log
    site.scope.inner.setdefault(site.node, []).append(scope)
    scope.guard = runs
    log.scopes += inner.scopes
    log.dead += inner.dead
    log.undecided += inner.undecided
    log.skipped += inner.skipped
    log.limits += inner.limits
    for assumption in inner.assumptions:
        check.assume_positive(assumption)
    for finding in inner.findings:
        _adopt_finding(finding, site, check, True if _is_static(finding, scope) else runs)
    for recorded in inner.conditions:
        wanted, outer = recorded.requirement, restate(recorded.requirement.cond)
        if not _impose(check, log, outer.cond, wanted.code, wanted.message, recorded.sites, recorded):
            failure = Diagnostic(wanted.code, f"{wanted.message}, which fails on some iteration", wanted.labels)
            clash = outer.cond if isinstance(outer.cond, Predicate) else None
            log.findings.append(Finding(failure, recorded.sites[0], clash))
        elif not outer.is_whole and on_inputs_only(wanted.cond):
            log.undecided.append((recorded.sites[0], f"whether `{wanted.cond}` is needed is not known"))
        elif not outer.is_whole:
            sizes = frozenset(symbol for symbol in wanted.cond.symbols if not symbol.is_input)
            skipped = Skipped(f"{wanted.needs}, each time that it runs", sizes=sizes)
            log.skipped += [RecordedSkip(skipped, inner_site, scope.facts) for inner_site in recorded.sites]


def _adopt_finding(finding: Finding, site: Site, check: CheckAndConvert, runs: Cond | None) -> None:
    """An error in a region is the requirement that the region does not run."""
    diagnostic, log = finding.diagnostic, site.scope.log
    if not diagnostic.is_error or runs is True or finding.site is None:
        log.findings.append(finding)
    elif runs is None:
        note = f"this fails whenever {site.node.operation.name} runs it"
        log.findings.append(Finding(attrs.evolve(diagnostic, severity=Severity.WARNING, help=note), finding.site))
        log.undecided.append((site, "one of its graphs always fails"))
    elif not _impose(check, log, negate(runs), diagnostic.code, diagnostic.message, [finding.site]):
        log.findings.append(finding)


def _impose(
    check: CheckAndConvert,
    log: Log,
    cond: Cond,
    code: str,
    message: str,
    sites: list[Site],
    source: RecordedRequirement | None = None,
) -> bool:
    """State `cond` on behalf of inner nodes, and return False if it is refuted."""
    trial = check.supposing(True)
    holds = trial.require(cond, code, "")
    for assumption in trial.assumptions:
        check.assume_positive(assumption)
    for requirement in trial.requirements:
        labels = source.requirement.labels if source else ()
        log.conditions.append(RecordedRequirement(attrs.evolve(requirement, message=message, labels=labels), sites))
        check.facts = check.facts.given(requirement.cond)
    return holds


def truth_of(check: CheckAndConvert, flag: Abstract | None) -> Cond | None:
    """The condition that a one-element bool tensor holds; None if the data decides it, and True if it is left out."""
    if flag is None:
        return True
    if not isinstance(flag, AbstractTensor) or not check.single(flag):
        return None
    item = flag.elements[0] if flag.elements else None
    return ne(item, 0) if isinstance(item, int | Expr) else None
