"""Convolution layers. `pad_mode` is "same", "valid" or "pad", and only the last takes `padding`."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from .. import ops
from ..abstract import DType, dtypes
from ..eager import Tensor
from ..ops import windows
from ..ops.narrowing import no_rule, of_rank
from ..ops.windows import Sizes
from ..primitives.core.instances import shared
from ..primitives.nn.convolution import Conv, ConvTranspose
from .arguments import channels_first, count, require
from .cell import Cell
from .initializers import Init
from .linear import by_fan_in
from .parameter import parameter
from .precision import operand

__all__ = ["Conv1d", "Conv1dTranspose", "Conv2d", "Conv2dTranspose", "Conv3d", "Conv3dTranspose"]


class _Convolution(Cell):
    """As in MindSpore, a layer with one spatial axis has the weight and the attributes of one with a height of 1."""

    _axes: ClassVar[int]
    _is_transposed: ClassVar[bool] = False
    data_format = "NCHW"

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        self.in_channels = count(self, "in_channels", in_channels)
        self.out_channels = count(self, "out_channels", out_channels)
        self.group = count(self, "group", group)
        divides = in_channels % group == out_channels % group == 0
        require(self, divides, f"channel counts that `group`, {group}, divides", (in_channels, out_channels))
        self.kernel_size = self._per_axis("kernel_size", kernel_size)
        self.stride, self.dilation = self._per_axis("stride", stride), self._per_axis("dilation", dilation)
        is_per_side = isinstance(padding, tuple) and len(padding) == 2 * self._axes > 2
        require(self, isinstance(padding, int) or is_per_side, "one `padding`, or one for each side", padding)
        self.pad_mode, self.padding, self.has_bias = pad_mode, padding, has_bias
        self.weight_init, self.bias_init = weight_init, bias_init
        self._padding = windows.padding(type(self).__name__, pad_mode, padding, self._axes)

        rows, columns = (in_channels, out_channels) if self._is_transposed else (out_channels, in_channels)
        fan_in = columns // group * math.prod(self.kernel_size)
        self.weight = parameter(by_fan_in(weight_init, fan_in), (rows, columns // group, *self.kernel_size), dtype)
        self.bias = parameter(by_fan_in(bias_init, fan_in), (out_channels,), dtype) if has_bias else None
        self.bias_add = ops.BiasAdd()

    def _per_axis(self, name: str, value: Sizes) -> tuple[int, ...]:
        if self._axes == 1:
            return 1, count(self, name, value)  # type: ignore[arg-type]
        require(self, not isinstance(value, list), f"`{name}` to be an int or a tuple", value)
        return windows.per_axis(type(self).__name__, name, value, self._axes)

    def _general(self) -> Conv | ConvTranspose:
        strides, dilations = self.stride[-self._axes :], self.dilation[-self._axes :]
        return shared(_conv, strides, dilations, self.group, *self._padding.items())

    def construct(self, x: Tensor) -> Tensor:
        channels_first(self, self.data_format)
        x, weight = of_rank(type(self).__name__, x, self._axes + 2), operand(self.weight)
        bias = operand(self.bias) if self.has_bias else None
        return self._general()(x, weight.squeeze(2) if self._axes == 1 else weight, bias)


def _conv(strides: tuple[int, ...], dilations: tuple[int, ...], group: int, *padding: tuple[str, Any]) -> Conv:
    return Conv(strides=strides, dilations=dilations, group=group, **dict(padding))


class Conv1d(_Convolution):
    """Convolves x [N, C, L]."""

    _axes = 1


class _WithFormat(_Convolution):
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        data_format: str = "NCHW",
        dtype: DType = dtypes.float32,
    ) -> None:
        window = kernel_size, stride, pad_mode, padding, dilation
        super().__init__(in_channels, out_channels, *window, group, has_bias, weight_init, bias_init, dtype)
        self.data_format = data_format
        if self._axes == 2:  # for a subclass that convolves with a weight of its own making
            self.conv2d = ops.Conv2D(out_channels, kernel_size, 1, pad_mode, padding, stride, dilation, group)


class Conv2d(_WithFormat):
    """Convolves x [N, C, H, W]. `padding` is one int, or (top, bottom, left, right)."""

    _axes = 2


class Conv3d(_WithFormat):
    """Convolves x [N, C, D, H, W]."""

    _axes = 3


class _Transposed(_Convolution):
    _is_transposed = True
    output_padding: Sizes = 0

    def _set_output_padding(self, output_padding: Sizes) -> None:
        extras = windows.per_axis(type(self).__name__, "output_padding", output_padding, self._axes, least=0)
        require(self, self.pad_mode == "pad" or not any(extras), "`pad_mode` 'pad' for `output_padding`", self.pad_mode)
        fits = all(extra < max(limits) for extra, *limits in zip(extras, self.stride, self.dilation, strict=True))
        require(self, fits, "an `output_padding` below the stride or the dilation", output_padding)
        self.output_padding = output_padding

    def _general(self) -> ConvTranspose:
        sizes, strides, dilations = (each[-self._axes :] for each in (self.kernel_size, self.stride, self.dilation))
        extras = windows.per_axis(type(self).__name__, "output_padding", self.output_padding, self._axes, least=0)
        if self.pad_mode == "valid":  # each element gets a whole stride, even where the window is shorter
            extents = [(size - 1) * dilation + 1 for size, dilation in zip(sizes, dilations, strict=True)]
            extras = tuple(max(stride - extent, 0) for stride, extent in zip(strides, extents, strict=True))
        if any(extra >= stride for extra, stride in zip(extras, strides, strict=True)):
            raise no_rule(f"{type(self).__name__} with an `output_padding` of a stride or more")
        return ConvTranspose(
            strides=strides, dilations=dilations, group=self.group, output_padding=extras, **self._padding
        )


class Conv1dTranspose(_Transposed):
    """The transpose of Conv1d."""

    _axes = 1


class Conv2dTranspose(_Transposed):
    """The transpose of Conv2d."""

    _axes = 2

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        dtype: DType = dtypes.float32,
    ) -> None:
        window = kernel_size, stride, pad_mode, padding, dilation
        super().__init__(in_channels, out_channels, *window, group, has_bias, weight_init, bias_init, dtype)
        self._set_output_padding(output_padding)


class Conv3dTranspose(_Transposed):
    """The transpose of Conv3d."""

    _axes = 3

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        pad_mode: str = "same",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        group: int = 1,
        output_padding: Sizes = 0,
        has_bias: bool = False,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        data_format: str = "NCDHW",
        dtype: DType = dtypes.float32,
    ) -> None:
        window = kernel_size, stride, pad_mode, padding, dilation
        super().__init__(in_channels, out_channels, *window, group, has_bias, weight_init, bias_init, dtype)
        self.data_format = data_format
        self._set_output_padding(output_padding)
