"""A dictionary whose copies share most of their entries."""

from __future__ import annotations

from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MAX_COPIED = 32


class LayeredDict(Generic[K, V]):
    """Its newest entries are its own. The rest are in layers that never change, each over twice the one above.

    So a chain of n copies that each add an entry takes memory for about n log n, and not for n squared.
    No value may be None, and a key cannot be removed.
    """

    __slots__ = ("_layers", "_own")

    def __init__(self) -> None:
        self._own: dict[K, V] = {}
        self._layers: tuple[dict[K, V], ...] = ()  # the newest first

    def __bool__(self) -> bool:
        return bool(self._own or self._layers)

    def __setitem__(self, key: K, value: V) -> None:
        self._own[key] = value

    def get(self, key: K) -> V | None:
        if key in self._own:
            return self._own[key]
        for layer in self._layers:
            if key in layer:
                return layer[key]
        return None

    def has_any(self, keys: frozenset[K]) -> bool:
        if not self._own.keys().isdisjoint(keys):
            return True
        return bool(self._layers) and any(not layer.keys().isdisjoint(keys) for layer in self._layers)

    def copy(self) -> LayeredDict[K, V]:
        if len(self._own) > _MAX_COPIED:
            self._freeze()
        twin: LayeredDict[K, V] = LayeredDict()
        twin._own, twin._layers = self._own.copy(), self._layers
        return twin

    def _freeze(self) -> None:
        top, below = self._own, self._layers
        while below and len(below[0]) <= 2 * len(top):
            top, below = below[0] | top, below[1:]
        self._layers, self._own = (top, *below), {}
