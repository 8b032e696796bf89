"""Normalization, fused with the sums or the look-ups that feed it. These have no kernels."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, Span, all_of, any_of, dtypes, eq
from ...checks import At, CheckAndConvert, at_least, is_int
from ..core.operands import Given, bounded, optional, required, shape_if_given
from ..core.primitive import Primitive
from ..core.signature import Variadic
from ..nn.quantization import require_scalars
from ..propagation.ranges import prove_or_skip, require_between


class ResidualLayerNorm(Primitive):
    """Normalize `x + skip + bias` over the last axis. Also gives two statistics of each row, and that sum."""

    signature = (*required("x", "skip", "gamma"), *optional("beta", "bias"))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *_: Given) -> tuple[DType, ...]:
        return x.dtype, dtypes.float32, dtypes.float32, x.dtype

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, skip: AbstractTensor, *parameters: Given
    ) -> tuple[Shape, ...]:
        shape = check.rank(x, 2, 3)
        for each in parameters:
            shape_if_given(check, each, shape[-1])
        if skip.rank == 3 == x.rank:
            batch = check.shape(skip, (None, *shape[1:]))[0]
            if check.decide(any_of(eq(batch, 1), eq(batch, shape[0]))) is False:
                message = f"{check.subject} has batches of {shape[0]} and {batch}, so `skip` is cut or repeated"
                check.report("nonstandard", message, [At(x, 0), At(skip, 0)])
        elif skip.rank is None:
            check.cannot_check("`skip` has an unknown rank")
        else:
            check.shape(skip, shape[-2:].dims)
        return shape, shape.set(-1, 1), shape.set(-1, 1), shape


def _may_go_unread(check: CheckAndConvert, position_ids: AbstractTensor, batch: Dim) -> bool:
    """One row of positions may serve every sequence, and an empty batch reads none of it."""
    has_a_row_for_each = position_ids.rank == 2 and position_ids.shape[0] == batch
    return not has_a_row_for_each and not check.prove_or_assume(batch >= 1)


class EmbedAndNormalize(Primitive):
    """Add up the embeddings of words, positions and segments, and normalize them.

    Also gives the length of each sequence by its mask, and the sum. Quantized tables bring
    their scales and zero points as `parameters`.
    """

    signature = (
        bounded("ids"),
        bounded("segment_ids", optional=True),
        *required("words", "positions"),
        *optional("segments"),
        *required("gamma", "beta"),
        *optional("mask"),
        bounded("position_ids", optional=True),
        Variadic("parameters", optional=True),
    )

    def infer_type(self, check: CheckAndConvert, *operands: Any) -> tuple[DType, ...]:
        dtype = dtypes.float32 if operands[9:] else operands[2].dtype
        return dtype, dtypes.int32, dtype

    def infer_shape(self, check: CheckAndConvert, *operands: Any) -> tuple[Shape, ...]:
        ids, segment_ids, words, positions, segments, gamma, beta, mask, position_ids, *parameters = operands
        batch, length = check.rank(ids, 2)
        hidden = check.rank(words, 2)[1]
        check.require(segment_ids is None or segments is not None, "arity", "a table for its segment ids")
        require_scalars(check, *parameters)
        check.shape(gamma, (hidden,))
        check.shape(beta, (hidden,))
        shape_if_given(check, segment_ids, batch, length)
        shape_if_given(check, mask, batch, length)
        for indices, table in ((ids, words), (segment_ids, segments), (position_ids, positions)):
            if table is None:
                continue
            rows = check.shape(table, (None, hidden))[0]
            if indices is not None and indices is position_ids and _may_go_unread(check, indices, batch):
                prove_or_skip(check, indices, (0, rows - 1), "positions that fit its table of {} rows", rows)
            elif indices is not None:
                require_between(check, indices, 0, rows - 1, at=At(table, 0))
            elif table is positions:
                fits = check.unless_empty([batch], length <= rows)
                needs = "a sequence of at most {}, the rows of its position table", rows
                check.require(fits, "index-out-of-range", *needs, got=length, at=[At(ids, 1), At(table, 0)])
        if position_ids is not None:
            check.broadcast_to(position_ids, Shape((batch, check.shape(position_ids, (None, length))[1])))
        embedded = Shape((batch, length, hidden))
        return embedded, Shape((batch,)), embedded

    def infer_value(
        self, check: CheckAndConvert, result: tuple[AbstractTensor, ...], *operands: Given
    ) -> tuple[AbstractTensor, ...]:
        normalized, lengths, total = result
        return normalized, lengths.within(Span(0, total.shape[1])), total


@attrs.frozen
class ResidualGroupNorm(Primitive):
    """Normalize the images `x + skip + bias` over groups of channels. Also gives that sum."""

    groups: int = attrs.field(validator=[is_int, at_least(1)])
    channels_last: bool = True

    signature = (*required("x", "gamma", "beta"), *optional("skip", "bias"))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *_: Given) -> tuple[DType, ...]:
        return x.dtype, x.dtype

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *rest: Given) -> tuple[Shape, ...]:
        gamma, beta, skip, bias = rest
        shape, axis = check.rank(x, 4), 3 if self.channels_last else 1
        channels = shape[axis]
        check.divide("the number of channels", channels, self.groups, at=[At(x, axis)])
        for each in (gamma, beta, bias):
            shape_if_given(check, each, channels)
        if skip is not None and skip.rank == 4:
            pooled = Shape((shape[0], 1, 1, 1)).set(axis, channels)
            fits = any_of(*(all_of(*map(eq, skip.shape, option)) for option in (shape, pooled)))
            needs = "`skip` to have the shape {} or {}", list(shape), list(pooled)
            check.require(fits, "dim-mismatch", *needs, got=list(skip.shape), at=[At(x), At(skip)])
        else:
            shape_if_given(check, skip, shape[0], channels)
        return shape, shape
