"""Gives a traced function the tensors of the framework that it was written for."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ..eager.proxy import unwrapped
from .mindspore.subjects import is_written_for_mindspore
from .signatures import declaration_of, inputs, standing_in
from .torch.subjects import is_written_for_torch


def adapted(function: Callable[..., Any], args: tuple[Any, ...]) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    """A function of primcheck's tensors, with the same signature and declared inputs, and its arguments."""
    if is_written_for_mindspore(function):
        from .mindspore.tensor import call_with_proxies

        return standing_in(functools.partial(call_with_proxies, function), function), unwrapped(args)
    declared = declaration_of(function)
    if is_written_for_torch(function, (args, declared.args, declared.keywords)):
        from .torch import calling

        declare = inputs(
            *calling.described(declared.args), assume=declared.assume, **calling.described(declared.keywords)
        )
        adapter = standing_in(functools.partial(calling.call_with_proxies, function), function)
        return declare(adapter), calling.described(args)
    return function, unwrapped(args)


def is_for_torch(function: Callable[..., Any]) -> bool:
    """Whether `adapted` has made it of a PyTorch subject."""
    return isinstance(function, functools.partial) and function.func.__module__ == f"{__package__}.torch.calling"
