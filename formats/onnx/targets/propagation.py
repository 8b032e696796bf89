"""Arithmetic on a shape that has been made a matrix.

On loading, a runtime may follow the elements of fixed shapes as flat lists, and refuse to combine two lists of
different lengths. It also loses or gains elements on the way, so this is a doubt, and never an error.
"""

from __future__ import annotations

from collections.abc import Iterator

from ....abstract import AbstractTensor
from ....graph.inference.analysis import Analysis
from ....graph.inference.data_dependence import Elements
from ....graph.inference.scope import Site
from ....graph.inference.upstream import origin_of
from ..source import OnnxOperation
from .folding import every_scope, proto_of
from .loader import Objection
from .runtime import Runtime

_ARITHMETIC = frozenset({"Add", "Sub", "Mul"})
_FOLLOWED = _ARITHMETIC | {"Cast", "Concat", "Gather", "Identity", "Slice", "Squeeze", "Unsqueeze"}
_FIRST_OPSET = 14  # in which arithmetic is followed


def matrices_of_shapes(runtime: Runtime, analysis: Analysis) -> Iterator[Objection]:
    if not runtime.departs("propagated-matrix"):
        return
    for scope in every_scope(analysis):
        for node in scope.graph.nodes:
            operation = node.operation
            if operation.name not in _ARITHMETIC or not isinstance(operation, OnnxOperation):
                continue
            lists = [x for x in scope.inputs_of(node) if isinstance(x, AbstractTensor) and _is_a_list(x)]
            if operation.opset < _FIRST_OPSET or len(lists) < 2 or all(x.ndim < 2 for x in lists):
                continue
            if len(set(node.inputs)) > 1 and all(_holds_a_shape(Elements(scope, name)) for name in node.inputs):
                message = "its operands hold the sizes of fixed shapes, and one is a matrix"
                advice = "make the matrix with a Reshape, or store it as a constant"
                yield Objection(proto_of(node), message, None, advice)


def _is_a_list(x: AbstractTensor) -> bool:
    """A single element combines with a list of any length."""
    return x.value is not None and x.value.size > 1


def _holds_a_shape(value: Elements) -> bool:
    pending, seen = [value], {value}
    while pending:
        match origin_of(pending.pop()):
            case Site(_, node) if node.operation.name == "Shape":
                return True
            case Site(scope, node) if node.operation.name in _FOLLOWED:
                earlier = [Elements(scope, name) for name in node.inputs]
            case Elements() as same:
                earlier = [same]
            case _:
                continue
        pending += [each for each in earlier if each not in seen]
        seen.update(earlier)
    return False
