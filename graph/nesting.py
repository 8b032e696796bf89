"""Nested tuples, lists and dicts, and the names that their leaves get in a graph: `cache.0`, `params.bias`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any


def map_leaves(change: Callable[[str, Any], Any], tree: Any, path: str) -> Any:
    """`tree` with `change(path, leaf)` in place of each leaf."""

    def child(key: object, item: Any) -> Any:
        return map_leaves(change, item, f"{path}.{key}" if path else str(key))

    if isinstance(tree, Mapping):
        return {key: child(key, item) for key, item in tree.items()}
    if isinstance(tree, tuple) and hasattr(tree, "_fields"):
        return type(tree)(*map(child, tree._fields, tree))
    if isinstance(tree, tuple | list):
        items = [child(index, item) for index, item in enumerate(tree)]
        return tuple(items) if isinstance(tree, tuple) else items
    return change(path, tree)


def leaves(tree: Any, path: str) -> list[tuple[str, Any]]:
    found: list[tuple[str, Any]] = []
    map_leaves(lambda name, leaf: found.append((name, leaf)), tree, path)
    return found
