"""Faults of the file that have one certain remedy. Each mend edits the model in place, and yields what it did."""

from __future__ import annotations

import graphlib
from collections.abc import Iterator

from onnx import FunctionProto, GraphProto, ModelProto, NodeProto, TensorProto, helper

from ..abstract import AbstractTensor
from ..formats.onnx.annotation import annotate
from ..formats.onnx.reader import ModelReader
from ..formats.onnx.targets.forms.windows import same_pads
from ..formats.onnx.targets.runtime import Runtime
from ..formats.onnx.tensors import ExternalData
from ..graph.inference.analysis import analyse
from ..primitives.nn.windows import Sliding
from .protos import graphs_in, inner_graphs, reads_of, remove_named
from .step import Edit

# The IR version that brought each dtype, from the first that is not in version 4.
_DTYPE_VERSIONS = {"FLOAT8E4M3FN": 9, "UINT4": 10, "FLOAT4E2M1": 11, "FLOAT8E8M0": 12, "UINT2": 13}
_DTYPE_FIELDS = frozenset({"data_type", "elem_type"})
_FIELD_VERSIONS = {
    "sparse_initializer": 6,
    "training_info": 7,
    "functions": 8,
    "optional_type": 8,
    "sparse_tensor_type": 8,
    "attribute_proto": 9,
    "overload": 10,
    "configuration": 11,
    "device_configurations": 11,
}


def _bodies(model: ModelProto) -> Iterator[GraphProto | FunctionProto]:
    yield from graphs_in(model.graph)
    for function in model.functions:
        yield function
        yield from (graph for node in function.node for inner in inner_graphs(node) for graph in graphs_in(inner))


def sort_nodes(model: ModelProto) -> Iterator[Edit]:
    for body in _bodies(model):
        source = {name: index for index, node in enumerate(body.node) for name in node.output if name}
        needs = {
            index: {source[name] for name in reads_of(node) if name in source} for index, node in enumerate(body.node)
        }
        if all(need < index for index, each in needs.items() for need in each):
            continue
        try:
            nodes = [body.node[index] for index in graphlib.TopologicalSorter(needs).static_order()]
        except graphlib.CycleError:  # the check reports it
            continue
        del body.node[:]
        body.node.extend(nodes)
        yield Edit(f"the nodes of `{body.name}` are sorted, so that each comes after those that it reads from")


def rename_nodes(model: ModelProto) -> Iterator[Edit]:
    for body in _bodies(model):
        taken, seen = {node.name for node in body.node}, set()
        for node in body.node:
            if (name := node.name) and name in seen:
                node.name = next(new for number in range(1, len(taken) + 2) if (new := f"{name}_{number}") not in taken)
                taken.add(node.name)
                yield Edit(f"renamed from `{name}`, which an earlier node has", node.name, node.op_type)
            seen.add(name)


def lower_ir_version(model: ModelProto, runtime: Runtime) -> Iterator[Edit]:
    if model.ir_version > runtime.newest_ir_version and (needed := _needed_ir_version(model)) < model.ir_version:
        yield Edit(f"IR version {model.ir_version} -> {needed}, which is all that the contents need")
        model.ir_version = needed


def _needed_ir_version(model: ModelProto) -> int:
    """Never below 4, where an initializer may not be left out of the inputs."""
    try:
        versions = [
            4,
            helper.find_min_ir_version_for([each for each in model.opset_import if each.domain in ("", "ai.onnx")]),
        ]
    except ValueError:  # an opset that is newer than the installed onnx
        return int(model.ir_version)
    pending = [model]
    while pending:
        message = pending.pop()
        for field in message.DESCRIPTOR.fields:
            if field.name in _DTYPE_FIELDS and field.message_type is None:
                code = getattr(message, field.name)
                versions += [
                    since for name, since in _DTYPE_VERSIONS.items() if code >= getattr(TensorProto, name, code + 1)
                ]
        for field, value in () if isinstance(message, TensorProto) else message.ListFields():
            versions.append(_FIELD_VERSIONS.get(field.name, 0))
            if field.message_type is not None:
                pending += [value] if hasattr(value, "ListFields") else value
    return max(versions)


def spell_out_padding(model: ModelProto, external: ExternalData, runtime: Runtime) -> Iterator[Edit]:
    """With a stride, SAME padding depends on the input's size, so it stays unless that is fixed."""
    convolutions = (node for graph in graphs_in(model.graph) for node in graph.node if node.op_type == "Conv")
    if not runtime.departs("dilated-same-conv") or not any(map(_has_dilation, convolutions)):
        return
    reader = ModelReader(model, external)
    scopes = list(analyse(reader.read(), read_values=False).scopes())
    for scope in scopes:
        is_inferred_once = sum(other.graph is scope.graph for other in scopes) == 1
        for proto in reader.protos[scope.graph].node if scope.graph in reader.protos and is_inferred_once else ():
            if proto.op_type != "Conv" or not _has_dilation(proto):
                continue
            conv, (x, weight) = (
                scope.graph.producers[proto.output[0]].operation.action,
                map(scope.values.get, proto.input[:2]),
            )
            if (
                isinstance(conv, Sliding)
                and conv.same
                and isinstance(x, AbstractTensor)
                and isinstance(weight, AbstractTensor)
            ):
                pads = [scope.facts.constant(each) for each in same_pads(conv, x, weight)]
                if pads and None not in pads:
                    remove_named(proto.attribute, {"auto_pad", "pads"})
                    proto.attribute.append(helper.make_attribute("pads", pads))
                    yield Edit(f"SAME padding -> pads {pads}", proto.name or proto.output[0], "Conv")


def _has_dilation(node: NodeProto) -> bool:
    return any(each.name == "dilations" and max(each.ints, default=1) > 1 for each in node.attribute)


def redeclare(model: ModelProto, external: ExternalData) -> None:
    """Write the inferred types into the declarations that the model has, and add none."""
    counts = [len(graph.value_info) for graph in graphs_in(model.graph)]
    annotate(model, external)
    for graph, count in zip(graphs_in(model.graph), counts, strict=True):
        del graph.value_info[count:]
