"""Operators that make a tensor from sizes."""

from __future__ import annotations

import math
import sys
from typing import Any, ClassVar

import attrs
import numpy as np

from ...abstract import (
    AbstractTensor,
    Dim,
    DType,
    Element,
    Expr,
    Extent,
    Ratio,
    Shape,
    Span,
    ceildiv,
    dtypes,
    maximum,
    ne,
)
from ...abstract.symbolic.dims import ENDLESS
from ...abstract.values import element_limit
from ...checks import At, CheckAndConvert
from ..core.operands import SIZES
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation import ratios
from ..propagation.elementwise import cast_value
from ..propagation.extents import extent_of, is_tracked
from ..propagation.float_ranges import require_finite
from .layout import as_vector
from .layout_adapters import integer


@attrs.frozen
class Full(Primitive):
    """A tensor of the given shape, filled with the one element of `value`."""

    flattens: bool = attrs.field(default=False, kw_only=True)  # whether `shape` may have more than one axis

    signature = (Operand("shape", dtypes.INDICES, decides_shape=True, needs=SIZES), Operand("value", moved=True))

    def infer_type(self, check: CheckAndConvert, shape: AbstractTensor, value: AbstractTensor) -> DType:
        return value.dtype

    def infer_shape(self, check: CheckAndConvert, shape: AbstractTensor, value: AbstractTensor) -> Shape:
        check.single(value)
        if self.flattens and shape.rank is not None and shape.rank > 1:
            shape = as_vector(check, shape)
        check.rank(shape, 1)
        return Shape(check.sizes(shape))

    def infer_value(
        self, check: CheckAndConvert, result: AbstractTensor, shape: AbstractTensor, value: AbstractTensor
    ) -> AbstractTensor:
        (item,) = value.elements or (None,)
        if (dims := result.shape.static) is not None and math.prod(dims) <= element_limit(result.dtype):
            return result.holding([item] * math.prod(dims))
        if result.dtype.is_float:
            return result.between(extent_of(value))
        return result.within(Span(item, item, True)) if isinstance(item, int | Expr) else result


@attrs.frozen
class Range(Primitive):
    """The numbers from `start` up to, but not including, `limit`, in steps of `delta`."""

    signature = (
        *(Operand(name, promote=True, decides_shape=True, any_value=True) for name in ("start", "limit")),
        Operand("delta", promote=True, decides_shape=True, needs="a `delta` other than 0"),
    )
    may_accumulate: ClassVar[bool] = True  # whether each float may be the last plus `delta`

    def infer_type(self, check: CheckAndConvert, *scalars: AbstractTensor) -> DType:
        return check.same_dtype(scalars)

    def infer_shape(self, check: CheckAndConvert, *scalars: AbstractTensor) -> Shape:
        for x in scalars:
            if x.rank is not None:
                check.rank(x, 0, 1)
        start, limit, delta = map(check.scalar, scalars)
        if isinstance(delta, Ratio):
            is_moving = ratios.compare(check, "!=", delta, Ratio(0, 1))
        else:
            is_moving = ne(delta, 0) if isinstance(delta, Expr) else delta != 0
        if is_moving is None:
            check.skip("a `delta` other than 0", on=[scalars[2]])
            return Shape([check.unknown_size()])
        is_valid = check.require(
            is_moving, "invalid-value", "a `delta` other than 0", at=[At(scalars[2], 0, "element")]
        )
        for bound, item in zip(scalars, (start, limit), strict=False):
            if bound.dtype.is_float and not isinstance(item, Ratio):
                require_finite(check, bound, "finite bounds")
        if start is None or limit is None or delta is None or not is_valid:
            return Shape([check.data_size() if is_valid else check.unknown_size()])
        steps = _steps(check, scalars[0].dtype, start, limit, delta)
        if isinstance(steps, int) and steps >= ENDLESS:  # whether that fails or wraps around is not specified
            check.cannot_check(f"its length, {steps}, is more than any axis can have")
            steps = None
        return Shape([check.unknown_size() if steps is None else check.simplify(maximum(steps, 0))])

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, *scalars: AbstractTensor) -> AbstractTensor:
        start, _, delta = ((x.elements or (None,))[0] for x in scalars)
        if self.may_accumulate and (agreed := _agreed_floats(result, start, delta)):
            return result.holding(agreed)
        if is_tracked(result):
            return result.between(_extent(check, result.dtype, start, delta, result.shape[0]))
        if not isinstance(start, int | Expr) or not isinstance(delta, int):
            return result
        (length,) = result.shape
        if isinstance(length, int) and length <= element_limit(result.dtype):
            return result.holding(start + delta * index for index in range(length))
        last = start + delta * (length - 1)
        return result.within(Span(*((start, last) if delta > 0 else (last, start)), True, delta))


def _agreed_floats(result: AbstractTensor, start: Element, delta: Element) -> list[Element]:
    """The elements of a short range of floats, but for those where adding up the steps and multiplying round apart."""
    (length,) = result.shape
    if not (isinstance(start, float) and isinstance(delta, float) and isinstance(length, int)):
        return []
    if not 0 < length <= element_limit(result.dtype):
        return []
    with np.errstate(all="ignore"):
        added = np.add.accumulate(np.array([start, *[delta] * (length - 1)], result.dtype.numpy))
        multiplied = (start + delta * np.arange(length)).astype(result.dtype.numpy)
    return [one if one == other else None for one, other in zip(added.tolist(), multiplied.tolist(), strict=True)]


def _extent(check: CheckAndConvert, dtype: DType, start: Element, delta: Element, length: Dim) -> Extent | None:
    """Of a range of floats. Runtimes add up the steps, so each must be exact."""
    first, step, count = (ratios.as_ratio(item, dtype) for item in (start, delta, length - 1))
    if not (first and step and count and first.exact and step.exact and isinstance(step.numerator, int)):
        return None
    distance = ratios.combine(check, "*", step, count, dtype)
    last = distance and ratios.combine(check, "+", first, distance, dtype)
    if last is None or not last.exact:
        return None
    return Extent(first, last, True) if step.numerator > 0 else Extent(last, first, True)


def _steps(check: CheckAndConvert, dtype: DType, start: Element, limit: Element, delta: Element) -> Dim | None:
    """`ceil((limit - start) / delta)`, or None if rounding could decide it."""
    if isinstance(start, int | Expr) and isinstance(limit, int | Expr) and isinstance(delta, int | Expr):
        return ceildiv(limit - start, delta)
    if isinstance(start, float) and isinstance(limit, float) and isinstance(delta, float):
        return float_steps(dtype, start, limit, delta)
    first, last, step = (ratios.as_ratio(item, dtype) for item in (start, limit, delta))
    gap = first and last and ratios.combine(check, "-", last, first, dtype)
    # Runtimes divide in float64, whose rounding takes no error of the operands away.
    return ratios.ceil(check, gap and step and ratios.combine(check, "/", gap, step, dtypes.float64))


def float_steps(dtype: DType, start: float, limit: float, delta: float) -> int | None:
    """As runtimes count them: the difference is rounded to float32 unless the dtype is wider."""
    wide = (dtypes.float64 if dtype is dtypes.float64 else dtypes.float32).numpy.type
    steps = float(wide(limit) - wide(start)) / delta
    return math.ceil(steps) if math.isfinite(steps) else None


@attrs.frozen
class EyeLike(Primitive):
    """A matrix of the shape of x, with ones on the diagonal `k` and zeros elsewhere."""

    dtype: DType | None = None
    k: int = 0

    signature = (Operand("x", shape_only=True),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return self.dtype or x.dtype

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return check.rank(x, 2)

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor) -> AbstractTensor:
        bits = AbstractTensor(result.shape, dtypes.bool_).within(Span(0, 1))
        return cast_value(check, result, bits)


class Arange(Range):
    """Counts its steps in its own dtype, so that 0 to 0.3 by 0.1 stops short of 0.3."""

    may_accumulate = False

    def infer_shape(self, check: CheckAndConvert, *scalars: AbstractTensor) -> Shape:
        (length,) = super().infer_shape(check, *scalars)
        if not scalars[0].dtype.is_float or check.failed:
            return Shape([length])
        values = [value for each in scalars if (value := each.value) is not None]
        return Shape([min(length, count_steps(*values)) if len(values) == 3 and isinstance(length, int) else length])


def count_steps(start: np.ndarray, limit: np.ndarray, delta: np.ndarray) -> int:
    with np.errstate(all="ignore"):
        steps = float(((limit - start) / delta).item())
    return math.ceil(min(max(steps, 0), sys.maxsize))


@attrs.frozen
class LinSpace(Primitive):
    """`num` evenly spaced numbers from `start` to `stop`, both included."""

    signature = (
        *(Operand(name, frozenset({dtypes.float32, dtypes.float64})) for name in ("start", "stop")),
        integer("num", "a `num` of at least 1"),
    )

    def infer_type(self, check: CheckAndConvert, start: AbstractTensor, stop: AbstractTensor, num: Any) -> DType:
        return check.same_dtype((start, stop))

    def infer_shape(
        self, check: CheckAndConvert, start: AbstractTensor, stop: AbstractTensor, num: AbstractTensor
    ) -> Shape:
        with check.on_the_side():
            check.rank(start, 0)
            check.rank(stop, 0)
        count = check.integer(num)
        return Shape([check.data_size() if count is None else check.at_least("`num`", count, 1, at=[At(num)])])
