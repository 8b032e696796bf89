"""Reading and writing slices by their coordinates. Unlike other indices, these do not count from the end."""

from __future__ import annotations

from ...abstract import AbstractTensor, Shape
from ...checks import At, CheckAndConvert
from ..propagation.ranges import require_span, span_of
from .indexing import GatherND
from .scattering import ScatterND

NEEDS = "coordinates of 0 or more"


def _require_no_negatives(check: CheckAndConvert, indices: AbstractTensor) -> None:
    if (span := span_of(indices)) is not None:  # of indices without bounds, the general rule says enough
        require_span(check, indices, span, (0, None), (NEEDS,), [At(indices)])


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
