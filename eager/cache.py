"""The cache of checked calls, and what stands for a primitive in it."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Iterable
from functools import lru_cache
from typing import Any, TypeAlias

from ..kernels.registry import on_registration
from ..primitives import Primitive, Variadic
from ..primitives.core.instances import exact_key
from ..primitives.core.signature import Signature

# Nested dicts: by the device, and then by the key of each argument.
Calls: TypeAlias = dict[Any, Any]
MAX_CALLS = 4096  # a full cache starts afresh, so that a hit has no books to keep


class Store:
    """Writes to the `Calls` of many primitives or functions, and bounds them together. Readers take no lock."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders: list[Calls] = []  # one for each entry
        self.generation = 0
        on_registration(self.forget)

    def __len__(self) -> int:
        return len(self._holders)

    def forget(self) -> None:
        with self._lock:
            self._clear()

    def remember(self, calls: Calls, keys: Iterable[Hashable], entry: object, generation: int) -> None:
        with self._lock:
            if generation != self.generation:  # a kernel may have been registered since the entry was made
                return
            if len(self._holders) >= MAX_CALLS:
                self._clear()
            node, (*path, last) = calls, keys
            for key in path:
                node = node.setdefault(key, {})
            node[last] = entry
            self._holders.append(calls)

    def _clear(self) -> None:
        self.generation += 1
        while self._holders:
            self._holders.pop().clear()


class Identity:
    """Shared by primitives of one class and exactly the same attributes. It holds their checked calls."""

    __slots__ = ("calls", "deciding", "sequence_position", "signature")

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.calls: Calls = {}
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
    if (known := getattr(primitive, "_eager_key", None)) is not None:
        identity: Identity = known
        return identity
    kind: Any = type(primitive)
    names = _attribute_names(kind)
    if names is None or getattr(primitive, "__dict__", {}).keys() - names:
        return Identity(primitive.signature)
    try:
        identity = _shared_identity(kind, *[exact_key(getattr(primitive, name)) for name in names])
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
