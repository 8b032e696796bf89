"""Losses of scores against classes."""

from __future__ import annotations

from functools import partial
from typing import Any

from .... import ops
from ....abstract import AbstractTensor, dtypes
from ....checks import AbortRule, At, CheckAndConvert, make_error
from ....eager.arguments import to_tensor
from ....ops.narrowing import no_rule, of_shape
from ....primitives.core.instances import shared
from ....primitives.math.reduction import Softmax
from ....primitives.nn.losses import CTCLoss, MultiMarginLoss, NegativeLogLikelihood
from ....primitives.propagation.ranges import require_between, require_span, span_of
from ...tensor import TracedTensor
from ..demands import demands, is_empty
from ..promotion import accepted, number_of, promoted
from ..strides import Layout
from ..table import stands_for
from .losses import REDUCTIONS, reduced

_loss = partial(stands_for, layout=Layout.PLAIN)
_LABELS = frozenset({dtypes.int64})


def _likelihood(name: str, x: Any, target: Any, weight: Any, reduction: int, ignored: int, smoothing: float) -> Any:
    if x.ndim == 1 and target.ndim == 1:
        raise no_rule(f"`{name}` of one sample against a vector of labels")
    if x.ndim > 2 and is_empty(x):
        raise no_rule(f"`{name}` of empty images")
    labels = target.long() if target.dtype is dtypes.uint8 and x.ndim <= 2 else accepted(name, target, _LABELS)
    primitive = shared(NegativeLogLikelihood, REDUCTIONS[reduction], ignored, smoothing)
    if x.ndim != 1:
        return primitive(x, labels, weight)[0]
    return primitive(x.expand_dims(0), labels.expand_dims(0), weight)[0].reshape(())


@_loss("nn.nll_loss_nd")
def nll_loss(input: Any, target: Any, weight: Any = None, reduction: int = 1, ignore_index: int = -100) -> Any:
    return _likelihood("nll_loss", input, target, weight, reduction, ignore_index, 0.0)


@_loss("nn.cross_entropy_loss")
def cross_entropy(
    input: Any,
    target: Any,
    weight: Any = None,
    reduction: int = 1,
    ignore_index: int = -100,
    label_smoothing: float = 0.0,
) -> Any:
    """A target of the input's rank holds probabilities."""
    name, axis, smoothing = "cross_entropy", int(input.ndim != 1), max(float(label_smoothing), 0.0)
    logs = shared(Softmax, axis, "log")(accepted(name, input, dtypes.FLOATS))
    if target.ndim != input.ndim or not target.dtype.is_float:
        return _likelihood(name, logs, target, weight, reduction, ignore_index, smoothing)
    if ignore_index >= 0 or smoothing > 1:
        message = f"{name} of probabilities takes no `ignore_index`, and a `label_smoothing` of at most 1"
        raise make_error("invalid-attribute", message)
    classes = input.shape[axis]
    factors = [logs, of_shape(name, target, input.shape)]
    if weight is not None:
        factors.append(of_shape(name, weight, (classes,)).reshape((classes, *[1] * (input.ndim - 2))))
    logs, shares, *weights = promoted(name, *factors)
    if smoothing:
        shares = shares * (1 - smoothing) + smoothing / ops.full((), classes, dtype=shares.dtype)
    return reduced(-(logs * shares * (weights[0] if weights else 1)).sum(axis), reduction)


@_loss("nn.multi_margin_loss")
def multi_margin_loss(input: Any, target: Any, p: int, margin: float, weight: Any, reduction: int) -> Any:
    name = "multi_margin_loss"
    if input.ndim < 2 or not target.ndim or is_empty(input) or input.dtype in (dtypes.float16, dtypes.bfloat16):
        raise no_rule(f"this form of `{name}`")
    return MultiMarginLoss(int(p), float(margin), REDUCTIONS[reduction])(input, accepted(name, target, _LABELS), weight)


@demands
def _lists_classes(check: CheckAndConvert, input: AbstractTensor, target: AbstractTensor) -> None:
    check.dtype(input, {dtypes.float32, dtypes.float64})
    check.dtype(target, _LABELS)
    last = len(check.rank(input, 1, 2)) - 1
    classes = check.at_least("the number of classes", input.shape[last], 1, at=[At(input, last)])
    check.shape(target, input.shape.dims)
    if check.failed:
        raise AbortRule
    require_between(check, target, -1, classes - 1, at=At(input, last))


@_loss("nn.multilabel_margin_loss")
def multilabel_margin_loss(input: Any, target: Any, reduction: int) -> Any:
    """A row of the target lists classes, up to its first -1."""
    if not input.ndim or not target.ndim:
        raise no_rule("`multilabel_margin_loss` of a number")
    x: Any = _lists_classes("multilabel_margin_loss", input, target)
    is_listed = (target < 0).long().cumsum(-1) == 0
    counts = ((target.expand_dims(-1) == ops.arange(x.shape[-1])) & is_listed.expand_dims(-1)).astype(x.dtype).sum(-2)
    hinges = ops.relu(1 - x.expand_dims(-1) + x.expand_dims(-2)) * counts.expand_dims(-1)
    return reduced(ops.where(counts == 0, hinges.sum(-2), 0.0).mean(-1), reduction)


class _CTCLoss(CTCLoss):
    name = "ctc_loss"
    takes_long_labels = True


def _lengths(given: Any) -> Any:
    if isinstance(given, TracedTensor):
        return accepted("ctc_loss", given, dtypes.INTEGERS).long().reshape((-1,))
    return to_tensor(tuple(map(number_of, given)), dtypes.int64)


@demands
def _adding_up(check: CheckAndConvert, total: AbstractTensor, targets: AbstractTensor) -> None:
    count = targets.shape[0]
    needs = "`target_lengths` that add up to the {} labels", count
    require_span(check, total, span_of(total), (count, count), needs, [At(total), At(targets, 0)], "invalid-value")


def _in_rows(labels: Any, counts: Any) -> Any:
    """Labels that follow one another, as a padded row for each sample."""
    _adding_up("ctc_loss", counts.sum(), labels)
    count = labels.shape[0]
    places = (counts.cumsum(0) - counts).expand_dims(1) + ops.arange(count)
    return ops.gather(ops.pad(labels, (0, 1)), ops.clamp(places, 0, count), 0)


@_loss("torch.ctc_loss")
def ctc_loss(
    log_probs: Any,
    targets: Any,
    input_lengths: Any,
    target_lengths: Any,
    blank: int = 0,
    reduction: int = 1,
    zero_infinity: bool = False,
) -> Any:
    if log_probs.ndim == 2 or is_empty(log_probs) or not targets.dtype.is_integer:
        raise no_rule("`ctc_loss` without a batch, of an empty tensor, or with labels that are not integers")
    x = accepted("ctc_loss", log_probs, frozenset({dtypes.float32, dtypes.float64}))
    counts = _lengths(target_lengths)
    if targets.ndim == 1:
        targets = _in_rows(targets, counts)
    loss = shared(_CTCLoss, blank)(x, targets.long(), _lengths(input_lengths), counts)[0]
    if zero_infinity:
        loss = ops.where(loss == float("inf"), 0.0, loss)
    return reduced(loss / ops.maximum(counts, 1).astype(loss.dtype) if reduction == 1 else loss, reduction)
