"""A report as GitHub Actions workflow commands, which show as annotations."""

from __future__ import annotations

from ..checks import Location
from ..graph.verdict.conclusion import Verdict
from ..graph.verdict.result import Result
from . import wording
from .grouping import condition_groups, finding_groups, unchecked_groups
from .layout import printable
from .places import anchor

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def to_github(report: Result) -> str:
    """A line for each finding, and one for a verdict that has more to say than its findings.

    Every line is a command of ours, so no text from a model can start one.
    """
    lines = []
    for group in finding_groups(report.diagnostics):
        first = group[0]
        level = "notice" if first.severity == "note" else first.severity
        lines.append(_command(level, report.path, first.location, first.code, wording.in_full(group)))
    is_invalid = report.verdict == Verdict.INVALID
    unchecked = [] if is_invalid else unchecked_groups(report.unchecked)
    ranges = () if is_invalid else report.element_conditions
    if report.verdict in (Verdict.CONDITIONAL, Verdict.UNDECIDED) or ranges or unchecked or (is_invalid and not lines):
        said = [
            wording.meaning(report),
            *(f"needs {each[0].statement}" for each in condition_groups(report.conditions)),
            *(f"needs {each}" for each in ranges),
            *(f"unchecked: {wording.unchecked_text(group)}" for group in unchecked),
        ]
        if report.contract is not None:
            said.append(f"contract {report.contract.status} {wording.contract_text(report.contract)}")
        lines.append(_command("notice", report.path, None, report.verdict, "\n".join(map(printable, said))))
    if said := wording.silenced_lines(report):
        lines.append(_command("notice", report.path, None, "silenced", "\n".join(map(printable, said))))
    return "\n".join(lines)


def _command(level: str, path: str | None, location: Location | None, title: str, message: str) -> str:
    file, line = anchor(path, location)
    properties = {"file": file, "line": line, "title": f"primcheck {title}"}
    given = (f"{key}={printable(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{level} {','.join(given)}::{message.translate(_IN_MESSAGE)}"
