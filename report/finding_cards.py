"""A finding on the HTML page."""

from __future__ import annotations

from collections.abc import Sequence

from ..checks import Diagnostic, Label
from ..graph.inference import Analysis
from ..graph.inference.analysis import analyse_in
from ..graph.verdict.contract import parse_sizes
from ..graph.verdict.result import Result
from . import wording
from .cards import source
from .drawing import Drawing, origin_of
from .markup import Markup, prose, tag
from .shapes import Shapes
from .suspects import Suspect, suspect_of


def finding_card(group: Sequence[Diagnostic], report: Result, shapes: Shapes | None) -> Markup:
    first = group[0]
    kind = f"{first.severity}: {first.code}" if first.code != "unreadable" else first.severity
    link = tag("a", "link", "#", aria_label="Link to this finding", title="Link to this finding")
    where = wording.place(first)
    place = tag("p", "quiet", prose(where), source(first.location)) if where or first.location else None
    culprits = [tag("li", "", prose(each)) for each in wording.culprits(group)]
    return tag(
        "section",
        f"card finding {first.severity}",
        tag("h3", "", link, tag("span", f"badge {first.severity}", kind), prose(first.message)),
        place,
        *_evidence(first, report, shapes),
        tag("p", "", prose(wording.repeats(group))) if len(group) > 1 else None,
        tag("ul", "culprits", *culprits) if culprits else None,
        tag("p", "help", tag("b", "", "Help: "), prose(advice)) if (advice := wording.advice(first)) else None,
    )


def _evidence(finding: Diagnostic, report: Result, shapes: Shapes | None) -> list[Markup | None]:
    analysis = report.analysis
    if analysis is None or finding.op is None:
        return list(map(_label, finding.labels))
    if finding.code == "contract-violated" and report.contract and report.contract.counterexample:
        # The report's formulas are false at sizes that it refuses, so these sizes are inferred on their own.
        sizes, _ = parse_sizes(analysis.setting, report.contract.counterexample)
        analysis, shapes = analyse_in(analysis.setting.at(sizes)), None
    suspect = suspect_of(finding, analysis)
    drawing = Drawing(finding, analysis, shapes, suspect)
    return [_suspect(suspect, finding, analysis) if suspect else None, drawing.markup()]


def _suspect(suspect: Suspect, finding: Diagnostic, analysis: Analysis) -> Markup:
    drawn = (step for label in finding.labels for step in label.chain if step.value == suspect.value)
    origin = next(drawn, None) or origin_of(suspect.value, analysis)
    kind, name = (origin.op, origin.node or origin.value) if origin.kind == "node" else (origin.kind, origin.value)
    said = [tag("b", "", "Likely culprit: "), f"{kind} ", tag("code", "", name), ", which ", prose(suspect.reason)]
    return tag("p", "suspicion", *said, source(origin.location))


def _label(label: Label) -> Markup:
    steps = [tag("li", "", prose(step), source(location)) for step, location in wording.steps(label.chain)]
    heading = tag("p", "", tag("b", "", f"Input {label.input} "), tag("code", "", wording.label_name(label)))
    return tag("div", "label", heading, tag("ol", "", *steps) if steps else tag("code", "type", str(label.abstract)))
