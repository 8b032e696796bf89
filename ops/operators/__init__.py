"""MindSpore's operators that are not public primitives as they stand, by the names that it has for them.

Each is a function that calls primitives, so it serves a MindIR file, an eager call and a trace alike.
"""

from . import arrays, layers, mathematics  # noqa: F401 - they fill the table
from .table import OPERATORS, operator

__all__ = ["OPERATORS", "operator"]
