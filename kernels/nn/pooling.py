"""Pooling kernels. A window is reduced one axis at a time, by shifted slices."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import prod
from typing import Any, cast

import numpy as np

from ...checks import make_error
from ...primitives.nn.pooling import (
    AdaptiveMaxIndices,
    AdaptivePool,
    FractionalMaxPool,
    GlobalPool,
    MaxPoolWithIndices,
    MaxUnpool,
    MaxUnpoolPlanes,
    Pool,
    Pooling,
)
from ..index_bounds import require_between
from ..registry import kernel
from .windows import Track, tracks_of, widened


@kernel(Pool)
def pool(op: Pool, x: np.ndarray) -> np.ndarray:
    tracks = tracks_of(op, x.shape[2:], op.kernel_shape)
    if op.reduction == "max":
        return _reduce_windows(np.maximum, x, tracks, _least(x))
    if op.reduction == "norm":
        result = _reduce_windows(np.add, np.abs(widened(x)) ** op.p, tracks, 0) ** (1 / op.p)
    else:
        result = _reduce_windows(np.add, widened(x), tracks, 0)
        counts = reduce(np.multiply.outer, [_counted(track, op.count_padding) for track in tracks])
        result /= op.divisor or np.maximum(counts, 1).astype(result.dtype)
    return np.asarray(result, x.dtype)


def _least(x: np.ndarray) -> Any:
    return np.iinfo(x.dtype).min if x.dtype.kind in "iu" else -np.inf


def _reduce_windows(combine: np.ufunc, x: np.ndarray, tracks: Sequence[Track], identity: Any) -> np.ndarray:
    for axis, track in enumerate(tracks, start=2):
        leading = (slice(None),) * axis
        result = np.full((*x.shape[:axis], track.steps, *x.shape[axis + 1 :]), identity, x.dtype)
        for index in range(track.size):
            # Rather than pad, leave out the windows in which this element is outside the axis.
            start = index * track.dilation - track.before
            first = max(-(start // track.stride), 0)
            stop = min((track.length - 1 - start) // track.stride + 1, track.steps)
            if first < stop:
                source = slice(start + first * track.stride, start + (stop - 1) * track.stride + 1, track.stride)
                target = result[(*leading, slice(first, stop))]
                combine(target, x[(*leading, source)], out=target)
        x = result
    return x


def _counted(track: Track, with_padding: bool) -> np.ndarray:
    """How many elements of each window the mean is over."""
    low, high = (-track.before, track.length + track.after) if with_padding else (0, track.length)
    positions = track.positions()
    return np.asarray(((positions >= low) & (positions < high)).sum(axis=0))


@kernel(MaxPoolWithIndices)
def max_pool_with_indices(op: MaxPoolWithIndices, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    members = []
    for track in tracks_of(op, x.shape[2:], op.kernel_shape):
        positions = track.positions()
        inside = (positions >= 0) & (positions < track.length)
        # An element of the padding gives way to the window's first real one, which cannot change the answer.
        first = np.take_along_axis(positions, inside.argmax(axis=0)[None], axis=0).clip(0, track.length - 1)
        members.append(np.where(inside, positions, first))
    plane = np.arange(prod(x.shape[2:])).reshape(x.shape[2:], order="F" if op.column_major else "C")
    maxima, indices = _labelled_maxima(x, np.broadcast_to(plane, x.shape), members)
    if not op.per_plane:
        indices += np.arange(prod(x.shape[:2])).reshape(*x.shape[:2], *[1] * plane.ndim) * plane.size
    return maxima, indices


def _labelled_maxima(x: np.ndarray, labels: np.ndarray, members: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The first maximum of each region, and its label. `members` has [elements, regions] for each last axis."""
    # From the last axis back, so that ties go to the first element in row-major order.
    for axis, positions in zip(range(x.ndim - 1, -1, -1), reversed(members), strict=False):
        candidates = x.take(positions, axis)
        best = candidates.argmax(axis, keepdims=True)
        x = np.take_along_axis(candidates, best, axis).squeeze(axis)
        labels = np.take_along_axis(labels.take(positions, axis), best, axis).squeeze(axis)
    return x, labels.astype(np.int64, copy=False)


def _unpooled_zeros(op: Pooling, x: np.ndarray, output_shape: np.ndarray | None) -> np.ndarray:
    windows = zip(x.shape[2:], op.windows(op.kernel_shape), strict=True)
    lengths = [cast(int, (steps - 1) * window.stride + window.least_length) for steps, window in windows]
    return np.zeros((*x.shape[:2], *lengths) if output_shape is None else output_shape.tolist(), x.dtype)


@kernel(MaxUnpool)
def max_unpool(op: MaxUnpool, x: np.ndarray, indices: np.ndarray, output_shape: np.ndarray | None) -> np.ndarray:
    result = _unpooled_zeros(op, x, output_shape)
    if indices.size and not 0 <= indices.min() <= indices.max() < result.size:
        wrong = indices.min() if indices.min() < 0 else indices.max()
        raise make_error("index-out-of-range", f"MaxUnpool needs indices in [0, {result.size}), but got {wrong}")
    result.reshape(-1)[indices.ravel()] = x.ravel()
    return result


@kernel(MaxUnpoolPlanes)
def max_unpool_planes(
    op: MaxUnpoolPlanes, x: np.ndarray, indices: np.ndarray, output_shape: np.ndarray | None
) -> np.ndarray:
    result = _unpooled_zeros(op, x, output_shape)
    planes, size = prod(x.shape[:2]), prod(result.shape[2:])
    require_between(op, "indices", indices, 0, size - 1)
    rows = planes, prod(x.shape[2:])
    np.put_along_axis(result.reshape(planes, size), indices.reshape(rows), x.reshape(rows), 1)
    return result


@kernel(FractionalMaxPool)
def fractional_max_pool(op: FractionalMaxPool, x: np.ndarray, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    maxima = np.empty((*x.shape[:2], *op.sizes), x.dtype)
    indices = np.empty(maxima.shape, np.int64)
    labels = np.arange(prod(x.shape[2:])).reshape(x.shape[2:])
    for plane in np.ndindex(x.shape[:2]):
        members = list(map(_fractional_windows, x.shape[2:], op.kernel_shape, op.sizes, widened(samples[plane])))
        maxima[plane], indices[plane] = _labelled_maxima(x[plane], labels, members)
    return maxima, indices


def _fractional_windows(length: int, window: int, count: int, sample: Any) -> np.ndarray:
    """[elements, windows] of positions. The last window ends with the axis."""
    last = length - window
    shifted = np.arange(count, dtype=sample.dtype) + np.nan_to_num(sample.clip(0, 1))
    starts = (shifted * (last / max(count - 1, 1))).astype(np.int64)
    starts -= starts[0]
    starts[-1] = last
    return np.asarray(np.minimum(starts, last) + np.arange(window)[:, None])


@kernel(GlobalPool)
def global_pool(op: GlobalPool, x: np.ndarray) -> np.ndarray:
    rows = x.reshape(*x.shape[:2], max(prod(x.shape[2:]), 1))  # a row may be empty only if there are none
    if op.reduction == "max":
        result = rows.max(axis=2)
    elif op.reduction == "mean":
        result = widened(rows).mean(axis=2)
    else:
        result = (np.abs(widened(rows)) ** op.p).sum(axis=2) ** (1 / op.p)
    return np.asarray(result, x.dtype).reshape(*x.shape[:2], *[1] * (x.ndim - 2))


def _regions(length: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """[elements, regions] of positions, in which a short region repeats its last; and which are no repeats."""
    edges = np.arange(count + 1) * length
    starts, stops = edges[:-1] // max(count, 1), -(-edges[1:] // max(count, 1))
    positions = starts + np.arange((stops - starts).max(initial=1))[:, None]
    return np.minimum(positions, stops - 1), positions < stops


@kernel(AdaptivePool)
def adaptive_pool(op: AdaptivePool, x: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    result = x if op.reduction == "max" else widened(x)
    for axis, count in enumerate(sizes.ravel().tolist(), start=x.ndim - sizes.size):
        positions, real = _regions(x.shape[axis], count)
        members = result.take(positions, axis)
        if op.reduction == "max":
            result = members.max(axis)
        else:
            result = members.mean(axis, where=real.reshape(*real.shape, *[1] * (x.ndim - 1 - axis)))
    return result.astype(x.dtype, copy=False)


@kernel(AdaptiveMaxIndices)
def adaptive_max_indices(op: AdaptiveMaxIndices, x: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    lengths = x.shape[x.ndim - sizes.size :]
    labels = np.broadcast_to(np.arange(prod(lengths)).reshape(lengths), x.shape)
    members = [_regions(length, count)[0] for length, count in zip(lengths, sizes.ravel().tolist(), strict=True)]
    return _labelled_maxima(x, labels, members)[1]
