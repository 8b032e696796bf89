"""Follows the memory plan on inferred shapes, to tell what a run needs without running."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from math import prod
from typing import NamedTuple

import attrs

from ...abstract import Abstract, AbstractOptional, AbstractSequence, AbstractTensor, unknown_dtype
from ...checks import CheckError
from ...kernels import InPlace, find_kernel
from ...primitives import Primitive
from ..inference.analysis import analyse
from ..inference.scope import Scope
from ..ir import Graph, Node, Weight
from .plan import last_uses, operand_keys, result_names, spent_operands
from .reuse import MIN_REUSED_BYTES, buffer_bytes
from .sampling import at_sizes, named_sizes
from .views import Layout, layout_of


@attrs.frozen
class MemoryEstimate:
    """Sizes in bytes. The inputs, and the scratch space that a kernel uses while it works, are not counted."""

    weights: int
    peak: int  # of the activations that are alive together, outputs included
    peak_at: str | None  # the first output of the node that is running then
    is_complete: bool  # if not, `peak` leaves out values whose size is not known


def estimate_memory(graph: Graph, sizes: Mapping[str, int]) -> MemoryEstimate:
    fixed = named_sizes(graph, sizes)
    inputs = {name: at_sizes(value, fixed) for name, value in graph.inputs.items() if name not in graph.weights}
    walk = _Walk(analyse(graph, inputs).scope)
    return MemoryEstimate(_weight_bytes(graph), walk.peak, walk.peak_at, walk.is_complete)


def _weight_bytes(graph: Graph) -> int:
    weights: set[object] = set()
    for inner in graph.walk():
        weights.update(inner.weights.values(), (node.operation.action for node in inner.nodes))
    return sum(_bytes(each.abstract) or 0 for each in weights if isinstance(each, Weight))


def _bytes(value: Abstract | None) -> int | None:
    if isinstance(value, AbstractOptional):
        return _bytes(value.content)
    if isinstance(value, AbstractSequence) and value.items is not None:
        sizes = [_bytes(item) for item in value.items]
        return None if None in sizes else sum(filter(None, sizes))
    if isinstance(value, AbstractTensor) and value.shape.static is not None and value.dtype is not unknown_dtype:
        return prod(value.shape.static) * value.dtype.numpy.itemsize
    return None


@attrs.define(eq=False)
class _Buffer:
    size: int


class _Placed(NamedTuple):
    buffer: _Buffer | None  # None for the memory of an input or a weight
    is_contiguous: bool = True


_OUTSIDE = _Placed(None)


class _Walk:
    """One graph's values, as they come and go."""

    def __init__(self, scope: Scope) -> None:
        self.peak, self.is_complete = 0, True
        self.peak_at: str | None = None
        self._scope, self._total = scope, 0
        self._places: dict[Hashable, _Placed] = {}
        self._users: Counter[_Buffer] = Counter()
        for node, dying in last_uses(scope.graph).items():
            if not isinstance(node.operation.action, Weight):
                self._step(node, dying)

    def _step(self, node: Node, dying: list[str]) -> None:
        inner = [_Walk(scope) for scope in self._scope.inner.get(node, ())]
        self.is_complete &= all(walk.is_complete for walk in inner)
        while_inside = self._total + max((walk.peak for walk in inner), default=0)
        for _, name in result_names(node):
            place = self._places[name] = self._place(node, dying, self._scope.values.get(name))
            if place.buffer is not None:
                self._users[place.buffer] += 1
        if max(self._total, while_inside) > self.peak:
            self.peak, self.peak_at = max(self._total, while_inside), node.value
        for name in dying:
            if (buffer := self._places.pop(name, _OUTSIDE).buffer) is not None:
                self._users[buffer] -= 1
                self._total -= 0 if self._users[buffer] else buffer.size

    def _place(self, node: Node, dying: list[str], result: Abstract | None) -> _Placed:
        primitive, keys, size = node.operation.action, operand_keys(node), _bytes(result)
        first = self._scope.values.get(keys[0]) if keys and isinstance(keys[0], str) else None
        if (
            isinstance(primitive, Primitive)
            and isinstance(first, AbstractTensor)
            and isinstance(result, AbstractTensor)
        ):
            source = self._places.get(keys[0], _OUTSIDE)
            layout = layout_of(primitive, first, result, source.is_contiguous)
            if layout is not Layout.NEW:
                return _Placed(source.buffer, layout is Layout.CONTIGUOUS_VIEW)
            in_place = _in_place(primitive, first)
            for position in spent_operands(keys, dying) if in_place and size and len(node.outputs) == 1 else ():
                assert in_place is not None and size is not None
                if (reused := self._reuse(in_place, position, str(keys[position]), result, size)) is not None:
                    return reused
        self.is_complete &= size is not None
        self._total += size or 0
        return _Placed(_Buffer(size or 0))

    def _reuse(self, in_place: InPlace, position: int, name: str, result: AbstractTensor, size: int) -> _Placed | None:
        place, operand = self._places.get(name, _OUTSIDE), self._scope.values.get(name)
        given = _bytes(operand) or 0
        if place.buffer is None or not place.is_contiguous or self._users[place.buffer] > 1 or given < MIN_REUSED_BYTES:
            return None
        if in_place.elementwise:
            return place if isinstance(operand, AbstractTensor) and operand.bare() == result.bare() else None
        if position != 0:
            return None
        growth = max(buffer_bytes(in_place, given, size) - place.buffer.size, 0)
        place.buffer.size += growth
        self._total += growth
        return place


def _in_place(primitive: Primitive, first: AbstractTensor) -> InPlace | None:
    try:
        return find_kernel(primitive, first.dtype).in_place
    except CheckError:
        return None
