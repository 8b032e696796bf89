"""A graph: nodes in order, joined by the names of their values. An inner graph may read the values around it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import ClassVar, NamedTuple, TypeAlias, TypeVar

import attrs
import numpy as np

from ..abstract import UNKNOWN, Abstract, AbstractTensor, Cond, DType
from ..checks import CheckAndConvert, Diagnostic, Location
from ..primitives import Operand, Primitive
from ..primitives.core.signature import parameter_of

T = TypeVar("T")


@attrs.frozen(eq=False)
class Weight:
    """A constant whose data is read only if the graph is run."""

    abstract: AbstractTensor
    load: Callable[[], np.ndarray]  # raises LoadError if the data is absent
    is_lost: bool = False  # small enough to have known elements, but they are in a file that is absent

    @staticmethod
    def of(array: np.ndarray) -> Weight:
        return Weight(AbstractTensor.of(array), partial(np.asarray, array))


class Control:
    """An action that runs graphs of its own."""

    __slots__ = ()

    @property
    def graphs(self) -> tuple[Graph, ...]:
        raise NotImplementedError


# None stands for an operator that cannot be understood; the operation's findings say why.
Action: TypeAlias = "Primitive | Weight | Control | None"
Rule: TypeAlias = "Callable[[CheckAndConvert, Sequence[Abstract | None]], Sequence[Abstract]]"  # inputs to results


@attrs.frozen(eq=False)
class Operation:
    """What a node does. Nodes that do the same share one, which is what inference memoises on."""

    name: str  # as the source spells it
    action: Action
    # Each operand is the position of a node's input, a constant, or None. By default, the inputs in order.
    operands: tuple[int | Weight | None, ...] | None = None
    results: tuple[int, ...] | None = None  # which result each output is; by default, the first ones in order
    parameters: tuple[str, ...] = ()  # what the source format calls the inputs
    # The source format's own demands on the inputs, such as the dtypes of its opset.
    constraints: Callable[[CheckAndConvert, Sequence[Abstract | None]], None] | None = None
    findings: tuple[Diagnostic, ...] = ()  # known without looking at the inputs
    # The rule that a target runtime follows. It is given the specified one to call.
    in_runtime: Callable[[CheckAndConvert, Sequence[Abstract | None], Rule], Sequence[Abstract]] | None = None

    def operands_from(self, inputs: Sequence[T]) -> Sequence[T | Weight | None]:
        """The action's operands, given something for each input of a node. One that is left out is None."""
        if self.operands is None:
            return inputs
        given = dict(enumerate(inputs))
        return [given.get(source) if isinstance(source, int) else source for source in self.operands]

    def abstract_operands(self, inputs: Sequence[Abstract | None]) -> Sequence[Abstract | None]:
        """The action's operands, with each constant as its abstract value."""
        if self.operands is None:
            return inputs
        return [each.abstract if isinstance(each, Weight) else each for each in self.operands_from(inputs)]

    def outputs_from(self, results: Sequence[Abstract], count: int) -> list[Abstract]:
        """The `count` outputs of a node, given the action's results."""
        if not self.results and len(results) == count:
            return list(results)
        return [results[i] if i < len(results) else UNKNOWN for i in self.results or range(count)]

    def parameters_of(self, inputs: Sequence[T]) -> list[tuple[T, Operand]]:
        """Each of the inputs that a primitive takes, with the parameter that it is passed for."""
        if not isinstance(self.action, Primitive) or not self.action.signature:
            return []
        positions = self.operands_from(range(len(inputs)))
        return [
            (inputs[position], parameter_of(self.action.signature, index))
            for index, position in enumerate(positions)
            if isinstance(position, int)
        ]


class Node:
    """One use of an operation. An input or output that is left out has the empty name."""

    __slots__ = ("_location", "_name", "inputs", "operation", "outputs")

    def __init__(
        self,
        operation: Operation,
        inputs: Sequence[str],
        outputs: Sequence[str],
        name: str = "",
        location: Location | None = None,
    ) -> None:
        self.operation, self.inputs, self.outputs = operation, inputs, outputs
        self._name, self._location = name, location

    @property
    def name(self) -> str:
        return self._name

    @property
    def location(self) -> Location | None:
        return self._location

    @property
    def value(self) -> str:
        """Its first output, by which reports name it."""
        return next(filter(None, self.outputs), "")

    @property
    def reads(self) -> Sequence[str]:
        """Its inputs, and the outer values that its graphs use."""
        action = self.operation.action
        if not isinstance(action, Control):
            return self.inputs
        return [*self.inputs, *(name for graph in action.graphs for name in graph.captures)]

    def __repr__(self) -> str:
        return f"{', '.join(self.outputs)} = {self.operation.name}({', '.join(self.inputs)})"


class Declared(NamedTuple):
    """What a file claims of a tensor. A dim is a size, a name or expression as written, or None."""

    dtype: DType | None
    dims: tuple[int | str | None, ...] | None


@attrs.define(eq=False, slots=False, repr=False)
class Graph:
    """Inputs, weights and nodes. Each node comes after those that it reads from."""

    format: ClassVar[str | None] = None  # of its file, if a runtime can be asked about that

    name: str = ""
    inputs: dict[str, Abstract] = attrs.Factory(dict)
    outputs: list[str] = attrs.Factory(list)
    nodes: list[Node] = attrs.Factory(list)
    weights: dict[str, Weight] = attrs.Factory(dict)  # one that is also an input is that input's default
    declared: dict[str, Declared] = attrs.Factory(dict)
    declared_containers: dict[str, Abstract] = attrs.field(factory=dict, kw_only=True)  # sequences, optionals and maps
    symbols: dict[str, str] = attrs.Factory(dict)  # each input size's identifier, and its declared name
    premise: Cond = True  # what the inputs' sizes are known to meet
    findings: list[Diagnostic] = attrs.Factory(list)  # about the graph's structure or its file
    target: str | None = None  # the runtime whose rules its nodes follow, if not the specification's

    @cached_property
    def producers(self) -> dict[str, Node]:
        return {name: node for node in self.nodes for name in node.outputs if name}

    @cached_property
    def captures(self) -> tuple[str, ...]:
        """The values of enclosing graphs that it uses."""
        own = {"", *self.inputs, *self.weights, *self.producers}
        used = dict.fromkeys([*(name for node in self.nodes for name in node.reads), *self.outputs])
        return tuple(name for name in used if name not in own)

    def operations(self) -> list[Operation]:
        """What its nodes do, each once."""
        return list(dict.fromkeys([node.operation for node in self.nodes]))

    def has_inner_graphs(self) -> bool:
        return any(isinstance(operation.action, Control) for operation in self.operations())

    def walk(self) -> Iterator[Graph]:
        """This graph and every graph inside it, each once."""
        pending, seen = [self], {self}
        while pending:
            graph = pending.pop()
            yield graph
            for operation in graph.operations():
                for inner in operation.action.graphs if isinstance(operation.action, Control) else ():
                    if inner not in seen:
                        seen.add(inner)
                        pending.append(inner)

    def __repr__(self) -> str:
        inputs = ", ".join(f"{name}: {value}" for name, value in self.inputs.items())
        return f"<Graph {self.name}({inputs}) -> ({', '.join(self.outputs)}), {len(self.nodes)} nodes>"


@attrs.frozen(eq=False)
class Branch(Control):
    """Takes a condition, and gives the outputs of one of two graphs, which have no inputs."""

    then: Graph
    otherwise: Graph
    # A runtime checks the types in both graphs when it loads them. Python looks only at the way that it takes.
    is_typed: bool = attrs.field(default=True, kw_only=True)
    cannot_give: tuple[type, ...] = attrs.field(default=(), kw_only=True)  # kinds of value that an old opset lacks

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return self.then, self.otherwise


@attrs.frozen(eq=False)
class WithBody(Control):
    body: Graph

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return (self.body,)


@attrs.frozen(eq=False)
class Call(WithBody):
    """Runs `body` on the operands. Those left out are left out inside it too."""


@attrs.frozen(eq=False)
class Loop(WithBody):
    """Takes (trip count or None, condition or None, *carried), and gives (*carried, *stacked).

    The body takes (iteration, condition, *carried), and gives (condition, *carried, *slices).
    With no condition operand, the body's condition still ends the loop, as runtimes have it.
    """


@attrs.frozen(eq=False)
class Scan(WithBody):
    """Takes (*state, *scanned), and gives (*state, *stacked). The body does the same on one slice of each."""

    input_axes: tuple[int, ...]  # one for each scanned operand
    input_reversed: tuple[bool, ...]
    output_axes: tuple[int, ...]  # one for each stacked result
    output_reversed: tuple[bool, ...]
    may_change_once: bool = False  # whether a single iteration may give a state another shape, if that is a fixed one


@attrs.frozen(eq=False)
class MapSequence(WithBody):
    """Runs `body` on each item of the sequence operands, passing tensor operands whole, and gives sequences."""
