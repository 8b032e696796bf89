"""Normalizations. Those that PyTorch writes in Python are entered, since their tests of sizes would be branches."""

from __future__ import annotations

import math
from typing import Any, cast

import torch

from .... import ops
from ....abstract import AbstractTensor, dtypes
from ....checks import CheckAndConvert, make_error
from ....eager.rearranging import axis_in
from ....ops.narrowing import no_rule, of_shape
from ....primitives.core.instances import shared
from ....primitives.nn.normalization import BatchNormalization, GroupNormalization
from ...tensor import TracedTensor
from ..demands import demands, is_empty, is_refused
from ..kinds import their_dtype
from ..promotion import number_of
from ..requiring import require
from ..strides import Layout
from ..table import stands_for

_HALVES = (dtypes.float16, dtypes.bfloat16)
Parameter = TracedTensor | None


@demands
def _mixed(check: CheckAndConvert, input: AbstractTensor, parameter: AbstractTensor) -> None:
    check.same_dtype((input, parameter))


def _require_dtypes(subject: str, input: TracedTensor, *parameters: Parameter) -> None:
    """The parameters have the input's dtype, or they are all float32 and the input has half of that."""
    given = [each for each in parameters if each is not None]
    if input.dtype in _HALVES and all(each.dtype is dtypes.float32 for each in given):
        return
    odd = next((each for each in given if each.dtype is not input.dtype), None)
    if odd is not None and input.dtype in dtypes.FLOATS:
        _mixed(subject, input, odd)


def _require_values(subject: str, x: TracedTensor, count: Any, needs: str) -> None:
    require(subject, x, "count != 1", f"more than 1 {needs}", count=count)


def _with_channels(subject: str, x: TracedTensor) -> TracedTensor:
    if x.ndim < 2:
        raise make_error("rank-mismatch", f"{subject} needs a batch and channels, but got {x.abstract}")
    return x


def _move(running: Parameter, statistic: Any, momentum: Any) -> None:
    if running is not None and not running.type.recorder.has_errors:
        running.replace(running * (1 - momentum) + statistic.astype(running.dtype) * momentum)


@stands_for("F.batch_norm", layout=Layout.MEMORY_FORMAT)
def batch_norm(
    input: TracedTensor,
    running_mean: Parameter,
    running_var: Parameter,
    weight: Parameter = None,
    bias: Parameter = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Any:
    x = _with_channels("batch_norm", input)
    count = math.prod((x.shape[0], *x.shape[2:])) if training else 0
    if training:
        _require_values("batch_norm", x, count, "value for each channel in training")
    if eps < 0 or (training and eps == 0):
        raise no_rule("`batch_norm` with an `eps` that is not positive")
    if is_empty(x):
        return x.copy()
    if (running_mean is None) != (running_var is None) or (running_mean is None and not training):
        raise make_error("arity", "batch_norm needs both `running_mean` and `running_var`, or in training neither")
    _require_dtypes("batch_norm", x, running_mean, running_var, weight, bias)
    given = zip((weight, bias, running_mean, running_var), (1, 0, 0, 1), strict=True)
    parameters = [ops.full(x.shape[1:2], fill, dtype=x.dtype) if each is None else each for each, fill in given]
    if not training:
        return shared(_batch_norm, eps, False)(x, *parameters)
    result, _, _, mean, variance = shared(_batch_norm, eps, True)(x, *parameters)
    _move(running_mean, mean, momentum)
    _move(running_var, _unbiased(variance, count), momentum)
    return result


def _batch_norm(eps: float, training: bool) -> BatchNormalization:
    return BatchNormalization(epsilon=float(eps), training=training)


def _unbiased(variance: Any, count: Any) -> Any:
    return variance + variance / (count - 1)


@stands_for("F.instance_norm", layout=Layout.CONTIGUOUS)
def instance_norm(
    input: TracedTensor,
    running_mean: Parameter = None,
    running_var: Parameter = None,
    weight: Parameter = None,
    bias: Parameter = None,
    use_input_stats: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Any:
    if not use_input_stats:
        return batch_norm(input, running_mean, running_var, weight, bias, eps=eps)
    x = _with_channels("instance_norm", input)
    count = math.prod(x.shape[2:])
    _require_values("instance_norm", x, count, "element in each channel")
    if x.ndim == 2:
        return x.copy()
    if is_empty(x):
        raise no_rule("`instance_norm` of an empty tensor")
    _require_dtypes("instance_norm", x, weight, bias)
    result = shared(_group_norm, None, eps)(x, weight, bias)
    if running_mean is not None and running_var is not None:
        axes = tuple(range(2, x.ndim))
        for running, statistic in (running_mean, x.mean(axes)), (running_var, _unbiased(x.var(axes), count)):
            _move(running, of_shape("instance_norm", statistic.mean(0), running.shape), momentum)
    return result


def _group_norm(groups: int | None, eps: float) -> GroupNormalization:
    return GroupNormalization(groups=groups, epsilon=float(eps))


@stands_for("torch.group_norm", layout=Layout.MEMORY_FORMAT)
def group_norm(
    input: TracedTensor,
    num_groups: int,
    weight: Parameter = None,
    bias: Parameter = None,
    eps: float = 1e-5,
    cudnn_enabled: bool = True,
) -> Any:
    _require_dtypes("group_norm", input, weight, bias)
    return shared(_group_norm, number_of(num_groups), eps)(input, weight, bias)


@stands_for("F.group_norm", layout=Layout.MEMORY_FORMAT)
def checked_group_norm(input: TracedTensor, num_groups: int, *args: Any, **keywords: Any) -> Any:
    batch, channels, *others = _with_channels("group_norm", input).shape
    result = group_norm(input, num_groups, *args, **keywords)
    _require_values("group_norm", input, math.prod((batch * channels // num_groups, *others)), "value for each group")
    return result


def _sizes(normalized_shape: Any) -> tuple[Any, ...]:
    return tuple(
        map(number_of, normalized_shape if isinstance(normalized_shape, tuple | list) else (normalized_shape,))
    )


@stands_for("F.layer_norm", "torch.layer_norm", layout=Layout.CONTIGUOUS)
def layer_norm(
    input: TracedTensor,
    normalized_shape: Any,
    weight: Parameter = None,
    bias: Parameter = None,
    eps: float = 1e-5,
    cudnn_enable: bool = True,
) -> Any:
    sizes = _sizes(normalized_shape)
    if any(type(size) is int and size == 0 for size in sizes):
        raise no_rule("`layer_norm` over no elements")
    _require_dtypes("layer_norm", input, weight, bias)
    return ops.layer_norm(cast(Any, input), sizes, cast(Any, weight), cast(Any, bias), float(eps))


@demands
def _ends_in(check: CheckAndConvert, input: AbstractTensor, sizes: AbstractTensor, weight: Any) -> None:
    check.dtype(input, dtypes.FLOATS)
    wanted = check.sizes(sizes)
    check.attribute(bool(wanted), "a `normalized_shape` with at least one size")
    check.shape(input, (*[None] * (len(check.min_rank(input, len(wanted))) - len(wanted)), *wanted))
    if weight is not None:
        check.shape(weight, wanted)


@stands_for("F.rms_norm", "torch.rms_norm", layout=Layout.PLAIN)
def rms_norm(input: TracedTensor, normalized_shape: Any, weight: Parameter = None, eps: float | None = None) -> Any:
    if input.dtype in dtypes.COMPLEX:
        raise no_rule("`rms_norm` of complex numbers")
    sizes = _sizes(normalized_shape)
    x = input
    if is_refused(_ends_in, "rms_norm", x, sizes, weight):
        return x.copy()
    axes, wide = tuple(range(x.ndim - len(sizes), x.ndim)), x.float() if x.dtype in _HALVES else x
    if eps is None:
        eps = torch.finfo(their_dtype(wide.dtype)).eps
    result = wide * (wide.square().mean(axes, True) + eps).rsqrt()
    return (result if weight is None else result * weight.astype(wide.dtype)).astype(x.dtype)


@stands_for("torch._weight_norm", layout=Layout.PLAIN)
def weight_norm(v: TracedTensor, g: TracedTensor, dim: int = 0) -> Any:
    norms = norm_except_dim(v, 2, dim)
    if not v.ndim or g.abstract != norms.abstract or v.dtype not in dtypes.FLOATS:
        raise no_rule("`weight_norm` with magnitudes of another shape or dtype than the norms")
    return v * (g / norms)


@stands_for("torch.norm_except_dim", layout=Layout.CONTIGUOUS)
def norm_except_dim(v: Any, pow: int = 2, dim: int = 0) -> Any:
    if dim == -1:
        return ops.vector_norm(v, pow)
    others = tuple(axis for axis in range(v.ndim) if axis != axis_in(dim, v.ndim))
    return ops.vector_norm(v, pow, others, True) if others else abs(v)
