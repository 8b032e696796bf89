"""Operators that write elements by index or by position."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import AbstractTensor, DType, Expr, Shape, dtypes
from ...abstract.values import element_limit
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
class Positions(Primitive):
    """The position of each element of x in the flattened tensor. Indexing these tells what an assignment writes to."""

    signature = (Operand("x", shape_only=True),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return dtypes.int64

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return x.shape

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor) -> AbstractTensor:
        count = x.shape.size if x.shape.static is not None else None
        return result.holding(range(count)) if isinstance(count, int) and count <= element_limit(x.dtype) else result


@attrs.frozen
class Overwrite(Primitive):
    """A copy of x with `value` broadcast over the flat `positions`, or over all of x. Other positions are ignored.

    A single position also takes a vector of one element. With `drops_ones`, any further leading axes may have size 1.
    """

    drops_ones: bool = False

    signature = (
        Operand("x", moved=True),
        Operand("value", like="x", moved=True, takes=Takes.ANY),
        Operand("positions", dtypes.INDICES, optional=True),
    )

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, value: AbstractTensor, *unused: Any) -> DType:
        return check.same_dtype((x, value))

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, value: AbstractTensor, positions: AbstractTensor | None
    ) -> Shape:
        with check.on_the_side():
            target = (x if positions is None else positions).shape
            extra = value.ndim - len(target) if self.drops_ones else int(target.rank == 0)
            check.broadcast_to(value, Shape((1,) * extra) + target if extra > 0 else target)
        return x.shape

    def infer_value(
        self,
        check: CheckAndConvert,
        result: AbstractTensor,
        x: AbstractTensor,
        value: AbstractTensor,
        positions: AbstractTensor | None,
    ) -> AbstractTensor:
        if positions is None and value.shape == x.shape:
            return value
        spans = [span_of(each) for each in ((value,) if positions is None else (x, value))]
        known = [span for span in spans if span is not None]
        are_foldable = x.elements is not None and value.elements is not None and (positions or x).is_known
        return result if are_foldable or known != spans else result.within(hull(known)._replace(attained=False))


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
