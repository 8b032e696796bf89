"""Pooling layers. `pad_mode` is "valid", "same" or "pad". Those with a window also take an input without a batch."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from .. import ops
from ..eager import Tensor
from ..ops import windows
from ..ops.narrowing import of_rank
from ..ops.windows import Sizes
from ..primitives import Primitive
from ..primitives.nn.pooling import MaxPoolWithIndices, Pool
from .arguments import channels_first, count, require
from .cell import Cell

__all__ = [
    "AdaptiveAvgPool1d", "AdaptiveAvgPool2d", "AdaptiveAvgPool3d", "AdaptiveMaxPool1d", "AdaptiveMaxPool2d",
    "AvgPool1d", "AvgPool2d", "AvgPool3d", "MaxPool1d", "MaxPool2d", "MaxPool3d",
]  # fmt: skip


class _Pooling(Cell):
    _axes: ClassVar[int]
    _pool: Primitive
    format = "NCHW"

    def _window(
        self, kernel_size: Sizes, stride: Sizes, pad_mode: str, padding: Sizes, ceil_mode: bool
    ) -> dict[str, Any]:
        """Keeps the arguments, and gives the attributes of the primitive."""
        self.kernel_size, self.stride, self.pad_mode, self.padding = kernel_size, stride, pad_mode.lower(), padding
        name = type(self).__name__
        sizes = windows.per_axis(name, "kernel_size", kernel_size, self._axes)
        if isinstance(padding, tuple | list) and len(padding) == 1:
            (padding,) = padding
        sides = windows.padding(name, self.pad_mode, padding, self._axes)
        pairs = zip(sides["pads"], sides["pads"][self._axes :], sizes, strict=False)
        require(self, all(a + b <= size for a, b, size in pairs), "a `padding` of at most half the window", padding)
        strides = windows.per_axis(name, "stride", stride, self._axes)
        return {"kernel_shape": sizes, "strides": strides, "ceil_mode": ceil_mode and self.pad_mode != "same", **sides}

    def construct(self, x: Tensor) -> Any:
        channels_first(self, self.format)
        if of_rank(type(self).__name__, x, self._axes + 1, self._axes + 2).ndim == self._axes + 2:
            return self._pooled(x)
        result = self._pooled(x[None])
        return tuple(each[0] for each in result) if isinstance(result, tuple) else result[0]

    def _pooled(self, x: Tensor) -> Any:
        return self._pool(x)


class _MaxPooling(_Pooling):
    def __init__(
        self,
        kernel_size: Sizes = 1,
        stride: Sizes = 1,
        pad_mode: str = "valid",
        padding: Sizes = 0,
        dilation: Sizes = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__()
        window = self._window(kernel_size, stride, pad_mode, padding, ceil_mode)
        is_plain = dilation == 1 and not return_indices and not ceil_mode
        needs = "`pad_mode` 'pad' for `dilation`, `return_indices` or `ceil_mode`"
        require(self, self.pad_mode == "pad" or is_plain, needs, pad_mode)
        is_per_axis = not isinstance(padding, tuple | list) or len(padding) in (1, self._axes)
        require(self, is_per_axis, "one `padding`, or one for each axis", padding)
        window["dilations"] = windows.per_axis(type(self).__name__, "dilation", dilation, self._axes)
        self.return_indices, self.format = return_indices, data_format
        self._pool = MaxPoolWithIndices(**window, per_plane=True) if return_indices else Pool(**window, reduction="max")


class MaxPool1d(_MaxPooling):
    """The maximum of each window of x [N, C, L], and with `return_indices` its position."""

    _axes = 1


class MaxPool2d(_MaxPooling):
    """The maximum of each window of x [N, C, H, W], and with `return_indices` its position."""

    _axes = 2


class MaxPool3d(_MaxPooling):
    """The maximum of each window of x [N, C, D, H, W], and with `return_indices` its position."""

    _axes = 3


class _AvgPooling(_Pooling):
    def __init__(
        self,
        kernel_size: Sizes = 1,
        stride: Sizes = 1,
        pad_mode: str = "valid",
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__()
        window = self._window(kernel_size, stride, pad_mode, padding, ceil_mode)
        self.ceil_mode, self.count_include_pad, self.format = ceil_mode, count_include_pad, data_format
        counts_padding = count_include_pad and (self.pad_mode != "same" or self._axes == 3)
        window["overhang"] = "at least one" if ceil_mode else None
        self._pool = Pool(**window, reduction="mean", count_padding=counts_padding, divisor=divisor_override or 0)


class AvgPool1d(_AvgPooling):
    """The mean of each window of x [N, C, L]. Even with "same", an axis with room for just one window gives one."""

    _axes = 1

    def _pooled(self, x: Tensor) -> Tensor:
        if self.pad_mode == "same" and self.count_include_pad and not self.ceil_mode:
            size, stride = (
                windows.per_axis("AvgPool1d", "window", each, 1)[0] for each in (self.kernel_size, self.stride)
            )
            if x.shape[2] < size + stride:
                return ops.avg_pool1d(x, size, stride)
        result: Tensor = self._pool(x)
        return result


class AvgPool2d(_AvgPooling):
    """The mean of each window of x [N, C, H, W]."""

    _axes = 2


class AvgPool3d(_AvgPooling):
    """The mean of each window of x [N, C, D, H, W]."""

    _axes = 3


class AdaptiveAvgPool1d(Cell):
    """Averages the last axis of x [N, C, L] to `output_size`, which must divide it."""

    def __init__(self, output_size: int) -> None:
        super().__init__()
        self.output_size = count(self, "output_size", output_size)

    def construct(self, x: Tensor) -> Tensor:
        return ops.adaptive_avg_pool1d(x, self.output_size)


class AdaptiveMaxPool1d(Cell):
    """As AdaptiveAvgPool1d, with maxima."""

    def __init__(self, output_size: int) -> None:
        super().__init__()
        self.output_size = count(self, "output_size", output_size)

    def construct(self, x: Tensor) -> Tensor:
        return ops.adaptive_max_pool1d(x, self.output_size)


class AdaptiveAvgPool2d(Cell):
    """Averages the last two axes to `output_size`, in which None keeps a size."""

    def __init__(self, output_size: int | Sequence[int | None]) -> None:
        super().__init__()
        self.output_size = output_size

    def construct(self, input: Tensor) -> Tensor:
        return ops.adaptive_avg_pool2d(input, self.output_size)


class AdaptiveAvgPool3d(Cell):
    """Averages the last three axes to `output_size`, in which None keeps a size."""

    def __init__(self, output_size: int | Sequence[int | None]) -> None:
        super().__init__()
        self.output_size = output_size

    def construct(self, input: Tensor) -> Tensor:
        return ops.adaptive_avg_pool3d(input, self.output_size)


class AdaptiveMaxPool2d(Cell):
    """As AdaptiveAvgPool2d with maxima, and with `return_indices` their positions."""

    def __init__(self, output_size: int | Sequence[int | None], return_indices: bool = False) -> None:
        super().__init__()
        self.output_size, self.return_indices = output_size, return_indices

    def construct(self, input: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        return ops.adaptive_max_pool2d(input, self.output_size, self.return_indices)
