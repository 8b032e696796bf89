"""What stands for a primitive in the cache of eager calls."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from typing import Any

import attrs
import numpy as np

from ..primitives import Primitive, Variadic
from ..primitives.signature import Signature


class Identity:
    """Shared by primitives of one class and exactly the same attributes. It hashes far faster than they do."""

    __slots__ = ("deciding", "sequence_position")

    def __init__(self, signature: Signature) -> None:
        is_variadic = bool(signature) and isinstance(signature[-1], Variadic)
        # Counted from 1: the argument that may be a sequence of operands.
        self.sequence_position = len(signature) if is_variadic else -1
        # A bit for each operand whose value is part of a call's key.
        self.deciding = sum(parameter.decides_shape << index for index, parameter in enumerate(signature))
        if is_variadic and signature[-1].decides_shape:
            self.deciding |= -1 << len(signature)


def identify(primitive: Primitive) -> Identity:
    """The identity of `primitive`, which it keeps if its attributes cannot change."""
    kind = type(primitive)
    fields = [getattr(primitive, field.name) for field in getattr(kind, "__attrs_attrs__", ())]
    loose = getattr(primitive, "__dict__", None)
    try:
        identity = _shared_identity(kind, _exactly((*fields, *(loose or {}).items())))
    except TypeError:  # an attribute that cannot be compared
        identity = Identity(primitive.signature)
    if not loose and (not attrs.has(kind) or kind.__hash__ is not None):
        object.__setattr__(primitive, "_eager_key", identity)
    return identity


@lru_cache(maxsize=1024)
def _shared_identity(kind: type[Primitive], attributes: Hashable) -> Identity:
    return Identity(kind.signature)


def _exactly(value: Any) -> Hashable:
    """A key that tells 1, 1.0 and True apart, and 0.0 from -0.0."""
    kind = type(value)
    if kind is int or kind is str or value is None:
        return value  # type: ignore[no-any-return]
    if kind is tuple or kind is list:
        return tuple(map(_exactly, value))
    if isinstance(value, np.ndarray):
        return kind, value.dtype, value.shape, value.tobytes()
    return kind, repr(value) if isinstance(value, float | complex | np.generic) else value
