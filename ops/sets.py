"""Sparse sets."""

from ..primitives.sets import SetSize

__all__ = ["SetSize"]
