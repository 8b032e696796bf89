"""Kernels that pick elements. They check the index values, which inference may not know."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...checks import CheckError, make_error
from ...primitives import Primitive
from ...primitives.array.indexing import Compress, Gather, GatherElements, GatherND, NonZero
from ..registry import kernel


def out_of_range(op: Primitive, indices: np.ndarray, axis: int, size: int) -> CheckError:
    worst = indices.max() if indices.max() >= size else indices.min()
    return make_error(
        "index-out-of-range", f"{op.name} needs indices that fit axis {axis}, of size {size}, but got {worst}"
    )


def checked(op: Primitive, indices: np.ndarray, axis: int, size: int) -> np.ndarray:
    if indices.size and (indices.max() >= size or indices.min() < -size):
        raise out_of_range(op, indices, axis, size)
    return indices


def _positions(shape: tuple[int, ...], count: int) -> list[np.ndarray]:
    """For each of the first `count` axes, its positions, laid out to broadcast over `shape`."""
    return [np.arange(shape[axis]).reshape(-1, *[1] * (len(shape) - axis - 1)) for axis in range(count)]


def element_index(op: Primitive, x: np.ndarray, indices: np.ndarray, axis: int) -> tuple[np.ndarray, ...]:
    """The NumPy index that GatherElements reads and ScatterElements writes."""
    index = _positions(indices.shape, indices.ndim)
    index[axis] = checked(op, indices, axis % x.ndim, x.shape[axis])
    return tuple(index)


def coordinate_index(op: Primitive, x: np.ndarray, indices: np.ndarray, batch_dims: int = 0) -> tuple[np.ndarray, ...]:
    """The NumPy index that GatherND reads and ScatterND writes."""
    axes = range(batch_dims, batch_dims + indices.shape[-1])
    columns = [checked(op, indices[..., axis - batch_dims], axis, x.shape[axis]) for axis in axes]
    return (*_positions(indices.shape[:-1], batch_dims), *columns)


@kernel(Gather)
def gather(op: Gather, x: np.ndarray, indices: np.ndarray | None) -> Any:
    indices = op.stored_indices() if indices is None else indices
    if op.batch_dims:
        return _gather_batches(op, x, indices)
    if not x.size:  # NumPy looks at no index then
        checked(op, indices, op.axis % x.ndim, x.shape[op.axis])
    try:
        picked = x.take(indices, op.axis)
    except IndexError:
        raise out_of_range(op, indices, op.axis % x.ndim, x.shape[op.axis]) from None
    return picked if isinstance(picked, np.ndarray) else np.array(picked, x.dtype)


def _gather_batches(op: Gather, x: np.ndarray, indices: np.ndarray) -> np.ndarray:
    axis, batch = op.axis % x.ndim, op.batch_dims + indices.ndim * (op.batch_dims < 0)
    spread = indices.reshape(*indices.shape[:batch], *[1] * (axis - batch), *indices.shape[batch:])
    leading = _positions(x.shape[:axis] + indices.shape[batch:], axis)
    return np.asarray(x[(*leading, checked(op, spread, axis, x.shape[axis]))])


@kernel(GatherElements)
def gather_elements(op: GatherElements, x: np.ndarray, indices: np.ndarray) -> Any:
    return x[element_index(op, x, indices, op.axis)]


@kernel(GatherND)
def gather_nd(op: GatherND, x: np.ndarray, indices: np.ndarray) -> Any:
    index: tuple[Any, ...] = (*coordinate_index(op, x, indices, op.batch_dims), ...)
    picked = x[index]
    return picked if indices.shape[-1] else np.broadcast_to(picked, indices.shape[:-1] + x.shape[op.batch_dims :])


@kernel(NonZero)
def nonzero(op: NonZero, x: np.ndarray) -> np.ndarray:
    return np.array(np.nonzero(x), np.int64) if x.ndim else np.zeros((0, int(x != 0)), np.int64)


@kernel(Compress)
def compress(op: Compress, x: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.compress(mask.ravel()[: x.size if op.axis is None else x.shape[op.axis]], x, op.axis)
