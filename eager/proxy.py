"""A tensor behind another framework's methods."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar


class Proxy:
    """What a model's own code holds. Primitives, functions and layers get the eager or traced `tensor` inside."""

    tensor: Any
    passes_for: ClassVar[type | None] = None  # what `type` says of it in traced code, if not its own class


def unwrapped(tree: Any) -> Any:
    """Nested tuples, lists and dicts, with each proxy's tensor in its place."""
    return replaced(tree, Proxy, lambda proxy: proxy.tensor)


def replaced(tree: Any, kind: type | tuple[type, ...], change: Callable[[Any], Any]) -> Any:
    """`tree` with `change(leaf)` for each leaf of this kind. A container that holds none stays the same object."""
    if isinstance(tree, kind):
        return change(tree)
    if not isinstance(tree, tuple | list | dict):
        return tree
    old = list(tree.values()) if isinstance(tree, dict) else tree
    new = [replaced(item, kind, change) for item in old]
    if all(a is b for a, b in zip(old, new, strict=True)):
        return tree
    if isinstance(tree, dict):
        return dict(zip(tree, new, strict=True))
    if hasattr(tree, "_fields"):
        return type(tree)(*new)
    return new if isinstance(tree, list) else tuple(new)
