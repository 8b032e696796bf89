"""Kernels that make a tensor from sizes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...abstract import as_dtype
from ...abstract.symbolic.dims import ENDLESS
from ...checks import make_error
from ...primitives import dtype_of
from ...primitives.array.creation import Arange, EyeLike, Full, LinSpace, Range, count_steps, float_steps
from ..registry import kernel, run_kernel


def _specialise_full(op: Full, shape: np.ndarray, value: np.ndarray) -> Callable[[np.ndarray], np.ndarray] | None:
    def filled(value: np.ndarray) -> np.ndarray:
        result = np.empty(sizes, value.dtype)
        result[...] = value
        return result

    sizes = tuple(shape.ravel().tolist())
    return None if value.ndim else filled


@kernel(Full, specialise=_specialise_full)
def full(op: Full, shape: np.ndarray, value: np.ndarray) -> np.ndarray:
    return np.full(shape.ravel().tolist(), value.reshape(()), value.dtype)


@kernel(Range)
def arange(op: Range, start: np.ndarray, limit: np.ndarray, delta: np.ndarray) -> np.ndarray:
    dtype = as_dtype(start.dtype)
    if dtype.is_integer:
        begin, end, stride = (int(x.item()) for x in (start, limit, delta))
        if (length := -((begin - end) // stride)) >= ENDLESS:  # NumPy's own count would wrap around
            raise MemoryError(f"a range of {length} numbers does not fit in memory")
        return np.arange(begin, end, stride).astype(start.dtype)
    first, last, step = (float(x.item()) for x in (start, limit, delta))
    if (count := float_steps(dtype, first, last, step)) is None:
        raise make_error("invalid-value", f"{op.name} needs finite numbers, but got {first}, {last} and {step}")
    return (first + step * np.arange(max(count, 0))).astype(start.dtype)


@kernel(EyeLike)
def eye_like(op: EyeLike, x: np.ndarray) -> np.ndarray:
    return np.eye(x.shape[0], x.shape[1], op.k, x.dtype if op.dtype is None else op.dtype.numpy)


@kernel(Arange)
def arange_in_own_dtype(op: Arange, start: np.ndarray, limit: np.ndarray, delta: np.ndarray) -> Any:
    numbers = run_kernel(Range(), (start, limit, delta))
    return numbers[: count_steps(start, limit, delta)] if dtype_of(start).is_float else numbers


@kernel(LinSpace)
def linspace(op: LinSpace, start: np.ndarray, stop: np.ndarray, num: np.ndarray) -> np.ndarray:
    return np.linspace(float(start.item()), float(stop.item()), num.item()).astype(start.dtype)
