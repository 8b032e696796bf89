"""Kernels that multiply and convolve quantized tensors.

They work in floats wide enough to be exact, since NumPy's integer products do not use BLAS.
"""

from __future__ import annotations

import math

import numpy as np

from ...abstract import DType, as_dtype, dtypes
from ...primitives.nn.convolution import Convolving
from ...primitives.nn.quantized_products import IntegerConv, IntegerMatMul, QuantizedConv, QuantizedMatMul
from ..math.casting import cast
from ..registry import kernel
from .convolution import convolve
from .quantization import to_codes


def _accumulator(x: np.ndarray, terms: int) -> DType:
    """A float type that holds any sum of `terms` products exactly."""
    return dtypes.float32 if x.dtype.kind in "iu" and x.itemsize == 1 and terms * 255**2 < 2**24 else dtypes.float64


def _along(parameter: np.ndarray, trailing: int, dtype: DType) -> np.ndarray:
    """A scale or zero point as floats. A vector lies on the axis that has `trailing` more after it."""
    if parameter.size == 1:
        parameter = parameter.reshape(())
    elif parameter.ndim == 1:
        parameter = parameter.reshape(len(parameter), *[1] * trailing)
    return cast(parameter, dtype)


def _centred(x: np.ndarray, zero_point: np.ndarray | None, trailing: int, dtype: DType) -> np.ndarray:
    return cast(x, dtype) if zero_point is None else cast(x, dtype) - _along(zero_point, trailing, dtype)


def _wrapped(sums: np.ndarray) -> np.ndarray:
    return np.asarray(sums).astype(np.int64).astype(np.int32)


@kernel(IntegerMatMul)
def integer_matmul(op: IntegerMatMul, a: np.ndarray, b: np.ndarray, *zero_points: np.ndarray | None) -> np.ndarray:
    dtype = _accumulator(a, a.shape[-1])
    return _wrapped(_centred(a, zero_points[0], 1, dtype) @ _centred(b, zero_points[1], 0, dtype))


@kernel(QuantizedMatMul)
def quantized_matmul(op: QuantizedMatMul, *operands: np.ndarray) -> np.ndarray:
    a, a_scale, a_zero_point, b, b_scale, b_zero_point, scale, zero_point = operands
    dtype = _accumulator(a, a.shape[-1])
    left, right = _centred(a, a_zero_point, 1, dtype), _centred(b, b_zero_point, 0, dtype)
    # Vectors are made matrices for now, so that the scales line up with the product.
    sums = np.atleast_2d(left) @ (right if b.ndim > 1 else right[:, None])
    factor = _along(a_scale, 1, dtypes.float32) * _along(b_scale, 0, dtypes.float32) / _along(scale, 0, dtypes.float32)
    steps = (sums * factor).squeeze((-2,) * (a.ndim == 1) + (-1,) * (b.ndim == 1))
    return to_codes(steps, zero_point.reshape(()), as_dtype(zero_point.dtype))


def _convolved(
    op: Convolving, x: np.ndarray, weight: np.ndarray, x_zero: np.ndarray | None, weight_zero: np.ndarray | None
) -> np.ndarray:
    dtype = _accumulator(x, math.prod(weight.shape[1:]))
    return convolve(op, _centred(x, x_zero, 0, dtype), _centred(weight, weight_zero, x.ndim - 1, dtype), None)


@kernel(IntegerConv)
def integer_conv(op: IntegerConv, x: np.ndarray, weight: np.ndarray, *zero_points: np.ndarray | None) -> np.ndarray:
    return _wrapped(_convolved(op, x, weight, *zero_points))


@kernel(QuantizedConv)
def quantized_conv(op: QuantizedConv, *operands: np.ndarray) -> np.ndarray:
    x, x_scale, x_zero_point, weight, weight_scale, weight_zero_point, scale, zero_point, bias = operands
    sums, spatial, single = _convolved(op, x, weight, x_zero_point, weight_zero_point), x.ndim - 2, dtypes.float32
    if bias is not None:
        sums = sums + _along(bias, spatial, dtypes.float64)
    factor = _along(x_scale, 0, single) * _along(weight_scale, spatial, single) / _along(scale, 0, single)
    return to_codes(cast(sums, single) * factor, zero_point.reshape(()), as_dtype(zero_point.dtype))
