"""What is known of a tensor's elements: each one of a small tensor, or bounds on a large one's."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from .dtypes import DType
from .symbolic.dims import Dim
from .symbolic.predicates import Cond

# Enough for the begin and end borders of a tensor of the highest rank.
MAX_ELEMENTS = 128
# Floats decide sizes only as scales and counts. Tracking biases too would defeat memoisation.
MAX_FLOAT_ELEMENTS = 16


class Rounding(NamedTuple):
    """How far a float is from its ideal value: by `low` to `high` times `magnitude / denominator`."""

    magnitude: Dim  # the absolute value of the numerator, or more where terms have cancelled
    low: float
    high: float
    # Whether the float may be below, or above, an ideal value that is whole.
    may_fall_short: bool
    may_exceed: bool
    covers_halves: bool = False  # whether those two also speak of halves, quarters and the other binary fractions

    @property
    def worst(self) -> float:
        return max(abs(self.low), abs(self.high))


class Ratio(NamedTuple):
    """A float computed from sizes. It is less than `1 / denominator` from its ideal value `numerator / denominator`."""

    numerator: Dim
    denominator: Dim  # positive
    provided: Cond = True  # the sizes are small enough for all this; assumed once a size depends on it
    error: Rounding | None = None
    narrowest: DType | None = None  # the 16-bit dtype that it has been through, if any

    @property
    def exact(self) -> bool:
        return self.error is None

    @property
    def may_fall_short(self) -> bool:
        return self.error is not None and self.error.may_fall_short

    @property
    def may_exceed(self) -> bool:
        return self.error is not None and self.error.may_exceed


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
