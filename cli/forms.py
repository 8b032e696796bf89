"""Each `--format` in two steps: a part for each model, and then the document of all the parts."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from .. import __version__
from ..report import Report
from .console import Look


def render(form: str, report: Report, look: Look, hidden: int = 0) -> Any:
    match form:
        case "concise":
            from ..report.concise import to_concise

            return to_concise(report, colour=look["colour"])
        case "editor":  # for the language server alone
            from ..report.editor import to_editor

            return json.dumps(to_editor(report))
        case "json":
            from ..report.json import to_json

            return to_json(report)
        case "sarif":
            from ..report.sarif import part

            return part(report)
        case "github":
            from ..report import github

            return github.part(report)
        case "html":
            from ..report.html import section

            return section(report, hidden)
    from ..report.text import to_text

    return to_text(report, hidden=hidden, **look)


def assemble(form: str, parts: Sequence[Any]) -> str:
    match form:
        case "json":
            from ..report.json import document

            return json.dumps(document(parts), indent=2)
        case "sarif":
            from ..report import sarif

            return json.dumps(sarif.document(parts, __version__), indent=2)
        case "concise":
            return "\n".join(filter(None, parts))
        case "github":
            from ..report import github

            return github.document(parts)
        case "html":
            from ..report.html import page

            return page(parts)
    return "\n\n".join(parts)
