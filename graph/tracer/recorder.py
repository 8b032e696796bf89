"""The interpreter that adds a node for each call, and infers it at once."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import attrgetter
from typing import Any

import attrs
import numpy as np

from ...abstract import Abstract, AbstractTensor, DType, Expr, as_dtype
from ...abstract.values import element_limit
from ...checks import CheckAndConvert, CheckError, Diagnostic, Facts, refusal
from ...eager import Tensor
from ...eager.identity import Identity, identify
from ...primitives import Primitive
from ...primitives.base import current_interpreter
from ...primitives.casting import Convert
from ...primitives.conversion import Conversion, plan
from ...primitives.signature import bind
from ..model import Graph, Operation, Weight
from .growing import GrowingScope
from .numbers import Numbers
from .sizes import Number, Size
from .source import TracedNode
from .tensor import TensorType, TracedTensor


@attrs.define
class _Call:
    """A converted call. It serves each later call that has the same key."""

    operation: Operation
    # For each operand, the name of its value or the position of its tensor; None if they are just the tensors.
    sources: tuple[str | int, ...] | None = None
    casts: tuple[tuple[int, Primitive], ...] = ()  # for the tensors at these positions
    # Under these facts, a repeat has this result and needs no inference.
    result: TensorType | None = None
    facts: Facts | None = None


class Recorder:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.scope = graph, GrowingScope(graph)
        self.numbers = Numbers(self)
        self.node_name = ""
        self._calls: dict[tuple[Hashable, ...], _Call] = {}
        self._operations: dict[Identity, Operation] = {}
        self._types: dict[int, TensorType] = {}  # by the identity of the scope's interned abstract value
        self._captured: dict[int, tuple[object, TracedTensor]] = {}  # the object is kept, so that its id stays its own
        self._bare: dict[tuple[Any, ...], AbstractTensor] = {}

    @property
    def has_errors(self) -> bool:
        return any(finding.diagnostic.is_error for finding in self.scope.log.findings)

    def input(self, name: str) -> TracedTensor:
        self.scope.define(name, self.graph.inputs[name])
        return self._tensor(name)

    def constant(self, array: np.ndarray, name: str) -> TracedTensor:
        name = name if name not in self.scope.values else f"{name}:{len(self.graph.weights)}"
        dtype = as_dtype(array.dtype)
        if dtype.is_float and array.size > element_limit(dtype):
            key = array.shape, dtype
            abstract = self._bare.get(key) or self._bare.setdefault(key, AbstractTensor(*key))
        else:
            array = array.copy()  # what is inferred from its elements must stay true
            abstract = AbstractTensor.of(array)
        self.graph.weights[name] = Weight(abstract, lambda: array)
        self.scope.define(name, abstract)
        return self._tensor(name)

    def capture(self, tensor: Tensor | np.ndarray) -> TracedTensor:
        """A tensor that the function has closed over, as a weight."""
        found = self._captured.get(id(tensor))
        if found is None:
            array = (tensor if isinstance(tensor, Tensor) else Tensor(tensor)).numpy()
            found = self._captured[id(tensor)] = tensor, self.constant(array, f"weight:{len(self._captured)}")
        return found[1]

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        try:
            identity: Identity = primitive._eager_key  # type: ignore[attr-defined]
        except AttributeError:
            identity = identify(primitive)
        try:
            spread = bind(primitive.name, primitive.signature, args, keywords) if keywords else args
        except CheckError as error:
            return self._refused(primitive, error.diagnostics)
        if len(spread) == identity.sequence_position and type(spread[-1]) in (tuple, list):
            spread = (*spread[:-1], *spread[-1])

        key: list[Hashable] = [identity]
        tensors = []
        for arg in spread:
            if type(arg) is not TracedTensor:
                if not isinstance(arg, _CONCRETE):
                    key.append(_literal_key(arg))
                    continue
                arg = self.capture(arg)
            key.append(arg.type)
            tensors.append(arg)

        call = self._calls.get(tuple(key))
        if call is None:
            try:
                call = self._calls[tuple(key)] = self._convert(primitive, identity, spread, tensors)
            except CheckError as error:
                return self._refused(primitive, error.diagnostics)
        return self._add_node(call, tensors)

    def _add_node(self, call: _Call, tensors: list[TracedTensor]) -> Any:
        for position, cast in call.casts:
            tensors[position] = cast(tensors[position])
        if call.sources is None:
            inputs = tuple(map(_name_of, tensors))
        else:
            inputs = tuple([each if isinstance(each, str) else tensors[each].name for each in call.sources])
        nodes, scope = self.graph.nodes, self.scope
        name = f"{call.operation.name}:{len(nodes)}"
        if call.facts is scope.facts and call.result is not None:
            nodes.append(TracedNode(call.operation, inputs, (name,), self.node_name))
            scope.values[name] = call.result.abstract
            return TracedTensor(name, call.result)

        node = TracedNode(call.operation, inputs, (name,), self.node_name)
        nodes.append(node)
        if scope.run_new(node):
            return tuple(map(self._tensor, node.outputs))
        result = self._tensor(name)
        if scope.leaves_no_record(node):
            call.result, call.facts = result.type, scope.facts
        return result

    def _tensor(self, name: str) -> TracedTensor:
        abstract = self.scope.values[name]
        found = self._types.get(id(abstract))
        if found is None:
            assert abstract is not None
            found = self._types[id(abstract)] = TensorType(self, abstract)
        return TracedTensor(name, found)

    def _refused(self, primitive: Primitive, diagnostics: Sequence[Diagnostic]) -> Any:
        """A node that holds the fault and gives an unknown value, so that the trace can go on."""
        return self._add_node(_Call(Operation(primitive.name, None, findings=tuple(diagnostics))), [])

    def _convert(
        self, primitive: Primitive, identity: Identity, args: Sequence[Any], tensors: list[TracedTensor]
    ) -> _Call:
        if any(x.type.recorder is not self for x in tensors):
            raise refusal("argument-kind", f"{primitive.name} got a traced tensor that belongs to another trace")
        positions = [index for index, arg in enumerate(args) if isinstance(arg, (TracedTensor, *_CONCRETE))]
        traced = dict(zip(positions, tensors, strict=True))
        bound = bind(primitive.name, primitive.signature, [traced.get(index, arg) for index, arg in enumerate(args)])
        check = CheckAndConvert(subject=primitive.name)
        steps = plan(check, primitive, bound)
        sources = tuple(
            positions.index(index) if index in traced else "" if check.failed else self._operand(bound[index], step)
            for index, step in enumerate(steps)
        )
        if check.failed:
            # The rules get the operands as conversion left them, so that they give the shape and repeat no fault.
            operands = tuple(_stand_in(step.operand) for step in steps)
            return _Call(Operation(primitive.name, primitive, operands, findings=(*check.diagnostics,)), sources)
        operation = self._operations.setdefault(identity, Operation(primitive.name, primitive))
        casts = tuple((n, Convert(to)) for n, index in enumerate(positions) if (to := steps[index].cast_to) is not None)
        return _Call(operation, None if sources == tuple(range(len(tensors))) else sources, casts)

    def _operand(self, argument: Any, step: Conversion) -> str:
        """The name of the value for an argument that is not a traced tensor."""
        if step.operand is None:
            return ""
        if step.literal is not None and isinstance(step.operand, AbstractTensor):
            return self.numbers.tensor(argument, step.operand.dtype).name
        if not isinstance(argument, np.ndarray | np.generic):
            remedy = "an abstract value describes an input: pass it to `trace` or `check`"
            raise refusal("argument-kind", f"expected a tensor, but got {argument!r}", remedy)
        return self.constant(np.asarray(argument), str(argument.dtype)).name


_CONCRETE = (Tensor, np.ndarray)
# A Number hashes by identity, so it is compared with nothing but itself.
_OWN_KEYS = frozenset({int, type(None), DType, Expr, Size, Number})
_name_of = attrgetter("name")


def _literal_key(literal: Any) -> Hashable:
    """A key that tells 1, 1.0 and True apart. What it does not know matches nothing."""
    kind = type(literal)
    if kind in _OWN_KEYS:
        return literal  # type: ignore[no-any-return]
    if kind is tuple or kind is list:
        return tuple([item if type(item) in _OWN_KEYS else _literal_key(item) for item in literal])
    return repr(literal) if isinstance(literal, bool | float | complex | np.generic) else object()


def _stand_in(operand: Abstract | None) -> Weight | None:
    def load() -> np.ndarray:
        raise refusal("argument-kind", "a refused call cannot be run")

    return Weight(operand, load) if isinstance(operand, AbstractTensor) else None


@contextmanager
def named(name: str) -> Iterator[None]:
    """Give this name to the nodes that are traced within the block or the decorated function.

    Names nest, as in `encoder/attention`. Outside a trace it does nothing.
    """
    recorder = current_interpreter.get()
    if not isinstance(recorder, Recorder):
        yield
        return
    outer = recorder.node_name
    recorder.node_name = f"{outer}/{name}" if outer else name
    try:
        yield
    finally:
        recorder.node_name = outer
