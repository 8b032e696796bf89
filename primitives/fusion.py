"""Ways to fuse other primitives: with a bias, an activation, or quantization on both sides."""

from __future__ import annotations

from typing import Any

import attrs

from ..abstract import AbstractTensor, DType, dtypes
from ..checks import CheckAndConvert
from .base import Composite, Operand, Primitive, Variadic, dtype_of
from .elementwise import Add
from .fused_operands import Given, optional, required, shape_if_given
from .quantization import Dequantize, Quantize


@attrs.frozen
class BiasThen(Composite):
    """`activation(x + bias)`, with a bias for each position on the last axis."""

    activation: Primitive

    signature = (*required("x"), *optional("bias"))

    def require(self, check: CheckAndConvert, x: AbstractTensor, bias: Given) -> None:
        shape_if_given(check, bias, check.min_rank(x, 1)[-1])

    def body(self, x: Any, bias: Any) -> Any:
        return self.activation(x if bias is None else Add()(x, bias))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, bias: Given) -> DType:
        return x.dtype


@attrs.frozen
class Requantized(Composite):
    """Dequantize, apply `inner`, and quantize the result with `scale` and `zero_point`.

    `operands` has three entries for each operand of `inner`: itself, its scale and its zero point.
    One without a scale is passed on as it is.
    """

    inner: Primitive

    signature = (Operand("scale"), Operand("zero_point", optional=True), Variadic("operands", optional=True))

    def body(self, scale: Any, zero_point: Any, *operands: Any) -> Any:
        triples = list(zip(operands[0::3], operands[1::3], operands[2::3], strict=True))
        reals = [triple[0] if triple[1] is None else Dequantize(None)(*triple) for triple in triples]
        codes = next(x for x, its_scale, _ in triples if its_scale is not None)
        dtype = dtype_of(codes) if zero_point is None else None
        return Quantize(None, dtype=dtype)(self.inner(*reals), scale, zero_point)

    def infer_type(self, check: CheckAndConvert, scale: Given, zero_point: Given, *operands: Given) -> DType:
        return dtypes.unknown_dtype if zero_point is None else zero_point.dtype
