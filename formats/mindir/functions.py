"""The functions of a MindIR model, and which of them lead to which."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

_REFERENCE = "REF::"


class Step(NamedTuple):
    """A node of a function."""

    target: str  # an operator, a primitive of the model, a function, or a value that holds a function
    inputs: list[str]
    output: str
    proto: Any


class Function:
    def __init__(self, proto: Any) -> None:
        self.name: str = proto.name
        self.parameters: list[str] = [each.name for each in proto.input]
        self.result: str = proto.output[0].name if proto.output else ""
        self.constants: dict[str, Any] = {}  # which the other functions use too
        self.steps: list[Step] = []
        for node in proto.node:
            output = node.output[0] if node.output else ""
            if node.op_type == "Constant" and node.attribute:
                self.constants[output] = node.attribute[0]
            else:
                inputs = [name.removeprefix(_REFERENCE) for name in node.input]
                self.steps.append(Step(node.op_type.removeprefix(_REFERENCE), inputs, output, node))

    def free_names(self) -> set[str]:
        """What it uses and does not define."""
        used = {self.result}.union(*([step.target, *step.inputs] for step in self.steps))
        return used.difference(self.parameters, (step.output for step in self.steps))

    def last_step(self, dependencies: Collection[str]) -> str:
        """The value that it returns, seen through the operators in `dependencies`, which only pass one on."""
        name = self.result
        for step in reversed(self.steps):
            if step.output == name and step.target in dependencies and step.inputs:
                name = step.inputs[0]
        return name


class CallGraph:
    def __init__(self, functions: Collection[Function]) -> None:
        self._found: dict[tuple[str, tuple[str, ...]], set[str]] = {}
        self._users: dict[str, set[str]] = {function.name: set() for function in functions}
        for function in functions:
            for step in function.steps:
                for name in step.target, *step.inputs:
                    if name in self._users:
                        self._users[name].add(function.name)

    def leading_to(self, goal: str, avoiding: tuple[str, ...]) -> set[str]:
        """The functions from which calls can reach `goal`. It is among them if it is the head of a loop."""
        if (goal, avoiding) in self._found:
            return self._found[goal, avoiding]
        found = self._found[goal, avoiding] = set()
        pending = [goal]
        while pending:
            new = self._users[pending.pop()].difference(found, avoiding)
            found |= new
            pending += new
        return found
