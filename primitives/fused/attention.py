"""Attention as inference engines fuse it, with its projections, masks and caches. These have no kernels."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, all_of, any_of, eq
from ...checks import At, CheckAndConvert, at_least, is_int
from ..core.operands import Given, at_rank, bounded, optional, require_together, required, shape_if_given
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..nn.quantization import require_scalars, require_scalars_or_vectors
from ..propagation.ranges import prove_or_skip, require_span, span_of

_PAST_LENGTH = Operand("past_length", optional=True, decides_shape=True)
_ENDS = "end positions of 0 or more in its mask"
_BEAMS = bounded("beams", optional=True), bounded("beam_width", optional=True)


def check_score_bias(check: CheckAndConvert, bias: Given, batch: Dim, heads: Dim, queries: Dim, keys: Dim) -> None:
    """What is added to the scores may be shared by the batch and by the heads."""
    if bias is not None:
        shape = check.shape(bias, (None, None, queries, keys))
        for axis, size in enumerate((batch, heads)):
            fits = any_of(eq(shape[axis], size), eq(shape[axis], 1))
            needs = "{} to have size {} or 1 on axis {}", check.name_of(bias), size, axis
            check.require(fits, "broadcast-mismatch", *needs, got=shape[axis], at=[At(bias, axis)])


def _check_lengths(check: CheckAndConvert, mask: AbstractTensor, *counts: Dim) -> None:
    """A mask of rank 1 gives positions in each sequence, in one of several layouts."""
    fits = any_of(*(eq(mask.shape[0], count) for count in counts))
    needs = "the length of {} to be one of {}", check.name_of(mask), list(counts)
    check.require(fits, "dim-mismatch", *needs, got=mask.shape[0], at=[At(mask, 0)])


@attrs.frozen
class Heads(Primitive):
    """Attention with a given number of heads."""

    heads: int = attrs.field(validator=[is_int, at_least(1)])

    def head_size(self, check: CheckAndConvert, x: AbstractTensor, axis: int, hidden: Dim | None = None) -> Dim:
        size = x.shape[axis] if hidden is None else hidden
        return check.divide("the hidden size", size, self.heads, at=[At(x, axis)])


@attrs.frozen
class ProjectedAttention(Heads):
    """Self-attention that makes its queries, keys and values with one matrix, and stacks the last two in its cache."""

    hidden_sizes: tuple[int, ...] = attrs.field(default=(), validator=at_least(1))  # of the three; by default, equal
    shares_cache: bool = False  # the cache is a buffer of fixed length, written in place

    signature = (
        Operand("x"),
        Operand("weights"),
        *optional("bias", "mask", "past", "score_bias"),
        _PAST_LENGTH,
        *_BEAMS,
    )

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *_: Given) -> tuple[DType, ...]:
        return x.dtype, x.dtype

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, weights: Any, *rest: Given) -> tuple[Shape, ...]:
        bias, mask, past, score_bias, past_length, *beams = rest
        batch, length, _ = check.rank(x, 3)
        head, hidden = self.project(check, x, weights, bias)
        cached: Dim = 0 if past is None else check.shape(past, (2, batch, self.heads, None, head))[3]
        if past is not None:
            check.equal(
                head * self.heads, hidden, "hidden sizes for keys and values, to cache them", at=[At(weights, 1)]
            )
        keys = capacity = cached + length
        if self.shares_cache and past is not None:
            keys, capacity = _used_length(check, past_length, cached - length) + length, cached
        elif past_length is not None:
            check.accounts_for(past_length)  # it is not read
        _check_beams(check, batch, capacity if self.shares_cache else None, keys - length, *beams)
        if mask is not None:
            self._check_mask(check, mask, batch, length, keys)
        check_score_bias(check, score_bias, batch, self.heads, length, keys)
        return Shape((batch, length, hidden)), Shape((2, batch, self.heads, capacity, hidden // self.heads))

    def project(
        self, check: CheckAndConvert, x: AbstractTensor, weights: AbstractTensor, bias: Given
    ) -> tuple[Dim, Dim]:
        """The size of a key's head, and the hidden size of the values."""
        merged = check.shape(weights, (x.shape[-1], sum(self.hidden_sizes) or None))[1]
        shape_if_given(check, bias, merged)
        if not self.hidden_sizes:
            hidden = check.divide("the width of the weights", merged, 3, at=[At(weights, 1)])
            return self.head_size(check, weights, 1, hidden), hidden
        sizes = list(self.hidden_sizes)
        check.attribute(len(sizes) == 3 and sizes[0] == sizes[1], "three hidden sizes, the first two equal", got=sizes)
        self.head_size(check, weights, 1, sizes[2])
        return self.head_size(check, weights, 1, sizes[1]), sizes[2]

    def _check_mask(self, check: CheckAndConvert, mask: AbstractTensor, batch: Dim, length: Dim, keys: Dim) -> None:
        if mask.rank is None:
            check.cannot_check("the mask has an unknown rank")
            return
        shape = check.rank(mask, 1, 2, 3, 4)
        if mask.rank == 1:
            _check_lengths(check, mask, batch, 2 * batch, 3 * batch + 2)
            if check.proves(eq(shape[0], batch)):
                require_span(check, mask, span_of(mask), (0, None), (_ENDS,), [At(mask)], "invalid-value")
            else:  # it goes on with other positions
                prove_or_skip(check, mask, (0, None), _ENDS)
        elif mask.rank == 2:  # one value for a whole row masks nothing, and is let through
            is_blank = all_of(eq(shape[1], 1), any_of(eq(shape[0], batch), eq(shape[0], 1)))
            fits = any_of(all_of(eq(shape[0], batch), eq(shape[1], keys)), is_blank)
            check.require(fits, "dim-mismatch", "a mask of shape {}", [batch, keys], got=list(shape), at=[At(mask)])
        elif mask.rank == 3:
            check.shape(mask, (batch, length, keys))
        else:
            check.shape(mask, (batch, 1, None, shape[2]))
            check.at_least("the size of the mask", shape[2], keys, code="dim-mismatch", at=[At(mask, 2)])


class ProjectedAttentionStep(ProjectedAttention):
    """The same for one new token of each sequence, with a mask that has a row for each."""

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, weights: Any, *rest: Given) -> tuple[Shape, ...]:
        check.equal(check.rank(x, 3)[1], 1, "numbers of queries and steps", at=[At(x, 1)])
        return super().infer_shape(check, x, weights, *rest)

    def _check_mask(self, check: CheckAndConvert, mask: AbstractTensor, batch: Dim, length: Dim, keys: Dim) -> None:
        check.rank(mask, 2)
        super()._check_mask(check, mask, batch, length, keys)


def require_at_most_a_vector(check: CheckAndConvert, x: AbstractTensor) -> None:
    if x.rank is not None:
        check.rank(x, 0, 1)


def _used_length(check: CheckAndConvert, past_length: Given, room: Dim) -> Dim:
    """How much of a shared cache is filled, which must leave space for the new keys."""
    check.arity("input for the past length, with a shared cache", int(past_length is not None), 1)
    assert past_length is not None
    require_at_most_a_vector(check, past_length)
    used = check.integer(past_length)
    needs = "a past length in [0, {}]", room
    require_span(check, past_length, span_of(past_length), (0, room), needs, [At(past_length)], "invalid-value")
    return check.unknown_size() if check.failed else check.data_size() if used is None else used


def _check_beams(
    check: CheckAndConvert, batch: Dim, capacity: Dim | None, used: Dim, beams: Given = None, beam_width: Given = None
) -> None:
    """`beams` is [batch / width, width, capacity], and says which beam each of the `used` cached keys belongs to."""
    if beams is None:
        if beam_width is not None:
            needs = "a table of beam indices for a beam width above 1"
            require_span(check, beam_width, span_of(beam_width), (None, 1), (needs,), [At(beam_width)], "invalid-value")
        return
    groups, width, _ = check.shape(beams, (None, None, capacity))
    check.equal(groups * width, batch, "numbers of beams and sequences", at=[At(beams)])
    indices, span = ("beam indices in [0, {}]", width - 1), span_of(beams)
    if span is not None and span.low == span.high and check.proves(used >= 1):  # so one that is read has this value
        require_span(check, beams, span, (0, width - 1), indices, [At(beams)])
    else:
        prove_or_skip(check, beams, (0, width - 1), *indices)
    if beam_width is not None:
        wanted, at = ("a beam width of {}", width), [At(beam_width), At(beams, 1)]
        require_span(check, beam_width, span_of(beam_width), (width, width), wanted, at, "dim-mismatch")


class QuantizedProjectedAttention(ProjectedAttention):
    """The same on a quantized input and quantized weights."""

    signature = (
        *required("x", "weights", "bias", "x_scale", "weight_scale"),
        *optional("mask", "x_zero_point", "weight_zero_point", "past"),
    )

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *rest: Any) -> tuple[DType, ...]:
        return (rest[1].dtype,) * 2

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, weights: Any, *rest: Given) -> tuple[Shape, ...]:
        bias, x_scale, weight_scale, mask, x_zero_point, weight_zero_point, past = rest
        require_scalars(check, x_scale, x_zero_point)
        require_scalars_or_vectors(check, check.rank(weights, 2)[1], weight_scale, weight_zero_point)
        return super().infer_shape(check, x, weights, bias, mask, past, None, None)


@attrs.frozen
class MultiHeadAttention(Heads):
    """Attention on queries, keys and values that are separate, packed together, or already split into heads."""

    shares_cache: bool = False
    one_step: bool = False  # each sequence has one query

    signature = (
        Operand("query"),
        *optional("key", "value", "bias", "mask", "score_bias", "past_key", "past_value"),
        _PAST_LENGTH,
        *_BEAMS,
    )

    def infer_type(self, check: CheckAndConvert, query: AbstractTensor, *_: Given) -> tuple[DType, ...]:
        return (query.dtype,) * 4

    def infer_shape(self, check: CheckAndConvert, query: AbstractTensor, *rest: Given) -> tuple[Shape, ...]:
        key, value, bias, mask, score_bias, past_key, past_value, past_length, *beams = rest
        query = at_rank(check, query, 3 if key is not None or self.one_step else 5)
        batch, length, *_ = query.shape
        if self.one_step:
            check.equal(length, 1, "numbers of queries and steps", at=[At(query, 1)])
        new_keys, head, value_head = self._keys_and_values(check, query, key, value)
        if self.one_step:
            check.equal(head, value_head, "head sizes for keys and values", at=[At(value or query)])
        shape_if_given(check, bias, self.heads * (2 * head + value_head))
        require_together(check, "the past keys and values", past_key, past_value)
        keys = capacity = new_keys
        if past_key is not None:
            cached = check.shape(past_key, (batch, self.heads, None, head))[2]
            shape_if_given(check, past_value, batch, self.heads, cached, head)
            if check.decide(eq(head, value_head)) is False:
                message = f"{check.subject} reads its past values with another head size than they have"
                check.report("nonstandard", message, [At(value or query), At(past_key, 3)])
            keys = capacity = cached + new_keys
            if self.shares_cache:
                keys, capacity = _used_length(check, past_length, cached - new_keys) + new_keys, cached
        if past_length is not None:
            check.accounts_for(past_length)  # only a shared cache has a use for it
        if mask is not None:
            self._check_mask(check, mask, batch, length, keys)
        check_score_bias(check, score_bias, batch, self.heads, length, keys)
        is_shared = self.shares_cache and past_key is not None
        _check_beams(check, batch, capacity if is_shared else None, keys - new_keys, *beams)
        caches = (Shape((batch, self.heads, capacity, size)) for size in (head, value_head))
        return Shape((batch, length, self.heads * value_head)), *caches, Shape((batch, self.heads, length, keys))

    def _keys_and_values(
        self, check: CheckAndConvert, query: AbstractTensor, key: Given, value: Given
    ) -> tuple[Dim, Dim, Dim]:
        """The number of new keys, and the head sizes of keys and of values."""
        batch, length = query.shape[:2]
        if key is None:
            check.require(value is None, "arity", "keys to go with the values")
            if not self.one_step:
                head = check.shape(query, (None, None, self.heads, 3, None))[4]
            else:
                head = check.divide("the packed hidden size", query.shape[2], 3 * self.heads, at=[At(query, 2)])
            return length, head, head
        head = self.head_size(check, query, 2)
        if value is None:
            return check.shape(key, (batch, None, self.heads, 2, head))[1], head, head
        if len(check.rank(key, 3, 4)) == 4:
            keys = check.shape(key, (batch, self.heads, None, head))[2]
            check.shape(value, (batch, self.heads, keys, head))
            return keys, head, head
        keys = check.shape(key, (batch, 1 if self.one_step else None, query.shape[2]))[1]
        return keys, head, self.head_size(check, value, 2, check.shape(value, (batch, keys, None))[2])

    def _check_mask(self, check: CheckAndConvert, mask: AbstractTensor, batch: Dim, length: Dim, keys: Dim) -> None:
        if self.one_step:
            check.shape(mask, (batch, keys))
        elif mask.rank is None:
            check.cannot_check("the mask has an unknown rank")
        elif len(check.rank(mask, 1, 2, 3)) == 1:
            _check_lengths(check, mask, batch, 3 * batch + 2)
        else:
            check.shape(mask, (batch, keys) if mask.rank == 2 else (batch, length, keys))
