"""Attention and rotary embeddings, as the standard has them."""

from __future__ import annotations

import attrs

from .....abstract import Cond, Dim, eq
from .....checks import At, CheckAndConvert
from .....primitives.nn.attention import RotaryEmbedding
from ...source import OnnxOperation
from ..departures import refusal, suspicion, tolerance
from ..kernels import Use


@refusal("mask-of-other-sizes", "Attention", "expand the mask to [..., queries, keys]", of_kernel=False)
def mask_with_an_axis(check: CheckAndConvert, use: Use) -> None:
    """The function body takes more masks than the kernel does, but pads their last axis."""
    if use.node.has_input(3) and (mask := use.tensor(3)).ndim == 0:
        check.require(False, "target-run", "a mask that is no scalar", at=[At(mask, None, "rank")])


@refusal("mask-of-other-sizes", "Attention", "expand or pad the mask to [..., queries, keys]")
def mask_for_every_pair(check: CheckAndConvert, use: Use) -> None:
    if not use.node.has_input(3):
        return
    mask = use.tensor(3)
    if check.require(
        mask.ndim >= 2, "target-run", "a mask of rank 2 or more", got=mask.ndim, at=[At(mask, None, "rank")]
    ):
        for axis, what, count in ((-2, "query", use.tensor(0).shape[-2]), (-1, "key", _key_count(use))):
            size, at = mask.shape[axis], [At(mask, axis % mask.ndim)]
            check.require(eq(size, count), "target-run", "a mask for each {}", what, got=(size, count), at=at)


def _key_count(use: Use) -> Dim:
    return use.tensor(1).shape[-2] + (use.tensor(4).shape[-2] if use.node.has_input(4) else 0)


@suspicion("mistaken-shape", "Attention")
def has_packed_heads(use: Use) -> Cond:
    """Inference gives the result a width of 0 if it does not know that of the values."""
    return use.tensor(2).rank == 3


@tolerance("odd-rotary-width", "RotaryEmbedding")
def allow_an_odd_width(operation: OnnxOperation) -> OnnxOperation:
    if not isinstance(operation.action, RotaryEmbedding):
        return operation
    return attrs.evolve(operation, action=attrs.evolve(operation.action, odd_width=True))


@refusal("rotary-width-without-heads", "RotaryEmbedding", "set `num_heads`")
def heads_beside_a_width(check: CheckAndConvert, use: Use) -> None:
    is_given = not use.node.get("rotary_embedding_dim") or bool(use.node.get("num_heads"))
    check.require(is_given, "target-load", "`num_heads` beside `rotary_embedding_dim`")


@refusal("short-rotary-table", "RotaryEmbedding", "lengthen the tables")
def table_as_long_as_the_sequence(check: CheckAndConvert, use: Use) -> None:
    if use.node.has_input(3):
        x, table = use.tensor(0), use.tensor(1)
        tokens, rows, at = x.shape[-2], table.shape[0], [At(x, x.ndim - 2), At(table, 0)]
        check.require(
            tokens <= rows, "target-run", "no more tokens than its tables have rows", got=(tokens, rows), at=at
        )
