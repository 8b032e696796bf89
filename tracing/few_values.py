"""Whether a size has so few values that each can get a run of its own."""

from __future__ import annotations

import math

from ..abstract import Expr, all_of
from ..abstract.symbolic.piecewise import Extremum
from ..checks import Facts

MAX_VALUES = 128  # of a size whose value is needed
_MAX_CLAMPED = 16


def bounds_if_few(facts: Facts, dim: Expr) -> tuple[int, int] | None:
    """Its least and its greatest value. None if it may have more than `MAX_VALUES`."""
    low, high = facts.bounds(dim)
    if low < 0 and facts.proves(dim >= 0):  # as a remainder is
        low = 0
    if high - low >= MAX_VALUES and math.isfinite(low) and facts.proves(dim < int(low) + MAX_VALUES):
        high = low + MAX_VALUES - 1
    stride = max(map(facts.stride, dim.symbols))
    return None if high - low >= MAX_VALUES * stride else (int(low), int(high))


def is_clamped(facts: Facts, dim: Expr) -> bool:
    """Whether it is a `min` or a `max` with few values, as a window that shrinks to the image is.

    Proofs about a division by it are slow, and a run for each value is not.
    """
    has_extremum = any(isinstance(atom, Extremum) for atom in dim.atoms())
    return has_extremum and facts.proves(all_of(dim >= 0, dim <= _MAX_CLAMPED))
