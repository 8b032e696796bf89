"""Functions on the windows and channels of images, in terms of the primitives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from ..abstract import dtypes
from ..eager import Tensor
from ..eager.arguments import to_tensor
from ..primitives.array.joining import Split
from ..primitives.array.padding import PadND
from ..primitives.core.instances import shared
from ..primitives.nn.pooling import AdaptivePool, Pool
from ..primitives.nn.vision import AffineGrid, Col2Im
from .annotations import TensorLike
from .creation import arange, zeros
from .joining import stack
from .narrowing import of_rank, of_shape
from .windows import Sizes, per_axis

__all__ = [
    "adaptive_avg_pool1d", "adaptive_avg_pool3d", "adaptive_max_pool1d", "affine_grid", "channel_shuffle", "fold",
    "unfold",
]  # fmt: skip


def adaptive_pool(reduction: str, x: Tensor, output_size: int | Sequence[int | None], count: int) -> Tensor:
    """Pool the last `count` axes to one size, or to a size each. None keeps a size."""
    given = output_size if isinstance(output_size, Sequence) else (output_size,) * count
    pairs = zip(of_rank("adaptive pooling", x, len(given) + 1, len(given) + 2).shape[-count:], given, strict=False)
    return shared(AdaptivePool, reduction)(x, tuple(own if size is None else size for own, size in pairs))


def _pool_evenly(subject: str, reduction: str, input: TensorLike, output_size: int) -> Tensor:
    x = of_rank(subject, input, 3)
    x = of_shape(subject, x, (None, None, x.shape[2] // output_size * output_size))
    return adaptive_pool(reduction, x, output_size, 1)


def adaptive_avg_pool1d(input: TensorLike, output_size: int) -> Tensor:
    """Average the last axis of input [N, C, L] to `output_size`, which must divide it."""
    return _pool_evenly("adaptive_avg_pool1d", "mean", input, output_size)


def adaptive_max_pool1d(input: TensorLike, output_size: int) -> Tensor:
    """As `adaptive_avg_pool1d`, with maxima."""
    return _pool_evenly("adaptive_max_pool1d", "max", input, output_size)


def adaptive_avg_pool3d(input: TensorLike, output_size: int | Sequence[int | None]) -> Tensor:
    """Average the last three axes to `output_size`."""
    return adaptive_pool("mean", of_rank("adaptive_avg_pool3d", input, 4, 5), output_size, 3)


def _window(subject: str, kernel_size: Sizes, dilation: Sizes, padding: Sizes, stride: Sizes) -> Pool:
    return Pool(
        kernel_shape=per_axis(subject, "kernel_size", kernel_size, 2),
        dilations=per_axis(subject, "dilation", dilation, 2),
        pads=per_axis(subject, "padding", padding, 2, least=0) * 2,
        strides=per_axis(subject, "stride", stride, 2),
        reduction="max",
    )


def unfold(input: TensorLike, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1) -> Tensor:
    """The windows of input [N, C, H, W] as columns: [N, C * elements of a window, windows]."""
    x, window = of_rank("unfold", input, 4), _window("unfold", kernel_size, dilation, padding, stride)
    batch, channels, *lengths = x.shape
    counts = window(zeros((1, 1, *lengths), dtypes.float32)).shape[2:]  # the windows are those of pooling
    x = shared(PadND)(x, window.pads, None, (2, 3))
    for axis in (1, 0):
        offsets = arange(window.kernel_shape[axis]) * window.dilations[axis]
        x = x.gather(offsets[:, None] + arange(counts[axis]) * window.strides[axis], 2 + axis)
    rows = channels * window.kernel_shape[0] * window.kernel_shape[1]
    return x.transpose(0, 1, 2, 4, 3, 5).reshape(batch, rows, counts[0] * counts[1])


def fold(
    input: TensorLike,
    output_size: TensorLike | Sequence[int],
    kernel_size: Sizes,
    dilation: Sizes = 1,
    padding: Sizes = 0,
    stride: Sizes = 1,
) -> Tensor:
    """Add up the columns that `unfold` gives into an image of `output_size`."""
    window = _window("fold", kernel_size, dilation, padding, stride)
    primitive = Col2Im(strides=window.strides, dilations=window.dilations, pads=window.pads)
    return cast(Tensor, primitive(input, to_tensor(output_size, dtypes.int64), window.kernel_shape))


def channel_shuffle(x: TensorLike, groups: int) -> Tensor:
    """Interleave the channels of x [N, C, ...], one from each group in turn."""
    return stack(shared(Split, 1, groups)(of_rank("channel_shuffle", x, 3, 4, 5)), 2).flatten(1, 2)


def affine_grid(theta: TensorLike, size: Sequence[int], align_corners: bool = False) -> Tensor:
    """The grid for `grid_sample` that a batch of affine matrices makes of an image of shape `size`."""
    return cast(Tensor, AffineGrid(align_corners=align_corners)(theta, size))
