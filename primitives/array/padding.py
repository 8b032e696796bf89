"""The general padding primitive."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from typing import TypeVar

import attrs
import numpy as np

from ...abstract import (
    AbstractTensor,
    Dim,
    DType,
    Element,
    Expr,
    Shape,
    Span,
    all_of,
    any_of,
    dtypes,
    eq,
    maximum,
    minimum,
)
from ...abstract.values import element_limit
from ...checks import AbortRule, At, CheckAndConvert, is_bool, one_of
from ..core.operands import DISTINCT_AXES, at_rank
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.ranges import hull, span_of

T = TypeVar("T")
FILLING_MODES = ("constant", "constant_lowest")
BORDERS = "borders that crop or mirror no more than an axis holds"


@attrs.frozen
class PadND(Primitive):
    """Add a border to each end of some axes, or crop where the border is negative.

    `pads` lists the begins, then the ends, for `axes` (by default, all); or if `paired`, both for
    one axis after another, flat or as rows. Borders copy what cropping leaves, or without `crop_first`
    the whole axis.

    The border holds `value` (by default, zero) in mode "constant", and the dtype's lowest finite value in
    "constant_lowest". It repeats the last element in "edge", and the axis in "wrap". It mirrors the
    axis in "symmetric", and without its last element in "reflect"; with `mirror_once`, a border too
    wide for one mirror image is refused. An empty tensor has nothing to copy, so its borders may have
    any width, unless `strict_if_empty`.
    """

    mode: str = attrs.field(
        default="constant", validator=one_of(*FILLING_MODES, "edge", "reflect", "symmetric", "wrap")
    )
    paired: bool = attrs.field(default=False, validator=is_bool, kw_only=True)
    crop_first: bool = attrs.field(default=True, validator=is_bool, kw_only=True)
    mirror_once: bool = attrs.field(default=False, validator=is_bool, kw_only=True)
    strict_if_empty: bool = attrs.field(default=False, validator=is_bool, kw_only=True)

    signature = (
        Operand("x"),
        Operand("pads", dtypes.INDICES, decides_shape=True, needs=BORDERS),
        Operand("value", optional=True, like="x"),
        Operand("axes", dtypes.INDICES, optional=True, decides_shape=True, needs=DISTINCT_AXES),
    )

    def infer_type(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        pads: AbstractTensor,
        value: AbstractTensor | None,
        axes: object,
    ) -> DType:
        if self.mode == "constant_lowest" and x.dtype.kind in ("complex", "string"):
            return check.dtype(x, dtypes.REALS | dtypes.BOOL)
        return check.same_dtype([x, value])

    def infer_shape(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        pads: AbstractTensor,
        value: AbstractTensor | None,
        axes: AbstractTensor | None,
    ) -> Shape:
        if value is not None:
            check.single(value)
        if x.rank is None and axes is None:
            x = at_rank(check, x, len(check.elements(pads)) // 2)
        borders = self._borders(check, x, pads, axes)
        if borders is None:
            return Shape([check.data_size() for _ in x.shape])
        result = Shape([self._length(check, x, axis, pads, *borders.get(axis, (0, 0))) for axis in range(x.ndim)])
        padded = [axis for axis, border in borders.items() if border != (0, 0)]
        if self.mode not in FILLING_MODES and len(padded) > 1 and not check.failed:
            # The requirement on each axis lapses if another is empty, which must not let both of them grow.
            has_elements = check.unless_empty(result, all_of(*(x.shape[axis] >= 1 for axis in padded)))
            check.require(has_elements, "invalid-value", "an element to copy in mode {}", self.mode, at=[At(x)])
        return result

    def _length(
        self, check: CheckAndConvert, x: AbstractTensor, axis: int, pads: AbstractTensor, *border: Dim | None
    ) -> Dim:
        before, after = border
        if before is None or after is None:
            return check.data_size()
        length, at = x.shape[axis], [At(x, axis), At(pads)]
        if border == (0, 0):
            return length
        if self.mode not in FILLING_MODES:
            cropped = -minimum(before, 0) - minimum(after, 0) if self.crop_first else 0
            widest = maximum(before, after)
            mirrors = self.mirror_once and self.mode in ("reflect", "symmetric")
            needed = cropped + (widest + (self.mode == "reflect") if mirrors else 1)
            enough = any_of(length >= needed, all_of(widest <= 0, length >= cropped))
            needs = "a size of at least {} on axis {} to pad by {} in mode {}", needed, axis, (before, after), self.mode
            enough = enough if self.strict_if_empty else check.unless_empty(x.shape.remove(axis), enough)
            if not check.require(enough, "invalid-value", *needs, got=length, at=at):
                return check.unknown_size()
        return check.at_least(f"the cropped size on axis {axis}", length + before + after, 0, at=at)

    def infer_value(
        self,
        check: CheckAndConvert,
        result: AbstractTensor,
        x: AbstractTensor,
        pads: AbstractTensor,
        value: AbstractTensor | None,
        axes: AbstractTensor | None,
    ) -> AbstractTensor | None:
        """Symbolic elements move here and not through the kernel, whose default fill is in no operand."""
        shape, padded = x.shape.static, result.shape.static
        if x.elements is None or shape is None or padded is None or prod(padded) > element_limit(x.dtype):
            return self._bounded(result, x, value)
        positions = np.arange(len(x.elements)).reshape(shape)
        for axis, (before, after) in (self._borders(check, x, pads, axes) or {}).items():
            if not (isinstance(before, int) and isinstance(after, int)) or 0 in padded:
                return None
            with_fill = np.insert(positions, shape[axis], -1, axis)
            positions = with_fill.take(self.sources(shape[axis], before, after), axis)
        pool = (*x.elements, self._fill(x.dtype, value))
        return result.holding(pool[position] for position in positions.ravel().tolist())

    def _bounded(
        self, result: AbstractTensor, x: AbstractTensor, value: AbstractTensor | None
    ) -> AbstractTensor | None:
        span, fill = span_of(x), self._fill(x.dtype, value)
        if span is None or not isinstance(fill, int | Expr):
            return None
        low, high = hull([span, Span(fill, fill)] if self.mode in FILLING_MODES else [span])[:2]
        return result.within(Span(low, high, low == high))

    def appends(
        self, check: CheckAndConvert, x: AbstractTensor, pads: AbstractTensor, axes: AbstractTensor | None
    ) -> bool:
        """Whether it is sure to add only after the end of each axis, and to crop nothing."""
        try:
            borders = self._borders(check, x, pads, axes)
        except AbortRule:
            return False
        return borders is not None and all(
            before == 0 and after is not None and check.proves(after >= 0) for before, after in borders.values()
        )

    def _borders(
        self, check: CheckAndConvert, x: AbstractTensor, pads: AbstractTensor, axes: AbstractTensor | None
    ) -> dict[int, tuple[Dim | None, Dim | None]] | None:
        """The begin and end border of each padded axis; None if the axes are not known."""
        given = range(x.ndim) if axes is None else check.constants(axes)
        if given is None:
            return None
        chosen = check.axes("axes", given, rank=x.ndim, of=x)
        count, shape = len(chosen), pads.shape
        if pads.rank == 2 and self.paired:
            check.shape(pads, (None, 2))
        elif pads.rank == 2 and check.decide(eq(shape[0], 1)) is not False:
            check.shape(pads, (1, None))
            check.report("nonstandard", f"{check.subject} is given its borders as a matrix of one row", [At(pads)])
        else:
            shape = check.rank(pads, 1)
        places = [At(pads, 0), At(x, None, "rank") if axes is None else At(axes, 0)]
        needs = "{} borders, 2 for each of {} axes", 2 * count, count
        if check.failed or not check.require(
            eq(shape.size, 2 * count), "dim-mismatch", *needs, got=shape.size, at=places
        ):
            raise AbortRule
        elements = check.elements(pads) if shape.static else (None,) * (2 * count)
        widths = [check.simplify(item) if isinstance(item, int | Expr) else None for item in elements]
        return dict(zip(chosen, self.pairs(widths), strict=True))

    def pairs(self, widths: Sequence[T]) -> Iterator[tuple[T, T]]:
        """The begin and the end border for each axis."""
        half = len(widths) // 2
        return zip(*((widths[::2], widths[1::2]) if self.paired else (widths[:half], widths[half:])), strict=True)

    def _fill(self, dtype: DType, value: AbstractTensor | None) -> Element:
        if self.mode == "constant_lowest":
            return None if dtype.is_float else dtype.limits[0]
        if value is None:
            return 0.0 if dtype.is_float else 0
        return value.elements[0] if value.elements else None

    def sources(self, length: int, before: int, after: int) -> np.ndarray:
        """For each element of a padded axis, the one of the input that it copies, or -1 for the fill value."""
        first, cut = (max(-before, 0), max(-after, 0)) if self.crop_first else (0, 0)
        kept = max(length - first - cut, 0)
        offsets = np.arange(-before, length + after) - first
        if self.mode in FILLING_MODES or not kept:
            return np.where((offsets >= 0) & (offsets < kept), offsets + first, -1)
        if self.mode == "edge":
            return np.asarray(offsets.clip(0, kept - 1) + first)
        if self.mode == "wrap":
            return offsets % kept + first
        repeats_end = self.mode == "symmetric"
        period = 2 * kept if repeats_end else max(2 * kept - 2, 1)
        phase = offsets % period
        return np.where(phase < kept, phase, period - phase - repeats_end) + first
