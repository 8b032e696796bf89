"""Nodes that differ from a working one in one attribute or one operand, and how primcheck and the runtime take them."""

import re
from itertools import product
from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

import primcheck as pc

from .models import copy_of
from .runtime import CRASHED

TOLERATED = "forbidden, but run"  # by the specification, and by the runtime
_SHORT = 8  # elements of an operand that may be a size, an axis or a scale
_MAX_SIZE = 40
_COMBINED = 4  # operands whose axes are emptied in every combination


class Call(NamedTuple):
    node: onnx.NodeProto
    operands: dict  # the first is an input of the model, and the others are its constants
    opset: int
    change: str = "as it is"

    @property
    def feeds(self):
        return dict(list(self.operands.items())[:1])

    @property
    def model(self):
        dtype_of, declare = helper.np_dtype_to_tensor_dtype, helper.make_tensor_value_info
        inputs = [declare(name, dtype_of(x.dtype), x.shape) for name, x in self.feeds.items()]
        constants = [numpy_helper.from_array(x, name) for name, x in list(self.operands.items())[1:]]
        outputs = [onnx.ValueInfoProto(name=name) for name in self.node.output if name]
        opsets = [helper.make_opsetid(*each) for each in ({"": 17} | {self.node.domain: self.opset}).items()]
        graph = helper.make_graph([self.node], "call", inputs, outputs, constants)
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def with_other_attributes(call, versions):
    """`versions` are the operator's schemas. A word that any of them mentions is tried for a string."""
    own = {each.name: helper.get_attribute_value(each) for each in call.node.attribute}
    schema = onnx.defs.get_schema(call.node.op_type, call.opset, call.node.domain)
    for name, attribute in schema.attributes.items():
        text = " ".join(each.attributes[name].description for each in versions if name in each.attributes)
        for value in _other_values(attribute.type.name, own.get(name), text):
            node = copy_of(call.node)
            del node.attribute[:]
            node.attribute.extend(each for each in call.node.attribute if each.name != name)
            node.attribute.append(helper.make_attribute(name, value))
            yield call._replace(node=node, change=f"{name} = {value!r}")


def _other_values(kind, given, description):
    if kind in ("INTS", "FLOATS") and given:
        number = type(given[0])
        return [given[:-1] or given * 2, given + given[-1:], [number(0)] * len(given), [number(-1), *given[1:]]]
    words = re.findall(r"""(?<=["'`])\w+(?=["'`])|\b(?:bi)?(?:linear|cubic)\b|\b[A-Z_]{3,}\b""", description)
    return {
        "INT": [-1, 0, 1, 2, 7],
        "FLOAT": [-1.0, 0.0, 2.0],
        "STRING": [*sorted(set(words)), "other", ""],
        "INTS": [[0], [1], [-1, -1], [0, 0], [1, 1], [2, 2], [1, 1, 1, 1]],
        "FLOATS": [[1.0]],
    }.get(kind, [])


def with_other_operands(call):
    sizes = {size for x in list(call.operands.values())[:2] for size in x.shape[-2:] if size < _MAX_SIZE}
    for name, x in call.operands.items():
        for shape in _other_shapes(x.shape, sizes if x.size <= _SHORT else ()):
            changed = call.operands | {name: np.resize(x, shape)}
            yield call._replace(operands=changed, change=f"{name} of shape {list(shape)}")
        for last in (-1, 0, 9) if 0 < x.size <= _SHORT and x.dtype.kind in "if" else ():
            other = x.copy()
            other.flat[-1] = last
            yield call._replace(operands=call.operands | {name: other}, change=f"{name} = {other.tolist()}")


def _other_shapes(shape, sizes):
    """`sizes` are those of the other operands, which a scalar or a short vector may take on."""
    found = {(1, *shape), (*shape, 1), shape[1:], ()}
    for axis, size in enumerate(shape):
        found |= {(*shape[:axis], other, *shape[axis + 1 :]) for other in (1, size + 1, *sizes)}
    if np.prod(shape) == 1:
        found |= {each for size in sizes for each in ((size,), (size, 1))}
    return sorted(found - {shape})


def with_empty_axes(call):
    """Axes of one size, at most one in each operand, become empty together. Some of those still fit each other."""
    for size in sorted({size for x in call.operands.values() for size in x.shape} - {0}):
        choices = [
            [None, *((name, axis) for axis in range(x.ndim) if x.shape[axis] == size)]
            for name, x in call.operands.items()
        ]
        everywhere = tuple(each[1] for each in choices if each[1:])
        for places in dict.fromkeys([*product(*choices[:_COMBINED]), everywhere]):
            if emptied := {name: call.operands[name].take([], axis) for name, axis in filter(None, places)}:
                change = ", ".join(f"{name} of shape {list(x.shape)}" for name, x in emptied.items())
                yield call._replace(operands=call.operands | emptied, change=change)


def disagreement(call, runtime):
    """The kind and the details of what the report for the target gets wrong, if anything."""
    model = call.model
    ((status, result),) = runtime.run(model, [call.feeds])
    report = pc.check(model, inputs=call.feeds, target="onnxruntime")
    if crashes := [each for each in report.diagnostics if each.code == "internal-error"]:
        return "crash", crashes[0].message
    if status != "ran":
        is_pass = report.verdict == "valid" and not report.unchecked and not report.element_conditions
        return ("silent pass", result) if is_pass and (status != "mute" or result == CRASHED) else None
    if report.errors:
        return TOLERATED if pc.check(model, inputs=call.feeds).errors else "false alarm", report.errors[0].message
    for name, actual in result.items():
        x = report.outputs[name]
        if isinstance(x, pc.AbstractTensor) and x.rank is not None and not _may_be(x.shape.dims, np.shape(actual)):
            return "wrong shape", f"{name} is {list(np.shape(actual))}, not {x}"
    return None


def _may_be(dims, sizes):
    pairs = zip(dims, sizes, strict=False)
    return len(dims) == len(sizes) and all(dim == size for dim, size in pairs if isinstance(dim, int))
