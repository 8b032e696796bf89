"""Works out what an input's elements may be, for a node that takes them as indices.

The node's own rule says so. The way to it is inferred again with symbols for the least and the greatest element.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...abstract import (
    Cond,
    Dim,
    Predicate,
    Rewriter,
    Span,
    SymbolKind,
    all_of,
    ceildiv,
    maximum,
    minimum,
    negate,
    on_inputs_only,
)
from ...abstract.symbolic.dims import named_symbol
from ...abstract.symbolic.monotony import is_linear
from ...abstract.symbolic.predicates import Compare, conjuncts
from ...checks import CheckAndConvert, Facts
from ..inference.upstream import Upstream

# No input has these names. Symbols are at least 0, so the negative elements are inferred apart, counted from -1 down.
_OFFSET, _SPREAD = (named_symbol(name, SymbolKind.FLAG) for name in ("<offset>", "<spread>"))
_HUGE = (1 << 31) - 1


class ElementRange(NamedTuple):
    """The node works if each element is in it, and fails if one is not."""

    low: Dim
    high: Dim
    limits: list[Predicate]  # assumptions that sizes are small


def element_range(way: Upstream, facts: Facts) -> ElementRange | None:
    """None if the allowed elements are not one range, or if not every element of the input reaches the node."""
    if way.combines_elements:
        return None
    facts = facts.given(way.holds_elements)
    if facts.is_contradictory:
        return None
    least, greatest = way.input.dtype.limits
    offset, far = _OFFSET.dim, _OFFSET.dim + _SPREAD.dim
    halves: list[tuple[Dim, Span, Cond]] = [(offset, Span(offset, far, True), far <= greatest)]
    if least < 0:
        halves.append((-1 - offset, Span(-1 - far, -1 - offset, True), -1 - far >= least))
    allowed = []  # for each half: an element, and when it is allowed
    for element, span, fits in halves:
        if (needed := _needed(way.check_with(span, facts.given(fits)))) is None:
            return None
        if not facts.proves(negate(cond := Rewriter({_SPREAD: 0})(all_of(needed, fits)))):
            allowed.append((element, cond))
    if not allowed:
        return None
    ends = [[Rewriter({_OFFSET: end})(element) for end in _bounds(cond, facts)] for element, cond in allowed]
    low = facts.simplify(ends[1][1] if len(ends) == 2 else minimum(*ends[0]))
    high = facts.simplify(ends[0][1] if len(ends) == 2 else maximum(*ends[0]))
    if not (on_inputs_only(low) and on_inputs_only(high)):
        return None
    if not all(facts.given(cond).proves(all_of(element >= low, element <= high)) for element, cond in allowed):
        return None
    limits = []
    # Each half on its own is enough, where an element's sign picks between two ways and nothing mixes them.
    for span in _parts(low, high, facts) if way.is_elementwise else [Span(low, high)]:
        check = way.check_with(span, facts)
        if not _passes(check, facts):
            return None
        limits += check.limits
    return ElementRange(low, high, limits)


def _needed(check: CheckAndConvert) -> Cond | None:
    """What the node needs of the two symbols, or None if it could not say."""
    if check.failed:
        return False
    if check.skipped or check.undecided:
        return None
    conds = [requirement.cond for requirement in check.requirements]
    return all_of(*(cond for cond in conds if not cond.symbols.isdisjoint((_OFFSET, _SPREAD))))


def _bounds(cond: Cond, facts: Facts) -> tuple[Dim, Dim]:
    """Of the offset, where `cond` holds."""
    low, high = facts.given(cond).bounds(_OFFSET.dim)
    lows: list[Dim] = [int(low)]
    highs: list[Dim] = []
    for part in conjuncts(cond):
        if (
            isinstance(part, Compare)
            and part.relation == ">="
            and len(part.symbols) > 1
            and is_linear(part.expr, _OFFSET)
        ):
            start = Rewriter({_OFFSET: 0})(part.expr)
            slope = Rewriter({_OFFSET: 1})(part.expr) - start
            if isinstance(slope, int) and slope:
                (lows if slope > 0 else highs).append(ceildiv(-start, slope) if slope > 0 else start // -slope)
    # Beside a bound by a size, that of the dtype is of no interest.
    return maximum(*lows), minimum(*highs) if highs and high >= _HUGE else minimum(*highs, int(high))


def _parts(low: Dim, high: Dim, facts: Facts) -> Iterator[Span]:
    if facts.proves(all_of(low <= -1, high >= 0)):
        yield from (Span(low, -1), Span(0, high))
    else:
        yield Span(low, high)


def _passes(check: CheckAndConvert, facts: Facts) -> bool:
    if check.failed or check.skipped or check.undecided or not all(map(on_inputs_only, check.limits)):
        return False
    return all(facts.proves(requirement.cond) for requirement in check.requirements)
