"""What a runtime works out on loading. It uses ONNX's own shape inference for that, so this does too.

That inference is stricter than the kernels, and looks into branches that never run.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import onnx
from onnx import AttributeProto, GraphProto, ModelProto, NodeProto, TensorProto, helper

from ....graph import Declared
from ..types import read_declared

_MAX_READ = 1024  # elements of a weight; no shape is computed from more
_ERROR = re.compile(r"\(op_type:(\w+), node name: #(\d+)\): \[ShapeInferenceError\] (?!Inference error)(.*)")
# Words of a message, the departure that it shows, and what to do. Other messages may be ones that a release lacks.
_KNOWN = (
    ("existing shape differ in", "scan-body-of-another-shape", "correct the shapes that the body's inputs declare"),
    ("ParseData type mismatch", "int32-axes", "store the constant as int64"),
    ("'pads' input must be a 1D", "pads-as-a-row", "store `pads` as a vector"),
    ("'shape' input must be 1D", "old-scalar-shape", "store the shape as a vector"),
    ("shape input must be 1D", "shape-that-is-no-vector", "flatten the shape to a vector"),
    ("Indices tensor must have rank", "one-hot-of-a-scalar", "unsqueeze the index, and squeeze the result"),
    ("'Range' op should be scalars", "constant-vector-bounds", "store the bounds as scalars"),
    ("input must be a scalar", "length-as-a-vector", "store it as a scalar"),
    ("Can't merge shape info", "old-if-shapes", "export with opset 11 or a newer one"),
    ("Incompatible dimensions", "clash-on-loading", "mend or remove the node, even if it never runs"),
)


class Objection(NamedTuple):
    node: NodeProto
    message: str
    departure: str | None
    advice: str | None


def objections(model: ModelProto) -> Iterator[Objection]:
    """Declarations are left out, since the runtime only warns of those that it cannot merge."""
    copy, nodes = _without_weights(model), []
    for graph in _graphs(copy.graph):
        del graph.value_info[:]
        for output in graph.output:
            output.ClearField("type")
        for node in graph.node:
            nodes.append(helper.make_node(node.op_type, [], node.output, node.name))
            node.name = f"#{len(nodes) - 1}"
    try:
        onnx.shape_inference.infer_shapes(copy, strict_mode=True)
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError, ValueError) as error:
        # What follows the first error may come from the types that it left unknown.
        if (found := _ERROR.search(str(error))) and "external" not in found[3]:
            known = (each for each in _KNOWN if each[0] in found[3])
            yield Objection(nodes[int(found[2])], found[3].strip(), *next(known, ("", None, None))[1:])


def believed_types(model: ModelProto) -> tuple[dict[str, Declared], bool]:
    """Of the main graph's values, from the declarations and what follows from them; and whether those agree."""
    copy = _without_weights(model)
    try:
        graph, agree = onnx.shape_inference.infer_shapes(copy, strict_mode=True).graph, True
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError, ValueError):
        graph, agree = copy.graph, False
    return {each.name: read_declared(each.type) for each in graph.value_info}, agree


def _without_weights(model: ModelProto) -> ModelProto:
    """A copy in which each weight that loading does not read is an input."""
    graph = model.graph
    inputs, overridable = list(graph.input), {each.name for each in graph.input if model.ir_version >= 4}
    declared, kept = {each.name for each in inputs}, []
    for weight in graph.initializer:
        is_read = prod(weight.dims) <= _MAX_READ and weight.data_location != TensorProto.EXTERNAL
        if is_read and weight.name not in overridable:
            kept.append(weight)
        elif weight.name not in declared:
            inputs.append(helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims))
    light = helper.make_graph(graph.node, graph.name, inputs, graph.output, kept, value_info=graph.value_info)
    return helper.make_model(
        light, opset_imports=model.opset_import, functions=model.functions, ir_version=max(model.ir_version, 4)
    )


def _graphs(graph: GraphProto) -> Iterator[GraphProto]:
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.type == AttributeProto.GRAPH:
                yield from _graphs(attribute.g)
