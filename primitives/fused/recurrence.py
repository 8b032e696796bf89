"""Layers that carry a state from call to call, as inference engines fuse them."""

from __future__ import annotations

from typing import Any, NamedTuple

import attrs
import numpy as np

from ...abstract import AbstractTensor, Dim, DType, Shape, any_of, dtypes, eq
from ...checks import AbortRule, At, CheckAndConvert, at_least, is_int
from ..array.indexing import Gather
from ..core.operands import Given, bounded, optional, require_together, required, shape_if_given
from ..core.primitive import Adapter, Primitive
from ..nn.linear_attention import LinearAttention
from ..propagation.ranges import require_between
from .ragged import sequence_count

_MOST_HEADS = 4096  # that keys are tried with, so that an absurd attribute costs no time


@attrs.frozen
class SharedHeadsLinearAttention(Adapter):
    """`inner`, where neighbouring heads may share their queries, and as the width of `key` tells, their keys.

    A gate that the update rule has no use for is ignored.
    """

    inner: LinearAttention
    query_heads: int = attrs.field(validator=[is_int, at_least(1)])

    signature = LinearAttention.signature

    def infer_type(self, check: CheckAndConvert, *operands: Given) -> tuple[DType, ...]:
        return self.inner.infer_type(check, *operands)

    def infer_shape(self, check: CheckAndConvert, query: AbstractTensor, key: Any, *rest: Any) -> tuple[Shape, ...]:
        value, state, decay, rate = rest
        heads, state_heads = self.inner.q_num_heads, self.inner.kv_num_heads
        needs = "one of its two numbers of heads to divide the other"
        check.attribute(heads % self.query_heads == 0, needs, got=(self.query_heads, state_heads))
        batch, length, hidden = check.rank(query, 3)
        size = check.divide("the width of `query`", hidden, self.query_heads, at=[At(query, 2)])
        width = check.shape(key, (batch, length, None))[2]
        counts = [count for count in range(1, min(state_heads, _MOST_HEADS) + 1) if state_heads % count == 0]
        fits = any_of(*(eq(width, count * size) for count in (*counts, state_heads)))
        needs = "keys with heads of size {}, in a number that divides {}"
        check.require(fits, "dim-mismatch", needs, size, state_heads, got=width, at=[At(key, 2), At(query, 2)])
        query, key = (AbstractTensor((batch, length, count * size), query.dtype) for count in (heads, state_heads))
        # A gate that is ignored must have the right shape all the same.
        gates = ("gated", decay), ("delta", rate)
        rule = "_".join(name for name, gate in gates if gate is not None or name in self.inner.update_rule)
        held = attrs.evolve(self.inner, update_rule=rule or "linear")
        return held.infer_shape(check, query, key, value, state, decay, rate)

    def body(self, query: Any, key: Any, value: Any, state: Any, decay: Any, rate: Any) -> Any:
        size = query.shape[2] // self.query_heads
        query, key = _repeated(query, size, self.inner.q_num_heads), _repeated(key, size, self.inner.kv_num_heads)
        rule = self.inner.update_rule
        return self.inner(
            query, key, value, state, decay if "gated" in rule else None, rate if "delta" in rule else None
        )


def _repeated(x: Any, size: int, heads: int) -> Any:
    """`x` with each of its heads of this `size` repeated, to make that many `heads`."""
    if x.shape[2] == heads * size:
        return x
    channels = np.arange(x.shape[2]).reshape(-1, size)
    return Gather(2)(x, channels.repeat(heads // len(channels), axis=0).ravel())


class _Heads(NamedTuple):
    tokens: Shape  # [tokens] or [batch, length]
    keys: Dim  # the number of heads for queries, and for keys
    values: Dim
    key_size: Dim
    value_size: Dim


@attrs.frozen
class GatedDeltaNet(Primitive):
    """Linear attention with a [value size, key size] state for each value head. Without keys, `query` holds all three.

    Tokens lie on two axes, or on one that `starts` cuts into sequences or the batch of the state cuts evenly.
    Gives the output, the last state, and the factors of each sequence's first `captured` updates.
    """

    captured: int = attrs.field(default=0, validator=[is_int, at_least(0)])

    signature = (
        *required("query"),
        *optional("key", "value"),
        bounded("starts", optional=True),
        *optional("decay", "rate", "state", "decay_scale", "decay_bias"),
        *optional("capture_counts", "captures"),
    )

    def infer_type(self, check: CheckAndConvert, query: AbstractTensor, *rest: Given) -> tuple[DType, ...]:
        for gate in rest[3:5]:
            if gate is not None and query.dtype is not dtypes.unknown_dtype:
                check.dtype(gate, {query.dtype, dtypes.float32})
        return query.dtype, dtypes.float32, dtypes.float32

    def infer_shape(self, check: CheckAndConvert, query: AbstractTensor, *rest: Any) -> tuple[Shape, ...]:
        key, value, starts, decay, rate, state, decay_scale, decay_bias, capture_counts, captures = rest
        require_together(check, "the keys and values", key, value)
        heads = _packed_heads(check, query, state) if key is None else _separate_heads(check, query, key, value)
        for size in (heads.tokens.size, *heads[1:]):
            check.at_least("each size", size, 1, at=[At(query)])
        check.divide("the number of value heads", heads.values, heads.keys, at=[At(query), At(value or state)])
        batch = _batch_size(check, query, heads.tokens, starts, state)
        last_state = Shape((batch, heads.values, heads.value_size, heads.key_size))
        shape_if_given(check, state, *last_state)

        decays = Shape((heads.values,))  # of one token
        if decay is not None:
            rank = len(heads.tokens)
            if len(check.rank(decay, rank + 1, rank + 2)) == rank + 2:
                decays = Shape((heads.values, heads.key_size))
            _for_each_token(check, decay, heads.tokens, *decays)
        if rate is not None:
            _for_each_token(check, rate, heads.tokens, heads.values)
        shape_if_given(check, decay_scale, heads.values)
        if decay_bias is not None:
            _check_decay_bias(check, decay_bias, decays)
        shape_if_given(check, capture_counts, batch)
        shape_if_given(check, captures, 1)

        factors = decays.size + heads.keys * heads.key_size + heads.values * heads.value_size
        output = Shape((*heads.tokens, heads.values, heads.value_size))
        return output, last_state, Shape((batch, self.captured * factors))


def _separate_heads(
    check: CheckAndConvert, query: AbstractTensor, key: AbstractTensor, value: AbstractTensor
) -> _Heads:
    shape = check.rank(query, 3, 4)
    tokens = shape[:-2]
    keys, key_size = _for_each_token(check, key, tokens, *shape[-2:])
    values, value_size = _for_each_token(check, value, tokens, None, None)
    return _Heads(tokens, keys, values, key_size, value_size)


def _packed_heads(check: CheckAndConvert, query: AbstractTensor, state: Given) -> _Heads:
    if state is None:
        check.require(False, "arity", "a state, which tells how its queries, keys and values are packed")
        raise AbortRule
    shape = check.rank(query, 2, 3)
    _, values, value_size, key_size = check.rank(state, 4)
    width, at = shape[-1] - values * value_size, [At(query, query.ndim - 1), At(state)]
    keys = check.divide("the width that the values leave", width, 2 * key_size, at=at)
    return _Heads(shape[:-1], keys, values, key_size, value_size)


def _for_each_token(check: CheckAndConvert, x: AbstractTensor, tokens: Shape, *sizes: Dim | None) -> Shape:
    """Require `sizes` after the axes of the tokens, which may be split in another way. Returns the former."""
    rank = len(tokens)
    shape = check.shape(x, (*[None] * rank, *sizes))
    check.equal(shape[:rank].size, tokens.size, "numbers of tokens", at=[At(x)])
    return shape[rank:]


def _batch_size(check: CheckAndConvert, query: AbstractTensor, tokens: Shape, starts: Given, state: Given) -> Dim:
    if starts is not None:
        check.require(len(tokens) == 1, "rank-mismatch", "its tokens on one axis, to cut them up", at=[At(query)])
        _check_cuts(check, starts, query, tokens.size)
        return sequence_count(check, starts)
    if len(tokens) == 2:
        return tokens[0]
    if state is None:
        check.require(False, "arity", "the starts of its sequences or a state, to tell how many there are")
        raise AbortRule
    batch = check.rank(state, 4)[0]
    check.divide("the number of tokens", tokens[0], batch, at=[At(query, 0), At(state, 0)])
    return batch


def _check_decay_bias(check: CheckAndConvert, bias: AbstractTensor, decays: Shape) -> None:
    """It has an element for each head, or for each decay of a token."""
    if len(check.rank(bias, *range(1, len(decays) + 1))) == 2:
        check.shape(bias, decays.dims)
        return
    (size,) = check.rank(bias, 1)
    fits = any_of(eq(size, decays[0]), eq(size, decays.size))
    check.require(fits, "dim-mismatch", "a bias for each head or each decay", got=size, at=[At(bias, 0)])


@attrs.frozen
class RaggedCausalConv(Primitive):
    """A causal depthwise convolution of [tokens, channels], which `starts` cuts into sequences.

    Gives the output, the samples that each sequence next needs, and its first `captured` tokens. With `deltas`, a
    kernel of two taps changes from token to token: each group of channels adds the two deltas from `first_delta` on.
    """

    dilation: int = attrs.field(default=1, validator=[is_int, at_least(1)])
    captured: int = attrs.field(default=0, validator=[is_int, at_least(0)])
    group_size: int = attrs.field(default=1, validator=[is_int, at_least(1)])
    first_delta: int = attrs.field(default=0, validator=[is_int, at_least(0)])

    signature = (
        *required("x", "weight"),
        bounded("starts"),
        *optional("bias"),
        *required("state"),
        *optional("capture_counts", "deltas", "mask"),
    )

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *_: Given) -> tuple[DType, ...]:
        return (x.dtype,) * 3

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *rest: Any) -> tuple[Shape, ...]:
        weight, starts, bias, state, capture_counts, deltas, mask = rest
        tokens, channels = shape = check.rank(x, 2)
        check.at_least("the number of channels", channels, 1, at=[At(x, 1)])
        taps = check.shape(weight, (channels, 1, None if deltas is None else 2))[2]
        check.at_least("the kernel size", taps, 1, at=[At(weight, 2)])
        batch = sequence_count(check, starts)
        check.at_least("the number of tokens", tokens, batch, code="dim-mismatch", at=[At(x, 0), At(starts, 0)])
        _check_cuts(check, starts, x, tokens)
        shape_if_given(check, bias, channels)
        shape_if_given(check, capture_counts, batch)
        last_state = check.shape(state, (batch, channels, (taps - 1) * self.dilation))
        require_together(check, "the deltas and the mask", deltas, mask)
        if deltas is not None:
            groups = check.divide("the number of channels", channels, self.group_size, at=[At(x, 1)])
            count = check.shape(deltas, (tokens, None, groups))[1]
            check.in_range("the first delta", self.first_delta, 0, count - 2, at=[At(deltas, 1)])
            check.shape(mask, (tokens, 1))
        return shape, last_state, Shape((batch, self.captured, channels))


def _check_cuts(check: CheckAndConvert, starts: AbstractTensor, x: AbstractTensor, tokens: Dim) -> None:
    """The sequences cover all the tokens. One may be empty."""
    require_between(check, starts, 0, tokens, at=At(x, 0))
    needs = "starts that rise from 0 to the number of tokens"
    if (known := starts.value) is None:
        check.skip(needs, on=[starts])
    elif known.ndim == 1 and known.size:
        rises = bool(known[0] == 0 and (np.diff(known) >= 0).all())
        check.require(rises and eq(tokens, int(known[-1])), "invalid-value", needs, at=[At(starts), At(x, 0)])
