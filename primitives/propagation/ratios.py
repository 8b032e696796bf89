"""Floats that are computed from sizes, as in `floor(h / 2)`, tracked only while rounding cannot matter."""

from __future__ import annotations

from math import isfinite

from ...abstract import Cond, Dim, Element, Ratio, all_of, ceildiv, eq, exact_quotient, maximum, minimum
from ...checks import CheckAndConvert

EXACT_UP_TO = 1 << 24  # float32 holds every integer up to here
_ROUNDED_UP_TO = 1 << 20  # leaves room for the errors of several roundings
_FINEST_CONSTANT = 256  # a constant with a larger denominator is a rounded decimal, such as 0.7


def as_ratio(element: Element) -> Ratio | None:
    if isinstance(element, float):
        if not isfinite(element):
            return None
        numerator, denominator = element.as_integer_ratio()
        return Ratio(numerator, denominator, True, True) if denominator <= _FINEST_CONSTANT else None
    if element is None or isinstance(element, Ratio):
        return element
    return Ratio(element, 1, True, _at_most(element, EXACT_UP_TO))


def _at_most(dim: Dim, limit: int) -> Cond:
    return all_of(dim <= limit, dim >= -limit)


def _ratio(check: CheckAndConvert, top: Dim, bottom: Dim, *sources: Ratio) -> Ratio | None:
    """The rounded value of `top / bottom`, for a positive `bottom`."""
    is_exact = all(source.exact for source in sources)
    whole = exact_quotient(top, bottom)
    if whole is None and isinstance(bottom, int) and check.proves(eq(top % bottom, 0)):
        whole = top // bottom
    if whole is not None:
        top, bottom, is_exact = whole, 1, True
    is_exact = is_exact and isinstance(bottom, int) and bottom.bit_count() == 1
    provided = all_of(_at_most(top, EXACT_UP_TO if is_exact else _ROUNDED_UP_TO), *(s.provided for s in sources))
    return None if provided is False else Ratio(top, bottom, is_exact, provided)


def combine(check: CheckAndConvert, operator: str, a: Ratio, b: Ratio) -> Ratio | None:
    left, right, bottom = a.numerator * b.denominator, b.numerator * a.denominator, a.denominator * b.denominator
    both_exact = a.exact and b.exact
    match operator:
        case "+" | "-" if both_exact or 1 in (a.denominator, b.denominator):
            return _ratio(check, left + right if operator == "+" else left - right, bottom, a, b)
        case "*" if both_exact:
            return _ratio(check, a.numerator * b.numerator, bottom, a, b)
        case "/" if both_exact or b.denominator == 1:
            if isinstance(right, int) and right < 0:
                left, right = -left, -right
            return _ratio(check, left, right, a, b) if check.prove_or_assume(right >= 1) else None
        case "min" | "max" if both_exact or 1 in (a.denominator, b.denominator):
            return _ratio(check, (minimum if operator == "min" else maximum)(left, right), bottom, a, b)
        case "**" if a.exact and (b.numerator, b.denominator) == (2, 1):
            return combine(check, "*", a, a)
    return None


def transform(operator: str, a: Ratio) -> Ratio | None:
    top, bottom = a.numerator, a.denominator
    match operator:
        case "neg":
            return a._replace(numerator=-top)
        case "abs":
            return a._replace(numerator=maximum(top, -top))
        case "floor" | "ceil":
            return Ratio(top // bottom if operator == "floor" else ceildiv(top, bottom), 1, True, a.provided)
        case "round" if bottom == 1:
            return a
    return None
