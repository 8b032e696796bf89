"""Normalization kernels. Statistics are taken in float32 or wider."""

from __future__ import annotations

from math import prod

import numpy as np

from ...primitives.nn.normalization import (
    BatchNormalization,
    GroupNormalization,
    LayerNormalization,
    LocalResponseNormalization,
    Normalize,
    RMSNormalization,
)
from ..registry import kernel
from .windows import reframed, widened


def _mean_square(rows: np.ndarray) -> np.ndarray:
    """Over the last axis, which is kept, in one pass and with no array of squares."""
    return np.asarray((rows[..., None, :] @ rows[..., None])[..., 0] / rows.shape[-1])


def _centered(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """New rows with a mean of zero, and the old rows' means and variances."""
    mean = np.add.reduce(rows, axis=-1, keepdims=True) / rows.shape[-1]
    centered = rows - mean
    return centered, mean, _mean_square(centered)


def _rows(x: np.ndarray, axis: int) -> np.ndarray:
    return widened(x).reshape(prod(x.shape[:axis]), prod(x.shape[axis:]))


def _on_channels(parameter: np.ndarray, x: np.ndarray) -> np.ndarray:
    return widened(parameter).reshape(*parameter.shape, *[1] * (x.ndim - 1 - parameter.ndim))


@kernel(BatchNormalization)
def batch_normalization(
    op: BatchNormalization, x: np.ndarray, scale: np.ndarray, bias: np.ndarray, mean: np.ndarray, variance: np.ndarray
) -> np.ndarray | tuple[np.ndarray, ...]:
    wide, given = widened(x), (mean, variance)
    if op.training:
        axes = (0,) if op.per_activation else (0, *range(2, x.ndim))
        count = prod(x.shape[axis] for axis in axes)
        mean = (wide.sum(axes) / count).reshape(mean.shape)
        variance = (np.square(wide - _on_channels(mean, x)).sum(axes) / count).reshape(mean.shape)
    factor = widened(scale) / np.sqrt(widened(variance) + op.epsilon)
    result: np.ndarray = wide * _on_channels(factor, x).astype(wide.dtype, copy=False)
    result += _on_channels(widened(bias) - widened(mean) * factor, x)
    result = result.astype(x.dtype, copy=False)
    if not op.training:
        return result
    current = mean, variance
    running = [widened(old) * op.momentum + new * (1 - op.momentum) for old, new in zip(given, current, strict=True)]
    return (result, *(each.astype(given[0].dtype) for each in (*running, *current)))


@kernel(GroupNormalization)
def group_normalization(
    op: GroupNormalization, x: np.ndarray, scale: np.ndarray | None, bias: np.ndarray | None
) -> np.ndarray:
    if not x.size:
        return x
    batch, groups = len(x), op.groups or x.shape[1]
    centered, _, variance = _centered(widened(x).reshape(batch, groups, -1))
    result = centered.reshape(batch, groups, 1 if op.per_group else x.shape[1] // groups, -1)
    factor = 1 / np.sqrt(variance[..., None] + op.epsilon)
    result *= factor if scale is None else factor * widened(scale).reshape(min(groups, scale.size), -1, 1)
    if bias is not None:
        result += widened(bias).reshape(min(groups, bias.size), -1, 1)
    return result.reshape(x.shape).astype(x.dtype, copy=False)


@kernel(LayerNormalization)
def layer_normalization(
    op: LayerNormalization, x: np.ndarray, scale: np.ndarray | None, bias: np.ndarray | None
) -> tuple[np.ndarray, ...]:
    centered, mean, variance = _centered(_rows(x, op.axis))
    inverse = 1 / np.sqrt(variance + op.epsilon)
    centered *= inverse
    result = centered.reshape(x.shape)
    if scale is not None:
        result *= widened(scale)
    if bias is not None:
        result += widened(bias)
    spread = variance if op.spread == "variance" else inverse
    return result.astype(x.dtype, copy=False), _statistic(op, x, mean), _statistic(op, x, spread)


@kernel(RMSNormalization)
def rms_normalization(op: RMSNormalization, x: np.ndarray, scale: np.ndarray) -> tuple[np.ndarray, ...]:
    rows = _rows(x, op.axis)
    variance = _mean_square(rows)
    inverse = 1 / np.sqrt(variance + op.epsilon)
    result = (rows * inverse).reshape(x.shape)
    result *= widened(scale)
    return result.astype(scale.dtype, copy=False), _statistic(op, x, variance if op.spread == "variance" else inverse)


def _statistic(op: LayerNormalization, x: np.ndarray, values: np.ndarray) -> np.ndarray:
    shape = x.shape[: op.axis] + (1,) * len(x.shape[op.axis :])
    return values.reshape(shape).astype(op.statistics_dtype.numpy, copy=False)


@kernel(LocalResponseNormalization)
def local_response_normalization(op: LocalResponseNormalization, x: np.ndarray) -> np.ndarray:
    wide, channels = widened(x), x.shape[1]
    offsets = [(op.size - 1) // 2] + [0] * (x.ndim - 2)
    squares = reframed(np.square(wide), offsets, (channels + op.size - 1, *x.shape[2:]))
    sums = sum(squares[:, start : start + channels] for start in range(op.size))
    return np.asarray(wide / (op.bias + op.alpha / op.size * sums) ** op.beta, x.dtype)


@kernel(Normalize)
def normalize(op: Normalize, x: np.ndarray) -> np.ndarray:
    if not x.size:
        return x
    wide, axes = widened(x), op.axes_for(x.ndim) or None
    if op.method == "standardize":
        wide = wide - wide.mean(axes, keepdims=True)
        divisor = np.sqrt(np.square(wide).mean(axes, keepdims=True)) + op.epsilon
    elif op.method == "l1":
        divisor = np.maximum(np.abs(wide).sum(axes, keepdims=True), op.epsilon)
    else:
        divisor = np.sqrt(np.maximum(np.square(wide).sum(axes, keepdims=True), op.epsilon))
    return np.asarray(wide / np.where(divisor == 0, 1, divisor), x.dtype)
