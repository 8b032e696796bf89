"""Kernels that order elements and find the distinct ones."""

from __future__ import annotations

from math import prod

import numpy as np

from ...primitives.array.sorting import TopK, Unique
from ..precision import widened
from ..registry import kernel


@kernel(TopK)
def top_k(op: TopK, x: np.ndarray, k: np.ndarray | None) -> tuple[np.ndarray, ...]:
    rows = widened(x).swapaxes(op.axis, -1)
    order = _stable_order(rows, op.largest)[..., : None if k is None else k.item()]
    return _picked(op, x, order)


@kernel(TopK, backend="cpu")
def top_few(op: TopK, x: np.ndarray, k: np.ndarray | None) -> tuple[np.ndarray, ...]:
    """Partition a long axis, and sort only what is kept."""
    length, count = x.shape[op.axis], 0 if k is None else k.item()
    if x.size < 4096 or not 0 < count < length // 4:
        return top_k(op, x, k)
    rows = widened(x).swapaxes(op.axis, -1)
    rank = length - count if op.largest else count - 1
    threshold = np.partition(rows, rank)[..., rank, None]
    kept = ~(rows < threshold) if op.largest else rows <= threshold  # NaN sorts last
    if (np.count_nonzero(kept, axis=-1) != count).any():  # ties at the threshold
        return top_k(op, x, k)
    positions = (np.flatnonzero(kept) % length).reshape(*rows.shape[:-1], count)
    order = _stable_order(np.take_along_axis(rows, positions, -1), op.largest)
    return _picked(op, x, np.take_along_axis(positions, order, -1))


def _stable_order(rows: np.ndarray, descending: bool) -> np.ndarray:
    if not descending:
        return rows.argsort(kind="stable")
    # Negating would overflow some integers, so reverse before and after.
    return np.asarray(rows.shape[-1] - 1 - rows[..., ::-1].argsort(kind="stable")[..., ::-1])


def _picked(op: TopK, x: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, ...]:
    positions = order.swapaxes(op.axis, -1)
    return np.take_along_axis(x, positions, op.axis), positions.astype(op.index_dtype.numpy, copy=False)


@kernel(Unique)
def unique(op: Unique, x: np.ndarray) -> tuple[np.ndarray, ...]:
    if op.axis is None:
        x, keys = x.ravel(), widened(x).ravel()
    else:
        keys = _slice_ranks(np.moveaxis(widened(x), op.axis, 0))
    _, first, inverse, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    if not op.sorted:
        order = first.argsort()
        first, inverse, counts = first[order], order.argsort()[inverse], counts[order]
    return x.take(first, op.axis), *(each.astype(op.index_dtype.numpy) for each in (first, inverse, counts))


def _slice_ranks(slices: np.ndarray) -> np.ndarray:
    """A number for each slice, which orders as the slices do. NumPy compares no slices of strings."""
    codes = np.unique(slices, return_inverse=True)[1].reshape(len(slices), prod(slices.shape[1:]))
    return np.unique(codes, axis=0, return_inverse=True)[1].ravel() if codes.size else np.zeros(len(slices), int)
