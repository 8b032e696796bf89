"""One instance for each set of attributes, for functions that would otherwise make a primitive on every call."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

P = TypeVar("P")


def shared(kind: Callable[..., P], *attributes: Any) -> P:
    """`kind(*attributes)`. Making a primitive takes longer than a small eager call of it."""
    try:
        primitive: P = _remembered(kind, *attributes)
    except TypeError:  # an attribute is a list, or is refused
        return kind(*attributes)
    return primitive


@lru_cache(maxsize=1024, typed=True)
def _remembered(kind: Callable[..., Any], *attributes: Any) -> Any:
    return kind(*attributes)
