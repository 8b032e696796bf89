"""Inference through calls and branches."""

from __future__ import annotations

from collections.abc import Sequence

from ...abstract import (
    Abstract,
    AbstractTensor,
    Cond,
    Predicate,
    implies,
    negate,
)
from ...checks import CheckAndConvert
from ..ir import Branch, Call
from .cases import joined
from .regions import (
    NOTHING_SURE,
    Restated,
    adopt,
    adopt_dead,
    require_same_type,
    results_of,
    run_region,
    size_errors,
    truth_of,
)
from .scope import Scope, Site, infer_control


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
    test = truth_of(check, operands[0])
    decided = None if test is None else check.decide(test)
    if decided is not None:
        live, dead = branch.graphs if decided else branch.graphs[::-1]
        unused = run_region(dead, (), check.facts, site)
        adopt_dead(unused, site)
        results = infer_call(Call(live), check, (), site)
        for pair in zip(results, results_of(unused), strict=True):
            require_same_type(check, "branches that give the same dtypes", *pair)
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
    for scope, other, guard in zip(scopes, scopes[::-1], guards, strict=True):
        adopt(scope, site, check, both_fail or guard, lambda cond: _restated(cond, guard, other))  # noqa: B023
    if bool(size_errors(then)) != bool(size_errors(otherwise)):  # a run that succeeds took the other one
        return results_of(otherwise if size_errors(then) else then)
    pairs = list(zip(*map(results_of, scopes), strict=True))
    for pair in pairs:
        require_same_type(check, "branches that give the same dtypes", *pair)
    return [joined(check, test, (then.facts, otherwise.facts), *pair) for pair in pairs]


def _restated(cond: Predicate, guard: Cond | None, other: Scope) -> Restated:
    if guard is not None:
        return Restated(implies(guard, cond))
    # Either branch may run, so only what both need is surely needed.
    return Restated(cond) if size_errors(other) or other.facts.proves(cond) else NOTHING_SURE
