"""Validators and converters for the `attrs` fields of primitives. They raise CheckError."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from ..abstract import AbstractScalar, DType, Expr, as_dtype
from .errors import CheckError, make_error

Validator = Callable[[Any, "attrs.Attribute[Any]", Any], None]


def _wrong(code: str, owner: object, field: attrs.Attribute[Any], wanted: str, value: object) -> CheckError:
    return make_error(code, f"{type(owner).__name__} needs `{field.name}` to be {wanted}, but got {value!r}")


def _is_integer(value: object) -> bool:
    return type(value) is int or (isinstance(value, numbers.Integral) and not isinstance(value, bool))


def plain_number(value: Any) -> Any:
    """A number of traced code as Python's own, and anything else as it is.

    If the number can vary, asking for it ends the trace as undecided. That is no fault of the code.
    """
    if type(value) is int or not isinstance(abstract := getattr(value, "abstract", None), AbstractScalar):
        return value
    return int(value) if abstract.dtype.is_integer else float(value)


def _made_plain(owner: object, field: attrs.Attribute[Any], value: object) -> object:
    if (plain := plain_number(value)) is not value:
        object.__setattr__(owner, field.name, plain)
    return plain


def is_int(owner: object, field: attrs.Attribute[Any], value: object) -> None:
    if not _is_integer(_made_plain(owner, field, value)):
        raise _wrong("attribute-type", owner, field, "an int", value)


def is_bool(owner: object, field: attrs.Attribute[Any], value: object) -> None:
    if not isinstance(value, bool):
        raise _wrong("attribute-type", owner, field, "True or False", value)


def is_number(owner: object, field: attrs.Attribute[Any], value: object) -> None:
    if not isinstance(_made_plain(owner, field, value), numbers.Real) or isinstance(value, bool):
        raise _wrong("attribute-type", owner, field, "a number", value)


def _is_size(value: object) -> bool:
    """Whether it is a size that can vary: one of traced code, or the expression that a rule gets for it."""
    return isinstance(value, Expr) or (hasattr(value, "require_at_least") and not value.is_fixed)  # type: ignore[attr-defined]


def is_at_least(value: Any, low: float, subject: str) -> bool:
    """For a size of traced code this becomes a requirement, which is a fact by the time that a rule gets the size."""
    if not _is_size(value):
        return not value < low
    if not isinstance(value, Expr):
        value.require_at_least(low, subject)
    return True


def is_size(owner: object, field: attrs.Attribute[Any], value: object) -> None:
    """As `is_int`, for an attribute whose rule takes a symbolic size too."""
    if not _is_size(value):
        is_int(owner, field, value)


def at_least(low: float) -> Validator:
    """A number, or each number of a tuple, is `low` or more. None passes."""

    def validate(owner: object, field: attrs.Attribute[Any], value: Any) -> None:
        items = value if isinstance(value, tuple) else (_made_plain(owner, field, value),)
        if not all(item is None or is_at_least(item, low, f"`{field.name}`") for item in items):
            raise _wrong("invalid-attribute", owner, field, f"at least {low}", value)

    return validate


def one_of(*choices: object) -> Validator:
    def validate(owner: object, field: attrs.Attribute[Any], value: object) -> None:
        if _made_plain(owner, field, value) not in choices:
            raise _wrong("invalid-attribute", owner, field, "one of " + ", ".join(map(repr, choices)), value)

    return validate


def to_ints(value: Any) -> tuple[int, ...]:
    """A tuple of ints, from one int or a sequence of them."""
    items = tuple(map(plain_number, value if isinstance(value, tuple | list | range) or np.ndim(value) else (value,)))
    if not all(map(_is_integer, items)):
        raise make_error("attribute-type", f"an attribute must be an int or a tuple of ints, but got {value!r}")
    return tuple(map(operator.index, items))


def to_sizes(value: Any) -> tuple[int, ...]:
    """As `to_ints`, for an attribute whose rule takes symbolic sizes too."""
    items = value if isinstance(value, tuple | list) else (value,)
    if not any(map(_is_size, items)):
        return to_ints(value)
    return tuple(item if _is_size(item) else to_ints((item,))[0] for item in items)


def to_dtype(value: Any) -> DType:
    try:
        return as_dtype(value)
    except TypeError as error:
        raise make_error("attribute-type", str(error)) from None
