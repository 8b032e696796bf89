"""Position encodings as inference engines fuse them. These have no kernels."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, any_of, eq
from ...checks import At, CheckAndConvert, at_least, is_int
from ..core.operands import SIZES, bounded, required
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.ranges import require_between


@attrs.frozen
class RotateByPosition(Primitive):
    """Rotary embedding, where `positions` is [batch, length] or just the first position.

    With no `heads` and no `rotary_dim`, the tables decide the size of a head.
    """

    heads: int = attrs.field(default=0, validator=[is_int, at_least(0)])
    rotary_dim: int = attrs.field(default=0, validator=[is_int, at_least(0)])
    is_ragged: bool = False  # one row holds many sequences, so it may be longer than the tables
    # A token has a position for each section of the pairs, such as its time, row and column, on a first axis.
    sections: tuple[int, ...] | None = attrs.field(default=None, validator=at_least(0))

    signature = (Operand("x"), bounded("positions"), *required("cos", "sin"))

    def infer_shape(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        positions: AbstractTensor,
        cos: AbstractTensor,
        sin: AbstractTensor,
    ) -> Shape:
        shape = check.rank(x, 3, 4)
        rows, pairs = check.shape(sin, check.rank(cos, 2).dims)
        self._check_heads(check, x, cos, pairs)
        length = shape[-2]
        if not (self.is_ragged or self.sections):
            needs = "a sequence of at most {}, the rows of its tables", rows
            check.require(length <= rows, "index-out-of-range", *needs, got=length, at=[At(x, x.ndim - 2), At(cos, 0)])
        if positions.rank is None:
            check.cannot_check("the positions have an unknown rank")
        elif positions.rank < 2 and not self.sections:
            check.single(positions)
            require_between(check, positions, 0, rows - length, at=At(cos, 0))
        else:
            check.shape(positions, (len(self.sections), shape[0], length) if self.sections else (shape[0], length))
            require_between(check, positions, 0, rows - 1, at=At(cos, 0))
        return shape

    def _check_heads(self, check: CheckAndConvert, x: AbstractTensor, cos: AbstractTensor, pairs: Dim) -> None:
        check.attribute(self.heads > 0 or not self.rotary_dim, "`num_heads` to go with `rotary_embedding_dim`")
        at = [At(x, x.ndim - 1), At(cos, 1)]
        if x.rank == 3 and not self.heads:
            check.attribute(not self.sections, "`num_heads` for an input of rank 3")
            check.divide("the hidden size", x.shape[2], 2 * pairs, at=at)
            return
        head = x.shape[3] if x.rank == 4 else check.divide("the hidden size", x.shape[2], self.heads, at=at[:1])
        check.at_least("the size of a head", head, self.rotary_dim, code="dim-mismatch", at=at[:1])
        fits = eq(pairs, head // 2)
        if self.rotary_dim:
            fits = any_of(fits, eq(pairs, self.rotary_dim // 2))
        check.require(fits, "dim-mismatch", "tables of width {}", (self.rotary_dim or head) // 2, got=pairs, at=at)
        if self.sections:
            rotated = (self.rotary_dim or head) // 2
            needs = "sections that add up to {}", rotated
            check.require(eq(rotated, sum(self.sections)), "dim-mismatch", *needs, got=list(self.sections), at=at)


class RotateQueryAndKey(Primitive):
    """`x * cos(angles) + x_turned * sin(angles)`, for the queries and for the keys."""

    signature = required("angles", "query", "query_turned", "key", "key_turned")

    def infer_type(self, check: CheckAndConvert, angles: AbstractTensor, *parts: AbstractTensor) -> tuple[DType, ...]:
        return parts[0].dtype, parts[2].dtype

    def infer_shape(self, check: CheckAndConvert, angles: AbstractTensor, *parts: AbstractTensor) -> tuple[Shape, ...]:
        batch, length, size = check.rank(angles, 3)
        query = check.shape(parts[1], check.shape(parts[0], (batch, None, length, size)).dims)
        return query, check.shape(parts[3], check.shape(parts[2], (batch, None, length, size)).dims)


class RelativePositionBias(Primitive):
    """For each head, query and key, the entry of `table` [buckets, heads] for their distance."""

    signature = (Operand("table"), *(Operand(name, decides_shape=True, needs=SIZES) for name in ("queries", "keys")))

    def infer_shape(self, check: CheckAndConvert, table: AbstractTensor, *counts: AbstractTensor) -> Shape:
        lengths = [check.integer(count) for count in counts]
        sizes = [check.data_size() if n is None else check.at_least("each length", n, 0) for n in lengths]
        return Shape((1, check.rank(table, 2)[1], *sizes))


@attrs.frozen
class GatePositionBias(Primitive):
    """Scale a relative position bias by gates that the queries decide. With `offsets`, those have no padding."""

    heads: int = attrs.field(validator=[is_int, at_least(1)])

    signature = (
        *required("query", "query_bias", "position_bias", "weight", "bias", "scales"),
        bounded("offsets", optional=True),
    )

    def infer_shape(self, check: CheckAndConvert, *operands: Any) -> Shape:
        query, query_bias, position_bias, weight, bias, scales, offsets = operands
        *rows, hidden = check.rank(query, 3 if offsets is None else 2)
        batch, length = rows if offsets is None else check.rank(offsets, 2)
        if offsets is not None:
            require_between(check, offsets, 0, batch * length - 1, at=At(offsets))
        head = check.divide("the hidden size", hidden, self.heads, at=[At(query, len(rows))])
        gates = check.shape(weight, (head, None))[1]
        check.divide("the width of the weight", gates, 2, at=[At(weight, 1)])
        check.shape(query_bias, (hidden,))
        check.shape(position_bias, (1, self.heads, length, length))
        check.shape(bias, (gates,))
        check.shape(scales, (1, self.heads, 1, 1))
        return Shape((batch, self.heads, length, length))
