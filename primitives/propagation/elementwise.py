"""Carries what is known of elements through elementwise operators, so that computed shapes resolve.

Operators are named as Python spells them, but `/` on integers truncates and `fmod` is its remainder.
Where every element is a constant nothing is done here, since folding runs the kernel itself.
"""

from __future__ import annotations

import operator as python
from collections.abc import Callable, Sequence
from math import isfinite, lcm, prod

import numpy as np

from ...abstract import (
    AbstractTensor,
    Cond,
    Dim,
    DType,
    Element,
    Expr,
    Ratio,
    Shape,
    Span,
    all_of,
    any_of,
    dtypes,
    eq,
    maximum,
    minimum,
    ne,
    product,
    select,
)
from ...checks import At, CheckAndConvert
from . import extents, ratios, span_arithmetic
from .ranges import hull, is_small, span_of
from .span_arithmetic import has_no_gaps, truncated_quotient

_COMPARISONS: dict[str, Callable[[Dim, Dim], Cond]] = {
    **ratios.RELATIONS,
    "and": lambda a, b: all_of(ne(a, 0), ne(b, 0)),
    "or": lambda a, b: any_of(ne(a, 0), ne(b, 0)),
    "xor": ne,
}
_PLAIN: dict[str, Callable[[Dim, Dim], Dim]] = {
    "+": python.add,
    "-": python.sub,
    "*": python.mul,
    "min": minimum,
    "max": maximum,
}
_ON_FLOATS = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
_DIVISIONS = ("/", "//", "%", "fmod")
_HUGE = 1 << 62  # adding a size to this may overflow int64


def binary_value(
    check: CheckAndConvert, operator: str, result: AbstractTensor, a: AbstractTensor, b: AbstractTensor
) -> AbstractTensor:
    if (rows := _symbolic_rows(result, a, b)) is not None:
        return _holding(check, result, [_binary(check, operator, x, y, a.dtype) for x, y in rows])
    if extents.is_tracked(result) and not _will_fold(result, a, b):
        return _float_binary_value(check, operator, result, a, b)
    if operator in _COMPARISONS and (a.extent or b.extent):
        return _compared_extents(check, operator, result, a, b)
    if _will_fold(result, a, b) or (left := span_of(a)) is None or (right := span_of(b)) is None:
        return result
    independent = span_arithmetic.are_independent(a, b)
    span = span_arithmetic.combine(check, operator, left, right, independent=independent)
    return _within(check, result, span and _broadcast(span, a if right.low == right.high else b, result))


def _broadcast(span: Span, x: AbstractTensor, result: AbstractTensor) -> Span:
    """The steps of `x` are those of `result` only along what broadcasting does not repeat."""
    keeps_step = span.step is not None and result.shape.size == x.shape.size
    keeps_row_step = result.shape.dims[-1:] == x.shape.dims[-1:]
    return Span(*span[:3], span.step if keeps_step else None, span.row_step if keeps_row_step else None)


def _float_binary_value(
    check: CheckAndConvert, operator: str, result: AbstractTensor, a: AbstractTensor, b: AbstractTensor
) -> AbstractTensor:
    if (left := extents.extent_of(a)) is None or (right := extents.extent_of(b)) is None:
        return result
    independent = span_arithmetic.are_independent(a, b)
    return result.between(extents.combine(check, operator, left, right, result.dtype, independent=independent))


def _compared_extents(
    check: CheckAndConvert, operator: str, result: AbstractTensor, a: AbstractTensor, b: AbstractTensor
) -> AbstractTensor:
    """Where exact bounds settle it, as when tf2onnx compares integers as floats."""
    left, right = extents.extent_of(a), extents.extent_of(b)
    ends = [*left[:2], *right[:2]] if left and right else []
    bottoms = [end.denominator for end in ends if end.exact and isinstance(end.denominator, int)]
    if len(bottoms) < 4:
        return result
    tops = [end.numerator * (lcm(*bottoms) // bottom) for end, bottom in zip(ends, bottoms, strict=True)]
    spans = (Span(low, high) for low, high in (tops[:2], tops[2:]))
    outcome = span_arithmetic.combine(check, operator, *spans, independent=False)
    is_known = outcome is not None and check.assume_small(all_of(*(end.provided for end in ends)))
    return _pinned(_within(check, result, outcome if is_known else None))


def unary_value(check: CheckAndConvert, operator: str, result: AbstractTensor, x: AbstractTensor) -> AbstractTensor:
    if (rows := _symbolic_rows(result, x)) is not None:
        return _holding(check, result, [_unary(check, operator, item, x.dtype) for (item,) in rows])
    if x.extent is not None:
        return result.between(extents.transform(check, operator, x.extent))
    span = None if _will_fold(result, x) else span_of(x)
    return _within(check, result, span and span_arithmetic.transform(check, operator, span))


def select_value(
    check: CheckAndConvert, result: AbstractTensor, test: AbstractTensor, a: AbstractTensor, b: AbstractTensor
) -> AbstractTensor:
    def pick(flag: Element, x: Element, y: Element) -> Element:
        if isinstance(flag, int) or x == y:
            return y if flag == 0 else x
        if isinstance(flag, Expr) and isinstance(x, int | Expr) and isinstance(y, int | Expr):
            return select(ne(flag, 0), x, y)
        return None

    if (rows := _symbolic_rows(result, test, a, b)) is not None:
        return result.holding(pick(*row) for row in rows)
    if _will_fold(result, test, a, b):
        return result
    if extents.is_tracked(result):
        then, otherwise = extents.extent_of(a), extents.extent_of(b)
        return result.between(then and otherwise and extents.hull(check, then, otherwise, result.dtype))
    flags = span_of(test)
    if flags is not None and flags.low == flags.high and flags.low in (0, 1):
        chosen = a if flags.low else b
        span = span_of(chosen)
        return _within(check, result, span and _broadcast(span, chosen, result))
    spans = [span for x in (a, b) if (span := span_of(x)) is not None]
    return result.within(hull(spans)._replace(attained=False)) if len(spans) == 2 else result


def cast_value(
    check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, *, fold: bool = False
) -> AbstractTensor:
    """With `fold`, constants are converted here too, for an operator whose other operand would stop folding."""
    if x.dtype is result.dtype:
        return x
    if fold and x.elements is not None and is_small(result):
        return _holding(check, result, [_cast(check, item, x.dtype, result.dtype) for item in x.elements])
    if (rows := _symbolic_rows(result, x)) is not None:
        return _holding(check, result, [_cast(check, item, x.dtype, result.dtype) for (item,) in rows])
    if _will_fold(result, x):
        return result
    if extents.is_tracked(result):
        if (span := span_of(x)) is not None:
            return result.between(extents.of_span(span, result.dtype))
        return result.between(x.extent and extents.converted(check, x.extent, x.dtype, result.dtype))
    spans = _spans_as_integers(check, x) if result.dtype.is_integer else ()
    kept = all(fits(check, end, result.dtype) for span in spans for end in span[:2])
    if not kept:
        return result
    return result.within(*spans) if x.extent is None else _pinned(result.within(*spans))


def _pinned(x: AbstractTensor) -> AbstractTensor:
    """A small tensor whose bounds meet, with that value for each element."""
    if x.spans is None or len(x.spans) > 1 or x.spans[0].low != x.spans[0].high or not is_small(x):
        return x
    return x.holding([x.spans[0].low] * prod(x.shape.static or ()))


def _spans_as_integers(check: CheckAndConvert, x: AbstractTensor) -> tuple[Span, ...]:
    if x.extent is not None:
        low, high = (_cast(check, end, x.dtype, dtypes.int64) for end in x.extent[:2])
        if isinstance(low, int | Expr) and isinstance(high, int | Expr):
            return (Span(low, high, x.extent.attained),)
        return ()
    if x.spans is not None:
        return x.spans
    span = span_of(x) or (Span(0, 1) if x.dtype is dtypes.bool_ else None)
    return () if span is None else (span,)


def scaled_size(check: CheckAndConvert, size: Dim, scale: Element) -> Dim | None:
    """`floor(size * scale)` as float32 arithmetic gives it, or None if rounding could decide it."""
    if isinstance(size, int) and isinstance(scale, float):
        scaled = float(np.float32(size) * np.float32(scale))
        return int(scaled // 1) if abs(scaled) < _HUGE else None
    if scale == 1:
        return size
    length, factor = (ratios.as_ratio(item, dtypes.float32) for item in (size, scale))
    return ratios.floor(check, length and factor and ratios.combine(check, "*", length, factor, dtypes.float32))


def _is_constant(x: AbstractTensor) -> bool:
    return x.elements is not None and all(isinstance(item, int | float) for item in x.elements)


def _will_fold(result: AbstractTensor, *operands: AbstractTensor) -> bool:
    return all(map(_is_constant, operands)) and is_small(result)


def _symbolic_rows(result: AbstractTensor, *operands: AbstractTensor) -> list[tuple[Element, ...]] | None:
    """The operands' elements for each of a small result's, unless they are all unknown or all constant."""
    if all(x.elements is None for x in operands) or all(map(_is_constant, operands)) or not is_small(result):
        return None
    dims = result.shape.static or ()
    columns: list[Sequence[Element]] = []
    for x in operands:
        if x.elements is None:
            if len(operands) < 3:
                return None
            columns.append([None] * prod(dims))
        elif len(x.elements) in (1, prod(dims)):
            columns.append(x.elements * (prod(dims) // len(x.elements)))
        else:
            positions = np.broadcast_to(np.arange(len(x.elements)).reshape(x.shape.static), dims)
            columns.append([x.elements[position] for position in positions.flat])
    return list(zip(*columns, strict=True))


def require_divisors(check: CheckAndConvert, result: Shape, divisors: AbstractTensor) -> None:
    """Require integers other than 0, unless the `result` is empty."""
    if 0 in result.dims:
        return
    span = span_of(divisors) if divisors.elements is None else None
    if span is not None and has_no_gaps(span):
        nonzero = check.unless_empty(result, any_of(span.low >= 1, span.high <= -1))
        check.require(nonzero, "invalid-value", "a divisor other than 0", at=[At(divisors)])
    elif span is not None:
        if not check.prove_or_assume(any_of(span.low >= 1, span.high <= -1)):
            check.skip("a divisor other than 0", on=[divisors])
    elif divisors.elements is None or None in divisors.elements:
        check.skip("a divisor other than 0", on=[divisors])
    for index, item in enumerate(divisors.elements or ()):
        if isinstance(item, int | Expr):
            nonzero = check.unless_empty(result, ne(item, 0))
            check.require(nonzero, "invalid-value", "a divisor other than 0", at=[At(divisors, index, "element")])


def _binary(check: CheckAndConvert, operator: str, a: Element, b: Element, dtype: DType) -> Element:
    if dtype.is_float:
        return _float_binary(check, operator, a, b, dtype)
    if not isinstance(a, int | Expr) or not isinstance(b, int | Expr):
        return None
    if operator in _COMPARISONS:
        return select(_COMPARISONS[operator](a, b), 1, 0)
    if operator in _PLAIN:
        return _PLAIN[operator](a, b)
    if operator in _DIVISIONS and b != 0:
        quotient = a // b if operator in ("//", "%") else truncated_quotient(check, a, b)
        return quotient if operator in ("/", "//") else a - b * quotient
    return product([a] * b) if operator == "**" and isinstance(b, int) and 0 <= b <= 4 else None


def _float_binary(check: CheckAndConvert, operator: str, a: Element, b: Element, dtype: DType) -> Element:
    if isinstance(a, float) and isinstance(b, float) and operator in _ON_FLOATS:
        with np.errstate(all="ignore"):
            return _float_element(_ON_FLOATS[operator](*np.array([a, b], dtype.numpy)), dtype)
    left, right = ratios.as_ratio(a, dtype), ratios.as_ratio(b, dtype)
    if left is None or right is None:
        return None
    if operator == "**" and b == 0.5:
        return ratios.square_root(check, left, dtype)
    if operator not in _COMPARISONS:
        return ratios.combine(check, operator, left, right, dtype)
    holds = ratios.compare(check, operator, left, right)
    return None if holds is None else select(holds, 1, 0)


def _float_element(number: float, dtype: DType) -> Element:
    with np.errstate(all="ignore"):
        (element,) = AbstractTensor.of(np.array([number]).astype(dtype.numpy)).elements or (None,)
    return element


def _unary(check: CheckAndConvert, operator: str, item: Element, dtype: DType) -> Element:
    if dtype.is_float:
        ratio = ratios.as_ratio(item, dtype)
        if operator == "reciprocal":
            return ratio and ratios.combine(check, "/", Ratio(1, 1), ratio, dtype)
        if operator == "sqrt":
            return ratio and ratios.square_root(check, ratio, dtype)
        return ratio and ratios.transform(check, operator, ratio)
    if not isinstance(item, int | Expr):
        return None
    match operator:
        case "neg":
            return -item
        case "abs":
            return maximum(item, -item)
        case "not":
            return select(eq(item, 0), 1, 0)
        case "sign":
            return maximum(minimum(item, 1), -1)
    return item if operator in ("floor", "ceil", "round") else None


def _cast(check: CheckAndConvert, item: Element, source: DType, dtype: DType) -> Element:
    if dtype.is_float:
        if isinstance(item, int | float):
            return _float_element(item, dtype)
        return ratios.converted(check, item, source, dtype) if isinstance(item, Ratio) else ratios.as_ratio(item, dtype)
    if isinstance(item, float) and isfinite(item):
        return int(item != 0 if dtype is dtypes.bool_ else item)
    if isinstance(item, float) or item is None:
        return None
    if dtype is dtypes.bool_:
        is_set = ratios.compare(check, "!=", item, Ratio(0, 1)) if isinstance(item, Ratio) else ne(item, 0)
        return None if is_set is None else select(is_set, 1, 0)
    return ratios.truncate(check, item) if isinstance(item, Ratio) else item


def fits(check: CheckAndConvert, value: Dim, dtype: DType) -> bool:
    """Whether an integer result keeps its value in `dtype`, or else wraps around."""
    low, high = dtype.limits
    if isinstance(value, int):
        return low <= value <= high
    if dtype is dtypes.int64:
        return all(abs(coefficient) < _HUGE for coefficient in value.terms.values())
    inside = all_of(value >= low, value <= high)
    return check.assume_small(inside) if dtype is dtypes.int32 else check.proves(inside)


def _holding(check: CheckAndConvert, result: AbstractTensor, items: Sequence[Element]) -> AbstractTensor:
    def kept(item: Element) -> Element:
        if isinstance(item, Ratio) and item.provided is True and item.exact and isinstance(item.numerator, int):
            return item.numerator / item.denominator if isinstance(item.denominator, int) else item
        return item if not isinstance(item, int | Expr) or fits(check, item, result.dtype) else None

    return result.holding(map(kept, items))


def _within(check: CheckAndConvert, result: AbstractTensor, span: Span | None) -> AbstractTensor:
    if span is None or result.dtype.is_float or not all(fits(check, end, result.dtype) for end in span[:2]):
        return result
    return result.within(span)
