"""Pooling, and its inverse."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from .... import ops
from ....abstract import AbstractTensor, dtypes, product
from ....checks import AbortRule, At, CheckAndConvert, make_error
from ....ops.narrowing import no_rule
from ....primitives.core.instances import shared
from ....primitives.nn import pooling
from ....primitives.propagation.ranges import require_between
from ...tensor import TracedTensor
from ..demands import demands, on_batch, only_floats, per_axis
from ..promotion import number_of
from ..strides import Layout
from ..table import stands_for


@demands
def _planes(check: CheckAndConvert, input: AbstractTensor, *, axes: int, needs_channels: bool) -> None:
    shape = check.rank(input, axes + 1, axes + 2)
    if needs_channels:
        channels = input.ndim - axes - 1
        check.at_least("the number of channels", shape[channels], 1, at=[At(input, channels)])


def _window(name: str, axes: int, kernel_size: Any, stride: Any, padding: Any, ceil_mode: bool) -> dict[str, Any]:
    sizes, pads = per_axis(name, "kernel_size", kernel_size, axes), per_axis(name, "padding", padding, axes)
    if any(pad and 2 * pad > size for pad, size in zip(pads, sizes, strict=True)):
        raise make_error("invalid-attribute", f"{name} needs a `padding` of at most half the window, but got {padding}")
    is_default = stride is None or (isinstance(stride, tuple | list) and not stride)
    strides = sizes if is_default else per_axis(name, "stride", stride, axes)
    return {"kernel_shape": sizes, "strides": strides, "pads": pads * 2, "ceil_mode": ceil_mode}


def _pooled(name: str, axes: int, input: TracedTensor, primitive: Any) -> Any:
    only_floats(name, input)
    return on_batch(_planes(name, input, axes, True), axes + 2, primitive)


def max_pool(
    axes: int,
    with_indices: bool,
    input: TracedTensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
) -> Any:
    name = f"max_pool{axes}d"
    window = _window(name, axes, kernel_size, stride, padding, ceil_mode)
    window["dilations"] = per_axis(name, "dilation", dilation, axes)
    if with_indices:
        return _pooled(name, axes, input, pooling.MaxPoolWithIndices(**window, per_plane=True))
    return _pooled(name, axes, input, pooling.Pool(**window, reduction="max"))


@demands
def _holds_window(check: CheckAndConvert, input: AbstractTensor, sizes: AbstractTensor) -> None:
    """Over three axes, an average's window must fit without the padding."""
    for axis, size in enumerate(check.sizes(sizes), start=len(check.rank(input, 4, 5)) - 3):
        what, at = f"the size on axis {axis}", [At(input, axis)]
        check.at_least(what, input.shape[axis], size, code="window-too-large", at=at)
    if check.failed:
        raise AbortRule


def avg_pool(
    axes: int,
    input: TracedTensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Any:
    name = f"avg_pool{axes}d"
    if divisor_override is not None and divisor_override < 1:
        raise no_rule(f"`{name}` with a divisor below 1")
    window = _window(name, axes, kernel_size, stride, padding, ceil_mode)
    if axes == 3:
        if input.dtype in (dtypes.float16, dtypes.bfloat16):
            raise no_rule(f"`{name}` on {input.dtype}, which only some devices have")
        input = _holds_window(name, input, window["kernel_shape"])
    primitive = pooling.Pool(**window, reduction="mean", count_padding=count_include_pad, divisor=divisor_override or 0)
    return _pooled(name, axes, input, primitive)


def adaptive_pool(axes: int, reduction: str, input: TracedTensor, output_size: Any) -> Any:
    name = f"adaptive_{'max' if reduction == 'max' else 'avg'}_pool{axes}d"
    given = output_size if isinstance(output_size, tuple | list) else (output_size,) * axes
    if len(given) != axes:
        raise make_error("invalid-attribute", f"{name} needs an `output_size` of {axes} values, but got {output_size}")
    only_floats(name, input)
    if input.ndim < axes:
        raise make_error("rank-mismatch", f"{name} needs a tensor of rank {axes + 1} or more, but got {input.abstract}")
    sizes = tuple(
        input.shape[axis] if size is None else number_of(size) for axis, size in enumerate(given, start=-axes)
    )
    if reduction == "mean" and all(type(size) is int and size == 1 for size in sizes):
        # PyTorch takes a plain mean, which asks less of its input.
        x = _planes(name, input, axes, False) if axes != 2 else input
        return x.mean(tuple(range(-axes, 0)), True)
    x = _planes(name, input, axes, (reduction == "max" or axes == 3) and input.ndim == axes + 2)
    values = shared(pooling.AdaptivePool, reduction)(x, sizes)
    return (values, pooling.AdaptiveMaxIndices()(x, sizes)) if reduction == "max" else values


def fractional_max_pool(axes: int, input: TracedTensor, kernel_size: Any, output_size: Any, samples: Any) -> Any:
    name = f"fractional_max_pool{axes}d"
    window, sizes = per_axis(name, "kernel_size", kernel_size, axes), per_axis(name, "output_size", output_size, axes)
    primitive = pooling.FractionalMaxPool(kernel_shape=window, sizes=sizes, spare=axes - 2)
    return _pooled(name, axes, input, lambda x: primitive(x, samples))


@demands
def _places(check: CheckAndConvert, input: AbstractTensor, indices: AbstractTensor, sizes: AbstractTensor) -> None:
    check.dtype(input, dtypes.FLOATS)
    check.dtype(indices, {dtypes.int64})
    check.same_shape([input, indices])
    for axis in range(1, input.ndim):
        check.at_least(f"the size on axis {axis}", input.shape[axis], 1, at=[At(input, axis)])
    if check.failed:
        raise AbortRule
    require_between(check, indices, 0, product(check.sizes(sizes)) - 1, at=At(sizes))


def max_unpool(axes: int, input: TracedTensor, indices: Any, output_size: Any, *window: object) -> Any:
    """The Python function has worked out `output_size` from the window."""
    name, sizes = f"max_unpool{axes}d", tuple(map(number_of, output_size))
    x: Any = _places(name, _planes(name, input, axes, False), indices, sizes)
    leading = x.shape[:-axes]
    planes = ops.zeros((*leading, math.prod(sizes)), x.dtype)
    filled = ops.tensor_scatter_elements(planes, indices.flatten(-axes), x.flatten(-axes), -1)
    return filled.reshape((*leading, *sizes))


for _axes in (1, 2, 3):
    # Only over two axes do all the kernels keep a memory format.
    _enter = partial(stands_for, layout=Layout.MEMORY_FORMAT if _axes == 2 else Layout.PLAIN)
    _owner = "nn" if _axes > 1 else "torch"
    _enter(f"torch.max_pool{_axes}d")(partial(max_pool, _axes, False))
    _enter(f"{_owner}.max_pool{_axes}d_with_indices")(partial(max_pool, _axes, True))
    _enter(f"{_owner}.avg_pool{_axes}d")(partial(avg_pool, _axes))
    _enter(f"{_owner}.adaptive_max_pool{_axes}d")(partial(adaptive_pool, _axes, "max"))
    _enter(f"F.adaptive_avg_pool{_axes}d", f"nn.adaptive_avg_pool{_axes}d")(partial(adaptive_pool, _axes, "mean"))
    stands_for(f"nn.fractional_max_pool{_axes}d", layout=Layout.PLAIN)(partial(fractional_max_pool, _axes))
    stands_for(f"nn.max_unpool{_axes}d", layout=Layout.PLAIN)(partial(max_unpool, _axes))
