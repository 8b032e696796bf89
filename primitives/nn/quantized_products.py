"""Matrix products and convolutions of quantized tensors."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import AbstractTensor, DType, Shape, dtypes
from ...checks import At, CheckAndConvert
from ..core.operands import Given, optional, required
from ..core.primitive import Primitive
from ..math.linalg import Gemm, matmul_shape
from .convolution import Convolving, conv_shape
from .quantization import require_scalars, require_scalars_or_vectors


def _check_parameters(check: CheckAndConvert, x: AbstractTensor, inner: int, *parameters: Given) -> None:
    """Scales and zero points may vary along any axis of a factor but the `inner` one, which is summed over."""
    for each in parameters:
        if each is not None and each.rank is not None and each.rank > 1 and x.ndim > 1:
            check.broadcast_to(each, x.shape.set(inner, 1))
        else:
            require_scalars_or_vectors(check, x.shape[-3 - inner] if x.ndim == 2 else 1, each)


def _product_shape(check: CheckAndConvert, left: tuple[Any, ...], right: tuple[Any, ...]) -> Shape:
    """Each side is a factor, followed by its scale and zero point."""
    shape = matmul_shape(check, left[0], right[0])
    _check_parameters(check, left[0], -1, *left[1:])
    _check_parameters(check, right[0], -2, *right[1:])
    return shape


class IntegerMatMul(Primitive):
    """`(a - a_zero_point) @ (b - b_zero_point)` in int32."""

    signature = (*required("a", "b"), *optional("a_zero_point", "b_zero_point"))

    def infer_type(self, check: CheckAndConvert, *operands: Given) -> DType:
        return dtypes.int32

    def infer_shape(self, check: CheckAndConvert, *operands: Given) -> Shape:
        return _product_shape(check, operands[0::2], operands[1::2])


class QuantizedMatMul(Primitive):
    """The product of two quantized factors, quantized in turn."""

    signature = required("a", "a_scale", "a_zero_point", "b", "b_scale", "b_zero_point", "scale", "zero_point")

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor) -> DType:
        return operands[7].dtype

    def infer_shape(self, check: CheckAndConvert, *operands: AbstractTensor) -> Shape:
        require_scalars(check, *operands[6:])
        return _product_shape(check, operands[:3], operands[3:6])


class DequantizingMatMul(Primitive):
    """The product with a quantized `b`, plus a bias, in floats. `a` is quantized already if it has a scale."""

    signature = (*required("a", "b"), *optional("a_scale", "b_scale", "a_zero_point", "b_zero_point", "bias"))

    def infer_type(self, check: CheckAndConvert, *operands: Given) -> DType:
        return check.same_dtype(operands[2:4])

    def infer_shape(self, check: CheckAndConvert, *operands: Any) -> Shape:
        a, b, a_scale, b_scale, a_zero_point, b_zero_point, bias = operands
        if a_scale is not None and b_scale is not None and b_scale.shape.static in ((), (1,)) and a_scale.rank == 1:
            a_scale, b_scale = b_scale, a_scale  # an optimiser cannot tell the scales apart, and runtimes allow for it
        shape = _product_shape(check, (a, a_scale, a_zero_point), (b, b_scale, b_zero_point))
        if bias is not None:
            columns = b.shape[-1] if b.ndim > 1 else 1
            check.equal(bias.shape.size, columns, "numbers of biases and columns", at=[At(bias), At(b, b.ndim - 1)])
        return shape


@attrs.frozen
class QuantizedGemm(Primitive):
    """Gemm on quantized factors and an int32 addend. The result is float32, unless it has a zero point."""

    gemm: Gemm

    signature = (*QuantizedMatMul.signature[:6], *optional("c", "scale", "zero_point"))

    def infer_type(self, check: CheckAndConvert, *operands: Given) -> DType:
        if (operands[7] is None) != (operands[8] is None):
            check.report("nonstandard", f"{check.subject} is given only one of its result's scale and zero point")
        return dtypes.float32 if operands[8] is None else operands[8].dtype

    def infer_shape(self, check: CheckAndConvert, *operands: Any) -> Shape:
        a, a_scale, a_zero_point, b, b_scale, b_zero_point, c, scale, zero_point = operands
        shape = self.gemm.infer_shape(check, a, b, c)
        require_scalars(check, a_scale, a_zero_point, scale, zero_point)
        require_scalars_or_vectors(check, shape[1], b_scale)
        if b_scale.rank is not None:
            check.shape(b_zero_point, b_scale.shape.dims)
        return shape


class IntegerConv(Convolving):
    """The convolution of `x - x_zero_point` with `weight - weight_zero_point`, in int32."""

    signature = (*required("x", "weight"), *optional("x_zero_point", "weight_zero_point"))

    def infer_type(self, check: CheckAndConvert, *operands: Given) -> DType:
        return dtypes.int32

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, weight: AbstractTensor, *zeros: Given) -> Shape:
        shape = conv_shape(check, self, x, weight, None)
        require_scalars(check, zeros[0])
        require_scalars_or_vectors(check, shape[1], zeros[1])
        return shape


class QuantizedConv(Convolving):
    """The convolution of quantized tensors, plus an int32 bias, quantized in turn."""

    signature = (
        *required("x", "x_scale", "x_zero_point", "weight", "weight_scale", "weight_zero_point", "scale", "zero_point"),
        *optional("bias"),
    )

    def infer_type(self, check: CheckAndConvert, *operands: Any) -> DType:
        zero_point: AbstractTensor = operands[7]
        return zero_point.dtype

    def infer_shape(self, check: CheckAndConvert, *operands: Any) -> Shape:
        x, x_scale, x_zero_point, weight, weight_scale, weight_zero_point, scale, zero_point, bias = operands
        shape = conv_shape(check, self, x, weight, bias)
        require_scalars(check, x_scale, x_zero_point, scale, zero_point)
        require_scalars_or_vectors(check, shape[1], weight_scale, weight_zero_point)
        return shape
