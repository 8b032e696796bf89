"""Layers that change a shape, and have no weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, TypeVar

from .. import ops
from ..checks import make_error
from ..eager import Tensor
from ..eager.rearranging import axis_in
from ..ops.narrowing import as_tensor, of_rank
from .arguments import choice, count, require
from .cell import Cell

__all__ = [
    "ChannelShuffle", "ConstantPad1d", "ConstantPad2d", "ConstantPad3d", "Flatten", "Identity", "Pad", "PixelShuffle",
    "PixelUnshuffle", "ReflectionPad1d", "ReflectionPad2d", "ReflectionPad3d", "ReplicationPad1d", "ReplicationPad2d",
    "ReplicationPad3d", "Tril", "Triu", "Unflatten", "Unfold", "Upsample", "ZeroPad2d",
]  # fmt: skip

T = TypeVar("T")


class Identity(Cell):
    """Gives its input back, whatever it is built with."""

    def __init__(self, *args: object, **keywords: object) -> None:
        super().__init__()

    def construct(self, input: T) -> T:
        return input


class Flatten(Cell):
    """Merges the axes from `start_dim` to `end_dim`."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim, self.end_dim = start_dim, end_dim

    def construct(self, x: Tensor) -> Tensor:
        return as_tensor("Flatten", x).flatten(self.start_dim, self.end_dim)


class Unflatten(Cell):
    """Splits an axis into several, of the given sizes."""

    def __init__(self, axis: int, unflattened_size: Sequence[int]) -> None:
        super().__init__()
        self.axis, self.unflattened_size = axis, unflattened_size

    def construct(self, input_x: Tensor) -> Tensor:
        axis = axis_in(self.axis, input_x.ndim)
        return input_x.reshape((*input_x.shape[:axis], *self.unflattened_size, *input_x.shape[axis + 1 :]))


class Pad(Cell):
    """Pads each axis by a pair of sizes. `mode` is "CONSTANT", "REFLECT" or "SYMMETRIC"."""

    def __init__(self, paddings: tuple[tuple[int, int], ...], mode: str = "CONSTANT") -> None:
        super().__init__()
        require(self, len(paddings) <= 4, "`paddings` for at most 4 axes", paddings)
        self.paddings, self.mode = paddings, choice(self, "mode", mode, "CONSTANT", "REFLECT", "SYMMETRIC")

    def construct(self, x: Tensor) -> Tensor:
        if self.mode == "CONSTANT":
            return ops.Pad(self.paddings)(x)
        return ops.MirrorPad(self.mode)(x, Tensor(self.paddings))


def pad(input_x: Tensor, padding: Any, mode: str = "constant", value: Any = None) -> Tensor:
    """`ops.pad`, which in MindSpore may not crop an axis to nothing."""
    result = ops.pad(input_x, padding, mode, value)
    for index, width in enumerate(padding if isinstance(padding, Sequence) else ()):
        if (not isinstance(width, int) or width < 0) and result.shape[-1 - index // 2] < 1:
            raise make_error("invalid-value", "pad needs to leave something of each axis that it crops")
    return result


class _Padding(Cell):
    """Pads the last axes by one size, or by (left, right, top, bottom...)."""

    _axes: ClassVar[int]
    _mode: ClassVar[str]
    value: float | None = None

    def __init__(self, padding: int | Sequence[int]) -> None:
        super().__init__()
        self.padding = tuple(padding) if isinstance(padding, Sequence) else (padding,) * 2 * self._axes
        fewest = 1 if self._mode == "constant" else self._axes
        lengths = range(2 * fewest, 2 * self._axes + 1, 2)
        require(self, len(self.padding) in lengths, f"a pair of sizes for each of {self._axes} axes", padding)

    def construct(self, x: Tensor) -> Tensor:
        if self._mode == "replicate":
            of_rank(type(self).__name__, x, self._axes + 1, self._axes + 2)
        return pad(x, self.padding, self._mode, self.value)


class _ConstantPadding(_Padding):
    _mode = "constant"

    def __init__(self, padding: int | Sequence[int], value: float) -> None:
        super().__init__(padding)
        self.value = value


class ConstantPad1d(_ConstantPadding):
    _axes = 1


class ConstantPad2d(_ConstantPadding):
    _axes = 2


class ConstantPad3d(_ConstantPadding):
    _axes = 3


class ZeroPad2d(_Padding):
    _axes, _mode = 2, "constant"


class ReflectionPad1d(_Padding):
    _axes, _mode = 1, "reflect"


class ReflectionPad2d(_Padding):
    _axes, _mode = 2, "reflect"


class ReflectionPad3d(_Padding):
    _axes, _mode = 3, "reflect"


class ReplicationPad1d(_Padding):
    _axes, _mode = 1, "replicate"


class ReplicationPad2d(_Padding):
    _axes, _mode = 2, "replicate"


class ReplicationPad3d(_Padding):
    _axes, _mode = 3, "replicate"


def interpolate(
    input: Tensor,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
) -> Tensor:
    """`ops.interpolate`, without the forms that MindSpore refuses."""
    x = of_rank("interpolate", input, 3, 4, 5)
    if size is not None and recompute_scale_factor:
        raise make_error("invalid-attribute", "interpolate has no use for `recompute_scale_factor` beside a `size`")
    if scale_factor is not None and size is None:
        require_floats(scale_factor)
        if not recompute_scale_factor and mode != "area" and x.ndim != 5:
            message = f"interpolate takes no `scale_factor` in mode {mode!r} for a tensor of rank {x.ndim}"
            raise make_error("invalid-attribute", message, help="pass `recompute_scale_factor=True`, or a `size`")
    return ops.interpolate(x, size, scale_factor, mode, align_corners, recompute_scale_factor)


def require_floats(scale_factor: float | Sequence[float]) -> None:
    if any(type(each) is int for each in (scale_factor if isinstance(scale_factor, Sequence) else [scale_factor])):
        raise make_error("attribute-type", f"interpolate needs `scale_factor` as floats, but got {scale_factor!r}")


class Upsample(Cell):
    """Resizes the axes after the channels. A `scale_factor` is a float, and most modes need it to be recomputed."""

    def __init__(
        self,
        size: int | Sequence[int] | None = None,
        scale_factor: float | Sequence[float] | None = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
        recompute_scale_factor: bool | None = None,
    ) -> None:
        super().__init__()
        self.size, self.scale_factor, self.mode = size, scale_factor, mode
        self.align_corners, self.recompute_scale_factor = align_corners, recompute_scale_factor

    def construct(self, x: Tensor) -> Tensor:
        return interpolate(x, self.size, self.scale_factor, self.mode, self.align_corners, self.recompute_scale_factor)


class PixelShuffle(Cell):
    """Spreads the channels of x [..., C * r * r, H, W] over blocks of pixels."""

    def __init__(self, upscale_factor: int) -> None:
        super().__init__()
        self.upscale_factor = count(self, "upscale_factor", upscale_factor)

    def construct(self, input: Tensor) -> Tensor:
        return ops.pixel_shuffle(input, self.upscale_factor)


class PixelUnshuffle(Cell):
    """The inverse of PixelShuffle."""

    def __init__(self, downscale_factor: int) -> None:
        super().__init__()
        self.downscale_factor = count(self, "downscale_factor", downscale_factor)

    def construct(self, input: Tensor) -> Tensor:
        return ops.pixel_unshuffle(input, self.downscale_factor)


class ChannelShuffle(Cell):
    """Interleaves the channels, one from each group in turn."""

    def __init__(self, groups: int) -> None:
        super().__init__()
        self.groups = count(self, "groups", groups)

    def construct(self, x: Tensor) -> Tensor:
        return ops.channel_shuffle(x, self.groups)


class Unfold(Cell):
    """Moves each window of x [N, C, H, W] into the channels. The options are given as (1, height, width, 1)."""

    def __init__(
        self, ksizes: Sequence[int], strides: Sequence[int], rates: Sequence[int], padding: str = "valid"
    ) -> None:
        super().__init__()
        for option in (ksizes, strides, rates):
            require(self, len(option) == 4 and option[0] == option[3] == 1, "options as (1, height, width, 1)", option)
        self.ksizes, self.strides, self.rates = (tuple(each[1:3]) for each in (ksizes, strides, rates))
        self.padding = choice(self, "padding", padding.lower(), "valid", "same")

    def construct(self, input_x: Tensor) -> Tensor:
        x = of_rank("Unfold", input_x, 4)
        # A convolution of each channel, with one filter for each element of the window, picks them out.
        channels, taps = x.shape[1], self.ksizes[0] * self.ksizes[1]
        filters = ops.eye(taps, dtype=x.dtype).reshape(taps, 1, *self.ksizes).tile(channels, 1, 1, 1)
        picked = ops.conv2d(x, filters, None, self.strides, self.padding, 0, self.rates, channels)
        return ops.channel_shuffle(picked, channels)


class Tril(Cell):
    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return ops.tril(x, k)


class Triu(Cell):
    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return ops.triu(x, k)
