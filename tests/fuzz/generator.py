"""Makes a random case from a seed."""

import random

import numpy as np
from onnx import AttributeProto

from .builder import Builder, Value
from .models import Case, subgraphs
from .moves import MOVES, make_move

OPSETS = (9, 10, 11, 12, 13, 13, 14, 16, 17, 17, 18, 18, 19, 20, 21, 22, 23, 23, 24, 24)
NAMES = ("a", "b", "c")
FAULTY_SHARE = 0.12  # of moves


def generate(seed, runtime):
    chance = random.Random(seed)
    b = Builder(chance, runtime, chance.choice(OPSETS))
    home = {name: b.one_of(1, 2, 3, 4, 4, 5, 6, 6, 8) for name in NAMES}
    inputs = {f"x{index}": _input(b, index) for index in range(b.between(1, 3))}
    if b.maybe(0.15):
        inputs["flag"] = b.one_of("bool", "bool", "int64"), b.one_of([], [1])
    flags = [name for name, (dtype, dims) in inputs.items() if dtype != "float32" and set(dims) <= {1}]
    sizes = [each | {name: b.between(0, 1) for name in flags} for each in _sizes(b, home)]
    case = Case(seed, b.opset, inputs, b.constants, b.functions, b.nodes, sizes)
    b.values += [Value(name, array) for name, array in case.feeds(sizes[0]).items()]
    b.inputs += b.values
    wanted = b.between(2, 5)
    while wanted > 0 or not b.nodes:
        if not make_move(b, MOVES):
            continue
        is_spoiled = b.maybe(FAULTY_SHARE) and _spoil(b)
        status = b.settle()
        if status in ("failed", "rejected") and (is_spoiled or b.maybe(0.15)):
            b.nodes += b.pending
            break
        wanted -= 1 if status == "ran" else 0.25
    return case


def _input(b, index):
    dims = [b.one_of(*NAMES) if b.maybe(0.65) else b.between(1, 4) for _ in range(b.one_of(1, 2, 2, 3, 3, 4))]
    return b.one_of("float32", "int64", "int64", "bool") if index else "float32", dims


def _sizes(b, home):
    """The home sizes, each of 0 and 1 somewhere, near misses, and sizes at random."""
    changes = (0, 1, home["a"] + 1, b.between(2, 12))
    near = [home | {b.one_of(*NAMES): size} for size in changes]
    far = [{name: b.between(low, high) for name in NAMES} for low, high in ((0, 2), (1, 9))]
    return [home, *near, dict.fromkeys(NAMES, 1), *far]


def _spoil(b):
    """Make one slip in the pending nodes: in a constant, in an attribute, or in the wiring."""
    node = b.pending[-1] if b.maybe(0.7) else b.one_of(*b.pending)
    constants = [name for name in node.input if name in b.constants and b.constants[name].size]
    numbers = [each for each in node.attribute if each.type == AttributeProto.INTS or each.name in ("axis", "group")]
    if subgraphs(node) or not node.input:
        return False
    if constants and b.maybe(0.6):
        name = b.one_of(*constants)
        b.constants[name] = _spoiled_array(b, b.constants[name])
    elif numbers and b.maybe(0.6):
        _spoil_attribute(b, b.one_of(*numbers))
    else:
        node.input[b.between(0, len(node.input) - 1)] = b.one_of(*b.values).name
    return True


def _spoiled_array(b, array):
    if array.dtype == "int64" and b.maybe(0.7):
        spoiled, index = array.copy(), b.between(0, array.size - 1)
        old = int(array.flat[index])
        spoiled.flat[index] = b.one_of(0, -1, old + 1, old - 1, -old, old + 4) if abs(old) < 100 else 0
        return spoiled
    if b.maybe(0.15):
        return array.astype("int32" if array.dtype == "int64" else "float64")
    if not array.ndim or b.maybe(0.15):
        return array[None]
    shape = list(array.shape)
    shape[b.between(0, array.ndim - 1)] += b.one_of(1, -1)
    return np.resize(array, shape)


def _spoil_attribute(b, attribute):
    if attribute.type == AttributeProto.INT:
        attribute.i += b.one_of(1, -1, 3)
    elif b.maybe(0.25):
        attribute.ints.append(attribute.ints[-1])
    else:
        index = b.between(0, len(attribute.ints) - 1)
        attribute.ints[index] = min(attribute.ints[index] + b.one_of(1, -1, 2), 2**63 - 1)
