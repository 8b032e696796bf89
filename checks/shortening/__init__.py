"""Finds the short way to write a dim or a condition."""

from .shortener import Shortener

__all__ = ["Shortener"]
