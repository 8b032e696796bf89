"""Reductions, running totals and softmax: what is computed along axes."""

from __future__ import annotations

from collections.abc import Collection

import attrs

from ...abstract import ANY_RANK, AbstractTensor, DType, Shape, Span, any_of, dtypes, eq, maximum
from ...checks import At, CheckAndConvert, is_bool, is_int, one_of, to_dtype
from ..core.operands import AXIS
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.reductions import accumulated, reduced

REDUCTIONS = ("sum", "mean", "prod", "max", "min", "all", "any", "l1", "l2", "sum_square", "log_sum", "log_sum_exp")


def without_axes(shape: Shape, axes: Collection[int], keep_dims: bool) -> Shape:
    """`shape` with these axes, counted from the front, removed or set to 1."""
    if keep_dims:
        return Shape([1 if axis in axes else dim for axis, dim in enumerate(shape)])
    return shape.remove(*axes)


def require_candidates(check: CheckAndConvert, x: AbstractTensor, axes: Collection[int]) -> None:
    """Require something to choose from on each of these axes, unless the result is empty."""
    others = x.shape.remove(*axes)
    for axis in axes:
        size = x.shape[axis]
        if not check.prove_or_assume(size >= 1):
            filled = any_of(size >= 1, *(eq(dim, 0) for dim in others))
            check.require(filled, "invalid-value", "at least one element on axis {}", axis, got=size, at=[At(x, axis)])


@attrs.frozen
class Reduce(Primitive):
    """Combine the elements along `axes`; an empty axis gives the identity of the operation.

    No axes means all of them, or none with `noop_without_axes`.
    """

    how: str = attrs.field(default="sum", validator=one_of(*REDUCTIONS))
    keep_dims: bool = attrs.field(default=False, validator=is_bool)
    noop_without_axes: bool = attrs.field(default=False, validator=is_bool)
    scalar_has_axis: bool = attrs.field(default=False, validator=is_bool)  # which 0 and -1 then name

    signature = (
        Operand("x"),
        Operand("axes", dtypes.INTEGERS, optional=True, decides_shape=True, needs="axes in range"),
    )

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, axes: AbstractTensor | None) -> DType:
        return dtypes.bool_ if self.how in ("all", "any") else x.dtype

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, axes: AbstractTensor | None) -> Shape:
        if axes is not None and axes.shape.static is None:
            check.lacked_values = True
            return self._on_unknown_axes(check, x, count=None)
        given = () if axes is None else check.constants(axes)
        if given is None:
            assert axes is not None
            return self._on_unknown_axes(check, x, count=len(check.integers(axes)))
        if not given and self.noop_without_axes:
            return x.shape
        if not given and not self.keep_dims:
            return Shape()
        return without_axes(x.shape, self._resolve(check, x, given), self.keep_dims)

    def _resolve(self, check: CheckAndConvert, x: AbstractTensor, given: tuple[int, ...]) -> Collection[int]:
        if not given:
            return () if self.noop_without_axes else range(x.ndim)
        named = {check.axis("axis", axis, rank=max(x.ndim, self.scalar_has_axis), of=x) for axis in given}
        return named if x.ndim else ()

    def _on_unknown_axes(self, check: CheckAndConvert, x: AbstractTensor, count: int | None) -> Shape:
        if count and not self.scalar_has_axis:
            check.min_rank(x, 1)
        if count and x.ndim == 1:
            return without_axes(x.shape, [0], self.keep_dims)
        if self.keep_dims:
            return Shape([1 if dim == 1 else check.data_size(at_most=maximum(dim, 1)) for dim in x.shape])
        if count != 1:  # an axis may be named twice
            return ANY_RANK
        return Shape([a if a == b else check.data_size() for a, b in zip(x.shape[:-1], x.shape[1:], strict=True)])

    def infer_value(
        self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, axes: AbstractTensor | None
    ) -> AbstractTensor | None:
        if x.dtype.is_float or (axes is not None and axes.shape.static is None):
            return None
        given = () if axes is None else check.constants(axes)
        return None if given is None else reduced(check, self.how, x, sorted(self._resolve(check, x, given)), result)


@attrs.frozen
class ArgReduce(Primitive):
    """The position of the greatest or least element along an axis: the first such, or the `last`."""

    how: str = attrs.field(default="max", validator=one_of("max", "min"))
    axis: int = attrs.field(default=0, validator=is_int)
    keep_dims: bool = attrs.field(default=False, validator=is_bool)
    last: bool = attrs.field(default=False, validator=is_bool)
    dtype: DType = attrs.field(default=dtypes.int64, converter=to_dtype, validator=one_of(dtypes.int32, dtypes.int64))

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return self.dtype

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        axes = [check.axis("axis", self.axis, rank=x.ndim, of=x)]
        require_candidates(check, x, axes)
        return without_axes(x.shape, axes, self.keep_dims)

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor) -> AbstractTensor:
        return result.within(Span(0, x.shape[self.axis] - 1))


@attrs.frozen
class Accumulate(Primitive):
    """The running sum, product or log-sum-exp along `axis`. If `exclusive`, each leaves out its own element."""

    how: str = attrs.field(default="sum", validator=one_of("sum", "prod", "log_sum_exp"))
    exclusive: bool = attrs.field(default=False, validator=is_bool)
    reverse: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("x"), Operand("axis", dtypes.INTEGERS, decides_shape=True, needs=AXIS))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, axis: AbstractTensor) -> Shape:
        with check.on_the_side():
            if isinstance(given := check.integer(axis), int):
                check.axis("axis", given, rank=x.ndim, of=x)
            elif given is not None:
                check.in_range("`axis`", given, -x.ndim, x.ndim - 1, code="axis-out-of-range")
            check.min_rank(x, 1)
        return x.shape

    def infer_value(
        self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, axis: AbstractTensor
    ) -> AbstractTensor | None:
        given = check.integer(axis)
        if not isinstance(given, int) or not x.dtype.is_integer:
            return None
        return accumulated(check, self.how, x, given % x.ndim, exclusive=self.exclusive, reverse=self.reverse)


@attrs.frozen
class Softmax(Primitive):
    """Scores as probabilities along `axis`: plain, as their "log", or "hard", with a 1 at the first greatest.

    With `flatten`, the axes from `axis` on count as one.
    """

    axis: int = attrs.field(default=-1, validator=is_int)
    form: str = attrs.field(default="plain", validator=one_of("plain", "log", "hard"))
    flatten: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("x", dtypes.FLOATS),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        with check.on_the_side():
            check.axis("axis", self.axis, rank=x.ndim, of=x)
        return x.shape
