"""Aids for users' own tests."""

from .assertions import assert_valid
from .rules_against_kernel import check_rules

__all__ = ["assert_valid", "check_rules"]
