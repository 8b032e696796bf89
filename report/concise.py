"""A report as `file:line:column: severity[code]: message` lines, which editors and `grep` can follow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..checks import Diagnostic, Location, Severity
from ..graph.verdict.conclusion import Verdict
from ..graph.verdict.result import Result
from . import wording
from .grouping import condition_groups, finding_groups, unchecked_groups
from .layout import Page, Styled
from .places import portable, split_function
from .positions import Positions


class Entry(NamedTuple):
    """One thing to say at one place: a finding, a condition, or what is left to say of the whole model."""

    location: Location
    severity: Severity
    code: str
    message: str
    findings: Sequence[Diagnostic] = ()  # the fault and its repeats, if it is one


def entries(report: Result) -> Iterator[Entry]:
    """Nothing if the model works at all sizes and on all data."""
    positions = Positions(report.path)
    groups = finding_groups(report.diagnostics)
    for group in groups:
        first = group[0]
        yield Entry(positions.of(first.location, first.value), first.severity, first.code, first.message, group)
    if report.verdict not in (Verdict.INVALID, Verdict.UNREADABLE):
        yield from _requirements(report, positions)
    # The findings may all be ignored, and need not say that the model as a whole is in doubt.
    is_unexplained = report.verdict == Verdict.INVALID and not report.errors
    if report.verdict == Verdict.UNDECIDED or is_unexplained:
        yield Entry(positions.subject, Severity.NOTE, report.verdict, wording.meaning(report))
    if (contract := report.contract) is not None and contract.status != "holds":
        message = f"contract {contract.status} {wording.contract_text(contract)}"
        yield Entry(positions.subject, Severity.NOTE, "contract", message)


def _requirements(report: Result, positions: Positions) -> Iterator[Entry]:
    for conditions in condition_groups(report.conditions):
        first = conditions[0]
        node = next(iter(first.imposed_by), None)
        message = f"needs {wording.shortened(first.statement)}"
        if conditions[1:]:
            message += f", and {len(conditions) - 1} more like it"
        if node is None:
            yield Entry(positions.subject, Severity.NOTE, "condition", message)
        else:
            message += f", since {wording.shortened(node.message)}"
            yield Entry(positions.of(node.location, node.value), Severity.NOTE, "condition", message)
    if ranges := wording.ranges_text(report):
        yield Entry(positions.subject, Severity.NOTE, "condition", f"needs {ranges}")
    for group in unchecked_groups(report.unchecked):
        where = positions.of(group[0].location, group[0].value)
        yield Entry(where, Severity.NOTE, "unchecked", wording.unchecked_text(group))


def to_concise(report: Result, *, colour: bool = False) -> str:
    page = Page(colour=colour)  # one line each, at any width
    function = split_function(report.path or "")[1]
    for entry in (*entries(report), *_silenced(report)):
        where = entry.location
        place = f"{portable(where.file)}:{where.line}:{where.span.column if where.span else 1}: "
        heading = Styled(f"{entry.severity}[{entry.code}]", entry.severity)
        context = "; ".join(filter(None, _context(entry, function)))
        page.line(Styled(place, "strong"), heading, f": {entry.message}", Styled(context and f" ({context})", "quiet"))
    return str(page)


def _silenced(report: Result) -> Iterator[Entry]:
    """One line for all, so that an editor does not stop at each."""
    if lines := wording.silenced_lines(report):
        yield Entry(Positions(report.path).subject, Severity.NOTE, "silenced", "; ".join(lines))


def _context(entry: Entry, function: str | None) -> Iterator[str]:
    """What the place does not tell: which of a file's subjects it is about, or which node of a graph."""
    if function is not None and entry.code != "unreadable":
        yield f"in {function}"
    elif function is None and entry.findings:
        first = entry.findings[0]
        yield wording.place(first)
        yield f"from {portable(first.location.file)}:{first.location.line}" if first.location else ""
    if entry.findings[1:]:
        yield f"and {len(entry.findings) - 1:,} more like it"
