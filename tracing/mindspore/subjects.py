"""Tells whether a subject was written for MindSpore."""

from __future__ import annotations

import functools
import inspect
from typing import Any

from ..bytecode import closed_over

_PACKAGE = __name__.rpartition(".")[0]


def _is_of_stand_in(value: object) -> bool:
    kind = value if issubclass(type(value), type) else type(value)
    modules = [each.__module__ for each in kind.__mro__]  # type: ignore[attr-defined]
    if inspect.isfunction(value):
        modules = [value.__globals__.get("__name__")]
    return any(str(each).startswith(_PACKAGE) and each != f"{_PACKAGE}.importing" for each in modules)


def is_written_for_mindspore(function: Any) -> bool:
    """Whether it is a cell of the stand-in, or its module or its closure holds anything of that."""
    if _is_of_stand_in(function) or _is_of_stand_in(getattr(function, "__self__", None)):
        return True
    if isinstance(function, functools.partial):
        return is_written_for_mindspore(function.func)
    if hasattr(function, "__wrapped__"):
        return is_written_for_mindspore(function.__wrapped__)
    code = function if inspect.isroutine(function) else type(function).__call__
    seen = [*getattr(code, "__globals__", {}).values(), *closed_over(code)]
    return any(map(_is_of_stand_in, seen))
