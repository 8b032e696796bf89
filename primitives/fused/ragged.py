"""Batches whose sequences are laid end to end without padding. These have no kernels."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from ...abstract import AbstractTensor, Dim, DType, Shape, dtypes
from ...checks import At, CheckAndConvert
from ..core.operands import Given, bounded, optional, require_together, required, shape_if_given
from ..core.primitive import Primitive
from ..propagation.ranges import require_between, span_of
from .attention import Heads, ProjectedAttention, check_score_bias


class RemovePadding(Primitive):
    """The real tokens of `x`. Also gives where each was, where each sequence starts, and the greatest length."""

    signature = (*required("x"), bounded("lengths"))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, lengths: AbstractTensor) -> tuple[DType, ...]:
        return x.dtype, dtypes.int32, dtypes.int32, dtypes.int32

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, lengths: AbstractTensor) -> tuple[Shape, ...]:
        batch, length, hidden = check.rank(x, 3)
        check.shape(lengths, (batch,))
        require_between(check, lengths, 0, length, at=At(x, 1), code="invalid-value")
        tokens = check.data_size(at_most=batch * length)
        return Shape((tokens, hidden)), Shape((batch, length)), Shape((batch + 1,)), Shape((1,))


class RestorePadding(Primitive):
    """Put each token back at its offset, among zeros."""

    signature = (*required("x"), bounded("offsets"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, offsets: AbstractTensor) -> Shape:
        return _padded_shape(check, offsets) + check.rank(x, 2)[1:]


def _padded_shape(check: CheckAndConvert, offsets: AbstractTensor) -> Shape:
    shape = check.rank(offsets, 2)
    require_between(check, offsets, 0, shape.size - 1, at=At(offsets))
    return shape


def _check_layout(
    check: CheckAndConvert, heads: int, tokens: Dim, offsets: AbstractTensor, starts: AbstractTensor, bias: Given
) -> None:
    batch, length = _padded_shape(check, offsets)
    check.shape(starts, (batch + 1,))
    check_starts(check, starts, tokens)
    check_score_bias(check, bias, batch, heads, length, length)


def sequence_count(check: CheckAndConvert, starts: AbstractTensor) -> Dim:
    """`starts` says where each sequence starts, and where the last one ends."""
    what = f"the length of {check.name_of(starts)}"
    return check.at_least(what, check.rank(starts, 1)[0], 2, code="dim-mismatch", at=[At(starts, 0)]) - 1


def check_starts(check: CheckAndConvert, starts: AbstractTensor, tokens: Dim) -> None:
    require_between(check, starts, 0, tokens, at=At(starts))
    span, known = span_of(starts), starts.value
    if known is not None:
        check.require(bool((np.diff(known.ravel()) >= 0).all()), "invalid-value", "starts in order", at=[At(starts)])
    elif span is not None and (span.step or 0) <= 0:  # without bounds they are on record already
        check.skip("starts in order", on=[starts])


@attrs.frozen
class RaggedProjectedAttention(Primitive):
    """`attention` on tokens without padding."""

    attention: ProjectedAttention

    signature = (*required("x", "weights", "bias"), bounded("offsets"), bounded("starts"), *optional("score_bias"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, weights: AbstractTensor, *rest: Any) -> Shape:
        bias, *layout = rest
        tokens, _ = check.rank(x, 2)
        _check_layout(check, self.attention.heads, tokens, *layout)
        return Shape((tokens, self.attention.project(check, x, weights, bias)[1]))


class RaggedMultiHeadAttention(Heads):
    """Attention on tokens without padding. Without keys and values, `query` holds all three."""

    signature = (
        *required("query"),
        *optional("key", "value", "bias"),
        bounded("offsets"),
        bounded("starts"),
        *optional("score_bias"),
    )

    def infer_shape(self, check: CheckAndConvert, query: AbstractTensor, *rest: Any) -> Shape:
        key, value, bias, *layout = rest
        require_together(check, "keys and values", key, value)
        hidden: Dim
        if key is None:
            tokens, _, _, head = check.shape(query, (None, self.heads, 3, None))
            hidden = value_hidden = self.heads * head
        else:
            tokens, hidden = check.shape(key, check.rank(query, 2).dims)
            value_hidden = check.shape(value, (tokens, None))[1]
            check.divide("the hidden size", hidden, self.heads, at=[At(query, 1)])
            check.divide("the hidden size", value_hidden, self.heads, at=[At(value, 1)])
        _check_layout(check, self.heads, tokens, *layout)
        shape_if_given(check, bias, 2 * hidden + value_hidden)
        return Shape((tokens, value_hidden))
