"""Convolutions and their transposes."""

from __future__ import annotations

from functools import partial
from typing import Any

from ....abstract import AbstractTensor, dtypes
from ....checks import AbortRule, At, CheckAndConvert, make_error
from ....ops.narrowing import no_rule
from ....primitives.core.instances import shared
from ....primitives.nn.convolution import Conv, ConvTranspose
from ...tensor import TracedTensor
from ..demands import demands, is_empty, on_batch, only_floats, per_axis
from ..strides import Layout, dims_of
from ..table import stands_for


@demands
def _images(check: CheckAndConvert, input: AbstractTensor, weight: AbstractTensor, *, axes: int) -> None:
    """Padding does not make up for an axis without elements."""
    shape = check.rank(input, axes + 1, axes + 2)
    check.at_least("the size of the weight on axis 0", check.rank(weight, axes + 2)[0], 1, at=[At(weight, 0)])
    for axis in range(input.ndim - axes, input.ndim):
        if not check.prove_or_assume(shape[axis] >= 1):
            needs, at = ("a size of at least 1 on axis {}", axis), [At(input, axis)]
            holds = check.unless_empty(shape[:-axes], shape[axis] >= 1)
            check.require(holds, "window-too-large", *needs, got=shape[axis], at=at)
    if check.failed:
        raise AbortRule


def _conv(strides: Any, dilations: Any, pads: Any, groups: int) -> Conv:
    same = "upper" if pads is None else None
    return Conv(strides=strides, dilations=dilations, pads=(pads or ()) * 2, same=same, group=groups)


def _checked(name: str, axes: int, input: TracedTensor, weight: TracedTensor) -> TracedTensor:
    only_floats(name, input, weight)
    if weight.ndim > 1 and is_empty(weight):
        raise no_rule(f"`{name}` with an empty weight")
    return _images(name, input, weight, axes)


def convolve(
    axes: int,
    input: TracedTensor,
    weight: TracedTensor,
    bias: TracedTensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Any:
    name = f"conv{axes}d"
    strides, dilations = per_axis(name, "stride", stride, axes), per_axis(name, "dilation", dilation, axes)
    pads: tuple[int, ...] | None
    if not isinstance(padding, str):
        pads = per_axis(name, "padding", padding, axes)
    elif padding == "valid" or (padding == "same" and set(strides) == {1}):
        pads = () if padding == "valid" else None
    else:
        message = f"{name} needs `padding` to be sizes, 'valid', or with a stride of 1 'same', but got {padding!r}"
        raise make_error("invalid-attribute", message)
    primitive = shared(_conv, strides, dilations, pads, groups)
    return on_batch(_checked(name, axes, input, weight), axes + 2, lambda x: primitive(x, weight, bias), weight)


def _least_length(primitive: ConvTranspose, input: TracedTensor, weight: TracedTensor) -> int | None:
    """Of those spatial axes of the result whose sizes are plain numbers."""
    axes = len(primitive.strides)
    sizes, kernel = (dims_of(input) or ())[-axes:], (dims_of(weight) or ())[2:]
    if len(sizes) != axes or len(kernel) != axes:
        return None
    lengths = (
        (size - 1) * window.stride + window.least_length + extra
        for size, window, extra in zip(sizes, primitive.windows(kernel), primitive.output_padding, strict=True)
    )
    return min((length for length in lengths if isinstance(length, int)), default=None)


def convolve_transposed(
    axes: int,
    input: TracedTensor,
    weight: TracedTensor,
    bias: TracedTensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
) -> Any:
    name = f"conv_transpose{axes}d"
    strides, dilations = per_axis(name, "stride", stride, axes), per_axis(name, "dilation", dilation, axes)
    pads, extras = per_axis(name, "padding", padding, axes), per_axis(name, "output_padding", output_padding, axes)
    if any(step <= extra < gap for step, extra, gap in zip(strides, extras, dilations, strict=True)):
        raise no_rule(f"`{name}` with an `output_padding` of a stride or more")
    if is_empty(input):
        raise no_rule(f"`{name}` of an empty tensor")
    primitive = ConvTranspose(strides=strides, dilations=dilations, pads=pads * 2, output_padding=extras, group=groups)
    if input.dtype is not dtypes.float64 and _least_length(primitive, input, weight) == 0:
        raise no_rule(f"`{name}` with an empty result, which only some of PyTorch's kernels give")
    return on_batch(_checked(name, axes, input, weight), axes + 2, lambda x: primitive(x, weight, bias), weight)


for _axes in (1, 2, 3):
    stands_for(f"torch.conv{_axes}d", layout=Layout.MEMORY_FORMAT)(partial(convolve, _axes))
    stands_for(f"torch.conv_transpose{_axes}d", layout=Layout.MEMORY_FORMAT)(partial(convolve_transposed, _axes))
