"""Checks of a layer's arguments, made when it is built."""

from __future__ import annotations

from typing import TypeVar

from ..checks import make_error
from ..checks.validators import plain_number
from ..ops.narrowing import no_rule

T = TypeVar("T")


def count(layer: object, name: str, value: int, least: int = 1) -> int:
    """A number of channels, heads or the like. MindSpore takes only Python's own ints."""
    value = plain_number(value)
    if type(value) is not int or value < least:
        code = "invalid-attribute" if type(value) is int else "attribute-type"
        message = f"{type(layer).__name__} needs `{name}` to be an int of at least {least}, but got {value!r}"
        raise make_error(code, message)
    return value


def choice(layer: object, name: str, value: T, *choices: T) -> T:
    if value not in choices:
        wanted = ", ".join(map(repr, choices))
        raise make_error(
            "invalid-attribute", f"{type(layer).__name__} needs `{name}` among {wanted}, but got {value!r}"
        )
    return value


def require(layer: object, holds: bool, needs: str, got: object) -> None:
    if not holds:
        raise make_error("invalid-attribute", f"{type(layer).__name__} needs {needs}, but got {got!r}")


def channels_first(layer: object, data_format: str) -> None:
    """Asked at a call, so that a check can name the line and go as far as that."""
    if not data_format.startswith("NC"):
        raise no_rule(f"{type(layer).__name__} with `data_format` {data_format!r}")
