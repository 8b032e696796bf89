"""A runtime gives a value the buffer of an earlier one that it believes to have the same shape.

If declarations make it believe so wrongly, the run fails when the buffer is too small. The plan that pairs the values
is made after the optimiser has changed the graph, so it is known only for a graph that the optimiser leaves alone.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TypeAlias

import attrs

from ....abstract import Abstract, AbstractTensor, Dim, dtypes
from ....checks import At, CheckAndConvert, Diagnostic, Severity
from ....graph import Declared, Node, Weight
from ....graph.inference.scope import Scope
from ....graph.verdict.declarations import surely_differ
from ..source import OnnxGraph
from .demands import Demand
from .loader import believed_types
from .optimiser import is_left_alone
from .runtime import Runtime

Kind: TypeAlias = tuple[int, tuple[int | str | None, ...]]  # the bits of an element, and the believed dims

_VIEWS = frozenset({"Flatten", "Reshape"})  # always in the buffer of their input
_IN_PLACE = frozenset({"Relu", "Tanh"})  # in that of an input which nothing else reads
_ADVICE = "`primcheck infer -o` rewrites the declarations"


def buffer_demands(runtime: Runtime, scope: Scope) -> list[Demand]:
    """`scope` is that of a check of the main graph which found no error."""
    graph = scope.graph
    assert isinstance(graph, OnnxGraph)
    if not graph.proto.value_info or not runtime.departs("buffer-reuse"):
        return []
    believed, agree = believed_types(graph.model)
    kinds = _kinds(believed, graph)
    mistaken = next(_mistaken_pairs(kinds, scope), None)
    if mistaken is None:
        return []
    nodes = [node for node in graph.nodes if not isinstance(node, Demand)]
    is_planned = agree and is_left_alone(nodes, scope)
    pairs = _shared_buffers(_in_order_of_running(nodes, graph), kinds, graph) if is_planned else [mistaken]
    state = _require_room if is_planned else _doubt
    return [
        Demand(node.operation.name, name, [owner, name], partial(state, runtime, owner, name), node.name)
        for owner, name in pairs
        for node in [graph.producers[name]]
    ]


def _kinds(believed: Mapping[str, Declared], graph: OnnxGraph) -> dict[str, Kind]:
    """Of the values whose every size the runtime has a number or a name for. It does not make up names."""
    written = {dim for each in graph.declared.values() for dim in each.dims or ()} | set(graph.symbols.values())
    return {
        name: (dtype.bits, dims)
        for name, (dtype, dims) in believed.items()
        if dtype is not None and dtype is not dtypes.string and dims is not None
        if all(isinstance(dim, int) or (dim is not None and dim in written) for dim in dims)
        if name in graph.producers and name not in graph.outputs
        if not isinstance(graph.producers[name].operation.action, Weight)
    }


def _mistaken_pairs(kinds: Mapping[str, Kind], scope: Scope) -> Iterator[tuple[str, str]]:
    """Values that are believed to have one shape, and at some sizes have different numbers of elements."""
    by_kind: dict[Kind, dict[Dim, str]] = defaultdict(dict)
    for name in filter(kinds.__contains__, scope.graph.producers):
        x = scope.values.get(name)
        if isinstance(x, AbstractTensor) and x.rank is not None:
            counts = by_kind[kinds[name]]
            if counts.setdefault(x.shape.size, name) == name:
                first, count = next((each, size) for size, each in counts.items())
                if surely_differ(scope.facts, count, x.shape.size):
                    yield first, name


def _in_order_of_running(nodes: Sequence[Node], graph: OnnxGraph) -> list[Node]:
    """Depth first from the nodes that nothing reads, taking the last in the file first."""
    position = {node: index for index, node in enumerate(nodes)}
    read = {name for node in nodes for name in node.inputs}
    pending = [(node, False) for node in nodes if read.isdisjoint(node.outputs)]
    order: list[Node] = []
    seen: set[Node] = set()
    while pending:
        node, is_ready = pending.pop()
        if is_ready:
            order.append(node)
        elif node not in seen and not isinstance(node.operation.action, Weight):
            seen.add(node)
            sources = {graph.producers[name] for name in node.inputs if name in graph.producers}
            pending += [(node, True), *((each, False) for each in sorted(sources, key=position.__getitem__))]
    return order


def _shared_buffers(order: Sequence[Node], kinds: Mapping[str, Kind], graph: OnnxGraph) -> Iterator[tuple[str, str]]:
    """Each value that gets an earlier buffer, after the value that the buffer was made for."""
    uses = Counter(name for node in order for name in (*node.inputs, *node.outputs))
    uses.update([*graph.inputs, *graph.weights, *graph.outputs])  # these are never freed
    owners: dict[str, str] = {}
    free: list[str] = []  # the latest first
    for node in order:
        op, name, source = node.operation.name, node.value, node.inputs[0]
        owner, kind = owners.get(source, source), kinds.get(name)
        is_in_place = op in _IN_PLACE and uses[owner] == 1 and kind is not None and kinds.get(source) == kind
        if name in graph.outputs:
            owner = name
        elif op not in _VIEWS and not is_in_place:
            owner = next((each for each in free if kind is not None and kinds.get(each) == kind), name)
        if owner != name:
            owners[name] = owner
            uses[owner] += uses[name]
            free = [each for each in free if each != owner]
            yield owner, name
        for each in (owners.get(used, used) for used in (*node.inputs, name)):
            uses[each] -= 1
            if not uses[each]:
                free.insert(0, each)


def _require_room(
    runtime: Runtime, owner: str, name: str, check: CheckAndConvert, inputs: Sequence[Abstract | None]
) -> None:
    buffer, value = inputs
    if not isinstance(buffer, AbstractTensor) or not isinstance(value, AbstractTensor):
        return
    check.subject = str(runtime)
    with check.on_the_side():
        needs = "`{}` to fit the buffer of `{}`, since the declarations give them one shape", name, owner
        counts = value.shape.size, buffer.shape.size
        if not check.require(counts[0] <= counts[1], "target-run", *needs, at=[At(buffer), At(value)]):
            check.diagnostics[-1] = attrs.evolve(check.diagnostics[-1], help=_ADVICE)


def _doubt(runtime: Runtime, owner: str, name: str, check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
    message = (
        f"the declarations give `{owner}` and `{name}` one shape, but they are {inputs[0]} and {inputs[1]}; "
        f"{runtime} fails if it gives one the buffer of the other, and that is too small"
    )
    check.diagnostics.append(Diagnostic("target-run", message, severity=Severity.WARNING, help=_ADVICE))
    check.cannot_check("which values share a buffer depends on the runtime's optimiser")
