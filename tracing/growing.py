"""Infers a graph while it is being made."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ..abstract import Abstract
from ..checks import CheckAndConvert, Facts
from ..graph.inference.scope import Log, Scope
from ..graph.ir import Graph, Node, Operation
from ..primitives.core.conversion import Conversion


def _output_names(name: str, count: int | None) -> tuple[str, ...]:
    """`count` is that of a tuple of results, or None for one result on its own."""
    return (name,) if count is None else tuple(f"{name}.{index}" for index in range(count))


class Earlier:
    """What the runs of one function have in common, so that a later run need not infer the same stretch again."""

    def __init__(self) -> None:
        self.facts = Facts()  # every set of facts grows from this one, and remembers its proofs
        self.interned: dict[Abstract, Abstract] = {}
        self.operations: dict[Hashable, Operation] = {}
        self.conversions: dict[Hashable, list[Conversion]] = {}
        self.counts: dict[tuple[object, ...], int | None] = {}
        self.inferred: dict[tuple[object, ...], tuple[CheckAndConvert, Sequence[Abstract]]] = {}


class GrowingScope(Scope):
    """A scope that can infer a node before it is known how many outputs the node has."""

    def __init__(self, graph: Graph, earlier: Earlier) -> None:
        super().__init__(graph, earlier.facts.given(graph.premise), Log())
        self._interned = self.shared.interned = earlier.interned
        self._counts, self._inferred = earlier.counts, earlier.inferred

    def run_new(self, node: Node) -> bool:
        """Infer a node that has one output so far, and give it one for each result. Tells if they are a tuple."""
        key = self.key_of(node)
        if key in self._counts:
            node.outputs = _output_names(node.outputs[0], self._counts[key])
        self.run((node,))
        return self._counts[key] is not None

    def leaves_no_record(self, node: Node) -> bool:
        """Whether a repeat of this node would only copy its outputs, with no condition or finding to its name."""
        outcome = self.memo.get(self.key_of(node))
        return outcome is not None and outcome.check is None

    def inferred(self, node: Node, key: tuple[object, ...]) -> tuple[CheckAndConvert, Sequence[Abstract]]:
        situation = key, self.facts, self.follows_fault
        if (found := self._inferred.get(situation)) is not None:
            self.facts = found[0].facts
            return found
        check, outputs = super().inferred(node, key)
        if not check.failed and not check.new_symbols:
            self._inferred[situation] = check, outputs
        return check, outputs

    def results_of(self, node: Node, check: CheckAndConvert) -> Sequence[Abstract]:
        results = super().results_of(node, check)
        if (key := self.key_of(node)) not in self._counts:
            self._counts[key] = len(results) if isinstance(results, tuple) and results else None
            node.outputs = _output_names(node.outputs[0], self._counts[key])
        return results
