"""The result of a check, and its forms: text, JSON, SARIF, GitHub annotations and HTML."""

from .report import Report

__all__ = ["Report"]
