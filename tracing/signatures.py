"""A function's inputs: how they are declared, and the names that they get."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from ..checks import make_error
from .torch.subjects import is_module

F = TypeVar("F", bound=Callable[..., Any])

_ATTRIBUTE = "__primcheck_inputs__"
_BODIES = ("construct", "forward")  # what a call of a cell or a module runs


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
    """What `inputs` has declared for a function, a method, or an object's `__call__`, `construct` or `forward`."""
    holders = function, type(function).__call__, *(getattr(type(function), each, None) for each in _BODIES)
    found: Declaration | None = next(filter(None, (getattr(each, _ATTRIBUTE, None) for each in holders)), None)
    if found is None and isinstance(function, functools.partial) and hasattr(function, "__wrapped__"):
        return declaration_of(function.__wrapped__)
    return found or Declaration()


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    inner: Any = inspect.unwrap(function, stop=is_module)
    return inspect.signature(inner.forward if is_module(inner) else function)


def standing_in(adapter: functools.partial[Any], function: Callable[..., Any]) -> Callable[..., Any]:
    """`adapter` with the name, the signature and the declared inputs of `function`."""
    wrapper = functools.update_wrapper(adapter, function, updated=())
    wrapper.__name__ = name_of(function)
    return wrapper


def with_arguments(function: Callable[..., Any], given: Mapping[str, Any]) -> Callable[..., Any]:
    """With these arguments, by name, in place of the declared ones."""
    declared, signature = declaration_of(function), signature_of(function)
    try:
        bound = signature.bind_partial(*declared.args, **declared.keywords)
        bound.arguments |= signature.bind_partial(**given).arguments
    except TypeError as error:
        remedy = f"its parameters are {', '.join(signature.parameters)}"
        raise make_error("arity", f"cannot call {name_of(function)}: {error}", remedy) from None
    copy = standing_in(functools.partial(function), function)
    return inputs(*bound.args, assume=declared.assume, **bound.kwargs)(copy)


def bind_arguments(function: Callable[..., Any], args: Sequence[Any]) -> inspect.BoundArguments:
    """`args` for the first parameters, and the declared inputs for the others."""
    declared, signature = declaration_of(function), signature_of(function)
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
