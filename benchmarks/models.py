"""The models that the benchmarks build for themselves."""

from __future__ import annotations

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


class Builder:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []
        self.random = np.random.default_rng(0)

    def constant(self, array: Any) -> str:
        self.weights.append(numpy_helper.from_array(np.asarray(array), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def weight(self, *shape: int, scale: float = 0.1) -> str:
        return self.constant(self.random.standard_normal(shape, np.float32) * np.float32(scale))

    def node(self, op: str, *inputs: str, **attributes: Any) -> str:
        name = f"/model/{op}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [f"{name}_output"], name, **attributes))
        return f"{name}_output"

    def model(self, shape: list[int | str], output: str) -> onnx.ModelProto:
        inputs = [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self.nodes, "model", inputs, outputs, self.weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def long_chain(nodes: int) -> onnx.ModelProto:
    """Residual blocks of ten nodes, with a computed shape in each, as exporters write them."""
    build, x = Builder(), "x"
    weight, heads = build.weight(16, 16), build.constant([2, 8])
    for _ in range(nodes // 10):
        shape = build.node("Shape", x)
        split = build.node("Concat", build.node("Shape", x, end=2), heads, axis=0)
        mixed = build.node("Softmax", build.node("Reshape", build.node("MatMul", x, weight), split))
        x = build.node("Add", x, build.node("Relu", build.node("MatMul", build.node("Reshape", mixed, shape), weight)))
    return build.model(["batch", "seq", 16], x)


def heavy(megabytes: int) -> onnx.ModelProto:
    """A stack of dense layers of 4 MB each."""
    build, x = Builder(), "x"
    for _ in range(megabytes // 4):
        x = build.node("Relu", build.node("MatMul", x, build.weight(1000, 1000)))
    return build.model(["batch", 1000], x)


def resnet18() -> onnx.ModelProto:
    """With random weights, and its normalisations folded into the convolutions as exporters do."""
    build = Builder()

    def conv(x: str, before: int, after: int, size: int, stride: int) -> str:
        weight = build.weight(after, before, size, size, scale=(before * size * size) ** -0.5)
        return build.node("Conv", x, weight, build.weight(after), strides=[stride] * 2, pads=[size // 2] * 4)

    stem = build.node("Relu", conv("x", 3, 64, 7, 2))
    x, width = build.node("MaxPool", stem, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4), 64
    for wider in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = wider // width
        block = conv(build.node("Relu", conv(x, width, wider, 3, stride)), wider, wider, 3, 1)
        x = build.node("Relu", build.node("Add", block, x if stride == 1 else conv(x, width, wider, 1, stride)))
        width = wider
    features = build.node("Flatten", build.node("GlobalAveragePool", x))
    logits = build.node("Gemm", features, build.weight(1000, 512), build.weight(1000), transB=1)
    return build.model(["batch", 3, 224, 224], logits)


def distinct_divisors(count: int) -> onnx.ModelProto:
    """A chain of Reshapes, each of which needs the size to be a multiple of another number."""
    build, x = Builder(), "x"
    for divisor in range(2, count + 2):
        x = build.node("Reshape", x, build.constant([-1, divisor]))
    return build.model(["n"], x)


def unnamed_batches(op: str, count: int, **attributes: int) -> onnx.ModelProto:
    """One node with many inputs, each of which has a first axis of its own."""
    build, names = Builder(), [f"x{index}" for index in range(count)]
    model = build.model([], build.node(op, *names, **attributes))
    model.graph.ClearField("input")
    model.graph.input.extend(helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, 4]) for name in names)
    return model


def with_unknown_operator(data: bytes) -> bytes:
    """The model with a custom operator in place of its first convolution or matrix product."""
    model = onnx.load_from_string(data)
    if node := next((each for each in model.graph.node if each.op_type in ("Conv", "MatMul")), None):
        node.domain = "custom"
        model.opset_import.add(domain="custom", version=1)
    return bytes(model.SerializeToString())


def unnamed(data: bytes) -> bytes:
    """The model without the names of its inputs' dynamic axes."""
    model = onnx.load_from_string(data)
    for value in model.graph.input:
        for dim in value.type.tensor_type.shape.dim:
            dim.ClearField("dim_param")
    return bytes(model.SerializeToString())
