"""Loss functions."""

from __future__ import annotations

from typing import Any, cast

import attrs

from ..abstract import AbstractTensor, DType, dtypes
from ..checks import CheckAndConvert, is_int, is_number, make_error, one_of
from ..eager import Tensor
from ..primitives.array.joining import Stack
from ..primitives.array.layout import Reshape
from ..primitives.core.primitive import Composite, dtype_of
from ..primitives.core.signature import Operand, Takes
from ..primitives.math.elementwise import Add, Mul
from ..primitives.math.reduction import Reduce, Softmax
from ..primitives.nn.losses import (
    IS_REDUCTION,
    NegativeLogLikelihood,
    PointwiseLoss,
    SoftmaxCrossEntropyWithLogits,
    SparseSoftmaxCrossEntropyWithLogits,
)
from .annotations import TensorLike
from .narrowing import OneResult, lowered

__all__ = [
    "BCEWithLogitsLoss", "BinaryCrossEntropy", "KLDivLoss", "NLLLoss", "SigmoidCrossEntropyWithLogits", "SmoothL1Loss",
    "SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits", "binary_cross_entropy",
    "binary_cross_entropy_with_logits", "cross_entropy", "kl_div", "l1_loss", "mse_loss", "nll_loss", "smooth_l1_loss",
]  # fmt: skip

_UP_TO_FLOAT32 = dtypes.FLOATS - {dtypes.float64}


@attrs.frozen
class BCEWithLogitsLoss(OneResult):
    """The binary cross-entropy of the sigmoid of `logits`. `pos_weight` scales the term for a label of 1."""

    reduction: str = attrs.field(default="mean", converter=lowered, validator=IS_REDUCTION)

    signature = (
        Operand("logits", _UP_TO_FLOAT32),
        Operand("label"),
        Operand("weight", optional=True),
        Operand("pos_weight", optional=True),
    )

    def body(self, *operands: Any) -> Any:
        return PointwiseLoss("binary_logits", self.reduction)(*operands)


@attrs.frozen
class BinaryCrossEntropy(OneResult):
    """The binary cross-entropy of probabilities. Logarithms stop at -100, so that it is finite."""

    reduction: str = attrs.field(default="mean", converter=lowered, validator=IS_REDUCTION)

    signature = (Operand("logits", _UP_TO_FLOAT32), Operand("labels"), Operand("weight", optional=True))

    def body(self, *operands: Any) -> Any:
        return PointwiseLoss("binary", self.reduction)(*operands)


@attrs.frozen
class SigmoidCrossEntropyWithLogits(OneResult):
    """The binary cross-entropy of the sigmoid of each of `logits`."""

    signature = (Operand("logits", dtypes.FLOATS), Operand("label"))

    def body(self, *operands: Any) -> Any:
        return PointwiseLoss("binary_logits", "none")(*operands)


@attrs.frozen
class KLDivLoss(OneResult):
    """The Kullback-Leibler divergence of log-probabilities from the probabilities in `labels`."""

    reduction: str = attrs.field(default="mean", validator=one_of("none", "sum", "mean", "batchmean"))

    signature = (Operand("logits", dtypes.FLOATS), Operand("labels"))

    def body(self, *operands: Any) -> Any:
        return PointwiseLoss("kl_div", self.reduction)(*operands)


@attrs.frozen
class SmoothL1Loss(OneResult):
    """The absolute error, smoothed into a square below `beta`."""

    beta: float = attrs.field(default=1.0, validator=is_number)
    reduction: str = attrs.field(default="none", converter=lowered, validator=IS_REDUCTION)

    signature = tuple(Operand(name, dtypes.FLOATS, promote=True, takes=Takes.TENSOR) for name in ("logits", "labels"))

    def __attrs_post_init__(self) -> None:
        if self.beta <= 0:
            raise make_error("invalid-attribute", f"SmoothL1Loss needs `beta` to be above 0, but got {self.beta}")

    def body(self, *operands: Any) -> Any:
        return PointwiseLoss("smooth_l1", self.reduction, self.beta)(*operands)


@attrs.frozen
class NLLLoss(Composite):
    """The weighted loss of log-probabilities [batch, classes] against class labels, and the total weight."""

    reduction: str = attrs.field(default="mean", converter=lowered, validator=IS_REDUCTION)
    ignore_index: int = attrs.field(default=-100, validator=is_int)

    signature = (Operand("logits", dtypes.FLOATS), Operand("labels", dtypes.INDICES), Operand("weight"))

    def infer_type(self, check: CheckAndConvert, logits: AbstractTensor, *rest: AbstractTensor) -> tuple[DType, ...]:
        return (logits.dtype,) * 2

    def require(self, check: CheckAndConvert, logits: AbstractTensor, *rest: AbstractTensor) -> None:
        check.rank(logits, 2)

    def body(self, *operands: Any) -> Any:
        return NegativeLogLikelihood(self.reduction, self.ignore_index)(*operands)


def nll_loss(
    inputs: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The loss of log-probabilities [classes] or [batch, classes, ...] against class labels."""
    if getattr(inputs, "ndim", None) == 1:
        inputs, target = Stack()(inputs), Reshape()(target, (1,))
        reduction = "sum" if reduction == "none" else reduction
    return NegativeLogLikelihood(reduction, ignore_index, label_smoothing)(inputs, target, weight)[0]


def cross_entropy(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The loss of scores [classes] or [batch, classes, ...] against class labels, or against probabilities."""
    axis = 0 if getattr(input, "ndim", None) == 1 else 1
    logs = Softmax(axis, "log")(input)
    if not hasattr(target, "dtype") or not dtype_of(target).is_float:
        return nll_loss(logs, target, weight, ignore_index, reduction, label_smoothing)
    NegativeLogLikelihood(reduction, ignore_index, label_smoothing)  # refuses the same bad options
    if weight is not None:
        logs = Mul()(logs, Reshape()(weight, (logs.shape[axis], *[1] * (logs.ndim - axis - 1))))
    losses = Mul()(Reduce("sum")(PointwiseLoss("cross", "none")(logs, target), axis), 1 - label_smoothing)
    if label_smoothing:
        losses = Add()(losses, Mul()(Reduce("mean")(logs, axis), -label_smoothing))
    return losses if reduction == "none" else Reduce(reduction)(losses)


def binary_cross_entropy(
    logits: TensorLike, labels: TensorLike, weight: TensorLike | None = None, reduction: str = "mean"
) -> Tensor:
    """The binary cross-entropy of probabilities."""
    return cast(Tensor, BinaryCrossEntropy(reduction)(logits, labels, weight))


def binary_cross_entropy_with_logits(
    input: TensorLike,
    target: TensorLike,
    weight: TensorLike | None = None,
    pos_weight: TensorLike | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The binary cross-entropy of the sigmoid of scores."""
    return cast(Tensor, BCEWithLogitsLoss(reduction)(input, target, weight, pos_weight))


def kl_div(logits: TensorLike, labels: TensorLike, reduction: str = "mean") -> Tensor:
    """The Kullback-Leibler divergence of log-probabilities from the probabilities in `labels`."""
    return cast(Tensor, KLDivLoss(reduction)(logits, labels))


def smooth_l1_loss(input: TensorLike, target: TensorLike, beta: float = 1.0, reduction: str = "none") -> Tensor:
    """The absolute error, smoothed into a square below `beta`."""
    return cast(Tensor, SmoothL1Loss(beta, reduction)(input, target))


def l1_loss(input: TensorLike, target: TensorLike, reduction: str = "mean") -> Tensor:
    """The absolute error against a target of the same shape."""
    return PointwiseLoss("smooth_l1", reduction, beta=0)(input, target)


def mse_loss(input: TensorLike, target: TensorLike, reduction: str = "mean") -> Tensor:
    """The squared error against a target of the same shape."""
    return PointwiseLoss("squared", reduction)(input, target)
