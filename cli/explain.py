"""`primcheck explain`, which also writes docs/codes.md."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable

from ..checks import CODES, Severity
from ..report.layout import Page, Styled, columns
from .console import Status, look_of
from .options import pick

_PREFACE = """# Diagnostic codes

<!-- Generated from checks/codes.py by: primcheck explain --format markdown > docs/codes.md -->

Every finding has a code, which keeps its name and its meaning from one release to the next. `primcheck explain CODE`
prints an entry of this page, and `--select` and `--ignore` take these names. An error fails a check, a warning fails
it under `--strict`, and a note never does."""


def execute(options: argparse.Namespace) -> Status:
    name = options.code and pick(options.code, CODES, "code", "`primcheck explain` lists them")
    if options.format == "markdown":
        print(_entry(name) if name else markdown())
        return Status.OK
    page = Page(**look_of(sys.stdout, options.color))
    if name:
        code = CODES[name]
        page.line(Styled(f"{code.severity}[{name}]", code.severity), Styled(f": {code.meaning}", "strong"))
        page.gap()
        page.line(Styled("  example  ", "quiet"), code.example, hang=" " * 11)
        page.line(Styled("  remedy   ", "quiet"), code.remedy, hang=" " * 11)
    else:
        rows = [[Styled(each, "strong"), Styled(code.severity, code.severity)] for each, code in CODES.items()]
        for row, code in zip(columns(rows), CODES.values(), strict=True):
            page.line(*row, code.meaning, hang=" " * (max(map(len, CODES)) + 11))
    print(page)
    return Status.OK


def markdown() -> str:
    return "\n\n".join([_PREFACE, *(block for severity in Severity for block in _section(severity))])


def _section(severity: Severity) -> Iterable[str]:
    yield f"## {severity.capitalize()}s"
    yield from (_entry(name) for name, code in CODES.items() if code.severity is severity)


def _entry(name: str) -> str:
    code = CODES[name]
    return f"### {name}\n\n{code.meaning}\n\n- Example: {code.example}\n- Remedy: {code.remedy}"
