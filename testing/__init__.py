"""Aids for users' own tests."""

from .rules_against_kernel import check_rules

__all__ = ["check_rules"]
