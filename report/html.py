"""Reports as one HTML page that needs no network. Its style and its scripts lie beside this file."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources
from typing import NamedTuple

from ..abstract import Cond
from ..abstract.symbolic.predicates import conjuncts
from ..checks import Diagnostic
from ..graph.verdict.conclusion import FAILS_ON_DATA, Verdict, conclude
from ..graph.verdict.result import Result
from . import cards, wording
from .finding_cards import finding_card
from .grouping import finding_groups
from .layout import printable
from .markup import Markup, joined, tag
from .shapes import Shapes
from .tensors import TensorRow, tensor_rows

_SCRIPTS = ("formulas.js", "table.js", "address.js", "answer.js", "page.js")
_SAID_BY_VERDICT = {(Verdict.INVALID, "violated"), (Verdict.UNDECIDED, "undecided")}


class Section(NamedTuple):
    """One model's share of a page."""

    title: str
    verdict: str
    body: Markup
    entry: Markup  # its line in the index


def to_html(reports: Iterable[Result]) -> str:
    return page([section(report) for report in reports])


def to_notebook(report: Result) -> str:
    """The page in a sandboxed frame, which keeps its style and its script apart from the notebook's."""
    height = min(620 + 60 * len(report.conditions) + 380 * len(report.diagnostics), 820)
    style = f"width:100%;height:{height}px;border:0;resize:vertical"
    source = escape(to_html([report]))
    return f'<iframe title="primcheck report" sandbox="allow-scripts" style="{style}" srcdoc="{source}"></iframe>'


def page(sections: Sequence[Section]) -> str:
    style, script = _resource("page.css"), "\n".join(map(_resource, _SCRIPTS))
    # Should any text ever escape its escaping, the browser still runs this script alone, and fetches nothing.
    policy = f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'"
    subject = sections[0].title if len(sections) == 1 else wording.counted(len(sections), "model")
    head = tag(
        "head",
        "",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=policy),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "", f"primcheck: {subject}"),
        tag("style", "", Markup(style)),
    )
    articles = [tag("article", each.verdict, each.body, id=f"model-{n}") for n, each in enumerate(sections)]
    body = tag(
        "body", "", _index(sections) if len(sections) > 1 else None, *articles, tag("script", "", Markup(script))
    )
    # ASCII alone reads the same in whatever encoding a shell's redirection picks.
    return f"<!doctype html>\n{tag('html', '', head, body, lang='en')}".encode("ascii", "xmlcharrefreplace").decode()


def _resource(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _index(sections: Sequence[Section]) -> Markup:
    links = [tag("a", "", each.entry, href=f"#model-{n}") for n, each in enumerate(sections)]
    return tag("nav", "card", tag("h2", "", wording.counted(len(sections), "model")), *links)


def section(report: Result, hidden: int = 0) -> Section:
    """`hidden` counts the findings that were filtered out of the report."""
    groups = finding_groups(report.diagnostics)
    title = wording.title(report) or (report.graph and report.graph.name) or "model"
    shapes = Shapes(report.analysis) if report.analysis else None
    findings = [finding_card(group, report, shapes) for group in groups]
    summary = _summary(report, groups, hidden)
    header = tag("header", "", tag("h1", "", tag("span", "", title), *_badges(report)), tag("p", "", summary))
    body = joined(header, *(_cards(report, shapes, findings, hidden) if shapes else findings))
    entry = joined(_badges(report)[-1], tag("span", "", title, tag("small", "", summary)))
    return Section(title, str(report.verdict), body, entry)


def _badges(report: Result) -> list[Markup]:
    """The last one decides whether the model passes."""
    if report.verdict is Verdict.UNREADABLE:  # which is also the verdict where the options do not fit the model
        return [cards.badge(report.verdict, "not checked")]
    badges = [cards.badge(report.verdict)]
    contract = report.contract
    if contract is not None and (report.verdict, contract.status) not in _SAID_BY_VERDICT:
        badges.append(cards.badge(contract.status, f"contract {contract.status}"))
    return badges


def _summary(report: Result, groups: Sequence[Sequence[Diagnostic]], hidden: int) -> str:
    meaning = wording.meaning(report)
    phrases = [
        meaning[0].upper() + meaning[1:],
        wording.tally(groups),
        f"{wording.counted(len(report.silenced), 'finding')} silenced" if report.silenced else "",
        f"{wording.counted(hidden, 'finding')} ignored" if hidden else "",
        f"{wording.counted(len(report.unchecked), 'requirement')} unchecked" if report.unchecked else "",
        wording.counted(len(report.graph.nodes), "node") if report.graph else "",
    ]
    return " · ".join(filter(None, phrases))


def _cards(report: Result, shapes: Shapes, findings: Sequence[Markup], hidden: int) -> list[Markup | None]:
    overview = tag("div", "overview", cards.signature_card(report, shapes), cards.sizes_card(report))
    conditions = cards.conditions_card(report, shapes.formulas)
    if report.verdict is Verdict.INVALID:  # what the data must meet says nothing of a model that never runs
        results = [*findings, conditions]
    else:
        on_data = [cards.elements_card(report, shapes.formulas), cards.unchecked_card(report)]
        results = [conditions, cards.cases_card(report), *on_data, *findings]
    return [overview, *results, cards.silenced_card(report), cards.table_card(), _data(report, shapes, hidden)]


def _data(report: Result, shapes: Shapes, hidden: int) -> Markup:
    formulas, analysis = shapes.formulas, shapes.analysis
    # A finding that the report leaves out is no less true.
    findings = conclude(analysis).diagnostics if hidden or report.silenced else report.diagnostics
    assumed: list[Cond] = [*report.assumptions, *conjuncts(analysis.premise)]
    assumed += [limit.cond for limit in analysis.log.limits]
    contract = report.contract if report.contract and report.contract.size_status else None
    data = {
        "verdict": report.verdict,
        "restsOnData": bool(report.unchecked or report.element_conditions),
        "failsOnData": any(each.code == FAILS_ON_DATA for each in findings),
        "contract": formulas.term(contract.domain) if contract else None,
        "assumptions": [[formulas.term(each), str(each)] for each in dict.fromkeys(assumed)],
        "tensors": [_row(row, shapes) for row in tensor_rows(report)],
        "stops": [shapes.stop_data(stop) for stop in shapes.stops.in_order],
        "finishes": shapes.stops.finishes,
        # The entries above add to these.
        "shapes": list(shapes.positions),
        "types": formulas.types,
        "terms": formulas.terms,
    }
    # Without a `<`, nothing in the data can close the element or open a comment.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return tag("script", "", Markup(text), type="application/json")


def _row(row: TensorRow, shapes: Shapes) -> list[str | int]:
    node = f"{row.node} in {row.within}".strip() if row.within else row.node
    return [printable(row.name), shapes.of(row.name, row.scope), printable(row.source), printable(node)]
