"""A test case, and small questions about ONNX nodes."""

import functools
import math
import re

import attrs
import numpy as np
import onnx
from onnx import helper, numpy_helper

VENDOR, ML, LOCAL = "com.microsoft", "ai.onnx.ml", "local"  # domains
RANDOM = ("RandomUniform", "RandomUniformLike", "RandomNormal", "RandomNormalLike", "Bernoulli", "Multinomial")
_LONGEST_SHOWN = 12  # elements of a constant


def subgraphs(node):
    return [each.g for each in node.attribute if each.HasField("g")]


def reads(node):
    """The names that a node reads, in its graphs too."""
    inner = [name for graph in subgraphs(node) for each in graph.node for name in reads(each)]
    return [name for name in (*node.input, *inner) if name]


def copy_of(proto):
    return type(proto).FromString(proto.SerializeToString())


def replace_nodes(graph, nodes):
    del graph.node[:]
    graph.node.extend(nodes)


def graph_of(nodes, name, inputs, outputs):
    """A graph whose outputs are given by name alone."""
    return helper.make_graph(nodes, name, inputs, [onnx.ValueInfoProto(name=each) for each in outputs])


def opsets(version):
    return [helper.make_opsetid("", version), *(helper.make_opsetid(domain, 1) for domain in (VENDOR, ML, LOCAL))]


def called(nodes, functions):
    """The functions that the nodes call, each after those that it calls itself."""
    found = {}
    for node in walk(nodes):
        if node.domain == LOCAL and node.op_type not in found:
            function = functions[node.op_type]
            found |= called(function.node, functions) | {function.name: function}
    return found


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


def model_of(nodes, inputs, constants, opset, functions):
    """A model whose outputs are all the values of its nodes."""
    wanted = {name for node in nodes for name in reads(node)}
    weights = [numpy_helper.from_array(array, name) for name, array in constants.items() if name in wanted]
    outputs = [onnx.ValueInfoProto(name=name) for node in nodes for name in node.output if name]
    graph = helper.make_graph(nodes, "case", inputs, outputs, weights)
    needed = called(nodes, functions).values()
    return helper.make_model(graph, opset_imports=opsets(opset), functions=needed, ir_version=10)


@functools.lru_cache(4096)
def data(dtype, shape, seed, *, is_wide=False):
    """Small numbers, whose sums and products are exact in any order. Integers are 0 to 2, unless `is_wide`."""
    numbers = np.random.default_rng(seed).integers(-3, 5, shape)
    kind = np.dtype(dtype).kind
    integers = numbers if is_wide else numbers % 3
    array = np.asarray(numbers / 2 if kind == "f" else numbers > 0 if kind == "b" else integers).astype(dtype)
    array.flags.writeable = False  # it is shared
    return array


def _is_literal(array):
    return 0 < array.size <= _LONGEST_SHOWN and array.ndim <= 2 and array.dtype in ("int64", "float32", "bool")


@attrs.frozen
class Case:
    seed: int  # for the choices that the checks make
    opset: int
    inputs: dict  # name: (dtype, dims), where a dim is an int or a size's name
    constants: dict
    functions: dict
    nodes: list
    sizes: list  # those to run it at, with the value of each input that could be a flag; it fits the first

    def model(self):
        inputs = [declared(name, *kind) for name, kind in self.inputs.items()]
        return model_of(self.nodes, inputs, self.constants, self.opset, self.functions)

    def as_text(self):
        """In ONNX's text syntax, with the last value as the only output, and small constants written in place."""
        model = self.model()
        del model.graph.output[:-1]
        literals = {name: str(x.tolist()) for name, x in self.constants.items() if _is_literal(x)}
        for weight in list(model.graph.initializer):
            if weight.name in literals:
                model.graph.initializer.remove(weight)
            elif math.prod(weight.dims) > _LONGEST_SHOWN:
                weight.ClearField("raw_data")
        for node in walk([*model.graph.node, *(node for function in model.functions for node in function.node)]):
            node.ClearField("name")
        graph = re.sub(r"\w+", lambda word: literals.get(word[0], word[0]), onnx.printer.to_text(model.graph))
        return "\n".join([f"opset {self.opset}: {graph}", *map(onnx.printer.to_text, model.functions)])

    def keeping(self, nodes):
        return attrs.evolve(self, nodes=list(nodes))

    def shape_of(self, name, sizes):
        return tuple(sizes.get(dim, dim) for dim in self.inputs[name][1])

    def feed(self, name, sizes):
        dtype, shape = self.inputs[name][0], self.shape_of(name, sizes)
        if name in self.sizes[0]:
            return np.full(shape, sizes.get(name, self.sizes[0][name]), dtype)
        return data(dtype, shape, tuple(name.encode()), is_wide=self.seed % 4 == 0)

    def feeds(self, sizes):
        return {name: self.feed(name, sizes) for name in self.inputs}
