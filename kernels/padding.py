"""The padding kernel."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..abstract import as_dtype
from ..primitives.padding import FILLING_MODES, PadND
from .registry import InPlace, kernel

_SLAB_BYTES = 1 << 16


class Layout(NamedTuple):
    """Where the elements of one shape go under one set of borders."""

    shape: tuple[int, ...]
    kept: tuple[Any, ...]  # indexes what is not cropped in the input
    interior: tuple[Any, ...]  # and its place in the result
    edges: tuple[tuple[int, slice], ...]  # each border that is not empty, with its axis


@lru_cache(maxsize=512)
def layout_of(shape: tuple[int, ...], borders: tuple[tuple[int, int], ...]) -> Layout:
    padded, kept, interior, edges = [], [], [], []
    for axis, (length, (before, after)) in enumerate(zip(shape, borders, strict=True)):
        size, first = length + before + after, max(-before, 0)
        start, count = min(max(before, 0), size), max(length - first - max(-after, 0), 0)
        padded.append(size)
        kept.append(slice(first, first + count))
        interior.append(slice(start, start + count))
        edges += [(axis, slice(low, high)) for low, high in ((0, start), (start + count, size)) if low < high]
    return Layout(tuple(padded), (*kept, ...), (*interior, ...), tuple(edges))


def _borders(op: PadND, rank: int, pads: np.ndarray, axes: np.ndarray | None) -> tuple[tuple[int, int], ...]:
    borders = [(0, 0)] * rank
    chosen = range(rank) if axes is None else axes.ravel().tolist()
    for axis, pair in zip(chosen, op.pairs(pads.ravel().tolist()), strict=True):
        borders[axis] = pair
    return tuple(borders)


def _fill(op: PadND, x: np.ndarray, value: np.ndarray | None) -> Any:
    dtype = as_dtype(x.dtype)
    if op.mode == "constant_lowest":
        if not dtype.is_float:
            return dtype.limits[0]
        import ml_dtypes  # its finfo knows NumPy's floats too

        return ml_dtypes.finfo(x.dtype).min
    if value is not None:
        return value.ravel()[0]
    return "" if dtype.kind == "string" else 0


def _copy_forwards(target: np.ndarray, source: np.ndarray) -> None:
    """Copy a slab at a time, since NumPy first sets aside the whole of a source that overlaps its target."""
    rows = _SLAB_BYTES // max(source[:1].nbytes, 1)
    if not rows:
        for target_row, source_row in zip(target, source, strict=True):
            _copy_forwards(target_row, source_row)
        return
    for first in range(0, len(source), rows):
        target[first : first + rows] = source[first : first + rows]


def pad_into(
    op: PadND, out: np.ndarray, x: np.ndarray, pads: np.ndarray, value: np.ndarray | None, axes: np.ndarray | None
) -> None:
    """The interior is moved first, and the borders are made from it, so `x` may lie in the buffer of `out`."""
    borders = _borders(op, x.ndim, pads, axes)
    if out.size and op.mode not in FILLING_MODES and not op.crop_first and (pads < 0).any():
        out[...] = x[np.ix_(*(op.sources(length, *pair) for length, pair in zip(x.shape, borders, strict=True)))]
        return
    layout = layout_of(x.shape, borders)
    fill = _fill(op, x, value)
    # With only padding, or only cropping, no element moves up in the buffer, onto one that is yet to be read.
    if out.nbytes > _SLAB_BYTES and np.may_share_memory(out, x) and (pads.min(initial=0) == 0 or pads.max() <= 0):
        _copy_forwards(out[layout.interior], x[layout.kept])
    else:
        out[layout.interior] = x[layout.kept]
    # Later axes copy whole slices, which puts right what earlier ones left in the corners.
    for axis, edge in layout.edges if out.size else ():
        target = (*[slice(None)] * axis, edge)
        if op.mode in FILLING_MODES:
            out[target] = fill
        else:
            before, after = borders[axis]
            out[target] = out.take(op.sources(x.shape[axis], before, after)[edge] + before, axis)


def growth(operand_bytes: int, result_bytes: int) -> int:
    return max(result_bytes - operand_bytes, 0)


@kernel(PadND, in_place=InPlace(pad_into, protected=growth))
def pad(op: PadND, x: np.ndarray, pads: np.ndarray, value: np.ndarray | None, axes: np.ndarray | None) -> np.ndarray:
    out = np.empty(layout_of(x.shape, _borders(op, x.ndim, pads, axes)).shape, x.dtype)
    pad_into(op, out, x, pads, value, axes)
    return out


def pad_with_zeros(x: np.ndarray, borders: tuple[tuple[int, int], ...]) -> np.ndarray:
    """The commonest padding in the fewest steps, for a numeric `x`."""
    shape, kept, interior, _ = layout_of(x.shape, borders)
    out = np.zeros(shape, x.dtype)
    out[interior] = x[kept]
    return out
