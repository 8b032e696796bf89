"""Makes one graph of the tree of a function's runs.

A test of which one way only raises becomes an `Assert`. Any other becomes a branch, and each of its two graphs holds
all the rest of the function. So inference joins the runs as it joins the branches of an If.
"""

from __future__ import annotations

import copy
from collections.abc import Sequence

import attrs

from ..abstract import UNKNOWN
from ..checks import Diagnostic, Location, Severity
from ..graph.ir import Branch, Graph, Node, Operation
from ..primitives.array.assertion import Assert
from ..primitives.array.layout import Identity
from ..primitives.array.sequences import MakeOptional
from ..primitives.math.logic import LogicalNot
from .decisions import Decision
from .paths import Fork, Stretch, stop_at, stretches
from .runs import End, Ending

MAX_DEPTH = 48  # of branches in branches, which inference enters by recursion
_MAX_LISTED = 12
_NOT = Operation("LogicalNot", LogicalNot())
_IDENTITY = Operation("Identity", Identity())
_ABSENT = Operation("None", MakeOptional(UNKNOWN))


class Joiner:
    def __init__(self, header: Graph, root: Stretch, label: str = "", forks: Sequence[Decision] = ()) -> None:
        """A layer's `label` keeps its names apart from those around it. `forks` are the tests within layers."""
        self._label = label
        self.graph = graph = attrs.evolve(header, nodes=[], outputs=[], weights={}, findings=[])
        returns = (each.end.outputs for each in stretches(root) if isinstance(each.end, Ending))
        self._outputs = list(dict.fromkeys(name for outputs in returns for name in outputs))
        self._count = 0
        self.forks: list[Decision] = list(forks)  # the tests that went both ways
        self.endings: list[Ending] = []  # of the paths in the graph
        values = self._add(graph, root, 0)
        for name, value in zip(self._outputs, values, strict=False):
            graph.nodes.append(Node(_IDENTITY, [value], [label + name]))
            graph.outputs.append(graph.nodes[-1].value)
        # After a fault, a test may be open only because the fault has left a size unknown.
        if any(places := [decision.test.location for decision in self.forks if not decision.error_count]):
            graph.findings.insert(0, _note(places))

    def _add(self, graph: Graph, stretch: Stretch, depth: int) -> Sequence[str]:
        """Add the stretch and all that follows it. Gives the value of each output."""
        while True:
            graph.nodes += stretch.nodes
            graph.weights |= stretch.weights
            end = stretch.raises or stretch.end
            if isinstance(end, Ending):
                return self._add_ending(graph, end, depth)
            following = self._only_way(graph, end, depth)
            if following is None:
                return self._add_branch(graph, end, depth)
            stretch = following

    def _only_way(self, graph: Graph, fork: Fork, depth: int) -> Stretch | None:
        """Where the graph goes on, unless it needs a branch."""
        decision = fork.decision
        if decision.is_attempt and fork.otherwise.raises:  # nothing answers the error, so the call's rule reports it
            return fork.then
        if decision.surely_fails:
            return fork.otherwise
        if not decision.test.inputs:
            message = "an `except` block answers this call if it fails, and whether it does is known only when it runs"
            return stop_at(decision, message, "test for the case with `if`, or take the call out of the `try` block")
        if raised := fork.then.raises or fork.otherwise.raises:
            test = decision.test.inputs
            if fork.then.raises:
                test = self._add_node(graph, decision, _NOT, test, 1)
            self._add_node(graph, decision, Operation("Assert", Assert(raised.reasons[0].message)), test, 1)
            return fork.otherwise if fork.then.raises else fork.then
        if depth >= MAX_DEPTH:
            return stop_at(decision, f"the check stopped at its limit of {MAX_DEPTH} open tests on one path")
        return None

    def _add_branch(self, graph: Graph, fork: Fork, depth: int) -> Sequence[str]:
        self.forks.append(fork.decision)
        then, otherwise = Graph(), Graph()
        then.outputs += self._add(then, fork.then, depth + 1)
        otherwise.outputs += self._add(otherwise, fork.otherwise, depth + 1)
        operation = Operation("If", Branch(then, otherwise, is_typed=False))
        return self._add_node(graph, fork.decision, operation, fork.decision.test.inputs, len(self._outputs))

    def _add_ending(self, graph: Graph, ending: Ending, depth: int) -> Sequence[str]:
        self.endings.append(ending)
        if ending.kind is End.RETURNED:
            return [ending.outputs.get(name) or self._add_absent(graph) for name in self._outputs]
        if not depth:
            graph.findings += reasons_of(ending)
            return ()
        # As a node, it counts only at the sizes that take this path. It is no fault of those sizes.
        reasons = tuple(attrs.evolve(each, code="undecided-branch") for each in ending.reasons)
        location = reasons[0].location if reasons else None
        graph.nodes.append(Node(Operation("Python", None, findings=reasons), (), self._names("Python"), "", location))
        return [graph.nodes[-1].value] * len(self._outputs)

    def _add_absent(self, graph: Graph) -> str:
        graph.nodes.append(Node(_ABSENT, (), self._names("None")))
        return graph.nodes[-1].value

    def _add_node(
        self, graph: Graph, decision: Decision, operation: Operation, inputs: Sequence[str], count: int
    ) -> Sequence[str]:
        """A node at the line of the test."""
        node = copy.copy(decision.test)
        node.operation, node.inputs, node.outputs = operation, inputs, self._names(operation.name, count)
        graph.nodes.append(node)
        return node.outputs

    def _names(self, operator: str, count: int = 1) -> Sequence[str]:
        """Unlike those of a run's own nodes, which are numbered after a colon."""
        self._count += 1
        name = f"{operator}#{self._label}{self._count}"
        return (name,) if count == 1 else tuple(f"{name}.{index}" for index in range(count))


def reasons_of(ending: Ending) -> Sequence[Diagnostic]:
    """The findings for an end that every run of the function comes to."""
    if ending.kind is not End.RAISED or ending.error is None:
        return ending.reasons
    return [attrs.evolve(each, message=f"the code raises {each.message}") for each in ending.reasons]


def _note(places: Sequence[Location | None]) -> Diagnostic:
    lines = [each for each in dict.fromkeys(places) if each is not None]
    first, *others = lines
    listed = [f"line {each.line}" if each.file == first.file else f"{each.file}:{each.line}" for each in lines]
    if len(listed) > _MAX_LISTED:
        listed[_MAX_LISTED:] = [f"{len(listed) - _MAX_LISTED} more"]
    subject = "the tests at" if others else "the test at"
    message = f"{subject} {', '.join(listed)} can go either way, so both ways were checked"
    return Diagnostic(
        "undecided-branch", message, severity=Severity.NOTE, location=first, help="nothing needs to change"
    )
