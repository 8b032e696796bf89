"""What the kernels of windowed primitives share: borders, and views of the windows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ...primitives.nn.windows import Sliding


class Track(NamedTuple):
    """The windows along one axis, in plain numbers."""

    length: int
    size: int
    stride: int
    dilation: int
    before: int
    after: int
    steps: int

    @property
    def span(self) -> int:
        """From the start of the first window to the end of the last."""
        return (self.steps - 1) * self.stride + (self.size - 1) * self.dilation + 1

    def tap(self, index: int) -> slice:
        """Element `index` of every window, on the bordered axis."""
        start = index * self.dilation
        return slice(start, start + self.steps * self.stride, self.stride)

    def positions(self) -> np.ndarray:
        """[size, steps]: where each element of each window lies on the axis."""
        return np.arange(self.size)[:, None] * self.dilation + np.arange(self.steps) * self.stride - self.before


def tracks_of(op: Sliding, lengths: Sequence[int], sizes: Sequence[int]) -> list[Track]:
    tracks = []
    for length, window in zip(lengths, op.windows(sizes), strict=True):
        size, stride, dilation, before, after = cast("tuple[int, int, int, int, int]", window[:5])
        steps = -(-length // stride) if op.same else cast(int, window.steps(length))
        track = Track(length, size, stride, dilation, before, after, steps)
        if op.same:
            excess = max(track.span - length, 0)
            before = (excess + (op.same == "lower")) // 2
            track = track._replace(before=before, after=excess - before)
        tracks.append(track)
    return tracks


def widened(x: np.ndarray) -> np.ndarray:
    """`x` in a float dtype that is fit to accumulate in."""
    if x.dtype.kind in "fc" and x.dtype.itemsize >= 4:
        return x
    return x.astype(np.float32 if x.dtype.itemsize <= 2 else np.float64)


def reframed(x: np.ndarray, offsets: Sequence[int], lengths: Sequence[int], fill: Any = 0) -> np.ndarray:
    """A frame with `lengths` as its last sizes, in which `x` starts at `offsets`. A view if `x` covers it."""
    source: list[Any] = [...]
    target: list[Any] = [...]
    for size, offset, length in zip(x.shape[x.ndim - len(lengths) :], offsets, lengths, strict=True):
        start = max(offset, 0)
        stop = max(min(size + offset, length), start)
        source.append(slice(start - offset, stop - offset))
        target.append(slice(start, stop))
    inside: np.ndarray = x[tuple(source)]
    shape = (*x.shape[: x.ndim - len(lengths)], *lengths)
    if inside.shape == shape:
        return inside
    frame = np.full(shape, fill, x.dtype)
    frame[tuple(target)] = inside
    return frame


def bordered(x: np.ndarray, tracks: Sequence[Track], fill: Any = 0) -> np.ndarray:
    """`x`, padded or cut to just what the windows span."""
    return reframed(x, [track.before for track in tracks], [track.span for track in tracks], fill)


def taps(x: np.ndarray, tracks: Sequence[Track]) -> Iterator[np.ndarray]:
    """For each element of the window, in row-major order, a view of it in every window of a bordered `x`."""
    for slices in product(*([track.tap(index) for index in range(track.size)] for track in tracks)):
        yield x[:, :, *slices]


def patches(x: np.ndarray, tracks: Sequence[Track]) -> np.ndarray:
    """A view [batch, channels, *window, *steps] of a bordered `x`."""
    pairs = list(zip(x.strides[2:], tracks, strict=True))
    shape = (*x.shape[:2], *(track.size for track in tracks), *(track.steps for track in tracks))
    strides = (*x.strides[:2], *(s * track.dilation for s, track in pairs), *(s * track.stride for s, track in pairs))
    return as_strided(x, shape, strides, writeable=False)


def overlap_add(columns: np.ndarray, tracks: Sequence[Track]) -> np.ndarray:
    """The transpose of cutting out windows: sum [batch, channels, window elements, *steps] into images."""
    canvas = np.zeros((*columns.shape[:2], *(max(track.span, 0) for track in tracks)), columns.dtype)
    for index, tap in enumerate(taps(canvas, tracks)):
        tap += columns[:, :, index]
    return reframed(canvas, [-track.before for track in tracks], [track.length for track in tracks])
