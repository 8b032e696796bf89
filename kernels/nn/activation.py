"""Kernels of the activation functions."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import numpy as np

from ...abstract import dtypes
from ...primitives.nn import activation as p
from ..precision import lowest_finite, widened
from ..registry import InPlace, kernel, run_kernel
from . import error_function

_Function = Callable[[Any, np.ndarray], Any]


def _in_floats(function: _Function) -> _Function:
    """Compute in float32 or wider, and convert the result back."""

    @wraps(function)
    def widened(op: Any, x: np.ndarray) -> Any:
        if not x.ndim:  # NumPy 1 would widen a lone float32 at each Python number
            return widened(op, x.reshape(1)).reshape(())
        if x.dtype.char in "fdgFDG":
            return function(op, x)
        return function(op, x.astype(np.float64 if x.dtype.kind in "iu" else np.float32)).astype(x.dtype)

    return widened


@cache
def _one(dtype: np.dtype) -> np.ndarray:
    """NumPy converts a Python number anew in each call."""
    return np.ones((), dtype)


def _logistic(x: np.ndarray) -> Any:
    one = _one(x.dtype)
    return one / (one + np.exp(-x))


def _softplus(x: np.ndarray) -> Any:
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def _elu(x: np.ndarray, alpha: float) -> np.ndarray:
    return np.where(x > 0, x, float(alpha) * np.expm1(np.minimum(x, 0)))


def _gate(x: np.ndarray, opening: np.ndarray) -> Any:
    """`x * opening`, where a shut gate gives 0 even for an infinite `x`."""
    if x.dtype.kind == "c":
        return x * opening
    product = np.maximum(x, lowest_finite(x.dtype))
    product *= opening
    return product


def _write_relu(op: p.Relu, out: np.ndarray | None, x: np.ndarray) -> Any:
    return np.maximum(x, x.dtype.type(0), out=out)


def _specialise_relu(op: p.Relu, x: np.ndarray) -> Callable[[np.ndarray], Any]:
    zero = np.zeros((), x.dtype)
    return lambda x: np.maximum(x, zero)


@kernel(p.Relu, in_place=InPlace(_write_relu, elementwise=True), specialise=_specialise_relu)
def relu(op: p.Relu, x: np.ndarray) -> Any:
    return _write_relu(op, None, x)


@kernel(p.LeakyRelu)
@_in_floats
def leaky_relu(op: p.LeakyRelu, x: np.ndarray) -> Any:
    scaled = x * float(op.alpha)
    return np.maximum(x, scaled) if 0 < op.alpha <= 1 else np.where(x < 0, scaled, x)


@kernel(p.PRelu)
def prelu(op: p.PRelu, x: np.ndarray, slope: np.ndarray) -> Any:
    return np.where(x < 0, x * slope, x)


@kernel(p.ThresholdedRelu)
@_in_floats
def thresholded_relu(op: p.ThresholdedRelu, x: np.ndarray) -> Any:
    return np.where(x > float(op.alpha), x, 0)


@kernel(p.Shrink)
@_in_floats
def shrink(op: p.Shrink, x: np.ndarray) -> Any:
    threshold, bias = float(op.threshold), float(op.bias)
    return np.where(x < -threshold, x + bias, np.where(x > threshold, x - bias, 0))


@kernel(p.Elu)
@_in_floats
def elu(op: p.Elu, x: np.ndarray) -> Any:
    return _elu(x, op.alpha)


@kernel(p.Selu)
@_in_floats
def selu(op: p.Selu, x: np.ndarray) -> Any:
    return float(op.gamma) * _elu(x, op.alpha)


@kernel(p.Celu)
@_in_floats
def celu(op: p.Celu, x: np.ndarray) -> Any:
    return np.where(x > 0, x, float(op.alpha) * np.expm1(np.minimum(x, 0) / float(op.alpha)))


@kernel(p.Sigmoid, specialise=lambda op, x: _logistic if x.dtype.char in "fd" else None)
@_in_floats
def sigmoid(op: p.Sigmoid, x: np.ndarray) -> Any:
    return _logistic(x)


@kernel(p.HardSigmoid)
@_in_floats
def hard_sigmoid(op: p.HardSigmoid, x: np.ndarray) -> Any:
    return np.clip(x * float(op.alpha) + float(op.beta), 0, 1)


@kernel(p.Swish)
@_in_floats
def swish(op: p.Swish, x: np.ndarray) -> Any:
    return _gate(x, _logistic(x if op.alpha == 1 else x * float(op.alpha)))


@kernel(p.HardSwish)
@_in_floats
def hard_swish(op: p.HardSwish, x: np.ndarray) -> Any:
    return _gate(x, np.clip(x / 6 + 0.5, 0, 1))


@kernel(p.Softplus)
@_in_floats
def softplus(op: p.Softplus, x: np.ndarray) -> Any:
    return _softplus(x)


@kernel(p.Softsign)
@_in_floats
def softsign(op: p.Softsign, x: np.ndarray) -> Any:
    return x / (1 + np.abs(x))


@kernel(p.Mish)
@_in_floats
def mish(op: p.Mish, x: np.ndarray) -> Any:
    return _gate(x, np.tanh(_softplus(x)))


@kernel(p.Erf)
@_in_floats
def erf(op: p.Erf, x: np.ndarray) -> Any:
    return error_function.erf(x)


def _write_erf(op: p.Erf, out: np.ndarray, x: np.ndarray) -> None:
    error_function.erf(x, out)


@kernel(p.Erf, dtypes={dtypes.float32}, in_place=InPlace(_write_erf, elementwise=True))
def erf_of_float32(op: p.Erf, x: np.ndarray) -> Any:
    return error_function.erf(x)


@kernel(p.Erfc)
def erfc(op: p.Erfc, x: np.ndarray) -> Any:
    return error_function.erfc(x.astype(np.float64)).astype(x.dtype)


@kernel(p.Gelu)
@_in_floats
def gelu(op: p.Gelu, x: np.ndarray) -> Any:
    if op.approximate == "tanh":  # (1 + tanh(y)) / 2 is the logistic function of 2y
        return _gate(x, _logistic(x * (math.sqrt(8 / math.pi) * (1 + 0.044715 * x * x))))
    return _gate(x, error_function.normal_cdf(x))


@kernel(p.Gated)
def gated(op: p.Gated, gate: np.ndarray, x: np.ndarray) -> Any:
    return (run_kernel(op.activation, [widened(gate)]) * widened(x)).astype(x.dtype, copy=False)
