"""Kernels for loss functions."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...checks import make_error
from ...primitives.nn.losses import (
    CTCLoss,
    MultiMarginLoss,
    NegativeLogLikelihood,
    PointwiseLoss,
    SoftmaxCrossEntropyWithLogits,
    SparseSoftmaxCrossEntropyWithLogits,
)
from ..index_bounds import require_between
from ..math.reduction import log_probabilities
from ..precision import widened
from ..registry import kernel

_LEAST_LOG = -100  # so that a probability of 0 has a finite loss


def _reduced(losses: np.ndarray, reduction: str, count: Any) -> Any:
    if reduction == "none":
        return losses
    with np.errstate(invalid="ignore"):  # the mean of nothing is NaN
        return losses.sum() if reduction == "sum" else losses.sum() / count


@kernel(NegativeLogLikelihood)
def negative_log_likelihood(
    op: NegativeLogLikelihood, x: np.ndarray, labels: np.ndarray, weight: np.ndarray | None
) -> tuple[np.ndarray, ...]:
    counted = np.ones(labels.shape, bool) if op.ignore_index is None else labels != op.ignore_index
    classes = labels[counted]
    require_between(op, "labels", classes, 0, x.shape[1] - 1)
    batch, *rest = np.nonzero(counted)
    picked = widened(x[batch, classes, *rest])
    weights = np.ones_like(picked) if weight is None else widened(weight)[classes]
    losses = np.zeros(labels.shape, picked.dtype)
    losses[counted] = -picked * weights
    if op.smoothing and classes.size:
        by_class = np.moveaxis(widened(x), 1, -1)[counted] * (1 if weight is None else widened(weight))
        losses[counted] = (1 - op.smoothing) * losses[counted] - op.smoothing * by_class.mean(-1)
    total_weight = weights.sum()
    return np.asarray(_reduced(losses, op.reduction, total_weight), x.dtype), np.asarray(total_weight, x.dtype)


@kernel(PointwiseLoss)
def pointwise_loss(
    op: PointwiseLoss, x: np.ndarray, target: np.ndarray, weight: np.ndarray | None, pos_weight: np.ndarray | None
) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        losses = _losses(op, widened(x), widened(target), 1 if pos_weight is None else widened(pos_weight))
    if weight is not None:
        losses = losses * widened(weight)
    count = len(x) if op.reduction == "batchmean" else x.size
    return np.asarray(_reduced(losses, op.reduction, count), x.dtype)


def _losses(op: PointwiseLoss, x: np.ndarray, target: np.ndarray, pos_weight: Any) -> Any:
    match op.how:
        case "binary":
            if ((x < 0) | (x > 1)).any():
                message = f"A binary cross-entropy needs probabilities in [0, 1], but got {x.min()} to {x.max()}"
                raise make_error("invalid-value", message, help="for logits, use `BCEWithLogitsLoss`")
            return -target * np.maximum(np.log(x), _LEAST_LOG) - (1 - target) * np.maximum(np.log1p(-x), _LEAST_LOG)
        case "binary_logits":
            return pos_weight * target * np.logaddexp(0, -x) + (1 - target) * np.logaddexp(0, x)
        case "cross":
            return np.where(target == 0, 0, -target * x)
        case "kl_div":
            return np.where(target <= 0, 0, target * (np.log(target) - x))
        case "smooth_l1":
            distance = np.abs(x - target)
            return np.where(distance < op.beta, np.square(distance) / (2 * op.beta), distance - op.beta / 2)
    return np.square(x - target)


@kernel(SoftmaxCrossEntropyWithLogits)
def cross_entropy(op: SoftmaxCrossEntropyWithLogits, logits: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, ...]:
    logs = log_probabilities(widened(logits), 1)
    losses = -(np.where(labels == 0, 0, logs) * labels).sum(1)
    return losses.astype(logits.dtype), (np.exp(logs) - labels).astype(logits.dtype)


@kernel(SparseSoftmaxCrossEntropyWithLogits)
def sparse_cross_entropy(op: SparseSoftmaxCrossEntropyWithLogits, logits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    require_between(op, "labels", labels, 0, logits.shape[1] - 1)
    logs, picked = log_probabilities(widened(logits), 1), (np.arange(len(labels)), labels)
    if not op.is_grad:
        return np.asarray(_reduced(-logs[picked], "mean", len(labels)), logits.dtype)
    gradient = np.exp(logs)
    gradient[picked] -= 1
    return np.asarray(gradient / len(labels), logits.dtype)


@kernel(MultiMarginLoss)
def multi_margin(op: MultiMarginLoss, x: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> np.ndarray:
    require_between(op, "labels", labels, 0, x.shape[1] - 1)
    scores, picked = widened(x), (np.arange(len(labels)), labels)
    excess = np.maximum(op.margin - scores[picked][:, None] + scores, 0) ** op.p
    excess[picked] = 0
    losses = excess.sum(1) / max(x.shape[1], 1) * (1 if weight is None else widened(weight)[labels])
    return np.asarray(_reduced(losses, op.reduction, len(labels)), x.dtype)


@kernel(CTCLoss)
def ctc_loss(
    op: CTCLoss, x: np.ndarray, labels: np.ndarray, input_lengths: np.ndarray, label_lengths: np.ndarray
) -> tuple[np.ndarray, ...]:
    steps, batch, classes = x.shape
    require_between(op, "input_lengths", input_lengths, 0, steps)
    require_between(op, "label_lengths", label_lengths, 0, labels.shape[1])
    if not op.takes_long_labels and (label_lengths > input_lengths).any():
        raise make_error("invalid-value", f"{op.name} needs no label length above its input length")
    scores = widened(x)
    losses = np.zeros(batch, scores.dtype)
    forward = np.full((batch, steps, 2 * labels.shape[1] + 1), -np.inf, scores.dtype)
    for row, (length, count) in enumerate(zip(input_lengths.tolist(), label_lengths.tolist(), strict=True)):
        require_between(op, "labels", labels[row, :count], 0, classes - 1)
        states = np.full(2 * count + 1, op.blank)
        states[1::2] = labels[row, :count]
        may_skip = states[2:] != states[:-2]  # the blank between two labels that differ
        reached = np.where(np.arange(len(states)), -np.inf, 0)
        for step in range(length):
            before = reached.copy()
            reached[1:] = np.logaddexp(reached[1:], before[:-1])
            reached[2:] = np.logaddexp(reached[2:], np.where(may_skip, before[:-2], -np.inf))
            reached += scores[step, row, states]
            forward[row, step, : len(states)] = reached
        losses[row] = -np.logaddexp.reduce(reached[-2:])
    return losses.astype(x.dtype), forward.astype(x.dtype)
