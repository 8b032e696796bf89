"""Kernels for the boxes of object detectors."""

from __future__ import annotations

from math import ceil

import numpy as np

from ...checks import make_error
from ...primitives.nn.detection import MaxRoiPool, NonMaxSuppression, RoiAlign
from ..registry import kernel
from .windows import widened


@kernel(NonMaxSuppression)
def non_max_suppression(
    op: NonMaxSuppression,
    boxes: np.ndarray,
    scores: np.ndarray,
    max_boxes: np.ndarray | None,
    iou_threshold: np.ndarray | None,
    score_threshold: np.ndarray | None,
) -> np.ndarray:
    limit = 0 if max_boxes is None else max_boxes.item()
    allowed = 0 if iou_threshold is None else iou_threshold.item()
    first, second = boxes[..., :2], boxes[..., 2:]
    if op.centered:
        first, second = first - second / 2, first + second / 2
    lows, highs = np.minimum(first, second), np.maximum(first, second)
    picked = []
    for image, category in np.ndindex(scores.shape[:2]):
        ranking = np.argsort(-scores[image, category], kind="stable")
        if score_threshold is not None:
            ranking = ranking[scores[image, category, ranking] > score_threshold.item()]
        picked += [(image, category, box) for box in _survivors(lows[image], highs[image], ranking, limit, allowed)]
    return np.array(picked, np.int64).reshape(-1, 3)


def _survivors(lows: np.ndarray, highs: np.ndarray, ranking: np.ndarray, limit: int, allowed: float) -> list[int]:
    areas = (highs - lows).prod(axis=1)
    kept: list[int] = []
    while ranking.size and len(kept) < limit:
        best, rest = ranking[0], ranking[1:]
        kept.append(best)
        sides = np.minimum(highs[best], highs[rest]) - np.maximum(lows[best], lows[rest])
        shared = sides.clip(0, None).prod(axis=1)
        unions = areas[best] + areas[rest] - shared
        ranking = rest[shared / np.where(unions > 0, unions, 1) <= allowed]
    return kept


def _image(op: RoiAlign | MaxRoiPool, x: np.ndarray, index: float, corners: np.ndarray) -> np.ndarray:
    if not -1 < index < len(x):  # a float is rounded towards zero
        raise make_error("index-out-of-range", f"{op.name} needs batch indices in [0, {len(x)}), but got {index:g}")
    if not np.isfinite(corners).all():
        raise make_error("invalid-value", f"{op.name} needs finite regions, but got {corners.tolist()}")
    image: np.ndarray = x[int(index)]
    return image


@kernel(RoiAlign)
def roi_align(op: RoiAlign, x: np.ndarray, rois: np.ndarray, batch_indices: np.ndarray) -> np.ndarray:
    wide, (height, width) = widened(x), op.output_size
    result = np.zeros((len(rois), x.shape[1], height, width), wide.dtype)
    regions = widened(rois) * op.spatial_scale - 0.5 * op.half_pixel
    for out, region, index in zip(result, regions, batch_indices.tolist(), strict=True):
        image = _image(op, wide, index, region)
        rows, row_weights = _bin_samples(op, region[1], region[3], height, x.shape[2])
        columns, column_weights = _bin_samples(op, region[0], region[2], width, x.shape[3])
        if image.size and rows.size and columns.size:
            weights = np.outer(row_weights, column_weights).astype(wide.dtype)
            terms = (image[:, rows.reshape(-1, 1), columns.ravel()] * weights).reshape(-1, *rows.shape, *columns.shape)
            # As runtimes have it, the maximum is over the weighted neighbours, and not over their sums.
            samples = rows.shape[1] * columns.shape[1] // 4
            out[...] = terms.max(axis=(2, 4)) if op.reduction == "max" else terms.sum(axis=(2, 4)) / samples
    return result.astype(x.dtype, copy=False)


def _bin_samples(op: RoiAlign, start: float, stop: float, bins: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    """[bins, 2 * samples]: both neighbours of each sample on one axis, and their weights."""
    side = (stop - start if op.half_pixel else max(stop - start, 1)) / bins
    count = op.sampling_ratio or max(ceil(side), 0)
    positions = start + side * (np.arange(bins)[:, None] + (np.arange(count) + 0.5) / count)
    inside = (positions >= -1) & (positions <= length)
    positions = positions.clip(0, length - 1)
    below = np.floor(positions)
    sources = np.hstack([below, np.minimum(below + 1, length - 1)]).astype(np.intp)
    return sources, np.hstack([(1 - (positions - below)) * inside, (positions - below) * inside])


@kernel(MaxRoiPool)
def max_roi_pool(op: MaxRoiPool, x: np.ndarray, rois: np.ndarray) -> np.ndarray:
    result = np.zeros((len(rois), x.shape[1], *op.output_size), x.dtype)
    for out, roi in zip(result, widened(rois), strict=True):
        corners = roi[1:] * op.spatial_scale
        image = _image(op, x, roi[0], corners)
        left, top, right, bottom = map(int, np.trunc(corners + np.copysign(0.5, corners)))
        for row, rows in enumerate(_bins(top, bottom, op.output_size[0])):
            for column, columns in enumerate(_bins(left, right, op.output_size[1])):
                if (region := image[:, rows, columns]).size:
                    out[:, row, column] = region.max(axis=(1, 2))
    return result


def _bins(first: int, last: int, count: int) -> list[slice]:
    length = max(last - first + 1, 1)
    return [
        slice(max(first + i * length // count, 0), max(first - (-(i + 1) * length // count), 0)) for i in range(count)
    ]
