"""Local functions: with attributes by reference, with inputs that a call may leave out, and calling each other."""

import attrs
import numpy as np
import onnx
from onnx import AttributeProto, helper, numpy_helper

from ..builder import Unfit, Value
from ..models import LOCAL, copy_of, opsets, reads, walk
from .registry import NESTABLE, make_move, move


@attrs.frozen
class _Call:
    function: object
    arguments: list
    optional: list  # what may follow them
    attributes: list


@move(3, nestable=True, since=11)
def define(b):
    arguments = [b.tensor(1), *(b.one_of(b.tensor, b.any_size)() for _ in range(b.between(0, 2)))]
    parameters = [Value(b.name("p"), each.array) for each in arguments]
    inner = attrs.evolve(b, values=list(parameters), inputs=parameters, nodes=[], pending=[])
    for _ in range(b.between(1, 3)):
        if make_move(inner, NESTABLE) and inner.settle() != "ran":
            inner.pending = []
    results = [each.name for each in inner.values[len(parameters) :] if isinstance(each.array, np.ndarray)]
    if not results:
        raise Unfit
    outputs = list(dict.fromkeys([results[-1], b.one_of(*results)]))
    optional = _optional_inputs(b, inner.nodes)
    wanted = {name for node in inner.nodes for name in reads(node)}
    constants = [_constant(name, array) for name, array in b.constants.items() if name in wanted]
    body = [*constants, *inner.nodes]
    given, defaults = _references(b, body)
    inputs = [*(each.name for each in parameters), *optional]
    names = [each.name for each in given]
    function = helper.make_function(LOCAL, b.name("F"), inputs, outputs, body, opsets(b.opset), names, defaults)
    b.functions[function.name] = function
    b.calls.append(_Call(function, arguments, list(optional.values()), given))
    _call(b, b.calls[-1], arguments, b.calls[-1].optional, given)


def _constant(name, array):
    return helper.make_node("Constant", [], [name], name, value=numpy_helper.from_array(array))


def _optional_inputs(b, nodes):
    """Make inputs of the function of some optional operands that are constant or left out. Gives their values."""
    found = {}
    for node in (each for each in walk(nodes) if not each.domain):
        for position, formal in enumerate(onnx.defs.get_schema(node.op_type, b.opset).inputs):
            name = node.input[position] if position < len(node.input) else ""
            is_optional = formal.option == onnx.defs.OpSchema.FormalParameterOption.Optional
            if is_optional and (not name or name in b.constants) and len(found) < 2 and b.maybe(0.4):
                node.input.extend([""] * (position + 1 - len(node.input)))
                node.input[position] = b.name("p")
                found[node.input[position]] = Value(name, b.constants[name]) if name else None
    return found


def _references(b, nodes):
    """Make attributes of the function of some of its nodes'. Gives those for the call, and those with a default."""
    kinds = (AttributeProto.INT, AttributeProto.INTS, AttributeProto.TENSOR)
    candidates = [each for node in walk(nodes) for each in node.attribute if each.type in kinds]
    given, defaults = [], []
    for attribute in b.chance.sample(candidates, min(len(candidates), b.between(0, 2))):
        argument = copy_of(attribute)
        argument.name = b.name("setting")
        (given if b.maybe(0.7) else defaults).append(argument)
        attribute.CopyFrom(AttributeProto(name=attribute.name, type=attribute.type, ref_attr_name=argument.name))
    return given, defaults


def _call(b, call, arguments, optional, attributes):
    b.any_node(LOCAL, call.function.name, [*arguments, *optional], {}, len(call.function.output))
    b.pending[-1].attribute.extend(attributes)


@move(8, nestable=True, since=11)
def call_again(b):
    """With other arguments of the same ranks, and perhaps with less, or with other attributes."""
    if not b.calls:
        raise Unfit
    call = b.one_of(*b.calls)
    arguments = [_like(b, each) for each in call.arguments]
    optional = [each if b.maybe(0.6) else None for each in call.optional]
    attributes = [copy_of(each) for each in call.attributes]
    for attribute in attributes:
        if attribute.type == AttributeProto.INT and attribute.i in (0, 1) and b.maybe(0.3):
            attribute.i = 1 - attribute.i
    _call(b, call, arguments, optional, attributes)


def _like(b, argument):
    if argument.shape == (1,) and argument.dtype == "int64":
        return b.size(argument.array.item())
    return b.tensor(argument.rank, argument.rank, argument.dtype)
