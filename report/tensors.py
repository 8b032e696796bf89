"""Every tensor of a checked model, as rows of a table."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..abstract import Abstract
from ..graph.inference.scope import Scope
from ..graph.verdict.result import Result
from .json import Json, value_json
from .layout import Page, Piece, Styled, columns


class TensorRow(NamedTuple):
    name: str
    value: Abstract
    source: str  # "input", "weight", or the operator that makes it
    node: str
    within: str  # the control node whose graph holds it; empty in the main graph
    scope: Scope


def tensor_rows(report: Result) -> Iterator[TensorRow]:
    """The main graph's values in order, each weight before its first use, and then those of the graphs inside it."""
    analysis = report.analysis
    if analysis is None:
        return
    inner = (scope for scope in analysis.scopes() if scope.caller is not None)
    for scope in (analysis.scope, *inner):
        within = "" if scope.caller is None else scope.caller.node.name or scope.caller.node.value
        for name, source, node in _definitions(scope):
            if (value := scope.values.get(name)) is not None:
                yield TensorRow(name, analysis.present(value), source, node, within, scope)


def _definitions(scope: Scope) -> Iterator[tuple[str, str, str]]:
    graph = scope.graph
    yield from ((name, "input", "") for name in graph.inputs if name not in graph.weights)
    unlisted = dict.fromkeys(graph.weights)
    for node in graph.nodes:
        for name in node.inputs:
            if name in unlisted:
                del unlisted[name]
                yield name, "weight", ""
        yield from ((name, node.operation.name, node.name) for name in node.outputs)
    yield from ((name, "weight", "") for name in unlisted)


def write_table(page: Page, report: Result) -> None:
    rows: list[list[Piece]] = [[Styled(heading, "strong") for heading in ("tensor", "from", "type", "")]]
    for row in tensor_rows(report):
        rows.append(
            [row.name, row.source, Styled(str(row.value), "type"), Styled(row.within and f"in {row.within}", "quiet")]
        )
    for cells in columns(rows, widest=page.width // 2 if page.width else 72):
        page.line(*cells)


def table_json(report: Result) -> list[Json]:
    return [
        {
            "name": row.name,
            **value_json(row.value),
            "from": row.source,
            "node": row.node or None,
            "within": row.within or None,
        }
        for row in tensor_rows(report)
    ]
