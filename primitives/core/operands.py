"""Aids for the signatures and rules of primitives, above all of those with many optional operands."""

from __future__ import annotations

from typing import TypeAlias

from ...abstract import AbstractTensor, Dim
from ...checks import AbortRule, CheckAndConvert
from .signature import Operand, Signature

Given: TypeAlias = AbstractTensor | None

# What many operands need of their elements.
SIZES = "sizes of 0 or more"
AXIS = "an axis in range"
DISTINCT_AXES = "distinct axes in range"


def required(*names: str) -> Signature:
    return tuple(map(Operand, names))


def optional(*names: str) -> Signature:
    return tuple(Operand(name, optional=True) for name in names)


def bounded(name: str, *, optional: bool = False) -> Operand:
    return Operand(name, optional=optional, bounded=True)


def shape_if_given(check: CheckAndConvert, x: Given, *expected: Dim | None) -> None:
    if x is not None:
        check.shape(x, expected)


def require_together(check: CheckAndConvert, what: str, *operands: Given) -> None:
    if not check.require(len({x is None for x in operands}) == 1, "arity", "{} together, or not at all", what):
        raise AbortRule


def at_rank(check: CheckAndConvert, x: AbstractTensor, rank: int) -> AbstractTensor:
    """`x`, which must have this rank, and gains it if its own is unknown."""
    shape = check.rank(x, rank)
    return x if x.rank is not None else AbstractTensor(shape, x.dtype)
