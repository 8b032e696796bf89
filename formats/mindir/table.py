"""Finds what a MindIR operator does: an entry of `ops/operators`, or else the public primitive of its name."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import attrs

from ... import ops
from ...ops.operators import OPERATORS, operator
from ...primitives import Primitive
from ...primitives.core.primitive import current_interpreter
from ...primitives.core.signature import Takes
from .builder import Builder
from .constants import decoded, to_dtype
from .staging import Unreadable

__all__ = ["builder", "call_public", "find_lowering", "operator"]

Lowering = Callable[[Sequence[Any], Mapping[str, Any]], Any]


def builder() -> Builder:
    """The builder that the running entry adds to."""
    found = current_interpreter.get()
    assert isinstance(found, Builder)
    return found


def find_lowering(name: str) -> Lowering | None:
    # An operator that gives a view, or works in place, computes what its plain form does.
    for each in name, name.removeprefix("Inplace").removesuffix("View"):
        if each in OPERATORS:
            return partial(_call_entry, OPERATORS[each])
        if isinstance(public := getattr(ops, each, None), type) and issubclass(public, Primitive):
            return partial(call_public, public)
    return None


@cache
def _parameters(entry: Callable[..., Any]) -> tuple[list[str], list[str]]:
    """Those that an input can fill, and those that only an attribute can."""
    found = inspect.signature(entry).parameters.values()
    positional = [each.name for each in found if each.kind is each.POSITIONAL_OR_KEYWORD]
    return positional, [each.name for each in found if each.kind is each.KEYWORD_ONLY]


def _call_entry(entry: Callable[..., Any], args: Sequence[Any], attributes: Mapping[str, Any]) -> Any:
    names, keywords = _parameters(entry)
    given = [decoded(name, arg) for name, arg in zip(names, args, strict=False)]
    named = {name: decoded(name, attributes[name]) for name in (*names[len(args) :], *keywords) if name in attributes}
    return entry(*given, *args[len(names) :], **named)


def call_public(kind: type[Primitive], args: Sequence[Any], attributes: Mapping[str, Any]) -> Any:
    """Call a public primitive. The inputs after its operands are its attributes, in order."""
    fields = [field.name for field in attrs.fields(kind) if not field.kw_only] if attrs.has(kind) else []
    operands, trailing = list(args[: len(kind.signature)]), args[len(kind.signature) :]
    if len(trailing) > len(fields):
        raise Unreadable(f"it has {len(args)} inputs")
    settings = {name: attributes[name] for name in fields if name in attributes} | dict(
        zip(fields, trailing, strict=False)
    )
    operands += [attributes.get(each.name) for each in kind.signature[len(operands) :]]
    for index, parameter in enumerate(kind.signature):
        if operands[index] is None:
            operands[index] = parameter.default
        elif parameter.takes is Takes.DTYPE:
            operands[index] = to_dtype(operands[index])
    return kind(**{name: decoded(name, value) for name, value in settings.items()})(*operands)
