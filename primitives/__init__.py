"""Operators and their rules.

`core/` and `propagation/` are the machinery. The other folders are the catalogue, with a family to a file. Import a
primitive from its family's module: a family that nothing imports is not loaded, which keeps start-up short.
"""

import importlib
import importlib.util
from types import ModuleType
from typing import TYPE_CHECKING

from .core.primitive import Adapter, Composite, Interpreter, Primitive, Result, dtype_of, interpreting
from .core.signature import Operand, Takes, Variadic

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

if not TYPE_CHECKING:

    def __getattr__(name: str) -> ModuleType:
        """A family without its folder, as in the released spelling `from primcheck.primitives import activation`."""
        folders = ("math", "array", "nn")
        for folder in () if name in folders or not name.isidentifier() else folders:
            if importlib.util.find_spec(family := f"{__name__}.{folder}.{name}"):
                return importlib.import_module(family)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
