"""Operators that write elements by index or by position."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, DType, Expr, Shape, dtypes
from ...checks import At, CheckAndConvert, is_int, one_of
from ..core.primitive import Primitive
from ..core.signature import Operand, Takes
from ..propagation.elementwise import cast_value
from ..propagation.ranges import hull, span_of
from .indexing import require_coordinates, require_element_indices


@attrs.frozen
class Scattering(Primitive):
    """A copy of x in which `updates` replace, or combine with, the elements at `indices`."""

    reduction: str = attrs.field(
        default="none", validator=one_of("none", "add", "mul", "max", "min", "mean"), kw_only=True
    )

    signature = (Operand("x"), Operand("indices", dtypes.INDICES, bounded=True), Operand("updates"))

    def infer_type(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, updates: AbstractTensor
    ) -> DType:
        return check.same_dtype((x, updates))

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, updates: AbstractTensor
    ) -> Shape:
        with check.on_the_side():
            self.require_fit(check, x, indices, updates)
        return x.shape

    def infer_value(
        self,
        check: CheckAndConvert,
        result: AbstractTensor,
        x: AbstractTensor,
        indices: AbstractTensor,
        updates: AbstractTensor,
    ) -> AbstractTensor:
        old, new = span_of(x), span_of(updates)
        if old is None or new is None or self.reduction not in ("none", "max", "min"):
            return result
        return result.within(hull([old, new])._replace(attained=False))

    def require_fit(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, updates: AbstractTensor
    ) -> None:
        raise NotImplementedError


@attrs.frozen
class ScatterElements(Scattering):
    """The reverse of GatherElements."""

    axis: int = attrs.field(default=0, validator=is_int)

    def require_fit(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, updates: AbstractTensor
    ) -> None:
        check.same_shape((indices, updates))
        require_element_indices(check, x, indices, self.axis)


class ScatterND(Scattering):
    """The reverse of GatherND."""

    def require_fit(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, updates: AbstractTensor
    ) -> None:
        depth = require_coordinates(check, x, indices)
        check.shape(updates, (*indices.shape[:-1], *x.shape[depth:]))


@attrs.frozen
class OneHot(Primitive):
    """A new axis of size `depth`, holding `values[1]` at each index and `values[0]` elsewhere."""

    axis: int = attrs.field(default=-1, validator=is_int)
    wraps: bool = True  # whether a negative index counts from the end, or marks nothing

    signature = (Operand("indices"), Operand("depth", decides_shape=True), Operand("values"))

    def infer_type(
        self, check: CheckAndConvert, indices: AbstractTensor, depth: AbstractTensor, values: AbstractTensor
    ) -> DType:
        return values.dtype

    def infer_shape(
        self, check: CheckAndConvert, indices: AbstractTensor, depth: AbstractTensor, values: AbstractTensor
    ) -> Shape:
        check.shape(values, (2,))
        if depth.rank is not None:
            check.rank(depth, 0, 1)
        check.single(depth)
        size = check.scalar(cast_value(check, AbstractTensor(depth.shape, dtypes.int64), depth, fold=True))
        at = [At(depth, 0, "element")]
        if isinstance(size, int | Expr):
            size = check.at_least("`depth`", size, 1, at=at)
        else:  # even a float that is known may not be known as an integer
            check.skip("a `depth` of at least 1", on=[depth])
            size = check.data_size()
        return indices.shape.insert(check.axis("axis", self.axis, rank=indices.ndim + 1, of=indices), size)


@attrs.frozen
class Triangle(Primitive):
    """Each matrix of x with zeros below its `diagonal`, or above it if not `upper`."""

    upper: bool = True

    signature = (Operand("x"), Operand("diagonal", dtypes.INDICES, optional=True, takes=Takes.TENSOR | Takes.NUMBER))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, diagonal: AbstractTensor | None) -> Shape:
        if diagonal is not None:
            check.single(diagonal)
        return check.min_rank(x, 2)
