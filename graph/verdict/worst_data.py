"""Finds what a node needs of the sizes when an input holds the data that is hardest on it.

Positions that are counted over the tokens are greatest when none is padding. Each kind of data is tried by inferring
the way to the node again, so a requirement that is found is one that such data really has.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import attrs

from ...abstract import AbstractTensor, Cond, Dim, Predicate, Span, SymbolKind, all_of, any_of, dtypes, on_inputs_only
from ...abstract.symbolic.dims import named_symbol
from ...checks import CheckAndConvert, Facts
from ...primitives.array.padding import PadND
from ...primitives.core.primitive import Composite
from ...primitives.math.casting import Convert, ConvertLike
from ...primitives.math.logic import Comparison
from ...primitives.propagation.ranges import span_of
from ..inference.data_dependence import Elements
from ..inference.leading_part import without_padding
from ..inference.scope import Scope, Site, apply
from ..inference.upstream import Upstream
from ..ir import Branch, Call

_DISTANCE = named_symbol("<distance>", SymbolKind.FLAG)  # from the padding's value; no input has this name


class WorstCase(NamedTuple):
    when: str  # "no element of input_ids is 1"
    check: CheckAndConvert  # of the node, on such data


def worst_cases(way: Upstream, facts: Facts) -> list[WorstCase]:
    """The kinds of data on which the node fails, or needs something of the input sizes."""
    found = {case.when: case for case in _worst_cases_on(way, facts)}
    leading = without_padding(way, facts) if way.combines_elements else None
    for when, check in _worst_cases_on(leading, facts) if leading else ():
        # The labels would show the shapes without the padding.
        check.diagnostics = [attrs.evolve(each, labels=()) for each in check.diagnostics]
        check.requirements = [attrs.evolve(each, labels=()) for each in check.requirements]
        found.setdefault(when, WorstCase(when, check))
    return list(found.values())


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
        if (padding := _padding_value(way)) is not None:
            yield f"no element of {name} is {padding}", [padding + 1 + _DISTANCE.dim, padding - 1 - _DISTANCE.dim]
        marks = (1, 0) if way.input.dtype is dtypes.bool_ else (1,)
        values = [*(each for each in marks if promised is None or promised.low <= each <= promised.high), *values]
    for value in dict.fromkeys(values):
        text = str(bool(value)).lower() if way.input.dtype is dtypes.bool_ else value
        yield f"every element of {name} is {text}", [value]


def _padding_value(way: Upstream) -> int | None:
    """The constant of a test such as `ids != 1`, if all that the node learns of the input is how such tests go."""
    copies = {way.source}  # the values that hold the input's own elements
    found: set[Dim | None] = set()
    for value, origin in way.origins.items():
        if isinstance(origin, Elements):
            copies.update([value] if origin in copies else [])
            continue
        scope, node = origin
        operands = [Elements(scope, name) for name in node.inputs if name]
        if copies.isdisjoint(operands):
            continue
        action = node.operation.action
        others = [each.abstract for each in operands if each not in copies]
        if isinstance(action, Comparison) and action.operator in ("==", "!=") and others:
            span = span_of(others[0]) if isinstance(others[0], AbstractTensor) else None
            found.add(span.low if span and span.low == span.high else None)
        elif _passes_on(origin, value, copies):
            copies.add(value)
        else:
            return None
    is_only_tested = way.input.dtype is not dtypes.bool_ and copies.isdisjoint(way.operands)
    return padding if is_only_tested and len(found) == 1 and isinstance(padding := found.pop(), int) else None


def _passes_on(site: Site, result: Elements, copies: set[Elements]) -> bool:
    """Whether the node moves the elements of those values, or converts them to a dtype that holds any token."""
    operation, x = site.node.operation, result.abstract
    if isinstance(operation.action, Convert | ConvertLike):
        return isinstance(x, AbstractTensor) and x.dtype.bits >= 32
    if isinstance(operation.action, Composite) and _gives_its_first_operand(site, copies):
        return True
    read = [each for name, each in operation.parameters_of(site.node.inputs) if Elements(site.scope, name) in copies]
    return all(each.moved or (isinstance(operation.action, PadND) and each.name == "x") for each in read)


def _gives_its_first_operand(site: Site, copies: set[Elements]) -> bool:
    """As a composite does that only checks it. The elements of no other result would still count up from any number."""
    x, *others = site.scope.inputs_of(site.node)
    is_copy = [Elements(site.scope, name) in copies for name in site.node.inputs]
    if not isinstance(x, AbstractTensor) or x.rank is None or any(is_copy[1:]):
        return False
    ramp = x.within(Span(_DISTANCE.dim, _DISTANCE.dim + x.shape.size - 1, True, 1))
    results = apply(site.node.operation, CheckAndConvert(site.scope.facts), [ramp, *others])
    return list(results) == [ramp]
