"""Convolutions."""

from __future__ import annotations

from typing import Any, ClassVar

import attrs

from ..abstract import AbstractTensor, dtypes
from ..checks import CheckAndConvert, at_least, is_int, make_error, one_of
from ..eager import Tensor
from ..primitives.core.instances import shared
from ..primitives.core.signature import Operand, Takes
from ..primitives.nn.convolution import Conv, ConvTranspose
from .annotations import TensorLike
from .narrowing import SameDType, lowered
from .windows import Sizes, padding, per_axis

__all__ = [
    "Conv2D",
    "Conv2DTranspose",
    "Conv3D",
    "Conv3DTranspose",
    "conv1d",
    "conv2d",
    "conv3d",
    "conv_transpose2d",
]

_DTYPES = dtypes.FLOATS - {dtypes.float64}
_POSITIVE = [is_int, at_least(1)]


def _window(subject: str, count: int, pad_mode: str, pad: Any, stride: Any, dilation: Any) -> dict[str, Any]:
    return {
        "strides": per_axis(subject, "stride", stride, count),
        "dilations": per_axis(subject, "dilation", dilation, count),
        **padding(subject, pad_mode, pad, count),
    }


class _Convolution(SameDType):
    """Subclasses declare the attributes, since their order differs from one to the next."""

    axes: ClassVar[int]
    out_channel: int
    kernel_size: Sizes
    pad_mode: str
    pad: Sizes
    stride: Sizes
    dilation: Sizes
    group: int

    signature: ClassVar[tuple[Operand, ...]] = (Operand("x", _DTYPES), Operand("weight"))

    def __attrs_post_init__(self) -> None:
        self.general()  # so that a bad attribute is refused at once

    def shared_attributes(self) -> dict[str, Any]:
        window = _window(self.name, self.axes, self.pad_mode, self.pad, self.stride, self.dilation)
        kernel = per_axis(self.name, "kernel_size", self.kernel_size, self.axes)
        return {**window, "kernel_shape": kernel, "group": self.group}

    def general(self) -> Conv | ConvTranspose:
        return Conv(**self.shared_attributes())

    def require(self, check: CheckAndConvert, x: AbstractTensor, weight: AbstractTensor, *rest: object) -> None:
        check.rank(x, self.axes + 2)
        self.require_channels(check, weight)

    def require_channels(self, check: CheckAndConvert, weight: AbstractTensor) -> None:
        if weight.rank == self.axes + 2:  # any other rank is for the general rule to refuse
            check.shape(weight, (self.out_channel, *[None] * (self.axes + 1)))

    def body(self, x: Any, weight: Any) -> Any:
        return self.general()(x, weight)


@attrs.frozen
class Conv2D(_Convolution):
    """Convolve x [N, C, H, W] with weight [out_channel, C / group, *kernel_size].

    `pad_mode` is "valid", "same" or "pad"; the last uses `pad`, one int or (top, bottom, left, right).
    """

    out_channel: int = attrs.field(validator=_POSITIVE)
    kernel_size: Sizes
    mode: int = attrs.field(default=1, validator=one_of(1))
    pad_mode: str = "valid"
    pad: Sizes = 0
    stride: Sizes = 1
    dilation: Sizes = 1
    group: int = attrs.field(default=1, validator=_POSITIVE)
    data_format: str = attrs.field(default="NCHW", validator=one_of("NCHW"))

    axes = 2


@attrs.frozen
class Conv3D(_Convolution):
    """Convolve x [N, C, D, H, W] with weight [out_channel, C / group, *kernel_size]. See Conv2D."""

    out_channel: int = attrs.field(validator=_POSITIVE)
    kernel_size: Sizes
    mode: int = attrs.field(default=1, validator=one_of(1))
    pad_mode: str = attrs.field(default="valid", converter=lowered)
    pad: Sizes = 0
    stride: Sizes = 1
    dilation: Sizes = 1
    group: int = attrs.field(default=1, validator=_POSITIVE)
    data_format: str = attrs.field(default="NCDHW", validator=one_of("NCDHW"))

    axes = 3


@attrs.frozen
class Conv2DTranspose(_Convolution):
    """The gradient of Conv2D with respect to an input of shape `input_size`. The attributes are that Conv2D's."""

    out_channel: int = attrs.field(validator=_POSITIVE)
    kernel_size: Sizes
    pad_mode: str = attrs.field(default="valid", converter=lowered)
    pad: Sizes = 0
    pad_list: Sizes | None = None  # if given, the padding, whatever `pad_mode` says
    mode: int = attrs.field(default=1, validator=one_of(1))
    stride: Sizes = 1
    dilation: Sizes = 1
    group: int = attrs.field(default=1, validator=_POSITIVE)
    data_format: str = attrs.field(default="NCHW", validator=one_of("NCHW"))

    axes = 2
    signature = (
        Operand("dout", _DTYPES),
        Operand("weight"),
        Operand(
            "input_size",
            dtypes.INDICES,
            decides_shape=True,
            takes=Takes.TENSOR | Takes.TUPLE,
            needs="a shape that convolves to that of `dout`",
        ),
    )

    def general(self) -> ConvTranspose:
        explicit = {} if self.pad_list is None else padding(self.name, "pad", self.pad_list, self.axes)
        return ConvTranspose(**(self.shared_attributes() | explicit), as_gradient=True)

    def require_channels(self, check: CheckAndConvert, weight: AbstractTensor) -> None:
        """MindSpore takes them from the weight, and its own layers pass either count as `out_channel`."""

    def body(self, dout: Any, weight: Any, input_size: Any) -> Any:  # type: ignore[override]
        return self.general()(dout, weight, None, input_size)


@attrs.frozen
class Conv3DTranspose(_Convolution):
    """The transpose of Conv3D, with weight [in_channel, out_channel / group, *kernel_size]."""

    in_channel: int = attrs.field(validator=_POSITIVE)
    out_channel: int = attrs.field(validator=_POSITIVE)
    kernel_size: Sizes
    mode: int = attrs.field(default=1, validator=one_of(1))
    pad_mode: str = attrs.field(default="valid", converter=lowered)
    pad: Sizes = 0
    stride: Sizes = 1
    dilation: Sizes = 1
    group: int = attrs.field(default=1, validator=_POSITIVE)
    output_padding: Sizes = 0
    data_format: str = attrs.field(default="NCDHW", validator=one_of("NCDHW"))

    axes = 3

    def general(self) -> ConvTranspose:
        extra = per_axis(self.name, "output_padding", self.output_padding, self.axes, least=0)
        if any(extra) and self.pad_mode != "pad":
            message = f"{self.name} is given an `output_padding`, which `pad_mode` {self.pad_mode!r} does not use"
            raise make_error("invalid-attribute", message, help="pass pad_mode='pad'")
        return ConvTranspose(**self.shared_attributes(), output_padding=extra)

    def require_channels(self, check: CheckAndConvert, weight: AbstractTensor) -> None:
        if weight.rank == self.axes + 2:
            check.shape(weight, (self.in_channel, self.out_channel // self.group, None, None, None))


def _conv(count: int, pad_mode: str, pad: Any, stride: Any, dilation: Any, groups: int) -> Conv:
    return Conv(**_window(f"conv{count}d", count, pad_mode, pad, stride, dilation), group=groups)


def conv1d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: Sizes = 1,
    pad_mode: str = "valid",
    padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Convolve input [N, C, L] with weight [filters, C / groups, k]. `padding` needs `pad_mode="pad"`."""
    return shared(_conv, 1, pad_mode, padding, stride, dilation, groups)(input, weight, bias)


def conv2d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: Sizes = 1,
    pad_mode: str = "valid",
    padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Convolve input [N, C, H, W] with weight [filters, C / groups, kh, kw]. `padding` needs `pad_mode="pad"`."""
    return shared(_conv, 2, pad_mode, padding, stride, dilation, groups)(input, weight, bias)


def conv3d(
    input: TensorLike,
    weight: TensorLike,
    bias: TensorLike | None = None,
    stride: Sizes = 1,
    pad_mode: str = "valid",
    padding: Sizes = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """As `conv2d`, for input [N, C, D, H, W]."""
    return shared(_conv, 3, pad_mode, padding, stride, dilation, groups)(input, weight, bias)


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
    """The transpose of `conv2d`, with weight [C, filters / groups, kh, kw]."""
    window = _window("conv_transpose2d", 2, "pad", padding, stride, dilation)
    extra = per_axis("conv_transpose2d", "output_padding", output_padding, 2, least=0)
    return ConvTranspose(**window, group=groups, output_padding=extra)(input, weight, bias)
