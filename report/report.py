"""The result of a check, as users get it."""

from __future__ import annotations

from typing import Any

import attrs

from ..graph.verdict.result import Result
from .json import to_json
from .text import to_text


@attrs.frozen(eq=False, slots=False, repr=False)
class Report(Result):
    def to_json(self) -> dict[str, Any]:
        """This file's entry in the output of `--format json`."""
        return to_json(self)

    def __str__(self) -> str:
        return to_text(self)

    def __repr__(self) -> str:
        return f"<Report {self.verdict}: {len(self.diagnostics)} diagnostics, {len(self.conditions)} conditions>"

    def _repr_html_(self) -> str:
        from .html import to_notebook  # only a notebook needs it

        return to_notebook(self)
