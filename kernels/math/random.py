"""Kernels that draw random numbers."""

from __future__ import annotations

import numpy as np

from ...checks import make_error
from ...primitives.math.random import Bernoulli, Dropout, Multinomial, Random
from ..registry import kernel


def _generator(seed: float | None) -> np.random.RandomState:
    """The legacy generator, since only its streams are the same in every version of NumPy."""
    if seed is None:
        return np.random.RandomState()
    whole = float(seed).is_integer()
    return np.random.RandomState(int(seed) % 2**32 if whole else np.array([seed], np.float64).view(np.uint32))


@kernel(Random)
def random(op: Random, shape: np.ndarray | None, like: np.ndarray) -> np.ndarray:
    size, dtype = (like.shape, like.dtype) if shape is None else (tuple(shape.tolist()), np.dtype(np.float32))
    generator = _generator(op.seed)
    unit = generator.standard_normal(size) if op.distribution == "normal" else generator.random_sample(size)
    first, second = op.parameters
    spread = second if op.distribution == "normal" else second - first
    return np.asarray(first + spread * unit).astype(dtype if op.dtype is None else op.dtype.numpy)


@kernel(Bernoulli)
def bernoulli(op: Bernoulli, probabilities: np.ndarray) -> np.ndarray:
    drawn = _generator(op.seed).random_sample(probabilities.shape) < probabilities.astype(np.float64)
    return np.asarray(drawn).astype(probabilities.dtype if op.dtype is None else op.dtype.numpy)


@kernel(Multinomial)
def multinomial(op: Multinomial, logits: np.ndarray) -> np.ndarray:
    wide = logits.astype(np.float64)
    totals = np.exp(wide - wide.max(axis=1, keepdims=True)).cumsum(axis=1)
    if not np.isfinite(totals).all():
        raise make_error("invalid-value", "Multinomial needs each row's greatest logit to be finite")
    draws = _generator(op.seed).random_sample((len(logits), op.count)) * totals[:, -1:]
    classes = [row.searchsorted(drawn, side="right") for row, drawn in zip(totals, draws, strict=True)]
    return np.array(classes, op.dtype.numpy).reshape(draws.shape)


@kernel(Dropout)
def dropout(
    op: Dropout, x: np.ndarray, ratio: np.ndarray | None, training: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    share = 0.5 if ratio is None else float(ratio.item())
    mask_dtype = np.dtype(bool) if op.bool_mask else x.dtype
    if training is None or not training.item() or share == 0:
        return x, np.broadcast_to(np.ones((), mask_dtype), x.shape)
    if not 0 < share < 1:
        raise make_error("invalid-value", f"Dropout needs `ratio` in [0, 1), but got {share}")
    kept = np.asarray(_generator(op.seed).random_sample(x.shape) >= share)
    return np.where(kept, x.astype(np.float64) / (1 - share), 0).astype(x.dtype), kept.astype(mask_dtype)
