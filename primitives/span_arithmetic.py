"""Bounds on the result of integer arithmetic, from bounds on its operands."""

from __future__ import annotations

from itertools import zip_longest

from ..abstract import AbstractTensor, Cond, Dim, Span, all_of, any_of, eq, maximum, minimum
from ..checks import CheckAndConvert


def are_independent(a: AbstractTensor, b: AbstractTensor) -> bool:
    """Whether broadcasting pairs every element of `a` with every element of `b`."""
    return all(1 in pair for pair in zip_longest(a.shape.dims[::-1], b.shape.dims[::-1], fillvalue=1))


def negated(a: Span) -> Span:
    return Span(-a.high, -a.low, a.attained, a.step and -a.step)


def combine(check: CheckAndConvert, operator: str, a: Span, b: Span, *, independent: bool) -> Span | None:
    attained = a.attained and b.attained and (independent or a.low == a.high or b.low == b.high)
    match operator:
        case "-":
            return combine(check, "+", a, negated(b), independent=independent)
        case "+":
            step = a.step if b.low == b.high else b.step if a.low == a.high else None
            return Span(a.low + b.low, a.high + b.high, attained, step)
        case "*":
            return _product(check, a, b, attained) or _product(check, b, a, attained)
        case "min" | "max":
            pick = minimum if operator == "min" else maximum
            return Span(pick(a.low, b.low), pick(a.high, b.high), attained)
        case "/" | "//" | "%" | "fmod" if b.low == b.high and check.proves(b.low >= 1):
            if operator in ("//", "%") or check.proves(a.low >= 0):
                return _remainder(check, a, b.low) if operator in ("%", "fmod") else _quotient(a, b.low)
        case "and" | "or":
            return combine(check, "min" if operator == "and" else "max", a, b, independent=independent)
        case "<" | "<=" | ">" | ">=" | "==" | "!=":
            always, never = _outcomes(operator, a, b)
            return Span(1, 1, True) if check.proves(always) else Span(0, 0, True) if check.proves(never) else None
    return None


def _product(check: CheckAndConvert, a: Span, b: Span, attained: bool) -> Span | None:
    if b.low == b.high and isinstance(b.low, int):
        scaled = Span(a.low * abs(b.low), a.high * abs(b.low), attained, (a.step and a.step * abs(b.low)) or None)
        return scaled if b.low >= 0 else negated(scaled)
    if check.proves(all_of(a.low >= 0, b.low >= 0)):
        return Span(a.low * b.low, a.high * b.high, attained)
    return None


def _quotient(a: Span, divisor: Dim) -> Span:
    return Span(a.low // divisor, a.high // divisor, a.attained)


def _remainder(check: CheckAndConvert, a: Span, divisor: Dim) -> Span:
    return a if check.proves(all_of(a.low >= 0, a.high < divisor)) else Span(0, divisor - 1)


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
            return a if check.proves(a.low >= 0) else Span(0, maximum(-a.low, a.high))
    return None
