"""Verifies a graph's structure before its meaning: order, cycles, and undefined or repeated names."""

from __future__ import annotations

import heapq
from collections.abc import Iterator

from ..checks import Diagnostic
from .ir import Graph, Node

_MAX_LISTED = 12


def arrange(graph: Graph) -> list[str]:
    """Sort the nodes of a graph whose inner graphs are arranged already, and record what is malformed.

    Returns every name that the nodes use.
    """
    # A set would be walked and freed in an order that misses the processor's cache at every name.
    defined = dict.fromkeys(["", *graph.inputs, *graph.weights])
    definitions, has_inner_graphs = len(defined), graph.has_inner_graphs()
    outside: set[str] = set()
    for node in graph.nodes:
        for name in node.reads if has_inner_graphs else node.inputs:
            if name not in defined:
                outside.add(name)
        for name in node.outputs:
            defined[name] = None
            definitions += 1
    if definitions > len(defined):
        graph.findings += _repeated_names(graph)
    if any(name in defined for name in outside):
        graph.nodes = _sorted(graph)
    elif not outside and all(name in defined for name in graph.outputs):
        graph.captures = ()
    return [*defined, *outside]


def report_undefined(graph: Graph) -> None:
    """For a graph with nothing around it, whatever it captures is undefined."""
    for name in graph.captures:
        nodes = (node for inner in graph.walk() if name in inner.captures for node in inner.nodes)
        if user := next((node for node in nodes if name in node.inputs), None):
            graph.findings.append(
                finding_at(user, "undefined-value", f"{user.operation.name} reads `{name}`, which nothing defines")
            )
        else:
            graph.findings.append(Diagnostic("undefined-value", f"nothing defines the output `{name}`", value=name))


def finding_at(node: Node, code: str, message: str) -> Diagnostic:
    return Diagnostic(
        code, message, node=node.name or None, op=node.operation.name, value=node.value, location=node.location
    )


def _repeated_names(graph: Graph) -> Iterator[Diagnostic]:
    seen = dict.fromkeys(graph.weights, "a weight") | dict.fromkeys(graph.inputs, "an input")
    for node in graph.nodes:
        for name in filter(None, node.outputs):
            if name in seen:
                yield finding_at(
                    node, "duplicate-value", f"{node.operation.name} defines `{name}`, which is {seen[name]} already"
                )
            seen.setdefault(name, f"the output of {node.name or node.operation.name}")


def _sorted(graph: Graph) -> list[Node]:
    """The nodes in dependency order, otherwise as they were. Each cycle is reported, and then cut."""
    nodes, given = graph.nodes, {"", *graph.inputs, *graph.weights}
    source = {
        name: index for index, node in reversed(list(enumerate(nodes))) for name in node.outputs if name not in given
    }
    waiting = [{source[name] for name in node.reads if name in source} for node in nodes]
    users: list[list[int]] = [[] for _ in nodes]
    for index, needs in enumerate(waiting):
        for need in needs:
            users[need].append(index)
    ready = [index for index, needs in enumerate(waiting) if not needs]
    stuck = (index for index in range(len(nodes)) if waiting[index])
    order: list[Node] = []
    start = None
    while len(order) < len(nodes):
        if not ready:
            start = start if start is not None and waiting[start] else next(stuck)
            cycle = _cycle_from(start, waiting)
            names = [str(nodes[index].value) for index in (*cycle, cycle[0])]
            listed = " -> ".join(
                names if len(names) <= _MAX_LISTED else [*names[:_MAX_LISTED], f"... ({len(cycle)} in all)"]
            )
            graph.findings.append(finding_at(nodes[cycle[0]], "cycle", f"these values depend on each other: {listed}"))
            waiting[cycle[0]].clear()
            ready.append(cycle[0])
        index = heapq.heappop(ready)
        order.append(nodes[index])
        for user in users[index]:
            if index in waiting[user]:
                waiting[user].remove(index)
                if not waiting[user]:
                    heapq.heappush(ready, user)
    return order


def _cycle_from(index: int, waiting: list[set[int]]) -> list[int]:
    """A cycle that node `index` waits on, in the direction that data flows, from its earliest node."""
    path: dict[int, int] = {}
    while index not in path:
        path[index] = len(path)
        index = min(waiting[index])
    cycle = list(path)[path[index] :][::-1]
    first = cycle.index(min(cycle))
    return cycle[first:] + cycle[:first]
