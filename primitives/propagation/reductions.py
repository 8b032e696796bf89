"""What reductions and running totals make of integer elements. Exporters compute sizes with them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

import numpy as np

from ...abstract import (
    AbstractTensor,
    Dim,
    Element,
    Expr,
    Span,
    all_of,
    any_of,
    maximum,
    minimum,
    ne,
    product,
    select,
    total,
)
from ...abstract.elements import MAX_ELEMENTS
from ...checks import CheckAndConvert
from .elementwise import fits
from .ranges import span_of

_COMBINE: dict[str, Callable[[list[Dim]], Dim]] = {
    "sum": total,
    "prod": product,
    "max": lambda items: maximum(*items),
    "min": lambda items: minimum(*items),
    "all": lambda items: select(all_of(*(ne(item, 0) for item in items)), 1, 0),
    "any": lambda items: select(any_of(*(ne(item, 0) for item in items)), 1, 0),
}


def reduced(
    check: CheckAndConvert, how: str, x: AbstractTensor, axes: Sequence[int], result: AbstractTensor
) -> AbstractTensor | None:
    """`result` with what is known of reducing `x` along `axes`. Constants are left to folding."""
    if how not in _COMBINE or x.value is not None:
        return None
    if x.elements is not None:
        rows = _rows(x, axes).tolist()
        return result.holding(_combine(check, how, x, row) for row in rows)
    span = span_of(x)
    if span is None or how not in ("sum", "max", "min"):
        return None
    count = product(x.shape[axis] for axis in axes)
    if how == "sum":
        total_span = Span(span.low * count, span.high * count, span.low == span.high)
        return _bounded(result, total_span) if _fits(check, total_span, x) else None
    if span.attained and result.shape.size == 1 and check.prove_or_assume(count >= 1):
        return result.holding([span.high if how == "max" else span.low])
    return _bounded(result, Span(span.low, span.high, span.low == span.high)) if check.proves(count >= 1) else None


def accumulated(
    check: CheckAndConvert, how: str, x: AbstractTensor, axis: int, *, exclusive: bool, reverse: bool
) -> AbstractTensor | None:
    """The running totals of `x` along `axis`, as far as they are known. Constants are left to folding."""
    if how not in _COMBINE or x.value is not None:
        return None
    if x.elements is not None:
        items: list[Element] = [None] * len(x.elements)
        for row in _rows(x.holding(range(len(items))), [axis]).tolist():
            order = row[::-1] if reverse else row
            for count, position in enumerate(order, 0 if exclusive else 1):
                items[position] = _combine(check, how, x, [x.elements[each] for each in order[:count]])
        return x.holding(items)
    span = span_of(x)
    if span is None or how != "sum":
        return None
    fewest, most = 1 - exclusive, x.shape[axis] - exclusive
    low = span.low * (fewest if check.proves(span.low >= 0) else most)
    high = span.high * (fewest if check.proves(span.high <= 0) else most)
    is_signed = all(check.proves(end >= 0) or check.proves(end <= 0) for end in (span.low, span.high))
    if not is_signed or not _fits(check, Span(low, high), x):
        return None
    is_uniform = span.low == span.high
    rise = -span.low if reverse else span.low
    step = rise if is_uniform and isinstance(rise, int) and rise else None
    is_one_row, is_along_rows = x.shape.remove(axis).size == 1, axis == x.ndim - 1
    return x.within(Span(low, high, is_uniform, step if is_one_row else None, step if is_along_rows else None))


def _rows(x: AbstractTensor, axes: Sequence[int]) -> np.ndarray:
    """The elements, with those that are combined in one row."""
    dims = x.shape.static or ()
    grid = np.fromiter(x.elements or (), object).reshape(dims)
    kept = [axis for axis in range(len(dims)) if axis not in axes]
    return grid.transpose(*kept, *axes).reshape(prod(dims[axis] for axis in kept), -1)


def _combine(check: CheckAndConvert, how: str, x: AbstractTensor, row: Sequence[Element]) -> Dim | None:
    items = [item for item in row if isinstance(item, int | Expr)]
    if len(items) < len(row):
        return None
    combined = _COMBINE[how](items)
    return combined if how not in ("sum", "prod") or fits(check, combined, x.dtype) else None


def _fits(check: CheckAndConvert, span: Span, x: AbstractTensor) -> bool:
    return fits(check, span.low, x.dtype) and fits(check, span.high, x.dtype)


def _bounded(result: AbstractTensor, span: Span) -> AbstractTensor:
    size = result.shape.size
    if span.low == span.high and isinstance(size, int) and 0 < size <= MAX_ELEMENTS:
        return result.holding([span.low] * size)
    return result.within(span)
