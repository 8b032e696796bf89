"""The sliding-window size rule, which convolution, pooling and framing share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import attrs

from ...abstract import AbstractTensor, Dim, Shape, ceildiv, maximum, minimum
from ...checks import At, CheckAndConvert, at_least, one_of, to_ints
from ...checks.validators import to_sizes
from ..core.primitive import Primitive


class Window(NamedTuple):
    """How a window slides along one axis."""

    size: Dim
    stride: Dim = 1
    dilation: int = 1
    before: Dim = 0
    after: Dim = 0
    ceil_mode: bool = False  # whether a last window that hangs over the end counts
    overhang: str | None = None  # as `Pooling` has it

    @property
    def extent(self) -> Dim:
        return (self.size - 1) * self.dilation + 1

    @property
    def least_length(self) -> Dim:
        """The length of the shortest axis that holds one window. Each further stride adds a window."""
        beyond = self.extent - self.after
        if self.ceil_mode:
            # A window may hang over by less than a stride, but must start before the end padding does.
            beyond = maximum(beyond - (self.stride - 1), 1)
        return beyond - self.before

    @property
    def least_allowed(self) -> Dim:
        """The length of the shortest axis that is no fault, though it may hold no window."""
        if self.overhang is None:
            return self.least_length
        if self.overhang == "at least one":
            return maximum(self.least_length - (self.stride - 1), 1)
        return self.least_length - (self.stride if self.ceil_mode else 2 * self.stride - 1)

    def steps(self, length: Dim) -> Dim:
        whole = (length - self.least_length) // self.stride + 1
        if self.overhang == "at least one":
            return maximum(whole, 1)
        if self.overhang == "kept" and not self.ceil_mode:
            return maximum(whole, minimum(ceildiv(length - self.least_length, self.stride) + 1, 1))
        return whole if self.overhang is None else maximum(whole, 0)


def slide(check: CheckAndConvert, window: Window, x: AbstractTensor, axis: int, *others: At, least: int = 0) -> Dim:
    """Require the axis to hold a window, and `least` elements. Returns the number of windows."""
    length = x.shape[axis]
    needed = maximum(window.least_allowed, least)
    needs = "a size of at least {} on axis {} for its window of {}", needed, axis, window.extent
    if check.require(length >= needed, "window-too-large", *needs, got=length, at=[At(x, axis), *others]):
        holds_a_window = window.overhang is None or check.proves(length >= window.least_length)
        return (window._replace(overhang=None) if holds_a_window else window).steps(length)
    return check.unknown_size()


@attrs.frozen(kw_only=True)
class Sliding(Primitive):
    """A primitive that slides a window over the axes after the batch and the channels.

    `pads` lists the begins, then the ends. An empty tuple gives each axis the default. With `same`,
    the padding is whatever keeps `ceil(length / stride)` windows, with any odd element on that side.
    """

    strides: tuple[int, ...] = attrs.field(default=(), converter=to_sizes, validator=at_least(1))
    dilations: tuple[int, ...] = attrs.field(default=(), converter=to_ints, validator=at_least(1))
    pads: tuple[int, ...] = attrs.field(default=(), converter=to_sizes, validator=at_least(0))
    same: str | None = attrs.field(default=None, validator=one_of(None, "upper", "lower"))

    def windows(self, sizes: Sequence[Dim]) -> list[Window]:
        """A window of each size, with the explicit padding."""
        count = len(sizes)
        strides, dilations = self.strides or (1,) * count, self.dilations or (1,) * count
        pads = self.pads or (0,) * (2 * count)
        return [Window(size, strides[i], dilations[i], pads[i], pads[count + i]) for i, size in enumerate(sizes)]

    def check_lengths(self, check: CheckAndConvert, count: int, x: AbstractTensor) -> None:
        """Require the attributes to be for `count` spatial axes."""
        for name, wanted in (("strides", count), ("dilations", count), ("pads", 2 * count)):
            given = getattr(self, name)
            needs = "`{}` to have {} values for {} spatial axes", name, wanted, count
            check.attribute(len(given) in (0, wanted), *needs, got=list(given), at=[At(x, None, "rank")])

    def counts(
        self, check: CheckAndConvert, x: AbstractTensor, sizes: Sequence[Dim], weight: AbstractTensor | None = None
    ) -> Shape:
        """The number of windows on each spatial axis. Without a weight, a window needs an element to reduce."""
        self.check_lengths(check, len(sizes), x)
        counts = []
        for axis, window in enumerate(self.windows(sizes), start=2):
            if self.same:
                what = f"the size on axis {axis}"
                length = check.at_least(what, x.shape[axis], 1, code="window-too-large", at=[At(x, axis)])
                counts.append(ceildiv(length, window.stride))
            elif weight is None:
                counts.append(slide(check, window, x, axis, least=1))
            else:
                counts.append(slide(check, window, x, axis, At(weight, axis)))
        return Shape(counts)
