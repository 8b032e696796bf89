"""Finds what a node needs of the sizes when an input holds the data that is hardest on it.

Positions that are counted over the tokens are greatest when none is padding. Each kind of data is tried by inferring
the way to the node again, so a requirement that is found is one that such data really has.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...abstract import AbstractTensor, Cond, Dim, Predicate, Span, SymbolKind, all_of, any_of, dtypes, on_inputs_only
from ...abstract.symbolic.dims import named_symbol
from ...checks import CheckAndConvert, Facts
from ...primitives.math.logic import Comparison
from ...primitives.propagation.ranges import span_of
from ..inference.leading_part import without_padding
from ..inference.scope import Scope
from ..inference.upstream import Upstream
from ..ir import Branch, Call

_DISTANCE = named_symbol("<distance>", SymbolKind.FLAG)  # from the padding's value; no input has this name


class WorstCase(NamedTuple):
    when: str  # "no element of input_ids is 1"
    check: CheckAndConvert  # of the node, on such data


def worst_cases(way: Upstream, facts: Facts) -> Iterator[WorstCase]:
    """The kinds of data on which the node fails, or needs something of the input sizes."""
    yield from _worst_cases_on(way, facts)
    if way.combines_elements and (leading := without_padding(way, facts)) is not None:
        yield from _worst_cases_on(leading, facts)


def _worst_cases_on(way: Upstream, facts: Facts) -> Iterator[WorstCase]:
    for when, elements in _kinds_of_data(way):
        first, *others = (way.check_with(Span(each, each, attained=True), facts, may_assume=True) for each in elements)
        conds = [requirement.cond for requirement in first.requirements]
        is_same = all(
            other.failed == first.failed and [r.cond for r in other.requirements] == conds for other in others
        )
        is_on_sizes = all(on_inputs_only(cond) and _DISTANCE not in cond.symbols for cond in conds)
        if is_same and (first.failed or (conds and is_on_sizes)):
            first.limits = [limit for limit in first.limits if _DISTANCE not in limit.symbols]
            yield WorstCase(when, first)


def when_entered(scope: Scope, regions: set[Scope]) -> Cond:
    """The input sizes at which a run of `scope` enters one of the regions, whichever ways the data takes."""
    if scope in regions:
        return True
    found = []
    for node, ways in scope.inner.items():
        if isinstance(node.operation.action, Branch | Call):
            entered = [when_entered(way, regions) for way in ways]
            guards = [way.guard for way in ways if isinstance(way.guard, Predicate) and on_inputs_only(way.guard)]
            is_on_sizes = len(guards) == len(ways)
            found.append(any_of(*map(all_of, guards, entered)) if is_on_sizes else all_of(*entered))
    return any_of(*found)


def _kinds_of_data(way: Upstream) -> Iterator[tuple[str, list[Dim]]]:
    """Each in words, and as elements that fill the input and together stand for all such data."""
    name, promised = way.source.name, span_of(way.input)
    if promised is not None and promised.attained:  # the elements are given
        return
    values: list[Dim] = [] if promised is None else [promised.high, promised.low]
    if way.combines_elements:
        paddings = list(_compared_values(way))
        for padding in paddings:
            yield f"no element of {name} is {padding}", [padding + 1 + _DISTANCE.dim, padding - 1 - _DISTANCE.dim]
        marks = (1, 0) if way.input.dtype is dtypes.bool_ else (1,)
        values = [*(each for each in marks if promised is None or promised.low <= each <= promised.high), *values]
    for value in dict.fromkeys(values):
        text = str(bool(value)).lower() if way.input.dtype is dtypes.bool_ else value
        yield f"every element of {name} is {text}", [value]


def _compared_values(way: Upstream) -> Iterator[int]:
    """The constants that elements are tested against on the way, as in `ids != 1`."""
    if way.input.dtype is dtypes.bool_:
        return
    for scope, node in way.sites:
        action = node.operation.action
        if isinstance(action, Comparison) and action.operator in ("==", "!="):
            spans = (span_of(x) for x in scope.inputs_of(node) if isinstance(x, AbstractTensor))
            yield from (span.low for span in spans if span and span.low == span.high and isinstance(span.low, int))
