"""Runs graphs: checks the inputs, follows a plan, and estimates the memory that the plan needs."""

from .memory import MemoryEstimate, estimate_memory
from .program import Progress, execute, prepare
from .sampling import random_inputs

__all__ = ["MemoryEstimate", "Progress", "estimate_memory", "execute", "prepare", "random_inputs"]
