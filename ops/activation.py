"""Activation functions."""

from __future__ import annotations

from typing import Any

import attrs

from ..abstract import AbstractTensor, Shape, dtypes
from ..abstract.dtypes import BOOL, COMPLEX, FLOATS, REALS, SIGNED
from ..checks import CheckAndConvert, is_number, one_of
from ..primitives import activation as general
from ..primitives.base import Adapter, Operand, dtype_of
from ..primitives.casting import Convert
from ..primitives.elementwise import Clip
from ..primitives.instances import shared
from ..primitives.layout import Reshape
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

    __slots__ = ()
    signature = (Operand("x", REALS | BOOL),)


class ReLU6(SameDType):
    """`clip(x, 0, 6)`."""

    __slots__ = ()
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
    __slots__ = ()
    signature = _FLOATS


@attrs.frozen
class Elu(_AnyElu):
    """`x` where it is positive, else `exp(x) - 1`. For another `alpha` than 1, call `elu`."""

    alpha: float = attrs.field(default=1.0, validator=[is_number, one_of(1.0)])


class SeLU(general.Selu):
    """Elu, scaled to keep a mean of 0 and a variance of 1."""

    __slots__ = ()
    signature = (Operand("x", FLOATS | {dtypes.int8, dtypes.int32}),)


@attrs.frozen
class GeLU(general.Gelu):
    """`x` times the normal distribution function of `x`, by default approximated with tanh."""

    approximate: str = attrs.field(default="tanh", validator=one_of("none", "tanh"))

    signature = _FLOATS


class Sigmoid(general.Sigmoid):
    """`1 / (1 + exp(-x))`."""

    __slots__ = ()
    signature = (Operand("x", FLOATS | COMPLEX),)


class SiLU(general.Swish):
    """`x * sigmoid(x)`."""

    __slots__ = ()
    signature = Sigmoid.signature


class HSigmoid(general.HardSigmoid):
    """`clip(x / 6 + 1 / 2, 0, 1)`."""

    __slots__ = ()
    signature = _SIGNED_OR_FLOATS


class HSwish(general.HardSwish):
    """`x * clip(x / 6 + 1 / 2, 0, 1)`."""

    __slots__ = ()
    signature = _SIGNED_OR_FLOATS


class Mish(general.Mish):
    """`x * tanh(softplus(x))`."""

    __slots__ = ()
    signature = _FLOATS


class Softplus(general.Softplus):
    """`log(1 + exp(x))`."""

    __slots__ = ()
    signature = _FLOATS


class Softsign(general.Softsign):
    """`x / (1 + abs(x))`."""

    __slots__ = ()
    signature = _FLOATS


class Erf(general.Erf):
    """The Gauss error function."""

    __slots__ = ()
    signature = _FLOATS


class Erfc(general.Erfc):
    """`1 - erf(x)`, without the cancellation for large `x`."""

    __slots__ = ()
    signature = _FLOATS


class _LeakyReLU(general.LeakyRelu):
    __slots__ = ()
    signature = _FLOATS


class _CeLU(general.Celu):
    __slots__ = ()
    signature = _FLOATS


relu, relu6, prelu, selu, sigmoid, silu = ReLU(), ReLU6(), PReLU(), SeLU(), Sigmoid(), SiLU()
hardsigmoid, hardswish, mish, softsign, erf, erfc = HSigmoid(), HSwish(), Mish(), Softsign(), Erf(), Erfc()


def gelu(input: Any, approximate: str = "none") -> Any:
    """`input` times its normal distribution function: exact, or approximated with "tanh"."""
    return shared(GeLU, approximate)(input)


def elu(input: Any, alpha: float = 1.0) -> Any:
    """`input` where it is positive, else `alpha * (exp(input) - 1)`."""
    return shared(_AnyElu, alpha)(input)


def celu(input: Any, alpha: float = 1.0) -> Any:
    """`input` where it is positive, else `alpha * (exp(input / alpha) - 1)`."""
    return shared(_CeLU, alpha)(input)


def leaky_relu(input: Any, alpha: float = 0.2) -> Any:
    """`input` where it is positive, else `alpha * input`."""
    return shared(_LeakyReLU, alpha)(input)


def softplus(input: Any, beta: float = 1, threshold: float = 20) -> Any:
    """`log(1 + exp(beta * input)) / beta`, or just `input` where `beta * input` exceeds `threshold`."""
    scaled = mul(input, beta)
    return select(greater(scaled, threshold), input, shared(Softplus)(scaled) / beta)
