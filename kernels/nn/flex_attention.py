"""Kernels for the separate steps of attention."""

from __future__ import annotations

import numpy as np

from ...abstract import as_dtype
from ...primitives.nn.flex_attention import ChangedScores, HeadScores, WeightedValues
from ..registry import kernel
from .attention import product_by_group, scaled_scores


@kernel(HeadScores)
def head_scores(op: HeadScores, query: np.ndarray, key: np.ndarray) -> np.ndarray:
    return scaled_scores(query, key, op.scale).astype(op.scores_dtype(as_dtype(query.dtype)).numpy, copy=False)


@kernel(ChangedScores)
def changed_scores(op: ChangedScores, changed: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return changed


@kernel(WeightedValues)
def weighted_values(op: WeightedValues, weights: np.ndarray, key: np.ndarray, value: np.ndarray) -> np.ndarray:
    return product_by_group(weights, value).astype(value.dtype, copy=False)
