"""The interpreter that turns calls of primitives into nodes, with MindSpore's promotion made explicit."""

from __future__ import annotations

import contextlib
import reprlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ...abstract import UNKNOWN, AbstractTensor, DType, as_dtype, dtypes, fresh_dim, map_dims, unknown_dtype
from ...checks import CheckAndConvert, Diagnostic
from ...graph import Graph, Node, Operation, Weight
from ...graph.folding import fold
from ...primitives import Primitive
from ...primitives.application import Rules
from ...primitives.casting import Convert
from ...primitives.conversion import plan
from ...primitives.joining import Stack
from ...primitives.literals import literal_array, natural_dtype
from ...primitives.signature import bind
from .values import Role, Unreadable, Value, coarse, is_number, leaves

_Types = AbstractTensor | tuple[AbstractTensor, ...]


class Builder:
    """Adds to `nodes` on behalf of the file's node that `subject` and `path` describe."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.nodes = graph, graph.nodes
        self.subject = self.path = ""
        self._names: Counter[str] = Counter([""])
        self._constants: dict[tuple[Any, ...], Value] = {}
        self._operations: dict[tuple[str, Primitive], Operation] = {}
        self._inferred: dict[tuple[Any, ...], _Types] = {}

    def value(self, name: str, abstract: AbstractTensor, role: Role = Role.TENSOR) -> Value:
        """A new value, called `name` if no other is."""
        unique = name
        while self._names[unique]:
            unique = f"{name}#{self._names[name]}"
            self._names[name] += 1
        self._names[unique] += 1
        return Value(unique, coarse(abstract), role)

    def weight(self, name: str, weight: Weight) -> Value:
        value = self.value(name, weight.abstract)
        self.graph.weights[value.name] = weight
        return value

    def add(self, operation: Operation, inputs: Sequence[Value | None], types: Sequence[AbstractTensor]) -> list[Value]:
        outputs = [self.value(self.path or self.subject, each) for each in types]
        names = ["" if each is None else each.name for each in inputs]
        self.nodes.append(Node(operation, names, [each.name for each in outputs], self.path))
        return outputs

    def unknown(self, args: Any, *findings: Diagnostic) -> Value:
        """The result of a node that cannot be understood."""
        inputs = [each for each in leaves(tuple(args)) if isinstance(each, Value)]
        return self.add(Operation(self.subject, None, findings=findings), inputs, [UNKNOWN])[0]

    @contextlib.contextmanager
    def region(self, nodes: list[Node] | None = None) -> Iterator[list[Node]]:
        """Sets apart the nodes that the block adds."""
        outer = self.nodes, self.subject, self.path
        self.nodes = [] if nodes is None else nodes
        try:
            yield self.nodes
        finally:
            self.nodes, self.subject, self.path = outer

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        bound = bind(self.subject, primitive.signature, args, keywords)
        # MindSpore has accepted the call, perhaps for another device, so the plan's refusals are not the model's.
        steps = plan(CheckAndConvert(), primitive, [_stand_in(each) for each in bound])
        operands = [
            None if arg is None else self.tensor(arg, getattr(step.operand, "dtype", None))
            for arg, step in zip(bound, steps, strict=True)
        ]
        result = self._emit(primitive, operands)
        is_arithmetic = isinstance(result, Value) and result.abstract.rank == 0 and all(map(is_number, bound))
        return result.playing(Role.NUMBER) if is_arithmetic else result

    def tensor(self, argument: Any, dtype: DType | None = None) -> Value:
        """A value, an array, a number or a tuple of numbers as a tensor, of `dtype` if that is known."""
        dtype = None if dtype is unknown_dtype else dtype
        if isinstance(argument, Value):
            is_ready = dtype is None or dtype is argument.dtype or argument.is_lost
            return argument if is_ready or dtype is None else self._emit(Convert(dtype), [argument])
        if isinstance(argument, np.ndarray | np.generic):
            return self._constant(np.asarray(argument, None if dtype is None else dtype.numpy))
        argument = tuple(argument) if isinstance(argument, list) else argument
        items = list(leaves(argument))
        if not all(isinstance(item, Value | int | float) for item in items):
            raise Unreadable(f"{reprlib.repr(argument)} stands where a tensor should")
        dtype = dtype or natural_dtype(_stand_in(argument))
        if any(isinstance(item, Value) for item in items):
            return self._emit(Stack(), [self.tensor(item, dtype) for item in argument])  # type: ignore[no-any-return]
        return self._constant(literal_array(argument, dtype))

    def _constant(self, array: np.ndarray) -> Value:
        key = array.dtype, array.shape, array.tobytes()
        if key not in self._constants:
            name = f"{as_dtype(array.dtype)}:{reprlib.repr(array.tolist())}"
            self._constants[key] = self.weight(name, Weight.of(array))
        return self._constants[key]

    def _emit(self, primitive: Primitive, operands: Sequence[Value | None]) -> Any:
        operation = self._operations.setdefault((self.subject, primitive), Operation(self.subject, primitive))
        abstracts = tuple(None if each is None else each.abstract for each in operands)
        key = operation, abstracts
        if key not in self._inferred:
            self._inferred[key] = _infer(primitive, abstracts)
        types = self._inferred[key]
        if isinstance(types, tuple):
            return tuple(self.add(operation, operands, types))
        return self.add(operation, operands, [types])[0]


def _stand_in(argument: Any) -> Any:
    """The argument as promotion sees it."""
    if isinstance(argument, tuple | list):
        return tuple(_stand_in(each.playing(Role.NUMBER) if isinstance(each, Value) else each) for each in argument)
    if not isinstance(argument, Value):
        return argument
    if argument.role is Role.NUMBER and not argument.is_lost:
        return False if argument.dtype is dtypes.bool_ else 0.0 if argument.dtype.is_float else 0
    return argument.abstract


def _infer(primitive: Primitive, operands: Sequence[AbstractTensor | None]) -> _Types:
    distinct = [None if each is None else map_dims(each, lambda dim: fresh_dim()) for each in operands]
    try:
        result: Any = Rules(CheckAndConvert(), fold).infer(primitive, distinct)
    except Exception:  # inference proper meets it again, and reports it
        return UNKNOWN
    return result  # type: ignore[no-any-return]
