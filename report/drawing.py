"""Draws a finding as SVG: a column for each input at fault, from its origin down to the failing node."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..abstract import Abstract, Rewriter, map_dims
from ..abstract.symbolic.dims import named_symbol
from ..checks import Diagnostic, Label, Location, Origin
from ..graph.verdict.result import Result
from .formulas import Formulas
from .layout import printable, width_of
from .markup import Markup, joined, tag

_CHAR = 7.3  # the width of a character, in pixels
_BOX_HEIGHT, _EDGE_HEIGHT, _GAP, _PAD = 46, 46, 28, 12
_ROW = _BOX_HEIGHT + _EDGE_HEIGHT
_MIN_CHARS, _MAX_CHARS = 22, 46
_MAX_COLUMNS = 6


class _Box(NamedTuple):
    kind: str  # an origin's kind, or the finding's severity
    heading: str
    name: str
    decided: str = ""  # the size or dtype at this step
    location: Location | None = None
    value: Abstract | None = None  # what flows down from it
    is_direct: bool = True  # whether the box below reads that very value


def draw(finding: Diagnostic, report: Result, formulas: Formulas) -> Markup | None:
    """None if the finding is not about a node."""
    if finding.op is None:
        return None
    labels = (finding.labels or _inputs_of(finding, report))[:_MAX_COLUMNS]
    columns = [_column(label, report) for label in labels]
    if finding.code == "contract-violated" and report.contract and report.contract.counterexample:
        # Its labels are at the counterexample's sizes, so the edges above them must be too.
        at_sizes = Rewriter({named_symbol(name): size for name, size in report.contract.counterexample.items()})
        columns = [
            [box._replace(value=box.value and map_dims(box.value, at_sizes)) for box in each] for each in columns
        ]
    failing = _Box(finding.severity, finding.op, finding.node or finding.value or "", finding.code, finding.location)
    widths = [_width(column) for column in columns]
    span = max(sum(widths) + _GAP * (len(widths) - 1), _width([failing]))
    depth = max(map(len, columns), default=0)

    parts, left = [], 1.0
    for column, width in zip(columns, widths, strict=True):
        for row, box in enumerate(column, start=depth - len(column)):
            top = 1 + row * _ROW
            parts += [_edge(box, left + 26, top + _BOX_HEIGHT, formulas), _box(box, left, top, width)]
        left += width + _GAP
    parts.append(_box(failing, 1, 1 + depth * _ROW, span))
    size = {"width": round(span) + 2, "height": depth * _ROW + _BOX_HEIGHT + 2}
    return tag("svg", "", *parts, role="img", aria_label=f"The nodes that lead to {failing.name}", **size)


def _inputs_of(finding: Diagnostic, report: Result) -> Sequence[Label]:
    node = report.graph.producers.get(finding.value or "") if report.graph else None
    names = enumerate(node.inputs if node else ())
    return [Label(position, name=name, abstract=report.values.get(name)) for position, name in names if name]


def _column(label: Label, report: Result) -> list[_Box]:
    """Farthest origin first. A chain leaves out the nodes that only pass a size on, but the input's own is drawn."""
    chain = list(label.chain)
    if not chain or chain[0].value != label.name:
        chain.insert(0, _origin_of(label.name or f"input {label.input}", report))
    producers = report.graph.producers if report.graph else {}
    boxes = []
    for position, origin in enumerate(chain):
        below = producers.get(chain[position - 1].value) if position else None
        boxes.append(
            _Box(
                origin.kind,
                origin.op if origin.kind == "node" and origin.op else origin.kind,
                (origin.kind == "node" and origin.node) or origin.value,
                origin.text,
                origin.location,
                report.values.get(origin.value) if position else label.abstract,
                is_direct=not position or (below is not None and origin.value in below.inputs),
            )
        )
    return boxes[::-1]


def _origin_of(name: str, report: Result) -> Origin:
    graph = report.graph
    if graph and (node := graph.producers.get(name)):
        return Origin(name, "node", "", node.name, node.operation.name, node.location)
    if graph and (name in graph.weights or name in graph.inputs):
        return Origin(name, "weight" if name in graph.weights else "input", "")
    return Origin(name, "node", "", op="value")


def _width(boxes: Sequence[_Box]) -> float:
    needs = [
        max(width_of(box.name), width_of(box.heading + box.decided) + 3, len(str(box.value or "")) + 3) for box in boxes
    ]
    return round(min(max(*needs, _MIN_CHARS), _MAX_CHARS) * _CHAR) + 2 * _PAD


def _clipped(text: str, room: float, *, keep_end: bool = False) -> str:
    text, limit = printable(text), max(int(room / _CHAR + 0.1), 4)
    if len(text) <= limit:
        return text
    return f"…{text[1 - limit :]}" if keep_end else f"{text[: limit - 1]}…"


def _box(box: _Box, left: float, top: float, width: float) -> Markup:
    room = width - 2 * _PAD
    heading = _clipped(box.heading, room)
    decided = _clipped(box.decided, room - (len(heading) + 2) * _CHAR)
    return tag(
        "g",
        f"box {box.kind}",
        tag("title", "", " · ".join(filter(None, (box.name, box.decided, str(box.location or ""))))),
        tag("rect", "", x=left, y=top, width=width, height=_BOX_HEIGHT, rx=8),
        tag("text", "heading", heading, x=left + _PAD, y=top + 19),
        tag("text", "decided", decided, x=left + width - _PAD, y=top + 19, text_anchor="end"),
        tag("text", "name", _clipped(box.name, room, keep_end=True), x=left + _PAD, y=top + 36),
    )


def _edge(box: _Box, x: float, top: float, formulas: Formulas) -> Markup:
    bottom = top + _EDGE_HEIGHT
    shape = None
    if box.value is not None:
        limit = _MAX_CHARS - 1
        text = _clipped(str(box.value), limit * _CHAR)
        shape = tag("text", "type", text, x=x + 10, y=top + 27, data_type=formulas.type(box.value), data_limit=limit)
    return joined(
        tag("path", "edge" if box.is_direct else "edge indirect", d=f"M{x} {top}V{bottom - 7}"),
        tag("path", "arrow", d=f"M{x - 4.5} {bottom - 9}h9l-4.5 8z"),
        shape,
    )
