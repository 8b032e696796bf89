"""A report as GitHub Actions workflow commands, which show as annotations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..checks import Location
from ..graph.verdict.conclusion import Verdict
from ..graph.verdict.result import Result
from . import wording
from .anchors import Anchors
from .grouping import condition_groups, finding_groups, grouped, unchecked_groups
from .layout import printable

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_MAX_OF_A_LEVEL = 10  # in one step. GitHub logs any more, but makes no annotation of them
_MAX_LISTED = 20  # the runner cuts a long message short


class Annotation(NamedTuple):
    level: str
    where: Location | None
    title: str
    message: str

    @property
    def place(self) -> str:
        if self.where is None:
            return ""
        return printable(f"{self.where.file}:{self.where.line}: " if _is_line(self.where) else f"{self.where.file}: ")


def to_github(report: Result) -> str:
    return document([part(report)])


def part(report: Result) -> list[Annotation]:
    """One for each finding, one for a verdict that has more to say than its findings, and one for what is silenced."""
    anchors, found = Anchors(report.path), []
    for group in finding_groups(report.diagnostics):
        first = group[0]
        level = "notice" if first.severity == "note" else str(first.severity)
        found.append(Annotation(level, anchors.of(first), first.code, wording.in_full(group)))
    for title, lines in ((str(report.verdict), _verdict_lines(report)), ("silenced", wording.silenced_lines(report))):
        if lines:
            found.append(Annotation("notice", anchors.of(), title, "\n".join(map(printable, lines))))
    return found


def _verdict_lines(report: Result) -> list[str]:
    is_invalid = report.verdict == Verdict.INVALID
    unchecked = [] if is_invalid else unchecked_groups(report.unchecked)
    ranges = () if is_invalid else report.element_conditions
    is_unkept = report.contract is not None and report.contract.status != "holds"
    is_unexplained = (is_invalid or is_unkept) and not report.errors  # they are ignored or silenced
    if not (report.verdict in (Verdict.CONDITIONAL, Verdict.UNDECIDED) or ranges or unchecked or is_unexplained):
        return []
    said = [
        wording.meaning(report),
        *(f"needs {each[0].statement}" for each in condition_groups(report.conditions)),
        *(f"needs {each}" for each in ranges),
        *(f"unchecked: {wording.unchecked_text(group)}" for group in unchecked),
    ]
    if report.contract is not None:
        said.append(f"contract {report.contract.status} {wording.contract_text(report.contract)}")
    return said


def document(parts: Iterable[Sequence[Annotation]]) -> str:
    """Every line is a command of ours, so no text from a model can start one."""
    return "\n".join(map(_command, _within_limits([each for found in parts for each in found])))


def _within_limits(annotations: Sequence[Annotation]) -> Iterator[Annotation]:
    """Of a level that has too many, the last to be shown tells of the rest, which follow it for the log."""
    levels = grouped(range(len(annotations)), lambda index: annotations[index].level)
    overflows = [indices[_MAX_OF_A_LEVEL - 1 :] for indices in levels if len(indices) > _MAX_OF_A_LEVEL]
    left_out = {index for indices in overflows for index in indices}
    yield from (each for index, each in enumerate(annotations) if index not in left_out)
    for indices in overflows:
        rest = [annotations[index] for index in indices]
        yield _overview(rest)
        # The log shows a command's message alone.
        yield from (each._replace(message=each.place + each.message) for each in rest)


def _overview(rest: Sequence[Annotation]) -> Annotation:
    level = rest[0].level
    lines = [f"GitHub shows only {_MAX_OF_A_LEVEL} {level}s for a step. These {len(rest):,} are in full in its log:"]
    lines += [each.place + each.title for each in rest[:_MAX_LISTED]]
    if rest[_MAX_LISTED:]:
        lines.append(f"and {len(rest) - _MAX_LISTED:,} more")
    return Annotation(level, None, f"has {len(rest):,} more {level}s", "\n".join(lines))


def _is_line(where: Location) -> bool:
    """False for the start of a file that stands for all of it."""
    return bool(where.line > 1 or where.span or where.code)


def _command(annotation: Annotation) -> str:
    properties: dict[str, object] = {}
    if (where := annotation.where) is not None:
        properties["file"] = where.file
        if _is_line(where):
            properties["line"] = where.line
        if where.span and where.span.end_line > where.line:  # GitHub takes columns only within one line
            properties["endLine"] = where.span.end_line
        elif where.span:
            properties |= {"col": where.span.column, "endColumn": where.span.end_column}
    properties["title"] = f"primcheck {annotation.title}"
    given = (f"{key}={printable(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{annotation.level} {','.join(given)}::{annotation.message.translate(_IN_MESSAGE)}"
