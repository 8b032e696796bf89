"""Scaled dot-product attention, rotary position embeddings, and writing into a cache."""

from __future__ import annotations

import attrs
from attrs.validators import optional

from ...abstract import AbstractTensor, Dim, DType, Shape, dtypes
from ...checks import At, CheckAndConvert, at_least, is_bool, is_int, is_number, one_of
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.ranges import prove_or_skip, require_between

SCORE_STAGES = ("product", "capped", "masked", "probabilities")
_IS_COUNT = optional([is_int, at_least(1)])
_IS_WINDOW = optional([is_int, at_least(0)])


def by_head(check: CheckAndConvert, x: AbstractTensor, heads: int | None, attribute: str) -> Shape:
    """The sizes of `x` as [batch, heads, length, width]. A `x` of rank 3 is [batch, length, heads * width]."""
    if len(check.rank(x, 3, 4)) == 4:
        return x.shape
    check.attribute(heads is not None, "`{}` for an input of rank 3", attribute, at=[At(x, None, "rank")])
    assert heads is not None
    batch, length, hidden = x.shape
    return Shape((batch, heads, length, check.divide(f"the width of {check.name_of(x)}", hidden, heads, at=[At(x, 2)])))


@attrs.frozen
class Attention(Primitive):
    """Softmax attention, in which a group of query heads may share a key and value head.

    Gives the output, the keys and values with the past ones before them, and, if `scores` names a stage, the scores.
    Inputs are [batch, heads, length, width], or [batch, length, heads * width] with the head counts given.
    """

    q_num_heads: int | None = attrs.field(default=None, validator=_IS_COUNT)
    kv_num_heads: int | None = attrs.field(default=None, validator=_IS_COUNT)
    scale: float | None = attrs.field(default=None, validator=optional(is_number))
    causal: bool = attrs.field(default=False, validator=is_bool)
    left_window: int | None = attrs.field(default=None, validator=_IS_WINDOW)
    right_window: int | None = attrs.field(default=None, validator=_IS_WINDOW)
    softcap: float = attrs.field(default=0.0, validator=is_number)
    short_mask: bool = attrs.field(default=False, validator=is_bool)  # keys past the mask's end are hidden
    softmax_dtype: DType | None = attrs.field(default=None, validator=one_of(None, *sorted(dtypes.FLOATS, key=str)))
    scores: str | None = attrs.field(default=None, validator=one_of(None, *SCORE_STAGES))

    signature = (
        Operand("query", dtypes.FLOATS),
        Operand("key"),
        Operand("value", dtypes.FLOATS),
        Operand("mask", optional=True),
        Operand("past_key", optional=True),
        Operand("past_value", optional=True),
        Operand("key_lengths", dtypes.INDICES, optional=True, bounded=True),
    )

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> tuple[DType, ...]:
        query, key, value, _, past_key, past_value, _ = operands
        dtype = check.same_dtype((query, key, past_key))
        return dtype, dtype, check.same_dtype((value, past_value)), *[dtype] * (self.scores is not None)

    def infer_shape(
        self,
        check: CheckAndConvert,
        query: AbstractTensor,
        key: AbstractTensor,
        value: AbstractTensor,
        mask: AbstractTensor | None,
        past_key: AbstractTensor | None,
        past_value: AbstractTensor | None,
        key_lengths: AbstractTensor | None,
    ) -> tuple[Shape, ...]:
        queries, keys, values = self._match(check, query, key, value)
        check.require(
            (past_key is None) == (past_value is None), "arity", "both `past_key` and `past_value`, or neither"
        )
        if past_key is not None and past_value is not None:
            past = check.shape(past_key, (keys[0], keys[1], None, keys[3]))[2]
            check.shape(past_value, (values[0], values[1], past, values[3]))
            keys, values = keys.increment(2, past), values.increment(2, past)
        scores = queries.set(3, keys[2])
        if mask is not None:
            self._check_mask(check, mask, scores)
        if key_lengths is not None:
            check.shape(key_lengths, (queries[0],))
            require_between(check, key_lengths, 0, keys[2], at=At(key, key.ndim - 2), code="invalid-value")
        batch, heads, length, _ = queries
        output = Shape((batch, length, heads * values[3])) if query.ndim == 3 else queries.set(3, values[3])
        return output, keys, values, *[scores] * (self.scores is not None)

    def _match(
        self, check: CheckAndConvert, query: AbstractTensor, key: AbstractTensor, value: AbstractTensor
    ) -> tuple[Shape, Shape, Shape]:
        """The three shapes by head, with the sizes that they share merged."""
        check.same_rank((query, key, value))
        q = by_head(check, query, self.q_num_heads, "q_num_heads")
        k, v = (by_head(check, x, self.kv_num_heads, "kv_num_heads") for x in (key, value))
        for x, heads, stated in ((query, q[1], self.q_num_heads), (key, k[1], self.kv_num_heads)):
            check.equal(heads, stated or heads, "head counts in {} and the attributes", check.name_of(x), at=[At(x, 1)])
        batch = check.same_size(query, 0, key, 0, "batch sizes")
        check.same_size(key, 0, value, 0, "batch sizes")
        length = check.same_size(key, -2, value, -2, "numbers of keys and values")
        heads = check.equal(k[1], v[1], "numbers of key and value heads", at=[At(key, 1), At(value, 1)])
        check.divide("the number of query heads", q[1], heads, at=[At(query, 1), At(key, 1)])
        last = query.ndim - 1
        width = check.equal(q[3], k[3], "widths of query and key heads", at=[At(query, last), At(key, last)])
        return (
            Shape((batch, q[1], q[2], width)),
            Shape((batch, heads, length, width)),
            Shape((batch, heads, length, v[3])),
        )

    def _check_mask(self, check: CheckAndConvert, mask: AbstractTensor, scores: Shape) -> None:
        if self.short_mask and mask.rank:
            needs = "a mask no longer than the {} keys", scores[3]
            check.require(mask.shape[-1] <= scores[3], "dim-mismatch", *needs, got=mask.shape[-1])
            scores = scores.set(3, mask.shape[-1])
        check.broadcast_to(mask, scores)


@attrs.frozen
class RotaryEmbedding(Primitive):
    """Rotate pairs among the first `rotary_dim` features of each head, or among all of them.

    `cos` and `sin` are [batch, length, pairs], or tables with a row for each of the `positions`.
    """

    num_heads: int | None = attrs.field(default=None, validator=_IS_COUNT)
    rotary_dim: int | None = attrs.field(default=None, validator=_IS_COUNT)
    interleaved: bool = attrs.field(default=False, validator=is_bool)
    # Whether the rotated width may be odd. Its last feature is then in no pair.
    odd_width: bool = attrs.field(default=False, validator=is_bool, kw_only=True)

    signature = (
        Operand("x", dtypes.FLOATS),
        Operand("cos"),
        Operand("sin"),
        Operand("positions", dtypes.INDICES, optional=True, bounded=True),
    )

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> DType:
        return check.same_dtype(operands[:3])

    def infer_shape(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        cos: AbstractTensor,
        sin: AbstractTensor,
        positions: AbstractTensor | None,
    ) -> Shape:
        with check.on_the_side():
            self._check_angles(check, x, cos, sin, positions)
        return x.shape

    def _check_angles(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        cos: AbstractTensor,
        sin: AbstractTensor,
        positions: AbstractTensor | None,
    ) -> None:
        batch, _, length, width = by_head(check, x, self.num_heads, "num_heads")
        at = [At(x, x.ndim - 1)]
        rotated: Dim = self.rotary_dim or width
        check.at_least("the width of a head", width, rotated, at=at)
        pairs = rotated // 2 if self.odd_width else check.divide("the rotated width", rotated, 2, at=at)
        if positions is None:
            angles = check.shape(cos, (batch, length, pairs))
        else:
            check.shape(positions, (batch, length))
            angles = check.shape(cos, (None, pairs))
            require_between(check, positions, 0, angles[0] - 1, at=At(cos, 0))
        check.shape(sin, angles.dims)


@attrs.frozen
class TensorScatter(Primitive):
    """A copy of `cache` with `update` written along `axis`, from a start for each item of the batch."""

    axis: int = attrs.field(default=-2, validator=is_int)
    circular: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("cache"), Operand("update"), Operand("starts", dtypes.INDICES, optional=True, bounded=True))

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> DType:
        return check.same_dtype(operands[:2])

    def infer_shape(
        self, check: CheckAndConvert, cache: AbstractTensor, update: AbstractTensor, starts: AbstractTensor | None
    ) -> Shape:
        axis = check.axis("axis", self.axis, rank=cache.ndim, of=cache)
        check.attribute(axis != 0, "`axis` to name an axis after the batch", got=self.axis)
        shape = check.same_shape((cache, update), apart_from=axis)
        if starts is not None:
            check.shape(starts, (shape[0],))
        if update.rank is not None:
            room, at = shape[axis] - update.shape[axis], [At(cache, axis), At(update, axis)]
            needs = "an update no longer than the cache's {} positions", shape[axis]
            fits = check.require(room >= 0, "dim-mismatch", *needs, got=update.shape[axis], at=at)
            if starts is not None and self.circular:  # runtimes differ on whether a negative start wraps too
                prove_or_skip(check, starts, (0, None), "starts of 0 or more")
            elif fits and starts is not None:
                require_between(check, starts, 0, room, at=at[0])
        return shape
