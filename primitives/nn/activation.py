"""Activation functions."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, DType, Shape, all_of, eq
from ...checks import At, CheckAndConvert, is_number, one_of
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..math.elementwise import Broadcasting, Unary


class Relu(Unary):
    """`max(x, 0)`."""


class Sigmoid(Unary):
    """`1 / (1 + exp(-x))`."""


class HardSwish(Unary):
    """`x * clip(x / 6 + 1 / 2, 0, 1)`."""


class Softplus(Unary):
    """`log(1 + exp(x))`."""


class Softsign(Unary):
    """`x / (1 + abs(x))`."""


class Mish(Unary):
    """`x * tanh(softplus(x))`."""


class Erf(Unary):
    """The Gauss error function."""


class Erfc(Unary):
    """`1 - erf(x)`, without the cancellation for large `x`."""


@attrs.frozen
class Parametric(Unary):
    """An activation with one coefficient."""

    alpha: float = attrs.field(default=1.0, validator=is_number)


class LeakyRelu(Parametric):
    """`x` where it is positive, else `alpha * x`."""


class ThresholdedRelu(Parametric):
    """`x` where it exceeds `alpha`, else 0."""


class Elu(Parametric):
    """`x` where it is positive, else `alpha * (exp(x) - 1)`."""


class Celu(Parametric):
    """`max(x, 0) + min(alpha * (exp(x / alpha) - 1), 0)`."""


class Swish(Parametric):
    """`x * sigmoid(alpha * x)`."""


@attrs.frozen
class Selu(Unary):
    """`gamma * elu(x, alpha)`. The defaults keep a mean of 0 and a variance of 1."""

    alpha: float = attrs.field(default=1.6732632423543772, validator=is_number)
    gamma: float = attrs.field(default=1.0507009873554805, validator=is_number)


@attrs.frozen
class HardSigmoid(Unary):
    """`clip(alpha * x + beta, 0, 1)`."""

    alpha: float = attrs.field(default=1 / 6, validator=is_number)
    beta: float = attrs.field(default=0.5, validator=is_number)


@attrs.frozen
class Shrink(Unary):
    """0 within `threshold` of 0, and elsewhere `x` moved towards 0 by `bias`."""

    threshold: float = attrs.field(default=0.5, validator=is_number)
    bias: float = attrs.field(default=0.0, validator=is_number)


@attrs.frozen
class Gelu(Unary):
    """`x` times the normal distribution function of `x`, exact or approximated with tanh."""

    approximate: str = attrs.field(default="none", validator=one_of("none", "tanh"))


class PRelu(Broadcasting):
    """`x` where it is positive, else `slope * x`. The slope is meant to broadcast to `x`."""

    signature = (Operand("x"), Operand("slope"))

    def infer_shape(self, check: CheckAndConvert, *operands: AbstractTensor) -> Shape:
        x, slope = operands
        shape = check.broadcast(x, slope)
        if check.failed:
            return x.shape
        if len(shape) > x.ndim or check.decide(all_of(*map(eq, shape, x.shape))) is False:
            check.report("nonstandard", f"{check.subject} has a slope that enlarges its input", [At(x), At(slope)])
        return shape


@attrs.frozen
class Gated(Primitive):
    """`activation(gate) * x`, for two tensors of one shape."""

    activation: Unary

    signature = (Operand("gate"), Operand("x"))

    def infer_type(self, check: CheckAndConvert, gate: AbstractTensor, x: AbstractTensor) -> DType:
        return check.same_dtype((gate, x))

    def infer_shape(self, check: CheckAndConvert, gate: AbstractTensor, x: AbstractTensor) -> Shape:
        return check.same_shape((gate, x))
