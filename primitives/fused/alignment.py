"""The steps that align a transcript with its audio. These have no kernels."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, DType, Shape, dtypes, maximum
from ...checks import At, CheckAndConvert, at_least, is_int
from ..core.operands import required
from ..core.primitive import Primitive


@attrs.frozen
class SlidingWindows(Primitive):
    """Windows of `size` elements along `axis`, `step` apart. Their elements lie on a new last axis."""

    axis: int = attrs.field(validator=is_int)
    size: int = attrs.field(validator=[is_int, at_least(1)])
    step: int = attrs.field(default=1, validator=[is_int, at_least(1)])

    signature = required("x")

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        axis = check.axis("dim", self.axis, rank=x.ndim, of=x)
        length = check.at_least(f"the size on axis {axis}", x.shape[axis], self.size, at=[At(x, axis)])
        return Shape((*x.shape.set(axis, (length - self.size) // self.step + 1), self.size))


class CheapestPath(Primitive):
    """The rows and the columns of the cheapest way through a matrix, by steps to the right, down, or both."""

    signature = required("costs")

    def infer_type(self, check: CheckAndConvert, costs: AbstractTensor) -> DType:
        return dtypes.int32

    def infer_shape(self, check: CheckAndConvert, costs: AbstractTensor) -> Shape:
        if len(check.rank(costs, 2, 3)) == 3:
            check.shape(costs, (1, None, None))
        if 0 in costs.shape.dims:
            return Shape((2, 0))
        axes = costs.ndim - 2, costs.ndim - 1
        rows, columns = (check.at_least("each side", costs.shape[axis], 1, at=[At(costs, axis)]) for axis in axes)
        return Shape((2, check.data_size(at_most=rows + columns - 1, at_least=maximum(rows, columns))))
