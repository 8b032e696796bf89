"""A function's inputs: how they are declared, and the names that they get."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from ..checks import make_error

F = TypeVar("F", bound=Callable[..., Any])

_ATTRIBUTE = "__primcheck_inputs__"


class Declaration(NamedTuple):
    args: Sequence[Any] = ()
    keywords: Mapping[str, Any] = {}
    assume: tuple[str, ...] = ()


def inputs(*args: Any, assume: str | Iterable[str] = (), **keywords: Any) -> Callable[[F], F]:
    """Declare the arguments that the decorated function is traced and checked on, when none are given.

    `assume` states what holds of the sizes, as in `"seq <= 512"`. The function itself is left as it is.
    """
    if len(args) == 1 and inspect.isroutine(args[0]) and not keywords:
        raise TypeError("`inputs` takes the function's inputs, as in `@inputs(x=AbstractTensor(...))`")

    def declare(function: F) -> F:
        setattr(function, _ATTRIBUTE, Declaration(args, keywords, as_texts(assume)))
        return function

    return declare


def as_texts(assume: str | Iterable[str]) -> tuple[str, ...]:
    return (assume,) if isinstance(assume, str) else tuple(assume)


def declaration_of(function: Callable[..., Any]) -> Declaration:
    """What `inputs` has declared for a function, a method, or an object's `__call__` or `construct`."""
    holders = function, type(function).__call__, getattr(type(function), "construct", None)
    found: Declaration | None = next(filter(None, (getattr(each, _ATTRIBUTE, None) for each in holders)), None)
    if found is None and isinstance(function, functools.partial) and hasattr(function, "__wrapped__"):
        return declaration_of(function.__wrapped__)
    return found or Declaration()


def bind_arguments(function: Callable[..., Any], args: Sequence[Any]) -> inspect.BoundArguments:
    """`args` for the first parameters, and the declared inputs for the others."""
    declared, signature = declaration_of(function), inspect.signature(function)
    try:
        given = signature.bind_partial(*args).arguments
        bound = signature.bind_partial(*declared.args, **declared.keywords)
        bound.arguments = {
            name: both[name] for name in signature.parameters if name in (both := bound.arguments | given)
        }
        signature.bind(*bound.args, **bound.kwargs)
    except TypeError as error:
        remedy = "pass an AbstractTensor for each input, or declare them with `@primcheck.inputs(...)`"
        raise make_error("arity", f"cannot call {name_of(function)}: {error}", remedy) from None
    return bound


def name_of(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__)
