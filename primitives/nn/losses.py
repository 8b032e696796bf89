"""Loss functions."""

from __future__ import annotations

from typing import Any, ClassVar

import attrs
from attrs.validators import optional

from ...abstract import (
    AbstractTensor,
    Cond,
    Dim,
    DType,
    Expr,
    Shape,
    Span,
    all_of,
    any_of,
    dtypes,
    eq,
    maximum,
    minimum,
)
from ...checks import At, CheckAndConvert, at_least, is_bool, is_int, is_number, make_error, one_of
from ..core.primitive import Composite, Primitive
from ..core.signature import Operand
from ..math.reduction import Softmax
from ..propagation.float_ranges import require_shares
from ..propagation.ranges import require_between, span_of

IS_REDUCTION = one_of("none", "sum", "mean")


def _is_share(owner: object, field: object, value: float) -> None:
    if not 0 <= value <= 1:
        raise make_error("invalid-attribute", f"label smoothing must be in [0, 1], but got {value}")


@attrs.frozen
class NegativeLogLikelihood(Primitive):
    """The weighted loss of log-probabilities [batch, classes, ...] against class labels, and the total weight."""

    reduction: str = attrs.field(default="mean", validator=IS_REDUCTION)
    ignore_index: int | None = attrs.field(default=None, validator=optional(is_int))
    smoothing: float = attrs.field(default=0.0, validator=[is_number, _is_share])  # the part spread over all classes

    signature = (
        Operand("x", dtypes.FLOATS),
        Operand("labels", dtypes.INDICES, bounded=True),
        Operand("weight", optional=True),
    )

    def infer_type(
        self, check: CheckAndConvert, x: AbstractTensor, labels: AbstractTensor, weight: AbstractTensor | None
    ) -> tuple[DType, ...]:
        return (check.same_dtype((x, weight)),) * 2

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, labels: AbstractTensor, weight: AbstractTensor | None
    ) -> tuple[Shape, ...]:
        if x.rank is None:
            check.cannot_check("an input has an unknown rank")
            return loss_shape(self.reduction, labels.shape), Shape()
        classes = check.min_rank(x, 2)[1]
        each = check.shape(labels, x.shape.remove(1).dims)
        if weight is not None:
            check.shape(weight, (classes,))
        if self.ignore_index is None:
            require_between(check, labels, 0, classes - 1, at=At(x, 1))
        else:
            _require_labels(check, x, labels, self.ignore_index)
        return loss_shape(self.reduction, each), Shape()


def _require_labels(check: CheckAndConvert, x: AbstractTensor, labels: AbstractTensor, ignored: int) -> None:
    """Require each label to be a class of x, or `ignored`."""
    classes = x.shape[1]
    needs = "labels in [0, {}], apart from {}", classes - 1, ignored

    def is_allowed(label: Dim) -> Cond:
        return any_of(eq(label, ignored), all_of(label >= 0, label < classes))

    check.accounts_for(labels)
    witnesses, is_enough = _witnesses(labels)
    if not is_enough:
        span = span_of(labels)
        if span is None or not check.prove_or_assume(all_of(*map(is_allowed, _outermost(span, 1)))):
            check.skip(*needs, on=[labels])
    dims = labels.shape.dims if labels.rank is not None else (check.unknown_size(),)
    for label in dict.fromkeys(witnesses):
        fits = check.unless_empty(dims, is_allowed(label))
        if not check.require(fits, "index-out-of-range", *needs, got=label, at=[At(labels), At(x, 1)]):
            return


def _witnesses(labels: AbstractTensor) -> tuple[list[Dim], bool]:
    """Labels that are sure to occur, and whether all are allowed if these are."""
    span = span_of(labels)
    if labels.elements is not None or span is None or not span.attained:
        return [label for label in labels.elements or () if isinstance(label, int | Expr)], labels.is_known
    if span.step:
        return _outermost(span, abs(span.step)), True
    return [span.high, span.low], span.low == span.high


def _outermost(span: Span, step: int) -> list[Dim]:
    """The two least and the two greatest. Whichever label is ignored, the bounds of the others are among them."""
    return [span.high, span.low, maximum(span.high - step, span.low), minimum(span.low + step, span.high)]


def loss_shape(reduction: str, each: Shape) -> Shape:
    return each if reduction == "none" else Shape()


@attrs.frozen
class CrossEntropy(Composite):
    """The negative log-likelihood of the softmax of scores [batch, classes, ...], and the log-probabilities."""

    reduction: str = attrs.field(default="mean", validator=IS_REDUCTION)
    ignore_index: int | None = attrs.field(default=None, validator=optional(is_int))

    signature = NegativeLogLikelihood.signature

    def body(self, x: Any, labels: Any, weight: Any) -> Any:
        log_probabilities = Softmax(1, "log")(x)
        loss, _ = NegativeLogLikelihood(self.reduction, self.ignore_index)(log_probabilities, labels, weight)
        return loss, log_probabilities


@attrs.frozen
class PointwiseLoss(Primitive):
    """A loss of each element against its target, times `weight`. "batchmean" divides the sum by the first size."""

    how: str = attrs.field(validator=one_of("binary", "binary_logits", "cross", "kl_div", "smooth_l1", "squared"))
    reduction: str = attrs.field(default="mean", validator=one_of("none", "sum", "mean", "batchmean"))
    beta: float = attrs.field(default=1.0, validator=[is_number, at_least(0)])  # where smooth_l1 turns linear

    signature = (
        Operand("x", dtypes.FLOATS),
        Operand("target"),
        Operand("weight", optional=True),
        Operand("pos_weight", optional=True),  # of the positive term of binary_logits
    )

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> DType:
        return check.same_dtype(operands)

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, target: AbstractTensor, *weights: AbstractTensor | None
    ) -> Shape:
        each = check.same_shape((x, target))
        if self.how == "binary":
            require_shares(check, x, "probabilities in [0, 1]")
        if self.reduction == "batchmean" and each.rank is not None:
            check.require(each.rank > 0, "rank-mismatch", "a batch axis to take the mean over", got="a scalar")
        for weight in weights:
            if weight is not None:
                check.broadcast_to(weight, each)
        return loss_shape(self.reduction, each)


@attrs.frozen
class SoftmaxCrossEntropyWithLogits(Primitive):
    """The cross-entropy of each row of `logits` against a row of probabilities, and its gradient."""

    signature = (Operand("logits", {dtypes.float16, dtypes.float32}), Operand("labels"))

    def infer_type(self, check: CheckAndConvert, logits: AbstractTensor, labels: AbstractTensor) -> tuple[DType, ...]:
        return (check.same_dtype((logits, labels)),) * 2

    def infer_shape(self, check: CheckAndConvert, logits: AbstractTensor, labels: AbstractTensor) -> tuple[Shape, ...]:
        shape = check.shape(labels, check.rank(logits, 2).dims)
        return shape[:1], shape


@attrs.frozen
class SparseSoftmaxCrossEntropyWithLogits(Primitive):
    """The mean cross-entropy of the rows of `logits` against class labels, or with `is_grad` its gradient."""

    is_grad: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("logits", {dtypes.float16, dtypes.float32}), Operand("labels", dtypes.INDICES, bounded=True))

    def infer_shape(self, check: CheckAndConvert, logits: AbstractTensor, labels: AbstractTensor) -> Shape:
        batch, classes = check.rank(logits, 2)
        require_between(check, labels, 0, classes - 1, at=At(logits, 1))
        (batch,) = check.shape(labels, (batch,))
        return Shape((batch, classes) if self.is_grad else ())


@attrs.frozen
class MultiMarginLoss(Primitive):
    """For each row of scores, how far the other classes come within `margin` of the labelled one, to the power `p`."""

    p: int = attrs.field(default=1, validator=one_of(1, 2))
    margin: float = attrs.field(default=1.0, validator=is_number)
    reduction: str = attrs.field(default="mean", validator=IS_REDUCTION)

    signature = NegativeLogLikelihood.signature

    def infer_type(
        self, check: CheckAndConvert, x: AbstractTensor, labels: AbstractTensor, weight: AbstractTensor | None
    ) -> DType:
        return check.same_dtype((x, weight))

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, labels: AbstractTensor, weight: AbstractTensor | None
    ) -> Shape:
        batch, classes = check.rank(x, 2)
        each = check.shape(labels, (batch,))
        if weight is not None:
            check.shape(weight, (classes,))
        require_between(check, labels, 0, classes - 1, at=At(x, 1))
        return loss_shape(self.reduction, each)


@attrs.frozen
class CTCLoss(Primitive):
    """Connectionist temporal classification of log-probabilities [steps, batch, classes] against rows of labels.

    The second result holds the forward variables: the log-probability of each prefix of the labels with blanks between.
    """

    blank: int = attrs.field(default=0, validator=[is_int, at_least(0)])
    takes_long_labels: ClassVar[bool] = False  # whether more labels than steps give an infinite loss, and no fault

    signature = (
        Operand("x", dtypes.FLOATS),
        *(Operand(name, dtypes.INDICES, bounded=True) for name in ("labels", "input_lengths", "label_lengths")),
    )

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *integers: AbstractTensor) -> tuple[DType, ...]:
        return x.dtype, x.dtype

    def infer_shape(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        labels: AbstractTensor,
        input_lengths: AbstractTensor,
        label_lengths: AbstractTensor,
    ) -> tuple[Shape, ...]:
        steps, batch, classes = check.rank(x, 3)
        check.at_least("the number of classes", classes, self.blank + 1, code="index-out-of-range", at=[At(x, 2)])
        batch, longest = check.shape(labels, (batch, None))
        for lengths, most, at in (input_lengths, steps, At(x, 0)), (label_lengths, longest, At(labels)):
            (batch,) = check.shape(lengths, (batch,))
            require_between(check, lengths, 0, most, at=at)
        if not check.failed:
            if not self.takes_long_labels:
                _require_no_longer(check, label_lengths, input_lengths)
            _require_used_labels(check, labels, label_lengths, classes, At(x, 2))
        return Shape((batch,)), Shape((batch, steps, 2 * longest + 1))


def _require_no_longer(check: CheckAndConvert, lengths: AbstractTensor, limits: AbstractTensor) -> None:
    needs = "no label length above its input length"
    pairs = list(zip(lengths.elements or (None,), limits.elements or (None,), strict=False))
    known = [(a, b) for a, b in pairs if isinstance(a, int | Expr) and isinstance(b, int | Expr)]
    if len(known) == len(pairs):
        check.require(all_of(*(a <= b for a, b in known)), "invalid-value", needs, at=[At(lengths), At(limits)])
        return
    above, below = span_of(lengths), span_of(limits)
    if above is None or below is None or not check.proves(above.high <= below.low):
        check.skip(needs, on=[lengths, limits])


def _require_used_labels(
    check: CheckAndConvert, labels: AbstractTensor, lengths: AbstractTensor, classes: Dim, at: At
) -> None:
    """What pads a row beyond its length may be anything."""
    needs, span = ("labels in [0, {}], apart from padding", classes - 1), span_of(labels)
    check.accounts_for(labels)
    if labels.value is not None and lengths.value is not None:
        used = {label for row, count in zip(labels.value, lengths.value, strict=True) for label in row[:count].tolist()}
        fits = all_of(min(used) >= 0, max(used) < classes) if used else True
        check.require(fits, "index-out-of-range", *needs, at=[At(labels), at])
    elif span is None or not check.proves(all_of(span.low >= 0, span.high < classes)):
        check.skip(*needs, on=[labels, lengths])
