"""Turns a choice between two functions into a Branch."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ...abstract import dtypes
from ...graph import Branch, Operation
from ...graph.builder import needed, subgraph
from ...primitives.array.assertion import Assert
from ...primitives.array.layout import Reshape
from ...primitives.math.logic import LogicalNot
from .builder import Builder
from .staging import NEVER, Raised, Role, Unreadable, Value, is_number, is_same, joined


def truth(builder: Builder, condition: Any) -> bool | Value:
    """A condition as a bool if it is a constant, and otherwise as a bool of rank 0."""
    if not isinstance(condition, Value):
        return bool(condition)
    elements = condition.abstract.elements
    if elements and len(elements) == 1 and elements[0] is not None:
        return bool(elements[0])
    flag = builder.tensor(condition, dtypes.bool_)
    return (flag if flag.abstract.rank == 0 else Reshape()(flag, ())).playing(Role.NUMBER)


def branch(builder: Builder, condition: Any, then: Callable[[], Any], otherwise: Callable[[], Any], prune: bool) -> Any:
    """The result of the arm that `condition` picks. With `prune`, the arms keep only what that result needs."""
    flag = truth(builder, condition)
    if isinstance(flag, bool):
        return then() if flag else otherwise()
    with builder.region() as then_nodes:
        first = then()
    with builder.region() as other_nodes:
        second = otherwise()
    # Where one arm gives no result, every run that goes on has taken the other.
    for dead, live, nodes in (first, second, other_nodes), (second, first, then_nodes):
        if dead is NEVER or (isinstance(dead, Raised) and live is not NEVER):
            if isinstance(dead, Raised):
                Assert(dead.message)(flag if nodes is then_nodes else LogicalNot()(flag))
            builder.nodes += nodes
            return live
    if prune and isinstance(first, bool) and isinstance(second, bool):
        return first if first == second else flag if first else LogicalNot()(flag)
    pairs = list(differences(first, second))
    with builder.region(then_nodes):
        firsts = [as_value(builder, a, b) for a, b in pairs]
    with builder.region(other_nodes):
        seconds = [as_value(builder, b, a) for a, b in pairs]
    if not pairs and (prune or not (then_nodes or other_nodes)):
        return first
    arms = ((then_nodes, firsts), (other_nodes, seconds))
    action = Branch(*(subgraph(needed(nodes, outputs) if prune else nodes, outputs) for nodes, outputs in arms))
    types = [joined(a.abstract, b.abstract) for a, b in zip(firsts, seconds, strict=True)]
    results = builder.add(Operation(builder.subject, action), [flag], types)
    return replaced(first, second, (x.playing(role_of(*pair)) for x, pair in zip(results, pairs, strict=True)))


def _are_alike(a: Any, b: Any) -> bool:
    if isinstance(a, dict) and isinstance(b, dict):
        return list(a) == list(b)
    return isinstance(a, tuple) and isinstance(b, tuple) and len(a) == len(b)


def differences(a: Any, b: Any) -> Iterator[tuple[Any, Any]]:
    """The parts in which two results differ."""
    if _are_alike(a, b):
        for key in a if isinstance(a, dict) else range(len(a)):
            yield from differences(a[key], b[key])
    elif not is_same(a, b):
        yield a, b


def replaced(a: Any, b: Any, parts: Iterator[Any]) -> Any:
    """`a`, with the next of `parts` wherever it differs from `b`."""
    if not _are_alike(a, b):
        return a if is_same(a, b) else next(parts)
    if isinstance(a, dict):
        return {key: replaced(a[key], b[key], parts) for key in a}
    return tuple([replaced(p, q, parts) for p, q in zip(a, b, strict=True)])


def as_value(builder: Builder, part: Any, other: Any) -> Value:
    """`part` as a value of the graph, of a dtype that suits its counterpart."""
    if isinstance(part, tuple) and not all(map(is_number, part)):
        raise Unreadable("the number of tensors in a list depends on the path taken")
    if isinstance(other, Value) and not isinstance(part, Value):
        return builder.tensor(part, other.dtype)
    return builder.tensor(part, dtypes.float32 if isinstance(other, float) and is_number(part) else None)


def role_of(a: Any, b: Any) -> Role:
    if any(isinstance(each, tuple) or (isinstance(each, Value) and each.role is Role.TUPLE) for each in (a, b)):
        return Role.TUPLE
    return Role.NUMBER if is_number(a) and is_number(b) else Role.TENSOR
