"""Renames values, and puts each function's body in the place of its call. This does not use primcheck's reader."""

import itertools

from onnx import helper

from .models import LOCAL, copy_of, replace_nodes, subgraphs, walk

_MARK = "__"  # what follows it tells the copies of one value apart


def original(name):
    """The name of which this one is a copy."""
    return name.partition(_MARK)[0]


def copy_names(nodes, label):
    """A new name for each value that the nodes define, in their graphs too."""
    defined = [name for node in walk(nodes) for name in node.output]
    defined += [each.name for node in walk(nodes) for graph in subgraphs(node) for each in graph.input]
    return {name: f"{name}{_MARK}{label}" for name in defined if name}


def renamed(node, names):
    copy = copy_of(node)
    for inner in walk([copy]):
        inner.name = names.get(inner.name, inner.name)
        inner.input[:] = [names.get(name, name) for name in inner.input]
        inner.output[:] = [names.get(name, name) for name in inner.output]
        for graph in subgraphs(inner):
            for declaration in (*graph.input, *graph.output):
                declaration.name = names.get(declaration.name, declaration.name)
    return copy


def inlined(nodes, functions):
    flat = []
    for node in nodes:
        if node.domain == LOCAL:
            flat += inlined(body_of(node, functions[node.op_type]), functions)
        elif any(inner.domain == LOCAL for inner in walk([node])):
            flat.append(copy := copy_of(node))
            for graph in subgraphs(copy):
                replace_nodes(graph, inlined(list(graph.node), functions))
        else:
            flat.append(node)
    return flat


def body_of(call, function):
    """The nodes that one call stands for."""
    names = copy_names(function.node, call.output[0])
    names |= dict(itertools.zip_longest(function.input, call.input[: len(function.input)], fillvalue=""))
    arguments = {each.name: each for each in (*function.attribute_proto, *call.attribute)}
    body = [renamed(node, names) for node in function.node]
    for node in walk(body):
        _bind_attributes(node, arguments)
    results = zip(function.output, call.output, strict=False)
    return body + [helper.make_node("Identity", [names[inner]], [outer], outer) for inner, outer in results]


def _bind_attributes(node, arguments):
    for attribute in [each for each in node.attribute if each.ref_attr_name]:
        name, argument = attribute.name, arguments.get(attribute.ref_attr_name)
        if argument is None:
            node.attribute.remove(attribute)
        else:
            attribute.CopyFrom(argument)
            attribute.name = name
