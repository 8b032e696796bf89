"""Reads a ModelProto into a graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any

import attrs
from onnx import AttributeProto, FunctionProto, GraphProto, ModelProto, NodeProto, OperatorSetIdProto, ValueInfoProto

from ...abstract import UNKNOWN, Abstract, Dim, all_of, dims_in
from ...checks import CheckAndConvert, CheckError, Diagnostic, LoadError, Location, make_error
from ...graph import Call, Declared, Graph, Node, Operation, Weight, arrange, report_undefined
from ...graph.collector import collector_paused
from ...graph.input_sizes import InputSizes
from ..io.weights import unreadable_weight
from . import structure
from .operators import find_entry
from .schemas import Form, Schema, find_schema, versions_of
from .source import OnnxGraph, OnnxOperation
from .source_lines import source_location
from .table import Constraints, Lowering, OnnxNode, canonical_domain, is_users
from .tensors import ExternalData, no_external_data, read_sparse_weight, read_weight
from .types import read_declared, read_type
from .unknown_operators import OLDEST_OPSET, UNOFFICIAL, too_old, unknown_operator, without_schema
from .versions import NEWEST_IR_VERSION, lacks_schemas, newer_ir_version, newer_opsets, newest_opset

MAX_NESTING = 48  # of graphs and function calls together
MAX_FUNCTION_NODES = 500_000  # read from function bodies, each once for every distinct set of attributes and inputs
_COST_OF_A_CALL = 100  # in nodes
# ONNX Runtime had these before the standard did, and its optimiser writes them into older opsets.
_EARLY_IN_RUNTIMES = frozenset({"LayerNormalization", "MeanVarianceNormalization", "ThresholdedRelu"})

_DAMAGED_NAME = "a value's name is not valid text; the file is damaged"
_ALL = slice(None)  # slicing is the quickest way to read a repeated field
_serialise = AttributeProto.SerializeToString


class _Node(Node):
    """Looks up its name and source line only if a report needs them."""

    # Holding each node's own proto would keep a wrapper alive for it, which slows protobuf down.
    __slots__ = ("_index", "_protos")

    def __init__(
        self,
        operation: Operation,
        inputs: Sequence[str],
        outputs: Sequence[str],
        protos: Sequence[NodeProto],
        index: int,
    ) -> None:
        self.operation = operation
        self.inputs = inputs
        self.outputs = outputs
        self._protos = protos
        self._index = index

    @property
    def name(self) -> str:
        return _text(self._protos[self._index].name)

    @property
    def location(self) -> Location | None:
        return source_location(self._protos[self._index])

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.operation, self.inputs, self.outputs, self.name, self.location)


@attrs.frozen
class _Context:
    """Where nodes are being read: in the model itself, or in one instance of a function."""

    opsets: Mapping[str, int]
    arguments: Mapping[str, AttributeProto] = attrs.Factory(dict)  # the function's attributes
    callers: tuple[tuple[str, str, str], ...] = ()
    depth: int = 0
    omitted: frozenset[str] = frozenset()  # the function's inputs that this call leaves out
    operations: dict[tuple[Any, ...], Operation] = attrs.Factory(dict)


def read_model(model: ModelProto, external: ExternalData = no_external_data) -> Graph:
    return ModelReader(model, external).read()


class ModelReader:
    def __init__(self, model: ModelProto, external: ExternalData = no_external_data) -> None:
        self.model, self.external = model, external
        self.protos: dict[Graph, GraphProto] = {}  # where each graph outside the functions came from
        self._functions = {(canonical_domain(each.domain), each.name, each.overload): each for each in model.functions}
        self._opsets = _opsets(model.opset_import) or {"": 1}
        self._main = _Context(self._opsets)
        self._function_nodes = 0
        self._calls: dict[tuple[Any, ...], Call] = {}
        self._declared: dict[bytes, Declared] = {}

    @collector_paused()
    def read(self) -> Graph:
        model = self.model
        if not model.HasField("graph"):
            raise LoadError("the model has no graph; export it again")
        graph = self._graph(model.graph, self._main, is_main=True)
        report_undefined(graph)
        graph.findings += structure.check_model(model, graph)
        if len(self.protos) > 1:
            graph.findings += structure.check_shadowing(graph, {})
        called = {instance[0] for instance in self._calls}
        for key, function in self._functions.items():
            if key not in called:
                graph.findings += structure.check_unused_function(function, _opsets(function.opset_import).get("", 0))
        in_functions = (pair for each in model.functions for pair in _opsets(each.opset_import).items())
        graph.findings += newer_opsets([*self._opsets.items(), *in_functions])
        if model.ir_version > NEWEST_IR_VERSION:
            graph.findings.append(newer_ir_version(model.ir_version))
        return graph

    def read_node(self, proto: NodeProto) -> Node:
        """A node that is to be added to the main graph."""
        return self._nodes([proto], self._main)[0]

    def _graph(self, proto: GraphProto, context: _Context, *, is_main: bool = False) -> Graph:
        outputs = [_name(output.name) for output in proto.output]
        graph = OnnxGraph(_text(proto.name), outputs=outputs, proto=proto, model=self.model, external=self.external)
        self._read_weights(proto, graph)
        # Before IR version 4 every initializer had to be listed as an input, and none could be overridden.
        inputs = [each for each in proto.input if self.model.ir_version >= 4 or each.name not in graph.weights]
        if is_main:
            self._read_main_inputs(inputs, graph)
        else:
            graph.inputs = {_name(each.name): read_type(each.type) for each in inputs}
        if len(graph.inputs) < len(inputs):
            names = [each.name for each in inputs]
            twice = next(name for index, name in enumerate(names) if name in names[:index])
            graph.findings.append(Diagnostic("duplicate-value", f"two inputs are called `{twice}`", value=twice))
        self._read_declarations([*proto.value_info, *proto.output], graph)
        if context.omitted:  # a name of the graph's own hides the function's input
            own = {*graph.inputs, *graph.weights, *_defined_by(proto.node)}
            context = attrs.evolve(context, omitted=context.omitted - own)
        graph.nodes = self._nodes(proto.node, context)
        _arrange(graph)
        graph.findings += structure.check_graph(proto, graph, self.model.ir_version, is_main=is_main)
        if not context.callers:
            self.protos[graph] = proto
        return graph

    def _read_declarations(self, infos: Iterable[ValueInfoProto], graph: Graph) -> None:
        for info in infos:
            key = info.type.SerializeToString()
            declared = self._declared.get(key) or self._declared.setdefault(key, read_declared(info.type))
            graph.declared[info.name] = declared
            if declared.dtype is None and not info.type.HasField("tensor_type"):
                graph.declared_containers[info.name] = read_type(info.type)

    def _read_weights(self, proto: GraphProto, graph: Graph) -> None:
        named: list[tuple[str, Callable[[ExternalData], Weight]]] = [
            *((_name(each.name), partial(read_weight, each)) for each in proto.initializer),
            *((_name(each.values.name), partial(read_sparse_weight, each)) for each in proto.sparse_initializer),
        ]
        for name, read in named:
            if name in graph.weights:
                graph.findings.append(Diagnostic("duplicate-value", f"two weights are called `{name}`", value=name))
            try:
                graph.weights[name] = read(self.external)
            except CheckError as error:
                graph.findings += [attrs.evolve(each, value=name) for each in error.diagnostics]
                graph.weights[name] = unreadable_weight(str(error))

    def _read_main_inputs(self, inputs: list[ValueInfoProto], graph: Graph) -> None:
        names = InputSizes(
            declared=(dim for each in inputs for dim in read_declared(each.type).dims or () if isinstance(dim, str))
        )

        def read(info: ValueInfoProto) -> Abstract:
            def size(axis: int, text: str | None) -> Dim:
                return names.unnamed(info.name, axis) if text is None else names.dim(text)

            return read_type(info.type, size)

        graph.inputs = {_name(each.name): read(each) for each in inputs}
        graph.symbols = names.symbols
        graph.premise = all_of(*(dim >= 0 for value in graph.inputs.values() for dim in dims_in(value)))

    def _nodes(self, protos: Sequence[NodeProto], context: _Context) -> list[Node]:
        """This loop runs once for every node, so it only finds the operation of an equal, earlier node."""
        if context.omitted:
            protos = [_leaving_out(context.omitted, proto) for proto in protos]
        nodes: list[Node] = []
        operations, has_functions = context.operations, bool(self._functions)
        for index, proto in enumerate(protos):
            inputs, outputs, attributes = proto.input[_ALL], proto.output[_ALL], proto.attribute
            count = len(attributes)
            written = count and (_serialise(attributes[0]) if count == 1 else tuple(map(_serialise, attributes[_ALL])))
            key: tuple[Any, ...] = (proto.op_type, proto.domain, len(inputs), len(outputs), written)
            if "" in inputs or "" in outputs:
                key += tuple(map(bool, inputs + outputs))
            if has_functions:
                key += (proto.overload,)
            operation = operations.get(key)
            if operation is None:
                operation = self._operation(proto, context)
                if not any(each.type == AttributeProto.GRAPH for each in attributes[_ALL]):
                    operations[key] = operation
            nodes.append(_Node(operation, inputs, outputs, protos, index))
        return nodes

    def _operation(self, proto: NodeProto, context: _Context) -> Operation:
        domain, name = canonical_domain(_text(proto.domain)), _text(proto.op_type)
        written = proto.attribute[_ALL]
        attributes = _resolved(written, context.arguments)
        try:
            structure.verify_attributes(name, written)
            # A standard operator keeps its meaning even where the model carries a body for it.
            if (key := (domain, name, proto.overload)) in self._functions and not _is_standard(domain, name, context):
                return Operation(name, self._call(key, attributes, proto, context))
            return self._lowered(domain, name, attributes, proto, context)
        except CheckError as error:
            return Operation(name, None, findings=error.diagnostics)

    def _lowered(
        self, domain: str, name: str, attributes: dict[str, AttributeProto], proto: NodeProto, context: _Context
    ) -> Operation:
        opset = context.opsets.get(domain)
        if opset is None and not domain:
            owner = f"the function {context.callers[-1][1]}" if context.callers else "the model"
            raise make_error("malformed", f"{name} is a standard operator, but {owner} imports no standard opset")
        opset = (newest_opset(domain) or 1) if opset is None else opset
        entry, schema = find_entry(domain, name), find_schema(domain, name, opset)
        operation = partial(OnnxOperation, name, domain=domain, opset=opset, proto=proto, attributes=attributes)
        if lacks_schemas(domain, opset) and not is_users(domain, name):
            return operation(None)  # the model has one finding for them all
        if entry is None:
            return operation(None, findings=(unknown_operator(domain, name, opset),))
        if not domain and 0 < opset < OLDEST_OPSET and not _is_unchanged_since(name, schema):
            return operation(None, findings=(too_old(opset),))
        is_strict = opset <= (newest_opset(domain) or opset)
        if schema is None and (later := find_schema(domain, name, 1 << 20)):
            if name not in _EARLY_IN_RUNTIMES:
                advice = f"it came with opset {versions_of(domain, name)[0].version}; export with that or a newer one"
                raise make_error("malformed", f"{name} is not part of opset {opset}", advice)
            schema, is_strict = later, False
        if schema is None and _must_have_schema(domain, name):
            return operation(None, findings=(without_schema(domain, name, opset),))
        inputs, outputs = tuple(map(bool, proto.input[_ALL])), tuple(map(bool, proto.output[_ALL]))
        if schema is not None:
            if is_strict:
                form = Form({key: each.type for key, each in attributes.items()}, inputs, outputs)
                schema.verify(form)
                self._verify_in_the_models_opset(schema, opset, form)
            attributes = schema.defaults | attributes
        values = {key: self._attribute(each, context) for key, each in attributes.items()}
        node = OnnxNode(name, schema.version if schema else opset, values, inputs, outputs)
        try:
            lowered = entry(node)
        except CheckError:
            raise
        except Exception as error:
            message = f"the rule for {name} crashed: {type(error).__name__}: {error}"
            return operation(None, findings=(Diagnostic("internal-error", message),))
        lowered = lowered if isinstance(lowered, Lowering) else Lowering(lowered)
        return operation(
            lowered.action,
            lowered.operands,
            lowered.results,
            schema.parameters(len(inputs)) if schema else lowered.parameters,
            _both(schema.check_dtypes, lowered.constraints) if schema and inputs else lowered.constraints,
            tuple(node.findings),
            node=node,
        )

    def _verify_in_the_models_opset(self, schema: Schema, opset: int, form: Form) -> None:
        """A function may import another opset than the model, but its nodes must fit both."""
        outer = self._opsets.get(schema.domain, opset)
        if outer != opset and outer <= (newest_opset(schema.domain) or outer):
            other = find_schema(schema.domain, schema.name, outer)
            if other is None or other.misfit(form):
                message = (
                    f"{schema.name} is written for its function's opset {opset}, and does not fit the model's {outer}"
                )
                raise make_error("malformed", message, "convert the function to the model's opset")

    def _attribute(self, attribute: AttributeProto, context: _Context) -> Any:
        match attribute.type:
            case AttributeProto.INT:
                return attribute.i
            case AttributeProto.INTS:
                return tuple(attribute.ints[_ALL])
            case AttributeProto.FLOAT:
                return attribute.f
            case AttributeProto.FLOATS:
                return tuple(attribute.floats[_ALL])
            case AttributeProto.STRING:
                return _text(attribute.s)
            case AttributeProto.STRINGS:
                return tuple(map(_text, attribute.strings))
            case AttributeProto.TENSOR:
                return read_weight(attribute.t, self.external)
            case AttributeProto.SPARSE_TENSOR:
                return read_sparse_weight(attribute.sparse_tensor, self.external)
            case AttributeProto.TYPE_PROTO:
                return read_type(attribute.tp)
            case AttributeProto.GRAPH:
                return self._graph(attribute.g, _deeper(context))
        return attribute

    def _call(
        self, key: tuple[str, str, str], attributes: dict[str, AttributeProto], proto: NodeProto, caller: _Context
    ) -> Call:
        function: FunctionProto = self._functions[key]
        if key[0] not in caller.opsets:
            advice = "add it to `opset_import`"
            raise make_error(
                "malformed", f"the domain `{key[0]}` of the function {function.name} is not imported", advice
            )
        if key in caller.callers:
            calls = " -> ".join(name for _, name, _ in (*caller.callers[caller.callers.index(key) :], key))
            raise make_error("recursive-function", f"the function {function.name} calls itself: {calls}")
        if len(proto.input) > len(function.input) or len(proto.output) > len(function.output):
            counts = f"{len(function.input)} inputs and {len(function.output)} outputs"
            raise make_error(
                "arity", f"{function.name} has {counts}, but got {len(proto.input)} and {len(proto.output)}"
            )
        inherited = {domain: version for domain, version in caller.opsets.items() if domain}
        opsets = inherited | _opsets(function.opset_import)
        arguments = {each.name: each for each in function.attribute_proto} | attributes
        omitted = _omitted_inputs(function, proto)
        # An input that is left out cannot be handed back, which matters only to a call that asks for it.
        outputs = tuple(
            "" if name in omitted and not wanted else _name(name)
            for name, wanted in zip_longest(function.output, proto.output)
        )
        instance = (
            key,
            caller.depth,
            omitted,
            outputs,
            *opsets.items(),
            *arguments,
            *map(_serialise, arguments.values()),
        )
        if instance not in self._calls:
            context = _Context(opsets, arguments, (*caller.callers, key), _deeper(caller).depth, omitted)
            self._calls[instance] = Call(self._function_body(function, outputs, context))
        return self._calls[instance]

    def _function_body(self, function: FunctionProto, outputs: Sequence[str], context: _Context) -> Graph:
        self._function_nodes += len(function.node) + _COST_OF_A_CALL
        if self._function_nodes > MAX_FUNCTION_NODES:
            raise LoadError(
                f"the model's functions expand to more than {MAX_FUNCTION_NODES:,} nodes, which is the limit"
            )
        body = Graph(function.name, outputs=list(outputs), nodes=self._nodes(function.node, context))
        last_positions = {_name(name): position for position, name in enumerate(function.input)}
        for position, name in enumerate(function.input):
            is_hidden = last_positions[name] != position
            if name and is_hidden:
                message = f"the function {function.name} has two inputs called `{name}`, of which the last is read"
                body.findings.append(Diagnostic("nonstandard", message, value=name))
            # Operands are bound by position, so an input that nothing can read still keeps its place.
            is_readable = name and not is_hidden and name not in context.omitted
            body.inputs[name if is_readable else f"{name} (unread input {position})"] = UNKNOWN
        nodes_as_written = body.nodes
        _arrange(body)
        body.findings += structure.check_function(function, body, nodes_as_written)
        report_undefined(body)
        body.captures = ()  # a function sees nothing of its caller
        return body


def _both(first: Constraints, second: Constraints | None) -> Constraints:
    return first if second is None else partial(_check_each, (first, second))


def _check_each(constraints: Iterable[Constraints], check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
    for each in constraints:
        each(check, inputs)


def _omitted_inputs(function: FunctionProto, call: NodeProto) -> frozenset[str]:
    operands = dict(zip_longest(function.input, call.input))
    omitted = frozenset(name for name, operand in operands.items() if name and not operand)
    # A node that defines an input's name again must still be found to clash with it.
    return omitted and omitted.difference(_defined_by(function.node))


def _defined_by(nodes: Iterable[NodeProto]) -> set[str]:
    return {name for node in nodes for name in node.output}


def _leaving_out(omitted: frozenset[str], proto: NodeProto) -> NodeProto:
    """The node as it would be written without these inputs."""
    if omitted.isdisjoint(proto.input):
        return proto
    changed = NodeProto()
    changed.CopyFrom(proto)
    changed.input[:] = ["" if name in omitted else _name(name) for name in proto.input]
    return changed


def _arrange(graph: Graph) -> None:
    if bytes in map(type, arrange(graph)):  # what protobuf hands over for a string that is not UTF-8
        raise LoadError(_DAMAGED_NAME)


def _deeper(context: _Context) -> _Context:
    if context.depth >= MAX_NESTING:
        raise LoadError(f"graphs and functions nest more than {MAX_NESTING} deep, which is the limit")
    return attrs.evolve(context, depth=context.depth + 1)


def _is_unchanged_since(name: str, schema: Schema | None) -> bool:
    """Whether an operator of an opset that is too old has the same form in the oldest that is not."""
    later = find_schema("", name, OLDEST_OPSET)
    return schema is not None and later is not None and schema.version == later.version


def _must_have_schema(domain: str, name: str) -> bool:
    is_onnx = domain.startswith("ai.onnx") or (not domain and name not in UNOFFICIAL)
    return is_onnx and not is_users(domain, name)


def _is_standard(domain: str, name: str, context: _Context) -> bool:
    return find_schema(domain, name, context.opsets.get(domain, 0)) is not None and find_entry(domain, name) is not None


def _resolved(
    attributes: Iterable[AttributeProto], arguments: Mapping[str, AttributeProto]
) -> dict[str, AttributeProto]:
    """The attributes by name, with each reference replaced by the calling node's value, or dropped."""
    return {
        _text(each.name): arguments[each.ref_attr_name] if each.ref_attr_name else each
        for each in attributes
        if not each.ref_attr_name or each.ref_attr_name in arguments
    }


def _opsets(imports: Iterable[OperatorSetIdProto]) -> dict[str, int]:
    return {canonical_domain(_text(each.domain)): each.version for each in imports}


def _text(text: str | bytes) -> str:
    return text if isinstance(text, str) else text.decode(errors="replace")


def _name(name: str | bytes) -> str:
    if isinstance(name, bytes):
        raise LoadError(_DAMAGED_NAME)
    return name
