"""What an editor shows of one Python subject, as plain data that can leave the process that checked it."""

from __future__ import annotations

import linecache
import os
from collections.abc import Iterator
from pathlib import PurePath

from ..checks import Location, Severity
from ..checks.diagnostics import PACKAGE_FOLDERS
from ..graph.verdict.result import Result
from . import wording
from .concise import Entry, entries
from .json import Json
from .lines import line_shapes
from .positions import Positions

_MAX_ON_HOVER = 32


def to_editor(report: Result) -> Json:
    subject, lines = Positions(report.path).subject, line_shapes(report)
    return {
        "problems": [_problem(entry, subject) for entry in entries(report)],
        "shapes": [
            {
                "file": os.path.realpath(each.file),
                "line": each.line,
                "hint": each.hint,
                "rows": each.rows(_MAX_ON_HOVER),
            }
            for each in lines
        ],
        # The shapes are true of this text alone.
        "sources": {os.path.realpath(file): "".join(linecache.getlines(file)) for file in {x.file for x in lines}},
    }


def failure(where: Location, code: str, message: str, severity: Severity = Severity.ERROR) -> Json:
    """In place of the result of a check that gave none."""
    return {"problems": [_problem(Entry(where, severity, code, message), where)], "shapes": [], "sources": {}}


def _problem(entry: Entry, subject: Location) -> Json:
    where, related = entry.location, list(dict.fromkeys(_origins(entry)))
    if not PACKAGE_FOLDERS.isdisjoint(PurePath(where.file).parts) or not os.path.isfile(where.file):
        where, related = subject, [(where, "it is found here"), *related]  # nobody has that file open
    return {
        "place": _place(where),
        "severity": str(entry.severity),
        "code": str(entry.code),
        "message": wording.in_full(entry.findings) if entry.findings else entry.message,
        "related": [{"place": _place(place), "message": text} for place, text in related if os.path.isfile(place.file)],
    }


def _origins(entry: Entry) -> Iterator[tuple[Location, str]]:
    for label in entry.findings[0].labels if entry.findings else ():
        for origin in label.chain:
            if origin.location is not None:
                yield origin.location, f"input {label.input}: {wording.step(origin)}"
    for other in entry.findings[1:]:
        if other.location is not None and other.location != entry.location:
            yield other.location, other.culprit or other.message


def _place(location: Location) -> Json:
    """Lines count from 0. Without a span it is all the code on the line."""
    file, line = os.path.realpath(location.file), location.line
    text = linecache.getline(file, line).rstrip()
    start, end_line, end = location.span or (len(text) - len(text.lstrip()) + 1, line, len(text) + 1)
    # The text before each end lets the server count in the editor's own units.
    before = text[: start - 1], linecache.getline(file, end_line).rstrip("\n")[: end - 1]
    return {"file": file, "start": [line - 1, before[0]], "end": [end_line - 1, before[1]]}
