"""The table of MindSpore's operators."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
OPERATORS: dict[str, Callable[..., Any]] = {}
MAX_TUPLE_LENGTH = 1 << 16


def operator(*names: str) -> Callable[[F], F]:
    """Register a function that calls primitives for these operators.

    Its parameters take the node's inputs, and those left over take the attributes of their names. So one entry
    serves both the newer files, where attributes are trailing inputs, and the older ones.
    """

    def register(entry: F) -> F:
        OPERATORS.update(dict.fromkeys(names, entry))
        return entry

    return register
