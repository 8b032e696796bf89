"""A comparison of two models as users get it: as text, and as JSON."""

from __future__ import annotations

import attrs

from ..graph.verdict.comparison import Differences, Outcome
from ..graph.verdict.result import Result
from . import wording
from .grouping import finding_groups
from .json import SCHEMA_VERSION, Json, diagnostic_json, to_json
from .layout import Page, Styled
from .report import Report
from .text import write_findings, write_outline

_ANSWERS = {
    Outcome.COMPATIBLE: Styled("can replace", "good"),
    Outcome.INCOMPATIBLE: Styled("cannot replace", "error"),
    Outcome.UNDECIDED: Styled("is not proved to replace", "warning"),
}


@attrs.frozen(eq=False, repr=False)
class Comparison(Differences[Report]):
    def to_json(self) -> Json:
        """What `primcheck diff --format json` prints."""
        return {
            "schema_version": SCHEMA_VERSION,
            "verdict": str(self.verdict),
            "can_replace": self.can_replace,
            "counterexample": None if self.counterexample is None else dict(self.counterexample),
            "terms": list(self.terms),
            "assumptions": [str(each) for each in self.assumptions],
            "inputs": dict(self.inputs),
            "outputs": dict(self.outputs),
            "diagnostics": [diagnostic_json(each) for each in self.diagnostics],
            "old": to_json(self.old),
            "new": to_json(self.new),
        }

    def __str__(self) -> str:
        return comparison_text(self)

    def __repr__(self) -> str:
        return f"<Comparison {self.verdict}: {len(self.diagnostics)} diagnostics>"


def comparison_text(comparison: Differences[Result], *, colour: bool = False, width: int | None = None) -> str:
    page, groups = Page(colour=colour, width=width), finding_groups(comparison.diagnostics)
    old, new = comparison.old, comparison.new
    page.line(
        Styled(wording.title(new) or "the new model", "strong"),
        " ",
        _ANSWERS[comparison.verdict],
        " ",
        Styled(wording.title(old) or "the old model", "strong"),
        f" in {new.target}" if new.target else "",
        f" ({wording.tally(groups)})" if groups else "",
    )
    for heading, report in (("old", old), ("new", new)):
        page.gap()
        write_outline(page, heading, report)
    page.gap()
    sizes = f" for {', '.join(comparison.terms)}" if comparison.terms else ""
    assumptions = wording.listed_assumptions(comparison.assumptions)
    scope = f"  compared types and sizes{sizes}, and no values" + (f"; assuming {assumptions}" if assumptions else "")
    page.line(Styled(scope, "quiet"))
    write_findings(page, groups, wording.title(new))
    return str(page)
