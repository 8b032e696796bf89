"""Random single edits of an ONNX model, of the kinds that graph surgery makes. Some of them do no harm."""

from __future__ import annotations

import random
from collections.abc import Iterator

import numpy as np
import onnx
from onnx import numpy_helper


def _constants(model: onnx.ModelProto) -> list[onnx.TensorProto]:
    held = [node.attribute[0].t for node in model.graph.node if node.op_type == "Constant"]
    return [*model.graph.initializer, *held]


def _shorten_a_weight(model: onnx.ModelProto, draw: random.Random) -> None:
    if weights := [tensor for tensor in model.graph.initializer if min(tensor.dims, default=0) > 1]:
        weight = draw.choice(weights)
        shorter = np.delete(numpy_helper.to_array(weight), -1, draw.randrange(len(weight.dims)))
        weight.CopyFrom(numpy_helper.from_array(shorter, weight.name))


def _increase_an_integer(model: onnx.ModelProto, draw: random.Random) -> None:
    integers = [tensor for tensor in _constants(model) if tensor.data_type == onnx.TensorProto.INT64]
    if integers := [tensor for tensor in integers if 0 not in tensor.dims]:
        constant = draw.choice(integers)
        elements = numpy_helper.to_array(constant).copy()
        index = draw.randrange(elements.size)
        elements.flat[index] = min(int(elements.flat[index]) + 1, np.iinfo(np.int64).max)
        constant.CopyFrom(numpy_helper.from_array(elements, constant.name))


def _change_an_attribute(model: onnx.ModelProto, draw: random.Random) -> None:
    attributes = [attribute for node in model.graph.node for attribute in node.attribute]
    if attributes := [attribute for attribute in attributes if attribute.name in ("perm", "pads", "strides")]:
        attribute = draw.choice(attributes)
        if attribute.name == "perm":
            attribute.ints[-2:] = attribute.ints[-2:][::-1]
        else:
            attribute.ints[draw.randrange(len(attribute.ints))] += 1


def edited(model: onnx.ModelProto, count: int) -> Iterator[onnx.ModelProto]:
    """Up to `count` copies with one edit each. The kinds take turns, and one with no place in the model gives none."""
    kinds, draw = (_shorten_a_weight, _increase_an_integer, _change_an_attribute), random.Random(0)
    for index in range(count):
        copy = onnx.ModelProto()
        copy.CopyFrom(model)
        kinds[index % len(kinds)](copy, draw)
        if copy != model:
            yield copy
