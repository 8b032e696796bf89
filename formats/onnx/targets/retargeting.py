"""Turns a check by the specification into one by a runtime."""

from __future__ import annotations

import attrs

from ....graph import Graph, Node, Operation, Weight
from ....graph.inference.setting import Setting
from ..reader import read_model
from ..source import OnnxGraph, OnnxOperation
from .departures import TOLERANCES
from .feeding import Feeding
from .model_checks import check_model, check_versions
from .node_checks import NodeChecks
from .runtime import Runtime


def retargeted(setting: Setting, runtime: Runtime) -> Setting:
    """The same inputs and sizes, for a graph whose nodes do and need what they do and need in `runtime`."""
    graph = setting.graph
    assert isinstance(graph, OnnxGraph)
    copy = read_model(graph.model, graph.external)  # its nodes may be changed, which the caller's may not
    assert isinstance(copy, OnnxGraph)
    findings = [*copy.findings, *check_model(runtime, copy)]
    # What a runtime that refuses the model's versions would do with its nodes is not known.
    if not any(check_versions(runtime, graph.model)):
        _adapt(copy, runtime)
    feeding = [Feeding(runtime, name, graph.inputs[name]) for name in setting.inputs]
    changed = attrs.evolve(graph, nodes=[*feeding, *copy.nodes], findings=findings, target=str(runtime))
    return attrs.evolve(setting, graph=changed)


def _adapt(main: Graph, runtime: Runtime) -> None:
    adapted: dict[tuple[Operation, bool], Operation] = {}
    for graph in list(main.walk()):
        for node in graph.nodes:
            if isinstance(operation := node.operation, OnnxOperation):
                key = operation, may_be_removed(node, graph)
                node.operation = adapted.get(key) or adapted.setdefault(key, _in_runtime(runtime, *key))


def _in_runtime(runtime: Runtime, operation: OnnxOperation, is_removable: bool) -> OnnxOperation:
    for departure, change in TOLERANCES.get(operation.full_name, ()) if operation.node else ():
        if runtime.departs(departure):
            operation = change(operation)
    return attrs.evolve(operation, runtime_checks=NodeChecks(runtime, operation, is_removable))


def may_be_removed(node: Node, graph: Graph) -> bool:
    """Whether the runtime's optimiser may take the node out, as one that changes nothing."""
    name = node.operation.name
    if name in ("Dropout", "Expand"):
        return node.outputs[0] not in graph.outputs if node.outputs else False
    if name not in ("Add", "Sub", "Mul", "Div") or not set(node.outputs).isdisjoint(graph.outputs):
        return False
    neutral = (0,) if name in ("Add", "Sub") else (1,)
    return any(_elements_of(operand, graph) == neutral for operand in node.inputs)


def _elements_of(name: str, graph: Graph) -> object:
    producer = graph.producers.get(name)
    constant = graph.weights.get(name) or (producer and producer.operation.action)
    return constant.abstract.elements if isinstance(constant, Weight) else None
