"""Turns calls of primitives into nodes. Every front end that runs code to get a graph builds it with this."""

from __future__ import annotations

import contextlib
import reprlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from ..abstract import Abstract, AbstractTensor, AbstractTuple, DType, Shape, as_dtype, unknown_dtype
from ..checks import CheckAndConvert, make_error
from ..eager.cache import identify
from ..primitives import Primitive
from ..primitives.array.joining import Stack
from ..primitives.array.layout import Identity
from ..primitives.core.conversion import Conversion, plan
from ..primitives.core.literals import flatten, literal_array, natural_dtype, plain
from ..primitives.math.casting import Convert
from .ir import Graph, Node, Operation, Weight
from .verifier import arrange


class Handle(Protocol):
    """What a front end's code holds in place of a tensor."""

    @property
    def name(self) -> str: ...
    @property
    def dtype(self) -> DType: ...


H = TypeVar("H", bound=Handle)


class GraphBuilder(ABC, Generic[H]):
    """Gives values their names, makes each constant once, spells promotion out as casts, and sets regions apart.

    A front end says what its handles are, and how it finds the results of a node.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.nodes = graph.nodes  # where new ones go
        self._names: Counter[str] = Counter(["", *graph.inputs])
        self._constants: dict[Hashable, H] = {}
        self._operations: dict[Hashable, Operation] = {}

    # What a front end supplies

    @abstractmethod
    def define(self, name: str, abstract: AbstractTensor) -> H:
        """The handle of a new input or weight."""

    @abstractmethod
    def emit(self, primitive: Primitive, operands: Sequence[H | None]) -> Any:
        """Add a node for operands that need no conversion. Gives a handle, or a tuple of them."""

    @abstractmethod
    def handle_of(self, argument: object) -> H | None:
        """The handle behind an argument that is computed when the graph runs; None for any other."""

    def stand_in(self, argument: object) -> object:
        """The argument as promotion should see it."""
        return argument

    def spelling(self, literal: object, array: np.ndarray) -> str:
        """A constant's elements, for its name."""
        return reprlib.repr(literal)

    # Names and constants

    def unique(self, name: str) -> str:
        """`name`, with a number after it if another value has it."""
        unique = name
        while self._names[unique]:
            unique = f"{name}#{self._names[name]}"
            self._names[name] += 1
        self._names[unique] += 1
        return unique

    def weight(self, name: str, weight: Weight) -> H:
        name = self.unique(name)
        self.graph.weights[name] = weight
        return self.define(name, weight.abstract)

    def constant(self, array: np.ndarray, literal: object) -> H:
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._constants:
            name = f"{as_dtype(array.dtype)}:{self.spelling(literal, array)}"
            self._constants[key] = self.weight(name, Weight.of(array))
        return self._constants[key]

    # Promotion

    def conversions(self, check: CheckAndConvert, primitive: Primitive, bound: Sequence[object]) -> list[Conversion]:
        """How each of the bound arguments becomes an operand. Faults go to `check`."""
        return plan(check, primitive.signature, [self.stand_in(argument) for argument in bound])

    def operands(self, bound: Sequence[object], conversions: Sequence[Conversion]) -> list[H | None]:
        return [
            None if argument is None else self.tensor(argument, getattr(conversion.operand, "dtype", None))
            for argument, conversion in zip(bound, conversions, strict=True)
        ]

    def tensor(self, argument: object, dtype: DType | None = None) -> H:
        """A handle, an array, a number or nested sequences of numbers as a tensor, of `dtype` if that is known."""
        dtype = None if dtype is unknown_dtype else dtype
        handle: H | None = self.handle_of(argument)
        if handle is not None:
            if dtype is not None and handle.dtype not in (dtype, unknown_dtype):
                return self._emit_one(Convert(dtype), [handle])
            return handle
        if isinstance(argument, np.ndarray):
            return self.constant(np.array(argument, None if dtype is None else dtype.numpy), argument.tolist())
        items = argument.items if isinstance(argument, AbstractTuple) else argument
        literal = plain(items)
        if all(isinstance(item, int | float | complex) for item in flatten(literal)[1]):
            own = as_dtype(items.dtype) if isinstance(items, np.generic) else natural_dtype(literal)
            return self.constant(literal_array(literal, dtype or own), literal)
        if not isinstance(items, tuple | list | Shape):
            raise make_error("argument-kind", f"expected a tensor or a number, but got {reprlib.repr(argument)}")
        dtype = dtype or natural_dtype(plain(self.stand_in(items)))
        return self._emit_one(Stack(), [self.tensor(item, dtype) for item in items])

    def _emit_one(self, primitive: Primitive, operands: Sequence[H]) -> H:
        result: H = self.emit(primitive, operands)
        return result

    # Nodes and regions

    def operation(self, name: str, primitive: Primitive) -> Operation:
        """Shared by the nodes that do the same, since inference memoises on it."""
        key = name, identify(primitive)
        if key not in self._operations:
            self._operations[key] = Operation(name, primitive)
        return self._operations[key]

    def output(self, name: str, source: H, operator: str) -> Node:
        """Make `source` an output of the graph, through a node that gives it its name."""
        node = Node(self.operation(operator, Identity()), [source.name], [self.unique(name)])
        self.nodes.append(node)
        self.graph.outputs.append(node.value)
        return node

    @contextlib.contextmanager
    def region(self, nodes: list[Node] | None = None) -> Iterator[list[Node]]:
        """Sets apart the nodes that the block adds."""
        outer = self.nodes
        self.nodes = [] if nodes is None else nodes
        try:
            yield self.nodes
        finally:
            self.nodes = outer


def subgraph(nodes: list[Node], outputs: Iterable[Handle], inputs: dict[str, Abstract] | None = None) -> Graph:
    """The nodes of a region as the graph of a branch or a loop."""
    graph = Graph("", inputs or {}, [output.name for output in outputs], nodes)
    arrange(graph)
    return graph


def needed(nodes: list[Node], results: Iterable[Handle]) -> list[Node]:
    """The nodes that the results depend on."""
    wanted = {result.name for result in results}
    kept = []
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.outputs):
            kept.append(node)
            wanted.update(node.reads)
    return kept[::-1]
