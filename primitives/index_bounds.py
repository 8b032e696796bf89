"""The requirement that an operand's elements lie in a range."""

from __future__ import annotations

from ..abstract import AbstractTensor, Dim, all_of
from ..checks import At, CheckAndConvert
from .spans import span_of


def require_between(
    check: CheckAndConvert, x: AbstractTensor, low: Dim, high: Dim, *, at: At, code: str = "index-out-of-range"
) -> None:
    """Require every element in [low, high], as far as they are known. `at` is what sets the range."""
    span = span_of(x)
    if span is not None and span.attained and x.rank is not None:
        inside = check.unless_empty(x.shape, all_of(span.low >= low, span.high <= high))
        needs = "the elements of {} in [{}, {}]", check.name_of(x), low, high
        check.require(inside, code, *needs, got=[span.low, span.high], at=[At(x), at])
