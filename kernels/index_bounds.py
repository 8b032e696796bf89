"""Refusing elements that lie outside a range, which inference seldom sees."""

from __future__ import annotations

import numpy as np

from ..checks import make_error
from ..primitives import Primitive


def require_between(
    op: Primitive, name: str, x: np.ndarray, low: int, high: int, code: str = "index-out-of-range"
) -> None:
    """Refuse an element of the operand `name` outside [low, high]."""
    outside = x[(x < low) | (x > high)]
    if outside.size:
        raise make_error(code, f"{op.name} needs the elements of `{name}` in [{low}, {high}], but got {outside[0]}")
