"""What stands for a primitive in the cache of eager calls."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from typing import Any

import numpy as np

from ..primitives import Primitive, Variadic
from ..primitives.signature import Signature


class Identity:
    """Shared by primitives of one class and exactly the same attributes. It holds their checked calls."""

    __slots__ = ("calls", "deciding", "sequence_position", "signature")

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        # Nested dicts: by the device, then by the key of each argument, and last by None.
        self.calls: dict[Any, Any] = {}
        is_variadic = bool(signature) and isinstance(signature[-1], Variadic)
        # Counted from 1: the argument that may be a sequence of operands.
        self.sequence_position = len(signature) if is_variadic else -1
        # A bit for each operand whose value is part of its key.
        self.deciding = sum(parameter.decides_shape << index for index, parameter in enumerate(signature))
        if is_variadic and signature[-1].decides_shape:
            self.deciding |= -1 << len(signature)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of a primitive does not take the cached calls along."""
        return Identity, (self.signature,)


def identify(primitive: Primitive) -> Identity:
    """The identity of `primitive`, which it keeps. One that could change gets a new one, and so is checked anew."""
    kind: Any = type(primitive)
    names = _attribute_names(kind)
    if names is None or getattr(primitive, "__dict__", {}).keys() - names:
        return Identity(primitive.signature)
    try:
        identity = _shared_identity(kind, *[_exactly(getattr(primitive, name)) for name in names])
    except TypeError:  # an attribute that cannot be compared
        identity = Identity(primitive.signature)
    object.__setattr__(primitive, "_eager_key", identity)
    return identity


@lru_cache(maxsize=1024)
def _attribute_names(kind: type[Primitive]) -> tuple[str, ...] | None:
    """None unless the class is frozen, or has no attributes."""
    fields = tuple(field.name for field in getattr(kind, "__attrs_attrs__", ()))
    slots = {name for base in kind.__mro__ for name in vars(base).get("__slots__", ())}
    if slots - {*fields, "_eager_key", "__weakref__"} or (fields and kind.__setattr__ is object.__setattr__):
        return None
    return fields if kind.__hash__ is not None else None  # `attrs` takes the hash from a class that is not frozen


@lru_cache(maxsize=1024)
def _shared_identity(kind: type[Primitive], *attributes: Hashable) -> Identity:
    return Identity(kind.signature)


def _exactly(value: Any) -> Any:
    """A key that tells 1, 1.0 and True apart, and 0.0 from -0.0."""
    kind = type(value)
    if kind is int or kind is str or value is None:
        return value
    if kind is tuple or kind is list:
        return tuple(map(_exactly, value))
    if isinstance(value, np.ndarray):
        return kind, value.dtype, value.shape, value.tobytes()
    return kind, repr(value) if isinstance(value, float | complex | np.generic) else value
