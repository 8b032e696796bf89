"""Convolution kernels, which leave the arithmetic to BLAS."""

from __future__ import annotations

from math import prod

import numpy as np

from ...primitives.nn.convolution import Conv, Convolving, ConvTranspose
from ..registry import kernel
from .windows import Track, bordered, overlap_add, patches, taps, tracks_of, widened

# Windows are copied out a block at a time, so that BLAS finds them in the cache.
_BLOCK_BYTES = 1 << 20
# BLAS repacks the weight for each block, which narrower blocks would not repay.
_LEAST_COLUMNS = 1024
# A depthwise convolution of planes smaller than this spends its time calling BLAS, once for each channel.
_PIXELS_PER_CHANNEL = 2


@kernel(Conv)
def conv_by_taps(op: Conv, x: np.ndarray, weight: np.ndarray, bias: np.ndarray | None) -> np.ndarray:
    tracks = tracks_of(op, x.shape[2:], weight.shape[2:])
    steps = [track.steps for track in tracks]
    batch, (filters, channels) = len(x), weight.shape[:2]
    matrices = widened(weight).reshape(op.group, filters // op.group, channels, prod(weight.shape[2:]))
    result = np.zeros((batch, op.group, filters // op.group, prod(steps)), matrices.dtype)
    for index, tap in enumerate(taps(bordered(widened(x), tracks), tracks)):
        result += matrices[..., index] @ tap.reshape(batch, op.group, channels, prod(steps))
    return finished(result.reshape(batch, filters, *steps), bias, x)


@kernel(Conv, backend="cpu")
def convolve(op: Convolving, x: np.ndarray, weight: np.ndarray, bias: np.ndarray | None = None) -> np.ndarray:
    """The convolution with the attributes of `op`, as products of the weight and blocks of windows."""
    tracks = tracks_of(op, x.shape[2:], weight.shape[2:])
    steps = [track.steps for track in tracks]
    batch, filters, depth = len(x), len(weight), prod(weight.shape[1:])
    if op.group == filters == x.shape[1] and prod(steps) <= _PIXELS_PER_CHANNEL * filters:
        return finished(_depthwise(widened(x), widened(weight), tracks), bias, x)
    matrices = widened(weight).reshape(op.group, filters // op.group, depth)
    windows = patches(bordered(widened(x), tracks), tracks)
    result = np.empty((batch, op.group, filters // op.group, prod(steps)), matrices.dtype)
    # Pointwise windows are the image itself, so reshaping them copies nothing.
    if windows.flags.c_contiguous or windows.size * windows.itemsize <= _BLOCK_BYTES:
        np.matmul(matrices, windows.reshape(batch, op.group, depth, prod(steps)), out=result)
    else:
        grouped = windows.reshape(batch, op.group, *weight.shape[1:], *steps)
        for image, out in zip(grouped, result, strict=True):
            _multiply_in_blocks(matrices, image, out, steps)
    return finished(result.reshape(batch, filters, *steps), bias, x)


def _depthwise(x: np.ndarray, weight: np.ndarray, tracks: list[Track]) -> np.ndarray:
    """One filter for each channel, with the channels innermost in memory so that the loops run along them."""
    images = np.moveaxis(np.ascontiguousarray(np.moveaxis(bordered(x, tracks), 1, -1)), -1, 1)
    filters = np.ascontiguousarray(np.moveaxis(weight[:, 0], 0, -1))
    windows = np.moveaxis(patches(images, tracks), 1, -1)
    batch, *window, channel = range(len(tracks) + 2)
    result = np.einsum(filters, [*window, channel], windows, [batch, *window, ..., channel], [batch, ..., channel])
    return np.ascontiguousarray(np.moveaxis(result, -1, 1))


def _multiply_in_blocks(matrices: np.ndarray, windows: np.ndarray, out: np.ndarray, steps: list[int]) -> None:
    """`windows` is [groups, channels, *window, *steps]. A block is some rows of a group, or some whole groups."""
    groups, _, depth = matrices.shape
    height, width = steps[0], prod(steps[1:])
    columns = max(_BLOCK_BYTES // (depth * out.itemsize), _LEAST_COLUMNS)
    blocks = max(height * width // columns, 1)
    rows = -(-height // blocks)
    together = max(_BLOCK_BYTES // (depth * rows * width * out.itemsize), 1)
    whole_window = (slice(None),) * len(steps)
    for first in range(0, groups, together):
        chosen = slice(first, first + together)
        for top in range(0, height, rows):
            block = windows[chosen, :, *whole_window, top : top + rows]
            target = out[chosen, :, top * width : (top + rows) * width]
            np.matmul(matrices[chosen], block.reshape(len(block), depth, -1), out=target)


@kernel(ConvTranspose)
def conv_transpose(
    op: ConvTranspose, x: np.ndarray, weight: np.ndarray, bias: np.ndarray | None, output_shape: np.ndarray | None
) -> np.ndarray:
    batch, channels, *steps = x.shape
    filters, window = weight.shape[1], prod(weight.shape[2:])
    matrices = widened(weight).reshape(op.group, channels // op.group, filters * window)
    columns = matrices.swapaxes(1, 2) @ widened(x).reshape(batch, op.group, channels // op.group, prod(steps))
    stated = None if output_shape is None else output_shape.tolist()[-len(steps) :]
    tracks = _transposed_tracks(op, steps, weight.shape[2:], stated)
    return finished(overlap_add(columns.reshape(batch, op.group * filters, window, *steps), tracks), bias, x)


def _transposed_tracks(
    op: ConvTranspose, steps: list[int], sizes: tuple[int, ...], stated: list[int] | None
) -> list[Track]:
    """The windows on the result, one for each element of the input."""
    tracks = []
    for axis, track in enumerate(tracks_of(op, steps, sizes)):
        track = track._replace(steps=steps[axis])
        whole = track.span + (op.output_padding[axis] if op.output_padding else 0)
        if stated is None and not op.same:
            tracks.append(track._replace(length=whole - track.before - track.after))
        elif stated is not None and op.as_gradient and not op.same:
            tracks.append(track._replace(length=stated[axis]))
        else:
            length = steps[axis] * track.stride if stated is None else stated[axis]
            tracks.append(track._replace(length=length, before=(max(whole - length, 0) + (op.same != "upper")) // 2))
    return tracks


def finished(result: np.ndarray, bias: np.ndarray | None, x: np.ndarray) -> np.ndarray:
    """`result`, which is overwritten, with the bias and in the dtype of `x`."""
    if bias is not None:
        result += widened(bias).reshape(len(bias), *[1] * (result.ndim - 2))
    return result.astype(x.dtype, copy=False)
