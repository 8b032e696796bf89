"""Inference through calls and branches."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from ...abstract import (
    UNKNOWN,
    Abstract,
    AbstractOptional,
    AbstractTensor,
    Cond,
    Predicate,
    implies,
    negate,
    unknown_dtype,
)
from ...checks import CheckAndConvert
from ..ir import Branch, Call
from .cases import joined
from .region_types import doubt_if_one_is_optional, require_same_type, require_tensors
from .regions import NOTHING_SURE, Restated, adopt, adopt_dead, results_of, run_region, size_errors, truth_of
from .scope import Finding, Scope, Site, infer_control


@infer_control.register
def infer_call(call: Call, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site) -> list[Abstract]:
    scope = run_region(call.body, operands, check.facts, site, site.scope.log)
    site.scope.inner[site.node] = [scope]
    check.facts = scope.facts
    return results_of(scope)


@infer_control.register
def infer_branch(
    branch: Branch, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site
) -> list[Abstract]:
    if branch.is_typed:
        require_tensors(check, "its condition", operands)
    test = truth_of(check, operands[0])
    decided = None if test is None else check.decide(test)
    if decided is not None:
        live, dead = branch.graphs if decided else branch.graphs[::-1]
        if not branch.is_typed:
            return infer_call(Call(live), check, (), site)
        unused = run_region(dead, (), check.facts, site)
        adopt_dead(unused, site)
        results = infer_call(Call(live), check, (), site)
        for pair in zip(results, results_of(unused), strict=True):
            _check_results(check, branch, *pair)
        return results
    if isinstance(test, Predicate):
        site.scope.shared.branch_tests.append(test)
    guards: tuple[Cond | None, Cond | None] = (None, None) if test is None else (test, negate(test))
    then, otherwise = scopes = [
        run_region(graph, (), check.facts if guard is None else check.facts.given(guard), site)
        for graph, guard in zip(branch.graphs, guards, strict=True)
    ]
    ranks = [[each.rank for each in results_of(scope) if isinstance(each, AbstractTensor)] for scope in scopes]
    # A guard for empty inputs should not cost every other input its rank.
    if ranks[0] != ranks[1] and any(guard is not None and check.prove_or_assume(guard) for guard in guards):
        return infer_branch(branch, check, operands, site)
    both_fail = all(map(size_errors, scopes))
    if not branch.is_typed:
        _tidy_paths(then, otherwise, is_on_sizes=test is not None)
    for scope, other, guard in zip(scopes, scopes[::-1], guards, strict=True):
        adopt(scope, site, check, both_fail or guard, partial(_restated, branch, guard, other))
    if both_fail and not branch.is_typed:
        return [UNKNOWN] * len(branch.then.outputs) if ranks[0] != ranks[1] else results_of(then)
    if bool(size_errors(then)) != bool(size_errors(otherwise)):  # a run that succeeds took the other one
        return results_of(otherwise if size_errors(then) else then)
    pairs = list(zip(*map(results_of, scopes), strict=True))
    facts = then.facts, otherwise.facts
    if not branch.is_typed:
        return [_joined_paths(partial(joined, check, test, facts), *pair) for pair in pairs]
    for pair in pairs:
        _check_results(check, branch, *pair)
    return [joined(check, test, facts, *pair) for pair in pairs]


def _check_results(check: CheckAndConvert, branch: Branch, a: Abstract, b: Abstract) -> None:
    require_same_type(check, "branches that give the same dtypes", a, b)
    doubt_if_one_is_optional(check, a, b)
    check.require(not isinstance(a, branch.cannot_give), "argument-kind", "a newer opset to give {}", a)


def _tidy_paths(then: Scope, otherwise: Scope, *, is_on_sizes: bool) -> None:
    """Both paths of a Python function hold the code after the test. What is found in that is said once."""

    def place(finding: Finding) -> object:
        node = finding.site and finding.site.node
        return finding.diagnostic.code, node and (node.location, node.name, node.operation.name)

    for scope in then, otherwise:
        if is_on_sizes and size_errors(scope):  # no sizes may take this path, so nothing more is asked of them
            log = scope.log
            del log.undecided[:], log.skipped[:], log.conditions[:], log.limits[:]
            log.findings[:] = size_errors(scope)
    found = set(map(place, then.log.findings))
    otherwise.log.findings[:] = [each for each in otherwise.log.findings if place(each) not in found]


def _joined_paths(join: Callable[[Abstract, Abstract], Abstract], a: Abstract, b: Abstract) -> Abstract:
    """The paths of a Python function may differ in the dtype of a result, and in whether they give it at all."""
    if isinstance(a, AbstractOptional) or isinstance(b, AbstractOptional):
        given = [x.content if isinstance(x, AbstractOptional) else x for x in (a, b) if not _is_absent(x)]
        if not given:
            return a
        return AbstractOptional(_joined_paths(join, *given) if given[1:] else given[0], None)
    if isinstance(a, AbstractTensor) and isinstance(b, AbstractTensor) and a.dtype is not b.dtype:
        a, b = AbstractTensor(a.shape, unknown_dtype), AbstractTensor(b.shape, unknown_dtype)
    return join(a, b)


def _is_absent(value: Abstract) -> bool:
    return isinstance(value, AbstractOptional) and value.present is False


def _restated(branch: Branch, guard: Cond | None, other: Scope, cond: Predicate) -> Restated:
    if guard is not None:
        is_common = not branch.is_typed and other.facts.proves(cond)
        return Restated(cond if is_common else implies(guard, cond))
    # Either branch may run, so only what both need is surely needed.
    return Restated(cond) if size_errors(other) or other.facts.proves(cond) else NOTHING_SURE
