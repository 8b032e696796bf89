"""The gates around a linear attention or a shared expert, as inference engines fuse them. These have no kernels."""

from __future__ import annotations

from typing import Any

from ...abstract import AbstractTensor, DType, Shape, eq
from ...checks import At, CheckAndConvert
from ..core.operands import Given, optional, required, shape_if_given
from ..core.primitive import Primitive


class GatedRMSNorm(Primitive):
    """Normalize each run of as many channels as `scale` has, and multiply by an activation of `gate`."""

    signature = required("x", "scale", "gate")

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, scale: AbstractTensor, gate: AbstractTensor
    ) -> Shape:
        shape = check.shape(gate, check.min_rank(x, 1).dims)
        check.divide("the last size", shape[-1], scale.shape.size, at=[At(x, x.ndim - 1), At(scale)])
        return shape


class GatedAdd(Primitive):
    """`x + y * gate`, with one gate for each row. With `weight`, that is `sigmoid(gate @ weight)`."""

    signature = (*required("x", "y", "gate"), *optional("weight"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *rest: Any) -> Shape:
        y, gate, weight = rest
        shape = check.shape(y, check.min_rank(x, 1).dims)
        check.at_least("the last size", shape[-1], 1, at=[At(x, x.ndim - 1)])
        width = check.shape(gate, (*shape[:-1], 1 if weight is None else None))[-1]
        shape_if_given(check, weight, width, 1)
        return shape


class DecayAndRate(Primitive):
    """`scale * softplus(decay + bias)` and `sigmoid(rate)`, with a bias and a scale for each head."""

    signature = (*required("decay", "bias", "scale"), *optional("rate"))

    def infer_type(self, check: CheckAndConvert, decay: AbstractTensor, *_: Given) -> tuple[DType, ...]:
        return decay.dtype, decay.dtype

    def infer_shape(self, check: CheckAndConvert, decay: AbstractTensor, *rest: Any) -> tuple[Shape, ...]:
        bias, scale, rate = rest
        shape = check.min_rank(decay, 1)
        heads = check.at_least("the number of heads", shape[-1], 1, at=[At(decay, decay.ndim - 1)])
        for vector in (bias, scale):
            needs = "{} to have an element for each of {} heads", check.name_of(vector), heads
            check.require(eq(vector.shape.size, heads), "element-count", *needs, got=vector.shape.size, at=[At(vector)])
        shape_if_given(check, rate, *shape)
        return shape, shape
