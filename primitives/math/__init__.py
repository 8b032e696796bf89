"""Arithmetic, logic, reductions and products."""
