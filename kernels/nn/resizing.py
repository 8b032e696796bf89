"""The resampling kernel. Every mode is separable, so it works one axis at a time."""

from __future__ import annotations

from math import ceil
from typing import NamedTuple

import numpy as np

from ...primitives.nn.resizing import Resize
from ..registry import kernel
from .windows import widened

_SCALE_ERROR = 2.0**-24  # relative


class _Axis(NamedTuple):
    number: int
    length: int
    size: int  # of the result
    scale: float
    start: float  # of the region of interest
    end: float


@kernel(Resize)
def resize(
    op: Resize, x: np.ndarray, roi: np.ndarray | None, scales: np.ndarray | None, sizes: np.ndarray | None
) -> np.ndarray:
    axes = _axes(op, x, roi, scales, sizes)
    shape = list(x.shape)
    for axis in axes:
        shape[axis.number] = axis.size
    if 0 in shape:
        return np.empty(shape, x.dtype)
    result = x if op.mode == "nearest" else widened(x)
    outside: list[tuple[int, np.ndarray]] = []
    # Shrinking first leaves less to do, and the last axis is the dearest to gather along.
    for axis in sorted(axes, key=lambda axis: (axis.scale > 1, -axis.number)):
        if (axis.size, axis.scale, axis.start, axis.end) == (axis.length, 1, 0, 1):
            continue
        positions = _positions(op, axis)
        if op.mode == "nearest":
            result = result.take(_nearest(op, positions, axis.scale), axis.number, mode="clip")
        else:
            result = _interpolate(op, result, axis, positions)
        if op.coordinates == "tf_crop_and_resize":
            outside.append((axis.number, (positions < 0) | (positions > axis.length - 1)))
    for index, mask in outside:
        np.moveaxis(result, index, 0)[mask] = op.extrapolation_value
    if x.dtype.kind in "iu" and op.mode != "nearest":
        result = np.rint(result).clip(np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
    return result.astype(x.dtype, copy=False)


def _axes(
    op: Resize, x: np.ndarray, roi: np.ndarray | None, scales: np.ndarray | None, sizes: np.ndarray | None
) -> list[_Axis]:
    indices = [axis % x.ndim for axis in op.axes or range(x.ndim)]
    lengths, count = [x.shape[index] for index in indices], len(indices)
    if sizes is None or not sizes.size:
        assert scales is not None
        factors = scales.ravel().tolist()
        wanted = (np.array(lengths, np.float32) * scales.ravel().astype(np.float32)).astype(np.int64).tolist()
    elif op.aspect == "stretch" or count == 1:
        wanted = sizes.ravel().tolist()
        factors = [size / length if length else 1.0 for size, length in zip(wanted, lengths, strict=True)]
    else:
        factor, wanted = op.keeping_aspect(lengths, sizes.ravel().tolist())
        factors = [factor] * count
    crops = op.coordinates == "tf_crop_and_resize"
    region = widened(roi).ravel().tolist() if roi is not None and crops else [0] * count + [1] * count
    return [
        _Axis(*each) for each in zip(indices, lengths, wanted, factors, region[:count], region[count:], strict=True)
    ]


def _positions(op: Resize, axis: _Axis) -> np.ndarray:
    """Where each element of the result lies on the input's axis."""
    steps, last = np.arange(axis.size, dtype=np.float64), axis.length - 1
    if op.coordinates == "tf_crop_and_resize":
        along = steps / (axis.size - 1) if axis.size > 1 else steps + 0.5
        positions = (axis.start + along * (axis.end - axis.start)) * last
    elif op.coordinates == "align_corners":
        positions = steps * last / max(axis.size - 1, 1)
    elif op.coordinates == "asymmetric":
        positions = steps / axis.scale
    elif op.coordinates == "tf_half_pixel_for_nn":
        positions = (steps + 0.5) / axis.scale
    elif op.coordinates == "pytorch_half_pixel" and axis.size == 1:
        positions = steps
    else:
        positions = (steps + 0.5) / axis.scale - 0.5
        if op.coordinates == "half_pixel_symmetric":
            positions += (axis.length - axis.size / axis.scale) / 2
    # A position that is whole, or halfway, must not be tipped over by the rounding of a float32 scale.
    halves = np.rint(positions * 2) / 2
    return np.where(np.abs(positions - halves) <= _SCALE_ERROR * (halves + 1), halves, positions)


def _nearest(op: Resize, positions: np.ndarray, scale: float) -> np.ndarray:
    if op.rounding == "round_prefer_floor":
        rounded = np.ceil(positions - 0.5)
    elif op.rounding == "round_prefer_ceil":
        rounded = np.floor(positions + 0.5)
    elif op.rounding == "ceil" or (op.rounding == "ceil_if_shrinking" and scale < 1):
        rounded = np.ceil(positions)
    else:
        rounded = np.floor(positions)
    return np.asarray(rounded, np.intp)


def _interpolate(op: Resize, x: np.ndarray, axis: _Axis, positions: np.ndarray) -> np.ndarray:
    squeeze = min(axis.scale, 1) if op.antialias else 1
    reach = ceil((1 if op.mode == "linear" else 2) / squeeze)
    sources = np.floor(positions).astype(np.intp) + np.arange(1 - reach, 1 + reach)[:, None]
    distances = np.abs(sources - positions) * squeeze
    weights = np.maximum(1 - distances, 0) if op.mode == "linear" else cubic_weights(distances, op.cubic_coefficient)
    if op.exclude_outside:
        weights *= (sources >= 0) & (sources < axis.length)
    totals = weights.sum(axis=0)
    weights = (weights / np.where(totals == 0, 1, totals)).astype(x.dtype)
    weights = weights.reshape(*weights.shape, *[1] * (x.ndim - 1 - axis.number))
    result: np.ndarray = x.take(sources[0], axis.number, mode="clip")
    result *= weights[0]
    for source, weight in zip(sources[1:], weights[1:], strict=True):
        term = x.take(source, axis.number, mode="clip")
        term *= weight
        result += term
    return result


def cubic_weights(distances: np.ndarray, a: float) -> np.ndarray:
    """Keys' cubic convolution filter, whose slope at a distance of 1 is `a`."""
    near = ((a + 2) * distances - (a + 3)) * distances**2 + 1
    far = a * (distances - 1) * (distances - 2) ** 2
    return np.where(distances <= 1, near, np.where(distances < 2, far, 0))
