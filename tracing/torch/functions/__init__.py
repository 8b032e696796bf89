"""The entries of the table, by family."""

from . import conversions, questions

__all__ = ["conversions", "questions"]
