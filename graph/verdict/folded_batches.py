"""Finds a Reshape that has a constant where its input has the batch, though it runs at other batch sizes too."""

from __future__ import annotations

from ...abstract import Abstract, AbstractTensor, Dim, Expr, Symbol, SymbolKind, symbols_of
from ...primitives.array.layout import Reshape
from ..inference.analysis import Analysis
from ..inference.scope import Site
from ..ir import Control
from .thawing import reshape_operands


def batch_symbols(analysis: Analysis) -> set[Symbol]:
    """The sizes that are named as a batch, or if there are none, those that lead an input of several axes."""
    graph, values = analysis.graph, analysis.scope.values
    shapes = [x.shape for name in graph.inputs if isinstance(x := values[name], AbstractTensor) and x.rank]

    def symbols(dims: list[int | Expr]) -> set[Symbol]:
        atoms = (dim.atom for dim in dims if isinstance(dim, Expr))
        return {atom for atom in atoms if isinstance(atom, Symbol) and atom.kind is SymbolKind.INPUT}

    named = {each for each in symbols([dim for shape in shapes for dim in shape]) if "batch" in each.name.lower()}
    return named or symbols([shape[0] for shape in shapes if len(shape) > 1])


def folded_batches(analysis: Analysis) -> dict[Symbol, int]:
    """Each such batch, and the constant. A fold that is undone before the outputs is a trick, and no fault."""
    found = {}
    for batch in sorted(batch_symbols(analysis) & _sizes_that_reshapes_drop(analysis), key=lambda each: each.name):
        lacking = {name for name in analysis.graph.outputs if _lacks(analysis, name, batch)}
        if lacking and (size := _last_fold(analysis, batch, lacking)) is not None:
            found[batch] = size
    return found


def _sizes_that_reshapes_drop(analysis: Analysis) -> set[Symbol]:
    """Each is an axis of some Reshape's input, and not of its result. A search for every batch would be slow."""
    dropped = set()
    for scope in analysis.scopes():
        for node in scope.first_nodes:
            if isinstance(node.operation.action, Reshape) and node.inputs:
                dropped |= _axes(scope.values[node.inputs[0]]) - _axes(scope.values[node.value])
    return {dim.atom for dim in dropped if isinstance(dim, Expr) and isinstance(dim.atom, Symbol)}


def _axes(x: Abstract | None) -> set[Dim]:
    return set(x.shape) if isinstance(x, AbstractTensor) and x.rank else set()


def _lacks(analysis: Analysis, name: str, batch: Symbol) -> bool:
    """Whether the output has no axis for the batch, and is not stacked sample after sample either."""
    x = analysis.scope.values[name]
    if not isinstance(x, AbstractTensor) or not x.rank or not x.is_settled:
        return False
    batches = batch.dim, analysis.scope.facts.simplify(batch.dim)
    return not any(each in x.shape.dims or symbols_of(each) & symbols_of(x.shape[0]) for each in batches)


def _last_fold(analysis: Analysis, batch: Symbol, outputs: set[str]) -> int | None:
    """The search goes back from the outputs, as far as the values that have an axis for the batch."""
    scope, wanted = analysis.scope, set(outputs)
    for node in reversed(analysis.graph.nodes):
        if wanted.isdisjoint(node.outputs):
            continue
        wanted.update(name for name in node.reads if name not in wanted and batch.dim not in _axes(scope.values[name]))
        if isinstance(node.operation.action, Reshape | Control) and (size := _fold_in(Site(scope, node), batch)):
            return size
    return None


def _fold_in(site: Site, batch: Symbol) -> int | None:
    """The constant in the batch's place, in this node or in one of its graphs."""
    scope, node = site
    if isinstance(node.operation.action, Control):
        inner = (Site(body, each) for body in scope.inner.get(node, ()) for each in body.graph.nodes)
        return next(filter(None, (_fold_in(each, batch) for each in inner)), None)
    operands = reshape_operands(node.operation, scope.inputs_of(node))
    result = scope.values[node.value]
    if operands is None or not isinstance(result, AbstractTensor) or result.rank is None:
        return None
    old, new, target = operands[0].shape, result.shape, operands[1].elements or ()
    if batch.dim not in old.dims or batch.dim in new.dims:
        return None
    outer = old[: old.dims.index(batch.dim)].size
    for position, size in enumerate(target):
        if new[:position].size == outer:
            # In a shape of a lower rank, a larger constant may be the product of the batch and the next size.
            is_plain = size == 1 or -1 in target or len(new) >= len(old)
            return size if isinstance(size, int) and size > 0 and is_plain else None
    return None
