"""Holds what a file declares of its values against what is inferred. Declarations are never trusted over it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from ...abstract import (
    Abstract,
    AbstractMap,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Dim,
    all_of,
    dims_in,
    eq,
    ne,
    on_inputs_only,
    parse_dim,
    symbol,
    symbols_of,
    unknown_dtype,
)
from ...checks import Diagnostic, Facts
from ...checks.prover.search import find_sizes
from ..inference.scope import Finding, Scope, Site
from ..ir import Declared, Graph


def check_declarations(scope: Scope, facts: Facts | None) -> Iterator[Finding]:
    """Findings for one run of a graph. `facts` are those of a run that succeeds.

    They are None for a graph that never runs. It has no shapes, but a runtime checks its types all the same.
    """
    graph = scope.graph
    untrue_inputs = list(_untrue_inputs(scope))
    yield from untrue_inputs
    said = {each.diagnostic.message for each in untrue_inputs}
    is_exact, outputs = scope.caller is None and not scope.follows_fault, set(graph.outputs)
    stale: dict[str, str] = {}  # each value with a stale shape, and the first of those that lead to it
    clashes: dict[tuple[int, Declared], bool] = {}
    for name in filter(graph.declared.__contains__, scope.values if graph.declared else ()):
        declared, value = graph.declared[name], scope.values[name]
        if value is None or name in graph.captures:
            continue
        if name in graph.declared_containers or not isinstance(value, AbstractTensor):
            yield from _untrue_container(scope, name, value)
            continue
        if declared.dtype not in (None, value.dtype) and value.dtype is not unknown_dtype:
            message = f"`{name}` is declared {declared.dtype}, but is {value.dtype}"
            if message not in said:  # a body may declare an input twice
                yield _finding(scope, name, Diagnostic("declared-dtype", message, value=name))
        if facts is None:
            continue
        if (key := (id(value), declared)) not in clashes:
            clashes[key] = _clashes(value, declared, facts, is_exact=is_exact)
        if clashes[key]:
            node = graph.producers.get(name)
            stale[name] = next((stale[each] for each in (node.inputs if node else ()) if each in stale), name)
        elif is_exact and name in outputs:
            yield from _untrue_names(scope, name, value, declared, facts)
    followers = Counter(stale.values())
    for name, times in followers.items():
        dims = ", ".join("?" if dim is None else str(dim) for dim in graph.declared[name].dims or ())
        message = f"`{name}` is declared [{dims}], but is {scope.values[name]}"
        if times > 2:
            message += f"; {times - 1} after it are stale too"
        elif times > 1:
            message += "; the next is stale too"
        advice = "`primcheck fix MODEL -o OUT` rewrites the declarations"
        yield _finding(scope, name, Diagnostic("declared-shape", message, value=name, help=advice))


def _untrue_inputs(scope: Scope) -> Iterator[Finding]:
    """A body declares its inputs as well, and its node may give it others."""
    for name, declared in scope.graph.inputs.items() if scope.caller else ():
        # Inference has already doubted an optional on one side only, so just the contents are compared.
        if message := _type_clash(name, _content(declared), _content(scope.values[name])):
            yield Finding(Diagnostic("declared-dtype", message, value=name), scope.caller, scope=scope)


def _untrue_container(scope: Scope, name: str, value: Abstract) -> Iterator[Finding]:
    graph = scope.graph
    declared = graph.declared_containers.get(name) or AbstractTensor(None, graph.declared[name].dtype or unknown_dtype)
    if message := _type_clash(name, declared, value):
        yield _finding(scope, name, Diagnostic("declared-dtype", message, value=name))


def _content(value: Abstract | None) -> Abstract | None:
    return value.content if isinstance(value, AbstractOptional) else value


def _type_clash(name: str, declared: Abstract | None, value: Abstract | None) -> str | None:
    stated, actual = _type_text(declared), _type_text(value)
    return f"`{name}` is declared {stated}, but is {actual}" if stated and actual and stated != actual else None


def _type_text(value: Abstract | None) -> str | None:
    """Its type without any sizes; None if that is not wholly known."""
    match value:
        case AbstractTensor(dtype=dtype) if dtype is not unknown_dtype:
            return str(dtype)
        case AbstractSequence(dtype=dtype) if dtype is not unknown_dtype:
            return f"a sequence of {dtype}"
        case AbstractOptional(content=content) if text := _type_text(content):
            return f"optional ({text})"
        case AbstractMap() if unknown_dtype not in (value.key, value.value):
            return f"{'a map' if value.count is None else 'a sequence of maps'} from {value.key} to {value.value}"
    return None


def _finding(scope: Scope, name: str, diagnostic: Diagnostic) -> Finding:
    node = scope.graph.producers.get(name)
    return Finding(diagnostic, Site(scope, node) if node else None, scope=scope)


def _clashes(value: AbstractTensor, declared: Declared, facts: Facts, *, is_exact: bool) -> bool:
    if value.rank is None or declared.dims is None:
        return False
    if value.rank != len(declared.dims):
        return True
    # Inside a body or after a fault, the facts that would fix a varying size are missing, so only a sure clash counts.
    return any(
        surely_differ(facts, dim, stated) if is_exact else facts.proves(ne(dim, stated))
        for dim, stated in zip(value.shape, declared.dims, strict=True)
        if isinstance(stated, int) and dim != stated
    )


def surely_differ(facts: Facts, a: Dim, b: Dim) -> bool:
    """Whether the two surely differ at some sizes that work."""
    if (same := facts.decide(eq(a, b))) is not None:
        return not same
    return on_inputs_only(a - b) and find_sizes(all_of(ne(a, b), *facts.statements(symbols_of(a - b)))) is not None


def _untrue_names(
    scope: Scope, name: str, value: AbstractTensor, declared: Declared, facts: Facts
) -> Iterator[Finding]:
    for axis, stated in enumerate(declared.dims or () if value.rank is not None else ()):
        meant = _input_size(scope, stated) if isinstance(stated, str) else None
        if meant is not None and surely_differ(facts, value.shape[axis], meant):
            message = f"axis {axis} of the output `{name}` is declared `{stated}`, but is {value.shape[axis]}"
            advice = "give that axis a name of its own in the export, or rewrite it with `primcheck fix MODEL -o OUT`"
            yield _finding(scope, name, Diagnostic("declared-dim-name", message, value=name, help=advice))


def _input_size(scope: Scope, text: str) -> Dim | None:
    """The dim that `text` spells, if it is made of the names of input sizes that are still symbolic."""
    graph: Graph = scope.graph
    live = {
        each.name
        for name in graph.inputs
        if (x := scope.values.get(name))
        for dim in dims_in(x)
        for each in dim.symbols
    }
    sizes = {declared: symbol(name) for name, declared in graph.symbols.items() if name in live}
    try:
        return sizes.get(text) or parse_dim(text, sizes.__getitem__)
    except (KeyError, ValueError):
        return None
