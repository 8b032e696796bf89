"""Activation functions."""

from __future__ import annotations

from typing import Any, Protocol

import attrs

from ..abstract import AbstractTensor, Shape, dtypes
from ..abstract.dtypes import BOOL, COMPLEX, FLOATS, REALS, SIGNED
from ..checks import CheckAndConvert, is_number, one_of
from ..eager import Tensor
from ..primitives.array.layout import Reshape
from ..primitives.core.instances import shared
from ..primitives.core.primitive import Adapter, dtype_of
from ..primitives.core.signature import Operand
from ..primitives.math.casting import Convert
from ..primitives.math.elementwise import Clip
from ..primitives.nn import activation as general
from .annotations import Inferring, OfOneTensor, TensorLike
from .elementwise import greater, mul, select
from .narrowing import SameDType

__all__ = [
    "Elu", "Erf", "Erfc", "GeLU", "HSigmoid", "HSwish", "Mish", "PReLU", "ReLU", "ReLU6", "SeLU", "SiLU", "Sigmoid",
    "Softplus", "Softsign", "celu", "elu", "erf", "erfc", "gelu", "hardsigmoid", "hardswish", "leaky_relu", "mish",
    "prelu", "relu", "relu6", "selu", "sigmoid", "silu", "softplus", "softsign",
]  # fmt: skip

_FLOATS = (Operand("x", FLOATS),)
_SIGNED_OR_FLOATS = (Operand("x", FLOATS | SIGNED),)
_NARROW_FLOATS = FLOATS - {dtypes.float64}


class ReLU(general.Relu):
    """`max(x, 0)`."""

    signature = (Operand("x", REALS | BOOL),)


class ReLU6(SameDType):
    """`clip(x, 0, 6)`."""

    signature = (Operand("x", _NARROW_FLOATS),)

    def body(self, x: Any) -> Any:
        return Clip()(x, 0, 6)


@attrs.frozen
class PReLU(Adapter):
    """`x` where it is positive, else `weight * x`, with one weight or one for each channel on axis 1."""

    signature = (Operand("x", _NARROW_FLOATS), Operand("weight", _NARROW_FLOATS))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, weight: AbstractTensor) -> Shape:
        check.shape(weight, (None,))
        check.broadcast_to(weight, x.shape[1:2] if x.ndim > 1 else Shape((1,)))
        return x.shape

    def body(self, x: Any, weight: Any) -> Any:
        weight = Convert(dtype_of(x))(weight)
        return general.PRelu()(x, Reshape()(weight, (len(weight), *[1] * (x.ndim - 2)) if x.ndim > 1 else ()))


class _AnyElu(general.Elu):
    signature = _FLOATS


@attrs.frozen
class Elu(_AnyElu):
    """`x` where it is positive, else `exp(x) - 1`. For another `alpha` than 1, call `elu`."""

    alpha: float = attrs.field(default=1.0, validator=[is_number, one_of(1.0)])


class SeLU(general.Selu):
    """Elu, scaled to keep a mean of 0 and a variance of 1."""

    signature = (Operand("x", FLOATS | {dtypes.int8, dtypes.int32}),)


@attrs.frozen
class GeLU(general.Gelu):
    """`x` times the normal distribution function of `x`, by default approximated with tanh."""

    approximate: str = attrs.field(default="tanh", validator=one_of("none", "tanh"))

    signature = _FLOATS


class Sigmoid(general.Sigmoid):
    """`1 / (1 + exp(-x))`."""

    signature = (Operand("x", FLOATS | COMPLEX),)


class SiLU(general.Swish):
    """`x * sigmoid(x)`."""

    signature = Sigmoid.signature


class HSigmoid(general.HardSigmoid):
    """`clip(x / 6 + 1 / 2, 0, 1)`."""

    signature = _SIGNED_OR_FLOATS


class HSwish(general.HardSwish):
    """`x * clip(x / 6 + 1 / 2, 0, 1)`."""

    signature = _SIGNED_OR_FLOATS


class Mish(general.Mish):
    """`x * tanh(softplus(x))`."""

    signature = _FLOATS


class Softplus(general.Softplus):
    """`log(1 + exp(x))`."""

    signature = _FLOATS


class Softsign(general.Softsign):
    """`x / (1 + abs(x))`."""

    signature = _FLOATS


class Erf(general.Erf):
    """The Gauss error function."""

    signature = _FLOATS


class Erfc(general.Erfc):
    """`1 - erf(x)`, without the cancellation for large `x`."""

    signature = _FLOATS


class _LeakyReLU(general.LeakyRelu):
    signature = _FLOATS


class _CeLU(general.Celu):
    signature = _FLOATS


class _PReLUCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, weight: TensorLike) -> Tensor: ...


relu: OfOneTensor = ReLU()
relu6: OfOneTensor = ReLU6()
selu: OfOneTensor = SeLU()
sigmoid: OfOneTensor = Sigmoid()
silu: OfOneTensor = SiLU()
hardsigmoid: OfOneTensor = HSigmoid()
hardswish: OfOneTensor = HSwish()
mish: OfOneTensor = Mish()
softsign: OfOneTensor = Softsign()
erf: OfOneTensor = Erf()
erfc: OfOneTensor = Erfc()
prelu: _PReLUCall = PReLU()


def gelu(input: TensorLike, approximate: str = "none") -> Tensor:
    """`input` times its normal distribution function: exact, or approximated with "tanh"."""
    return shared(GeLU, approximate)(input)


def elu(input: TensorLike, alpha: float = 1.0) -> Tensor:
    """`input` where it is positive, else `alpha * (exp(input) - 1)`."""
    return shared(_AnyElu, alpha)(input)


def celu(input: TensorLike, alpha: float = 1.0) -> Tensor:
    """`input` where it is positive, else `alpha * (exp(input / alpha) - 1)`."""
    return shared(_CeLU, alpha)(input)


def leaky_relu(input: TensorLike, alpha: float = 0.2) -> Tensor:
    """`input` where it is positive, else `alpha * input`."""
    return shared(_LeakyReLU, alpha)(input)


def softplus(input: TensorLike, beta: float = 1, threshold: float = 20) -> Tensor:
    """`log(1 + exp(beta * input)) / beta`, or just `input` where `beta * input` exceeds `threshold`."""
    scaled = mul(input, beta)
    return select(greater(scaled, threshold), input, shared(Softplus)(scaled) / beta)
