"""Activation functions, and dropout. A coefficient may be any number: `nn.LeakyReLU(True)` has a slope of 1."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from .... import ops
from ....abstract import AbstractTensor, DType, dtypes
from ....checks import CheckAndConvert, make_error
from ....primitives.core.instances import shared
from ....primitives.nn import activation
from ...tensor import TracedTensor
from ..demands import demands, is_empty, is_refused
from ..promotion import accepted, number_of
from ..requiring import require
from ..strides import Layout
from ..table import stands_for

_elementwise = partial(stands_for, layout=Layout.LIKE_OPERANDS)
_SELU_LIMIT = activation.Selu().alpha * activation.Selu().gamma  # what alpha dropout puts in, negated


def _floats(subject: str, x: TracedTensor, allowed: frozenset[DType] = dtypes.FLOATS) -> Any:
    return accepted(subject, x, allowed)


def _plain(name: str, function: Callable[[Any], Any], allowed: frozenset[DType] = dtypes.FLOATS) -> None:
    _elementwise(name)(lambda input: function(_floats(name.rpartition(".")[2], input, allowed)))


_plain("relu", activation.Relu(), dtypes.REALS)
_plain("selu", activation.Selu())
_plain("nn.relu6", lambda x: ops.clamp(x, 0, 6), dtypes.REALS)
_plain("nn.silu", activation.Swish(), dtypes.FLOATS | dtypes.COMPLEX)
_plain("nn.mish", activation.Mish())
_plain("nn.hardswish", activation.HardSwish())
_plain("nn.hardsigmoid", activation.HardSigmoid())


@stands_for("nn.log_sigmoid", layout=Layout.CONTIGUOUS)
def log_sigmoid(input: TracedTensor) -> Any:
    return -activation.Softplus()(-_floats("logsigmoid", input))


@_elementwise("nn.gelu")
def gelu(input: TracedTensor, approximate: str = "none") -> Any:
    return shared(activation.Gelu, approximate)(_floats("gelu", input))


@_elementwise("nn.elu")
def elu(input: TracedTensor, alpha: float = 1.0) -> Any:
    return shared(activation.Elu, float(alpha))(_floats("elu", input))


@_elementwise("torch.celu")
def celu(input: TracedTensor, alpha: float = 1.0) -> Any:
    if alpha == 0:
        raise make_error("invalid-attribute", "celu needs an `alpha` other than 0")
    return shared(activation.Celu, float(alpha))(_floats("celu", input))


@_elementwise("nn.leaky_relu")
def leaky_relu(input: TracedTensor, negative_slope: float = 0.01) -> Any:
    return shared(activation.LeakyRelu, float(negative_slope))(_floats("leaky_relu", input))


@stands_for("torch.rrelu", layout=Layout.PLAIN)
def rrelu(input: TracedTensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False) -> Any:
    if lower > upper:
        raise make_error("invalid-attribute", f"rrelu needs `lower` up to `upper`, but got {lower} and {upper}")
    x = _floats("rrelu", input)
    if not training:
        return leaky_relu(x, (lower + upper) / 2)
    return activation.PRelu()(x, ops.rand_like(x) * (upper - lower) + lower)


@_elementwise("nn.hardtanh")
def hardtanh(input: TracedTensor, min_val: float = -1.0, max_val: float = 1.0) -> Any:
    x = _floats("hardtanh", input, dtypes.REALS)
    if x.dtype.is_integer:
        min_val, max_val = int(min_val), int(max_val)
    if x.dtype in dtypes.UNSIGNED and min(min_val, max_val) < 0:
        raise make_error("invalid-attribute", f"hardtanh needs limits of 0 or more for {x.dtype}")
    return ops.clamp(x, min_val, max_val)


@_elementwise("torch.threshold")
def threshold(input: TracedTensor, threshold: float, value: float) -> Any:
    x = _floats("threshold", input, dtypes.REALS)
    if x.dtype.is_integer:
        threshold, value = int(threshold), int(value)
    return x.masked_fill(x <= threshold, value)


@_elementwise("nn.softplus")
def softplus(input: TracedTensor, beta: float = 1.0, threshold: float = 20.0) -> Any:
    return ops.softplus(_floats("softplus", input), float(beta), float(threshold))


@_elementwise("hardshrink")
def hardshrink(input: TracedTensor, lambd: float = 0.5) -> Any:
    return shared(activation.Shrink, float(lambd))(_floats("hardshrink", input))


@_elementwise("nn.softshrink")
def softshrink(input: TracedTensor, lambd: float = 0.5) -> Any:
    if lambd < 0:
        raise make_error("invalid-attribute", f"softshrink needs a `lambd` of 0 or more, but got {lambd}")
    return shared(activation.Shrink, float(lambd), float(lambd))(_floats("softshrink", input))


@_elementwise("nn.glu")
def glu(input: TracedTensor, dim: int = -1) -> Any:
    first, gate = shared(ops.Split, dim, 2)(_floats("glu", input))
    return first * activation.Sigmoid()(gate)


@demands
def _slopes(check: CheckAndConvert, input: AbstractTensor, weight: AbstractTensor) -> None:
    check.dtype(input, dtypes.FLOATS)
    check.rank(weight, 0, 1)
    check.broadcast_to(weight, input.shape[1:2].with_rank(1))


@_elementwise("prelu")
def prelu(input: TracedTensor, weight: TracedTensor) -> Any:
    x = input
    if is_refused(_slopes, "prelu", x, weight):
        return x.copy()
    return activation.PRelu()(x, weight.reshape((weight.size, *[1] * (x.ndim - 2)) if x.ndim > 1 else ()))


def _dropout(input: TracedTensor, p: float, train: bool, *, by_channel: bool, keeps_moments: bool) -> Any:
    p = number_of(p)
    if not 0 <= p <= 1:
        raise make_error("invalid-attribute", f"dropout needs `p` to be from 0 to 1, but got {p}")
    if not train or p == 0 or is_empty(input):
        return input
    if p == 1:
        return input.new_zeros(input.shape)
    x = _floats("dropout", input)
    if not by_channel and not keeps_moments:
        return ops.dropout(x, p)
    if by_channel:
        require("dropout", x, "rank >= 2", "a batch and channels", "rank-mismatch", rank=x.ndim)
    shape = (*x.shape[:2], *[1] * (x.ndim - 2)) if by_channel else x.shape
    kept = (ops.rand(shape) >= p).astype(x.dtype)
    if not keeps_moments:
        return x * kept / (1 - p)
    return (x * kept + (kept - 1 + p) * _SELU_LIMIT) * ((_SELU_LIMIT**2 * p + 1) * (1 - p)) ** -0.5


for _name in ("dropout", "feature_dropout", "alpha_dropout", "feature_alpha_dropout"):
    _elementwise(f"torch.{_name}")(partial(_dropout, by_channel="feature" in _name, keeps_moments="alpha" in _name))
