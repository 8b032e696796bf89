"""What is known of a tensor's elements: each one of a small tensor, or bounds on a large one's."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from .symbolic.dims import Dim
from .symbolic.predicates import Cond

# Enough for the begin and end borders of a tensor of the highest rank.
MAX_ELEMENTS = 128
# Floats decide sizes only as scales and counts. Tracking biases too would defeat memoisation.
MAX_FLOAT_ELEMENTS = 16


class Ratio(NamedTuple):
    """A float computed from sizes, whose ideal value is `numerator / denominator`."""

    numerator: Dim
    denominator: Dim  # positive
    # If not, it has been rounded: it still lies between the same whole numbers as the ideal
    # value and equals it where that is whole, but a multiple of it might not.
    exact: bool
    provided: Cond  # the sizes are small enough for all that; assumed once a size depends on it


# A bool is 0 or 1, and None is an element that is not known.
Element: TypeAlias = "Dim | float | Ratio | None"


class Span(NamedTuple):
    """Bounds on the elements of an integer tensor, or of one column of it."""

    low: Dim
    high: Dim
    attained: bool = False  # both bounds occur, unless the tensor is empty
    step: int | None = None  # if set, the flattened elements go from one bound to the other by it
    row_step: int | None = None  # if set, so do those of each row along the last axis


class Extent(NamedTuple):
    """Bounds on the elements of a float tensor, none of which is NaN."""

    low: Ratio
    high: Ratio
    attained: bool = False  # both bounds occur, unless the tensor is empty
