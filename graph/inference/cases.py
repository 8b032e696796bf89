"""Values whose rank depends on the input sizes, as after PyTorch's `squeeze`, and the nodes that read them.

Such a node is inferred once for each case. One usually fails, which makes the other's guard a condition.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest
from typing import TypeVar

import attrs

from ...abstract import (
    UNKNOWN,
    Abstract,
    AbstractTensor,
    Cond,
    Dim,
    Predicate,
    Span,
    eq,
    implies,
    negate,
    on_inputs_only,
    select,
)
from ...abstract.lattice import join
from ...checks import CheckAndConvert, Diagnostic, Facts, Requirement, simplest
from ...primitives.propagation.ranges import span_of
from ..ir import Rule

_MAX_SPLITS = 3  # of one node, which is so inferred up to eight times

A = TypeVar("A", bound="Abstract | None")


@attrs.frozen(repr=False, cache_hash=True)
class TwoCases(AbstractTensor):
    """One tensor where `test` holds, and another elsewhere. To other code it is what the two have in common."""

    test: Predicate = attrs.field(kw_only=True)
    then: AbstractTensor = attrs.field(kw_only=True)
    otherwise: AbstractTensor = attrs.field(kw_only=True)


def resolved(value: A, facts: Facts) -> A | AbstractTensor:
    """The case that the facts leave, if they leave one."""
    if isinstance(value, TwoCases) and (holds := facts.decide(value.test)) is not None:
        return resolved(value.then if holds else value.otherwise, facts)
    return value


def joined(check: CheckAndConvert, test: Cond | None, facts: Sequence[Facts], a: Abstract, b: Abstract) -> Abstract:
    """`a` where `test` holds and else `b`, each inferred under its own facts. With no test, the data chooses."""

    def merge(first: Dim, second: Dim) -> Dim | None:
        # One case's size serves for both if the other's facts make them equal.
        candidates = zip((second, first), facts, strict=True)
        if serving := [dim for dim, known in candidates if known.proves(eq(first, second))]:
            return simplest(*serving)
        return None if test is None else select(test, first, second)

    one, other = (x.bare() if isinstance(x, TwoCases) and type(a) is not type(b) else x for x in (a, b))
    both = join(one, other, check.data_size if test is None else check.unknown_size, merge)
    if (both is a and other is b) or not isinstance(test, Predicate):
        return both
    if not (isinstance(a, AbstractTensor) and isinstance(b, AbstractTensor) and isinstance(both, AbstractTensor)):
        return both
    loses_elements = both.elements is None and a.elements is not None and b.elements is not None
    has_cases = isinstance(a, TwoCases) or isinstance(b, TwoCases)
    if (a.rank != b.rank or loses_elements or has_cases) and on_inputs_only(test):
        return TwoCases(both.shape, both.dtype, test=test, then=a, otherwise=b)
    left, right = span_of(a), span_of(b)
    if both.elements is None and left and right and left.attained and right.attained:
        return both.within(Span(select(test, left.low, right.low), select(test, left.high, right.high), True))
    return both


def infer_cases(
    rule: Rule, check: CheckAndConvert, inputs: Sequence[Abstract | None], splits: int = _MAX_SPLITS
) -> Sequence[Abstract]:
    """The results of `rule`, with each requirement stated for the case that has it."""
    inputs = [resolved(each, check.facts) for each in inputs]
    test = next((each.test for each in inputs if isinstance(each, TwoCases)), None)
    if test is None or not splits:
        return rule(check, [each.bare() if isinstance(each, TwoCases) else each for each in inputs])
    guards = test, negate(test)
    trials = [check.supposing(guard) for guard in guards]
    then, otherwise = (infer_cases(rule, trial, inputs, splits - 1) for trial in trials)
    for trial, guard in zip(trials, guards, strict=True):
        _adopt(check, trial, guard)
    if trials[0].failed or trials[1].failed:  # a run that succeeds is in the other case
        return otherwise if trials[0].failed else then
    facts = [trial.facts for trial in trials]
    return [joined(check, test, facts, *pair) for pair in zip_longest(then, otherwise, fillvalue=UNKNOWN)]


def _adopt(check: CheckAndConvert, trial: CheckAndConvert, guard: Cond) -> None:
    for assumption in trial.assumptions:
        check.assume_positive(assumption)
    check.new_symbols += trial.new_symbols
    if trial.failed:
        _restate(check, negate(guard), next(each for each in trial.diagnostics if each.is_error))
        return
    for requirement in trial.requirements:
        _restate(check, implies(guard, requirement.cond), requirement)
    check.diagnostics += [each for each in trial.diagnostics if each not in check.diagnostics]
    check.skipped += trial.skipped
    check.limits += trial.limits
    check.upper_bounds |= trial.upper_bounds
    check.undecided = check.undecided or trial.undecided


def _restate(check: CheckAndConvert, cond: Cond, source: Requirement | Diagnostic) -> None:
    """Require `cond` in the words of `source`."""
    count = len(check.requirements)
    if not check.require(cond, source.code, ""):
        check.diagnostics[-1] = attrs.evolve(check.diagnostics[-1], message=source.message, labels=source.labels)
    elif len(check.requirements) > count:
        check.requirements[-1] = attrs.evolve(check.requirements[-1], message=source.message, labels=source.labels)
