"""Linear models, support vector machines and tree ensembles, which have rules and no kernels."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, dtypes
from ...checks import At, CheckAndConvert, at_least, one_of
from ..core.primitive import Primitive
from ..core.signature import Operand
from .preprocessing import require_features, samples_and_features


@attrs.frozen
class Predict(Primitive):
    """A row of `scores` for each sample, and before those its label, if the model is a classifier.

    All that the kind of model decides here is how many features it reads.
    """

    features: int = attrs.field(validator=at_least(0))
    scores: int = attrs.field(validator=at_least(1))
    label: DType | None = None
    # A tree ignores "more" features than it has a use for; runtimes apply a linear model to "fewer" too.
    allows: str | None = attrs.field(default=None, validator=one_of(None, "more", "fewer"), kw_only=True)
    ranks: tuple[int, ...] = attrs.field(default=(1, 2), kw_only=True)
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
            check.rank(x, *self.ranks)
            samples, features = samples_and_features(check, x)
            self._check_features(check, x, features)
        scores = Shape((samples, self.scores))
        return (scores,) if self.label is None else (Shape((samples,)), scores)

    def _check_features(self, check: CheckAndConvert, x: AbstractTensor, features: Dim) -> None:
        at, count = [At(x, x.ndim - 1)], self.features
        if self.allows is None:
            require_features(check, x, x.ndim - 1, count)
        elif self.allows == "more":
            check.at_least("the number of features", features, count, code="index-out-of-range", at=at)
        elif check.proves(features < count):
            check.report("nonstandard", f"{check.subject} has weights for {count} features, but got {features}", at)
        else:
            check.require(features <= count, "dim-mismatch", "{} features", count, got=features, at=at)
