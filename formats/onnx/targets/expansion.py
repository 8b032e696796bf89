"""The nodes that a standard operator's function body is made of. A runtime uses them where it has no kernel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import onnx
from onnx import FunctionProto, ModelProto, NodeProto, TypeProto, helper

from ....abstract import Abstract
from ....graph.inference.analysis import analyse
from ..reader import read_model
from ..schemas import find_schema
from ..source import OnnxOperation
from ..types import encode_type

_DOMAIN = "expanded"  # a function in the operator's own domain would be taken for the operator

Step: TypeAlias = tuple[OnnxOperation, list[Abstract | None], list[Abstract | None]]  # with its inputs and outputs


def expanded(operation: OnnxOperation, inputs: Sequence[Abstract | None]) -> list[Step] | None:
    """None if the operator has no body for this opset and these inputs."""
    schema = find_schema(operation.domain, operation.name, operation.opset)
    if schema is None:
        return None
    node = _node_of(operation)
    types = [b"" if value is None else encode_type(value) for value in inputs]
    try:
        body = _body(schema.raw, operation.opset, node, types)
    except ValueError:  # an input is unknown, or of the wrong kind, which is for the node's own rule to report
        return []
    if body is None:
        return None
    given = {name: value for name, value in zip(node.input, inputs, strict=True) if value is not None}
    analysis = analyse(read_model(_calling(body, node, types, operation)), given)
    return [
        (each.operation, scope.inputs_of(each), [scope.values[name] for name in each.outputs])
        for scope in analysis.scopes()
        for each in scope.graph.nodes
        # A node of another domain is one from the node's own graphs, and is judged where it stands.
        if isinstance(each.operation, OnnxOperation) and each.operation.domain in ("", operation.domain)
    ]


def _node_of(operation: OnnxOperation) -> NodeProto:
    inputs = [name and f"input_{position}" for position, name in enumerate(operation.proto.input)]
    outputs = [name and f"output_{position}" for position, name in enumerate(operation.proto.output)]
    node = helper.make_node(operation.name, inputs, outputs, domain=operation.domain)
    for name, attribute in operation.attributes.items():
        node.attribute.append(attribute)
        node.attribute[-1].name = name  # in a function, the caller has it under another
    return node


def _body(schema: Any, opset: int, node: NodeProto, types: list[bytes]) -> FunctionProto | None:
    """The newest that is not for a later opset. The stubs of `OpSchema` lack these methods."""
    if fitting := [each for each in schema.context_dependent_function_opset_versions if each <= opset]:
        data = schema.get_context_dependent_function_with_opset_version(max(fitting), node.SerializeToString(), types)
    elif fitting := [each for each in schema.function_opset_versions if each <= opset]:
        data = schema.get_function_with_opset_version(max(fitting))
        if any(_has_changed(step, max(fitting), opset) for step in FunctionProto.FromString(data).node):
            return None
    else:
        return None
    body = FunctionProto.FromString(data)
    body.attribute_proto.extend(each.default_value for each in schema.attributes.values() if each.default_value.name)
    return body if body.node else None


def _has_changed(step: NodeProto, written_for: int, opset: int) -> bool:
    """A body that is not made for the node is used only if its operators are the same in the model's opset."""
    then, now = (find_schema(step.domain, step.op_type, each) for each in (written_for, opset))
    return then is not None and now is not None and then.version != now.version


def _calling(body: FunctionProto, node: NodeProto, types: list[bytes], operation: OnnxOperation) -> ModelProto:
    """A model that only calls the body. Its nodes take the opset of the model that they are put in."""
    opsets = {each.domain: each.version for each in body.opset_import} | {operation.domain: operation.opset}
    imports = [helper.make_opsetid(*each) for each in (opsets | {_DOMAIN: 1}).items()]
    body.domain = node.domain = _DOMAIN
    del body.opset_import[:]
    body.opset_import.extend(imports)
    named = [(name, TypeProto.FromString(data)) for name, data in zip(node.input, types, strict=True) if name]
    graph = helper.make_graph([node], operation.name, [helper.make_value_info(*each) for each in named], [])
    return helper.make_model(graph, opset_imports=imports, functions=[body], ir_version=onnx.IR_VERSION)
