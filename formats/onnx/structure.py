"""The rules of ONNX's file format that concern no one operator. `onnx.checker` and runtimes both refuse a breach."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from onnx import AttributeProto, FunctionProto, GraphProto, ModelProto, TypeProto

from ...abstract import Abstract, AbstractTensor, unknown_dtype
from ...checks import Diagnostic, make_error
from ...graph import Call, Control, Graph, Node
from ...graph.verifier import finding_at
from .schemas import Form, find_schema
from .tensors import DTYPES
from .versions import NEWEST_IR_VERSION, newest_opset

T = TypeVar("T")

_VALUE_FIELDS = {
    AttributeProto.FLOAT: "f",
    AttributeProto.INT: "i",
    AttributeProto.STRING: "s",
    AttributeProto.TENSOR: "t",
    AttributeProto.GRAPH: "g",
    AttributeProto.SPARSE_TENSOR: "sparse_tensor",
    AttributeProto.TYPE_PROTO: "tp",
    AttributeProto.FLOATS: "floats",
    AttributeProto.INTS: "ints",
    AttributeProto.STRINGS: "strings",
    AttributeProto.TENSORS: "tensors",
    AttributeProto.GRAPHS: "graphs",
    AttributeProto.SPARSE_TENSORS: "sparse_tensors",
    AttributeProto.TYPE_PROTOS: "type_protos",
}
_HOLD_VALUES = frozenset(_VALUE_FIELDS.values())


def check_model(model: ModelProto, main: Graph) -> Iterator[Diagnostic]:
    if not model.ir_version:
        yield Diagnostic("malformed", "the model has no IR version", help="set `ir_version`")
    for name in _repeated((each.domain, each.name, each.overload) for each in model.functions):
        yield Diagnostic("malformed", f"the function {name[1]} is defined twice", help="remove one of the two")
    for each in model.graph.input:
        if each.type.WhichOneof("value") is None and each.name not in main.weights:
            yield Diagnostic("malformed", f"the input `{each.name}` has no type", value=each.name, help="declare one")
    yield from _misfit_defaults(main)


def check_graph(proto: GraphProto, graph: Graph, ir_version: int, *, is_main: bool) -> Iterator[Diagnostic]:
    """For the main graph, a branch or a body, once its nodes are in order."""
    for role, infos in (("input", proto.input), ("output", proto.output)):
        for each in infos:
            if lacks_element_type(each.type) and ir_version <= NEWEST_IR_VERSION:  # a newer one may add dtypes
                message = f"the {role} `{each.name}` is declared without a valid element type"
                yield Diagnostic("malformed", message, value=each.name, help="declare its dtype")
    if "" in graph.outputs:
        yield Diagnostic("malformed", f"output {graph.outputs.index('')} of the graph `{graph.name}` has no name")
    if is_main:
        return
    for name in graph.outputs:
        if name in graph.captures:
            message = f"`{graph.name}` gives the outer value `{name}` as its output, without a node of its own"
            yield Diagnostic("malformed", message, value=name, help="pass it through an Identity")
    for name in filter(graph.weights.__contains__, graph.inputs):
        message = f"`{name}` is both an input and a weight of `{graph.name}`, as only the main graph may have it"
        yield Diagnostic("duplicate-value", message, value=name)


def check_function(function: FunctionProto, body: Graph, nodes_as_written: list[Node]) -> Iterator[Diagnostic]:
    for name in _repeated(function.output):
        yield Diagnostic("duplicate-value", f"the function {function.name} has two outputs called `{name}`", value=name)
    if body.nodes != nodes_as_written and not any(each.code == "cycle" for each in body.findings):
        message = f"a node of the function {function.name} comes before one that it reads from"
        yield Diagnostic("malformed", message, help="sort its nodes, as `primcheck fix MODEL -o OUT` does")


def check_unused_function(function: FunctionProto, opset: int) -> Iterator[Diagnostic]:
    """No call gives it attributes or types, but its nodes must have as many inputs and outputs as they take."""
    for node in function.node if opset <= (newest_opset("") or 0) else ():
        if not node.domain and (schema := find_schema("", node.op_type, opset)):
            kinds = {each.name: each.type for each in node.attribute}
            misfit = schema.misfit(Form(kinds, tuple(map(bool, node.input)), tuple(map(bool, node.output))))
            if misfit and misfit[0] == "arity":
                message = f"{node.op_type} {misfit[1]}, in the function {function.name}, which nothing calls"
                yield Diagnostic("arity", message, help="remove the function")


def check_shadowing(graph: Graph, outer: Mapping[str, str]) -> Iterator[Diagnostic]:
    """A node may not define a name that a graph around it has by then. An input or a weight of a body may."""
    visible = {**outer, **dict.fromkeys([*graph.inputs, *graph.weights], graph.name)}
    for node in graph.nodes:
        action = node.operation.action
        for inner in action.graphs if isinstance(action, Control) and not isinstance(action, Call) else ():
            yield from check_shadowing(inner, visible)
        for name in filter(None, node.outputs):
            if name in outer:
                message = f"{node.operation.name} defines `{name}`, which the outer graph `{outer[name]}` has already"
                yield finding_at(node, "duplicate-value", message)
            visible[name] = graph.name


def verify_attributes(operator: str, attributes: Iterable[AttributeProto]) -> None:
    """Raise CheckError if one is given twice, or holds a value of another type than it says."""
    seen = set()
    for each in attributes:
        if each.name in seen:
            raise make_error("attribute-type", f"{operator} has the attribute `{each.name}` twice")
        seen.add(each.name)
        if _HOLD_VALUES.intersection([field.name for field, _ in each.ListFields()]) - {_VALUE_FIELDS.get(each.type)}:
            message = f"the attribute `{each.name}` of {operator} holds a value of another type than it declares"
            raise make_error("attribute-type", message)


def lacks_element_type(proto: TypeProto) -> bool:
    """A value with no type at all is only undeclared."""
    kind = proto.WhichOneof("value")
    if kind in ("tensor_type", "sparse_tensor_type"):
        code = getattr(proto, kind).elem_type
        return not code or code not in DTYPES
    if kind in ("sequence_type", "optional_type"):
        return lacks_element_type(getattr(proto, kind).elem_type)
    return kind == "map_type" and lacks_element_type(proto.map_type.value_type)


def _misfit_defaults(main: Graph) -> Iterator[Diagnostic]:
    for name, declared in main.inputs.items():
        default = main.weights[name].abstract if name in main.weights else None
        if isinstance(default, AbstractTensor) and not _may_be(declared, default):
            message = f"the input `{name}` is declared {declared}, but its default is {default.dtype}{default.shape}"
            yield Diagnostic("malformed", message, value=name, help="correct the declaration, or remove the input")


def _may_be(declared: Abstract, default: AbstractTensor) -> bool:
    if not isinstance(declared, AbstractTensor):
        return getattr(declared, "dtype", None) is None
    if unknown_dtype is not declared.dtype is not default.dtype:
        return False
    if declared.rank is None:
        return True
    pairs = zip(declared.shape, default.shape, strict=False)
    return declared.rank == default.rank and all(size == given for size, given in pairs if isinstance(size, int))


def _repeated(names: Iterable[T]) -> list[T]:
    return [name for name, count in Counter(names).items() if count > 1]
