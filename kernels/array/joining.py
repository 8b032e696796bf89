"""Kernels that join and cut tensors."""

from __future__ import annotations

from itertools import accumulate, pairwise

import numpy as np

from ...primitives.array.joining import Concat, Split, Stack
from ..registry import kernel


@kernel(Concat, specialise=lambda op, *_: lambda *arrays: np.concatenate(arrays, op.axis))
def concat(op: Concat, *arrays: np.ndarray) -> np.ndarray:
    return np.concatenate(arrays, axis=op.axis)


@kernel(Stack)
def stack(op: Stack, *arrays: np.ndarray) -> np.ndarray:
    # np.array takes a tenth of np.stack's time on small inputs, but would nest arrays of objects.
    return np.array(arrays) if op.axis == 0 and not arrays[0].dtype.hasobject else np.stack(arrays, axis=op.axis)


@kernel(Split)
def split(op: Split, x: np.ndarray, sizes: np.ndarray | None) -> tuple[np.ndarray, ...]:
    even = -(-x.shape[op.axis] // op.output_num)
    lengths = [even] * op.output_num if sizes is None or not sizes.size else sizes.tolist()
    return tuple(cut(x, op.axis, lengths))


def cut(x: np.ndarray, axis: int, lengths: list[int]) -> list[np.ndarray]:
    before = (slice(None),) * (axis % x.ndim)
    return [x[(*before, slice(start, stop))] for start, stop in pairwise(accumulate(lengths, initial=0))]
