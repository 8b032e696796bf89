"""NegativeLogLikelihoodLoss and SoftmaxCrossEntropyLoss."""

from __future__ import annotations

from ....primitives.nn.losses import CrossEntropy, NegativeLogLikelihood
from ..table import OnnxNode, operator


@operator("NegativeLogLikelihoodLoss")
def negative_log_likelihood(node: OnnxNode) -> NegativeLogLikelihood:
    return NegativeLogLikelihood(node["reduction"], node.get("ignore_index"))


@operator("SoftmaxCrossEntropyLoss")
def cross_entropy(node: OnnxNode) -> CrossEntropy:
    return CrossEntropy(node["reduction"], node.get("ignore_index"))
