"""Tells sizes that the data decides from those that inference has lost, and finds the defaults that decide shapes."""

from __future__ import annotations

from functools import cache

from ..abstract import Abstract, AbstractTensor, Symbol, SymbolKind, dims_in
from ..abstract.values import element_limit
from ..primitives import Operand, Primitive
from ..primitives.layout import ShapeOf, SizeOf
from ..primitives.scattering import Scattering
from ..primitives.signature import parameter_of
from .model import Control, Graph, Node, Weight
from .scope import Log, Scope, Site


def deciding_inputs(node: Node) -> list[str]:
    """The inputs whose elements, and not just shapes, bear on the node's shapes."""
    if isinstance(node.operation.action, Control):
        return list(node.reads)
    return [name for name, parameter in _parameters(node) if parameter.decides_shape]


def _parameters(node: Node) -> list[tuple[str, Operand]]:
    """Each input of a primitive's node, with the parameter that it is passed for."""
    action, sources = node.operation.action, node.operation.operands
    if not isinstance(action, Primitive) or not action.signature:
        return []
    return [
        (node.inputs[source], parameter_of(action.signature, index))
        for index, source in enumerate(range(len(node.inputs)) if sources is None else sources)
        if isinstance(source, int) and source < len(node.inputs)
    ]


def deciding_defaults(graph: Graph) -> list[str]:
    """The inputs with a small default whose value reaches an operand that decides a shape."""
    defaults = [name for name in graph.inputs if name in graph.weights and graph.weights[name].abstract.elements]
    wanted: set[str] = set()
    for node in reversed(graph.nodes) if defaults else ():
        reads_values = not wanted.isdisjoint(node.outputs) and not isinstance(node.operation.action, ShapeOf | SizeOf)
        wanted.update(node.reads if reads_values else deciding_inputs(node))
    return [name for name in defaults if name in wanted]


def _is_known(value: Abstract | None) -> bool:
    return value is None or (
        isinstance(value, AbstractTensor) and value.elements is not None and None not in value.elements
    )


def lost_sizes(log: Log) -> tuple[set[Symbol], list[Site]]:
    """The sizes that were put down to the data though no data reaches them, and the nodes that lacked such values."""

    @cache
    def from_data(scope: Scope) -> set[str]:
        graph, values = scope.graph, scope.values
        names = {name for name, weight in graph.weights.items() if not (weight.is_lost or _is_known(values.get(name)))}
        if scope.caller is None:
            names |= {name for name in graph.inputs if not _is_known(values.get(name))}
        else:
            outer = from_data(scope.caller.scope)
            names |= outer.intersection(graph.captures)
            # A body's inputs are the caller's, and its own results from the turn before.
            is_given_data = not outer.isdisjoint(scope.caller.node.inputs)
            if is_given_data or not spread(scope, names).isdisjoint(graph.outputs):
                names |= set(graph.inputs)
        return spread(scope, names)

    def spread(scope: Scope, names: set[str]) -> set[str]:
        graph, values = scope.graph, scope.values
        for node in graph.nodes:
            action = node.operation.action
            is_source = action is None or (isinstance(action, Primitive) and action.is_random)
            is_source = is_source or (isinstance(action, Weight) and not action.is_lost)
            is_source = is_source or any(_is_bulk(action, values.get(name)) for name in node.outputs)
            if is_source or not names.isdisjoint(node.reads):
                names.update(name for name in node.outputs if _has_data(values.get(name)))
        return names

    lost: set[Symbol] = set()
    sites = []
    for site, check in log.data_uses:
        scope, node = site
        unknown = [name for name in deciding_inputs(node) if not _is_known(scope.values.get(name))]
        unknown += [node.inputs[index] for index in check.unbounded]
        examined = [name for name, parameter in _parameters(node) if not parameter.moved]
        if from_data(scope).isdisjoint(unknown or examined or node.reads):
            lost.update(check.new_symbols)
            sites += [site] if check.unbounded or (check.lacked_values and unknown) else []
    return lost, sites


def _is_bulk(action: object, value: Abstract | None) -> bool:
    """Many floats, or a table that a scatter has filled in, are data whatever they were made from."""
    if not isinstance(value, AbstractTensor) or value.rank is None:
        return False
    if not value.dtype.is_float and not isinstance(action, Scattering):
        return False
    return not isinstance(count := value.shape.size, int) or count > element_limit(value.dtype)


def _has_data(value: Abstract | None) -> bool:
    if value is None or not _is_known(value):
        return value is not None
    return any(each.kind is SymbolKind.DATA for dim in dims_in(value) for each in dim.symbols)
