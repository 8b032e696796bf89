"""Resizing images, and moving pixels between space and depth."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import attrs

from ..abstract import AbstractScalar, dtypes
from ..checks import at_least, is_bool, is_int, make_error
from ..checks.validators import to_sizes
from ..eager import Tensor
from ..primitives.core.instances import shared
from ..primitives.core.signature import Operand, Takes
from ..primitives.nn import vision
from ..primitives.nn.pooling import AdaptivePool
from ..primitives.nn.resizing import Resize
from .annotations import TensorLike
from .narrowing import SameDType, as_tensor

__all__ = [
    "DepthToSpace",
    "ResizeBicubic",
    "ResizeBilinearV2",
    "ResizeNearestNeighbor",
    "ResizeNearestNeighborV2",
    "SpaceToDepth",
    "grid_sample",
    "interpolate",
    "pixel_shuffle",
    "pixel_unshuffle",
]

_SIZE = Operand("size", dtypes.INDICES, decides_shape=True, takes=Takes.TENSOR | Takes.TUPLE)
# The general mode, and the number of spatial axes that it is for, if that is fixed.
_INTERPOLATIONS = {
    "nearest": ("nearest", None),
    "nearest-exact": ("nearest", None),
    "area": ("area", None),
    "linear": ("linear", 1),
    "bilinear": ("linear", 2),
    "trilinear": ("linear", 3),
    "bicubic": ("cubic", 2),
}


def _general(mode: str, align_corners: bool, half_pixel_centers: bool, rank: int = 4) -> Resize:
    if align_corners and half_pixel_centers:
        raise make_error("invalid-attribute", "`align_corners` and `half_pixel_centers` cannot both be True")
    centres = "tf_half_pixel_for_nn" if mode == "nearest" else "half_pixel"
    return Resize(
        mode=mode,
        coordinates="align_corners" if align_corners else centres if half_pixel_centers else "asymmetric",
        rounding="round_prefer_ceil" if align_corners else "floor",
        cubic_coefficient=-0.5 if half_pixel_centers else -0.75,
        exclude_outside=mode == "cubic" and half_pixel_centers,
        axes=tuple(range(2, rank)),
        rank=rank,
    )


@attrs.frozen
class _Resizing(SameDType):
    align_corners: bool = attrs.field(default=False, validator=is_bool)
    half_pixel_centers: bool = attrs.field(default=False, validator=is_bool)

    mode = "linear"
    signature = (Operand("image", dtypes.FLOATS), _SIZE)

    def body(self, image: Any, size: Any) -> Any:
        return _general(self.mode, self.align_corners, self.half_pixel_centers)(image, None, None, size)


class ResizeBilinearV2(_Resizing):
    """Resize image [N, C, H, W] to `size`, a height and a width, by bilinear interpolation."""


class ResizeBicubic(_Resizing):
    """Resize image [N, C, H, W] to `size`, a height and a width, by bicubic interpolation."""

    mode = "cubic"


class ResizeNearestNeighborV2(_Resizing):
    """Resize image [N, C, H, W] to `size`, a height and a width, by copying the nearest pixel."""

    mode = "nearest"
    signature = (Operand("image", dtypes.FLOATS | {dtypes.uint8}), _SIZE)


@attrs.frozen
class ResizeNearestNeighbor(SameDType):
    """As ResizeNearestNeighborV2, with the size as an attribute."""

    size: tuple[int, ...] = attrs.field(converter=to_sizes, validator=at_least(1))
    align_corners: bool = attrs.field(default=False, validator=is_bool)
    half_pixel_centers: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("input_x", dtypes.REALS),)

    def body(self, x: Any) -> Any:
        return _general("nearest", self.align_corners, self.half_pixel_centers)(x, None, None, self.size)


@attrs.frozen
class _BlockMove(SameDType):
    block_size: int = attrs.field(validator=[is_int, at_least(2)])

    signature = (Operand("x", dtypes.NUMBERS),)


class DepthToSpace(_BlockMove):
    """Turn x [N, C * b * b, H, W] into [N, C, H * b, W * b], where b is `block_size`."""

    def body(self, x: Any) -> Any:
        return vision.DepthToSpace(self.block_size)(x)


class SpaceToDepth(_BlockMove):
    """The inverse of DepthToSpace."""

    def body(self, x: Any) -> Any:
        return vision.SpaceToDepth(self.block_size)(x)


def pixel_shuffle(input: TensorLike, upscale_factor: int) -> Tensor:
    """Spread each `upscale_factor` squared neighbouring channels of input [..., C, H, W] over a block of pixels."""
    return _on_images(vision.DepthToSpace(upscale_factor, channels_first=True), as_tensor("pixel_shuffle", input))


def pixel_unshuffle(input: TensorLike, downscale_factor: int) -> Tensor:
    """The inverse of `pixel_shuffle`."""
    return _on_images(vision.SpaceToDepth(downscale_factor, channels_first=True), as_tensor("pixel_unshuffle", input))


def _on_images(move: vision.DepthToSpace | vision.SpaceToDepth, x: Tensor) -> Tensor:
    """With all the axes before the channels as the batch."""
    if x.ndim in (0, 1, 2, 4):
        return move(x)
    moved = move(x.reshape(math.prod(x.shape[:-3]), *x.shape[-3:]))
    return moved.reshape((*x.shape[:-3], *moved.shape[1:]))


def grid_sample(
    input: TensorLike,
    grid: TensorLike,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    """Sample input [N, C, ...] at the points of `grid` [N, ..., (x, y)], whose coordinates go from -1 to 1."""
    general = {"bilinear": "linear", "bicubic": "cubic"}.get(mode, mode)
    return vision.GridSample(mode=general, padding_mode=padding_mode, align_corners=bool(align_corners))(input, grid)


def interpolate(
    input: TensorLike,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
) -> Tensor:
    """Resize the axes after the batch and the channels, to `size` or by `scale_factor`.

    `mode` is "nearest", "nearest-exact", "area", "linear", "bilinear", "trilinear" or "bicubic".
    With `recompute_scale_factor`, the scale is that of the rounded sizes.
    """
    if mode not in _INTERPOLATIONS:
        message = f"interpolate needs `mode` to be one of {', '.join(_INTERPOLATIONS)}, but got {mode!r}"
        raise make_error("invalid-attribute", message)
    if (size is None) == (scale_factor is None):
        raise make_error("arity", "interpolate needs exactly one of `size` and `scale_factor`")
    method, count = _INTERPOLATIONS[mode]
    if align_corners is not None and count is None:
        raise make_error("invalid-attribute", f"interpolate has no use for `align_corners` in mode {mode!r}")
    count = count or max(input.ndim - 2, 1)
    scales = None if scale_factor is None else tuple(map(_scale, _for_each(scale_factor, count)))
    sizes = None if size is None else _for_each(size, count)
    if scales is not None and (recompute_scale_factor or method == "area"):
        sizes = tuple(math.floor(length * scale) for length, scale in zip(input.shape[2:], scales, strict=False))
        scales = None
    if method == "area":
        return AdaptivePool("mean")(input, sizes)
    half_pixel = mode != "nearest" and not align_corners
    return shared(_general, method, bool(align_corners), half_pixel, count + 2)(input, None, scales, sizes)


def _scale(factor: Any) -> Any:
    """A float. One that traced code has computed from sizes stays as it is."""
    return factor * 1.0 if isinstance(getattr(factor, "abstract", None), AbstractScalar) else float(factor)


def _for_each(value: Any, count: int) -> tuple[Any, ...]:
    values = tuple(value) if isinstance(value, tuple | list) else (value,) * count
    if len(values) != count:
        raise make_error(
            "dim-mismatch", f"interpolate needs a value for each of {count} spatial axes, but got {value!r}"
        )
    return values
