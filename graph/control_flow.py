"""Inference through calls and branches, and the way in to that through loops."""

from __future__ import annotations

from collections.abc import Sequence

from ..abstract import (
    UNKNOWN,
    Abstract,
    AbstractOptional,
    AbstractTensor,
    Cond,
    Dim,
    Predicate,
    eq,
    implies,
    negate,
    select,
)
from ..checks import CheckAndConvert, Unknowable, simplest
from .control import Branch, Call, Loop, MapSequence, Scan
from .loops import infer_loop, infer_map, infer_scan
from .model import Control
from .regions import (
    MAX_INNER_NODES,
    adopt,
    adopt_dead,
    require_same_type,
    results_of,
    run_region,
    size_errors,
    truth_of,
)
from .scope import Scope, Site
from .slots import Slot, from_slots, paired_slots


def infer_control(
    action: Control, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site
) -> Sequence[Abstract]:
    try:
        match action:
            case Call():
                return _infer_call(action, check, operands, site)
            case Branch():
                return _infer_branch(action, check, operands[0], site)
            case Loop():
                return infer_loop(action, check, operands, site)
            case Scan():
                return infer_scan(action, check, operands, site)
            case MapSequence():
                return infer_map(action, check, operands, site)
    except Unknowable:
        if site.scope.budget[0] > MAX_INNER_NODES:
            check.cannot_check(f"its graphs expand to more than {MAX_INNER_NODES:,} nodes, which is the limit")
        check.cannot_check("an input is unknown")
    return ()


def _infer_call(call: Call, check: CheckAndConvert, operands: Sequence[Abstract | None], site: Site) -> list[Abstract]:
    scope = run_region(call.body, operands, check.facts, site, site.scope.log)
    site.scope.inner[site.node] = [scope]
    check.facts = scope.facts
    return results_of(scope)


def _infer_branch(branch: Branch, check: CheckAndConvert, flag: Abstract | None, site: Site) -> list[Abstract]:
    test = truth_of(check, flag)
    decided = None if test is None else check.decide(test)
    if decided is not None:
        live, dead = branch.graphs if decided else branch.graphs[::-1]
        unused = run_region(dead, (), check.facts, site)
        adopt_dead(unused, site)
        results = _infer_call(Call(live), check, (), site)
        for pair in zip(results, results_of(unused), strict=True):
            require_same_type(check, "branches that give the same dtypes", *pair)
        return results
    guards: tuple[Cond | None, Cond | None] = (None, None) if test is None else (test, negate(test))
    then, otherwise = scopes = [
        run_region(graph, (), check.facts if guard is None else check.facts.given(guard), site)
        for graph, guard in zip(branch.graphs, guards, strict=True)
    ]
    ranks = [[each.rank for each in results_of(scope) if isinstance(each, AbstractTensor)] for scope in scopes]
    # A guard for empty inputs should not cost every other input its rank.
    if ranks[0] != ranks[1] and any(guard is not None and check.holds(guard) for guard in guards):
        return _infer_branch(branch, check, flag, site)
    both_fail = all(map(size_errors, scopes))
    for scope, other, guard in zip(scopes, scopes[::-1], guards, strict=True):
        adopt(scope, site, check, both_fail or guard, lambda cond: _restated(cond, guard, other))  # noqa: B023
    if bool(size_errors(then)) != bool(size_errors(otherwise)):  # a run that succeeds took the other one
        return results_of(otherwise if size_errors(then) else then)
    return [_joined(check, test, (then, otherwise), *pair) for pair in zip(*map(results_of, scopes), strict=True)]


def _restated(cond: Predicate, guard: Cond | None, other: Scope) -> Cond | None:
    if guard is not None:
        return implies(guard, cond)
    # The data may choose either branch, so only what both need is surely needed.
    return cond if size_errors(other) or other.facts.proves(cond) else None


def _joined(
    check: CheckAndConvert, test: Cond | None, scopes: tuple[Scope, Scope], a: Abstract, b: Abstract
) -> Abstract:
    require_same_type(check, "branches that give the same dtypes", a, b)
    if a == b:
        return a
    if isinstance(a, AbstractOptional) != isinstance(b, AbstractOptional):
        a, b = (each if isinstance(each, AbstractOptional) else AbstractOptional(each, True) for each in (a, b))
    if type(a) is not type(b) or UNKNOWN in (a, b):
        return UNKNOWN
    slots: dict[Slot, Dim] = {}
    for slot, (first, second) in paired_slots(a, b).items():
        # One branch's size serves for both if the other's facts make them equal.
        serving = [
            dim for dim, scope in zip((second, first), scopes, strict=True) if scope.facts.proves(eq(first, second))
        ]
        if serving:
            slots[slot] = simplest(*serving)
        elif test is not None:
            slots[slot] = select(test, first, second)
    return from_slots(a, slots, check.data_size if test is None else check.unknown_size)
