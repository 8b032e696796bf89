"""Values given in place of a graph's declared inputs."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping

import attrs

from ..abstract import (
    UNKNOWN,
    Abstract,
    AbstractTensor,
    AbstractTuple,
    Cond,
    Predicate,
    SymbolKind,
    abstract_of,
    all_of,
    dims_in,
    unknown_dtype,
)
from ..abstract.symbolic.predicates import conjuncts
from ..checks import Facts
from ..checks.names import find_name, suggestion
from .input_sizes import InputSizes
from .ir import Graph


def with_inputs(graph: Graph, inputs: Mapping[str, object]) -> tuple[Graph, dict[str, Abstract]]:
    """The graph with the symbols that it has once `inputs` replace the declared ones, and their abstract values.

    A dtype or a rank that is left unknown stays as declared. ValueError for a name that is no input.
    """
    if not inputs:
        return graph, {}
    given = {input_named(graph, spelling): abstract_of(value) for spelling, value in inputs.items()}
    given = {name: _over_declared(name, value, graph.inputs[name]) for name, value in given.items()}
    sizes = InputSizes(graph.symbols)
    sizes.add_named(given.values())
    given = {name: sizes.completed(name, x) if isinstance(x, AbstractTensor) else x for name, x in given.items()}

    dims = (dim for value in (graph.inputs | given).values() for dim in dims_in(value))
    used = {symbol.name for dim in dims for symbol in dim.symbols if symbol.kind is SymbolKind.INPUT}
    changed = copy.copy(graph)
    changed.symbols = {identifier: name for identifier, name in sizes.symbols.items() if identifier in used}
    stated = stated_part(graph.premise, graph.inputs.values())
    kept = (part for part in stated if all(symbol.name in used for symbol in part.symbols))
    changed.premise = all_of(*kept, none_negative((graph.inputs | given).values()))
    return changed, given


def none_negative(inputs: Iterable[Abstract]) -> Cond:
    """What the inputs' dims imply of the input sizes: `n - 5` is a size only where `n >= 5`."""
    types = dict.fromkeys(x.bare() if isinstance(x, AbstractTensor) else x for x in inputs)
    return all_of(*(dim >= 0 for value in types for dim in dims_in(value)))


def stated_part(premise: Cond, inputs: Iterable[Abstract]) -> list[Predicate]:
    """What `premise` takes as given beyond that the inputs' dims are sizes, such as a function's `assume`."""
    if not isinstance(premise, Predicate):
        return []
    facts = Facts().given(none_negative(inputs))
    return [part for part in conjuncts(premise) if isinstance(part, Predicate) and not facts.proves(part)]


def input_named(graph: Graph, spelling: str) -> str:
    if (name := find_name(spelling, graph.inputs)) is not None:
        return name
    advice = suggestion(spelling, graph.inputs) or f"its inputs are {', '.join(list(graph.inputs)[:12])}"
    raise ValueError(f"the model has no input `{spelling}`; {advice}")


def _over_declared(name: str, value: Abstract, declared: Abstract) -> Abstract:
    if isinstance(declared, AbstractTensor) and declared != UNKNOWN and isinstance(value, AbstractTuple):
        raise ValueError(f"the input `{name}` is a tensor; give an array or `AbstractTensor(shape, dtype)` for it")
    if not isinstance(value, AbstractTensor) or not isinstance(declared, AbstractTensor):
        return value
    dtype = declared.dtype if value.dtype is unknown_dtype else value.dtype
    return AbstractTensor(declared.shape, dtype) if value.rank is None else attrs.evolve(value, dtype=dtype)
