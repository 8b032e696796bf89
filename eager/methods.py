"""Operators, indexing and methods."""

from __future__ import annotations

import importlib
from functools import lru_cache
from typing import Any


@lru_cache(maxsize=256)
def _op(family: str, name: str) -> Any:
    return getattr(importlib.import_module(f"..primitives.{family}", __package__), name)()


class TensorMethods:
    __slots__ = ()
    __array_priority__ = 100

    def __add__(self, other: Any) -> Any:
        return _op("elementwise", "Add")(self, other)
