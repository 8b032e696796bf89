"""Bounds on float tensors that are computed from sizes, so that an index which went through floats can be checked.

Rounding keeps order. So where a function only rises or only falls, its result lies between its results on the two
bounds, and `ratios` works those out exactly. Where it cannot, the bounds become numbers, which are rounded outwards.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from ...abstract import AbstractTensor, DType, Extent, Ratio, Span, all_of
from ...checks import CheckAndConvert
from . import ratios

_STEPS = 256  # a bound that is a number is a multiple of 1 / this, which float32 holds exactly
_LARGEST = ratios.EXACT_UP_TO // _STEPS
_SLACK = 2.0**-18  # relative; far more than any float32 function errs by
_FUNCTION_SLACK = 2.0**-20  # relative, and absolute below 1: eight units in the last place of float32
_RISING: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "log": math.log,
    "log1p": math.log1p,
    "exp": math.exp,
    "tanh": math.tanh,
    "round": round,
    "floor": math.floor,
    "ceil": math.ceil,
    "trunc": math.trunc,
}
_ON_CORNERS: dict[str, Callable[[float, float], float]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a / b,
    "min": min,
    "max": max,
}


def is_tracked(x: AbstractTensor) -> bool:
    return x.dtype.is_float and x.dtype.bits >= 32


def of_span(span: Span, dtype: DType) -> Extent | None:
    """The bounds of integers once they are floats."""
    return _extent(ratios.as_ratio(span.low, dtype), ratios.as_ratio(span.high, dtype), span.attained)


def converted(check: CheckAndConvert, extent: Extent, source: DType, dtype: DType) -> Extent | None:
    low, high = (ratios.converted(check, end, source, dtype) for end in extent[:2])
    return _extent(low, high, extent.attained)


def extent_of(x: AbstractTensor) -> Extent | None:
    """Bounds on all the elements of a float tensor."""
    if x.extent is not None or not x.elements or not is_tracked(x):
        return x.extent
    numbers = [item for item in x.elements if isinstance(item, float)]
    if len(numbers) < len(x.elements):
        only = ratios.as_ratio(x.elements[0], x.dtype) if len(set(x.elements)) == 1 else None
        return _extent(only, only, True)
    low, high = min(numbers), max(numbers)
    least, greatest = (ratios.as_ratio(number, x.dtype) for number in (low, high))
    if least and greatest and least.exact and greatest.exact:
        return Extent(least, greatest, True)
    return _around(low, high, ())


def loosened(extent: Extent | None) -> Extent | None:
    """The bounds of some of the elements."""
    return extent and extent._replace(attained=extent.attained and extent.low == extent.high)


def hull(check: CheckAndConvert, a: Extent, b: Extent, dtype: DType) -> Extent | None:
    low, high = ratios.combine(check, "min", a.low, b.low, dtype), ratios.combine(check, "max", a.high, b.high, dtype)
    return _extent(low, high, False)


def combine(
    check: CheckAndConvert, operator: str, a: Extent, b: Extent, dtype: DType, *, independent: bool
) -> Extent | None:
    if operator not in _ON_CORNERS:
        return None
    pairs = _deciding_ends(check, operator, a, b)
    if pairs is not None:
        is_attained = a.attained and b.attained and (independent or a.low == a.high or b.low == b.high)
        low, high = (ratios.combine(check, operator, *pair, dtype) for pair in pairs)
        if (exact := _extent(low, high, is_attained)) is not None:
            return exact
    left, right = _numbers(check, a), _numbers(check, b)
    if operator == "/" and min(right) <= 0 <= max(right):  # the ends of an empty tensor may cross
        return None
    corners = [_ON_CORNERS[operator](x, y) for x in left for y in right]
    return _around(min(corners), max(corners), (a, b))


def _deciding_ends(
    check: CheckAndConvert, operator: str, a: Extent, b: Extent
) -> tuple[tuple[Ratio, Ratio], tuple[Ratio, Ratio]] | None:
    """The operands that give the least result and those that give the greatest, if the signs tell."""
    together, crossed = ((a.low, b.low), (a.high, b.high)), ((a.low, b.high), (a.high, b.low))
    if operator in ("+", "min", "max"):
        return together
    if operator == "-":
        return crossed
    is_ordered = b.low == b.high or check.proves(a.low.numerator >= 0)
    if operator == "/":
        return crossed if is_ordered and check.proves(b.low.numerator >= 1) else None
    if is_ordered and check.proves(b.low.numerator >= 0):
        return together
    return together if a.low == a.high and check.proves(a.low.numerator >= 0) else None


def transform(check: CheckAndConvert, operator: str, a: Extent) -> Extent | None:
    if operator == "neg":
        return _extent(ratios.negated(a.high), ratios.negated(a.low), a.attained)
    if operator == "abs":
        if check.proves(a.low.numerator >= 0):
            return a
        return _around(0, max(map(abs, _numbers(check, a))), (a,))
    if operator not in _RISING:
        return None
    if exact := _extent(
        ratios.transform(check, operator, a.low), ratios.transform(check, operator, a.high), a.attained
    ):
        return exact
    try:
        low, high = map(_RISING[operator], _numbers(check, a))
    except (ValueError, OverflowError):  # outside its domain
        return None
    return _around(low, high, (a,))


def _extent(low: Ratio | None, high: Ratio | None, attained: bool) -> Extent | None:
    """Each bound must equal its ideal value where that is whole, and owe nothing to a 16-bit dtype."""
    if low is None or high is None or any(end.may_fall_short or end.may_exceed or end.narrowest for end in (low, high)):
        return None
    return Extent(low, high, attained)


def _numbers(check: CheckAndConvert, extent: Extent) -> tuple[float, float]:
    return _interval(check, extent.low)[0], _interval(check, extent.high)[1]


def _interval(check: CheckAndConvert, end: Ratio) -> tuple[float, float]:
    low, high = check.facts.bounds(end.numerator)
    if not isinstance(end.numerator, int):  # the ratio is provided with this limit
        low, high = max(low, -ratios.EXACT_UP_TO), min(high, ratios.EXACT_UP_TO)
    if not isinstance(end.denominator, int):
        return min(low, 0), max(high, 0)
    low, high = low / end.denominator, high / end.denominator
    return (low, high) if end.exact else (math.floor(low), math.ceil(high))


def near(low: float, high: float) -> Extent | None:
    """Bounds on what any implementation of a function gives, where one gives results from `low` to `high`."""
    slack = _FUNCTION_SLACK * max(abs(low), abs(high), 1)
    # The finest steps in which float32 still holds both bounds.
    bits = ratios.EXACT_UP_TO.bit_length() - 2 - math.frexp(max(abs(low), abs(high), 1))[1]
    if bits < 0:
        return None
    steps = 1 << bits
    return Extent(Ratio(math.floor((low - slack) * steps), steps), Ratio(math.ceil((high + slack) * steps), steps))


def _around(low: float, high: float, sources: Sequence[Extent]) -> Extent | None:
    """Constant bounds that leave room for rounding, and that keep the sign of a bound."""
    low, high = low - abs(low) * _SLACK, high + abs(high) * _SLACK
    if not -ratios.EXACT_UP_TO < low <= high < ratios.EXACT_UP_TO:
        return None
    provided = all_of(*(end.provided for source in sources for end in source[:2]))

    def rounded(number: float, outwards: Callable[[float], int]) -> Ratio:
        steps = _STEPS if abs(number) < _LARGEST else 1
        return Ratio(outwards(number * steps), steps, provided)

    return Extent(rounded(low, math.floor), rounded(high, math.ceil))
