"""Ordering elements, and finding the distinct ones."""

from __future__ import annotations

import attrs
from attrs.validators import optional

from ...abstract import AbstractTensor, DType, Shape, Span, dtypes, minimum
from ...checks import At, CheckAndConvert, is_bool, is_int, one_of, to_dtype
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.ranges import subset_of

_IS_INDEX = one_of(dtypes.int32, dtypes.int64)


@attrs.frozen
class TopK(Primitive):
    """The `k` largest or smallest elements along an axis, in order, and their positions. Ties keep their order.

    Without `k`, the whole axis is sorted.
    """

    axis: int = attrs.field(default=-1, validator=is_int)
    largest: bool = attrs.field(default=True, validator=is_bool)
    index_dtype: DType = attrs.field(default=dtypes.int64, converter=to_dtype, validator=_IS_INDEX)

    signature = (
        Operand("x"),
        Operand("k", dtypes.INTEGERS, optional=True, decides_shape=True, needs="a `k` from 0 to the size of the axis"),
    )

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, k: AbstractTensor | None) -> tuple[DType, ...]:
        return x.dtype, self.index_dtype

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, k: AbstractTensor | None) -> tuple[Shape, ...]:
        axis = check.axis("axis", self.axis, rank=x.ndim, of=x)
        size = x.shape[axis]
        if k is None:
            count = size
        elif (given := check.integer(k)) is None:
            count = check.data_size(at_most=size)
        else:
            count = check.at_least("`k`", given, 0, at=[At(k, 0, "element")])
            needs = "`k` to be at most {}, the size on axis {}", size, axis
            check.require(count <= size, "invalid-value", *needs, got=count, at=[At(x, axis), At(k, 0, "element")])
        return (x.shape.set(axis, count),) * 2

    def infer_value(
        self, check: CheckAndConvert, result: tuple[AbstractTensor, ...], x: AbstractTensor, k: AbstractTensor | None
    ) -> tuple[AbstractTensor, ...]:
        values, positions = result
        size = x.shape[self.axis]
        return subset_of(x, values), positions.within(Span(0, size - 1, attained=values.shape[self.axis] == size))


@attrs.frozen
class Unique(Primitive):
    """The distinct elements, or the distinct slices along `axis`: sorted, or as they first occur.

    Also gives where each first occurs, which of them each element is, and how often each occurs.
    """

    axis: int | None = attrs.field(default=None, validator=optional(is_int))
    sorted: bool = attrs.field(default=True, validator=is_bool)
    index_dtype: DType = attrs.field(default=dtypes.int64, converter=to_dtype, validator=_IS_INDEX)

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[DType, ...]:
        return x.dtype, self.index_dtype, self.index_dtype, self.index_dtype

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[Shape, ...]:
        if self.axis is None:
            shape, axis = Shape([check.unknown_size() if x.rank is None else x.shape.size]), 0
        else:
            shape, axis = x.shape, check.axis("axis", self.axis, rank=x.ndim, of=x)
        length = shape[axis]
        count = check.data_size(at_most=length, at_least=minimum(length, 1))
        return shape.set(axis, count), Shape([count]), Shape([length]), Shape([count])
