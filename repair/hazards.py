"""Signs that the export folded a size into something that no shape shows. Such a model would run, and be wrong.

The batch needs none of this: a run finds it, and `batches.py` what a run may miss.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..abstract import Dim, dims_in, product, symbols_of
from ..graph import Control, Loop, Node
from ..graph.verdict.learned_sizes import is_made_by_a_layer
from ..graph.verdict.origins import OriginFinder, Place
from ..primitives.nn.pooling import Pooling
from .choices import ConflictError
from .coincidences import ORDINARY_WINDOW, SCALING, ancestors, scalar_among, varying_sizes
from .draft import SHAPE_READERS, Draft
from .step import Step

_FINDERS = frozenset({"ArgMax", "ArgMin", "TopK"})
_WITH_SIZES = frozenset({"Reshape", "Expand", "Resize", "Slice", "Split", "Tile"})
_MAX_GRID_NODES = 64
_MAX_INDEX_NODES = 4  # between a position and its division by the width
_MAX_SUM_NODES = 3  # between a sum and its division


def look_for_hazards(step: Step) -> None:
    """Raise ConflictError if the node shows one."""
    draft, node = step.draft, step.node
    if node.operation.name in SCALING:
        _mean_by_hand(draft, node)
        _position_taken_apart(draft, node)
    if isinstance(node.operation.action, Loop):
        _fixed_trip_count(step)
    if not any(step.sizes.varies_otherwise(dim) for name in node.reads for dim in draft.dims(name)):
        return
    if isinstance(node.operation.action, Control):
        _inner_sizes(node.operation.action)
    elif isinstance(node.operation.action, Pooling):
        _window_of_the_whole_axis(step, node.operation.action)
    elif node.operation.name in _BY_OPERATOR:
        _BY_OPERATOR[node.operation.name](step)


def _terms(draft: Draft, node: Node) -> Dim:
    """How many numbers each result of the node is the sum of; 1 if it is no sum."""
    dims = draft.dims(node.inputs[0]) if node.inputs else ()
    if node.operation.name == "ReduceSum" and (results := product(draft.dims(node.value))) != 0:
        return product(dims) // results
    return dims[-1] if node.operation.name == "MatMul" and dims else 1


def _mean_by_hand(draft: Draft, node: Node) -> None:
    """A sum, or one of sums, that is divided by its number of terms, or by all that it has read as a Gram matrix is."""
    near = dict.fromkeys(each for name in filter(None, node.inputs) for each in ancestors(draft, name, _MAX_SUM_NODES))
    terms = {each: count for each in near if (count := _terms(draft, each)) != 1}
    wholes = ([dim for dim in draft.dims(each.inputs[0]) if not draft.sizes.has_batch(dim)] for each in terms)
    sums = [count for each, count in terms.items() if each.operation.name == "ReduceSum"]
    grams = [
        product(dims) for each, dims in zip(terms, wholes, strict=True) if draft.sizes.varies_otherwise(terms[each])
    ]
    _refuse_count(draft, node, [*terms.values(), product(sums), *grams])


def _mean_term_by_term(step: Step) -> None:
    """A division by the number of terms may come before the sum, too."""
    draft, dims = step.draft, step.dims(0)
    axes = [-1] if step.proto.op_type == "MatMul" else step.integers(1, "axes")
    count = product([dims[axis] for axis in axes if isinstance(axis, int)] if axes and dims else dims)
    if (before := draft.producer(step.inputs[0])) is not None and before.operation.name in SCALING:
        _refuse_count(draft, before, [count])


def _refuse_count(draft: Draft, node: Node, counts: Iterable[Dim]) -> None:
    for count, size in varying_sizes(draft, counts).items():
        if name := scalar_among(draft, node, (size, size - 1)):
            raise ConflictError(f"the constant `{name}` scales a sum, and may be its number of terms, {count}")


def _position_taken_apart(draft: Draft, node: Node) -> None:
    """The position of a peak in a flattened image becomes a row and a column by a division by the width."""
    sources = ancestors(draft, node.inputs[0], _MAX_INDEX_NODES) if node.operation.name != "Mul" else []
    for finder in (each for each in sources if each.operation.name in _FINDERS):
        searched = {symbol for dim in draft.dims(finder.inputs[0]) for symbol in symbols_of(dim)}
        for dim, size in varying_sizes(draft, (dim for dim in draft.homes if symbols_of(dim) <= searched)).items():
            if name := scalar_among(draft, node, [size]):
                raise ConflictError(f"the constant `{name}` divides a position, and may stand for {dim}")


def _inner_sizes(action: Control) -> None:
    for node in (node for outer in action.graphs for graph in outer.walk() for node in graph.nodes):
        if node.operation.name in _WITH_SIZES:
            raise ConflictError(f"its graph has a {node.operation.name}, and inner graphs are not rewritten")


def _fixed_trip_count(step: Step) -> None:
    for count in step.integers(0) or () if step.has_input(0) else ():
        for dim in [*step.known_sizes(count), *step.known_sizes(count + 1)] if isinstance(count, int) else ():
            if step.sizes.varies(dim):
                raise ConflictError(f"it makes {count} turns, which may have followed from {dim}")


def _transform_length(step: Step) -> None:
    for dim, size in varying_sizes(step.draft, step.dims(0)).items():
        if step.has_input(1) and step.integers(1) == [size]:
            raise ConflictError(f"its length of {size} may or may not stand for {dim}")


def _one_output_for_each_position(step: Step) -> None:
    dim = step.dims(0)[step.attribute("axis", 0)]
    if varying_sizes(step.draft, [dim]).get(dim) == len(step.node.outputs) > ORDINARY_WINDOW:
        raise ConflictError(f"it has an output for each position of {dim}, as a loop that was unrolled has")


def _window_of_the_whole_axis(step: Step, pool: Pooling) -> None:
    varying = varying_sizes(step.draft, step.dims(0))
    for window, dim in zip(pool.kernel_shape, step.dims(0)[2:], strict=False):
        if window > ORDINARY_WINDOW and window == varying.get(dim) and not any(step.attribute("pads", ())):
            raise ConflictError(f"its window of {window} covers the whole axis, and may or may not stand for {dim}")


def _sampling_grid(step: Step) -> None:
    """A grid mostly has the image's size, and its pixels become coordinates by a division by that size."""
    draft, image = step.draft, varying_sizes(step.draft, step.dims(0)[2:])
    if fixed := [dim for dim in step.dims(1)[1:-1] if dim in image.values()]:
        raise ConflictError(f"its grid has a fixed size of {fixed[0]}, which may be the size of the image")
    divisors = [(size - less) / half for size in image.values() for less in (0, 1) for half in (1, 2)]
    for node in ancestors(draft, step.inputs[1], _MAX_GRID_NODES):
        if node.operation.name in SCALING and (name := scalar_among(draft, node, divisors)):
            raise ConflictError(f"the constant `{name}` scales its grid, and may be the size of the image")


def _stated_output(step: Step) -> None:
    if step.attribute("output_shape") or (
        step.proto.op_type == "MaxUnpool" and step.draft.is_constant(step.inputs[-1])
    ):
        raise ConflictError("its output has a fixed shape, which may have followed from the sizes")


_BY_OPERATOR: dict[str, Callable[[Step], None]] = {
    "ConvTranspose": _stated_output,
    "DFT": _transform_length,
    "GridSample": _sampling_grid,
    "MatMul": _mean_term_by_term,
    "MaxUnpool": _stated_output,
    "ReduceSum": _mean_term_by_term,
    "Split": _one_output_for_each_position,
}


def look_at_the_whole(draft: Draft) -> None:
    """Raise ConflictError for a hazard that no one node shows."""
    if varying := varying_sizes(draft, draft.homes):
        for name in draft.original.graph.outputs:
            _fixed_output(draft, name, varying)
        _folded_position(draft)


def _fixed_output(draft: Draft, name: str, varying: dict[Dim, int]) -> None:
    dims = draft.dims(name)
    if draft.is_constant(name) and product(dims) != 1:
        raise ConflictError(
            f"the output `{name}` is a constant, which may have been computed from the sizes", value=name
        )
    for dim, size in varying.items():
        home, axis = draft.homes[dim]
        if len(draft.dims(home)) == len(dims) and dims[axis] == size > ORDINARY_WINDOW and dim not in dims:
            trail = OriginFinder().trail(Place(draft.scope, name, "size", axis))
            if not is_made_by_a_layer(trail) and trail[-1].name not in draft.graph.inputs:
                raise ConflictError(
                    f"axis {axis} of the output `{name}` stays {size}, which may stand for {dim}", value=name
                )


def _folded_position(draft: Draft) -> None:
    """A decoder's new token is at the position after its cache. Unless something gives that, it was folded away."""
    inputs = draft.from_data.intersection(draft.graph.inputs)
    caches: dict[str, tuple[Node, Dim]] = {}
    for node in draft.graph.nodes:
        if node.operation.name == "Concat" and node.inputs[0] in inputs and not inputs.issuperset(node.inputs):
            grown = [dim for dim in draft.dims(node.inputs[0]) if dim not in draft.dims(node.value)]
            if varying_sizes(draft, grown) and node.inputs[0] not in _sources(draft, node.inputs[-1]):
                caches[node.inputs[0]] = node, grown[0]
    for node, dim in caches.values():
        sources = _sources(draft, node.inputs[-1])
        reads_length = any(
            symbols_of(dim) & each.symbols for name in sources - inputs for each in dims_in(draft.tensor(name))
        )
        # A later layer has seen the mask as well, which is an input but no position.
        if sources.isdisjoint(caches) and (reads_length or len(sources & inputs) > 1):
            return
    for name, (_, dim) in caches.items():
        raise ConflictError(
            f"`{name}` is a cache of length {dim}, but no input gives the new token's position, "
            "so the export may have folded it into a constant"
        )


def _sources(draft: Draft, name: str) -> set[str]:
    """The values whose elements reach this one."""
    nodes = (node for node in ancestors(draft, name) if node.operation.name not in SHAPE_READERS)
    return {name, *(each for node in nodes for each in node.reads)}
