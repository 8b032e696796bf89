"""Linear quantization: `real = (code - zero_point) * scale`."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, any_of, ceildiv, dtypes, eq
from ...checks import CheckAndConvert, at_least, is_int
from ..core.primitive import Primitive
from ..core.signature import Operand


def require_scalars(check: CheckAndConvert, *parameters: AbstractTensor | None) -> None:
    """Require one value for a whole tensor, as a scalar or a vector."""
    require_scalars_or_vectors(check, 1, *parameters)


def require_scalars_or_vectors(check: CheckAndConvert, channels: Dim, *parameters: AbstractTensor | None) -> None:
    """Require one value for a whole tensor, or one for each of its channels."""
    for x in parameters:
        if x is None or x.rank == 0:
            continue
        if x.rank is None:
            check.cannot_check(f"{check.name_of(x)} has an unknown rank")
        elif x.rank > 1:
            check.shape(x, (None,))
        elif channels == 1:
            check.shape(x, (1,))
        elif not check.proves(eq(x.shape[0], 1)):
            fits = any_of(eq(x.shape[0], 1), eq(x.shape[0], channels))
            needs = "{} to have 1 or {} values", check.name_of(x), channels
            check.require(fits, "dim-mismatch", *needs, got=x.shape[0])


@attrs.frozen
class Quantization(Primitive):
    """There is one scale and zero point for all of `x`, for each position on `axis`, or for each block along it."""

    axis: int | None = 1  # None allows only one for all
    block_size: int = attrs.field(default=0, validator=[is_int, at_least(0)])
    dtype: DType | None = None  # of the result

    signature = (Operand("x"), Operand("scale"), Operand("zero_point", optional=True))

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, scale: AbstractTensor, zero_point: AbstractTensor | None
    ) -> Shape:
        if self.axis is None or scale.shape.static in ((), (1,)):
            require_scalars(check, scale, zero_point)
            return x.shape
        if x.rank is None or scale.rank is None:
            check.cannot_check("an input has an unknown rank")
            return x.shape
        if not self.block_size and not -x.rank <= self.axis < x.rank and scale.shape.static is None:
            require_scalars(check, scale, zero_point)  # with no such axis, only one scale can work
            return x.shape
        axis = check.axis("axis", self.axis, rank=x.rank, of=x)
        if self.block_size:
            expected = check.shape(scale, x.shape.set(axis, ceildiv(x.shape[axis], self.block_size)).dims)
        else:
            require_scalars_or_vectors(check, x.shape[axis], scale)
            expected = scale.shape
        if zero_point is not None and zero_point.rank == 0:
            require_scalars(check, scale)
        elif zero_point is not None and not check.failed:
            check.shape(zero_point, expected.dims)
        return x.shape


@attrs.frozen
class Quantize(Quantization):
    """Round `x / scale + zero_point` to the zero point's dtype, with ties to even."""

    saturate: bool = True  # else an 8-bit float overflows to infinity or NaN
    precision: DType | None = None  # of the division; by default, the scale's

    def infer_type(
        self, check: CheckAndConvert, x: AbstractTensor, scale: AbstractTensor, zero_point: AbstractTensor | None
    ) -> DType:
        if zero_point is None:
            return self.dtype or dtypes.uint8
        return zero_point.dtype if self.dtype is None else check.dtype(zero_point, (self.dtype,))


class Dequantize(Quantization):
    """`(x - zero_point) * scale`, by default in the scale's dtype."""

    def infer_type(
        self, check: CheckAndConvert, x: AbstractTensor, scale: AbstractTensor, zero_point: AbstractTensor | None
    ) -> DType:
        check.same_dtype((x, zero_point))
        return self.dtype or scale.dtype


class QuantizeDynamically(Primitive):
    """Quantize to uint8 over the range of `x` and 0. Also gives the scale and the zero point."""

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[DType, ...]:
        return dtypes.uint8, dtypes.float32, dtypes.uint8

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[Shape, ...]:
        return x.shape, Shape(), Shape()
