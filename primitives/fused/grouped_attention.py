"""Grouped-query attention with a cache, as inference engines fuse it. It has no kernel."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, all_of, any_of, dtypes, eq, maximum, minimum, select
from ...checks import AbortRule, At, CheckAndConvert, at_least, is_int
from ..core.operands import Given, bounded, optional, require_together, shape_if_given
from ..core.signature import Operand
from ..propagation.ranges import prove_or_skip, require_between, require_span, span_of
from .attention import Heads, check_score_bias, require_at_most_a_vector

Scaling: TypeAlias = Literal["tensor", "channel"] | None  # what each scale of a quantized cache covers


def check_cache_scale(check: CheckAndConvert, scale: Given, scaling: Scaling, channels: Dim) -> None:
    if scaling is None:
        return
    if scale is None:
        check.require(False, "arity", "a scale for each quantized cache")
        return
    count = 1 if scaling == "tensor" else channels
    needs = "{} to have one element for each {}, {} in all", check.name_of(scale), scaling, count
    check.require(eq(scale.shape.size, count), "element-count", *needs, got=scale.shape.size, at=[At(scale)])


def check_rotary_tables(check: CheckAndConvert, cos: AbstractTensor, sin: AbstractTensor, head: Dim) -> Shape:
    """Returns the shape of each: a row for each position, and a column for each pair of channels that turns."""
    rows, pairs = check.shape(sin, check.rank(cos, 2).dims)
    check.divide("the size of a head that is rotated", head, 16, at=[At(cos)])
    check.in_range("the width of the rotary tables", pairs, 0, head // 2, code="dim-mismatch", at=[At(cos, 1)])
    check.divide("the width of the rotary tables", pairs, 8, at=[At(cos, 1)])
    return Shape((rows, pairs))


@attrs.frozen
class GroupedQueryAttention(Heads):
    """Groups of heads share keys and values. The cache grows to `total_length`, unless it is that long already."""

    kv_heads: int = attrs.field(validator=[is_int, at_least(1)])
    rotates: bool = False
    window: int | None = None  # with this, the cache keeps its length, and forgets keys that are further back
    scaling: tuple[Scaling, Scaling] = (None, None)  # of the cached keys and values
    cache_packing: int = 1  # how many numbers share an element of the cache

    signature = (
        Operand("query"),
        *optional("key", "value", "past_key", "past_value"),
        bounded("last_positions"),
        Operand("total_length", decides_shape=True),
        *optional("cos", "sin"),
        bounded("positions", optional=True),
        *optional("score_bias", "sinks", "key_scale", "value_scale", "query_norm", "key_norm"),
        bounded("query_lengths", optional=True),
    )

    @property
    def cache_grows(self) -> bool:
        return self.window is None

    def infer_type(self, check: CheckAndConvert, query: AbstractTensor, *rest: Given) -> tuple[DType, ...]:
        past_key, past_value = rest[2:4]
        if not any(self.scaling):
            cache = check.same_dtype((query, past_key, past_value))
        else:
            cache = check.same_dtype((past_key, past_value))
            if past_key is not None:
                check.dtype(past_key, {dtypes.uint8} if self.cache_packing > 1 else {dtypes.int8, dtypes.float8_e4m3fn})
        return query.dtype, cache, cache, query.dtype

    def infer_shape(self, check: CheckAndConvert, query: AbstractTensor, *rest: Any) -> tuple[Shape, ...]:
        key, value, past_key, past_value, last_positions, total_length, cos, sin, positions, score_bias = rest[:10]
        sinks, key_scale, value_scale, query_norm, key_norm, query_lengths = rest[10:]
        query = query if query.rank == 3 else AbstractTensor(check.rank(query, 3), query.dtype)
        batch, length, _ = query.shape
        head, added = self._head_size_and_new_keys(check, query, key, value)
        stored = head // self.cache_packing
        require_together(check, "the past keys and values", past_key, past_value)
        cached = 0 if past_key is None else check.shape(past_key, (batch, self.kv_heads, None, stored))[2]
        shape_if_given(check, past_value, batch, self.kv_heads, cached, stored)
        if self.window is not None or query_lengths is not None or any(self.scaling):
            needs = "past keys and values for a window, padded queries or a quantized cache"
            check.require(past_key is not None, "arity", needs)
        if self.window is not None and past_key is not None:
            check.at_least("the length of the cache", cached, self.window, code="dim-mismatch", at=[At(past_key, 2)])
        for scale, scaling in zip((key_scale, value_scale), self.scaling, strict=True):
            check_cache_scale(check, scale, scaling, self.kv_heads * head)
        require_together(check, "the weights that normalize queries and keys", query_norm, key_norm)
        at = [At(last_positions), At(query, 0)]
        check.equal(last_positions.shape.size, batch, "numbers of lengths and sequences", at=at)

        require_at_most_a_vector(check, total_length)
        keys, total_at = check.integer(total_length), At(total_length, 0, "element")
        if keys is None:
            check.skip("a total length that fits its cache and its queries", on=[total_length])
            keys = check.data_size(at_least=1)
        else:
            keys = check.at_least("the total length", keys, 1, at=[total_at])
            if query_lengths is None:
                at = [total_at, *([At(past_key, 2)] if past_key else [])]
                self._check_step(check, query, keys, cached, added, at)
            elif self.cache_grows:
                check.at_least("the total length", keys, length, code="dim-mismatch", at=[total_at, At(query, 1)])
        self._check_rotation(check, cos, sin, head, keys, total_at)
        if positions is not None:
            columns = check.shape(positions, (batch, *[None] * max(1, (positions.rank or 2) - 1)))[1]
            check.at_least("the number of positions", columns, length, code="dim-mismatch", at=[At(positions, 1)])
        if not check.failed:
            # Keys that are added to a past come before the last position. A prompt may be padded beyond it.
            first = 0 if query_lengths is not None else select(eq(keys, length), 0, length - 1)
            self._check_last_positions(check, last_positions, first, keys, cached, cos)
            self._check_positions(check, positions, cos, length, keys)
            self._check_query_lengths(check, query_lengths, last_positions, length, keys, cached)
        check_score_bias(check, score_bias, batch, self.heads, length, keys)
        for vector, size in ((sinks, self.heads), (query_norm, head), (key_norm, head), (query_lengths, batch)):
            shape_if_given(check, vector, size)
        cache = Shape((batch, self.kv_heads, maximum(cached, keys) if self.cache_grows else cached, stored))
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
            if key.rank == 3 and _reads_another_cache(check, key.shape[1], added):
                added = 0
            shape_if_given(check, value, *check.shape(key, (batch, added, self.kv_heads * head)))
        check.divide("the head size", head, 8, at=at)
        return head, added

    def _check_step(
        self, check: CheckAndConvert, query: AbstractTensor, keys: Dim, cached: Dim, added: Dim, at: list[At]
    ) -> None:
        """A call takes a whole prompt, one more token of each sequence, or several more of a single one."""
        batch, length, _ = query.shape
        at = [*at, At(query, 1)]
        if self.cache_grows:
            fits = any_of(eq(keys, cached + added), all_of(keys <= cached, keys >= added))
            needs = "a total length of {}, or one that fits in its cache of {}", cached + added, cached
            check.require(fits, "dim-mismatch", *needs, got=keys, at=at)
        allowed = any_of(eq(length, 1), eq(keys, length), eq(batch, 1))
        check.require(allowed, "dim-mismatch", "a batch of 1 to add several tokens to a past", got=batch, at=at)
        check.at_least("the number of queries", length, 1, at=[At(query, 1)])

    def _check_last_positions(
        self, check: CheckAndConvert, last: AbstractTensor, first: Dim, keys: Dim, cached: Dim, cos: Given
    ) -> None:
        limits = [maximum(cached, keys)] if self.cache_grows else []
        limits += [] if cos is None else [check.rank(cos, 2)[0]]
        final = check.simplify(minimum(*limits)) - 1 if limits else None
        needs = "each sequence's last position to lie among its keys"
        require_span(check, last, span_of(last), (first, final), (needs,), [At(last)])

    def _check_positions(self, check: CheckAndConvert, positions: Given, cos: Given, length: Dim, keys: Dim) -> None:
        if positions is None:
            return
        if cos is None or not self.rotates:
            check.accounts_for(positions)  # they are not read
            return
        rows, span = check.rank(cos, 2)[0], span_of(positions)
        needs = "positions that fit its rotary tables of {} rows", rows
        # Of a prompt only the first position is read, and the others count on from it.
        is_prompt = eq(keys, length)
        counts_on = span is not None and span.step == 1 and positions.shape[:1] == (1,)
        if positions.shape[1:] == (length,) and (length == 1 or counts_on or check.decide(is_prompt) is False):
            require_span(check, positions, span, (0, rows - 1), needs, [At(positions), At(cos, 0)])
        elif positions.elements and check.proves(is_prompt):
            first = span_of(AbstractTensor.vector(positions.elements[:1]))
            require_span(check, positions, first, (0, rows - length), needs, [At(positions), At(cos, 0)])
        else:
            prove_or_skip(check, positions, (0, rows - select(is_prompt, length, 1)), *needs)

    def _check_query_lengths(
        self, check: CheckAndConvert, counts: Given, last: AbstractTensor, length: Dim, keys: Dim, cached: Dim
    ) -> None:
        if counts is None:
            return
        require_between(check, counts, 0, length, at=At(counts), code="invalid-value")
        needs = "each sequence to have no more queries than keys, and room in its cache for the padded queries"
        known, ends = span_of(counts), span_of(last)
        if known is None or ends is None:
            check.skip(needs, on=[counts, last])
            return
        # The fewest and the most keys that a sequence had before this call.
        fewest, most = ends.low + 1 - known.high, ends.high + 1 - known.low
        fits = all_of(fewest >= 0, ends.high < keys)
        if self.cache_grows:
            fits = all_of(fits, most <= cached, most + length <= maximum(cached, keys))
        if fewest == most:
            check.require(check.unless_empty(counts.shape, fits), "invalid-value", needs, at=[At(counts), At(last)])
        elif not check.proves(fits):
            check.skip(needs, on=[counts, last])

    def _check_rotation(self, check: CheckAndConvert, cos: Given, sin: Given, head: Dim, keys: Dim, at: At) -> None:
        require_together(check, "the cosines and sines", cos, sin)
        if cos is None or sin is None:
            check.require(not self.rotates, "arity", "tables of cosines and sines to rotate with")
            return
        rows = check_rotary_tables(check, cos, sin, head)[0]
        check.require(keys <= rows, "index-out-of-range", "at most {} positions", rows, got=keys, at=[At(cos, 0), at])


@attrs.frozen
class BlockSparseAttention(GroupedQueryAttention):
    """Only some blocks attend, which decides no shape. Each sequence has its length in place of its last position."""

    block_size: int = attrs.field(validator=[is_int, at_least(1)], kw_only=True)

    signature = (*GroupedQueryAttention.signature[:9], bounded("row_starts"), bounded("columns"))

    @property
    def cache_grows(self) -> bool:
        return False

    def infer_type(self, check: CheckAndConvert, query: AbstractTensor, *rest: Given) -> tuple[DType, ...]:
        return super().infer_type(check, query, *rest[:8], *[None] * 8)

    def infer_shape(self, check: CheckAndConvert, query: AbstractTensor, *rest: Any) -> tuple[Shape, ...]:
        *dense, row_starts, columns = rest
        self._check_layouts(check, row_starts, columns)
        shapes = super().infer_shape(check, query, *dense, *[None] * 8)
        keys, covered = shapes[3][-1], (row_starts.shape[1] - 1) * self.block_size
        needs = "a total length of at most {}, which its blocks cover", covered
        check.require(keys <= covered, "dim-mismatch", *needs, got=keys, at=[At(row_starts, 1)])
        return shapes

    def _check_layouts(self, check: CheckAndConvert, row_starts: AbstractTensor, columns: AbstractTensor) -> None:
        """Each layout is a square matrix of blocks in CSR form, whose columns are padded to the longest one's."""
        layouts, bounds = check.rank(row_starts, 2)
        stored = check.shape(columns, (layouts, None))[1]
        prove_or_skip(check, columns, (0, bounds - 2), "columns of blocks in [0, {}]", bounds - 2)
        require_between(check, row_starts, 0, stored, at=At(columns, 1))
        needs = "rows of blocks that start in order, from 0"
        if (known := row_starts.value) is None:
            check.skip(needs, on=[row_starts])
        else:
            is_ordered = all(starts[:1] == [0] and starts == sorted(starts) for starts in known.tolist())
            check.require(is_ordered, "invalid-value", needs, at=[At(row_starts)])

    def _check_step(
        self, check: CheckAndConvert, query: AbstractTensor, keys: Dim, cached: Dim, added: Dim, at: list[At]
    ) -> None:
        check.require(
            keys <= cached, "dim-mismatch", "a total length that fits in its cache of {}", cached, got=keys, at=at
        )

    def _check_last_positions(
        self, check: CheckAndConvert, last: AbstractTensor, first: Dim, keys: Dim, cached: Dim, cos: Given
    ) -> None:
        require_between(check, last, first + 1, keys, at=At(last), code="invalid-value")


def _reads_another_cache(check: CheckAndConvert, keys: Dim, queries: Dim) -> bool:
    """Such a layer is given no keys of its own."""
    if check.proves(eq(keys, 0)):
        return True
    if not (check.proves(eq(keys, queries)) or check.prove_or_assume(keys >= 1)):
        check.skip("as many new keys as queries, or none", on=[keys])
        raise AbortRule
    return False
