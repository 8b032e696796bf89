"""Kernels that make a tensor from sizes."""

from __future__ import annotations

import numpy as np

from ..abstract import as_dtype
from ..checks import refusal
from ..primitives.creation import EyeLike, Full, Range, float_steps
from .registry import kernel


@kernel(Full)
def full(op: Full, shape: np.ndarray, value: np.ndarray) -> np.ndarray:
    return np.full(shape.ravel().tolist(), value.reshape(()), value.dtype)


@kernel(Range)
def arange(op: Range, start: np.ndarray, limit: np.ndarray, delta: np.ndarray) -> np.ndarray:
    dtype = as_dtype(start.dtype)
    if dtype.is_integer:
        return np.arange(int(start.item()), int(limit.item()), int(delta.item())).astype(start.dtype)
    first, last, step = (float(x.item()) for x in (start, limit, delta))
    if (count := float_steps(dtype, first, last, step)) is None:
        raise refusal("invalid-value", f"{op.name} needs finite numbers, but got {first}, {last} and {step}")
    return (first + step * np.arange(max(count, 0))).astype(start.dtype)


@kernel(EyeLike)
def eye_like(op: EyeLike, x: np.ndarray) -> np.ndarray:
    return np.eye(x.shape[0], x.shape[1], op.k, x.dtype if op.dtype is None else op.dtype.numpy)
