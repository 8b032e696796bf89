"""Attention and rotary embeddings, as the standard has them."""

from __future__ import annotations

from .....abstract import Dim, eq
from .....checks import At, CheckAndConvert
from ..departures import refusal
from ..kernels import Use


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


@refusal("short-rotary-table", "RotaryEmbedding", "lengthen the tables")
def table_as_long_as_the_sequence(check: CheckAndConvert, use: Use) -> None:
    if use.node.has_input(3):
        x, table = use.tensor(0), use.tensor(1)
        tokens, rows, at = x.shape[-2], table.shape[0], [At(x, x.ndim - 2), At(table, 0)]
        check.require(
            tokens <= rows, "target-run", "no more tokens than its tables have rows", got=(tokens, rows), at=at
        )
