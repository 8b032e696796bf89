"""Edits of a model's protobuf that several repairs share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MutableSequence
from typing import Any

from onnx import GraphProto, ModelProto, NodeProto


def copy_of(model: ModelProto) -> ModelProto:
    copy = ModelProto()
    copy.CopyFrom(model)
    return copy


def inner_graphs(node: NodeProto) -> Iterator[GraphProto]:
    for attribute in node.attribute:
        yield from [attribute.g] if attribute.HasField("g") else attribute.graphs


def graphs_in(graph: GraphProto) -> Iterator[GraphProto]:
    """This graph and every graph inside it."""
    yield graph
    for node in graph.node:
        for inner in inner_graphs(node):
            yield from graphs_in(inner)


def reads_of(node: NodeProto) -> Iterator[str]:
    """Its inputs, and every name that its graphs use."""
    yield from node.input
    for inner in inner_graphs(node):
        yield from (name for each in inner.node for name in reads_of(each))
        yield from (output.name for output in inner.output)


def needed_names(outputs: Iterable[str], nodes: Iterable[NodeProto]) -> set[str]:
    """The values that `outputs` rest on, given a graph's nodes from the last to the first."""
    needed = set(filter(None, outputs))
    for node in nodes:
        if not needed.isdisjoint(node.output):
            needed.update(filter(None, (*reads_of(node), *node.output)))
    return needed


def remove_named(items: MutableSequence[Any], names: set[str]) -> None:
    """Delete in place, since a weight that is added again is copied."""
    for index in reversed(range(len(items))):
        if items[index].name in names:
            del items[index]
