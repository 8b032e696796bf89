"""Operators that pick elements by index or by mask."""

from __future__ import annotations

from math import prod
from typing import Any

import attrs
import numpy as np

from ...abstract import AbstractTensor, Dim, DType, Expr, Shape, Span, all_of, dtypes, ne, select, total
from ...checks import AbortRule, At, CheckAndConvert, at_least, is_int, to_ints
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.ranges import column_spans, is_small, require_span, span_of, subset_of

_DATA = Operand("x", moved=True)
_INDICES = Operand("indices", dtypes.INDICES, bounded=True)


def require_in_range(
    check: CheckAndConvert, x: AbstractTensor, axis: int, indices: AbstractTensor, span: Span | None
) -> None:
    """Indices within `span` must pick from `axis` of x."""
    size, at = x.shape[axis], [At(x, axis), At(indices, None, "element")]
    require_span(check, indices, span, (-size, size - 1), ("indices that fit axis {}, of size {}", axis, size), at)


def require_coordinates(check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, first_axis: int = 0) -> int:
    """The last axis of `indices` holds coordinates into x from `first_axis` on. Returns how many."""
    depth = check.facts.constant(check.min_rank(indices, first_axis + 1)[-1])
    if depth is None:
        check.cannot_check("the number of coordinates is not a constant")
        raise AbortRule
    needs = "at most {} coordinates in each index", x.ndim - first_axis
    at = [At(x, None, "rank"), At(indices, indices.ndim - 1)]
    if not check.require(first_axis + depth <= x.ndim, "rank-mismatch", *needs, got=depth, at=at):
        raise AbortRule
    check.accounts_for(indices)  # there may be no coordinates at all
    for column, span in enumerate(column_spans(indices, depth)):
        require_in_range(check, x, first_axis + column, indices, span)
    return depth


def require_element_indices(
    check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, named_axis: int
) -> None:
    """`indices` has the rank of x, picks along one axis, and is no longer than x on the others."""
    axis = check.axis("axis", named_axis, rank=x.ndim, of=x)
    for other, size in enumerate(check.rank(indices, x.ndim)):
        if other != axis:
            needs = "indices no longer than {} on axis {}", x.shape[other], other
            check.require(
                size <= x.shape[other], "dim-mismatch", *needs, got=size, at=[At(x, other), At(indices, other)]
            )
    require_in_range(check, x, axis, indices, span_of(indices))


def _batch_shape(check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, count: int) -> list[Dim]:
    return [check.same_size(x, axis, indices, axis, "batch sizes") for axis in range(count)]


@attrs.frozen
class Picking(Primitive):
    """The result holds some of the elements of the first operand."""

    def infer_value(
        self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, *rest: Any
    ) -> AbstractTensor:
        return subset_of(x, result)


@attrs.frozen
class Gather(Picking):
    """Pick slices along `axis`; a negative index counts from the end.

    The indices are an operand, or else the attribute `indices` laid out as `gathered_shape`, which
    drops the axis if it is empty. The first `batch_dims` axes of x and of the indices go together.
    """

    axis: int = attrs.field(default=0, validator=is_int)
    batch_dims: int = attrs.field(default=0, validator=is_int)
    indices: tuple[int, ...] | None = attrs.field(default=None, converter=attrs.converters.optional(to_ints))
    gathered_shape: tuple[int, ...] = attrs.field(default=(), converter=to_ints, validator=at_least(0))

    signature = (_DATA, attrs.evolve(_INDICES, optional=True))

    def stored_indices(self) -> np.ndarray:
        return np.array(self.indices, np.int64).reshape(self.gathered_shape)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, given: AbstractTensor | None) -> Shape:
        indices = self._indices(check, given)
        axis = check.axis("axis", self.axis, rank=x.ndim, of=x)
        batch = self.batch_dims + indices.ndim * (self.batch_dims < 0)
        check.attribute(
            0 <= batch <= min(axis, indices.ndim), "`batch_dims` up to the axis and the indices' rank", got=batch
        )
        require_in_range(check, x, axis, indices, span_of(indices))
        dims, picks = x.shape.dims, indices.shape.dims
        return Shape([*_batch_shape(check, x, indices, batch), *dims[batch:axis], *picks[batch:], *dims[axis + 1 :]])

    def infer_value(
        self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, *rest: Any
    ) -> AbstractTensor:
        """An element of a range follows from its index, which is how a loop over the range reads it."""
        indices = rest[0].elements if rest[0] is not None else None
        if x.rank == 1 and x.elements and not x.spans and indices and is_small(result):
            count = len(x.elements)
            picks = [index for index in indices if isinstance(index, int) and -count <= index < count]
            if len(picks) == len(indices):
                return result.holding(x.elements[index] for index in picks)  # quicker than folding
        ramp = x.spans[0] if x.rank == 1 and x.spans and len(x.spans) == 1 else None
        if ramp is None or ramp.step is None or indices is None or None in indices:
            return subset_of(x, result)
        first, length = ramp.low if ramp.step > 0 else ramp.high, x.shape[0]
        return result.holding(first + ramp.step * select(index >= 0, index, index + length) for index in indices)

    def _indices(self, check: CheckAndConvert, given: AbstractTensor | None) -> AbstractTensor:
        if given is not None:
            if self.indices is not None:
                check.report(
                    "attribute-ignored", f"{check.subject} uses its indices input, not its `indices` attribute"
                )
            return given
        if self.indices is None:
            check.require(False, "arity", "indices, as an input or as the attribute `indices`")
            raise AbortRule
        needs = "a `gathered_shape` that holds {} indices", len(self.indices)
        check.attribute(prod(self.gathered_shape) == len(self.indices), *needs, got=list(self.gathered_shape))
        return AbstractTensor.of(self.stored_indices())


@attrs.frozen
class GatherElements(Picking):
    """For each position of `indices`, the element of x there, but at that index on `axis`."""

    axis: int = attrs.field(default=0, validator=is_int)

    signature = (_DATA, _INDICES)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor) -> Shape:
        if x.rank is None:
            check.cannot_check("an input has an unknown rank")
            return indices.shape
        require_element_indices(check, x, indices, self.axis)
        return check.rank(indices, x.ndim)


@attrs.frozen
class GatherND(Picking):
    """Pick slices by the coordinates on the last axis of `indices`."""

    batch_dims: int = attrs.field(default=0, validator=[is_int, at_least(0)])

    signature = (_DATA, _INDICES)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor) -> Shape:
        batch = self.batch_dims
        check.min_rank(x, batch + 1)
        depth = require_coordinates(check, x, indices, batch)
        return _batch_shape(check, x, indices, batch) + indices.shape[batch:-1] + x.shape[batch + depth :]


def count_nonzero(check: CheckAndConvert, x: AbstractTensor) -> Dim:
    if x.elements is not None and all(isinstance(item, int | float | Expr) for item in x.elements):
        return total(select(ne(item, 0), 1, 0) if isinstance(item, Expr) else int(item != 0) for item in x.elements)
    span = span_of(x)
    if span is not None and check.proves(span.low >= 1):
        return x.shape.size
    return check.data_size(at_most=None if x.rank is None else x.shape.size)


@attrs.frozen
class NonZero(Primitive):
    """The coordinates of the elements that are not zero: one row for each axis, one column for each element."""

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return dtypes.int64

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return Shape([check.unknown_size() if x.rank is None else x.rank, count_nonzero(check, x)])

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor) -> AbstractTensor:
        # Before Range existed, exporters wrote arange(n) as the NonZero of n ones.
        return (
            result.within(Span(0, x.shape[0] - 1, True, 1)) if x.rank == 1 and result.shape[1] == x.shape[0] else result
        )


@attrs.frozen
class Compress(Picking):
    """The slices along `axis` where the vector `mask` is true; without an axis, the elements of x flattened."""

    axis: int | None = None

    signature = (_DATA, Operand("mask", dtypes.BOOL))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, mask: AbstractTensor) -> Shape:
        if mask.rank not in (None, 1):
            check.report("nonstandard", f"{check.subject} is given its mask as {mask}, not as a vector", [At(mask)])
        length = check.rank(mask, 1)[0] if mask.rank is None else mask.shape.size
        if self.axis is None and x.rank is None:
            return Shape([check.data_size(at_most=length)])
        shape = Shape([x.shape.size]) if self.axis is None else x.shape
        axis = check.axis("axis", self.axis or 0, rank=len(shape), of=x)
        # A mask that is longer than the axis is cut to it.
        flags = [flag for flag in mask.elements or () if isinstance(flag, int | Expr)]
        if check.proves(length <= shape[axis]):
            count = count_nonzero(check, mask)
        elif len(flags) == length:
            count = total(select(all_of(ne(flag, 0), index < shape[axis]), 1, 0) for index, flag in enumerate(flags))
        else:
            count = check.data_size(at_most=shape[axis])
        return shape.set(axis, count)
