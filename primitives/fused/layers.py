"""Further layers that inference engines fuse. These have no kernels."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import ANY_RANK, AbstractTensor, DType, Shape, dtypes, eq
from ...checks import At, CheckAndConvert, is_int
from ..core.operands import Given, optional, required, shape_if_given
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..math.random import Dropout
from ..nn.recurrent import Recurrent
from ..propagation.ranges import require_span, span_of


class GateHalves(Primitive):
    """A gated activation of the two halves of the last axis of `x + bias`."""

    signature = (*required("x"), *optional("bias"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, bias: Given) -> Shape:
        width = check.min_rank(x, 1)[-1]
        shape_if_given(check, bias, width)
        return x.shape.set(-1, check.divide("the last size", width, 2, at=[At(x, x.ndim - 1)]))


class AddBiasAndResidual(Primitive):
    """`x + bias + residual`, for sequences of channels."""

    signature = required("x", "bias", "residual")

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, bias: AbstractTensor, residual: Any) -> Shape:
        shape = check.shape(residual, check.rank(x, 3).dims)
        check.shape(bias, shape[2:].dims)
        return shape


@attrs.frozen
class BiasedSoftmax(Primitive):
    """The softmax of `x + bias` over the axes from `axis` on. Rows of the bias repeat to fill `x`."""

    axis: int = attrs.field(default=1, validator=is_int)

    signature = required("x", "bias")

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, bias: AbstractTensor) -> Shape:
        axis = check.axis("axis", self.axis, rank=x.ndim, of=x)
        check.broadcast_to(bias, x.shape)
        if bias.rank is not None:
            check.equal(bias.shape[axis - x.ndim :].size, x.shape[axis:].size, "row lengths", at=[At(x), At(bias)])
        return x.shape


class BiasedDropout(Primitive):
    """`dropout(x + bias) + residual`, and the mask. The bias has the shape of `x` or of its last axis."""

    signature = (*required("x", "bias"), *optional("residual"), *Dropout.signature[1:])
    is_random = True

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *_: Given) -> tuple[DType, ...]:
        return x.dtype, dtypes.bool_

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *rest: Any) -> tuple[Shape, ...]:
        bias, residual, ratio, training = rest
        check.shape(bias, x.shape[-1:].dims if bias.ndim == 1 else x.shape.dims)
        shape_if_given(check, residual, *x.shape)
        return Dropout().infer_shape(check, x, ratio, training)

    def draws(self, *operands: Given) -> bool:
        return Dropout().draws(operands[0], *operands[3:])


class PairwiseDistances(Primitive):
    """The distance from each row of `a` to each row of `b`."""

    signature = required("a", "b")

    def infer_shape(self, check: CheckAndConvert, a: AbstractTensor, b: AbstractTensor) -> Shape:
        rows, width = check.rank(a, 2)
        return Shape((rows, check.shape(b, (None, width))[0]))


class InvertMatrices(Primitive):
    """The inverse of each square matrix."""

    signature = required("x")

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        batch = check.min_rank(x, 2)[:-2]
        return batch + [check.same_size(x, -2, x, -1, "numbers of rows and columns")] * 2


@attrs.frozen
class QuantizedRecurrent(Primitive):
    """`layer` with its two matrices transposed and quantized, for each direction or each of their columns."""

    layer: Recurrent

    signature = (*Recurrent.signature, *required("w_scale", "w_zero_point", "r_scale", "r_zero_point"))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *_: Given) -> tuple[DType, ...]:
        return (x.dtype,) * (1 + self.layer.state_count)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *rest: Any) -> tuple[Shape, ...]:
        shapes = [check.rank(each, 3) for each in rest[:2]]
        w, r = (AbstractTensor((shape[0], shape[2], shape[1]), x.dtype) for shape in shapes)
        for parameter in rest[7:]:
            check.shape(parameter, (w.shape[:2] if parameter.ndim == 2 else w.shape[:1]).dims)
        for zero_points in rest[8::2]:
            if zero_points.ndim == 2:
                self._check_zero_points(check, zero_points)
        return self.layer.infer_shape(check, x, w, r, *rest[2:7])

    def _check_zero_points(self, check: CheckAndConvert, x: AbstractTensor) -> None:
        """Though each column has one, they must all be the same, and 0 if they are signed."""
        span = span_of(x)
        if x.dtype is dtypes.int8:
            require_span(check, x, span, (0, 0), ("signed zero points of 0",), [At(x)], "invalid-value")
        elif span is not None and span.attained:
            check.require(eq(span.low, span.high), "invalid-value", "equal zero points", got=span[:2], at=[At(x)])
        else:
            check.skip("equal zero points", on=[x])


class Generate(Primitive):
    """Continue each prompt to `max_length` tokens. With `returned`, give that many for each, and their scores."""

    signature = (
        Operand("prompts"),
        Operand("max_length", decides_shape=True, needs="a limit of at least 1"),
        Operand("returned", optional=True, decides_shape=True, needs="a limit of at least 1"),
    )

    def infer_type(self, check: CheckAndConvert, *_: Given) -> tuple[DType, ...]:
        return dtypes.int32, *[dtypes.unknown_dtype] * 4

    def infer_shape(self, check: CheckAndConvert, prompts: AbstractTensor, *limits: Any) -> tuple[Shape, ...]:
        check.cannot_check("the decoder that it runs is not checked")
        batch = check.rank(prompts, 2, 3)[0]
        sizes = [check.integer(limit) for limit in limits if limit is not None]
        length, *returned = (
            check.data_size() if size is None else check.at_least("each limit", size, 1) for size in sizes
        )
        return Shape((batch, *returned, length)), Shape((batch, *returned)) if returned else ANY_RANK, *[ANY_RANK] * 3
