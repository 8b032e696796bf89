"""Slices, whose bounds may be negative, symbolic or past the end."""

from __future__ import annotations

from math import prod
from typing import NamedTuple

import attrs

from ...abstract import AbstractTensor, Dim, Expr, Shape, Span, ceildiv, dtypes, maximum, minimum, ne, select
from ...abstract.symbolic.dims import ENDLESS as ENDLESS
from ...abstract.symbolic.evaluation import numbers_in
from ...abstract.symbolic.piecewise import Select
from ...checks import LARGE_SIZE, AbortRule, At, CheckAndConvert
from ...checks.shortening import Shortener
from ..core.operands import DISTINCT_AXES
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.ranges import is_small, reshaped, span_of, subset_of


class Cut(NamedTuple):
    """What a slice takes from one axis."""

    first: Dim
    step: Dim
    length: Dim


@attrs.frozen
class Slice(Primitive):
    """`x[start:end:step]` on each of `axes`, which are the first ones by default."""

    # Going backwards from before the first element takes that element, where Python takes none.
    clamps_start: bool = attrs.field(default=False, kw_only=True)

    signature = (
        Operand("x", moved=True),
        Operand("starts", dtypes.INDICES, decides_shape=True, has_sentinels=True, any_value=True),
        Operand("ends", dtypes.INDICES, decides_shape=True, has_sentinels=True, any_value=True),
        Operand("axes", dtypes.INDICES, optional=True, decides_shape=True, has_sentinels=True, needs=DISTINCT_AXES),
        Operand(
            "steps", dtypes.INDICES, optional=True, decides_shape=True, has_sentinels=True, needs="steps other than 0"
        ),
    )

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *bounds: AbstractTensor | None) -> Shape:
        sizes = list(x.shape)
        for axis, cut in self._cuts(check, x, *bounds).items():
            sizes[axis] = check.data_size(at_most=sizes[axis]) if cut is None else cut.length
        return Shape(sizes)

    def _cuts(self, check: CheckAndConvert, x: AbstractTensor, *bounds: AbstractTensor | None) -> dict[int, Cut | None]:
        starts, ends, axes, steps = bounds
        assert starts is not None and ends is not None
        (count,) = check.rank(starts, 1)
        for operand in filter(None, bounds[1:]):
            check.shape(operand, (count,))
        if check.failed:
            raise AbortRule
        firsts, lasts = check.integers(starts), check.integers(ends)
        strides = (1,) * len(firsts) if steps is None else check.integers(steps)
        named = range(len(firsts)) if axes is None else check.constants(axes)
        if named is None:
            return dict.fromkeys(range(x.ndim))
        cuts: dict[int, Cut | None] = dict.fromkeys(check.axes("axes", named, rank=x.ndim, of=x))
        for index, (axis, start, end, step) in enumerate(zip(cuts, firsts, lasts, strides, strict=True)):
            at = [At(steps, index, "element")] if steps else []
            is_valid = step is not None and check.require(ne(step, 0), "invalid-value", "steps other than 0", at=at)
            if is_valid and start is not None and end is not None and step is not None:
                cuts[axis] = cut_axis(check, x.shape[axis], start, end, step, clamps_start=self.clamps_start)
        return cuts

    def infer_value(
        self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, *bounds: AbstractTensor | None
    ) -> AbstractTensor:
        if x.extent is not None:
            return subset_of(x, result)
        if (x.elements is not None and result.shape.static is not None) or (span := span_of(x)) is None:
            return result  # folding knows more, or there is nothing to know
        cuts = self._cuts(check, x, *bounds)
        if all(cut == Cut(0, 1, x.shape[axis]) for axis, cut in cuts.items()):
            return reshaped(x, result)
        long_axes = [axis for axis, dim in enumerate(x.shape) if dim != 1]
        cut = cuts.get(long_axes[0]) if len(long_axes) == 1 else None
        if span.step is None or cut is None or not isinstance(cut.step, int):
            rows = _cut_rows(span, cuts.get(x.ndim - 1))
            return subset_of(x, result) if rows is None else result.within(rows)
        step = span.step * cut.step
        first = (span.low if span.step > 0 else span.high) + cut.first * span.step
        if is_small(result):
            return result.holding(first + index * step for index in range(prod(result.shape.static or ())))
        last = first + (cut.length - 1) * step
        return result.within(Span(*((first, last) if step > 0 else (last, first)), True, step))


def _cut_rows(span: Span, cut: Cut | None) -> Span | None:
    """The bounds of what a cut along the last axis leaves of rows that all count up, or down, alike."""
    if span.row_step is None or cut is None or not isinstance(cut.step, int):
        return None
    step = span.row_step * cut.step
    first = (span.low if span.row_step > 0 else span.high) + cut.first * span.row_step
    last = first + (cut.length - 1) * step
    return Span(*((first, last) if step > 0 else (last, first)), True, None, step)


def cut_axis(check: CheckAndConvert, size: Dim, start: Dim, end: Dim, step: Dim, *, clamps_start: bool = False) -> Cut:
    """What `start:end:step` takes from an axis of `size`."""
    if check.prove_or_assume(step >= 1):
        first, stop = _position(check, size, start, 0, None), _position(check, size, end, None, size)
        # The last four of n are min(n, 4), which reads better than n - max(n - 4, 0).
        is_tail = stop == size and isinstance(start, int) and -LARGE_SIZE < start < 0
        span = minimum(size, -start) if is_tail else stop - first
        return Cut(first, step, check.simplify(maximum(ceildiv(span, _within_reach(step, size)), 0)))
    if not check.prove_or_assume(step <= -1):
        check.cannot_check("the sign of a step depends on the sizes")
        return Cut(0, step, check.unknown_size())
    first = minimum(_position(check, size, start, 0 if clamps_start else None, size - 1), size - 1)
    stop = _position(check, size, end, -1, None)
    return Cut(first, step, check.simplify(maximum(ceildiv(first - stop, _within_reach(-step, size)), 0)))


def _within_reach(step: Dim, size: Dim) -> Dim:
    return maximum(size, 1) if isinstance(step, int) and step >= ENDLESS else step


def _position(check: CheckAndConvert, size: Dim, index: Dim, low: Dim | None, high: Dim | None) -> Dim:
    """`index` counted from the front. Only the limits that can change the slice's length are applied."""
    if isinstance(index, Expr) and numbers_in(index)[-1] >= LARGE_SIZE:
        # An exporter may choose at run time between an index and "to the end".
        index = Shortener(check.facts)(index)
        if isinstance(index, Expr) and isinstance(choice := index.atom, Select):
            arms = (_position(check, size, arm, low, high) for arm in (choice.then, choice.otherwise))
            return check.simplify(select(choice.test, *arms))
    is_far = isinstance(index, int) and abs(index) >= LARGE_SIZE and isinstance(size, Expr)
    if (
        is_far
        and isinstance(index, int)
        and (abs(index) >= ENDLESS or check.assume_small(size <= abs(index) - (index < 0)))
    ):
        return (size if high is None else high) if index > 0 else -1 if low is None else low
    from_front = index if high is None else minimum(index, high)
    if check.prove_or_assume(index >= 0):
        return check.simplify(from_front)
    from_back = index + size if low is None else maximum(index + size, low)
    return check.simplify(from_back if check.prove_or_assume(index < 0) else select(index < 0, from_back, from_front))
