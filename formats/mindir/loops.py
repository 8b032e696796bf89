"""Turns a function that calls itself last into a Loop.

MindSpore writes a loop as a head function. Each path from it either comes back to it, with the arguments of the
next iteration, or leaves for good, as a false condition, a `break` or a `return` does. Reading the head in three ways
takes it apart: `while test(state): state = step(state)`, and then `leave(state)`.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...abstract import AbstractTensor, dtypes
from ...graph import Loop, Operation
from ...graph.builder import needed, subgraph
from .branches import as_value, differences, replaced, role_of, truth
from .builder import Builder
from .staging import NEVER, Raised, Value, joined, leaves


class Reading(enum.Enum):
    TEST = enum.auto()  # gives whether this iteration comes back
    STEP = enum.auto()  # follows the paths that do, and gives the next arguments
    LEAVE = enum.auto()  # follows the others, and gives their result


class Iteration(NamedTuple):
    """The loop that a call in the last position belongs to."""

    head: str
    inside: set[str]  # the functions that can come back to the head
    reading: Reading
    outer: Iteration | None


ReadHead = Callable[[Reading, tuple[Any, ...]], Any]


def loop(builder: Builder, read: ReadHead, initial: tuple[Any, ...]) -> Any:
    """The result of calling a loop's head with the `initial` arguments."""
    starts = _test(builder, read, initial)
    if starts is False:
        return read(Reading.LEAVE, initial)
    # An argument is taken to stay as it is, until a step shows otherwise.
    state = initial
    while True:
        with builder.region() as nodes:
            following = read(Reading.STEP, state)
        if following is NEVER or isinstance(following, Raised):
            return read(Reading.LEAVE, initial) if following is NEVER else following
        widened = _widened(builder, initial, state, following)
        if widened is None:
            break
        state = widened
    carried = [inner for _, inner in differences(initial, state)]
    with builder.region(nodes):
        goes_on = builder.tensor(_test(builder, read, following))
        results = [as_value(builder, part, inner) for inner, part in _carried_parts(initial, state, following)]
    counters = [builder.value(name, AbstractTensor((), dtype)) for name, dtype in _COUNTERS]
    body = subgraph(nodes, [goes_on, *results], {x.name: x.abstract for x in (*counters, *carried)})
    operands = [as_value(builder, outer, inner) for outer, inner in differences(initial, state)]
    types = [each.abstract for each in carried]
    finals = builder.add(Operation("while", Loop(body)), [None, builder.tensor(starts), *operands], types)
    parts = (final.playing(inner.role) for final, inner in zip(finals, carried, strict=True))
    return read(Reading.LEAVE, replaced(initial, state, parts))


_COUNTERS = (("iteration", dtypes.int64), ("running", dtypes.bool_))


def _test(builder: Builder, read: ReadHead, state: tuple[Any, ...]) -> bool | Value:
    with builder.region() as nodes:
        result = read(Reading.TEST, state)
        flag = False if result is NEVER or isinstance(result, Raised) else truth(builder, result)
    if isinstance(flag, Value):
        builder.nodes += needed(nodes, [flag])  # the rest is met again in a step, or on leaving
    return flag


def _widened(builder: Builder, initial: Any, state: Any, following: Any) -> Any:
    """A state that covers `state` and `following` too; None if `state` does."""
    carried = {inner.name for _, inner in differences(initial, state)}
    parts, has_changed = [], False
    for before, after in differences(state, following):
        with builder.region():
            abstract = joined(as_value(builder, before, after).abstract, as_value(builder, after, before).abstract)
        if isinstance(before, Value) and before.name in carried and abstract == before.abstract:
            parts.append(before)
        else:
            parts.append(builder.value("carried", abstract, role_of(before, after)))
            has_changed = True
    return replaced(state, following, iter(parts)) if has_changed else None


def _carried_parts(initial: Any, state: Any, following: Any) -> Iterator[tuple[Value, Any]]:
    """Each carried value of `state`, and what `following` has in its place."""
    carried = {inner.name for _, inner in differences(initial, state)}
    changes = {before.name: after for before, after in differences(state, following)}
    return ((each, changes.get(each.name, each)) for each in leaves(state) if getattr(each, "name", None) in carried)
