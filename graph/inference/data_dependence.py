"""Which values the data reaches. That tells a size that the data decides from one that inference has lost."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ...abstract import UNKNOWN, Abstract, AbstractTensor, Symbol, SymbolKind, dims_in
from ...abstract.values import element_limit
from ...primitives import Primitive
from ...primitives.array.layout import ShapeOf, SizeOf
from ...primitives.array.scattering import Scattering
from ..ir import Control, Graph, Loop, Node, Scan, Weight
from .scope import Log, Scope, Site


class _Use(NamedTuple):
    """A value in one run of its graph."""

    scope: Scope
    name: str


class DataDependence:
    """Searches backwards from a value for a source of data, in and out of calls, branches and loops."""

    def __init__(self) -> None:
        self._answers: dict[_Use, bool] = {}

    def reaches(self, scope: Scope, name: str) -> bool:
        start = _Use(scope, name)
        readers: dict[_Use, _Use | None] = {start: None}  # each value that was met, and the one that led to it
        pending = [start]
        for use in pending:  # grows as it goes
            answer = self._answers.get(use)
            if answer is False or _is_determined(use.scope.values.get(use.name, UNKNOWN)):
                continue
            if answer or _is_source(use):
                step: _Use | None = use
                while step is not None:
                    self._answers[step], step = True, readers[step]
                return True
            for source in _sources(use):
                if source not in readers:
                    readers[source] = use
                    pending.append(source)
        self._answers |= dict.fromkeys(readers, False)
        return False


def _is_known(value: Abstract | None) -> bool:
    return value is None or (
        isinstance(value, AbstractTensor) and value.elements is not None and None not in value.elements
    )


def _is_determined(value: Abstract | None) -> bool:
    """Whether every element is known without the data."""
    if value is None or not _is_known(value):
        return value is None
    return not any(symbol.kind is SymbolKind.DATA for dim in dims_in(value) for symbol in dim.symbols)


def _is_source(use: _Use) -> bool:
    scope, name = use
    graph = scope.graph
    node = graph.producers.get(name)
    if node is None:
        if name in graph.weights:
            return not graph.weights[name].is_lost
        return scope.caller is None and name in graph.inputs
    action = node.operation.action
    if isinstance(action, Weight):
        return not action.is_lost
    if action is None or (isinstance(action, Primitive) and action.is_random):
        return True
    return _is_bulk(action, scope.values.get(name))


def _is_bulk(action: object, value: Abstract | None) -> bool:
    """Many floats, or a table that a scatter has filled in, are data whatever they were made from."""
    if not isinstance(value, AbstractTensor) or value.rank is None:
        return False
    if not value.dtype.is_float and not isinstance(action, Scattering):
        return False
    return not isinstance(count := value.shape.size, int) or count > element_limit(value.dtype)


def _sources(use: _Use) -> Iterator[_Use]:
    """The values that this one is computed from."""
    scope, name = use
    node = scope.graph.producers.get(name)
    if node is not None:
        yield from (_Use(scope, read) for read in node.reads)
    elif scope.caller is not None and name in scope.graph.inputs:
        yield from _sources_of_input(scope, scope.caller, list(scope.graph.inputs).index(name))
    elif scope.caller is not None and name in scope.graph.captures:
        yield _Use(scope.caller.scope, name)


def _sources_of_input(body: Scope, caller: Site, position: int) -> Iterator[_Use]:
    """A body's input is an operand of its node, and if it is carried, also its own result of the iteration before."""
    operation, outputs = caller.node.operation, body.graph.outputs
    operands = operation.operands_from(caller.node.inputs)
    if position < len(operands) and isinstance(operand := operands[position], str):
        yield _Use(caller.scope, operand)
    action = operation.action
    if isinstance(action, Loop) and position >= 2:
        yield _Use(body, outputs[position - 1])
    elif isinstance(action, Scan) and position < len(operands) - len(action.input_axes):
        yield _Use(body, outputs[position])


def deciding_inputs(node: Node) -> list[str]:
    """The inputs whose elements, and not just shapes, bear on the node's shapes."""
    if isinstance(node.operation.action, Control):
        return list(node.reads)
    return [name for name, parameter in node.operation.parameters_of(node.inputs) if parameter.decides_shape]


def deciding_defaults(graph: Graph) -> list[str]:
    """The inputs with a small default whose value reaches an operand that decides a shape."""
    defaults = [name for name in graph.inputs if name in graph.weights and graph.weights[name].abstract.elements]
    wanted: set[str] = set()
    for node in reversed(graph.nodes) if defaults else ():
        reads_values = not wanted.isdisjoint(node.outputs) and not isinstance(node.operation.action, ShapeOf | SizeOf)
        wanted.update(node.reads if reads_values else deciding_inputs(node))
    return [name for name in defaults if name in wanted]


def lost_sizes(log: Log) -> tuple[set[Symbol], list[Site]]:
    """The sizes that were put down to the data though no data reaches them, and the nodes that lacked such values."""
    data = DataDependence()
    lost: set[Symbol] = set()
    sites = []
    for site, check in log.data_uses:
        scope, node = site
        unknown = [name for name in deciding_inputs(node) if not _is_known(scope.values.get(name))]
        unknown += [node.inputs[index] for index in check.unbounded]
        examined = [name for name, parameter in node.operation.parameters_of(node.inputs) if not parameter.moved]
        if not any(data.reaches(scope, name) for name in unknown or examined or node.reads):
            lost.update(check.new_symbols)
            if check.unbounded or (check.lacked_values and unknown):
                sites.append(site)
    return lost, sites
