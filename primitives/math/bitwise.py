"""Operators on the bits of each element."""

from __future__ import annotations

from ...abstract.dtypes import BOOL, INTEGERS
from .elementwise import Broadcasting, Unary, one, two


class Invert(Unary):
    """Flip every bit."""

    signature = one(INTEGERS | BOOL)


class BitwiseAnd(Broadcasting):
    """x & y."""

    signature = two(INTEGERS | BOOL)


class BitwiseOr(Broadcasting):
    """x | y."""

    signature = two(INTEGERS | BOOL)


class BitwiseXor(Broadcasting):
    """x ^ y."""

    signature = two(INTEGERS | BOOL)


class LeftShift(Broadcasting):
    """x << y."""

    signature = two(INTEGERS)


class RightShift(Broadcasting):
    """x >> y."""

    signature = two(INTEGERS)
