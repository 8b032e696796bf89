"""Values given in place of a graph's declared inputs."""

from __future__ import annotations

import copy
import difflib
import re
from collections.abc import Mapping
from typing import Any

from ..abstract import (
    UNKNOWN,
    Abstract,
    AbstractTensor,
    AbstractTuple,
    SymbolKind,
    abstract_of,
    all_of,
    dims_in,
    is_nameable,
    symbol,
    symbols_of,
    unknown_dtype,
)
from ..abstract.predicates import conjuncts
from .model import Graph


def with_inputs(graph: Graph, inputs: Mapping[str, Any]) -> tuple[Graph, dict[str, Abstract]]:
    """The graph with the symbols that it has once `inputs` replace the declared ones, and their abstract values.

    A dtype or a rank that is left unknown stays as declared. ValueError for a name that is no input.
    """
    if not inputs:
        return graph, {}
    changed = copy.copy(graph)
    changed.symbols = dict(graph.symbols)
    given = {}
    for spelling, value in inputs.items():
        name = _input_named(graph, spelling)
        given[name] = _completed(changed, name, abstract_of(value))
    used = {
        each.name
        for value in (graph.inputs | given).values()
        for dim in dims_in(value)
        for each in dim.symbols
        if each.kind is SymbolKind.INPUT
    }
    changed.symbols = {
        name: changed.symbols.get(name, name) for name in (*changed.symbols, *sorted(used)) if name in used
    }
    changed.premise = all_of(
        *(part for part in conjuncts(graph.premise) if all(s.name in used for s in symbols_of(part)))
    )
    return changed, given


def _input_named(graph: Graph, spelling: str) -> str:
    loose = [name for name in graph.inputs if name.casefold() == spelling.strip().casefold()]
    if spelling in graph.inputs or len(loose) == 1:
        return spelling if spelling in graph.inputs else loose[0]
    near = difflib.get_close_matches(spelling, graph.inputs, 1)
    advice = f"did you mean `{near[0]}`?" if near else f"its inputs are {', '.join(list(graph.inputs)[:12])}"
    raise ValueError(f"the model has no input `{spelling}`; {advice}")


def _completed(graph: Graph, name: str, value: Abstract) -> Abstract:
    declared = graph.inputs[name]
    if isinstance(declared, AbstractTensor) and declared != UNKNOWN and isinstance(value, AbstractTuple):
        raise ValueError(f"the input `{name}` is a tensor; give an array or `AbstractTensor(shape, dtype)` for it")
    if not isinstance(value, AbstractTensor) or not isinstance(declared, AbstractTensor):
        return value
    dtype = declared.dtype if value.dtype is unknown_dtype else value.dtype
    if value.rank is None:
        return AbstractTensor(declared.shape, dtype)
    dims = list(value.shape)
    for axis, dim in enumerate(dims):
        if not is_nameable(dim):  # an unnamed size of an input is the caller's to choose, like a named one
            identifier = re.sub(r"\W+|^(?=\d)", "_", f"{name}_{axis}", flags=re.ASCII)
            graph.symbols.setdefault(identifier, f"{name}[{axis}]")
            dims[axis] = symbol(identifier)
    return AbstractTensor(dims, dtype, elements=value.elements, spans=value.spans)
