"""The families of primitives that tensors' methods call. Each loads on first use, which keeps start-up short."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..primitives import (
        activation,
        bitwise,
        casting,
        elementwise,
        indexing,
        joining,
        joining_adapters,
        layout,
        layout_adapters,
        linalg,
        logic,
        reduction,
        slicing,
        trigonometry,
    )

__all__ = [
    "activation", "bitwise", "casting", "elementwise", "indexing", "joining", "joining_adapters", "layout",
    "layout_adapters", "linalg", "logic", "reduction", "slicing", "trigonometry",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(name)
    return globals().setdefault(name, importlib.import_module(f"..primitives.{name}", __package__))
