"""The part of a padded input that is the input itself. Positions that are counted from its start ignore the padding."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor
from ...checks import CheckAndConvert, Facts
from ...primitives.array.indexing import Gather
from ...primitives.array.joining import Concat
from ...primitives.array.padding import PadND
from ...primitives.math.reduction import Accumulate
from .data_dependence import Elements
from .refinement import ELEMENTWISE
from .scope import Site
from .upstream import Upstream


def without_padding(way: Upstream, facts: Facts) -> Upstream | None:
    """The way as if nothing were appended on it. The lookup at its end then gets some of its real indices.

    None if nothing is appended, or if what is appended may change the elements before it.
    """
    origins, shortened = dict(way.origins), set[Elements]()
    for value, origin in way.origins.items():
        if isinstance(origin, Elements):
            is_shortened = origin in shortened
        elif is_shortened := not shortened.isdisjoint(operands := _operands(origin)):
            others = (each.abstract for each in operands if each not in shortened)
            if not _reads_no_later_element(origin) or not all(map(_is_single, others)):
                return None
        elif is_shortened := not shortened and _appends(origin, facts):
            origins[value] = operands[0]
        if is_shortened:
            shortened.add(value)
    action = way.site.node.operation.action
    is_lookup = isinstance(action, Gather) and not action.batch_dims
    if not is_lookup or [each in shortened for each in _operands(way.site)] != [False, True]:
        return None
    return attrs.evolve(way, origins=origins, reshaped=frozenset(shortened))


def _operands(site: Site) -> list[Elements]:
    return [Elements(site.scope, name) for name in site.node.inputs if name]


def _is_single(x: object) -> bool:
    return isinstance(x, AbstractTensor) and x.shape.size == 1


def _reads_no_later_element(site: Site) -> bool:
    action = site.node.operation.action
    return isinstance(action, ELEMENTWISE) or (isinstance(action, Accumulate) and not action.reverse)


def _appends(site: Site, facts: Facts) -> bool:
    """Whether the node's result starts with its first operand, on every axis."""
    operation = site.node.operation
    if operation.operands is not None or not isinstance(action := operation.action, Concat | PadND):
        return False
    inputs = [each if isinstance(each, AbstractTensor) else None for each in site.scope.inputs_of(site.node)]
    x, pads, _, axes, *_ = *inputs, None, None, None
    if x is None or x.rank is None:
        return False
    return isinstance(action, Concat) or (pads is not None and action.appends(CheckAndConvert(facts), x, pads, axes))
