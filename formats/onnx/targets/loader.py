"""What a runtime works out on loading. It uses ONNX's own shape inference for that, so this does too.

That inference is stricter than the kernels, and looks into branches that never run.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, MutableSequence
from functools import cached_property
from math import prod
from typing import NamedTuple

import attrs
import onnx
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto, helper, inliner

from ....abstract import AbstractTensor
from ....graph import Declared
from ....graph.inference.analysis import Analysis
from ..source import OnnxOperation
from ..table import MICROSOFT, canonical_domain
from ..types import encode_type, has_element_type, read_declared

_MAX_READ = 1024  # elements of a weight; no shape is computed from more
_WITH_GRAPHS = frozenset({"If", "Loop", "Scan", "SequenceMap"})
_MAKE_SEQUENCES = frozenset({"SequenceConstruct", "SequenceErase", "SequenceInsert", "SequenceMap", "SplitToSequence"})
_READ_SEQUENCES = frozenset({"ConcatFromSequence", "SequenceAt", "SequenceMap"})
# Until these opsets, the runtime infers no shape for them, where ONNX does by way of their function bodies.
_INFERRED_FROM = {"GreaterOrEqual": 16, "LessOrEqual": 16}
_ONNX_ERRORS = onnx.shape_inference.InferenceError, onnx.checker.ValidationError, ValueError
_ERROR = re.compile(r"\(op_type:\w+, node name: #(\d+)\): \[ShapeInferenceError\] (?!Inference error)(.*)")
_EVEN_IF_DEAD = "mend or remove the node, even if it never runs"
# Words of a message, the departure that it shows, and what to do. Other messages may be ones that a release lacks.
_KNOWN = (
    ("existing shape differ in", "scan-body-of-another-shape", "correct the shapes that the body's inputs declare"),
    ("ParseData type mismatch", "int32-axes", "store the constant as int64"),
    ("'pads' input must be a 1D", "pads-as-a-row", "store `pads` as a vector"),
    ("'shape' input must be 1D", "old-scalar-shape", "store the shape as a vector"),
    ("shape input must be 1D", "shape-that-is-no-vector", "flatten the shape to a vector"),
    ("Indices tensor must have rank", "one-hot-of-a-scalar", "give the scalar an axis, with an Unsqueeze"),
    ("Input tensor must have rank 1 or 2", "ngrams-of-a-scalar", "give the scalar an axis, with an Unsqueeze"),
    ("either [C] or [1,C]", "strings-in-open-rows", "fix the first size at 1, or pass a vector"),
    ("'Range' op should be scalars", "constant-vector-bounds", "store the bounds as scalars"),
    ("input must be a scalar", "length-as-a-vector", "store it as a scalar"),
    ("Can't merge shape info", "old-if-shapes", "export with opset 11 or a newer one"),
    ("for attribute 'axis'", "clash-on-loading", "give an axis within the rank, counted from the front"),
    ("Number of elements of input 'scales'", "clash-on-loading", "give one scale for each axis"),
    ("must be non-negative for OneHot", "old-negative-index", "export with opset 11 or a newer one"),
    ("Incompatible dimensions", "clash-on-loading", _EVEN_IF_DEAD),
    ("must be 1 instead of", "clash-on-loading", _EVEN_IF_DEAD),
)
# Words of those that no release gives: it can read data files, and its STFT takes what exporters write.
_NOT_SHARED = "external", "(signal) must have rank 3"


class Objection(NamedTuple):
    node: NodeProto
    message: str
    departure: str | None  # None if it is not sure that the runtime objects
    advice: str | None
    mistaken: str | None = None  # a result whose shape the runtime gets wrong, though it may load the model


@attrs.frozen(slots=False)
class Beliefs:
    """What the runtime has inferred of a model to which it has no objection."""

    graph: GraphProto

    def type_of(self, name: str) -> Declared:
        return read_declared(self._types.get(name, TypeProto()))

    @cached_property
    def _types(self) -> dict[str, TypeProto]:
        graphs = [self.graph, *(graph for node in _nodes_in(self.graph.node) for graph in _graphs_of(node))]
        return {each.name: each.type for graph in graphs for each in (*graph.value_info, *graph.output)}


def infer_on_loading(
    model: ModelProto, vendor_results: Mapping[str, TypeProto], *, knows_items: bool
) -> Objection | Beliefs:
    """Declarations are left out, since the runtime only warns of those that it cannot merge.

    ONNX has no inference for vendors' operators, so their results are given. The runtime may know less of those.
    It knows the shape of a sequence's items only where that is declared, and ONNX infers it if `knows_items`.
    """
    opset = max((each.version for each in model.opset_import if not canonical_domain(each.domain)), default=0)
    shapeless = {name for name, first in _INFERRED_FROM.items() if opset < first}
    copy, preparation = _without_weights(model), _Preparation(vendor_results, knows_items, shapeless)
    preparation.prepare(copy.graph, {})
    for function in copy.functions:
        preparation.prepare_inside(function.node, {})
    try:
        inferred = onnx.shape_inference.infer_shapes(copy, strict_mode=True).graph
    except _ONNX_ERRORS:
        return _first_objection(copy, is_sure=not vendor_results) or Beliefs(copy.graph)
    for node in _nodes_in(inferred.node) if preparation.has_scan else ():
        for output in _graphs_of(node)[0].output if node.op_type == "Scan" else ():
            if output.name not in preparation.shaped and not output.type.tensor_type.HasField("shape"):
                message = f"it must know the rank of `{output.name}`, which the body does not declare"
                return Objection(node, message, None, "declare its shape")
    return Beliefs(inferred)


def _first_objection(copy: ModelProto, *, is_sure: bool) -> Objection | None:
    """A message tells its node only by name, so the nodes are numbered, and inference is run again."""
    nodes = _nodes_of(copy)
    names = [node.name for node in nodes]
    for number, node in enumerate(nodes):
        node.name = f"#{number}"
    try:
        onnx.shape_inference.infer_shapes(copy, strict_mode=True)
    except _ONNX_ERRORS as error:
        # What follows the first error may come from the types that it left unknown.
        if (found := _ERROR.search(str(error))) and not any(words in found[2] for words in _NOT_SHARED):
            _, departure, advice = next((each for each in _KNOWN if each[0] in found[2]), ("", None, None))
            node = nodes[int(found[1])]
            node.name = names[int(found[1])]
            return Objection(node, found[2].strip(), departure if is_sure else None, advice)
    return None


@attrs.define
class _Preparation:
    """Turns a copy of a model into what the runtime's inference sees."""

    vendor_results: Mapping[str, TypeProto]
    knows_items: bool
    shapeless: set[str]  # the operators for whose results the runtime infers only a dtype
    shaped: set[str] = attrs.Factory(set)  # the outputs that declared a shape
    sequences: set[str] = attrs.Factory(set)
    has_scan: bool = False

    def prepare(self, graph: GraphProto, outer: Mapping[str, TensorProto]) -> None:
        """ONNX's inference reads no constant of an outer graph, and the runtime does, so each graph gets copies."""
        del graph.value_info[:]
        for index, node in reversed(list(enumerate(graph.node))) if self.vendor_results else ():
            if node.domain and (given := [name for name in node.output if name in self.vendor_results]):
                graph.value_info.extend(helper.make_value_info(name, self.vendor_results[name]) for name in given)
                del graph.node[index]
        for output in graph.output:
            if output.type.tensor_type.HasField("shape"):
                self.shaped.add(output.name)
            output.ClearField("type")
        own = {each.name for each in graph.input} | {each.name for each in graph.initializer}
        constants = {name: tensor for name, tensor in outer.items() if name not in own}
        for name in sorted(constants.keys() & {name for node in graph.node for name in node.input}) if outer else ():
            graph.initializer.append(constants[name])
            graph.initializer[-1].name = name
        self.prepare_inside(graph.node, constants | {each.name: each for each in graph.initializer})

    def prepare_inside(self, nodes: MutableSequence[NodeProto], constants: dict[str, TensorProto]) -> None:
        operators = {node.op_type for node in nodes}
        if not self.knows_items and not _READ_SEQUENCES.isdisjoint(operators):
            self._hide_shapes_of_items(nodes)
        if not self.shapeless.isdisjoint(operators):
            self._hide_shapes_of_results(nodes)
        if _WITH_GRAPHS.isdisjoint(operators):
            return
        for node in nodes:
            self.has_scan |= node.op_type == "Scan"
            for each in node.attribute if node.op_type == "Constant" else ():
                if each.HasField("t") and _is_read(each.t):
                    constants[node.output[0]] = each.t
            for graph in _graphs_of(node):
                self.prepare(graph, constants)

    def _hide_shapes_of_results(self, nodes: MutableSequence[NodeProto]) -> None:
        """Each is reshaped to a shape of unknown length, which leaves ONNX only its dtype."""
        for index, node in reversed(list(enumerate(nodes))):
            if node.op_type in self.shapeless and not canonical_domain(node.domain) and node.output:
                name = node.output[0]
                shaped, sizes, some = (f"{name} ({role})" for role in ("shaped", "sizes", "some sizes"))
                node.output[0] = shaped
                nodes.insert(index + 1, helper.make_node("Reshape", [shaped, some], [name]))
                nodes.insert(index + 1, helper.make_node("Unique", [sizes], [some]))
                nodes.insert(index + 1, helper.make_node("Shape", [shaped], [sizes]))

    def _hide_shapes_of_items(self, nodes: MutableSequence[NodeProto]) -> None:
        """Each sequence that is read gets an item of another rank, which leaves ONNX only their dtype."""
        self.sequences.update(name for node in nodes if node.op_type in _MAKE_SEQUENCES for name in node.output)
        for index, node in reversed(list(enumerate(nodes))):
            for position, name in enumerate(node.input if node.op_type in _READ_SEQUENCES else ()):
                if position == 0 or name in self.sequences:
                    stacked, mixed = (f"{node.output[0]} ({role} {position})" for role in ("stacked", "mixed"))
                    node.input[position] = mixed
                    nodes.insert(index, helper.make_node("SequenceInsert", [name, stacked], [mixed]))
                    nodes.insert(index, helper.make_node("ConcatFromSequence", [name], [stacked], axis=0, new_axis=1))


def vendor_results(analysis: Analysis) -> dict[str, TypeProto]:
    """Without the sizes that only this check knows, because the caller gave them."""
    setting, results = analysis.setting, {}
    as_declared = not setting.fixed and setting.inputs.keys() <= set(setting.flags.values())
    for scope in (*analysis.scopes(), *analysis.log.dead):
        for node in scope.graph.nodes:
            is_vendors = isinstance(node.operation, OnnxOperation) and node.operation.domain.startswith(MICROSOFT)
            for name in node.outputs if is_vendors else ():
                if isinstance(x := scope.values[name], AbstractTensor) and has_element_type(x):
                    dims = (
                        [dim if isinstance(dim, int) and as_declared else None for dim in x.shape] if x.rank else None
                    )
                    results[name] = TypeProto.FromString(encode_type(AbstractTensor(dims, x.dtype)))
    return results


def inlined(model: ModelProto) -> ModelProto:
    """A copy without large weights, in which the calls of functions are replaced by their bodies."""
    copy = _without_weights(model)
    defaults = {(each.domain, each.name, each.overload): each.attribute_proto for each in copy.functions}
    for node in _nodes_of(copy) if defaults else ():  # the inliner does not fill those in
        given = {each.name for each in node.attribute}
        listed = defaults.get((node.domain, node.op_type, node.overload), ())
        node.attribute.extend(each for each in listed if each.name not in given)
    return inliner.inline_local_functions(copy)


def believed_types(model: ModelProto) -> tuple[dict[str, Declared], bool]:
    """Of the main graph's values, from the declarations and what follows from them; and whether those agree."""
    copy = _without_weights(model)
    try:
        graph, agree = onnx.shape_inference.infer_shapes(copy, strict_mode=True).graph, True
    except _ONNX_ERRORS:
        graph, agree = copy.graph, False
    return {each.name: read_declared(each.type) for each in graph.value_info}, agree


def _without_weights(model: ModelProto) -> ModelProto:
    """A copy in which each weight that loading does not read is an input."""
    graph = model.graph
    inputs, overridable = list(graph.input), {each.name for each in graph.input if model.ir_version >= 4}
    declared, kept = {each.name for each in inputs}, []
    for weight in graph.initializer:
        if _is_read(weight) and weight.name not in overridable:
            kept.append(weight)
        elif weight.name not in declared:
            inputs.append(helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims))
    light = helper.make_graph(graph.node, graph.name, inputs, graph.output, kept, value_info=graph.value_info)
    return helper.make_model(
        light, opset_imports=model.opset_import, functions=model.functions, ir_version=max(model.ir_version, 4)
    )


def _is_read(weight: TensorProto) -> bool:
    return prod(weight.dims) <= _MAX_READ and weight.data_location != TensorProto.EXTERNAL


def _graphs_of(node: NodeProto) -> list[GraphProto]:
    return [each.g for each in node.attribute if each.HasField("g")] if node.op_type in _WITH_GRAPHS else []


def _nodes_of(model: ModelProto) -> list[NodeProto]:
    return list(_nodes_in([*model.graph.node, *(node for function in model.functions for node in function.node)]))


def _nodes_in(nodes: Iterable[NodeProto]) -> Iterator[NodeProto]:
    for node in nodes:
        yield node
        for graph in _graphs_of(node):
            yield from _nodes_in(graph.node)
