"""Random tensors. With a `seed`, a primitive draws the same numbers at every call."""

from __future__ import annotations

import attrs
import numpy as np

from ...abstract import AbstractTensor, DType, Shape, all_of, dtypes
from ...checks import At, CheckAndConvert, at_least, is_int, is_number, one_of
from ..core.operands import SIZES
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.float_ranges import require_finite, require_floats


@attrs.frozen
class Random(Primitive):
    """Independent draws, in the given `shape` or in that of `like`, whose dtype is also the default.

    `parameters` are a normal distribution's mean and standard deviation, or a uniform one's two ends.
    """

    distribution: str = attrs.field(validator=one_of("normal", "uniform"))
    parameters: tuple[float, float] = (0.0, 1.0)
    dtype: DType | None = None
    seed: float | None = attrs.field(default=None, validator=attrs.validators.optional(is_number))

    signature = (
        Operand("shape", optional=True, decides_shape=True, needs=SIZES),
        Operand("like", optional=True, shape_only=True),
    )
    is_random = True

    def infer_type(self, check: CheckAndConvert, shape: AbstractTensor | None, like: AbstractTensor | None) -> DType:
        if self.dtype is None:
            return dtypes.float32 if like is None else check.dtype(like, dtypes.FLOATS)
        check.attribute(self.dtype in dtypes.FLOATS, "`dtype` to be a float type", got=self.dtype)
        return self.dtype

    def infer_shape(self, check: CheckAndConvert, shape: AbstractTensor | None, like: AbstractTensor | None) -> Shape:
        given = [each for each in (shape, like) if each is not None]
        check.arity("of `shape` and `like`", len(given), 1, 1)
        return given[0].shape if shape is None else Shape(check.sizes(shape))


@attrs.frozen
class Bernoulli(Primitive):
    """1 with each of the given probabilities, else 0."""

    dtype: DType | None = None
    seed: float | None = None

    signature = (Operand("probabilities"),)
    is_random = True

    def infer_type(self, check: CheckAndConvert, probabilities: AbstractTensor) -> DType:
        is_real = self.dtype is None or self.dtype in dtypes.REALS | dtypes.BOOL
        check.attribute(is_real, "`dtype` to be a real or bool type", got=self.dtype)
        return self.dtype or probabilities.dtype

    def infer_shape(self, check: CheckAndConvert, probabilities: AbstractTensor) -> Shape:
        return probabilities.shape


@attrs.frozen
class Multinomial(Primitive):
    """Draw `count` classes, with replacement, for each row of unnormalised log-probabilities."""

    count: int = attrs.field(default=1, validator=[is_int, at_least(1)])
    dtype: DType = attrs.field(default=dtypes.int32, validator=one_of(dtypes.int32, dtypes.int64))
    seed: float | None = None

    signature = (Operand("logits", bounded=True),)
    is_random = True

    def infer_type(self, check: CheckAndConvert, logits: AbstractTensor) -> DType:
        return self.dtype

    def infer_shape(self, check: CheckAndConvert, logits: AbstractTensor) -> Shape:
        rows, classes = check.rank(logits, 2)
        check.at_least("the number of classes", classes, 1, at=[At(logits, 1)])
        if not check.failed:
            self._check_logits(check, logits)
        return Shape((rows, self.count))

    def _check_logits(self, check: CheckAndConvert, logits: AbstractTensor) -> None:
        """A class is ruled out by minus infinity, which is no fault as long as another is left."""
        needs = "each row's greatest logit to be finite"
        check.accounts_for(logits)
        if (known := logits.value) is not None:
            check.require(bool(np.isfinite(known.max(axis=1)).all()), "invalid-value", needs, at=[At(logits)])
        elif -np.inf in (logits.elements or ()):
            check.skip(needs, on=[logits])
        else:
            require_finite(check, logits, needs)


@attrs.frozen
class Dropout(Primitive):
    """In training, zero a share `ratio` of the elements and scale up the rest. Also gives the mask of those kept."""

    seed: int | None = None
    bool_mask: bool = True  # else the mask has the dtype of `x`

    signature = (
        Operand("x"),
        Operand("ratio", optional=True, decides_shape=True),
        Operand("training", optional=True),
    )
    is_random = True

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *_: AbstractTensor | None) -> tuple[DType, ...]:
        return x.dtype, dtypes.bool_ if self.bool_mask else x.dtype

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, ratio: AbstractTensor | None, training: AbstractTensor | None
    ) -> tuple[Shape, ...]:
        for scalar in (ratio, training):
            if scalar is not None:
                check.shape(scalar, ())
        if ratio is not None and not check.failed:
            require_floats(check, ratio, lambda top, bottom: all_of(top >= 0, top < bottom), "`ratio` in [0, 1)")
        return x.shape, x.shape

    def draws(self, *operands: AbstractTensor | None) -> bool:
        training = operands[2]
        return training is not None and training.elements != (0,)

    def infer_value(
        self,
        check: CheckAndConvert,
        results: tuple[AbstractTensor, ...],
        x: AbstractTensor,
        *rest: AbstractTensor | None,
    ) -> tuple[AbstractTensor, ...]:
        return results if self.draws(x, *rest) else (x, *results[1:])
