"""Operators and their rules, a family to a file.

Import a primitive from its family's module. Families load when first needed, which keeps start-up short.
"""

from .base import Adapter, Composite, Interpreter, Primitive, Result, dtype_of, interpreting
from .signature import Operand, Takes, Variadic

__all__ = [
    "Adapter",
    "Composite",
    "Interpreter",
    "Operand",
    "Primitive",
    "Result",
    "Takes",
    "Variadic",
    "dtype_of",
    "interpreting",
]
