"""A test case, and small questions about ONNX nodes."""

import functools

import attrs
import numpy as np
import onnx
from onnx import helper, numpy_helper


def subgraphs(node):
    return [each.g for each in node.attribute if each.HasField("g")]


def reads(node):
    """The names that a node reads, in its graphs too."""
    inner = [name for graph in subgraphs(node) for each in graph.node for name in reads(each)]
    return [name for name in (*node.input, *inner) if name]


def walk(nodes):
    for node in nodes:
        yield node
        for graph in subgraphs(node):
            yield from walk(graph.node)


def attributes_of(node):
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def declared(name, dtype, dims=None):
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), dims)


def declared_as(name, value, *, fixed=False):
    """An input that takes `value`, and unless `fixed` any other of its rank. Sequences that start empty hold floats."""
    if not isinstance(value, list):
        return declared(name, value.dtype, value.shape if fixed else [None] * value.ndim)
    dtype = value[0].dtype if value else np.dtype("float32")
    return helper.make_tensor_sequence_value_info(name, helper.np_dtype_to_tensor_dtype(dtype), None)


def model_of(nodes, inputs, constants, opset):
    """A model whose outputs are all the values of its nodes."""
    wanted = {name for node in nodes for name in reads(node)}
    weights = [numpy_helper.from_array(array, name) for name, array in constants.items() if name in wanted]
    outputs = [onnx.ValueInfoProto(name=name) for node in nodes for name in node.output if name]
    graph = helper.make_graph(nodes, "case", inputs, outputs, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


@functools.lru_cache(4096)
def data(dtype, shape, seed):
    """Small numbers, whose sums and products are exact in any order."""
    numbers = np.random.default_rng(seed).integers(-3, 5, shape)
    kind = np.dtype(dtype).kind
    array = np.asarray(numbers / 2 if kind == "f" else numbers > 0 if kind == "b" else numbers % 3).astype(dtype)
    array.flags.writeable = False  # it is shared
    return array


@attrs.frozen
class Case:
    opset: int
    inputs: dict  # name: (dtype, dims), where a dim is an int or a size's name
    constants: dict
    nodes: list
    sizes: list  # those to run it at

    def model(self):
        inputs = [declared(name, *kind) for name, kind in self.inputs.items()]
        return model_of(self.nodes, inputs, self.constants, self.opset)

    def keeping(self, nodes):
        return attrs.evolve(self, nodes=list(nodes))

    def feeds(self, sizes):
        return {
            name: data(dtype, tuple(sizes.get(dim, dim) for dim in dims), tuple(name.encode()))
            for name, (dtype, dims) in self.inputs.items()
        }
