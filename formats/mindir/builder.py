"""The graph builder for a MindIR file. It works out only what reading needs: dtypes, ranks and constants."""

from __future__ import annotations

import contextlib
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...abstract import UNKNOWN, AbstractTensor, dtypes, fresh_dim, map_dims
from ...checks import CheckAndConvert, Diagnostic
from ...graph import Graph, Node, Operation
from ...graph.builder import GraphBuilder
from ...graph.inference.folding import fold
from ...primitives import Primitive
from ...primitives.core.primitive import Rules
from ...primitives.core.signature import bind
from .staging import Role, Value, coarse, is_number, leaves

_Types = AbstractTensor | tuple[AbstractTensor, ...]


class Builder(GraphBuilder[Value]):
    """Adds nodes on behalf of the file's node that `subject` and `path` describe."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self.subject = self.path = ""
        self._inferred: dict[tuple[object, ...], _Types] = {}

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        bound = bind(self.subject, primitive.signature, args, keywords)
        # MindSpore has accepted the call, perhaps for another device, so the conversion's faults are not the model's.
        result = self.emit(primitive, self.operands(bound, self.conversions(CheckAndConvert(), primitive, bound)))
        is_arithmetic = isinstance(result, Value) and result.abstract.rank == 0 and all(map(is_number, bound))
        return result.playing(Role.NUMBER) if is_arithmetic else result

    def value(self, name: str, abstract: AbstractTensor, role: Role = Role.TENSOR) -> Value:
        """A new value, called `name` if no other is."""
        return Value(self.unique(name), coarse(abstract), role)

    def add(self, operation: Operation, inputs: Sequence[Value | None], types: Sequence[AbstractTensor]) -> list[Value]:
        outputs = [self.value(self.path or self.subject, each) for each in types]
        names = ["" if each is None else each.name for each in inputs]
        self.nodes.append(Node(operation, names, [each.name for each in outputs], self.path))
        return outputs

    def unknown(self, args: Iterable[object], *findings: Diagnostic) -> Value:
        """The result of a node that cannot be understood."""
        inputs = [each for each in leaves(tuple(args)) if isinstance(each, Value)]
        return self.add(Operation(self.subject, None, findings=findings), inputs, [UNKNOWN])[0]

    @contextlib.contextmanager
    def region(self, nodes: list[Node] | None = None) -> Iterator[list[Node]]:
        outer = self.subject, self.path
        try:
            with super().region(nodes) as added:
                yield added
        finally:
            self.subject, self.path = outer

    def define(self, name: str, abstract: AbstractTensor) -> Value:
        return Value(name, coarse(abstract))

    def emit(self, primitive: Primitive, operands: Sequence[Value | None]) -> Any:
        operation = self.operation(self.subject, primitive)
        abstracts = tuple(None if each is None else each.abstract for each in operands)
        key = operation, abstracts
        if key not in self._inferred:
            self._inferred[key] = _infer(primitive, abstracts)
        types = self._inferred[key]
        if isinstance(types, tuple):
            return tuple(self.add(operation, operands, types))
        return self.add(operation, operands, [types])[0]

    def handle_of(self, argument: object) -> Value | None:
        return argument if isinstance(argument, Value) else None

    def stand_in(self, argument: object) -> object:
        if isinstance(argument, tuple | list):
            items = (each.playing(Role.NUMBER) if isinstance(each, Value) else each for each in argument)
            return tuple(map(self.stand_in, items))
        if not isinstance(argument, Value):
            return argument
        if argument.role is Role.NUMBER and not argument.is_lost:
            return False if argument.dtype is dtypes.bool_ else 0.0 if argument.dtype.is_float else 0
        return argument.abstract

    def spelling(self, literal: object, array: np.ndarray) -> str:
        """A file has no source text to follow."""
        return reprlib.repr(array.tolist())


def _infer(primitive: Primitive, operands: Sequence[AbstractTensor | None]) -> _Types:
    distinct = [None if each is None else map_dims(each, lambda dim: fresh_dim()) for each in operands]
    try:
        result: Any = Rules(CheckAndConvert(), fold).infer(primitive, distinct)
    except Exception:  # inference proper meets it again, and reports it
        return UNKNOWN
    return result  # type: ignore[no-any-return]
