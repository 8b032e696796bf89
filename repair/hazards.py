"""Signs that the export folded a size into something that no shape shows. Such a model would run, and be wrong."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import isclose

from ..abstract import Dim, dims_in, product, symbols_of
from ..graph import Control, Node
from .choices import ConflictError
from .draft import SHAPE_READERS, Draft
from .step import Step

_SCALING = frozenset({"Mul", "Div"})
_WITH_SIZES = frozenset({"Reshape", "Expand", "Resize", "Slice", "Split", "Tile"})
_MAX_GRID_NODES = 64


def look_for_hazards(step: Step) -> None:
    """Raise ConflictError if the node shows one."""
    varies = any(step.sizes.varies_otherwise(dim) for name in step.node.reads for dim in step.draft.dims(name))
    if step.proto.op_type in _SCALING:
        _mean_by_hand(step.draft, step.node)
    elif varies and step.proto.op_type == "GridSample":
        _normalised_grid(step)
    elif varies and isinstance(action := step.node.operation.action, Control):
        for node in (node for outer in action.graphs for graph in outer.walk() for node in graph.nodes):
            if node.operation.name in _WITH_SIZES:
                raise ConflictError(f"its graph has a {node.operation.name}, and inner graphs are not rewritten")


def _scalars(draft: Draft, node: Node) -> Iterator[tuple[str, float]]:
    for name in node.inputs:
        if (value := draft.tensor(name).value) is not None and value.size <= 3:
            yield from ((name, abs(float(number))) for number in value.flat if number)


def _matches(number: float, sizes: Iterable[float]) -> bool:
    return any(
        size > 1 and (isclose(number, size, rel_tol=1e-4) or isclose(number * size, 1, rel_tol=1e-4)) for size in sizes
    )


def _mean_by_hand(draft: Draft, node: Node) -> None:
    for total in map(draft.producer, node.inputs):
        if total is None or total.operation.name != "ReduceSum":
            continue
        count = product(draft.dims(total.inputs[0])) // product(draft.dims(total.value))
        if draft.sizes.varies_otherwise(count) and draft.sizes.has_value(count):
            exported = draft.sizes.value(count)
            for name, number in _scalars(draft, node):
                if _matches(number, (exported, exported - 1)):
                    raise ConflictError(f"the constant `{name}` scales a sum, and may be its number of terms, {count}")


def _normalised_grid(step: Step) -> None:
    """Pixels become coordinates from -1 to 1 by a division by the image's size."""
    draft, sizes = step.draft, step.sizes
    extents = [sizes.value(dim) for dim in step.dims(0)[2:] if sizes.varies_otherwise(dim) and sizes.has_value(dim)]
    divisors = [(extent - less) / half for extent in extents for less in (0, 1) for half in (1, 2)]
    for node in _ancestors(draft, step.inputs[1], _MAX_GRID_NODES):
        for name, number in _scalars(draft, node) if node.operation.name in _SCALING else ():
            if _matches(number, divisors):
                raise ConflictError(f"the constant `{name}` scales its grid, and may be the size of the image")


def _ancestors(draft: Draft, name: str, limit: int | None = None) -> list[Node]:
    """The nodes whose results' elements reach a value, the nearest first."""
    names = [name]
    nodes: dict[Node, None] = {}
    for each in names:  # grows as it goes
        if (node := draft.producer(each)) is not None and node not in nodes and len(nodes) != limit:
            nodes[node] = None
            names += () if node.operation.name in SHAPE_READERS else node.reads
    return list(nodes)


def look_at_the_whole(draft: Draft) -> None:
    """Raise ConflictError for a hazard that no one node shows."""
    sizes, graph = draft.sizes, draft.original.graph
    varying = {sizes.as_exported(dim): dim for dim in reversed(draft.homes) if sizes.varies_otherwise(dim)}
    for name in filter(draft.is_constant, graph.outputs):
        if varying and draft.tensor(name).shape.size != 1:
            raise ConflictError(f"the output `{name}` is a constant, which may have been computed from the sizes")
    _folded_position(draft)


def _folded_position(draft: Draft) -> None:
    """A decoder's new token is at the position after its cache. Unless an input says so, that was folded away."""
    inputs = {name for name in draft.graph.inputs if name in draft.from_data}
    appended: dict[str, tuple[Node, Dim]] = {}
    for node in draft.graph.nodes:
        if node.operation.name == "Concat" and node.inputs[0] in inputs and not inputs.issuperset(node.inputs):
            grown = [dim for dim in draft.dims(node.inputs[0]) if dim not in draft.dims(node.value)]
            if grown and draft.sizes.varies_otherwise(grown[0]):
                appended[node.inputs[0]] = node, grown[0]
    for node, dim in appended.values():
        reads = {name for each in _ancestors(draft, node.inputs[-1]) for name in each.reads}
        knows_length = any(
            symbols_of(dim) & each.symbols for name in reads - inputs for each in dims_in(draft.tensor(name))
        )
        is_first_layer = reads.isdisjoint(appended) or not any(
            each.operation.name == "Concat" and each.inputs[0] in appended
            for each in _ancestors(draft, node.inputs[-1])
        )
        if is_first_layer and (knows_length or len((reads & inputs).difference(appended)) > 1):
            return
    for name, (_, dim) in appended.items():
        raise ConflictError(
            f"`{name}` is a cache of length {dim}, but no input gives the new token's position, "
            "so the export may have folded it into a constant"
        )
