"""Kernels that quantize and dequantize."""

from __future__ import annotations

import numpy as np

from ...abstract import DType, as_dtype, dtypes
from ...primitives.nn.quantization import Dequantize, Quantization, Quantize, QuantizeDynamically
from ..math.casting import cast
from ..registry import kernel


def _spread(op: Quantization, x: np.ndarray, parameter: np.ndarray) -> np.ndarray:
    """A scale or zero point, shaped to broadcast with `x`."""
    if op.axis is None or parameter.size == 1:
        return parameter.reshape(())
    axis = op.axis % x.ndim
    if op.block_size:
        return parameter.take(np.arange(x.shape[axis]) // op.block_size, axis)
    return parameter.reshape(len(parameter), *[1] * (x.ndim - axis - 1))


def to_codes(steps: np.ndarray, zero_point: np.ndarray | None, dtype: DType, saturate: bool = True) -> np.ndarray:
    """Round numbers that have been divided by their scale, and shift them by the zero point."""
    if dtype.is_integer:
        steps = np.rint(steps)
    if zero_point is not None and (offset := cast(zero_point, dtypes.float32)).any():  # adding 0 would lose -0.0
        steps = steps + offset
    return cast(np.asarray(np.clip(steps, *dtype.limits) if dtype.is_integer else steps), dtype, saturate)


@kernel(Quantize)
def quantize(op: Quantize, x: np.ndarray, scale: np.ndarray, zero_point: np.ndarray | None) -> np.ndarray:
    precision = op.precision or as_dtype(scale.dtype)
    if precision not in dtypes.FLOATS:
        precision = dtypes.float64 if precision.is_integer else dtypes.float32
    steps = np.asarray(cast(x, precision) / cast(_spread(op, x, scale), precision))
    steps = steps if precision is dtypes.float64 else cast(steps, dtypes.float32)
    if zero_point is None:
        return to_codes(steps, None, op.dtype or dtypes.uint8, op.saturate)
    return to_codes(steps, _spread(op, x, zero_point), as_dtype(zero_point.dtype), op.saturate)


@kernel(Dequantize)
def dequantize(op: Dequantize, x: np.ndarray, scale: np.ndarray, zero_point: np.ndarray | None) -> np.ndarray:
    steps = cast(x, dtypes.float32)
    if zero_point is not None:
        steps = steps - cast(_spread(op, x, zero_point), dtypes.float32)
    real = np.asarray(steps * cast(_spread(op, x, scale), dtypes.float32))
    return cast(real, op.dtype or as_dtype(scale.dtype))


@kernel(QuantizeDynamically)
def quantize_dynamically(op: QuantizeDynamically, x: np.ndarray) -> tuple[np.ndarray, ...]:
    low, high = x.min(initial=0), x.max(initial=0)
    scale = np.array((high - low) / x.dtype.type(255) if high > low else 1, np.float32)
    zero_point = to_codes(-low / scale, None, dtypes.uint8)
    return to_codes(x / scale, zero_point, dtypes.uint8), scale, zero_point
