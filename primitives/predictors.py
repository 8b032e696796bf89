"""Linear models, support vector machines and tree ensembles, which have rules and no kernels."""

from __future__ import annotations

import attrs

from ..abstract import AbstractTensor, DType, Shape, dtypes
from ..checks import At, CheckAndConvert, at_least
from .base import Operand, Primitive
from .features import require_features, samples_and_features


@attrs.frozen
class Predict(Primitive):
    """A row of `scores` for each sample, and before those its label, if the model is a classifier.

    All that the kind of model decides here is how many features it reads.
    """

    features: int = attrs.field(validator=at_least(0))
    scores: int = attrs.field(validator=at_least(1))
    label: DType | None = None
    allows_more: bool = attrs.field(default=False, kw_only=True)  # a tree ignores the features that it has no use for
    keeps_dtype: bool = attrs.field(default=False, kw_only=True)  # else the scores are float32

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[DType, ...]:
        scores = x.dtype if self.keeps_dtype else dtypes.float32
        return (scores,) if self.label is None else (self.label, scores)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[Shape, ...]:
        if x.rank is None:
            check.cannot_check("an input has an unknown rank")
            samples = check.unknown_size()
        else:
            samples, features = samples_and_features(check, x)
            if self.allows_more:
                at = [At(x, x.ndim - 1)]
                check.at_least("the number of features", features, self.features, code="index-out-of-range", at=at)
            else:
                require_features(check, x, x.ndim - 1, self.features)
        scores = Shape((samples, self.scores))
        return (scores,) if self.label is None else (Shape((samples,)), scores)
