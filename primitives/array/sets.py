"""Sparse tensors whose last axis holds sets."""

from __future__ import annotations

from itertools import pairwise

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, dtypes
from ...abstract.elements import MAX_ELEMENTS
from ...checks import AbortRule, At, CheckAndConvert, at_least, is_bool, is_int
from ..core.operands import SIZES
from ..core.primitive import Primitive
from ..core.signature import Operand, Takes
from ..propagation.ranges import column_spans, require_span

_INT64 = frozenset({dtypes.int64})


@attrs.frozen
class SetSize(Primitive):
    """The number of distinct values along the last axis of a sparse tensor.

    The result has the shape `set_shape[:-1]`, or [1] for a vector. `validate_indices` requires the
    indices to be in order, distinct and within `set_shape`. `max_length` is a limit on each size of
    the result, and so bounds those that are unknown.
    """

    validate_indices: bool = attrs.field(default=True, validator=is_bool)
    max_length: int | None = attrs.field(default=None, validator=attrs.validators.optional([is_int, at_least(1)]))

    signature = (
        Operand("set_indices", _INT64, bounded=True),
        Operand("set_values", dtypes.SIGNED | {dtypes.uint8, dtypes.uint16}),
        Operand("set_shape", _INT64, decides_shape=True, takes=Takes.TENSOR, needs=SIZES),
    )

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor) -> DType:
        return dtypes.int32

    def infer_shape(
        self, check: CheckAndConvert, indices: AbstractTensor, values: AbstractTensor, shape: AbstractTensor
    ) -> Shape:
        count, columns = check.shape(indices, (None, None))
        check.shape(values, (count,))
        (rank,) = check.shape(shape, (columns,))
        if check.failed:
            raise AbortRule
        check.at_least("the length of `set_shape`", rank, 1, code="rank-mismatch", at=[At(shape, 0)])
        known_rank = check.facts.constant(rank)
        if shape.elements is None and known_rank is not None and known_rank <= MAX_ELEMENTS:
            shape = AbstractTensor((known_rank,), shape.dtype)
        sizes = check.sizes(shape)
        if not check.failed:
            self._check_indices(check, indices, sizes)
        return Shape([self._limited(check, size) for size in sizes[:-1]] or [1])

    def _check_indices(self, check: CheckAndConvert, indices: AbstractTensor, sizes: tuple[Dim, ...]) -> None:
        check.accounts_for(indices)
        named = sizes if self.validate_indices else sizes[:-1]  # even unvalidated, an index must name one of the sets
        for axis, (size, span) in enumerate(zip(named, column_spans(indices, len(sizes)), strict=False)):
            needs = "indices that fit axis {} of `set_shape`, of size {}", axis, size
            require_span(check, indices, span, (0, size - 1), needs, [At(indices)])
        if not self.validate_indices or (indices.rank == 2 and check.proves(indices.shape[0] <= 1)):
            return
        if (known := indices.value) is None:
            check.skip("ascending indices", on=[indices])
        else:
            is_ascending = all(a < b for a, b in pairwise(known.tolist()))
            check.require(is_ascending, "invalid-value", "ascending indices", at=[At(indices)])

    def _limited(self, check: CheckAndConvert, size: Dim) -> Dim:
        if self.max_length is None:
            return size
        return check.in_range("each size of the result", size, 0, self.max_length)
