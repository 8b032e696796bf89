"""Resizing and sampling images, and moving their pixels and channels."""

from __future__ import annotations

import math
from collections.abc import Collection
from functools import partial
from typing import Any

from .... import ops
from ....abstract import AbstractTensor, DType, dtypes
from ....checks import AbortRule, At, CheckAndConvert, make_error
from ....ops.narrowing import no_rule, of_dtype
from ....primitives.core.instances import shared
from ....primitives.nn.resizing import Resize
from ...tensor import TracedTensor
from ..demands import demands, is_empty
from ..promotion import number_of
from ..requiring import require
from ..strides import Layout
from ..table import stands_for


@demands
def _resizable(
    check: CheckAndConvert, input: AbstractTensor, sizes: AbstractTensor, *, allowed: Collection[DType]
) -> None:
    check.dtype(input, allowed)
    lengths = check.sizes(sizes)
    for axis, size in enumerate(check.rank(input, len(lengths) + 2)[1:], start=1):
        check.at_least(f"the size on axis {axis}", size, 1, at=[At(input, axis)])
    for axis, length in enumerate(lengths, start=2):
        check.at_least(f"the result's size on axis {axis}", length, 1, at=[At(input, axis)])
    if check.failed:
        raise AbortRule


def _resize(mode: str, coordinates: str, antialias: bool, rank: int) -> Resize:
    return Resize(
        mode=mode,
        coordinates=coordinates,
        rounding="floor",
        axes=tuple(range(2, rank)),
        antialias=antialias,
        exclude_outside=antialias,
        cubic_coefficient=-0.5 if antialias else -0.75,
    )


def _scaled(size: Any, factor: Any) -> Any:
    """PyTorch multiplies in double precision, as Python does."""
    if type(factor) in (int, float) and _is_exact(factor):
        top, bottom = float(factor).as_integer_ratio()
        return size * top if bottom == 1 else size * top // bottom
    return math.floor(size * factor)


def _is_exact(factor: float) -> bool:
    """Whether no precision rounds its product with a size."""
    return float(factor * 64).is_integer()


def _upsampled(mode: str, coordinates: str, antialias: bool, input: TracedTensor, sizes: Any, factors: Any) -> Any:
    """Other factors than exact ones give PyTorch's sizes, and its elements as with `recompute_scale_factor`."""
    scales = None
    if sizes is None:
        factors = tuple(map(number_of, factors))
        sizes = [_scaled(size, factor) for size, factor in zip(input.shape[2:], factors, strict=True)]
        is_exact = all(type(factor) in (int, float) and _is_exact(factor) for factor in factors)
        if is_exact and coordinates != "align_corners" and any(factor % 1 for factor in factors):
            scales = tuple(map(float, factors))
    sizes = tuple(map(number_of, sizes))
    if antialias and input.dtype in (dtypes.float16, dtypes.bfloat16):
        raise no_rule(f"`antialias` on {input.dtype}, which only some devices have")
    takes_bytes = mode == "nearest" or len(sizes) == 2
    x = _resizable("interpolate", input, sizes, dtypes.FLOATS | {dtypes.uint8} if takes_bytes else dtypes.FLOATS)
    return shared(_resize, mode, coordinates, antialias, len(sizes) + 2)(x, None, scales, None if scales else sizes)


def _interpolated(mode: str, antialias: bool, input: TracedTensor, sizes: Any, corners: bool, factors: Any) -> Any:
    return _upsampled(mode, "align_corners" if corners else "half_pixel", antialias, input, sizes, factors)


stands_for("torch.sym_int", layout=Layout.NONE)(math.trunc)  # `interpolate` rounds its scaled sizes with it
_resizing = partial(stands_for, layout=Layout.MEMORY_FORMAT)
for _axes in (1, 2, 3):
    _resizing(f"nn.upsample_nearest{_axes}d")(partial(_upsampled, "nearest", "asymmetric", False))
    _resizing(f"nn._upsample_nearest_exact{_axes}d")(partial(_upsampled, "nearest", "tf_half_pixel_for_nn", False))
_LINEAR = ("nn.upsample_linear1d", "nn.upsample_bilinear2d", "nn.upsample_trilinear3d")
_resizing(*_LINEAR)(partial(_interpolated, "linear", False))
_resizing("nn.upsample_bicubic2d")(partial(_interpolated, "cubic", False))
_resizing("nn._upsample_bilinear2d_aa")(partial(_interpolated, "linear", True))
_resizing("nn._upsample_bicubic2d_aa")(partial(_interpolated, "cubic", True))


@demands
def _sampled(check: CheckAndConvert, input: AbstractTensor, grid: AbstractTensor, *, is_cubic: bool) -> None:
    check.dtype(input, dtypes.FLOATS)
    check.same_dtype((input, grid))
    check.rank(input, *((4,) if is_cubic else (4, 5)))


@stands_for("torch.grid_sampler", layout=Layout.CONTIGUOUS)
def grid_sampler(input: TracedTensor, grid: Any, mode: int, padding_mode: int, align_corners: bool) -> Any:
    x: Any = _sampled("grid_sample", input, grid, mode == 2)
    modes = ("bilinear", "nearest", "bicubic")[mode], ("zeros", "border", "reflection")[padding_mode]
    return ops.grid_sample(x, grid, *modes, align_corners)


@stands_for("F.affine_grid", layout=Layout.CONTIGUOUS)
def affine_grid(theta: Any, size: Any, align_corners: bool | None = None) -> Any:
    sizes = tuple(map(number_of, size))
    for each in sizes:
        require("affine_grid", theta, "size >= 1", "each of `size` to be at least 1", size=each)
    return ops.affine_grid(of_dtype("affine_grid", theta, dtypes.FLOATS), sizes, bool(align_corners))


@stands_for("torch.pixel_shuffle", layout=Layout.PLAIN)
def pixel_shuffle(input: Any, upscale_factor: int) -> Any:
    return ops.pixel_shuffle(input, upscale_factor)


@stands_for("torch.pixel_unshuffle", layout=Layout.PLAIN)
def pixel_unshuffle(input: Any, downscale_factor: int) -> Any:
    if is_empty(input):
        raise no_rule("`pixel_unshuffle` of an empty tensor")
    return ops.pixel_unshuffle(input, downscale_factor)


@stands_for("torch.channel_shuffle", "torch.native_channel_shuffle", layout=Layout.MEMORY_FORMAT)
def channel_shuffle(input: Any, groups: int) -> Any:
    if input.ndim < 3:
        raise make_error("rank-mismatch", f"channel_shuffle needs a tensor of rank 3 or more, but got {input.abstract}")
    return ops.stack(shared(ops.Split, 1, groups)(input), 2).flatten(1, 2)
