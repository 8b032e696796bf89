"""Attention on tokens without padding, whose cache lies in blocks that the sequences share out. It has no kernel."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, ceildiv, dtypes, eq
from ...checks import At, CheckAndConvert, at_least, is_int
from ..core.operands import Given, bounded, optional, require_together, required, shape_if_given
from ..propagation.ranges import require_between
from .attention import Heads
from .grouped_attention import Scaling, check_cache_scale
from .ragged import check_starts, sequence_count

_CODES = frozenset({dtypes.int8, dtypes.uint8, dtypes.float8_e4m3fn})


@attrs.frozen
class PagedAttention(Heads):
    """Each cache is [blocks, block size, key heads, head size], and is written in place.

    `block_table` lists the blocks of each sequence. Without keys and values, `query` holds all three.
    """

    kv_heads: int = attrs.field(validator=[is_int, at_least(1)])
    rotates: bool = False
    first_rotated: int = attrs.field(default=0, validator=[is_int, at_least(0)])  # channel of a head
    is_latent: bool = False  # the values are the first `value_size` channels of the keys, or with 0 all of them
    value_size: int = attrs.field(default=0, validator=[is_int, at_least(0)])
    has_scale: bool = False  # of the scores; narrower values leave it without a default
    scaling: tuple[Scaling, Scaling] = (None, None)  # of the cached keys and values
    cache_dtypes: tuple[DType | None, DType | None] = (None, None)  # None is any but uint8, which packs two numbers

    signature = (
        *required("query"),
        *optional("key", "value"),
        *required("key_cache"),
        *optional("value_cache"),
        bounded("starts"),
        bounded("past_lengths"),
        *required("block_table"),
        *optional("cos", "sin"),
        bounded("slots", optional=True),
        *optional("sinks", "query_norm", "key_norm", "key_scale", "value_scale"),
        bounded("length_bounds", optional=True),
    )

    def infer_type(self, check: CheckAndConvert, query: AbstractTensor, *rest: Any) -> tuple[DType, ...]:
        for cache, scaling, dtype in zip(rest[2:4], self.scaling, self.cache_dtypes, strict=True):
            if cache is None:
                continue
            if dtype is not None:
                check.dtype(cache, (dtype,))
            if scaling is None:
                check.same_dtype((query, cache))
            else:
                check.dtype(cache, _CODES if dtype else _CODES - {dtypes.uint8})
        return query.dtype, rest[2].dtype, rest[2].dtype

    def infer_shape(self, check: CheckAndConvert, query: AbstractTensor, *rest: Any) -> tuple[Shape, ...]:
        key, value, key_cache, value_cache, starts, past_lengths, block_table, cos, sin, slots = rest[:10]
        sinks, query_norm, key_norm, key_scale, value_scale, length_bounds = rest[10:]
        tokens, head = self._tokens_and_head_size(check, query, key, value)
        stored = ceildiv(head, 2) if self.cache_dtypes[0] is dtypes.uint8 else head
        cache = check.shape(key_cache, (None, None, self.kv_heads, stored))
        shape_if_given(check, value_cache, *cache)
        for scale, scaling in zip((key_scale, value_scale), self.scaling, strict=True):
            check_cache_scale(check, scale, scaling, self.kv_heads * head)
            check.require(scale is None or scaling is not None, "arity", "no scale for a cache that is not quantized")

        batch = sequence_count(check, starts)
        check_starts(check, starts, tokens)
        check.shape(past_lengths, (batch,))
        room = check.shape(block_table, (batch, None))[1] * cache[1]
        check.skip("each sequence to fit in its {} places in the cache", room, on=[past_lengths, starts])
        if slots is not None:
            check.shape(slots, (tokens,))
            require_between(check, slots, -1, cache[:2].size - 1, at=At(key_cache))
        if length_bounds is not None:
            check.in_range("the number of bounds", check.rank(length_bounds, 1)[0], 2, 3, at=[At(length_bounds, 0)])
            check.skip("bounds that hold of every sequence", on=[length_bounds, past_lengths, starts])

        self._check_rotation(check, cos, sin, head, past_lengths)
        require_together(check, "the weights that normalize queries and keys", query_norm, key_norm)
        for vector, size in ((sinks, self.heads), (query_norm, head), (key_norm, head)):
            shape_if_given(check, vector, size)
        return Shape((tokens, self.heads * (self.value_size or head))), cache, cache

    def _tokens_and_head_size(
        self, check: CheckAndConvert, query: AbstractTensor, key: Given, value: Given
    ) -> tuple[Dim, Dim]:
        counts = self.heads, self.kv_heads
        check.attribute(self.heads % self.kv_heads == 0, "query heads in a multiple of the key heads", got=counts)
        if not self.is_latent:
            require_together(check, "the keys and values", key, value)
        (tokens, hidden), at = check.rank(query, 2), [At(query, 1)]
        head = check.divide("the hidden size", hidden, self.heads + (2 * self.kv_heads if key is None else 0), at=at)
        check.divide("the head size", head, 8, at=at)
        check.at_least("the head size", head, self.value_size, code="dim-mismatch", at=at)
        if self.value_size and not (self.is_latent and self.has_scale):
            needs = "values as wide as its keys, unless it has a latent cache and a scale"
            check.require(eq(head, self.value_size), "dim-mismatch", needs, got=(self.value_size, head), at=at)
        for each in (key, value):
            shape_if_given(check, each, tokens, self.kv_heads * head)
        return tokens, head

    def _check_rotation(self, check: CheckAndConvert, cos: Given, sin: Given, head: Dim, past: AbstractTensor) -> None:
        require_together(check, "the cosines and sines", cos, sin)
        if cos is None or sin is None:
            check.require(not self.rotates, "arity", "tables of cosines and sines to rotate with")
            return
        rows, pairs = check.shape(sin, check.rank(cos, 2).dims)
        most = (head - self.first_rotated) // 2
        check.in_range("the width of the rotary tables", pairs, 0, most, code="dim-mismatch", at=[At(cos, 1)])
        check.divide("the width of the rotary tables", pairs, 8, at=[At(cos, 1)])
        if self.rotates:
            check.skip("positions that fit its rotary tables of {} rows", rows, on=[past])
