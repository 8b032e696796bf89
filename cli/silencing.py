"""Sets aside the findings that the configuration silences at a node, or a comment on a line. The verdict stays."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import attrs

from ..checks import Diagnostic, Location
from ..checks.names import suggestion
from ..graph import Node
from ..graph.verdict.result import Silence, Silenced
from ..report import Report, wording
from ..report.places import portable
from .comments import Comment, comments_in

UNUSED = "unused-ignore"


class NodeIgnore(NamedTuple):
    """One code of one entry of `per-node-ignores`."""

    node: str  # a node's name or its first output, in which `*` stands for any text
    code: str
    file: str  # the configuration
    table: str  # the key of the model's table
    is_shared: bool  # whether the table has several models, so that no one of them shows it to be unused

    def names(self, *names: str | None) -> bool:
        pattern = ".*".join(map(re.escape, self.node.split("*")))
        return any(name and re.fullmatch(pattern, name, re.DOTALL) for name in names)

    def covers(self, finding: Diagnostic) -> bool:
        return finding.code == self.code and self.names(finding.node, finding.value)

    def __str__(self) -> str:
        return f"{self.file} ignores `{self.code}` at `{self.node}`"


def silence(report: Report, ignores: Sequence[NodeIgnore], *, is_source: bool) -> Report:
    """The report with the silenced findings set apart, and with a note for each silence that matches nothing.

    Comments count only for source: the lines that an export names are those of another time and machine.
    """
    lines = _lines_reached(report) if is_source else {}
    comments = [each for file in lines for each in comments_in(file)]
    kept, silenced = [], []
    for finding in report.diagnostics:
        if by := next(_silences(finding, ignores, comments), None):
            silenced.append(Silenced(finding, by))
        else:
            kept.append(finding)
    for ignore in ignores:
        if not ignore.is_shared and not any(map(ignore.covers, report.diagnostics)):
            kept.append(_unused_ignore(ignore, report))
    for comment in comments:
        # A file may hold several models, and the comments in the others are for their own checks.
        if any(line in comment.definition for line in lines[comment.location.file]):
            kept += _unused_comment(comment, report.diagnostics)
    return attrs.evolve(report, diagnostics=tuple(kept), silenced=tuple(silenced))


def _nodes(report: Report) -> list[Node]:
    return [node for graph in report.graph.walk() for node in graph.nodes] if report.graph else []


def _lines_reached(report: Report) -> dict[str, set[int]]:
    from ..tracing.source import TracedNode

    lines: dict[str, set[int]] = {}
    nodes = {each.instruction if isinstance(each, TracedNode) else each: each for each in _nodes(report)}
    locations = [*(each.location for each in report.diagnostics), *(each.location for each in nodes.values())]
    for location in filter(None, locations):
        lines.setdefault(location.file, set()).add(location.line)
    return lines


def _silences(finding: Diagnostic, ignores: Sequence[NodeIgnore], comments: Sequence[Comment]) -> Iterator[Silence]:
    for comment in comments:
        if _is_under(comment, finding.location) and (finding.code in comment.codes or not comment.codes):
            yield Silence(portable(comment.location.file), comment.location.line, comment.reason)
    yield from (Silence(each.file) for each in ignores if each.covers(finding))


def _is_under(comment: Comment, location: Location | None) -> bool:
    return location is not None and location.file == comment.location.file and location.line in comment.lines


def _unused_ignore(ignore: NodeIgnore, report: Report) -> Diagnostic:
    names = {name for node in _nodes(report) for name in (node.name, node.value) if name}
    names |= {name for each in report.diagnostics for name in (each.node, each.value) if name}
    if not ignore.names(*names):
        advice = suggestion(ignore.node, sorted(names))
        return Diagnostic(UNUSED, f"{ignore}, but the model has no such node", help=advice)
    there = {each.code for each in report.diagnostics if ignore.names(each.node, each.value)}
    return Diagnostic(UNUSED, f"{ignore}, which has no such finding", help=_other_codes(there))


def _unused_comment(comment: Comment, findings: Sequence[Diagnostic]) -> list[Diagnostic]:
    there = {each.code for each in findings if _is_under(comment, each.location)}
    unused = comment.codes - there
    if UNUSED in comment.codes or (there and not unused):
        return []
    what = f"no {' or '.join(f'`{code}`' for code in sorted(unused))}" if unused else "nothing"
    advice = _other_codes(there - comment.codes)
    return [
        Diagnostic(
            UNUSED, f"this check found {what} for the comment to silence", location=comment.location, help=advice
        )
    ]


def _other_codes(codes: Collection[str]) -> str | None:
    return f"it has {wording.listed([f'`{code}`' for code in sorted(codes)])}; correct the code" if codes else None
