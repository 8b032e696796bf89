"""Arithmetic, reductions and losses."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ... import ops
from ...abstract import DType
from ...abstract.dtypes import int64
from ...eager import Tensor
from ...eager.arguments import to_tensor
from ...primitives.array.sorting import TopK
from ...primitives.math import elementwise, logic
from ...primitives.math.reduction import Reduce
from ...primitives.nn import activation
from .arrays import broadcast_to
from .table import operator

# Operators that differ from a primitive only in name. Most say whether an operand is a number.
_RENAMED: dict[Callable[..., Any], str] = {
    elementwise.Mul: "Muls",
    elementwise.Div: "Divs",
    elementwise.FloorDiv: "FloorDivScalar FloorDivide FloorDivides",
    elementwise.FloorMod: "RemainderTensorTensor RemainderTensorScalar RemainderScalarTensor",
    elementwise.Mod: "FmodTensor FmodScalar TruncateMod",
    elementwise.Pow: "PowTensorScalar PowScalarTensor",
    logic.Equal: "EqScalar",
    logic.NotEqual: "NeScalar",
    logic.Less: "LessScalar",
    logic.LessEqual: "LessEqualScalar",
    logic.Greater: "GreaterScalar",
    logic.GreaterEqual: "GreaterEqualScalar",
    elementwise.Trunc: "Trunc",
    ops.MaskedFill: "MaskedFillScalar MaskedFillTensor",
    ops.Select: "SelectV2",
    ops.Xlogy: "XLogYScalarOther XLogYScalarSelf",
    ops.BitwiseAnd: "BitwiseAndScalar BitwiseAndTensor",
    ops.BitwiseOr: "BitwiseOrScalar BitwiseOrTensor",
    ops.BitwiseXor: "BitwiseXorScalar BitwiseXorTensor",
    ops.Asin: "AsinExt",
    ops.ACos: "AcosExt",
    ops.Atan: "AtanExt",
    ops.Atan2: "Atan2Ext",
    ops.Asinh: "AsinhExt",
    ops.Acosh: "AcoshExt",
    ops.Mish: "MishExt",
    ops.SeLU: "SeLUExt",
    ops.BatchMatMul: "BatchMatMulExt",
}


def _calling(primitive: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: primitive()(*operands)


for _primitive, _names in _RENAMED.items():
    operator(*_names.split())(_calling(_primitive))


def _scaled(x: Any, factor: Any) -> Any:
    return x if isinstance(factor, int) and factor == 1 else x * factor


@operator("AddExt", "AddScalar", "AddsExt", "AssignAdd")
def add(x: Any, y: Any, alpha: Any = 1) -> Any:
    return ops.Add()(x, _scaled(y, alpha))


@operator("SubExt", "SubScalar", "AssignSub")
def subtract(x: Any, y: Any, alpha: Any = 1) -> Any:
    return ops.Sub()(x, _scaled(y, alpha))


@operator("Assign", "InplaceCopy", "InplaceFillScalar", "InplaceFillTensor", "InplaceZero")
def assign(x: Tensor, source: Any = 0, non_blocking: bool = False) -> Any:
    return broadcast_to(to_tensor(source, x.dtype), x.shape)


@operator("DivMod", "DivMods")
def divide(x: Any, y: Any, rounding_mode: str | None = None) -> Any:
    return ops.div(x, y, rounding_mode=rounding_mode)


@operator("TruncateDiv")
def truncated_quotient(x: Any, y: Any) -> Any:
    return ops.div(x, y, rounding_mode="trunc")


@operator("ClampScalar", "ClampTensor", "ClipByValue", "Hardtanh")
def clamp(x: Any, low: Any = None, high: Any = None) -> Any:
    return ops.clamp(x, low, high)


@operator("Lerp", "LerpScalar")
def interpolate(start: Any, end: Any, weight: Any) -> Any:
    return start + (end - start) * weight


@operator("Addcmul", "AddcmulExt")
def add_product(x: Any, a: Any, b: Any, value: Any = 1) -> Any:
    return x + a * b * value


@operator("Addcdiv", "AddcdivExt")
def add_quotient(x: Any, a: Any, b: Any, value: Any = 1) -> Any:
    return x + a / b * value


@operator("Log2")
def log2(x: Any) -> Any:
    return ops.Log()(x) / math.log(2)


@operator("Log10")
def log10(x: Any) -> Any:
    return ops.Log()(x) / math.log(10)


@operator("Logit")
def logit(x: Any, eps: float = -1.0) -> Any:
    x = x if eps < 0 else ops.clamp(x, eps, 1 - eps)
    return ops.Log()(x / (1 - x))


@operator("NanToNum")
def without_nan(x: Tensor, nan: Any = None, posinf: Any = None, neginf: Any = None) -> Any:
    if not x.dtype.is_float:
        return x
    largest = float(np.nextafter(*np.array([math.inf, 0], x.dtype.numpy)))
    x = ops.masked_fill(x, x == math.inf, largest if posinf is None else posinf)
    x = ops.masked_fill(x, x == -math.inf, -largest if neginf is None else neginf)
    return ops.masked_fill(x, logic.IsNan()(x), nan or 0.0)


@operator("CeLU")
def celu(x: Any, alpha: float = 1.0) -> Any:
    return ops.celu(x, alpha)


@operator("EluExt")
def elu(x: Any, alpha: float = 1.0) -> Any:
    return activation.Elu(alpha)(x)


@operator("LeakyReLUExt")
def leaky_relu(x: Any, negative_slope: float = 0.01) -> Any:
    return ops.leaky_relu(x, negative_slope)


@operator("GeluExt")
def gelu(x: Any, approximate: str = "none") -> Any:
    return ops.gelu(x, approximate)


@operator("FastGeLU")
def fast_gelu(x: Any) -> Any:
    return activation.Swish(1.702)(x)


@operator("SoftplusExt")
def softplus(x: Any, beta: float = 1, threshold: float = 20) -> Any:
    return ops.softplus(x, beta, threshold)


@operator("LogSigmoid")
def log_sigmoid(x: Any) -> Any:
    result = -ops.Softplus()(-x)
    return result, result  # the second is a buffer for the gradient


@operator("HShrink")
def hard_shrink(x: Any, lambd: float = 0.5) -> Any:
    return activation.Shrink(lambd, 0.0)(x)


@operator("SoftShrink")
def soft_shrink(x: Any, lambd: float = 0.5) -> Any:
    return activation.Shrink(lambd, lambd)(x)


@operator("Threshold")
def threshold(x: Any, threshold: float, value: float) -> Any:
    return ops.masked_fill(x, x <= threshold, value)


@operator("GLU")
def gated(x: Any, axis: int = -1) -> Any:
    values, gates = ops.Split(axis, 2)(x)
    return values * ops.sigmoid(gates)


@operator("LogSoftmaxExt")
def log_softmax(x: Any, dim: int | None = None, dtype: DType | None = None) -> Any:
    return ops.log_softmax(to_tensor(x, dtype), -1 if dim is None else dim)


@operator("MatMulExt", "Mm")
def matmul(a: Any, b: Any) -> Any:
    return ops.matmul(a, b)


@operator("Addmm", "Baddbmm")
def add_matmul(x: Any, a: Any, b: Any, beta: Any = 1, alpha: Any = 1) -> Any:
    return _scaled(x, beta) + _scaled(ops.matmul(a, b), alpha)


@operator("Outer")
def outer(a: Any, b: Any) -> Any:
    return ops.outer(a, b)


@operator("Einsum")
def einsum(operands: tuple[Any, ...], equation: str) -> Any:
    return ops.einsum(equation, *operands)


@operator("EinsumExt")
def einsum_ext(equation: str, operands: tuple[Any, ...]) -> Any:
    return ops.einsum(equation, *operands)


@operator("SumExt")
def total(x: Any, dim: Any = None, keepdim: bool = False, dtype: DType | None = None) -> Any:
    return ops.sum(x, dim, keepdim, dtype=dtype)


@operator("MeanExt")
def mean(x: Any, dim: Any = None, keepdim: bool = False, dtype: DType | None = None) -> Any:
    return ops.mean(to_tensor(x, dtype), dim, keepdim)


@operator("ProdExt")
def product(x: Any, dim: Any = None, keepdim: bool = False, dtype: DType | None = None) -> Any:
    return ops.prod(x, dim, keepdim, dtype)


@operator("CumsumExt")
def running_total(x: Any, dim: int, dtype: DType | None = None) -> Any:
    return ops.cumsum(x, dim, dtype)


@operator("AnyExt")
def any_true(x: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return ops.any(x, dim, keepdim)


@operator("Max")
def greatest(x: Any) -> Any:
    return ops.amax(x)


@operator("Min")
def least(x: Any) -> Any:
    return ops.amin(x)


@operator("MaxDim")
def greatest_along(x: Any, dim: int, keepdim: bool = False) -> Any:
    return ops.amax(x, dim, keepdim), position_of_greatest(x, dim, keepdim)


@operator("MinDim")
def least_along(x: Any, dim: int, keepdim: bool = False) -> Any:
    return ops.amin(x, dim, keepdim), position_of_least(x, dim, keepdim)


@operator("ArgMaxExt")
def position_of_greatest(x: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    return ops.argmax(x, dim, keepdim)


@operator("ArgMinExt")
def position_of_least(x: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    return to_tensor(ops.argmin(x, dim, keepdim), int64)


@operator("TopkExt")
def top(x: Any, k: Any, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    return TopK(dim, largest)(x, k)


@operator("SortExt")
def sort(x: Any, dim: int = -1, descending: bool = False, stable: bool = False) -> Any:
    return TopK(dim, descending)(x)


@operator("ReduceStd")
def deviation_and_mean(x: Any, axis: Any = (), unbiased: bool = True, keep_dims: bool = False) -> Any:
    return ops.std(x, axis, int(unbiased), keep_dims), ops.mean(x, axis, keep_dims)


@operator("Var")
def variance(x: Any, dim: Any = None, correction: int = 1, keepdim: bool = False) -> Any:
    return ops.var(x, dim, correction, keepdim)


@operator("Std")
def deviation(x: Any, dim: Any = None, correction: int = 1, keepdim: bool = False) -> Any:
    return ops.std(x, dim, correction, keepdim)


@operator("LogSumExp")
def log_sum_exp(x: Any, dim: Any, keepdim: bool = False) -> Any:
    return ops.logsumexp(x, dim, keepdim)


@operator("LpNorm")
def norm(x: Any, p: float = 2, axis: Any = None, keep_dims: bool = False) -> Any:
    if p in (1, 2):
        return Reduce("l1" if p == 1 else "l2", keep_dims)(x, axis)
    if math.isinf(p):
        return Reduce("max" if p > 0 else "min", keep_dims)(abs(x), axis)
    if p == 0:
        return Reduce("sum", keep_dims)(to_tensor(x != 0, x.dtype), axis)
    return Reduce("sum", keep_dims)(abs(x) ** p, axis) ** (1 / p)


@operator("Norm", "LinalgVectorNorm")
def norm_ext(x: Any, p: float = 2, dim: Any = None, keepdim: bool = False, dtype: DType | None = None) -> Any:
    return norm(to_tensor(x, dtype), p, dim, keepdim)


@operator("MSELossExt")
def squared_error(x: Any, target: Any, reduction: str = "mean") -> Any:
    return ops.mse_loss(x, target, reduction)


@operator("L1LossExt")
def absolute_error(x: Any, target: Any, reduction: str = "mean") -> Any:
    return ops.l1_loss(x, target, reduction)
