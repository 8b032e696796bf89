"""Signs that a node mixes the samples of a batch. A run finds most, but only where random inputs reach them."""

from __future__ import annotations

from collections.abc import Sequence

from ..abstract import AbstractTensor, Dim, Rewriter
from ..graph import Node
from ..graph.inference.scope import Scope
from ..primitives.math.reduction import Softmax
from ..primitives.nn.normalization import LayerNormalization
from .choices import ConflictError
from .draft import SHAPE_READERS, Draft
from .sizes import LARGE_BATCH, Sizes

_RUNNING = frozenset({"CumSum", "CumProd"})
_TIMES = (1, 2, LARGE_BATCH)


def keep_samples_apart(draft: Draft, node: Node) -> None:
    """Raise ConflictError if the node, or one in its graphs, mixes or drops samples."""
    if draft.sizes.batch is not None and not draft.from_data.isdisjoint(node.reads):
        _look_at(draft.scope, node, draft.sizes, [name for name in node.reads if name in draft.from_data])


def _look_at(scope: Scope, node: Node, sizes: Sizes, samples: Sequence[str]) -> None:
    assert sizes.batch is not None
    if node.operation.name in SHAPE_READERS or not any(
        sizes.has_batch(dim) for name in samples for dim in _dims(scope, name)
    ):
        return
    where = f"the {node.operation.name} in its graph" if scope.caller else "it"
    if any(map(sizes.has_batch, _axes_worked_along(scope, node))):
        raise ConflictError(f"{where} works along an axis that holds `{sizes.batch.name}`, and so mixes the samples")
    # A result of the samples is twice as large for twice as many. If it is not, they were mixed or dropped.
    for x in map(scope.values.get, filter(None, node.outputs)):
        if isinstance(x, AbstractTensor) and x.rank is not None and all(map(sizes.has_value, x.shape)):
            counts = {n: sizes.value(Rewriter({sizes.batch: n * sizes.batch.dim})(x.shape.size)) for n in _TIMES}
            if any(count != n * counts[1] for n, count in counts.items()):
                raise ConflictError(
                    f"{where} gives {x}, and so does not keep the samples of `{sizes.batch.name}` apart"
                )
    for inner in scope.inner.get(node, ()):
        for each in inner.graph.nodes:
            _look_at(inner, each, sizes, each.reads)


def _dims(scope: Scope, name: str) -> tuple[Dim, ...]:
    x = scope.values.get(name)
    return x.shape.dims if isinstance(x, AbstractTensor) and x.rank else ()


def _axes_worked_along(scope: Scope, node: Node) -> Sequence[Dim]:
    """The sizes of those axes along which each result depends on several elements, though the shape is kept."""
    action, dims = node.operation.action, _dims(scope, node.inputs[0]) if node.inputs else ()
    if dims and isinstance(action, Softmax | LayerNormalization):
        return [dims[action.axis]] if isinstance(action, Softmax) and not action.flatten else dims[action.axis :]
    if dims and node.operation.name in _RUNNING and isinstance(axis := scope.values[node.inputs[1]], AbstractTensor):
        return [dims[each] for each in axis.elements or () if isinstance(each, int)]
    return ()


def look_at_the_outputs(draft: Draft) -> None:
    """A constant output that starts with the exported batch, in its shape or its elements, may have followed it."""
    if (batch := draft.sizes.batch) is None:
        return
    for name in filter(draft.is_constant, draft.original.graph.outputs):
        x, size = draft.tensor(name), draft.sizes.exported[batch]
        is_shape = x.rank == 1 and x.dtype.is_integer and x.elements is not None and x.elements[:1] == (size,)
        if is_shape or draft.dims(name)[:1] == (size,):
            raise ConflictError(
                f"the output `{name}` is a constant, {x.bare()}, which may have followed `{batch.name}`", value=name
            )
