"""The result of `fix`, as users get it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import attrs

from ..repair.step import Edit
from . import wording
from .grouping import finding_groups
from .layout import Page, Piece, Styled, columns
from .report import Report
from .text import write_conditions, write_findings, write_signature

if TYPE_CHECKING:
    from onnx import ModelProto


@attrs.frozen(eq=False, repr=False)
class Fix:
    model: ModelProto
    edits: tuple[Edit, ...]
    report: Report  # of the mended model
    verified: tuple[str, ...]
    unverified: tuple[str, ...]
    notices: tuple[str, ...] = ()
    path: str | None = None  # where it was written

    def __str__(self) -> str:
        return to_text(self)

    def __repr__(self) -> str:
        return f"<Fix: {wording.counted(len(self.edits), 'edit')}, {self.report.verdict}>"


def to_text(fix: Fix, *, colour: bool = False, width: int | None = None) -> str:
    page = Page(colour=colour, width=width)
    count = wording.counted(len(fix.edits), "edit") if fix.edits else "nothing to mend"
    page.line(
        Styled(f"Wrote {fix.path}" if fix.path else "Not written", "good" if fix.path else "strong"), f": {count}"
    )
    for row in columns([_row(edit, count) for edit, count in _alike(fix.edits)]):
        page.line("  ", *row, hang=" " * 6)
    page.gap()
    write_signature(page, fix.report)
    write_conditions(page, fix.report)
    write_findings(page, finding_groups(fix.report.diagnostics), fix.path)
    page.gap()
    remarks = {"verified": fix.verified, "not verified": fix.unverified, "note": fix.notices}
    for row in columns([[Styled(title, "quiet"), line] for title, lines in remarks.items() for line in lines]):
        page.line("  ", *row, hang=" " * 16)
    return str(page)


def _alike(edits: Sequence[Edit]) -> list[tuple[Edit, int]]:
    """Each edit, and how often it is made. A model's layers repeat."""
    groups: dict[tuple[str | None, str], list[Edit]] = {}
    for edit in edits:
        groups.setdefault((edit.op, edit.text), []).append(edit)
    return [(group[0], len(group)) for group in groups.values()]


def _row(edit: Edit, count: int) -> list[Piece]:
    place = f"{edit.op} `{edit.node}`" + (f" and {count - 1:,} more" if count > 1 else "") if edit.op else "model"
    return [Styled(place, "quiet"), edit.text]
