"""Makes a failing case as small as it can be while it shows the same kind of fault."""

import math

import attrs
import onnx

from .models import reads, subgraphs
from .oracle import Oracle

_LONGEST_SHOWN = 12  # elements of a constant


def shrink(case, fault, runtime):
    """The smaller case, and its fault."""
    case = attrs.evolve(case, sizes=[fault.sizes] if fault.sizes else case.sizes)
    while True:
        for smaller in _smaller(case):
            again = [each for each in Oracle(smaller, runtime).faults() if each.kind == fault.kind]
            if again:
                case, fault = smaller, again[0]
                break
        else:
            return case, fault


def _smaller(case):
    nodes = case.nodes
    wanted = {name for node in nodes for name in reads(node)}
    if not wanted.issuperset(case.inputs):
        yield attrs.evolve(case, inputs={name: kind for name, kind in case.inputs.items() if name in wanted})
    for node in nodes:
        if len(needed := _needed(nodes, node.output)) < len(nodes):
            yield case.keeping(needed)
    for node in reversed(nodes):
        others = [each for each in nodes if each is not node]
        if others and wanted.isdisjoint(node.output):
            yield case.keeping(others)
        elif others and len(node.output) == 1:
            for source in filter(None, node.input[:2]):
                yield case.keeping(_rewired(each, node.output[0], source) for each in others)
    for index, node in enumerate(nodes):
        if (tidied := _without_unused_inner_nodes(node)) != node:
            yield case.keeping([*nodes[:index], tidied, *nodes[index + 1 :]])


def _needed(nodes, names):
    wanted, needed = set(names), []
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.output):
            needed.append(node)
            wanted.update(reads(node))
    return needed[::-1]


def _copy(node):
    return onnx.NodeProto.FromString(node.SerializeToString())


def _rewired(node, old, new):
    copy = _copy(node)
    copy.input[:] = [new if name == old else name for name in node.input]
    for graph in subgraphs(copy):
        _replace_nodes(graph, [_rewired(each, old, new) for each in graph.node])
    return copy


def _without_unused_inner_nodes(node):
    copy = _copy(node)
    for graph in subgraphs(copy):
        needed = _needed(graph.node, [each.name for each in graph.output])
        _replace_nodes(graph, [_without_unused_inner_nodes(each) for each in needed])
    return copy


def _replace_nodes(graph, nodes):
    del graph.node[:]
    graph.node.extend(nodes)


def as_text(case):
    """The case in ONNX's text syntax, with its last value as the only output."""
    model = case.model()
    del model.graph.output[:-1]
    for weight in model.graph.initializer:
        if math.prod(weight.dims) > _LONGEST_SHOWN:
            weight.ClearField("raw_data")
    for node in model.graph.node:
        node.ClearField("name")
    return f"opset {case.opset}: {onnx.printer.to_text(model.graph)}"
