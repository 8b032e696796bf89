"""A graph laid out for running: what each node calls, on what, and which values die there."""

from __future__ import annotations

from collections.abc import Container, Hashable
from typing import Any

import numpy as np

from ...abstract import as_dtype
from ...kernels import Kernel, find_kernel
from ...primitives import Primitive, Variadic
from ..ir import Control, Graph, Node, Operation, Weight
from .guard import Guard
from .runtime_values import read_only

_MAX_IN_PLACE_OPERANDS = 8


def last_uses(graph: Graph) -> dict[Node, list[str]]:
    """For each node, the values that are dead after it. Inputs, weights and outputs never die."""
    last: dict[str, Node] = {}
    for node in graph.nodes:
        last.update((name, node) for name in node.reads if name in last)
        if not isinstance(node.operation.action, Weight):
            last.update((name, node) for name in node.outputs if name)
    kept = set(graph.outputs)
    dying: dict[Node, list[str]] = {node: [] for node in graph.nodes}
    for name, node in last.items():
        if name not in kept:
            dying[node].append(name)
    return dying


def operand_keys(node: Node) -> list[Hashable]:
    """Where each operand is found: under a value's name, under the Weight that it is, or under "" for none."""
    operation, inputs = node.operation, node.inputs
    keys: list[Hashable] = [operand or "" for operand in operation.operands_from(inputs)]
    if isinstance(operation.action, Primitive):
        fixed = sum(not isinstance(parameter, Variadic) for parameter in operation.action.signature)
        keys += [""] * (fixed - len(keys))
    return keys


def spent_operands(operands: list[Hashable], dying: list[str]) -> list[int]:
    """The positions of the operands that die at their node, and that it takes only once."""
    if len(operands) > _MAX_IN_PLACE_OPERANDS:
        return []
    return [position for position, key in enumerate(operands) if key in dying and operands.count(key) == 1]


def result_names(node: Node) -> list[tuple[int, str]]:
    """The position among the action's results of each output that has a name."""
    positions = node.operation.results or range(len(node.outputs))
    return [(position, name) for position, name in zip(positions, node.outputs, strict=False) if name]


class Step:
    """One node, with all that can be worked out before a run."""

    __slots__ = ("action", "dying", "guard", "is_proved", "kernels", "node", "operands", "results", "spent")

    def __init__(self, node: Node, dying: list[str], guard: Guard | None, is_proved: bool) -> None:
        self.node, self.action, self.dying = node, node.operation.action, dying
        self.guard = guard  # None for control flow, which checks its own operands
        self.is_proved = is_proved  # whether the model's conditions are all that its rules need
        self.operands, self.results = operand_keys(node), result_names(node)
        self.spent = spent_operands(self.operands, dying)
        self.kernels: dict[np.dtype[Any] | None, Kernel] = {}

    def kernel_for(self, dtype: np.dtype[Any] | None, backend: str) -> Kernel:
        assert isinstance(self.action, Primitive)
        found = self.kernels[dtype] = find_kernel(self.action, None if dtype is None else as_dtype(dtype), backend)
        return found


class Plan:
    """The steps of one graph, its loaded constants, and the plans of the graphs inside it."""

    def __init__(self, graph: Graph, proved: Container[Node] = (), plans: dict[Graph, Plan] | None = None) -> None:
        self.inputs, self.outputs = list(graph.inputs), list(graph.outputs)
        self.inner = {} if plans is None else plans  # shared, so that a function called twice is planned once
        self.steps: list[Step] = []
        self.constants: dict[Hashable, Any] = {"": None}
        self.constants.update([(name, self._load(weight)) for name, weight in graph.weights.items()])
        self._guards: dict[tuple[Operation, int], Guard] = {}
        for node, dying in last_uses(graph).items():
            action = node.operation.action
            if isinstance(action, Weight):
                self.constants[node.value or action] = self._load(action)
                continue
            step = Step(node, dying, self._guard(node), node in proved)
            self.steps.append(step)
            for key in step.operands:
                if isinstance(key, Weight):
                    self._load(key)
            for inner in action.graphs if isinstance(action, Control) else ():
                if inner not in self.inner:
                    self.inner[inner] = Plan(inner, plans=self.inner)

    def forget_kernels(self) -> None:
        for plan in (self, *self.inner.values()):
            for step in plan.steps:
                step.kernels.clear()

    def _load(self, weight: Weight) -> np.ndarray:
        if weight not in self.constants:
            # In a mapped file a weight may start at any byte, and BLAS would copy it for every product.
            self.constants[weight] = read_only(np.require(weight.load(), requirements="A"))
        array: np.ndarray = self.constants[weight]
        return array

    def _guard(self, node: Node) -> Guard | None:
        operation, count = key = node.operation, len(node.inputs)
        if isinstance(operation.action, Primitive) and key not in self._guards:
            self._guards[key] = Guard(operation, count)
        return self._guards.get(key)
