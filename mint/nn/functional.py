"""The functions behind the layers. Those with a window also take an input without a batch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ... import ops
from ...abstract.dtypes import DTypeLike
from ...checks import make_error
from ...eager import Tensor
from ...eager.functions import converted
from ...eager.naming import name_functions as _name_functions
from ...eager.repeats import repeat_functions as _repeat_functions
from ...nn.layout import require_floats
from ...nn.losses import L1Loss, MSELoss
from ...ops import (
    adaptive_avg_pool2d,
    adaptive_avg_pool3d,
    adaptive_max_pool2d,
    cross_entropy,
    grid_sample,
    group_norm,
    hardshrink,
    layer_norm,
    pixel_shuffle,
    softplus,
    softshrink,
    tanh,
    windows,
)
from ...ops.annotations import Integers, TensorLike, Value
from ...ops.narrowing import as_tensor, no_rule, of_rank
from ...ops.patches import adaptive_pool
from ...ops.windows import Sizes
from ...primitives.nn.convolution import Conv
from ...primitives.nn.pooling import MaxPoolWithIndices, Pool
from ..arrays import flatten
from ..mathematics import sigmoid

__all__ = [
    "adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_avg_pool3d", "adaptive_max_pool2d", "avg_pool1d",
    "avg_pool2d", "avg_pool3d", "batch_norm", "binary_cross_entropy", "binary_cross_entropy_with_logits", "conv1d",
    "conv2d", "conv3d", "conv_transpose2d", "cross_entropy", "dropout", "dropout2d", "elu", "embedding", "flatten",
    "fold", "gelu", "glu", "grid_sample", "group_norm", "hardshrink", "hardsigmoid", "hardswish", "hardtanh",
    "interpolate", "kl_div", "l1_loss", "layer_norm", "leaky_relu", "linear", "log_softmax", "logsigmoid", "max_pool2d",
    "mish", "mse_loss", "nll_loss", "normalize", "one_hot", "pad", "pixel_shuffle", "prelu", "relu", "relu6", "selu",
    "sigmoid", "silu", "smooth_l1_loss", "softmax", "softplus", "softshrink", "tanh", "threshold", "unfold",
]  # fmt: skip


def _result(input: TensorLike, result: Tensor, inplace: bool) -> Tensor:
    if not inplace:
        return result
    x = as_tensor("an in-place function", input)
    x[...] = result
    return x


# Activations


def relu(input: TensorLike, inplace: bool = False) -> Tensor:
    return _result(input, ops.relu(input), inplace)


def relu6(input: TensorLike, inplace: bool = False) -> Tensor:
    return _result(input, ops.relu6(input), inplace)


def silu(input: TensorLike, inplace: bool = False) -> Tensor:
    return _result(input, ops.silu(input), inplace)


def elu(input: TensorLike, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    return _result(input, ops.elu(input, alpha), inplace)


def hardtanh(input: TensorLike, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    return _result(input, ops.hardtanh(input, min_val, max_val), inplace)


def threshold(input: TensorLike, threshold: float, value: float, inplace: bool = False) -> Tensor:
    return _result(input, ops.threshold(input, threshold, value), inplace)


def leaky_relu(input: TensorLike, negative_slope: float = 0.01) -> Tensor:
    return ops.leaky_relu(input, negative_slope)


def prelu(input: TensorLike, weight: TensorLike) -> Tensor:
    return ops.prelu(input, weight)


def gelu(input: TensorLike, *, approximate: str = "none") -> Tensor:
    return ops.gelu(input, approximate)


def selu(input: TensorLike) -> Tensor:
    return ops.selu(input)


def mish(input: TensorLike) -> Tensor:
    return ops.mish(input)


def hardsigmoid(input: TensorLike) -> Tensor:
    return ops.hardsigmoid(input)


def hardswish(input: TensorLike) -> Tensor:
    return ops.hardswish(input)


def logsigmoid(input: TensorLike) -> Tensor:
    return ops.logsigmoid(input)


def glu(input: TensorLike, dim: int = -1) -> Tensor:
    return ops.glu(input, dim)


def softmax(input: TensorLike, dim: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    return ops.softmax(input, -1 if dim is None else dim, dtype=dtype)


def log_softmax(input: TensorLike, dim: int | None = None, *, dtype: DTypeLike | None = None) -> Tensor:
    return ops.log_softmax(converted(input, dtype), -1 if dim is None else dim)


def dropout(input: TensorLike, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    return _result(input, ops.dropout(input, p, training), inplace and training)


def dropout2d(input: TensorLike, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    dropped = ops.dropout1d(input, p, training) if input.ndim == 3 else ops.dropout2d(input, p, training)
    return _result(input, dropped, inplace and training)


# Weights


def linear(input: TensorLike, weight: TensorLike, bias: TensorLike | None = None) -> Tensor:
    return ops.dense(input, weight, bias)


def embedding(
    input: TensorLike,
    weight: TensorLike,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
) -> Tensor:
    """The rows of `weight` at the ids in `input`. `padding_idx` bears only on gradients."""
    if max_norm is not None:
        raise no_rule("embedding with `max_norm`, which changes the weights")
    return ops.gather(of_rank("embedding", weight, 2), input, 0)


def one_hot(tensor: TensorLike, num_classes: int = -1) -> Tensor:
    """By default there are as many classes as the greatest id needs."""
    x = as_tensor("one_hot", tensor)
    return ops.one_hot(x, x.max() + 1 if num_classes == -1 else num_classes)


def batch_norm(
    input: TensorLike,
    running_mean: TensorLike | None,
    running_var: TensorLike | None,
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """The running statistics stay unchanged."""
    x = of_rank("batch_norm", input, 2, 3, 4, 5)
    if not training and (running_mean is None or running_var is None):
        raise make_error("arity", "batch_norm needs `running_mean` and `running_var` outside training")
    given = zip((running_mean, running_var, weight, bias), (0, 1, 1, 0), strict=True)
    mean, variance, scale, shift = (
        ops.full(x.shape[1:2], default, dtype=x.dtype) if each is None else each for each, default in given
    )
    return ops.batch_norm(x, mean, variance, scale, shift, training, momentum, eps)


def normalize(input: TensorLike, p: float = 2.0, dim: int = 1, eps: float = 1e-12) -> Tensor:
    return ops.div(input, ops.maximum(ops.vector_norm(input, p, dim, True), eps))


# Windows


def _batched(subject: str, input: TensorLike, axes: int, call: Callable[[Tensor], Any]) -> Any:
    """`call` takes a batch, which the input may lack."""
    x = of_rank(subject, input, axes + 1, axes + 2)
    if x.ndim == axes + 2:
        return call(x)
    result = call(x[None])
    return tuple(each[0] for each in result) if isinstance(result, tuple) else result[0]


def _convolution(axes: int) -> _Convolving:
    name = f"conv{axes}d"

    def convolve(
        input: TensorLike,
        weight: TensorLike,
        bias: TensorLike | None = None,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
    ) -> Tensor:
        """`padding` is a size, one for each axis, "valid" or "same"."""
        strides, dilations = (
            windows.per_axis(name, "stride", stride, axes),
            windows.per_axis(name, "dilation", dilation, axes),
        )
        if padding == "same" and max(strides) > 1:
            raise make_error("invalid-attribute", f"{name} needs a stride of 1 for `padding` 'same', but got {stride}")
        sides = (
            windows.padding(name, padding, 0, axes)
            if isinstance(padding, str)
            else windows.padding(name, "pad", padding, axes)
        )
        primitive = Conv(strides=strides, dilations=dilations, group=groups, **sides)
        result: Tensor = _batched(name, input, axes, lambda x: primitive(x, weight, bias))
        return result

    convolve.__name__ = convolve.__qualname__ = name
    return convolve


class _Convolving(Protocol):
    def __call__(
        self,
        input: TensorLike,
        weight: TensorLike,
        bias: TensorLike | None = ...,
        stride: Sizes = ...,
        padding: Sizes | str = ...,
        dilation: Sizes = ...,
        groups: int = ...,
    ) -> Tensor: ...


conv1d, conv2d, conv3d = map(_convolution, (1, 2, 3))


def conv_transpose2d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Tensor:
    options = stride, padding, output_padding, groups, dilation
    result: Tensor = _batched("conv_transpose2d", input, 2, lambda x: ops.conv_transpose2d(x, weight, bias, *options))
    return result


def _window(name: str, axes: int, kernel_size: Sizes, stride: Sizes | None, padding: Sizes) -> dict[str, Any]:
    sizes, pads = (
        windows.per_axis(name, "kernel_size", kernel_size, axes),
        windows.per_axis(name, "padding", padding, axes, 0),
    )
    if any(2 * pad > size for pad, size in zip(pads, sizes, strict=True)):
        raise make_error("invalid-attribute", f"{name} needs a `padding` of at most half the window, but got {padding}")
    strides = sizes if stride is None else windows.per_axis(name, "stride", stride, axes)
    return {"kernel_shape": sizes, "strides": strides, "pads": pads * 2}


def max_pool2d(
    input: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    window = _window("max_pool2d", 2, kernel_size, stride, padding)
    window |= {"dilations": windows.per_axis("max_pool2d", "dilation", dilation, 2), "ceil_mode": ceil_mode}
    primitive = MaxPoolWithIndices(**window, per_plane=True) if return_indices else Pool(**window, reduction="max")
    result: Tensor | tuple[Tensor, Tensor] = _batched("max_pool2d", input, 2, primitive)
    return result


class _Averaging(Protocol):
    def __call__(
        self,
        input: TensorLike,
        kernel_size: Sizes,
        stride: Sizes | None = ...,
        padding: Sizes = ...,
        ceil_mode: bool = ...,
        count_include_pad: bool = ...,
        divisor_override: int | None = ...,
    ) -> Tensor: ...


def _averaging(axes: int) -> _Averaging:
    name = f"avg_pool{axes}d"

    def average(
        input: TensorLike,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Tensor:
        """By default the stride is the window's size."""
        window = _window(name, axes, kernel_size, stride, padding)
        window |= {"ceil_mode": ceil_mode, "count_padding": count_include_pad, "divisor": divisor_override or 0}
        result: Tensor = _batched(name, input, axes, Pool(**window, reduction="mean"))
        return result

    average.__name__ = average.__qualname__ = name
    return average


avg_pool1d, avg_pool2d, avg_pool3d = map(_averaging, (1, 2, 3))


def adaptive_avg_pool1d(input: TensorLike, output_size: int | Sequence[int]) -> Tensor:
    return adaptive_pool("mean", of_rank("adaptive_avg_pool1d", input, 2, 3), output_size, 1)


def unfold(input: TensorLike, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1) -> Tensor:
    return ops.unfold(input, kernel_size, dilation, padding, stride)


def fold(
    input: TensorLike,
    output_size: Sizes,
    kernel_size: Sizes,
    dilation: Sizes = 1,
    padding: Sizes = 0,
    stride: Sizes = 1,
) -> Tensor:
    sizes = windows.per_axis("fold", "output_size", output_size, 2)
    result: Tensor = _batched("fold", input, 1, lambda x: ops.fold(x, sizes, kernel_size, dilation, padding, stride))
    return result


def pad(input: TensorLike, pad: Integers, mode: str = "constant", value: Value | None = None) -> Tensor:
    """A mode other than "constant" pads every axis but the batch and the channels."""
    if mode != "constant":
        of_rank(f"pad in mode {mode!r}", input, len(pad) // 2 + 1, len(pad) // 2 + 2)
    return ops.pad(input, pad, mode, value if mode == "constant" or value else None)


def interpolate(
    input: TensorLike,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
) -> Tensor:
    if scale_factor is not None:
        require_floats(scale_factor)
    x = of_rank("interpolate", input, 3, 4, 5)
    return ops.interpolate(x, size, scale_factor, mode, align_corners, recompute_scale_factor)


# Losses


def mse_loss(input: TensorLike, target: TensorLike, reduction: str = "mean") -> Tensor:
    """The operands are broadcast together."""
    return MSELoss(reduction).construct(as_tensor("mse_loss", input), as_tensor("mse_loss", target))


def l1_loss(input: TensorLike, target: TensorLike, reduction: str = "mean") -> Tensor:
    """The operands are broadcast together."""
    return L1Loss(reduction).construct(as_tensor("l1_loss", input), as_tensor("l1_loss", target))


def smooth_l1_loss(input: TensorLike, target: TensorLike, reduction: str = "mean", beta: float = 1.0) -> Tensor:
    return ops.smooth_l1_loss(input, target, beta, reduction)


def nll_loss(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
) -> Tensor:
    return ops.nll_loss(input, target, weight, ignore_index, reduction)


def kl_div(input: TensorLike, target: TensorLike, reduction: str = "mean", log_target: bool = False) -> Tensor:
    return ops.kl_div(input, ops.exp(target) if log_target else target, reduction)


def binary_cross_entropy(
    input: TensorLike, target: TensorLike, weight: TensorLike | None = None, reduction: str = "mean"
) -> Tensor:
    return ops.binary_cross_entropy(input, target, weight, reduction)


def binary_cross_entropy_with_logits(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    reduction: str = "mean",
    pos_weight: TensorLike | None = None,
) -> Tensor:
    return ops.binary_cross_entropy_with_logits(input, target, weight, pos_weight, reduction)


_repeat_functions(__name__)
_name_functions(__name__)
