"""Makes a failing case as small as it can be while it shows the same kind of fault."""

import itertools

import attrs
import numpy as np

from .inlining import inlined
from .models import called, copy_of, reads, replace_nodes, subgraphs
from .oracle import judge
from .stepping import steps_of


def shrink(case, fault, runtime):
    """The smaller case, and its fault."""
    while True:
        for smaller in itertools.chain(_smaller(case, fault), _with_a_constant(case, runtime)):
            again = [each for each in judge(smaller, runtime, [fault.check])[0] if each.kind == fault.kind]
            if again:
                case, fault = smaller, again[0]
                break
        else:
            return case, fault


def _smaller(case, fault):
    nodes = case.nodes
    if fault.sizes and len(case.sizes) > 1:
        yield attrs.evolve(case, sizes=[fault.sizes])
    wanted = {name for node in nodes for name in reads(node)}
    if not wanted.issuperset(case.inputs) and not wanted.isdisjoint(case.inputs):
        yield attrs.evolve(case, inputs={name: kind for name, kind in case.inputs.items() if name in wanted})
    if called(nodes, case.functions):
        yield case.keeping(inlined(nodes, case.functions))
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
    for name, function in called(nodes, case.functions).items():
        if len(needed := _needed(function.node, function.output)) < len(function.node):
            replace_nodes(tidied := copy_of(function), needed)
            yield attrs.evolve(case, functions=case.functions | {name: tidied})


def _with_a_constant(case, runtime):
    """The case with a value as a constant, which is what the runtime makes of it at the first sizes."""
    nodes = {node.output[0]: node for node in case.nodes if len(node.output) == 1}
    for step in reversed(steps_of(case, case.sizes[0], runtime)):
        name = step.node.output[0]
        if name in nodes and len(case.nodes) > 1 and isinstance(step.theirs[0], np.ndarray):
            others = [node for node in case.nodes if node is not nodes[name]]
            yield attrs.evolve(case, nodes=others, constants=case.constants | {name: step.theirs[0]})


def _needed(nodes, names):
    wanted, needed = set(names), []
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.output):
            needed.append(node)
            wanted.update(reads(node))
    return needed[::-1]


def _rewired(node, old, new):
    copy = copy_of(node)
    copy.input[:] = [new if name == old else name for name in node.input]
    for graph in subgraphs(copy):
        replace_nodes(graph, [_rewired(each, old, new) for each in graph.node])
    return copy


def _without_unused_inner_nodes(node):
    copy = copy_of(node)
    for graph in subgraphs(copy):
        needed = _needed(graph.node, [each.name for each in graph.output])
        replace_nodes(graph, [_without_unused_inner_nodes(each) for each in needed])
    return copy
