"""One instance for each set of attributes, and the key by which caches tell attributes and literals apart."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from ...abstract import DType, Expr

P = TypeVar("P")
_OWN_KEYS = frozenset({int, type(None), DType, Expr})  # these equal nothing of another type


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


def exact_key(value: Any) -> Hashable:
    """A key that, unlike `==`, tells 1, 1.0 and True apart, and 0.0 from -0.0, at any depth.

    A list has the key of the same tuple. What cannot be hashed gets a key that matches nothing.
    """
    kind: Any = type(value)
    if kind is tuple or kind is list:
        return tuple(value if _OWN_KEYS.issuperset(map(type, value)) else map(exact_key, value))
    if kind in _OWN_KEYS:
        key: Hashable = value
        return key
    if hasattr(kind, "cache_key"):  # a traced number, whose hash would need its value
        return kind, value.cache_key
    if isinstance(value, float | complex | np.generic):
        return kind, repr(value)
    if isinstance(value, np.ndarray):
        return kind, value.dtype, value.shape, value.tobytes()
    return (kind, value) if kind.__hash__ is not None else object()
