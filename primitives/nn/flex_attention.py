"""Attention in separate steps, so that other code can change the scores between them."""

from __future__ import annotations

import attrs
from attrs.validators import optional

from ...abstract import AbstractTensor, DType, Shape, dtypes
from ...checks import At, CheckAndConvert, is_number
from ..core.primitive import Primitive
from ..core.signature import Operand


@attrs.frozen
class HeadScores(Primitive):
    """`query @ key.T * scale` for each head of [batch, heads, length, width], by default in float32 or wider."""

    scale: float | None = attrs.field(default=None, validator=optional(is_number))
    dtype: DType | None = None

    signature = (Operand("query", dtypes.FLOATS), Operand("key"))

    def scores_dtype(self, given: DType) -> DType:
        return self.dtype or (dtypes.float32 if given in (dtypes.float16, dtypes.bfloat16) else given)

    def infer_type(self, check: CheckAndConvert, query: AbstractTensor, key: AbstractTensor) -> DType:
        return self.scores_dtype(check.same_dtype((query, key)))

    def infer_shape(self, check: CheckAndConvert, query: AbstractTensor, key: AbstractTensor) -> Shape:
        batch, heads, length, width = check.rank(query, 4)
        batch, groups, keys, _ = check.shape(key, (batch, None, None, width))
        check.divide("the number of query heads", heads, groups, at=[At(query, 1), At(key, 1)])
        return Shape((batch, heads, length, keys))


@attrs.frozen
class ChangedScores(Primitive):
    """`changed`, which must have the shape and dtype of `scores`."""

    signature = (Operand("changed"), Operand("scores", shape_only=True))

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor) -> DType:
        return check.same_dtype(operands)

    def infer_shape(self, check: CheckAndConvert, *operands: AbstractTensor) -> Shape:
        return check.same_shape(operands)


@attrs.frozen
class WeightedValues(Primitive):
    """`weights @ value` for each head, in the dtype of `value`, which has a row for each of `key`."""

    signature = (Operand("weights", dtypes.FLOATS), Operand("key", shape_only=True), Operand("value", dtypes.FLOATS))

    def infer_type(
        self, check: CheckAndConvert, weights: AbstractTensor, key: AbstractTensor, value: AbstractTensor
    ) -> DType:
        return check.same_dtype((key, value))

    def infer_shape(
        self, check: CheckAndConvert, weights: AbstractTensor, key: AbstractTensor, value: AbstractTensor
    ) -> Shape:
        batch, heads, length, keys = check.rank(weights, 4)
        groups = check.shape(key, (batch, None, keys, None))[1]
        check.divide("the number of query heads", heads, groups, at=[At(weights, 1), At(key, 1)])
        return Shape((batch, heads, length, check.shape(value, (batch, groups, keys, None))[3]))
