"""Conversions to another dtype."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, DType, Shape, dtypes
from ...checks import CheckAndConvert, one_of, to_dtype
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.elementwise import cast_value
from .elementwise import Unary


@attrs.frozen
class Convert(Unary):
    """x in another dtype. A float becomes an integer by rounding towards zero."""

    dtype: DType = attrs.field(converter=to_dtype)
    saturate: bool = True  # whether a value too large for an 8-bit float becomes its largest
    round_mode: str = attrs.field(default="up", validator=one_of("up", "down", "nearest"))  # to float8_e8m0fnu

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return self.dtype

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        _skip_parsing(check, x, self.dtype)
        return x.shape

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor) -> AbstractTensor:
        return cast_value(check, result, x)


@attrs.frozen
class ConvertLike(Primitive):
    """x in the dtype of `like`."""

    saturate: bool = True
    round_mode: str = attrs.field(default="up", validator=one_of("up", "down", "nearest"))

    signature = (Operand("x"), Operand("like", shape_only=True))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, like: AbstractTensor) -> DType:
        return like.dtype

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, like: AbstractTensor) -> Shape:
        _skip_parsing(check, x, like.dtype)
        return x.shape

    def infer_value(
        self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, like: AbstractTensor
    ) -> AbstractTensor:
        return cast_value(check, result, x, fold=True)


def _skip_parsing(check: CheckAndConvert, x: AbstractTensor, dtype: DType) -> None:
    if x.dtype is dtypes.string and dtype is not dtypes.string:
        check.skip("strings that read as {}", dtype, on=[x])
