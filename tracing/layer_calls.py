"""The calls of layers in one run, where the ways through a layer are joined at its end.

Ten layers that each have a test of their own make 1,024 paths, but only 20 ways through a layer. `layer_joins.py` runs
each of those ways up to the layer's end. Later runs then add the joined nodes, and do not call the layer.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import attrs

from ..abstract import Abstract, AbstractTensor, on_inputs_only, unknown_dtype
from ..checks import Facts
from ..graph.ir import Graph
from .source import is_in_try_block
from .state import Reach

if TYPE_CHECKING:
    from .recorder import Recorder
    from .tensor import TracedTensor


class Place(NamedTuple):
    """Where a call begins. Every run that has these outcomes gets there in the same state."""

    outcomes: tuple[bool, ...]
    calls: int
    nodes: int
    weights: int


class Result(NamedTuple):
    """What a call has given: new tensors, and a form that the front end can fill with others."""

    tensors: Sequence[TracedTensor]
    form: Hashable


class Layer(Protocol):
    """One call, as its front end sees it."""

    roots: Sequence[object]  # the layer and its arguments

    def call(self) -> Any: ...

    def taken_apart(self, result: Any) -> Result | None:
        """None if the result holds more than new tensors, or if the call has kept a tensor somewhere else."""

    def put_together(self, result: Result) -> Any: ...


@attrs.define
class Joined:
    graph: Graph  # its nodes and weights go into each run that comes to the call
    form: Hashable
    names: Sequence[str]  # of the weights on all its ways
    node_count: int  # the most that a way has come to
    inferred: tuple[Facts, list[Abstract | None]] | None = None


class Interruption(BaseException):
    """Ends a run at the end of a call. It is no `Exception`, so that the model's code lets it pass."""


class UnjoinedCall(Interruption):
    """The call had open tests, and whether its ways can be joined is not settled."""

    def __init__(self, place: Place) -> None:
        self.place = place


class CallEnded(Interruption):
    """The run was for this call alone. There is no result if the call has had other effects."""

    def __init__(self, result: Result | None) -> None:
        self.result = result


class LayerCalls:
    def __init__(self, joined: dict[Place, Joined | None], until: Place | None, script: Sequence[bool]) -> None:
        self._joined, self._until, self._scripted = joined, until, len(script)
        self._count = 0
        self.overwritten: list[str] = []  # the values that tensors stood for before they were written to

    def through(self, recorder: Recorder, layer: Layer) -> Any:
        taken, self._count = recorder.decisions.taken, self._count + 1
        outcomes = tuple(each.outcome for each in taken)
        place = Place(outcomes, self._count, len(recorder.nodes), len(recorder.graph.weights))
        if place == self._until:
            raise CallEnded(self._without_effects(recorder, layer, place))
        if (joined := self._joined.get(place)) is not None:
            return layer.put_together(Result(self._add(recorder, joined, place), joined.form))
        if place in self._joined or len(outcomes) < self._scripted or is_in_try_block():
            return layer.call()
        try:
            result = layer.call()
        except Exception:
            if len(taken) == len(outcomes):
                raise
        if len(taken) > len(outcomes):
            raise UnjoinedCall(place)
        return result

    def _without_effects(self, recorder: Recorder, layer: Layer, place: Place) -> Result | None:
        reach, errors, written = Reach(layer.roots), recorder.error_count, len(self.overwritten)
        result = layer.taken_apart(layer.call())
        made = {name for node in recorder.nodes[place.nodes :] for name in node.outputs}
        if result is None or reach.restore() or recorder.error_count > errors:
            return None
        owners = [x.owner.name for x in result.tensors]
        are_new = made.issuperset([*self.overwritten[written:], *owners]) and len(set(owners)) == len(owners)
        return result if are_new else None

    def _add(self, recorder: Recorder, joined: Joined, place: Place) -> list[TracedTensor]:
        graph, scope = joined.graph, recorder.scope
        recorder.adopt(graph.nodes, graph.weights, joined.names, joined.node_count)
        if joined.inferred is None:
            errors = recorder.error_count
            for name, weight in graph.weights.items():
                scope.define(name, weight.abstract)
            scope.run(node for node in graph.nodes if node.outputs)  # the others only mark a place
            values = [scope.values[name] for name in graph.outputs]
            if recorder.error_count > errors or not all(map(_is_exact, values)):
                self._joined[place] = None
                raise UnjoinedCall(place)
            joined.inferred = scope.facts, values
        scope.facts, values = joined.inferred
        scope.values.update(zip(graph.outputs, values, strict=True))
        return list(map(recorder.handle, graph.outputs))


def _is_exact(x: Abstract | None) -> bool:
    """Whether the join has kept its shape and dtype."""
    is_typed = isinstance(x, AbstractTensor) and x.rank is not None and x.dtype is not unknown_dtype
    return is_typed and all(map(on_inputs_only, x.shape.dims))  # type: ignore[union-attr]
