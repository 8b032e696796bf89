"""The operators behind MindSpore's layers."""

from __future__ import annotations

from typing import Any

from ... import ops
from ...abstract import dtypes
from ...eager import Tensor
from ...eager.arguments import to_tensor
from ...primitives.array import layout
from ...primitives.array.indexing import Gather
from ...primitives.array.joining import Split
from ...primitives.array.padding import PadND
from ...primitives.math import random
from ...primitives.nn import losses, normalization, pooling
from ...primitives.nn.convolution import Conv, ConvTranspose
from ...primitives.nn.recurrent import Recurrent
from ...primitives.nn.resizing import Resize
from ...primitives.nn.vision import GridSample
from .arrays import broadcast_like, full_like, view
from .table import operator


def _spatial(values: Any, x: Tensor) -> Any:
    """A value for each spatial axis of x, from one for all, or from one for each of its axes."""
    values, count = values if isinstance(values, tuple) else (values,), x.ndim - 2
    return values * count if len(values) == 1 else values[-count:]


@operator("Conv2DTranspose", "Conv2DBackpropInput")
def conv_transpose(
    x: Any,
    weight: Any,
    input_size: Any,
    *,
    out_channel: int,
    kernel_size: Any,
    pad_mode: str,
    pad: Any,
    stride: Any,
    dilation: Any,
    group: int = 1,
    data_format: str = "NCHW",
) -> Any:
    # The file's `pad_list` is left out: it holds -1 where the sizes were free.
    primitive = ops.Conv2DTranspose(
        out_channel, kernel_size, pad_mode, pad, None, 1, stride, dilation, group, data_format
    )
    return primitive(x, weight, input_size)


@operator("Convolution")
def convolution(
    x: Tensor,
    weight: Any,
    bias: Any,
    stride: Any,
    padding: Any,
    dilation: Any,
    transposed: bool,
    output_padding: Any,
    groups: int,
) -> Any:
    window = {"strides": _spatial(stride, x), "dilations": _spatial(dilation, x), "pads": _spatial(padding, x) * 2}
    if transposed:
        return ConvTranspose(**window, group=groups, output_padding=_spatial(output_padding, x))(x, weight, bias)
    return Conv(**window, group=groups)(x, weight, bias)


@operator("Conv1DExt", "Conv2DExt", "Conv3DExt")
def conv(x: Tensor, weight: Any, bias: Any, stride: Any, padding: Any, dilation: Any, groups: int) -> Any:
    if x.ndim == weight.ndim - 1:  # no batch
        return conv(layout.Unsqueeze()(x, (0,)), weight, bias, stride, padding, dilation, groups)[0]
    return convolution(x, weight, bias, stride, padding, dilation, False, 0, groups)


@operator("MaxPool3D")
def max_pool3d(x: Any, *, kernel_size: Any, strides: Any, pad_mode: str, pad_list: Any = 0, ceil_mode: Any = 0) -> Any:
    if pad_mode.lower() in ("valid", "same"):
        return ops.MaxPool3D(kernel_size, strides, pad_mode)(x)
    return ops.MaxPool3D(kernel_size, strides, "pad", pad_list, bool(ceil_mode))(x)


@operator("MaxPoolWithArgmaxV2", "MaxPoolWithIndices")
def max_pool_with_indices(
    x: Tensor,
    kernel_size: Any,
    strides: Any = None,
    pads: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    *rest: Any,
) -> Any:
    primitive = pooling.MaxPoolWithIndices(
        kernel_shape=_spatial(kernel_size, x),
        strides=_spatial(strides or kernel_size, x),
        dilations=_spatial(dilation, x),
        pads=_spatial(pads, x) * 2,
        ceil_mode=ceil_mode,
        per_plane=True,
    )
    return primitive(x)


@operator("MaxPool3DWithArgmax")
def max_pool3d_with_indices(x: Tensor, *, ksize: Any, strides: Any, pads: Any, dilation: Any, ceil_mode: bool) -> Any:
    return max_pool_with_indices(x, ksize, strides, pads, dilation, ceil_mode)


@operator("AvgPool1D", "AvgPool2D", "AvgPool3DExt")
def average_pool(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Any:
    primitive = pooling.Pool(
        kernel_shape=_spatial(kernel_size, x),
        strides=_spatial(stride or kernel_size, x),
        pads=_spatial(padding, x) * 2,
        ceil_mode=ceil_mode,
        reduction="mean",
        count_padding=count_include_pad,
        divisor=divisor_override or 0,
    )
    return primitive(x)


def _pooled_sizes(x: Tensor, sizes: Any) -> Any:
    """A size of -1 or None keeps that of x."""
    if not isinstance(sizes, tuple):
        return sizes
    is_kept = [size is None or (isinstance(size, int) and size == -1) for size in sizes]
    return tuple(x.shape[axis] if is_kept[axis] else sizes[axis] for axis in range(-len(sizes), 0))


@operator("AdaptiveAvgPool1D", "AdaptiveAvgPool2D", "AdaptiveAvgPool3D", "AdaptiveAvgPool2DExt", "AdaptiveAvgPool3DExt")
def adaptive_average(x: Tensor, output_size: Any) -> Any:
    return pooling.AdaptivePool("mean")(x, _pooled_sizes(x, output_size))


@operator("AdaptiveMaxPool1D", "AdaptiveMaxPool2D")
def adaptive_max(x: Tensor, output_size: Any) -> Any:
    sizes = _pooled_sizes(x, output_size)
    return pooling.AdaptivePool("max")(x, sizes), pooling.AdaptiveMaxIndices()(x, sizes)


@operator("AdaptiveMaxPool3D")
def adaptive_max3d(x: Tensor, output_size: Any) -> Any:
    maxima, indices = adaptive_max(x, output_size)
    return maxima, indices.astype(dtypes.int32)


def _require_channels_first(data_format: str) -> None:
    if not data_format.startswith("NC"):
        raise NotImplementedError(f"its layout is {data_format}")


@operator("MaxUnpool2D", "MaxUnpool3D")
def max_unpool(
    x: Tensor, indices: Any, *, ksize: Any, strides: Any, pads: Any, output_shape: Any = (), data_format: str = "NCHW"
) -> Any:
    _require_channels_first(data_format)
    primitive = pooling.MaxUnpoolPlanes(kernel_shape=ksize[2:], strides=strides[2:], pads=pads[2:] * 2)
    return primitive(x, indices, output_shape or None)


@operator("FractionalMaxPoolWithFixedKsize")
def fractional_max_pool2d(x: Any, samples: Any, *, ksize: Any, output_shape: Any, data_format: str = "NCHW") -> Any:
    _require_channels_first(data_format)
    primitive = pooling.FractionalMaxPool(kernel_shape=_spatial(ksize, x), sizes=_spatial(output_shape, x))
    return primitive(x, samples[..., ::-1])  # the width's comes first


@operator("FractionalMaxPool3DWithFixedKsize")
def fractional_max_pool3d(x: Any, samples: Any, *, ksize: Any, output_shape: Any, data_format: str = "NCDHW") -> Any:
    _require_channels_first(data_format)
    if x.ndim == 4:  # no batch
        results = fractional_max_pool3d(layout.Unsqueeze()(x, (0,)), samples, ksize=ksize, output_shape=output_shape)
        return tuple(each[0] for each in results)
    primitive = pooling.FractionalMaxPool(kernel_shape=_spatial(ksize, x), sizes=_spatial(output_shape, x), spare=1)
    return primitive(x, samples)


@operator("MultiMarginLoss")
def multi_margin_loss(
    x: Any, labels: Any, weight: Any = None, *, p: int = 1, margin: float = 1.0, reduction: str = "mean"
) -> Any:
    return losses.MultiMarginLoss(p, margin, reduction)(x, labels, weight)


@operator("CTCLossV2")
def ctc_loss(x: Any, labels: Any, input_lengths: Any, label_lengths: Any, *, blank: int = 0) -> Any:
    """Its `zero_infinity` and `reduction` are applied by the nodes after it."""
    return losses.CTCLoss(blank)(x, labels, input_lengths, label_lengths)


@operator("ClipByNorm")
def clip_by_norm(x: Tensor, limit: Tensor, *, axis: Any = ()) -> Any:
    x, limit = x.astype(dtypes.float32), limit.astype(dtypes.float32)
    norm = ops.sqrt(ops.ReduceSum(keep_dims=True)(x * x, axis))
    limit = broadcast_like(limit, x) if x.ndim else view(limit, ())
    return x * limit / ops.maximum(norm, limit)


@operator("GroupNorm")
def group_norm(x: Tensor, num_groups: int, weight: Any = None, bias: Any = None, eps: float = 1e-5) -> Any:
    weight = ops.ones((x.shape[1],), x.dtype) if weight is None else weight
    bias = ops.zeros_like(weight) if bias is None else bias
    result = normalization.GroupNormalization(groups=num_groups, epsilon=eps)(x, weight, bias)
    return (result,)  # its other results serve the gradient


@operator("LayerNormExt")
def layer_norm(x: Tensor, normalized_shape: Any, weight: Any = None, bias: Any = None, eps: float = 1e-5) -> Any:
    _, *statistics = normalization.LayerNormalization(axis=-len(normalized_shape), epsilon=eps)(x)
    return ops.layer_norm(x, normalized_shape, weight, bias, eps), *statistics


@operator("RmsNorm")
def rms_norm(x: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> Any:
    result = normalization.RMSNormalization(axis=-gamma.ndim, epsilon=epsilon)(x, gamma)
    return result if isinstance(result, tuple) else (result,)


@operator("BatchNormExt")
def batch_norm(
    x: Any, weight: Any, bias: Any, mean: Any, variance: Any, training: bool, momentum: float, epsilon: float
) -> Any:
    return ops.BatchNorm(training, epsilon, momentum)(x, weight, bias, mean, variance)


@operator("LRN")
def local_response(x: Any, depth_radius: int = 5, bias: float = 1.0, alpha: float = 1.0, beta: float = 0.5) -> Any:
    size = 2 * depth_radius + 1
    return normalization.LocalResponseNormalization(size=size, alpha=alpha * size, beta=beta, bias=bias)(x)


@operator("Dropout")
def dropout(x: Any, keep_prob: float = 0.5, *seeds: int) -> Any:
    return random.Dropout()(x, to_tensor(1 - keep_prob), to_tensor(True))


@operator("ConstantPadND")
def pad_with_constant(x: Tensor, padding: tuple[Any, ...], value: Any = 0) -> Any:
    return _pad("constant", x, padding, to_tensor(value, x.dtype))


@operator("ReflectionPad1D", "ReflectionPad2D", "ReflectionPad3D")
def pad_with_reflection(x: Tensor, padding: tuple[Any, ...]) -> Any:
    return _pad("reflect", x, padding)


@operator("ReplicationPad1D", "ReplicationPad2D", "ReplicationPad3D")
def pad_with_edge(x: Tensor, padding: tuple[Any, ...]) -> Any:
    return _pad("edge", x, padding)


def _pad(mode: str, x: Tensor, pairs: tuple[Any, ...], value: Any = None) -> Any:
    """`pairs` starts with the borders of the last axis."""
    axes = tuple(range(-1, -1 - len(pairs) // 2, -1))
    return PadND(mode, mirror_once=True)(x, pairs[::2] + pairs[1::2], value, axes)


def _resize(x: Tensor, sizes: Any, scales: Any, mode: str, coordinates: str) -> Any:
    primitive = Resize(mode=mode, coordinates=coordinates, rounding="floor", axes=tuple(range(2, x.ndim)))
    return primitive(x, None, None, sizes) if scales is None else primitive(x, None, to_tensor(scales))


@operator("UpsampleNearest1D", "UpsampleNearest2D", "UpsampleNearest3D")
def upsample_nearest(x: Tensor, output_size: Any = None, scales: Any = None) -> Any:
    return _resize(x, output_size, scales, "nearest", "asymmetric")


@operator("UpsampleLinear1D", "UpsampleBilinear2D", "UpsampleTrilinear3D")
def upsample_linear(x: Tensor, output_size: Any = None, scales: Any = None, align_corners: bool = False) -> Any:
    return _resize(x, output_size, scales, "linear", "align_corners" if align_corners else "half_pixel")


@operator("UpsampleBicubic2D")
def upsample_cubic(x: Tensor, output_size: Any = None, scales: Any = None, align_corners: bool = False) -> Any:
    return _resize(x, output_size, scales, "cubic", "align_corners" if align_corners else "half_pixel")


@operator("ResizeLinear1D")
def resize_line(x: Tensor, size: Any, coordinate_transformation_mode: str = "align_corners") -> Any:
    return _resize(x, size, None, "linear", coordinate_transformation_mode)


@operator("ResizeNearestNeighbor")
def resize_nearest(x: Tensor, size: Any, align_corners: bool = False, half_pixel_centers: bool = False) -> Any:
    return ops.ResizeNearestNeighborV2(align_corners, half_pixel_centers)(x, size)


@operator("GridSampler2D", "GridSampler3D")
def sample_grid(
    x: Any, grid: Any, interpolation_mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool = False
) -> Any:
    mode = interpolation_mode.removeprefix("bi")
    return GridSample(mode=mode, padding_mode=padding_mode, align_corners=align_corners)(x, grid)


@operator("Im2Col")
def patches(x: Tensor, *, ksizes: Any, strides: Any, dilations: Any, pads: Any) -> Any:
    """[batch, channels, positions in a window, windows]"""
    x = PadND()(x, _spatial(pads, x) * 2, None, (2, 3))
    batch, channels, *lengths = x.shape
    windows = [_spatial(each, x) for each in (ksizes, strides, dilations)]
    for axis in 1, 0:
        size, stride, dilation = (each[axis] for each in windows)
        starts = ops.arange(0, lengths[axis] - (size - 1) * dilation, stride)
        x = Gather(2 + axis)(x, view(ops.arange(0, size * dilation, dilation), (-1, 1)) + starts)
    return view(layout.Transpose((0, 1, 2, 4, 3, 5))(x), (batch, channels, windows[0][0] * windows[0][1], -1))


@operator("StandardNormal")
def normal(shape: Any) -> Any:
    return random.Random("normal", dtype=dtypes.float32)(shape)


@operator("UniformReal")
def uniform(shape: Any) -> Any:
    return random.Random("uniform", dtype=dtypes.float32)(shape)


@operator("LSTM")
def lstm(
    x: Tensor,
    h: Tensor,
    c: Tensor,
    weights: Tensor,
    *,
    input_size: int,
    hidden_size: int,
    num_layers: int,
    has_bias: bool,
    bidirectional: bool,
    proj_size: int = 0,
) -> Any:
    """`weights` holds every layer's input weights, then their hidden weights, then their biases, as on the CPU."""
    if proj_size or num_layers > 64:
        raise NotImplementedError("it has a projection, or more than 64 layers")
    directions, rows = 1 + bidirectional, 4 * hidden_size
    widths = [input_size, *[directions * hidden_size] * (num_layers - 1), *[hidden_size] * num_layers]
    widths += [1] * num_layers * has_bias
    flat = Split(0, len(widths))(view(weights, (-1,)), [directions * rows * width for width in widths])
    parts = [view(part, (directions, rows, width)) for part, width in zip(flat, widths, strict=True)]
    layer = Recurrent("lstm", hidden_size, "bidirectional" if bidirectional else "forward", gate_order="ifco")
    states = []
    for index, first in enumerate(zip(*(Split(0, num_layers)(state) for state in (h, c)), strict=True)):
        w, r, *bias = parts[index::num_layers]
        both = view(ops.concat([bias[0], full_like(bias[0], 0)], 1), (directions, -1)) if bias else None
        steps, *last = layer(x, w, r, both, None, *first)
        x = layout.Reshape(zero_copies=True)(layout.Transpose((0, 2, 1, 3))(steps), (0, 0, directions * hidden_size))
        states.append(last)
    return x, *(ops.concat(each) for each in zip(*states, strict=True))
