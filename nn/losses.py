"""Losses as layers. `reduction` is "mean", "sum" or "none"."""

from __future__ import annotations

from .. import ops
from ..abstract import dtypes
from ..eager import Tensor
from ..ops.narrowing import as_tensor, of_dtype, of_rank, of_shape
from .arguments import choice
from .cell import Cell
from .precision import operand

__all__ = [
    "BCELoss", "BCEWithLogitsLoss", "CrossEntropyLoss", "HuberLoss", "KLDivLoss", "L1Loss", "LossBase", "MAELoss",
    "MSELoss", "MarginRankingLoss", "NLLLoss", "RMSELoss", "SmoothL1Loss", "SoftmaxCrossEntropyWithLogits",
]  # fmt: skip


class LossBase(Cell):
    """A loss of your own gives its elements to `get_loss`."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = choice(self, "reduction", reduction, "mean", "sum", "none")
        self.average, self.reduce = reduction != "sum", reduction != "none"
        self.reduce_mean, self.reduce_sum, self.mul, self.cast = (
            ops.ReduceMean(),
            ops.ReduceSum(),
            ops.Mul(),
            ops.Cast(),
        )

    def get_axis(self, x: Tensor) -> tuple[int, ...]:
        return tuple(range(x.ndim))

    def get_loss(self, x: Tensor, weights: Tensor | float = 1.0) -> Tensor:
        """The weighted elements, reduced in float32, and then in their own dtype again."""
        weighted = x.float() * (weights if isinstance(weights, int | float) else weights.float())
        if self.reduce:
            weighted = weighted.mean() if self.average else weighted.sum()
        return weighted.astype(x.dtype)


class MSELoss(LossBase):
    """The squared error. The operands are broadcast together."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.get_loss(ops.square(ops.sub(logits, labels)))


class RMSELoss(MSELoss):
    """The root of the mean squared error."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return super().construct(logits, labels).sqrt()


class L1Loss(LossBase):
    """The absolute error. The operands are broadcast together."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return self.get_loss(ops.abs(ops.sub(logits, labels)))


class MAELoss(L1Loss):
    """The same as L1Loss."""


class HuberLoss(LossBase):
    """Half the squared error up to `delta`, and growing in a line from there."""

    def __init__(self, reduction: str = "mean", delta: float = 1.0) -> None:
        super().__init__(reduction)
        self.delta = delta

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        error = ops.abs(ops.sub(logits, labels))
        squared_part = ops.minimum(error, self.delta)
        return self.get_loss(squared_part * (error - squared_part / 2))


class SmoothL1Loss(LossBase):
    """The absolute error, smoothed into a square below `beta`."""

    def __init__(self, beta: float = 1.0, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.beta = beta

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.smooth_l1_loss(logits, labels, self.beta, self.reduction)


class MarginRankingLoss(LossBase):
    """By how much the input that `target`, 1 or -1, ranks first fails to lead by `margin`."""

    def __init__(self, margin: float = 0.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.margin = margin

    def construct(self, input1: Tensor, input2: Tensor, target: Tensor) -> Tensor:
        second, target = (of_shape("MarginRankingLoss", each, input1.shape) for each in (input2, target))
        return self.get_loss(ops.maximum(self.margin - target * (input1 - second), 0))


class KLDivLoss(LossBase):
    """The Kullback-Leibler divergence of log-probabilities from probabilities. It also takes "batchmean"."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = reduction

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.kl_div(logits, labels, self.reduction)


class BCELoss(LossBase):
    """The binary cross-entropy of probabilities."""

    def __init__(self, weight: Tensor | None = None, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = weight

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.binary_cross_entropy(logits, labels, operand(self.weight), self.reduction)


class BCEWithLogitsLoss(LossBase):
    """The binary cross-entropy of the sigmoid of scores."""

    def __init__(self, reduction: str = "mean", weight: Tensor | None = None, pos_weight: Tensor | None = None) -> None:
        super().__init__(reduction)
        self.weight, self.pos_weight = weight, pos_weight

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        weights = operand(self.weight), operand(self.pos_weight)
        return ops.binary_cross_entropy_with_logits(logits, labels, *weights, self.reduction)


class NLLLoss(LossBase):
    """The loss of log-probabilities [batch, classes, ...] against class labels."""

    def __init__(self, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index = weight, ignore_index

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.nll_loss(logits, labels, operand(self.weight), self.ignore_index, self.reduction)


class CrossEntropyLoss(LossBase):
    """The loss of scores [batch, classes, ...] against int32 class labels, or against probabilities of their shape."""

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(reduction)
        self.weight, self.ignore_index, self.label_smoothing = weight, ignore_index, label_smoothing

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        name = "CrossEntropyLoss"
        logits = of_dtype(name, logits, dtypes.FLOATS)
        if as_tensor(name, labels).ndim == logits.ndim:
            labels = of_dtype(name, labels, dtypes.FLOATS)
            logits, labels = (each if logits.dtype is labels.dtype else each.float() for each in (logits, labels))
        else:
            labels = of_dtype(name, labels, {dtypes.int32})
        options = self.ignore_index, self.reduction, self.label_smoothing
        return ops.cross_entropy(logits, labels, operand(self.weight), *options)


class SoftmaxCrossEntropyWithLogits(LossBase):
    """The cross-entropy of each row of scores against probabilities, or if `sparse` against a class label."""

    def __init__(self, sparse: bool = False, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.sparse = sparse

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        logits = of_rank("SoftmaxCrossEntropyWithLogits", logits, 2)
        if self.sparse and self.reduction == "mean":
            return ops.SparseSoftmaxCrossEntropyWithLogits()(logits, labels)
        targets = ops.one_hot(labels, logits.shape[1], 1.0, 0.0) if self.sparse else labels
        return self.get_loss(ops.SoftmaxCrossEntropyWithLogits()(logits, operand(targets))[0])
