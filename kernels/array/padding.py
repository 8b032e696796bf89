"""The padding kernel."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ...abstract import as_dtype
from ...primitives.array.padding import FILLING_MODES, PadND
from ..precision import lowest_finite
from ..registry import InPlace, kernel

_SLAB_BYTES = 1 << 16
# Up to this size, filling the whole result is quicker than filling each border.
_SMALL_BYTES = 1 << 15

Borders = tuple[tuple[int, int], ...]


class _Layout(NamedTuple):
    """Where the elements of one shape go under one set of borders."""

    shape: tuple[int, ...]
    kept: tuple[slice, ...] | None  # what is not cropped of the input; None for all of it
    interior: tuple[slice, ...]  # and its place in the result
    borders: Borders
    edges: tuple[tuple[int, slice], ...]  # each border that is not empty, with its axis


@lru_cache(maxsize=512)
def _layout(shape: tuple[int, ...], borders: Borders) -> _Layout:
    padded, kept, interior, edges = [], [], [], []
    for axis, (length, (before, after)) in enumerate(zip(shape, borders, strict=True)):
        size, first = length + before + after, max(-before, 0)
        start, count = min(max(before, 0), size), max(length - first - max(-after, 0), 0)
        padded.append(size)
        kept.append(slice(first, first + count))
        interior.append(slice(start, start + count))
        edges += [(axis, slice(low, high)) for low, high in ((0, start), (start + count, size)) if low < high]
    crops = any(min(pair) < 0 for pair in borders)
    return _Layout(tuple(padded), tuple(kept) if crops else None, tuple(interior), borders, tuple(edges))


def _layout_for(op: PadND, x: np.ndarray, pads: np.ndarray, axes: np.ndarray | None) -> _Layout:
    borders = [(0, 0)] * x.ndim
    chosen = range(x.ndim) if axes is None else axes.ravel().tolist()
    for axis, pair in zip(chosen, op.pairs(pads.ravel().tolist()), strict=True):
        borders[axis] = pair
    return _layout(x.shape, tuple(borders))


def _fill(op: PadND, x: np.ndarray, value: np.ndarray | None) -> Any:
    if op.mode != "constant_lowest":
        return ("" if x.dtype.kind in "OUT" else 0) if value is None else value.ravel()[0]
    dtype = as_dtype(x.dtype)
    return lowest_finite(x.dtype) if dtype.is_float else dtype.limits[0]


def _copy_forwards(target: np.ndarray, source: np.ndarray) -> None:
    """Copy a slab at a time, since NumPy first sets aside the whole of a source that overlaps its target."""
    rows = _SLAB_BYTES // max(source[:1].nbytes, 1)
    if not rows:
        for target_row, source_row in zip(target, source, strict=True):
            _copy_forwards(target_row, source_row)
        return
    for first in range(0, len(source), rows):
        target[first : first + rows] = source[first : first + rows]


def _pad_into(
    op: PadND, out: np.ndarray, x: np.ndarray, pads: np.ndarray, value: np.ndarray | None, axes: np.ndarray | None
) -> None:
    """The interior is moved first, and the borders are made from it, so `x` may lie in the buffer of `out`."""
    if not out.size:
        return
    _, kept, interior, borders, edges = _layout_for(op, x, pads, axes)
    if kept and op.mode not in FILLING_MODES and not op.crop_first:
        out[...] = x[np.ix_(*(op.sources(length, *pair) for length, pair in zip(x.shape, borders, strict=True)))]
        return
    fill, source = _fill(op, x, value), x[kept] if kept else x
    # With only padding, or only cropping, no element moves up in the buffer, onto one that is yet to be read.
    if out.nbytes > _SLAB_BYTES and not (kept and edges) and np.may_share_memory(out, x):
        _copy_forwards(out[interior], source)
    else:
        out[interior] = source
    # Later axes copy whole slices, which puts right what earlier ones left in the corners.
    for axis, edge in edges:
        target = (slice(None),) * axis + (edge,)
        if op.mode in FILLING_MODES:
            out[target] = fill
        else:
            before, after = borders[axis]
            out[target] = out.take(op.sources(x.shape[axis], before, after)[edge] + before, axis)


def _specialise(
    op: PadND, x: np.ndarray, pads: np.ndarray, value: np.ndarray | None, axes: np.ndarray | None
) -> Callable[..., np.ndarray] | None:
    shape, kept, interior, _, _ = _layout_for(op, x, pads, axes)
    dtype = x.dtype
    if op.mode != "constant" or kept or dtype.kind not in "biufc" or prod(shape) * dtype.itemsize > _SMALL_BYTES:
        return None

    def padded(x: np.ndarray, value: np.ndarray | None = None) -> np.ndarray:
        out = np.zeros(shape, dtype)
        if value is not None:
            out.fill(value.item())
        out[interior] = x
        return out

    return padded


@kernel(PadND, in_place=InPlace(_pad_into, protected=lambda given, made: max(made - given, 0)), specialise=_specialise)
def pad(op: PadND, x: np.ndarray, pads: np.ndarray, value: np.ndarray | None, axes: np.ndarray | None) -> np.ndarray:
    out = np.empty(_layout_for(op, x, pads, axes).shape, x.dtype)
    _pad_into(op, out, x, pads, value, axes)
    return out
