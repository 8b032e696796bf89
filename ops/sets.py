"""Sparse sets."""

from ..primitives.array.sets import SetSize

__all__ = ["SetSize"]
