"""Grouped-query attention with a cache, as inference engines fuse it. It has no kernel."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, all_of, any_of, eq, maximum
from ...checks import At, CheckAndConvert, at_least, is_int
from ..core.operands import Given, optional, require_together, shape_if_given
from ..core.signature import Operand
from .attention import Heads, check_score_bias


@attrs.frozen
class GroupedQueryAttention(Heads):
    """Groups of heads share keys and values. The cache grows to `total_length`, unless it is that long already."""

    kv_heads: int = attrs.field(validator=[is_int, at_least(1)])
    rotates: bool = False
    windowed_cache: bool = False  # the cache keeps its length, and forgets the oldest keys
    cache_packing: int = 1  # how many numbers share an element of the cache

    signature = (
        Operand("query"),
        *optional("key", "value", "past_key", "past_value"),
        Operand("last_positions"),
        Operand("total_length", decides_shape=True),
        *optional("cos", "sin", "positions", "score_bias", "sinks", "key_scale", "value_scale"),
        *optional("query_norm", "key_norm", "query_lengths"),
    )

    def infer_type(self, check: CheckAndConvert, query: AbstractTensor, *rest: Given) -> tuple[DType, ...]:
        is_quantized = rest[11] is not None
        cache = check.same_dtype(rest[2:4] if is_quantized else (query, *rest[2:4]))
        return query.dtype, cache, cache, query.dtype

    def infer_shape(self, check: CheckAndConvert, query: AbstractTensor, *rest: Any) -> tuple[Shape, ...]:
        key, value, past_key, past_value, last_positions, total_length, cos, sin, positions, score_bias = rest[:10]
        sinks, _, _, query_norm, key_norm, query_lengths = rest[10:]
        query = query if query.rank == 3 else AbstractTensor(check.rank(query, 3), query.dtype)
        batch, length, _ = query.shape
        head, added = self._head_size_and_new_keys(check, query, key, value)
        stored = head // self.cache_packing
        require_together(check, "the past keys and values", past_key, past_value)
        cached = 0 if past_key is None else check.shape(past_key, (batch, self.kv_heads, None, stored))[2]
        shape_if_given(check, past_value, batch, self.kv_heads, cached, stored)
        at = [At(last_positions), At(query, 0)]
        check.equal(last_positions.shape.size, batch, "numbers of lengths and sequences", at=at)

        keys, total_at = check.integer(total_length), At(total_length, 0, "element")
        if keys is None:
            keys = check.data_size(at_least=1)
        else:
            keys = check.at_least("the total length", keys, 1, at=[total_at])
            if query_lengths is None and added != 0:
                self._check_step(check, query, keys, cached, [total_at, *([At(past_key, 2)] if past_key else [])])
        self._check_rotation(check, cos, sin, head, keys, total_at)
        if positions is not None:
            columns = check.shape(positions, (batch, None))[1]
            check.at_least("the number of positions", columns, length, code="dim-mismatch", at=[At(positions, 1)])
        check_score_bias(check, score_bias, batch, self.heads, length, keys)
        for vector, size in ((sinks, self.heads), (query_norm, head), (key_norm, head), (query_lengths, batch)):
            shape_if_given(check, vector, size)
        cache = Shape((batch, self.kv_heads, cached if self.windowed_cache else maximum(cached, keys), stored))
        return Shape((batch, length, self.heads * head)), cache, cache, Shape((batch, self.heads, length, keys))

    def _head_size_and_new_keys(
        self, check: CheckAndConvert, query: AbstractTensor, key: Given, value: Given
    ) -> tuple[Dim, Dim]:
        counts = self.heads, self.kv_heads
        check.attribute(self.heads % self.kv_heads == 0, "query heads in a multiple of the key heads", got=counts)
        require_together(check, "the keys and values", key, value)
        (batch, added, hidden), at = query.shape, [At(query, 2)]
        if key is None:
            head = check.divide("the packed hidden size", hidden, self.heads + 2 * self.kv_heads, at=at)
        else:
            head = self.head_size(check, query, 2)
            if key.rank == 3 and key.shape[1] == 0:  # a layer that reads another's cache
                added = 0
            shape_if_given(check, value, *check.shape(key, (batch, added, self.kv_heads * head)))
        check.divide("the head size", head, 8, at=at)
        return head, added

    def _check_step(self, check: CheckAndConvert, query: AbstractTensor, keys: Dim, cached: Dim, at: list[At]) -> None:
        """A call takes a whole prompt, one more token of each sequence, or several more of a single one."""
        batch, length, _ = query.shape
        at = [*at, At(query, 1)]
        if not self.windowed_cache:
            fits = any_of(eq(keys, cached + length), all_of(keys <= cached, keys >= length))
            needs = "a total length of {}, or one that fits in its cache of {}", cached + length, cached
            check.require(fits, "dim-mismatch", *needs, got=keys, at=at)
        allowed = any_of(eq(length, 1), eq(keys, length), eq(batch, 1))
        check.require(allowed, "dim-mismatch", "a batch of 1 to add several tokens to a past", got=batch, at=at)
        check.at_least("the number of queries", length, 1, at=[At(query, 1)])

    def _check_rotation(self, check: CheckAndConvert, cos: Given, sin: Given, head: Dim, keys: Dim, at: At) -> None:
        require_together(check, "the cosines and sines", cos, sin)
        if cos is None or sin is None:
            check.require(not self.rotates, "arity", "tables of cosines and sines to rotate with")
            return
        rows, pairs = check.shape(sin, check.rank(cos, 2).dims)
        check.in_range("the width of the rotary tables", pairs, 0, head // 2, code="dim-mismatch", at=[At(cos, 1)])
        check.divide("the width of the rotary tables", pairs, 8, at=[At(cos, 1)])
        check.require(keys <= rows, "index-out-of-range", "at most {} positions", rows, got=keys, at=[At(cos, 0), at])
