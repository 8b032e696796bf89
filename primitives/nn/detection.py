"""Operators on the boxes of object detectors."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, dtypes, maximum, minimum
from ...checks import At, CheckAndConvert, at_least, is_bool, is_int, is_number, one_of, to_ints
from ..core.operands import bounded
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.elementwise import cast_value
from ..propagation.float_ranges import require_finite, require_shares
from ..propagation.ranges import column_spans, require_between, require_span


@attrs.frozen(kw_only=True)
class NonMaxSuppression(Primitive):
    """Pick the best boxes that do not overlap too much, as rows of (batch, class, box).

    A box is two opposite corners, or with `centered` a centre, a width and a height.
    Without `max_boxes`, the limit for each class, none is picked.
    """

    centered: bool = attrs.field(default=False, validator=is_bool)

    signature = (
        Operand("boxes"),
        Operand("scores"),
        Operand("max_boxes", optional=True, decides_shape=True, any_value=True),
        Operand("iou_threshold", optional=True, decides_shape=True),
        Operand("score_threshold", optional=True),
    )

    def infer_type(self, check: CheckAndConvert, *operands: object) -> DType:
        return dtypes.int64

    def infer_shape(
        self,
        check: CheckAndConvert,
        boxes: AbstractTensor,
        scores: AbstractTensor,
        max_boxes: AbstractTensor | None,
        iou_threshold: AbstractTensor | None,
        score_threshold: AbstractTensor | None,
    ) -> Shape:
        batch, count, _ = check.shape(boxes, (None, None, 4))
        scored_batch, classes, scored = check.rank(scores, 3)
        batch = check.equal(batch, scored_batch, "batch sizes", at=[At(boxes, 0), At(scores, 0)])
        count = check.equal(count, scored, "numbers of boxes and scores", at=[At(boxes, 1), At(scores, 2)])
        if iou_threshold is not None and check.single(iou_threshold):
            require_shares(check, iou_threshold, "an overlap threshold in [0, 1]")
        if score_threshold is not None:
            check.single(score_threshold)
        limit = 0 if max_boxes is None else check.integer(max_boxes)
        each = count if limit is None else minimum(count, maximum(limit, 0))
        return Shape((check.data_size(at_most=batch * classes * each), 3))


@attrs.frozen(kw_only=True)
class RoiAlign(Primitive):
    """Resample regions (x1, y1, x2, y2) of images to `output_size`.

    Each bin reduces `sampling_ratio` squared bilinear samples, or with 0 about one for each pixel.
    """

    output_size: tuple[int, ...] = attrs.field(default=(1, 1), converter=to_ints, validator=at_least(1))
    reduction: str = attrs.field(default="mean", validator=one_of("mean", "max"))
    sampling_ratio: int = attrs.field(default=0, validator=[is_int, at_least(0)])
    spatial_scale: float = attrs.field(default=1.0, validator=is_number)
    half_pixel: bool = attrs.field(default=True, validator=is_bool)

    signature = (Operand("x"), bounded("rois"), bounded("batch_indices"))

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, rois: AbstractTensor, batch_indices: AbstractTensor
    ) -> Shape:
        shape = _images(check, x, self.output_size)
        count, (indices,) = check.shape(rois, (None, 4))[0], check.shape(batch_indices, (None,))
        count = check.equal(count, indices, "numbers of regions and indices", at=[At(rois, 0), At(batch_indices, 0)])
        require_between(check, batch_indices, 0, shape[0] - 1, at=At(x, 0))
        require_finite(check, rois, "finite regions")
        return Shape((count, shape[1], *self.output_size))


@attrs.frozen(kw_only=True)
class MaxRoiPool(Primitive):
    """Max-pool regions (batch index, x1, y1, x2, y2) of images to `output_size`."""

    output_size: tuple[int, ...] = attrs.field(converter=to_ints, validator=at_least(1))
    spatial_scale: float = attrs.field(default=1.0, validator=is_number)

    signature = (Operand("x"), bounded("rois"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, rois: AbstractTensor) -> Shape:
        batch, channels, *_ = _images(check, x, self.output_size)
        count = check.shape(rois, (None, 5))[0]
        require_finite(check, rois, "finite regions")
        if not check.failed:
            self._check_batch_indices(check, x, rois, batch)
        return Shape((count, channels, *self.output_size))

    def _check_batch_indices(self, check: CheckAndConvert, x: AbstractTensor, rois: AbstractTensor, batch: Dim) -> None:
        """They are floats, which are rounded towards zero."""
        indices = cast_value(check, AbstractTensor(rois.shape, dtypes.int64), rois, fold=True)
        needs = "batch indices in [0, {}]", batch - 1
        require_span(check, rois, column_spans(indices, 5)[0], (0, batch - 1), needs, [At(x, 0), At(rois)])


def _images(check: CheckAndConvert, x: AbstractTensor, output_size: tuple[int, ...]) -> Shape:
    check.attribute(len(output_size) == 2, "a height and a width to pool to", got=list(output_size))
    return check.rank(x, 4)
