"""Tells a size that a layer was trained for from one that an export froze. No other export frees the first kind."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from ...abstract import AbstractTensor
from ...primitives import Primitive
from ...primitives.math.contraction import Einsum
from ..inference.refinement import ELEMENTWISE
from ..inference.scope import Site
from ..ir import Node
from .origins import Place, resolved

# What operators call their learned operands. A state, a mask or a table that is added is none of these.
_LEARNED = frozenset(
    {"weight", "weights", "w", "r", "bias", "scale", "gamma", "slope", "mean", "variance", "codes", "up", "down"}
)
_FACTORS = frozenset({"a", "b"})  # of a matrix product
_MAX_DEPTH = 6  # of the nodes that prepare a weight, as by dequantising and transposing it


def is_learned(reader: Site, place: Place) -> bool:
    """Whether `place`, which the node reads, is a size of one of its learned operands."""
    node, x = reader.node, place.abstract
    if place.aspect != "size" or place.axis is None or not isinstance(x, AbstractTensor):
        return False
    inputs = [resolved(place._replace(scope=reader.scope, name=name)) for name in node.inputs]
    if place not in inputs:
        return False
    position = inputs.index(place)
    own = {parameter.name for index, parameter in node.operation.parameters_of(range(len(inputs))) if index == position}
    if not _LEARNED.isdisjoint([*own, *map(str.lower, node.operation.parameters[position : position + 1])]):
        return True
    in_matrix = not _FACTORS.isdisjoint(own) and place.axis >= x.ndim - 2
    if in_matrix or isinstance(node.operation.action, Einsum):
        return _is_constant(place) and not all(_is_constant(each) for each in inputs if each.name)
    return False


def is_made_by_a_layer(trail: Sequence[Place]) -> bool:
    """Whether the size comes from a layer's weights, as the channels that a convolution makes do."""
    steps = pairwise(trail)
    return any(place.node and is_learned(Site(place.scope, place.node), source) for place, source in steps)


def is_layer(node: Node) -> bool:
    """Whether it does more than move its operands' elements, or combine them one by one."""
    action = node.operation.action
    if not isinstance(action, Primitive) or isinstance(action, ELEMENTWISE):
        return False
    return not any(parameter.moved or parameter.decides_shape for parameter in action.signature[:1])


def _is_constant(place: Place, depth: int = _MAX_DEPTH) -> bool:
    if place.is_stored:
        return True
    if place.node is None or not depth or not isinstance(place.node.operation.action, Primitive):
        return False
    return all(_is_constant(resolved(place._replace(name=name)), depth - 1) for name in place.node.inputs if name)
