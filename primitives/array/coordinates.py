"""Reading and writing slices by their coordinates. Unlike other indices, these do not count from the end."""

from __future__ import annotations

from ...abstract import AbstractTensor, Shape
from ...checks import At, CheckAndConvert
from ..propagation.ranges import span_of
from .indexing import GatherND
from .scattering import ScatterND

NEEDS = "coordinates of 0 or more"


def _require_no_negatives(check: CheckAndConvert, indices: AbstractTensor) -> None:
    span = span_of(indices)
    if span is not None and span.attained and indices.rank is not None:
        holds = check.unless_empty(indices.shape, span.low >= 0)
        check.require(holds, "index-out-of-range", NEEDS, got=span.low, at=[At(indices)])


class GatherNd(GatherND):
    """Pick slices by the coordinates on the last axis of `indices`."""

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor) -> Shape:
        _require_no_negatives(check, indices)
        return super().infer_shape(check, x, indices)


class ScatteringSlices(ScatterND):
    """Its indices have rank 2 or more. Where the rank of x is unknown, the other operands tell it."""

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, updates: AbstractTensor
    ) -> Shape:
        if x.rank is None and indices.rank and updates.rank is not None and isinstance(indices.shape[-1], int):
            rank = indices.shape[-1] + max(updates.rank - indices.rank + 1, 0)
            x = AbstractTensor(check.rank(x, rank), x.dtype)
        _require_no_negatives(check, indices)
        with check.on_the_side():
            check.min_rank(indices, 2)
        return super().infer_shape(check, x, indices, updates)
