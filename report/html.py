"""Reports as one HTML page that needs no network. `page.css` and `page.js` lie beside this file."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources
from typing import NamedTuple

from ..abstract import Abstract, dims_in, symbols_of
from ..checks import Diagnostic, Label, Location
from ..graph.verdict.conclusion import Condition
from ..graph.verdict.result import Result
from . import wording
from .drawing import draw
from .formulas import Formulas
from .grouping import finding_groups, signature_rows, unchecked_groups
from .layout import printable
from .markup import Markup, joined, prose, tag
from .tensors import TensorRow, tensor_rows


class Section(NamedTuple):
    """One model's share of a page."""

    title: str
    verdict: str
    body: Markup


def to_html(reports: Iterable[Result]) -> str:
    return page([section(report) for report in reports])


def to_notebook(report: Result) -> str:
    """The page in a sandboxed frame, which keeps its style and its script apart from the notebook's."""
    height = min(620 + 60 * len(report.conditions) + 380 * len(report.diagnostics), 820)
    style = f"width:100%;height:{height}px;border:0;resize:vertical"
    source = escape(to_html([report]))
    return f'<iframe title="primcheck report" sandbox="allow-scripts" style="{style}" srcdoc="{source}"></iframe>'


def page(sections: Sequence[Section]) -> str:
    style, script = (resources.files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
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


def _digest(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _index(sections: Sequence[Section]) -> Markup:
    links = [tag("a", "", _badge(each.verdict), each.title, href=f"#model-{n}") for n, each in enumerate(sections)]
    return tag("nav", "card", tag("h2", "", wording.counted(len(sections), "model")), *links)


def section(report: Result) -> Section:
    formulas, groups = Formulas(), finding_groups(report.diagnostics)
    title = wording.title(report) or (report.graph and report.graph.name) or "model"
    parts: list[Markup | None] = [_header(report, title, groups)]
    findings = [_finding(group, report, formulas) for group in groups]
    if report.graph is None:
        parts += findings
    else:
        overview = tag("div", "overview", _signature(report, formulas), _sizes(report))
        conditions = _conditions(report, formulas)
        is_invalid = report.verdict == "invalid"
        results = [*findings, conditions] if is_invalid else [conditions, _unchecked(report), *findings]
        parts += [overview, *results, _table(), _data(report, formulas)]
    return Section(title, str(report.verdict), joined(*parts))


def _badge(word: str) -> Markup:
    return tag("span", f"badge {word}", word)


def _header(report: Result, title: str, groups: Sequence[Sequence[Diagnostic]]) -> Markup:
    nodes = wording.counted(len(report.graph.nodes), "node") if report.graph else ""
    said = " · ".join(filter(None, (wording.meaning(report).capitalize(), wording.tally(groups), nodes)))
    return tag("header", "", tag("h1", "", title, _badge(report.verdict)), tag("p", "", said))


def _type(value: Abstract, formulas: Formulas) -> Markup:
    return tag("code", "type", str(value), data_type=formulas.type(value))


def _signature(report: Result, formulas: Formulas) -> Markup:
    rows = [
        tag(
            "tr",
            "",
            tag("th", "", role),
            tag("td", "", tag("code", "", row.name)),
            tag("td", "", _type(row.value, formulas), " ", tag("small", "", row.note)),
        )
        for role, values in (("input", report.inputs), ("output", report.outputs))
        for row in signature_rows(values)
    ]
    ranges = (text := wording.ranges_text(report)) and tag("p", "", "With ", tag("code", "", text))
    legend = (text := wording.legend(report)) and tag("p", "quiet", f"Where {text}")
    return tag("section", "card signature", tag("h2", "", "Signature"), tag("table", "", *rows), ranges, legend)


def _sizes(report: Result) -> Markup | None:
    parts: list[Markup] = []
    if fields := [_field(name, report) for name in _free_sizes(report)]:
        parts += [tag("div", "fields", *fields), tag("p", "outcome", aria_live="polite")]
    if assumptions := wording.assumptions_text(report):
        parts.append(tag("p", "", tag("small", "", f"Assuming {assumptions}")))
    if (contract := report.contract) is not None:
        parts.append(tag("p", "", "Contract ", _badge(contract.status), f" {wording.contract_text(contract)}"))
    return tag("section", "card sizes", tag("h2", "", "Input sizes"), *parts) if parts else None


def _free_sizes(report: Result) -> list[str]:
    """Those that `--dim` has not fixed, and `--input` has not replaced."""
    terms = [dim for value in report.inputs.values() for dim in dims_in(value)]
    used = {each.name for term in (*terms, *(c.predicate for c in report.conditions)) for each in symbols_of(term)}
    return [name for name in report.symbols if name in used]


def _field(name: str, report: Result) -> Markup:
    entry = tag("input", data_size=name, inputmode="numeric", placeholder="any", autocomplete="off")
    return tag("label", "", tag("code", "", name), entry, title=report.symbols[name])


def _conditions(report: Result, formulas: Formulas) -> Markup | None:
    items = [_condition(each, formulas) for each in report.conditions]
    return tag("section", "card", tag("h2", "", "Conditions"), tag("ul", "conditions", *items)) if items else None


def _condition(condition: Condition, formulas: Formulas) -> Markup:
    reasons = [tag("small", "", prose(reason), _source(location)) for reason, location in wording.reasons(condition)]
    statement = tag("code", "", wording.shortened(condition.main_case), title=condition.expr)
    return tag(
        "li", "", statement, wording.when_text(condition), *reasons, data_condition=formulas.term(condition.predicate)
    )


def _unchecked(report: Result) -> Markup | None:
    groups = unchecked_groups(report.unchecked)
    items = [tag("li", "", prose(wording.unchecked_text(each)), _source(each[0].location)) for each in groups]
    heading = tag("h2", "", wording.UNCHECKED.capitalize())
    return tag("section", "card", heading, tag("ul", "unchecked", *items)) if items else None


def _finding(group: Sequence[Diagnostic], report: Result, formulas: Formulas) -> Markup:
    first = group[0]
    where = [prose(wording.place(first)), " ", tag("code", "", wording.source_line(first.location))]
    drawing = draw(first, report, formulas)
    culprits = [tag("li", "", prose(each)) for each in wording.culprits(group)]
    details = [
        *map(_label, first.labels),
        tag("p", "", prose(wording.repeats(group))) if len(group) > 1 else None,
        tag("ul", "", *culprits) if culprits else None,
        tag("p", "help", tag("b", "", "Help: "), prose(advice)) if (advice := wording.advice(first)) else None,
    ]
    return tag(
        "section",
        f"card finding {first.severity}",
        tag("h3", "", tag("span", f"badge {first.severity}", f"{first.severity}: {first.code}"), prose(first.message)),
        tag("p", "quiet", *where),
        tag("div", "evidence", drawing and tag("figure", "", drawing), tag("div", "details", *details)),
    )


def _source(location: Location | None) -> Markup | None:
    return tag("code", "source", wording.source_line(location)) if location else None


def _label(label: Label) -> Markup:
    steps = [tag("li", "", prose(step), _source(location)) for step, location in wording.steps(label.chain)]
    heading = tag("p", "", tag("b", "", f"Input {label.input} "), tag("code", "", wording.label_name(label)))
    return tag("div", "label", heading, tag("ol", "", *steps) if steps else tag("code", "type", str(label.abstract)))


def _table() -> Markup:
    """The frame alone: the script fills in the rows that are in view."""
    search = tag("input", type="search", placeholder="Search names, operators and shapes", aria_label="Search tensors")
    headings = [tag("span", "", each, role="columnheader") for each in ("Tensor", "Type", "From", "Node")]
    rows = tag("div", "viewport", tag("div", "rows", role="rowgroup"), tabindex=0)
    return tag(
        "section",
        "card tensors",
        tag("div", "toolbar", tag("h2", "", "Tensors"), tag("span", "count quiet"), search),
        tag("div", "", tag("div", "row headings", *headings, role="row"), rows, role="table"),
    )


def _data(report: Result, formulas: Formulas) -> Markup:
    tensors = [
        [printable(row.name), formulas.type(row.value), printable(row.source), printable(_node_text(row))]
        for row in tensor_rows(report)
    ]
    data = {
        "verdict": report.verdict,
        "hasContract": report.contract is not None,
        "assumptions": [[formulas.term(each), str(each)] for each in report.assumptions],
        "terms": formulas.terms,
        "types": formulas.types,
        "tensors": tensors,
    }
    # Without a `<`, nothing in the data can close the element or open a comment.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return tag("script", "", Markup(text), type="application/json")


def _node_text(row: TensorRow) -> str:
    return f"{row.node} in {row.within}".strip() if row.within else row.node
