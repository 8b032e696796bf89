"""Kernels that change or read a shape. Most return views."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...primitives import Primitive
from ...primitives.array.layout import (
    Expand,
    Flatten,
    Identity,
    Reshape,
    ShapeOf,
    SizeOf,
    Squeeze,
    Tile,
    Transpose,
    Unsqueeze,
)
from ..registry import GENERIC, kernel, run_kernel


@kernel(Identity)
def identity(op: Identity, x: Any) -> Any:
    return x


def _as_reshape(op: Primitive, x: np.ndarray, *others: np.ndarray | None) -> Callable[..., np.ndarray]:
    """A repeat goes straight to the shape that the first call has given."""
    shape = run_kernel(op, [x, *others], GENERIC).shape
    return lambda x: x.reshape(shape)


@kernel(Reshape, specialise=_as_reshape)
def reshape(op: Reshape, x: np.ndarray, shape: np.ndarray) -> np.ndarray:
    sizes = shape.tolist()
    if op.zero_copies and 0 in sizes:
        sizes = [size or x.shape[axis] for axis, size in enumerate(sizes)]
    return x.reshape(sizes)


@kernel(Flatten, specialise=_as_reshape)
def flatten(op: Flatten, x: np.ndarray) -> np.ndarray:
    return x.reshape(np.prod(x.shape[: op.axis], dtype=int), np.prod(x.shape[op.axis :], dtype=int))


@kernel(Squeeze, specialise=_as_reshape)
def squeeze(op: Squeeze, x: np.ndarray, axes: np.ndarray | None) -> np.ndarray:
    return x.squeeze(None if axes is None or not axes.size else tuple(set(axes.ravel().tolist())))


@kernel(Unsqueeze, specialise=_as_reshape)
def unsqueeze(op: Unsqueeze, x: np.ndarray, axes: np.ndarray) -> np.ndarray:
    sizes, rank = list(x.shape), x.ndim + axes.size
    for axis in sorted(axis % rank for axis in axes.ravel().tolist()):
        sizes.insert(axis, 1)
    return x.reshape(sizes)


@kernel(Transpose, specialise=lambda op, x: lambda x: x.transpose(op.perm))
def transpose(op: Transpose, x: np.ndarray) -> np.ndarray:
    return x.transpose(op.perm)


def _specialise_expand(op: Expand, x: np.ndarray, shape: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    sizes = expand(op, x, shape).shape
    return lambda x: np.broadcast_to(x, sizes)


@kernel(Expand, specialise=_specialise_expand)
def expand(op: Expand, x: np.ndarray, shape: np.ndarray) -> np.ndarray:
    return np.broadcast_to(x, np.broadcast_shapes(x.shape, shape.ravel().tolist()))


@kernel(Tile)
def tile(op: Tile, x: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    return np.tile(x, repeats.tolist())


@kernel(ShapeOf)
def shape_of(op: ShapeOf, x: np.ndarray) -> np.ndarray:
    return np.array(x.shape[op.start : op.end], np.int64)


@kernel(SizeOf)
def size_of(op: SizeOf, x: np.ndarray) -> np.ndarray:
    return np.array(x.size, np.int64)
