"""Signs that the export folded a size into something that no shape shows. Such a model would run, and be wrong.

The batch needs none of this, since a run finds it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from math import isclose

from ..abstract import Dim, dims_in, product, symbols_of
from ..graph import Control, Node
from ..graph.verdict.learned_sizes import is_made_by_a_layer
from ..graph.verdict.origins import OriginFinder, Place
from ..primitives.nn.pooling import Pooling
from .choices import ConflictError
from .draft import SHAPE_READERS, Draft
from .step import Step

_SCALING = frozenset({"Mul", "Div", "Mod"})
_FINDERS = frozenset({"ArgMax", "ArgMin", "TopK"})
_WITH_SIZES = frozenset({"Reshape", "Expand", "Resize", "Slice", "Split", "Tile"})
_MAX_GRID_NODES = 64
_MAX_INDEX_NODES = 4  # between a position and its division by the width
_ORDINARY_WINDOW = 2


def look_for_hazards(step: Step) -> None:
    """Raise ConflictError if the node shows one."""
    draft, node = step.draft, step.node
    if node.operation.name in _SCALING:
        _mean_by_hand(draft, node)
        _position_taken_apart(draft, node)
    if not any(step.sizes.varies_otherwise(dim) for name in node.reads for dim in draft.dims(name)):
        return
    if isinstance(node.operation.action, Control):
        _inner_sizes(node.operation.action)
    elif isinstance(node.operation.action, Pooling):
        _window_of_the_whole_axis(step, node.operation.action)
    elif node.operation.name in _BY_OPERATOR:
        _BY_OPERATOR[node.operation.name](step)


def _varying(draft: Draft, dims: Iterable[Dim]) -> dict[Dim, int]:
    """Those that hold a freed size other than the batch, with their exported values."""
    sizes = draft.sizes
    return {dim: sizes.value(dim) for dim in dims if sizes.varies_otherwise(dim) and sizes.has_value(dim)}


def _scalar_among(draft: Draft, node: Node, sizes: Iterable[float]) -> str | None:
    """A constant of a few elements that the node reads, of which one is among `sizes`, or is the inverse of one."""
    wanted = [each for size in sizes if size > 1 for each in (size, 1 / size)]
    for name in filter(None, node.inputs):
        value = draft.tensor(name).value
        numbers = value.ravel().tolist() if value is not None and value.size <= 4 else []
        if any(isclose(abs(number), each, rel_tol=1e-4) for number in numbers for each in wanted):
            return name
    return None


def _ancestors(draft: Draft, name: str, limit: int | None = None) -> list[Node]:
    """The nodes whose results' elements reach a value, the nearest first."""
    names = [name]
    nodes: dict[Node, None] = {}
    for each in names:  # grows as it goes
        node = draft.producer(each)
        if node is not None and node not in nodes and len(nodes) != limit and not draft.is_constant(each):
            nodes[node] = None
            names += () if node.operation.name in SHAPE_READERS else node.reads
    return list(nodes)


def _mean_by_hand(draft: Draft, node: Node) -> None:
    for total in filter(None, map(draft.producer, node.inputs)):
        if total.operation.name == "ReduceSum" and (results := product(draft.dims(total.value))) != 0:
            for count, size in _varying(draft, [product(draft.dims(total.inputs[0])) // results]).items():
                if name := _scalar_among(draft, node, (size, size - 1)):
                    raise ConflictError(f"the constant `{name}` scales a sum, and may be its number of terms, {count}")


def _position_taken_apart(draft: Draft, node: Node) -> None:
    """The position of a peak in a flattened image becomes a row and a column by a division by the width."""
    sources = _ancestors(draft, node.inputs[0], _MAX_INDEX_NODES) if node.operation.name != "Mul" else []
    for finder in (each for each in sources if each.operation.name in _FINDERS):
        searched = {symbol for dim in draft.dims(finder.inputs[0]) for symbol in symbols_of(dim)}
        for dim, size in _varying(draft, (dim for dim in draft.homes if symbols_of(dim) <= searched)).items():
            if name := _scalar_among(draft, node, [size]):
                raise ConflictError(f"the constant `{name}` divides a position, and may stand for {dim}")


def _inner_sizes(action: Control) -> None:
    for node in (node for outer in action.graphs for graph in outer.walk() for node in graph.nodes):
        if node.operation.name in _WITH_SIZES:
            raise ConflictError(f"its graph has a {node.operation.name}, and inner graphs are not rewritten")


def _window_of_the_whole_axis(step: Step, pool: Pooling) -> None:
    varying = _varying(step.draft, step.dims(0))
    for window, dim in zip(pool.kernel_shape, step.dims(0)[2:], strict=False):
        if window > _ORDINARY_WINDOW and window == varying.get(dim) and not any(step.attribute("pads", ())):
            raise ConflictError(f"its window of {window} covers the whole axis, and may or may not stand for {dim}")


def _sampling_grid(step: Step) -> None:
    """A grid mostly has the image's size, and its pixels become coordinates by a division by that size."""
    draft, image = step.draft, _varying(step.draft, step.dims(0)[2:])
    if fixed := [dim for dim in step.dims(1)[1:-1] if dim in image.values()]:
        raise ConflictError(f"its grid has a fixed size of {fixed[0]}, which may be the size of the image")
    divisors = [(size - less) / half for size in image.values() for less in (0, 1) for half in (1, 2)]
    for node in _ancestors(draft, step.inputs[1], _MAX_GRID_NODES):
        if node.operation.name in _SCALING and (name := _scalar_among(draft, node, divisors)):
            raise ConflictError(f"the constant `{name}` scales its grid, and may be the size of the image")


def _stated_output(step: Step) -> None:
    if step.attribute("output_shape") or (
        step.proto.op_type == "MaxUnpool" and step.draft.is_constant(step.inputs[-1])
    ):
        raise ConflictError("its output has a fixed shape, which may have followed from the sizes")


_BY_OPERATOR: dict[str, Callable[[Step], None]] = {
    "ConvTranspose": _stated_output,
    "GridSample": _sampling_grid,
    "MaxUnpool": _stated_output,
}


def look_at_the_whole(draft: Draft) -> None:
    """Raise ConflictError for a hazard that no one node shows."""
    if varying := _varying(draft, draft.homes):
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
        if len(draft.dims(home)) == len(dims) and dims[axis] == size > _ORDINARY_WINDOW and dim not in dims:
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
            if _varying(draft, grown) and node.inputs[0] not in _sources(draft, node.inputs[-1]):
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
    nodes = (node for node in _ancestors(draft, name) if node.operation.name not in SHAPE_READERS)
    return {name, *(each for node in nodes for each in node.reads)}


def doubts(draft: Draft) -> Iterator[str]:
    """Constants that were left as they are, and are most likely meant to be, but might have followed a size."""
    inputs = _varying(draft, (dim for name in draft.graph.inputs for dim in draft.dims(name)))
    said: set[object] = set()
    for proto, node in zip(draft.protos, draft.graph.nodes, strict=True):
        where = f"{node.operation.name} `{node.name or node.value}`"
        if node.name.startswith(draft.original.prefix) or all(map(draft.is_constant, node.outputs)):
            continue
        for dim, size in inputs.items() if node.operation.name in {*_SCALING, "Add", "Sub", "Clip", "Min"} else ():
            if dim not in said and size > _ORDINARY_WINDOW and (name := _scalar_among(draft, node, [size])):
                said.add(dim)
                yield f"that `{name}` in {where} was equal to {dim} only by chance"
        pads, strides = (
            [n for each in proto.attribute if each.name == key for n in each.ints] for key in ("pads", "strides")
        )
        is_uneven = pads[: len(strides)] != pads[len(strides) :] and max(strides, default=1) > 1
        if "pads" not in said and is_uneven and _varying(draft, draft.dims(node.inputs[0])):
            said.add("pads")
            yield f"that the uneven pads of {where} are not SAME padding, which is another at odd sizes"
