"""Turns a finished draft into a model."""

from __future__ import annotations

from onnx import ModelProto, helper

from ..formats.onnx.tensors import from_array
from .draft import Draft
from .protos import copy_of, graphs_in, needed_names, remove_named


def assemble(draft: Draft) -> ModelProto:
    """The original with the draft's nodes. What only the old constants needed goes; nothing else does."""
    before = draft.original.model.graph
    model = copy_of(draft.original.model)
    graph = model.graph
    was_needed = needed_names((info.name for info in before.output), reversed(before.node))
    idle = [node for node in before.node if was_needed.isdisjoint(node.output)]
    kept = {*(info.name for info in before.output), *(name for node in idle for name in node.output)}
    needed = needed_names(kept, reversed(draft.protos))
    del graph.node[:]
    graph.node.extend(node for node in draft.protos if not needed.isdisjoint(node.output))
    # From IR version 4 on, an initializer that is listed as an input is a part of the interface.
    unused = was_needed - needed - set(draft.original.graph.inputs)
    for items in (graph.initializer, graph.input, graph.value_info):
        remove_named(items, unused)
    for name, array in draft.arrays.items():
        if name in needed:
            graph.initializer.append(tensor := from_array(array, name))
            if model.ir_version < 4:
                graph.input.append(helper.make_tensor_value_info(name, tensor.data_type, array.shape))
    return model


def forget_declared_sizes(model: ModelProto) -> None:
    """They are those of the export. A runtime would trust them, so only what inference shows may come back."""
    for number, graph in enumerate(graphs_in(model.graph)):
        for info in (*(graph.input if number else ()), *graph.output, *graph.value_info):
            kind = info.type.sequence_type.elem_type if info.type.HasField("sequence_type") else info.type
            for dim in kind.tensor_type.shape.dim:
                dim.ClearField("value")
