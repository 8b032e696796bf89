"""Kernels that rearrange, sample and crop images."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from itertools import product
from math import prod

import numpy as np

from ...primitives.nn.vision import (
    AffineGrid,
    CenterCropPad,
    Col2Im,
    DeformConv,
    DepthToSpace,
    GridSample,
    SpaceToDepth,
)
from ..registry import kernel
from .convolution import finished
from .resizing import cubic_weights
from .windows import overlap_add, reframed, tracks_of, widened

# The elements that a coordinate draws on along one axis, and their weights.
Neighbours = list[tuple[np.ndarray, np.ndarray]]


@kernel(DepthToSpace)
def depth_to_space(op: DepthToSpace, x: np.ndarray) -> np.ndarray:
    (batch, depth, height, width), side = x.shape, op.block_size
    channels = depth // side**2
    if op.channels_first:
        blocks = x.reshape(batch, channels, side, side, height, width).transpose(0, 1, 4, 2, 5, 3)
    else:
        blocks = x.reshape(batch, side, side, channels, height, width).transpose(0, 3, 4, 1, 5, 2)
    return blocks.reshape(batch, channels, height * side, width * side)


@kernel(SpaceToDepth)
def space_to_depth(op: SpaceToDepth, x: np.ndarray) -> np.ndarray:
    (batch, channels), side = x.shape[:2], op.block_size
    height, width = x.shape[2] // side, x.shape[3] // side
    order = (0, 1, 3, 5, 2, 4) if op.channels_first else (0, 3, 5, 1, 2, 4)
    blocks = x.reshape(batch, channels, height, side, width, side).transpose(order)
    return blocks.reshape(batch, channels * side**2, height, width)


@kernel(GridSample)
def grid_sample(op: GridSample, x: np.ndarray, grid: np.ndarray) -> np.ndarray:
    points = grid.reshape(len(grid), prod(grid.shape[1:-1]), grid.shape[-1]).astype(np.float64)
    axes = [_grid_neighbours(op, points[..., -1 - axis], length) for axis, length in enumerate(x.shape[2:])]
    return _sample(widened(x), axes).reshape(*x.shape[:2], *grid.shape[1:-1]).astype(x.dtype, copy=False)


def _grid_neighbours(op: GridSample, coordinates: np.ndarray, length: int) -> Neighbours:
    low, high = (0.0, length - 1.0) if op.align_corners else (-0.5, length - 0.5)
    positions = low + (coordinates + 1) / 2 * (high - low)
    if op.padding_mode == "zeros":
        return _neighbours(op.mode, positions, length)

    def folded(places: np.ndarray) -> np.ndarray:
        if op.padding_mode == "reflection" and high > low:
            places = high - np.abs((places - low) % (2 * (high - low)) - (high - low))
        return places.clip(0, length - 1)

    # The cubic filter reaches past the border even from inside, so its taps are folded, and not its centre.
    around = _neighbours(op.mode, positions if op.mode == "cubic" else folded(positions), None)
    return [(folded(sources).astype(np.intp), weights) for sources, weights in around]


def _neighbours(mode: str, positions: np.ndarray, length: int | None) -> Neighbours:
    """With a `length`, those outside the axis weigh nothing."""
    positions = np.nan_to_num(positions, nan=-(2.0**31)).clip(-(2.0**31), 2.0**31)
    if mode == "nearest":
        around = [(np.rint(positions), np.ones_like(positions))]
    else:
        around = []
        for step in (0, 1) if mode == "linear" else (-1, 0, 1, 2):
            sources = np.floor(positions) + step
            distances = np.abs(sources - positions)
            around.append((sources, 1 - distances if mode == "linear" else cubic_weights(distances, -0.75)))
    if length is None:
        return around
    return [(at.clip(0, length - 1).astype(np.intp), weights * (at >= 0) * (at < length)) for at, weights in around]


def _sample(x: np.ndarray, axes: Sequence[Neighbours]) -> np.ndarray:
    """[batch, channels, points] from `x`, given neighbours of shape [batch, points] on each spatial axis."""
    planes = x.reshape(*x.shape[:2], prod(x.shape[2:]))
    result = np.zeros((*x.shape[:2], axes[0][0][0].shape[1]), x.dtype)
    for corner in product(*axes) if x.size else ():
        sources, weights = zip(*corner, strict=True)
        values = np.take_along_axis(planes, np.ravel_multi_index(sources, x.shape[2:])[:, None], axis=2)
        result += values * reduce(np.multiply, weights)[:, None].astype(x.dtype)
    return result


@kernel(AffineGrid)
def affine_grid(op: AffineGrid, theta: np.ndarray, size: np.ndarray) -> np.ndarray:
    lengths = size.tolist()[2:]
    centres = [np.linspace(-1, 1, n) if op.align_corners else (2 * np.arange(n) + 1) / n - 1 for n in lengths]
    points = np.stack([*reversed(np.meshgrid(*centres, indexing="ij")), np.ones(lengths)], axis=-1)
    grid = points.reshape(-1, len(lengths) + 1) @ theta.astype(np.float64).swapaxes(1, 2)
    return np.asarray(grid.reshape(len(theta), *lengths, len(lengths)), theta.dtype)


@kernel(Col2Im)
def col2im(op: Col2Im, x: np.ndarray, image_shape: np.ndarray, block_shape: np.ndarray) -> np.ndarray:
    tracks = tracks_of(op, image_shape.tolist(), block_shape.tolist())
    block = prod(block_shape.tolist())
    return overlap_add(x.reshape(len(x), x.shape[1] // block, block, *(track.steps for track in tracks)), tracks)


@kernel(DeformConv)
def deform_conv(
    op: DeformConv,
    x: np.ndarray,
    weight: np.ndarray,
    offset: np.ndarray,
    bias: np.ndarray | None,
    mask: np.ndarray | None,
) -> np.ndarray:
    tracks = tracks_of(op, x.shape[2:], weight.shape[2:])
    sizes, steps, count = weight.shape[2:], offset.shape[2:], len(tracks)
    # Each offset group is sampled as an image of its own.
    images = widened(x).reshape(len(x) * op.offset_group, x.shape[1] // op.offset_group, *x.shape[2:])
    shifts = np.moveaxis(widened(offset).reshape(len(images), *sizes, count, *steps), 1 + count, 0)
    points = prod(sizes) * prod(steps)
    axes = []
    for axis, track in enumerate(tracks):
        others = [index for index in range(2 * count) if index not in (axis, count + axis)]
        positions = np.expand_dims(track.positions(), others) + shifts[axis]
        axes.append(_neighbours("linear", positions.reshape(len(images), points), track.length))
    samples = _sample(images, axes)
    if mask is not None:
        samples *= widened(mask).reshape(len(images), 1, points)
    depth = prod(weight.shape[1:])
    matrices = widened(weight).reshape(op.group, len(weight) // op.group, depth)
    result = matrices @ samples.reshape(len(x), op.group, depth, prod(steps))
    return finished(result.reshape(len(x), len(weight), *steps), bias, x)


@kernel(CenterCropPad)
def center_crop_pad(op: CenterCropPad, x: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    shape = list(x.shape)
    for axis, size in zip(op.axes or range(x.ndim), sizes.tolist(), strict=True):
        shape[axis] = size
    offsets = [int((size - length) / 2) for size, length in zip(shape, x.shape, strict=True)]
    return reframed(x, offsets, shape, "" if x.dtype.kind in "OU" else 0)
