"""Pooling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, cast, overload

import attrs

from ..abstract import AbstractTensor, DType, dtypes
from ..checks import CheckAndConvert, at_least, is_bool, is_int, make_error, one_of
from ..checks.validators import is_at_least, to_sizes
from ..eager import Tensor
from ..primitives.core.instances import shared
from ..primitives.core.signature import Operand
from ..primitives.nn.pooling import AdaptiveMaxIndices, AdaptivePool, MaxPoolWithIndices, Pool
from .annotations import TensorLike
from .narrowing import SameDType, lowered
from .windows import Sizes, per_axis
from .windows import padding as _padding

__all__ = [
    "AdaptiveAvgPool2D",
    "AdaptiveMaxPool2D",
    "AvgPool",
    "AvgPool3D",
    "MaxPool",
    "MaxPool3D",
    "adaptive_avg_pool2d",
    "adaptive_max_pool2d",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "max_pool2d",
    "max_pool3d",
]


def _window(subject: str, count: int, kernel_size: Any, strides: Any, pad_mode: str, pad: Any = 0) -> dict[str, Any]:
    return {
        "kernel_shape": per_axis(subject, "kernel_size", kernel_size, count),
        "strides": per_axis(subject, "strides", strides, count),
        **_padding(subject, pad_mode, pad, count),
    }


class _Pooling(SameDType):
    signature = (Operand("x", dtypes.FLOATS),)

    def __attrs_post_init__(self) -> None:
        self.general()  # so that a bad attribute is refused at once

    def general(self) -> Pool:
        raise NotImplementedError

    def body(self, x: Any) -> Any:
        return self.general()(x)


@attrs.frozen
class _Pooling2D(_Pooling):
    kernel_size: Sizes = 1
    strides: Sizes = 1
    pad_mode: str = attrs.field(default="valid", converter=lowered, validator=one_of("valid", "same"))
    data_format: str = attrs.field(default="NCHW", validator=one_of("NCHW"))


class MaxPool(_Pooling2D):
    """The maximum of each window of x [N, C, H, W]. `pad_mode` is "valid" or "same"."""

    def general(self) -> Pool:
        return Pool(**_window(self.name, 2, self.kernel_size, self.strides, self.pad_mode), reduction="max")


class AvgPool(_Pooling2D):
    """The mean of each window of x [N, C, H, W], without its padding. `pad_mode` is "valid" or "same"."""

    def general(self) -> Pool:
        return Pool(**_window(self.name, 2, self.kernel_size, self.strides, self.pad_mode), reduction="mean")


@attrs.frozen
class MaxPool3D(_Pooling):
    """The maximum of each window of x [N, C, D, H, W]. `pad_list` and `ceil_mode` need `pad_mode="pad"`."""

    kernel_size: Sizes = 1
    strides: Sizes = 1
    pad_mode: str = attrs.field(default="valid", converter=lowered)
    pad_list: Sizes = 0
    ceil_mode: bool | None = attrs.field(default=None, validator=attrs.validators.optional(is_bool))
    data_format: str = attrs.field(default="NCDHW", validator=one_of("NCDHW"))

    def general(self) -> Pool:
        window = _window(self.name, 3, self.kernel_size, self.strides, self.pad_mode, self.pad_list)
        if self.ceil_mode is not None and self.pad_mode != "pad":
            message = f"{self.name} is given a `ceil_mode`, which `pad_mode` {self.pad_mode!r} does not use"
            raise make_error("invalid-attribute", message, help="pass pad_mode='pad'")
        return Pool(**window, reduction="max", ceil_mode=bool(self.ceil_mode))


@attrs.frozen
class AvgPool3D(_Pooling):
    """The mean of each window of x [N, C, D, H, W]. A `divisor_override` other than 0 divides each sum."""

    kernel_size: Sizes = 1
    strides: Sizes = 1
    pad_mode: str = attrs.field(default="valid", converter=lowered)
    pad: Sizes = 0
    ceil_mode: bool = attrs.field(default=False, validator=is_bool)
    count_include_pad: bool = attrs.field(default=True, validator=is_bool)
    divisor_override: int = attrs.field(default=0, validator=[is_int, at_least(0)])
    data_format: str = attrs.field(default="NCDHW", validator=one_of("NCDHW"))

    def general(self) -> Pool:
        return Pool(
            **_window(self.name, 3, self.kernel_size, self.strides, self.pad_mode, self.pad),
            reduction="mean",
            ceil_mode=self.ceil_mode,
            count_padding=self.count_include_pad,
            divisor=self.divisor_override,
        )


def _output_size(value: Any) -> tuple[int | None, ...]:
    given = value if isinstance(value, tuple | list) else to_sizes(value) * 2
    sizes = tuple(None if size is None else to_sizes((size,))[0] for size in given)
    if len(sizes) != 2 or not all(size is None or is_at_least(size, 0, "`output_size`") for size in sizes):
        raise make_error(
            "invalid-attribute", f"`output_size` must be one size, or two sizes or Nones, but got {value!r}"
        )
    return sizes


@attrs.frozen
class _AdaptivePooling(SameDType):
    output_size: tuple[int | None, ...] = attrs.field(converter=_output_size)

    signature = (Operand("x", dtypes.FLOATS),)

    def require(self, check: CheckAndConvert, x: AbstractTensor) -> None:
        check.rank(x, 3, 4)

    def sizes(self, x: Any) -> tuple[Any, ...]:
        return tuple(x.shape[axis] if size is None else size for axis, size in enumerate(self.output_size, start=-2))


class AdaptiveAvgPool2D(_AdaptivePooling):
    """Average the last two axes of x [N, C, H, W] or [C, H, W] to `output_size`, in which None keeps a size."""

    def body(self, x: Any) -> Any:
        return AdaptivePool("mean")(x, self.sizes(x))


class AdaptiveMaxPool2D(_AdaptivePooling):
    """As AdaptiveAvgPool2D with maxima. It also returns where in its plane each one lies."""

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[DType, DType]:  # type: ignore[override]
        return x.dtype, dtypes.int64

    def body(self, x: Any) -> Any:
        return AdaptivePool("max")(x, self.sizes(x)), AdaptiveMaxIndices()(x, self.sizes(x))


def adaptive_avg_pool2d(input: TensorLike, output_size: int | Sequence[int | None]) -> Tensor:
    """Average the last two axes to `output_size`."""
    return shared(AdaptiveAvgPool2D, output_size)(input)


@overload
def adaptive_max_pool2d(
    input: TensorLike, output_size: int | Sequence[int | None], return_indices: Literal[False] = ...
) -> Tensor: ...
@overload
def adaptive_max_pool2d(
    input: TensorLike, output_size: int | Sequence[int | None], *, return_indices: Literal[True]
) -> tuple[Tensor, Tensor]: ...
@overload
def adaptive_max_pool2d(
    input: TensorLike, output_size: int | Sequence[int | None], return_indices: bool = ...
) -> Tensor | tuple[Tensor, Tensor]: ...
def adaptive_max_pool2d(
    input: TensorLike, output_size: int | Sequence[int | None], return_indices: bool = False
) -> Tensor | tuple[Tensor, Tensor]:
    """Max-pool the last two axes to `output_size`."""
    maxima, indices = shared(AdaptiveMaxPool2D, output_size)(input)
    return (maxima, indices) if return_indices else maxima


def _max_pool(count: int, size: Any, stride: Any, pad: Any, dilation: Any, ceil: bool, indexed: bool) -> Any:
    subject = f"max_pool{count}d"
    window = _window(subject, count, size, size if stride is None else stride, "pad", pad)
    window |= {"dilations": per_axis(subject, "dilation", dilation, count), "ceil_mode": ceil}
    return MaxPoolWithIndices(**window, per_plane=True) if indexed else Pool(**window, reduction="max")


@overload
def max_pool2d(
    x: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None = ...,
    padding: Sizes = ...,
    dilation: Sizes = ...,
    return_indices: Literal[False] = ...,
    ceil_mode: bool = ...,
) -> Tensor: ...
@overload
def max_pool2d(
    x: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None = ...,
    padding: Sizes = ...,
    dilation: Sizes = ...,
    *,
    return_indices: Literal[True],
    ceil_mode: bool = ...,
) -> tuple[Tensor, Tensor]: ...
@overload
def max_pool2d(
    x: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None = ...,
    padding: Sizes = ...,
    dilation: Sizes = ...,
    return_indices: bool = ...,
    ceil_mode: bool = ...,
) -> Tensor | tuple[Tensor, Tensor]: ...
def max_pool2d(
    x: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    return_indices: bool = False,
    ceil_mode: bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    """The maximum of each window of x [N, C, H, W]. By default the stride is the window's size."""
    return cast(
        "Tensor | tuple[Tensor, Tensor]",
        shared(_max_pool, 2, kernel_size, stride, padding, dilation, ceil_mode, return_indices)(x),
    )


@overload
def max_pool3d(
    x: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None = ...,
    padding: Sizes = ...,
    dilation: Sizes = ...,
    ceil_mode: bool = ...,
    return_indices: Literal[False] = ...,
) -> Tensor: ...
@overload
def max_pool3d(
    x: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None = ...,
    padding: Sizes = ...,
    dilation: Sizes = ...,
    ceil_mode: bool = ...,
    *,
    return_indices: Literal[True],
) -> tuple[Tensor, Tensor]: ...
@overload
def max_pool3d(
    x: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None = ...,
    padding: Sizes = ...,
    dilation: Sizes = ...,
    ceil_mode: bool = ...,
    return_indices: bool = ...,
) -> Tensor | tuple[Tensor, Tensor]: ...
def max_pool3d(
    x: TensorLike,
    kernel_size: Sizes,
    stride: Sizes | None = None,
    padding: Sizes = 0,
    dilation: Sizes = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    """As `max_pool2d`, for x [N, C, D, H, W]."""
    return cast(
        "Tensor | tuple[Tensor, Tensor]",
        shared(_max_pool, 3, kernel_size, stride, padding, dilation, ceil_mode, return_indices)(x),
    )


def _avg_pool(count: int, size: Any, stride: Any, pad: Any, ceil: bool, count_padding: bool, divisor: int) -> Pool:
    window = _window(f"avg_pool{count}d", count, size, stride, "pad", pad)
    window["overhang"] = "at least one" if ceil else None
    return Pool(**window, reduction="mean", ceil_mode=ceil, count_padding=count_padding, divisor=divisor)


def avg_pool1d(
    input_x: TensorLike,
    kernel_size: Sizes = 1,
    stride: Sizes = 1,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """The mean of each window of input_x [N, C, L]."""
    return shared(_avg_pool, 1, kernel_size, stride, padding, ceil_mode, count_include_pad, 0)(input_x)


def avg_pool2d(
    input_x: TensorLike,
    kernel_size: Sizes = 1,
    stride: Sizes = 1,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int = 0,
) -> Tensor:
    """The mean of each window of input_x [N, C, H, W]."""
    return shared(_avg_pool, 2, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)(input_x)


def avg_pool3d(
    input_x: TensorLike,
    kernel_size: Sizes = 1,
    stride: Sizes = 1,
    padding: Sizes = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int = 0,
) -> Tensor:
    """The mean of each window of input_x [N, C, D, H, W]."""
    return shared(_avg_pool, 3, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)(input_x)
