"""Batches whose sequences are laid end to end without padding. These have no kernels."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, dtypes
from ...checks import At, CheckAndConvert
from ..core.operands import Given, optional, require_together, required, shape_if_given
from ..core.primitive import Primitive
from .attention import Heads, ProjectedAttention, check_score_bias


class RemovePadding(Primitive):
    """The real tokens of `x`. Also gives where each was, where each sequence starts, and the greatest length."""

    signature = required("x", "lengths")

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, lengths: AbstractTensor) -> tuple[DType, ...]:
        return x.dtype, dtypes.int32, dtypes.int32, dtypes.int32

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, lengths: AbstractTensor) -> tuple[Shape, ...]:
        batch, length, hidden = check.rank(x, 3)
        check.shape(lengths, (batch,))
        tokens = check.data_size(at_most=batch * length)
        return Shape((tokens, hidden)), Shape((batch, length)), Shape((batch + 1,)), Shape((1,))


class RestorePadding(Primitive):
    """Put each token back at its offset, among zeros."""

    signature = required("x", "offsets")

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, offsets: AbstractTensor) -> Shape:
        return check.rank(offsets, 2) + check.rank(x, 2)[1:]


def _check_layout(check: CheckAndConvert, heads: int, offsets: AbstractTensor, starts: Given, bias: Given) -> None:
    batch, length = check.rank(offsets, 2)
    shape_if_given(check, starts, batch + 1)
    check_score_bias(check, bias, batch, heads, length, length)


@attrs.frozen
class RaggedProjectedAttention(Primitive):
    """`attention` on tokens without padding."""

    attention: ProjectedAttention

    signature = (*required("x", "weights", "bias", "offsets", "starts"), *optional("score_bias"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, weights: AbstractTensor, *rest: Any) -> Shape:
        bias, *layout = rest
        tokens, _ = check.rank(x, 2)
        _check_layout(check, self.attention.heads, *layout)
        return Shape((tokens, self.attention.project(check, x, weights, bias)[1]))


class RaggedMultiHeadAttention(Heads):
    """Attention on tokens without padding. Without keys and values, `query` holds all three."""

    signature = (
        *required("query"),
        *optional("key", "value", "bias"),
        *required("offsets", "starts"),
        *optional("score_bias"),
    )

    def infer_shape(self, check: CheckAndConvert, query: AbstractTensor, *rest: Any) -> Shape:
        key, value, bias, *layout = rest
        require_together(check, "keys and values", key, value)
        _check_layout(check, self.heads, *layout)
        hidden: Dim
        if key is None:
            tokens, _, _, head = check.shape(query, (None, self.heads, 3, None))
            hidden = value_hidden = self.heads * head
        else:
            tokens, hidden = check.shape(key, check.rank(query, 2).dims)
            value_hidden = check.shape(value, (tokens, None))[1]
            check.divide("the hidden size", hidden, self.heads, at=[At(query, 1)])
            check.divide("the hidden size", value_hidden, self.heads, at=[At(value, 1)])
        shape_if_given(check, bias, 2 * hidden + value_hidden)
        return Shape((tokens, value_hidden))
