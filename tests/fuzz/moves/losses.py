"""Losses, whose labels come from sizes or from the data."""

from .operands import free_size, indices, number, varied
from .registry import move


@move(1.2, nestable=True, since=12)
def loss(b):
    batch, classes = free_size(b), b.size(b.between(1, 6))
    rest = [free_size(b) for _ in range(b.between(0, 1))]
    labels = indices(b, [batch, *rest], number(classes), b.one_of("int64", "int64", "int32"))
    ignored = b.one_of(None, None, -1, 0, number(classes))
    weight = varied(b, [classes]) if b.maybe(0.3) else None
    op, reduction = b.one_of("NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"), b.one_of("none", "sum", "mean")
    b.node(op, varied(b, [batch, classes, *rest]), labels, weight, ignore_index=ignored, reduction=reduction)
