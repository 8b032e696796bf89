"""Closed integer intervals, whose ends may be infinite."""

from __future__ import annotations

from math import inf

Interval = tuple[float, float]  # each end is an int or an infinity

_LARGEST = 1 << 256  # beyond this an end is widened, so that adding an infinity cannot overflow
_LEAST = -_LARGEST


def _times(a: float, b: float) -> float:
    return a * b if a and b else 0


def around(number: int) -> Interval:
    return (_LARGEST, inf) if number > _LARGEST else (-inf, _LEAST) if number < _LEAST else (number, number)


def widened(span: Interval) -> Interval:
    """`span` with ends that are safe to compute with."""
    low, high = span
    return (
        -inf if low < _LEAST else _LARGEST if low > _LARGEST else low,
        inf if high > _LARGEST else _LEAST if high < _LEAST else high,
    )


def multiply(a: Interval, b: Interval) -> Interval:
    if a[0] >= 0 and b[0] >= 0:
        low, high = a[0] * b[0], _times(a[1], b[1])
    elif a[1] < 0 <= b[0]:
        low, high = _times(a[0], b[1]), a[1] * b[0]
    else:
        corners = [_times(x, y) for x in a for y in b]
        low, high = min(corners), max(corners)
    return widened((low, high))


def floor_divide(a: Interval, b: Interval) -> Interval:
    """Bounds of `a // b`, where a division by zero counts as 0."""
    low, high = a
    if b[0] == b[1] and b[0] > 0:
        return low if low == -inf else low // b[0], high if high == inf else high // b[0]
    if b[0] < 0:
        reach = max(abs(low), abs(high))
        return -reach, reach
    least = max(b[0], 1)
    top = high if high == inf else max(high // least, 0)
    if low < 0:
        return low if low == -inf else low // least, top
    return 0 if b[1] == inf or b[0] == 0 else low // b[1], top


def hull(a: Interval, b: Interval) -> Interval:
    return min(a[0], b[0]), max(a[1], b[1])
