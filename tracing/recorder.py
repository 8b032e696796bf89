"""The graph builder for traced Python. It infers each node as soon as it is added."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from math import prod
from operator import attrgetter
from typing import Any

import attrs
import numpy as np

from ..abstract import Abstract, AbstractTensor, DType, Expr, as_dtype
from ..abstract.dtypes import INDICES
from ..abstract.values import element_limit
from ..checks import CheckAndConvert, CheckError, Diagnostic, Facts, make_error
from ..eager import Tensor
from ..eager.cache import Identity, identify
from ..eager.deferred import DeferredTensor
from ..graph.builder import GraphBuilder
from ..graph.ir import Graph, Node, Operation, Weight
from ..graph.pytree import leaves
from ..primitives import Primitive
from ..primitives.core.instances import exact_key
from ..primitives.core.literals import natural_dtype, plain
from ..primitives.core.primitive import current_interpreter
from ..primitives.core.signature import bind, parameter_of
from ..primitives.math.casting import Convert
from .arrays import TracedArray
from .attributes import lifted
from .decisions import Decisions
from .growing import Earlier, GrowingScope
from .layer_calls import LayerCalls
from .numbers import Numbers
from .overwriting import Overwritten, overwritten_class
from .sizes import Number, Size
from .source import TracedNode, is_in_try_block
from .stopping import UndecidedError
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
    stem: str = attrs.field(init=False)  # of the names of its values

    @stem.default
    def _name_of_primitive(self) -> str:
        """A framework's name may be that of a dtype, with which the names of constants start."""
        action = self.operation.action
        return action.name if isinstance(action, Primitive) else self.operation.name


class Recorder(GraphBuilder[TracedTensor]):
    def __init__(self, graph: Graph, script: Sequence[bool], earlier: Earlier) -> None:
        super().__init__(graph)
        self._operations, self._conversions = earlier.operations, earlier.conversions
        self.scope = GrowingScope(graph, earlier)
        self.numbers = Numbers(self)
        self.decisions = Decisions(self, script)
        self.node_name = ""
        self.call_name = ""  # the framework's name for the function that is making nodes, which they take
        self.layer_calls: LayerCalls | None = None  # if the ways through layers are being joined
        self._inner_count = 0  # of the nodes within those layers, whose numbers are taken
        self.undecided: list[tuple[UndecidedError, int, int]] = []  # each with the nodes and decisions before it
        self.open_ties: list[tuple[Any, ...]] = []  # for a front end whose results are views only at some sizes
        self.maybe_same: set[str] = set()  # the names of tensors that are one object only at some sizes
        self.shared_arrays: list[tuple[TracedTensor, np.ndarray, bytes]] = []  # NumPy's views, and what each held
        self._calls: dict[tuple[Hashable, ...], _Call] = {}
        self._types: dict[int, TensorType] = {}  # by the identity of the scope's interned abstract value
        self._captured: dict[int, tuple[object, TracedTensor]] = {}  # the object is kept, so that its id stays its own
        self._overwritten: list[tuple[Tensor, type[Tensor]]] = []
        self._bare: dict[tuple[Any, ...], AbstractTensor] = {}

    @property
    def has_errors(self) -> bool:
        return self.error_count > 0

    @property
    def error_count(self) -> int:
        return sum(finding.diagnostic.is_error for finding in self.scope.log.findings)

    @property
    def node_count(self) -> int:
        return len(self.nodes) + self._inner_count

    def adopt(self, nodes: Sequence[Node], weights: Mapping[str, Weight], names: Sequence[str], count: int) -> None:
        """Add what other runs have made. They have used these names, and numbered their nodes up to `count`."""
        self.nodes += nodes
        self.graph.weights |= weights
        self._names.update(names)
        marks = sum(not node.outputs for node in nodes)
        self._inner_count = max(count - len(self.nodes), self._inner_count - marks)

    def mark(self, node: Node) -> None:
        """Add a node that reads and gives nothing. It takes no number, so values are named as without it."""
        self.nodes.append(node)
        self._inner_count -= 1

    def note_undecided(self, error: UndecidedError) -> None:
        self.undecided.append((error, len(self.nodes), len(self.decisions.taken)))

    def define(self, name: str, abstract: Abstract) -> TracedTensor:
        self.scope.define(name, abstract)
        return self.handle(name)

    def emit(self, primitive: Primitive, operands: Sequence[TracedTensor | None]) -> Any:
        names = tuple("" if x is None else x.name for x in operands)
        return self._add_node(_Call(self.operation(primitive.name, primitive), names), [])

    def handle_of(self, argument: object) -> TracedTensor | None:
        if type(argument) is TracedTensor:
            return argument
        if isinstance(argument, Expr):
            argument = self.numbers.find(argument)
        if isinstance(argument, Number):
            return self.numbers.computed(argument)
        if isinstance(argument, Tensor | TracedArray):
            return self.capture(argument)
        return argument if isinstance(argument, TracedTensor) else None

    def stand_in(self, argument: object) -> object:
        """A traced value is slow to tell its class."""
        kind = type(argument)
        if kind is TracedTensor or kind is Size:
            return argument.abstract  # type: ignore[attr-defined]
        return tuple(map(self.stand_in, argument)) if kind is tuple else argument  # type: ignore[call-overload]

    def tensor(self, argument: object, dtype: DType | None = None) -> TracedTensor:
        # A size is assumed to fit int32, by the cast's own rule.
        is_narrow = dtype is not None and dtype.is_integer and dtype not in INDICES
        if dtype is not None and is_narrow and isinstance(argument, Number) and argument.abstract.dtype.is_integer:
            self.numbers.require_fit(argument, dtype)
        return super().tensor(argument, dtype)

    def _captured_weight(self, array: np.ndarray) -> Weight:
        key = array.shape, as_dtype(array.dtype)
        return self.weight_for(
            self._bare.get(key) or self._bare.setdefault(key, AbstractTensor(*key)), partial(np.asarray, array)
        )

    def weight_for(self, x: AbstractTensor, load: Callable[[], np.ndarray]) -> Weight:
        """The elements are read now, unless they are many floats."""
        if not x.dtype.is_float or prod(x.shape.dims) <= element_limit(x.dtype):
            return Weight.of(load().copy())  # what is inferred from its elements must stay true
        return Weight(x, load)

    def capture(self, tensor: Tensor | np.ndarray | TracedArray) -> TracedTensor:
        """A tensor that the function has closed over, as a weight."""
        if isinstance(tensor, TracedArray):
            return self.tensor(tensor.tensor)
        found = self._captured.get(id(tensor))
        if found is None or (isinstance(tensor, np.ndarray) and self._has_changed(tensor, found[1])):
            if isinstance(tensor, DeferredTensor) and tensor.is_data:
                source = Weight(AbstractTensor(tensor.shape, tensor.dtype), tensor.numpy)
            else:
                source = self._captured_weight((tensor if isinstance(tensor, Tensor) else Tensor(tensor)).numpy())
            # A parameter goes by its path. The suffix keeps that apart from the names of all other values.
            weight = self.weight(f"{getattr(tensor, 'name', 'weight')}@{len(self._captured)}", source)
            found = self._captured[id(tensor)] = tensor, weight
        return found[1]

    def _has_changed(self, array: np.ndarray, handle: TracedTensor) -> bool:
        """Whether the code has written to the array since its elements were copied."""
        kept = self.graph.weights[handle.name].load()
        return not np.may_share_memory(kept, array) and not np.array_equal(
            kept, array, equal_nan=array.dtype.kind == "f"
        )

    def holds_traced(self, data: object) -> bool:
        if isinstance(data, tuple | list):
            return any(map(self.holds_traced, data))
        return isinstance(data, TracedTensor | TracedArray | Number | Overwritten)

    def construct(self, tensor: Tensor, data: object, dtype: DType | None) -> None:
        """For `Tensor(data, dtype)`, where the data holds traced values."""
        first = leaves(data, "")[0][1]
        dtype = dtype or (as_dtype(first.dtype) if hasattr(first, "dtype") else natural_dtype(plain(data)))
        self.overwrite(tensor, self.tensor(data, dtype).copy())

    def overwrite(self, tensor: Tensor, value: TracedTensor) -> None:
        """Let an eager tensor stand for `value`, until `release`."""
        self._captured[id(tensor)] = tensor, value
        kind: Any = type(tensor)
        self._overwritten.append((tensor, kind))
        tensor.__class__ = overwritten_class(kind)

    def release(self) -> None:
        while self._overwritten:
            tensor, kind = self._overwritten.pop()
            tensor.__class__ = kind

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        try:
            identity: Identity = primitive._eager_key  # type: ignore[attr-defined]
        except AttributeError:
            identity = identify(primitive)
        try:
            spread = bind(primitive.name, primitive.signature, args, keywords) if keywords else args
        except CheckError as error:
            return self.refused(primitive.name, error.diagnostics)
        if len(spread) == identity.sequence_position and type(spread[-1]) in (tuple, list):
            spread = (*spread[:-1], *spread[-1])

        key: list[Hashable] = [identity, self.call_name]
        tensors = []
        for arg in spread:
            if type(arg) is not TracedTensor:
                if type(arg) is TracedArray:
                    return self.apply(primitive, _without_arrays(primitive, spread), {})
                if not isinstance(arg, _CONCRETE):
                    key.append(exact_key(arg))
                    continue
                arg = self.capture(arg)
            key.append(arg.type)
            tensors.append(arg)

        call = self._calls.get(tuple(key))
        if call is None:
            if (general := lifted(primitive)) is not None:
                return self.apply(general[0], (*map(self.tensor, general[1]), *spread), {})
            try:
                call = self._calls[tuple(key)] = self._convert(primitive, spread, tensors)
            except UndecidedError:  # an argument's value is needed, which is no fault of the call
                raise
            except CheckError as error:
                return self.refused(primitive.name, error.diagnostics)
        return self._add_node(call, tensors)

    def _add_node(self, call: _Call, tensors: list[TracedTensor]) -> Any:
        for position, cast in call.casts:
            tensors[position] = cast(tensors[position])
        if call.sources is None:
            inputs = tuple(map(_name_of, tensors))
        else:
            inputs = tuple([each if isinstance(each, str) else tensors[each].name for each in call.sources])
        nodes, scope = self.nodes, self.scope
        if call.facts is scope.facts and call.result is not None:
            name = f"{call.stem}:{len(nodes) + self._inner_count}"
            nodes.append(TracedNode(call.operation, inputs, (name,), self.node_name))
            scope.values[name] = call.result.abstract
            return TracedTensor(name, call.result)

        if is_in_try_block():
            self.decisions.attempt(call.operation, inputs)
        name = f"{call.stem}:{len(nodes) + self._inner_count}"
        node = TracedNode(call.operation, inputs, (name,), self.node_name)
        nodes.append(node)
        if scope.run_new(node):
            return tuple(map(self.handle, node.outputs))
        result = self.handle(name)
        if scope.leaves_no_record(node):
            call.result, call.facts = result.type, scope.facts
        return result

    def handle(self, name: str) -> TracedTensor:
        abstract = self.scope.values[name]
        found = self._types.get(id(abstract))
        if found is None:
            assert abstract is not None
            found = self._types[id(abstract)] = TensorType(self, abstract)
        return TracedTensor(name, found)

    def refused(self, name: str, diagnostics: Sequence[Diagnostic]) -> Any:
        """A node that holds the fault and gives an unknown value, so that the trace can go on."""
        return self._add_node(_Call(Operation(name, None, findings=tuple(diagnostics))), [])

    def _convert(self, primitive: Primitive, args: Sequence[Any], tensors: list[TracedTensor]) -> _Call:
        """The other arguments become values now. The tensors, and so their casts, differ from call to call."""
        name = self.call_name or primitive.name
        if any(x.type.recorder is not self for x in tensors):
            raise make_error("argument-kind", f"{name} got a traced tensor that belongs to another trace")
        positions = [index for index, arg in enumerate(args) if isinstance(arg, (TracedTensor, *_CONCRETE))]
        traced = dict(zip(positions, tensors, strict=True))
        bound = bind(name, primitive.signature, [traced.get(index, arg) for index, arg in enumerate(args)])
        check = CheckAndConvert(subject=name)
        key = identify(primitive), _key_across_runs(tuple(bound))
        if (steps := self._conversions.get(key)) is None:
            steps = self.conversions(check, primitive, bound)
            if not check.failed:
                self._conversions[key] = steps
        others = [None if check.failed or index in traced else arg for index, arg in enumerate(bound)]
        for argument, step in zip(others, steps, strict=True):
            if step.literal is None and not isinstance(argument, np.ndarray | np.generic | None):
                remedy = "an abstract value describes an input: pass it to `trace` or `check`"
                raise make_error("argument-kind", f"expected a tensor, but got {argument!r}", remedy)
        names = ["" if x is None else x.name for x in self.operands(others, steps)]
        sources = tuple(positions.index(index) if index in traced else each for index, each in enumerate(names))
        if check.failed:
            # The rules get the operands as conversion left them, so that they give the shape and repeat no fault.
            operands = tuple(_unusable(step.operand) for step in steps)
            return _Call(Operation(name, primitive, operands, findings=(*check.diagnostics,)), sources)
        casts = tuple((n, Convert(to)) for n, index in enumerate(positions) if (to := steps[index].cast_to) is not None)
        operation = self.operation(name, primitive)
        return _Call(operation, None if sources == tuple(range(len(tensors))) else sources, casts)


_CONCRETE = (Tensor, np.ndarray)
_name_of = attrgetter("name")


def _key_across_runs(argument: Any) -> Hashable:
    kind = type(argument)
    if kind is TracedTensor:
        return TracedTensor, id(argument.type.abstract)  # which is interned
    if kind is tuple or kind is list:
        return tuple(map(_key_across_runs, argument))
    return argument.dim if kind is Size else exact_key(argument)


def _without_arrays(primitive: Primitive, args: Sequence[Any]) -> list[Any]:
    """Where NumPy gives a scalar, promotion takes that as it takes a Python number."""
    plain = [arg.tensor if type(arg) is TracedArray else arg for arg in args]
    for index, arg in enumerate(args):
        if type(arg) is TracedArray and not arg.ndim and parameter_of(primitive.signature, index).promote:
            plain[index] = arg.tensor if arg.dtype == bool else arg.item()
    return plain


def _unusable(operand: Abstract | None) -> Weight | None:
    return Weight(operand, _refuse_to_load) if isinstance(operand, AbstractTensor) else None


def _refuse_to_load() -> np.ndarray:
    raise make_error("argument-kind", "a refused call cannot be run")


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
