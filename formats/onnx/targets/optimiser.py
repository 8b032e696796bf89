"""What a runtime's optimiser may do to a graph, before it looks for kernels and plans its memory."""

from __future__ import annotations

from collections.abc import Sequence

from ....graph import Graph, Node, Weight
from ....graph.inference.scope import Scope

# No fusion is made of these alone.
_NEVER_FUSED = frozenset({
    "Abs", "Add", "Ceil", "Concat", "Cos", "Exp", "Flatten", "Floor", "Gather", "Log", "Max", "Min", "Mul", "Neg",
    "Pad", "ReduceMax", "ReduceMean", "ReduceSum", "Relu", "Reshape", "Sign", "Sin", "Slice", "Softmax", "Sub", "Tanh",
    "Tile",
})  # fmt: skip


def is_left_alone(nodes: Sequence[Node], scope: Scope) -> bool:
    """Whether the optimiser has nothing to fuse, fold, merge or drop."""
    graph, values = scope.graph, scope.values
    constants = {"", *graph.weights, *(node.value for node in nodes if isinstance(node.operation.action, Weight))}
    computing = [node for node in nodes if node.value not in constants]
    needed = {*graph.outputs, *(name for node in computing for name in node.inputs)}
    computations = {
        (node.operation, *(values[name] if name in constants else name for name in node.inputs)) for node in computing
    }
    return len(computations) == len(computing) and all(
        node.operation.name in _NEVER_FUSED
        and node.value in needed
        and not constants.issuperset(node.inputs)
        and not may_be_removed(node, graph)
        and not (node.operation.name == "Slice" and values[node.value] == values[node.inputs[0]])
        for node in computing
    )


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
