"""Draws a finding: a column for each input at fault, from its origin down to the failing node.

The browser lays it out, so that text wraps at any width and nothing is cut.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import attrs

from ..abstract import Abstract, AbstractTensor, dim_text
from ..checks import Diagnostic, Label, Location, Origin
from ..graph.inference import Analysis
from ..graph.ir import Graph
from . import wording
from .markup import Markup, joined, tag
from .shapes import Shapes
from .suspects import Suspect


class Drawing:
    """`analysis` is the one in which the finding was made. Without `shapes`, typed sizes leave the drawing as it is."""

    def __init__(self, finding: Diagnostic, analysis: Analysis, shapes: Shapes | None, suspect: Suspect | None) -> None:
        self._finding, self._analysis, self._shapes, self._suspect = finding, analysis, shapes, suspect

    def markup(self) -> Markup:
        finding = self._finding
        columns = [self._column(label) for label in finding.labels or self._inputs()]
        failing = _box(finding.severity, finding.op or "", finding.node or finding.value or "", finding.code)
        return tag("figure", "", tag("div", "drawing", tag("div", "columns", *columns), failing))

    def _inputs(self) -> Sequence[Label]:
        node = self._analysis.graph.producers.get(self._finding.value or "")
        return [Label(position, name=name) for position, name in enumerate(node.inputs if node else ()) if name]

    def _column(self, label: Label) -> Markup:
        """A chain leaves out the nodes that only pass a size on, but the input's own is drawn."""
        chain = list(label.chain)
        if not chain or chain[0].value != label.name:
            chain.insert(0, origin_of(label.name or f"input {label.input}", self._analysis))
        self._insert_suspect(chain)
        axis = label.index if label.aspect == "size" else None
        steps = [joined(self._origin(chain[0]), self._edge(label.name, label.abstract, "edge", axis))]
        for nearer, origin in pairwise(chain):
            reader = self._analysis.graph.producers.get(nearer.value)
            is_direct = reader is not None and origin.value in reader.inputs
            edge = self._edge(origin.value, None, "edge" if is_direct else "edge indirect")
            steps.append(joined(self._origin(origin), edge))
        return tag("div", "column", *reversed(steps), role="group", aria_label=f"Input {label.input}")

    def _insert_suspect(self, chain: list[Origin]) -> None:
        """A chain is cut to a few steps, and the suspect may lie between two of them."""
        suspect, graph = self._suspect, self._analysis.graph
        if suspect is None or not suspect.decided or any(origin.value == suspect.value for origin in chain):
            return
        before_suspect = _ancestors(suspect.value, graph)
        for position, (nearer, farther) in enumerate(pairwise(chain), start=1):
            if farther.value in before_suspect and suspect.value in _ancestors(nearer.value, graph):
                chain.insert(position, attrs.evolve(origin_of(suspect.value, self._analysis), text=suspect.decided))
                return

    def _origin(self, origin: Origin) -> Markup:
        is_node = origin.kind == "node"
        classes = f"{origin.kind} suspect" if self._suspect and origin.value == self._suspect.value else origin.kind
        heading = origin.op if is_node and origin.op else origin.kind
        return _box(classes, heading, (is_node and origin.node) or origin.value, origin.text, origin.location)

    def _edge(self, name: str, value: Abstract | None, classes: str, axis: int | None = None) -> Markup:
        position = self._shapes.matching(name, value) if self._shapes else None
        if value is None and self._analysis.scope.values.get(name):
            value = self._analysis.value(name)
        if value is None and position is None:
            return tag("div", classes)
        return tag("div", classes, tag("code", "type", _marked(value, axis), data_shape=position, data_axis=axis))


def origin_of(name: str, analysis: Analysis) -> Origin:
    """What defines a value of the main graph."""
    graph = analysis.graph
    if node := graph.producers.get(name):
        return Origin(name, "node", "", node.name, node.operation.name, node.location)
    if name in graph.weights or name in graph.inputs:
        return Origin(name, "weight" if name in graph.weights else "input", "")
    return Origin(name, "node", "", op="value")


def _ancestors(name: str, graph: Graph) -> set[str]:
    found: set[str] = set()
    waiting = [name]
    while waiting:
        if node := graph.producers.get(waiting.pop()):
            waiting += set(node.inputs) - found
            found.update(node.inputs)
    return found


def _marked(value: Abstract | None, axis: int | None) -> Markup:
    """A type, with the size that clashes set off."""
    if not isinstance(value, AbstractTensor) or axis is None or not 0 <= axis < (value.rank or 0):
        return joined(str(value or ""))
    dims = [dim_text(dim) for dim in value.shape]
    before, after = ", ".join([*dims[:axis], ""]), ", ".join(["", *dims[axis + 1 :]])
    return joined(f"{str(value).partition('[')[0]}[{before}", tag("mark", "", dims[axis]), f"{after}]")


def _box(classes: str, heading: str, name: str, decided: str, location: Location | None = None) -> Markup:
    """`decided` is the size or the dtype at this step."""
    return tag(
        "div",
        f"box {classes}",
        tag("b", "heading", heading),
        tag("code", "name", name),
        tag("code", "decided", decided) if decided else None,
        tag("code", "source", wording.source_line(location)) if location else None,
    )
