"""Quantizing, dequantizing, and the operators on quantized tensors."""

from __future__ import annotations

from ....abstract import dtypes
from ....checks import make_error
from ....primitives import Primitive
from ....primitives.nn.quantization import Dequantize, Quantize, QuantizeDynamically
from ....primitives.nn.quantized_products import IntegerConv, IntegerMatMul, QuantizedConv, QuantizedMatMul
from ..table import OnnxNode, operator
from .convolution import conv_attributes


@operator("QuantizeLinear")
def quantize_linear(node: OnnxNode) -> Primitive:
    dtype = node.dtype("output_dtype", takes_zero=True)
    if dtype is not None and (dtype.bits > (8 if dtype.is_float else 16) or dtype is dtypes.bool_):
        raise make_error(
            "invalid-attribute", f"QuantizeLinear needs `output_dtype` to be a narrow type, but got {dtype}"
        )
    saturate, precision = node.flag("saturate", True), node.dtype("precision", takes_zero=True)
    return Quantize(node.get("axis"), node.get("block_size", 0), dtype, saturate, precision)


@operator("DequantizeLinear")
def dequantize_linear(node: OnnxNode) -> Primitive:
    dtype = node.dtype("output_dtype", takes_zero=True)
    if dtype is not None and dtype not in dtypes.FLOATS:
        raise make_error(
            "invalid-attribute", f"DequantizeLinear needs `output_dtype` to be a float type, but got {dtype}"
        )
    return Dequantize(node.get("axis"), node.get("block_size", 0), dtype)


@operator("DynamicQuantizeLinear")
def dynamic_quantize_linear(node: OnnxNode) -> Primitive:
    return QuantizeDynamically()


@operator("MatMulInteger")
def matmul_integer(node: OnnxNode) -> Primitive:
    return IntegerMatMul()


@operator("QLinearMatMul")
def qlinear_matmul(node: OnnxNode) -> Primitive:
    return QuantizedMatMul()


@operator("ConvInteger")
def conv_integer(node: OnnxNode) -> Primitive:
    return IntegerConv(**conv_attributes(node))


@operator("QLinearConv")
def qlinear_conv(node: OnnxNode) -> Primitive:
    return QuantizedConv(**conv_attributes(node))
