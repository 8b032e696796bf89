"""How bounds on elements pass through operators that move them, and how a rule requires elements to lie in a range."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from math import prod

import attrs

from ...abstract import AbstractTensor, Cond, Dim, Expr, Span, all_of, maximum, minimum
from ...abstract.values import element_limit
from ...checks import At, CheckAndConvert
from .extents import extent_of, loosened


def is_small(x: AbstractTensor) -> bool:
    """Whether its elements can be followed one by one."""
    return (dims := x.shape.static) is not None and 0 < prod(dims) <= element_limit(x.dtype)


def span_of(x: AbstractTensor) -> Span | None:
    """Bounds on all the elements of an integer or bool tensor."""
    if x.spans is not None:
        return hull(x.spans)
    items = [item for item in x.elements or () if isinstance(item, int | Expr)]
    if x.dtype.is_float or not items or len(items) < len(x.elements or ()):
        return None
    if len(items) == 1:
        return Span(items[0], items[0], True)
    steps = {b - a for a, b in pairwise(items)}
    step = steps.pop() if len(steps) == 1 else None
    if isinstance(step, int):
        return Span(*((items[0], items[-1]) if step > 0 else (items[-1], items[0])), True, step or None)
    constants = [item for item in items if isinstance(item, int)]
    if len(constants) == len(items):
        return Span(min(constants), max(constants), True)
    return Span(minimum(*items), maximum(*items), True)


def column_spans(x: AbstractTensor, count: int) -> list[Span | None]:
    """Bounds for each of the `count` positions on the last axis."""
    if x.elements is not None:
        return [span_of(AbstractTensor.vector(x.elements[column::count])) for column in range(count)]
    if x.spans is not None and len(x.spans) == count:
        return list(x.spans)
    span = span_of(x)
    return [span and Span(span.low, span.high, span.low == span.high)] * count


def hull(spans: Sequence[Span]) -> Span:
    if len(spans) == 1:
        return spans[0]
    return Span(minimum(*(s.low for s in spans)), maximum(*(s.high for s in spans)), all(s.attained for s in spans))


def reshaped(x: AbstractTensor, result: AbstractTensor) -> AbstractTensor:
    """`result` holds the elements of `x` in the same flat order."""
    if x.elements is not None:
        return result.holding(x.elements) if result.shape.static is not None else rearranged(x, result)
    if x.spans is None:
        return result if x.extent is None else result.between(x.extent)
    if x.shape.dims[-1:] == result.shape.dims[-1:]:
        return result.within(*x.spans)
    return result.within(hull(x.spans)._replace(row_step=None))


def rearranged(x: AbstractTensor, result: AbstractTensor) -> AbstractTensor:
    """Every element of `x` occurs in `result`, unless that is empty, and nothing else does."""
    if x.dtype.is_float:
        return result.between(extent_of(x))
    span = span_of(x)
    return result if span is None else result.within(Span(span.low, span.high, span.attained))


def subset_of(x: AbstractTensor, result: AbstractTensor) -> AbstractTensor:
    """`result` holds some of the elements of `x`."""
    if x.extent is not None:
        return result.between(loosened(x.extent))
    span = span_of(x) if x.elements is None or result.shape.static is None else None  # else folding knows more
    return result if span is None else result.within(Span(span.low, span.high, span.low == span.high))


def joined_spans(
    check: CheckAndConvert, result: AbstractTensor, parts: Sequence[AbstractTensor], *, as_columns: bool
) -> AbstractTensor:
    """`result` holds all of `parts`; `as_columns` if each is one position on its last axis."""
    if not as_columns:
        parts = [x for x in parts if x.rank is None or 0 not in x.shape.dims] or parts
    if is_small(result) and all(x.elements is not None for x in parts):  # folding knows more
        return result
    spans = [Span(*span[:3]) for x in parts if (span := span_of(x)) is not None]
    if len(spans) < len(parts):
        return result
    if as_columns or len(spans) == 1:
        return result.within(*spans)
    whole = hull(spans)
    whole = whole._replace(attained=whole.attained and all(check.proves(x.shape.size >= 1) for x in parts))
    if result.rank != 1 or not is_small(result):
        return result.within(whole)
    # A vector may be a shape, whose known sizes must not be lost for standing beside one that is only bounded.
    items = (item for x in parts for item in x.elements or [None] * prod(x.shape.static or ()))
    return attrs.evolve(result.holding(items), spans=(whole,))


def require_between(
    check: CheckAndConvert, x: AbstractTensor, low: Dim, high: Dim, *, at: At, code: str = "index-out-of-range"
) -> None:
    """Require every element in [low, high]. `at` is what sets the range."""
    needs = "the elements of {} in [{}, {}]", check.name_of(x), low, high
    require_span(check, x, span_of(x), (low, high), needs, [At(x), at], code)


def require_span(
    check: CheckAndConvert,
    x: AbstractTensor,
    span: Span | None,
    allowed: tuple[Dim | None, Dim | None],
    needs: tuple[str, *tuple[object, ...]],
    at: Sequence[At],
    code: str = "index-out-of-range",
) -> None:
    """Require elements of `x` that lie within `span` to lie in the `allowed` range too, whose ends may be open.

    Only bounds that are attained settle that. Of others, what every element would need is required, and the rest
    is skipped.
    """
    low, high = allowed
    check.accounts_for(x)
    if x.rank is not None and 0 in x.shape.dims:
        return
    inside: Cond = span is not None and _is_inside(span.low, span.high, allowed)
    if span is None or not (span.attained or check.prove_or_assume(inside)):
        check.skip(*needs, on=[x])
        has_room = low is None or high is None or low <= high
        inside = all_of(has_room, span is None or _is_inside(span.high, span.low, allowed))
    if not check.proves(inside):
        dims = x.shape.dims if x.rank is not None else (check.unknown_size(),)
        got = None if span is None else span.low if high is None or check.proves(span.high <= high) else span.high
        check.require(check.unless_empty(dims, inside), code, *needs, got=got, at=at)


def prove_or_skip(
    check: CheckAndConvert, x: AbstractTensor, allowed: tuple[Dim | None, Dim | None], needs: str, *details: object
) -> None:
    """For an operand of which only some elements are read, so that one outside the `allowed` range may be no fault."""
    check.accounts_for(x)
    span = span_of(x)
    is_empty = x.rank is not None and 0 in x.shape.dims
    if not is_empty and (span is None or not check.prove_or_assume(_is_inside(span.low, span.high, allowed))):
        check.skip(needs, *details, on=[x])


def _is_inside(least: Dim, greatest: Dim, allowed: tuple[Dim | None, Dim | None]) -> Cond:
    low, high = allowed
    return all_of(low is None or least >= low, high is None or greatest <= high)
