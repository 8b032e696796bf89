"""Operators and their rules, a family to a file.

Import a primitive from its family's module. Families load when first needed, which keeps start-up short.
"""

from .base import Composite, Interpreter, Primitive, Result, dtype_of, interpreting
from .signature import Operand, Variadic

__all__ = ["Composite", "Interpreter", "Operand", "Primitive", "Result", "Variadic", "dtype_of", "interpreting"]
