"""Lets pickle find the functions that a factory has made."""

from __future__ import annotations

import sys
from types import FunctionType


def name_functions(module: str) -> None:
    """Give each public function of `module` that its own name does not lead to the name that it has there."""
    namespace = vars(sys.modules[module])
    for name in namespace["__all__"]:
        function = namespace[name]
        if isinstance(function, FunctionType):
            found = getattr(sys.modules.get(function.__module__), function.__qualname__, None)
            if found is not function:
                function.__module__, function.__qualname__ = module, name
