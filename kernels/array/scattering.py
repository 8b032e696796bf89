"""Kernels that write elements by index or by position."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...primitives.array.scattering import (
    OneHot,
    Overwrite,
    Positions,
    ScatterElements,
    Scattering,
    ScatterND,
    Triangle,
)
from ..registry import kernel
from .indexing import coordinate_index, element_index

_REDUCTIONS: dict[str, Any] = {"add": np.add, "mean": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}


def _scattered(op: Scattering, x: np.ndarray, index: tuple[np.ndarray, ...], updates: np.ndarray) -> np.ndarray:
    result = x.copy()
    if op.reduction == "none":
        result[index] = updates
        return result
    _REDUCTIONS[op.reduction].at(result, index, updates)
    if op.reduction == "mean":  # the element of x counts as one of the values
        counts = np.ones(x.shape, np.int64)
        np.add.at(counts, index, 1)
        return np.asarray(result // counts if x.dtype.kind in "iu" else result / counts).astype(x.dtype)
    return result


@kernel(ScatterElements)
def scatter_elements(op: ScatterElements, x: np.ndarray, indices: np.ndarray, updates: np.ndarray) -> np.ndarray:
    return _scattered(op, x, element_index(op, x, indices, op.axis), updates)


@kernel(ScatterND)
def scatter_nd(op: ScatterND, x: np.ndarray, indices: np.ndarray, updates: np.ndarray) -> np.ndarray:
    if not indices.shape[-1]:  # with no coordinates, each index names the whole of x
        return _scattered(op, x[None], (np.zeros(indices.shape[:-1], np.int64),), updates)[0, ...]
    return _scattered(op, x, coordinate_index(op, x, indices), updates)


@kernel(Positions)
def positions_of(op: Positions, x: np.ndarray) -> np.ndarray:
    return np.arange(x.size, dtype=np.int64).reshape(x.shape)


@kernel(Overwrite)
def overwrite(op: Overwrite, x: np.ndarray, value: np.ndarray, positions: np.ndarray | None) -> np.ndarray:
    rank = (x if positions is None else positions).ndim
    value = value.reshape(value.shape[max(value.ndim - rank, 0) :])
    if positions is None:
        return np.broadcast_to(value, x.shape).copy()
    result, inside = x.flatten(), (positions >= 0) & (positions < x.size)
    result[positions[inside]] = np.broadcast_to(value, positions.shape)[inside]
    return result.reshape(x.shape)


@kernel(OneHot)
def one_hot(op: OneHot, indices: np.ndarray, depth: np.ndarray, values: np.ndarray) -> np.ndarray:
    size, hot = int(depth.item()), indices.astype(np.int64)
    hot = np.where(hot < 0, hot + size, hot) if op.wraps else hot
    marks = np.moveaxis(hot[..., None] == np.arange(size), -1, op.axis)
    return np.asarray(values.take(marks.astype(np.intp)))


@kernel(Triangle)
def triangle(op: Triangle, x: np.ndarray, diagonal: np.ndarray | None) -> np.ndarray:
    offsets = np.arange(x.shape[-1]) - np.arange(x.shape[-2])[:, None]
    k = 0 if diagonal is None else diagonal.item()
    return np.where(offsets >= k if op.upper else offsets <= k, x, np.zeros((), x.dtype))
