"""Nested tuples, lists and dicts, and the names that their leaves get in a graph: `cache.0`, `params.bias`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

_CONTAINERS = (tuple, list, dict)


def map_leaves(change: Callable[[str, Any], Any], tree: Any, path: str) -> Any:
    """`tree` with `change(path, leaf)` in place of each leaf."""
    if not isinstance(tree, _CONTAINERS):
        return change(path, tree)
    prefix = f"{path}." if path else ""
    if isinstance(tree, dict):
        return {key: map_leaves(change, item, f"{prefix}{key}") for key, item in tree.items()}
    keys = getattr(tree, "_fields", range(len(tree)))
    items = [map_leaves(change, item, f"{prefix}{key}") for key, item in zip(keys, tree, strict=True)]
    if isinstance(tree, list):
        return items
    return type(tree)(*items) if hasattr(tree, "_fields") else tuple(items)


def leaves(tree: Any, path: str) -> list[tuple[str, Any]]:
    found: list[tuple[str, Any]] = []
    map_leaves(lambda name, leaf: found.append((name, leaf)), tree, path)
    return found
