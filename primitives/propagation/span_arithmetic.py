"""Bounds on the result of integer arithmetic, from bounds on its operands."""

from __future__ import annotations

from functools import partial
from itertools import zip_longest
from operator import floordiv

from ...abstract import AbstractTensor, Cond, Dim, Span, all_of, any_of, eq, exact_quotient, maximum, minimum, select
from ...checks import CheckAndConvert


def are_independent(a: AbstractTensor, b: AbstractTensor) -> bool:
    """Whether broadcasting pairs every element of `a` with every element of `b`."""
    return all(1 in pair for pair in zip_longest(a.shape.dims[::-1], b.shape.dims[::-1], fillvalue=1))


def negated(a: Span) -> Span:
    return Span(-a.high, -a.low, a.attained, a.step and -a.step, a.row_step and -a.row_step)


def combine(check: CheckAndConvert, operator: str, a: Span, b: Span, *, independent: bool) -> Span | None:
    attained = a.attained and b.attained and (independent or a.low == a.high or b.low == b.high)
    match operator:
        case "-":
            return combine(check, "+", a, negated(b), independent=independent)
        case "+":
            steps = a[3:] if b.low == b.high else b[3:] if a.low == a.high else ()
            return Span(a.low + b.low, a.high + b.high, attained, *steps)
        case "*":
            return _product(check, a, b, attained) or _product(check, b, a, attained)
        case "min" | "max":
            pick = minimum if operator == "min" else maximum
            return Span(pick(a.low, b.low), pick(a.high, b.high), attained)
        case "/" | "//" | "%" | "fmod" if b.low == b.high and check.proves(b.low >= 1):
            truncates = operator in ("/", "fmod") and not check.proves(a.low >= 0)
            if operator in ("/", "//"):
                divide = partial(truncated_quotient, check) if truncates else floordiv
                return Span(divide(a.low, b.low), divide(a.high, b.low), a.attained)
            return Span(1 - b.low, b.low - 1) if truncates else _remainder(check, a, b.low)
        case "and" | "or":
            return combine(check, "min" if operator == "and" else "max", a, b, independent=independent)
        case "<" | "<=" | ">" | ">=" | "==" | "!=":
            always, never = _outcomes(operator, a, b)
            return Span(1, 1, True) if check.proves(always) else Span(0, 0, True) if check.proves(never) else None
    return None


def _product(check: CheckAndConvert, a: Span, b: Span, attained: bool) -> Span | None:
    if b.low == b.high and isinstance(b.low, int):
        steps = ((step and step * abs(b.low)) or None for step in a[3:])
        scaled = Span(a.low * abs(b.low), a.high * abs(b.low), attained, *steps)
        return scaled if b.low >= 0 else negated(scaled)
    if check.proves(all_of(a.low >= 0, b.low >= 0)):
        return Span(a.low * b.low, a.high * b.high, attained)
    return None


def truncated_quotient(check: CheckAndConvert, a: Dim, b: Dim) -> Dim:
    """`a / b` rounded towards zero, as C does it."""
    if (whole := exact_quotient(a, b)) is not None:
        return whole
    if not check.proves(b >= 0):
        return select(
            b >= 0, truncated_quotient(check, a, maximum(b, 1)), -truncated_quotient(check, a, maximum(-b, 1))
        )
    # Just below zero the two roundings differ, but an empty input is all that gets there.
    return a // b if check.prove_or_assume(a >= 0) else select(a >= 0, a // b, -(-a // b))


def has_no_gaps(a: Span) -> bool:
    """Whether every integer between the bounds occurs."""
    return a.attained and (a.step in (1, -1) or a.low == a.high)


def _remainder(check: CheckAndConvert, a: Span, divisor: Dim) -> Span:
    if check.proves(all_of(a.low >= 0, a.high < divisor)):
        return a
    return Span(0, minimum(a.high, divisor - 1), True) if a.low == 0 and has_no_gaps(a) else Span(0, divisor - 1)


def _outcomes(operator: str, a: Span, b: Span) -> tuple[Cond, Cond]:
    """When a comparison holds for every pair of elements, and when it holds for none."""
    match operator:
        case "<":
            return a.high < b.low, a.low >= b.high
        case "==":
            return all_of(eq(a.low, b.high), eq(a.high, b.low)), any_of(a.high < b.low, b.high < a.low)
        case ">":
            return _outcomes("<", b, a)
    return _outcomes({"<=": ">", ">=": "<", "!=": "=="}[operator], a, b)[::-1]


def transform(check: CheckAndConvert, operator: str, a: Span) -> Span | None:
    match operator:
        case "neg":
            return negated(a)
        case "not":
            return Span(1 - a.high, 1 - a.low, a.attained)
        case "abs":
            if check.proves(a.low >= 0):
                return a
            return Span(maximum(a.low, -a.high, 0), maximum(-a.low, a.high), has_no_gaps(a))
    return None
