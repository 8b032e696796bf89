"""The few nodes between an integer input and a node that indexes with it. They can be inferred again for other data."""

from __future__ import annotations

from collections.abc import Iterable

import attrs

from ...abstract import Abstract, AbstractTensor, Cond, Span, all_of, dtypes
from ...checks import CheckAndConvert, Facts
from ...primitives import Primitive
from ...primitives.math.reduction import Accumulate, Reduce
from ..ir import Call
from .data_dependence import DataDependence, Elements, draws, operand_names, read_inputs
from .refinement import ELEMENTWISE
from .scope import Site, apply

_MAX_NODES = 64


class _OtherDataError(Exception):
    """More data reaches the node than one integer input, or it takes a way that cannot be followed."""


@attrs.define
class Upstream:
    site: Site
    source: Elements  # an input of the main graph
    operands: list[Elements]  # those of the node that it reaches
    origins: dict[Elements, Elements | Site]  # each value on the way, with the one that it is, or its node
    reshaped: frozenset[Elements] = frozenset()  # those that have another shape here than in the graph

    @staticmethod
    def of(site: Site, positions: Iterable[int], data: DataDependence) -> Upstream | None:
        """None unless the elements of those operands follow from sizes, constants and one integer or bool input."""
        search, operands = _Search(data), [Elements(site.scope, site.node.inputs[each]) for each in positions]
        try:
            for operand in operands:
                search.visit(operand)
        except _OtherDataError:
            return None
        return Upstream(site, search.sources[0], operands, search.origins) if len(search.sources) == 1 else None

    @property
    def input(self) -> AbstractTensor:
        x = self.source.abstract
        assert isinstance(x, AbstractTensor)
        return x

    @property
    def holds_elements(self) -> Cond:
        """That neither the input nor the operands are empty. Nothing is needed of the elements otherwise."""
        tensors = (x for each in (self.source, *self.operands) if isinstance(x := each.abstract, AbstractTensor))
        return all_of(*(dim >= 1 for x in tensors if x.rank is not None for dim in x.shape))

    @property
    def combines_elements(self) -> bool:
        """Whether a node on the way makes one element of many, as a count or a maximum does."""
        return any(isinstance(site.node.operation.action, Accumulate | Reduce) for site in self.sites)

    @property
    def may_wrap(self) -> bool:
        """Whether a node on the way makes narrow integers, so that a far element could wrap back into a range."""
        made = (value.abstract for value, origin in self.origins.items() if isinstance(origin, Site))
        return any(isinstance(x, AbstractTensor) and x.dtype.is_integer and x.dtype.bits < 64 for x in made)

    @property
    def sites(self) -> list[Site]:
        """The nodes on the way, each after those that it reads."""
        return [origin for origin in self.origins.values() if isinstance(origin, Site)]

    @property
    def is_elementwise(self) -> bool:
        """Whether each element on the way is computed from the input's element at the same place."""
        return all(isinstance(site.node.operation.action, ELEMENTWISE) for site in self.sites)

    def check_with(self, span: Span, facts: Facts, *, may_assume: bool = False) -> CheckAndConvert:
        """What the node needs if the input's elements have these bounds. The assumptions are those of the whole way."""
        values: dict[Elements, Abstract | None] = {self.source: self.input.within(span)}
        assumptions, limits = [], []

        def infer(site: Site) -> tuple[CheckAndConvert, list[Abstract]]:
            check = CheckAndConvert(facts, site.node.operation.name)
            check.may_assume = may_assume
            inputs = [values.get(value := Elements(site.scope, name), value.abstract) for name in site.node.inputs]
            results = list(apply(site.node.operation, check, inputs))
            assumptions.extend(check.assumptions)
            limits.extend(check.limits)
            return check, results

        for value, origin in self.origins.items():
            if isinstance(origin, Elements):
                values[value] = values.get(origin, origin.abstract)
                continue
            check, results = infer(origin)
            position = list(origin.node.outputs).index(value.name)
            position = origin.node.operation.results[position] if origin.node.operation.results else position
            result = results[position] if position < len(results) and not check.failed else None
            is_apart = value in self.reshaped and result is not None
            values[value] = result if is_apart else _with_elements_of(result, value.abstract)
        check, _ = infer(self.site)
        check.assumptions, check.limits = assumptions, limits
        return check


def _with_elements_of(result: Abstract | None, known: Abstract | None) -> Abstract | None:
    """The first inference had the assumptions to go by, so its shape is the plainer one."""
    if not isinstance(known, AbstractTensor) or not isinstance(result, AbstractTensor):
        return known
    return attrs.evolve(result, shape=known.shape) if known.rank == result.rank and not result.elements else result


class _Search:
    def __init__(self, data: DataDependence) -> None:
        self._data = data
        self._visits = 0
        self.sources: list[Elements] = []
        self.origins: dict[Elements, Elements | Site] = {}

    def visit(self, value: Elements) -> None:
        if value in self.origins or value in self.sources or not self._data.reaches([value]):
            return
        self._visits += 1
        if self._visits > _MAX_NODES or not isinstance(x := value.abstract, AbstractTensor):
            raise _OtherDataError
        if value.scope.caller is None and value.name in value.scope.graph.inputs:
            if not (x.dtype.is_integer or x.dtype is dtypes.bool_):
                raise _OtherDataError
            self.sources.append(value)
            return
        if (origin := origin_of(value)) is None:
            raise _OtherDataError
        names = [] if isinstance(origin, Elements) else read_inputs(origin.node)
        for earlier in [origin] if isinstance(origin, Elements) else (Elements(value.scope, name) for name in names):
            self.visit(earlier)
        self.origins[value] = origin


def origin_of(value: Elements) -> Elements | Site | None:
    """The node that computes it, or the same value on the other side of a call or a region's boundary."""
    scope, name = value
    graph, caller = scope.graph, scope.caller
    if (node := graph.producers.get(name)) is not None:
        action = node.operation.action
        if isinstance(action, Primitive) and not draws(Site(scope, node)):
            return Site(scope, node)
        if isinstance(action, Call) and node in scope.inner:
            body = scope.inner[node][0]
            return Elements(body, body.graph.outputs[list(node.outputs).index(name)])
    elif caller is not None and name in graph.inputs:
        if isinstance(caller.node.operation.action, Call):
            return Elements(caller.scope, operand_names(caller)[list(graph.inputs).index(name)])
    elif caller is not None and name in graph.captures:
        return Elements(caller.scope, name)
    return None
