"""The cards of the HTML page that state a result: the signature, the sizes, and all that the verdict rests on."""

from __future__ import annotations

from collections.abc import Sequence

from ..abstract import dims_in, symbols_of
from ..checks import Location
from ..graph.verdict.conclusion import Condition, ElementCondition, Verdict
from ..graph.verdict.contract import ContractResult, sizes_text
from ..graph.verdict.result import Result
from . import wording
from .formulas import Formulas
from .grouping import signature_rows, unchecked_groups
from .markup import Markup, joined, prose, tag
from .shapes import Shapes


def card(classes: str, heading: str, *parts: Markup | None) -> Markup:
    return tag("section", f"card {classes}".strip(), tag("h2", "", heading), *parts)


def badge(status: str, text: str = "") -> Markup:
    return tag("span", f"badge {status}", text or status)


def source(location: Location | None) -> Markup | None:
    return tag("code", "source", wording.source_line(location)) if location else None


def signature_card(report: Result, shapes: Shapes) -> Markup:
    rows = [
        tag(
            "tr",
            "",
            tag("th", "", role),
            tag("td", "", tag("code", "", row.name)),
            tag("td", "", shapes.markup(row.first, row.value), " ", tag("small", "", row.note)),
        )
        for role, values in (("input", report.inputs), ("output", report.outputs))
        for row in signature_rows(values)
    ]
    legend = tag("p", "quiet", f"Where {text}") if (text := wording.legend(report)) else None
    return card("signature", "Signature", tag("table", "", *rows), legend)


def sizes_card(report: Result) -> Markup | None:
    parts: list[Markup] = []
    if fields := [_field(name, report) for name in _free_sizes(report)]:
        said = [tag("p", "outcome"), tag("div", "stop"), tag("p", "coverage")]
        parts += [tag("div", "fields", *fields), tag("div", "answer", *said, aria_live="polite")]
    if report.contract is not None:
        parts += _contract(report.contract)
    if assumptions := wording.assumptions_text(report):
        parts.append(tag("p", "", tag("small", "", f"Assuming {assumptions}")))
    return card("sizes", "Input sizes", *parts) if parts else None


def _free_sizes(report: Result) -> list[str]:
    """The sizes and flags that `--dim` has not fixed, and `--input` has not replaced."""
    terms = [dim for value in report.inputs.values() for dim in dims_in(value)]
    used = {each.name for term in (*terms, *(c.predicate for c in report.conditions)) for each in symbols_of(term)}
    if report.analysis is not None:
        setting = report.analysis.setting
        used |= {flag.name for flag in setting.flags if flag not in setting.fixed}
    return [name for name in report.symbols if name in used]


def _field(name: str, report: Result) -> Markup:
    setting = report.analysis.setting if report.analysis else None
    if setting and any(flag.name == name and setting.limits_of(flag) == (0, 1) for flag in setting.flags):
        choices = [tag("option", "", text, value=value) for text, value in (("any", ""), ("false", 0), ("true", 1))]
        entry = tag("select", "", *choices, data_size=name, autocomplete="off")
    else:
        entry = tag("input", data_size=name, inputmode="numeric", placeholder="any", autocomplete="off")
    return tag("label", "", tag("code", "", name), entry, title=report.symbols[name])


def _contract(contract: ContractResult) -> list[Markup]:
    lines = [tag("p", "contract", "Contract ", badge(contract.status), f" {wording.contract_text(contract)}")]
    for each in contract.expected:
        failing = f" at {sizes_text(each.counterexample)}" if each.counterexample else ""
        expected = [tag("code", "", each.output), " as ", tag("code", "", each.type), " ", badge(each.status), failing]
        lines.append(tag("p", "expected", "Expecting ", *expected))
    return lines


def conditions_card(report: Result, formulas: Formulas) -> Markup | None:
    items = [_condition(each, formulas) for each in report.conditions]
    return card("", "Conditions", tag("ul", "conditions", *items)) if items else None


def _condition(condition: Condition, formulas: Formulas) -> Markup:
    """The script shows the exact form at the sizes where it and the main case disagree."""
    exact = None
    if condition.main_case != condition.expr:
        exact = tag("small", "exact", "The exact condition is ", tag("code", "", condition.expr))
    return tag(
        "li",
        "",
        tag("code", "", wording.shortened(condition.main_case), title=condition.expr),
        wording.when_text(condition),
        tag("span", "state"),
        exact,
        *(tag("small", "", prose(reason), source(location)) for reason, location in wording.reasons(condition)),
        data_condition=formulas.term(condition.predicate),
        data_main=formulas.term(condition.main_predicate),
        data_when=condition.when,
    )


def elements_card(report: Result, formulas: Formulas) -> Markup | None:
    items = [_element_condition(each, formulas) for each in report.element_conditions]
    return card("", "What the inputs may hold", tag("ul", "elements", *items)) if items else None


def _element_condition(condition: ElementCondition, formulas: Formulas) -> Markup:
    ends = {"data_min": formulas.term(condition.min), "data_max": formulas.term(condition.max)}
    is_fixed = isinstance(condition.min, int) and isinstance(condition.max, int)
    readers = wording.listed([f"`{value}`" for value in condition.values])
    return tag(
        "li",
        "",
        tag("code", "", wording.shortened(str(condition))),
        None if is_fixed else tag("code", "type", **ends),
        tag("small", "", prose(f"for {readers}")),
    )


def cases_card(report: Result) -> Markup | None:
    """What each setting of the flags gives and needs."""
    items = [tag("li", "", "When ", tag("code", "", text), _case(case)) for text, case in report.cases.items()]
    return card("", "Flags", tag("ul", "cases", *items)) if items else None


def _case(case: Result) -> Markup:
    if case.verdict is Verdict.INVALID:
        return _lines([joined(badge("error", "fails"), " ", prose(case.errors[0].message))])
    outputs = [
        joined("gives ", tag("code", "", row.name), " ", tag("code", "type", str(row.value)))
        for row in signature_rows(case.outputs)
    ]
    needs = [joined("needs ", tag("code", "", wording.shortened(each.statement))) for each in case.conditions]
    return _lines([*needs, *outputs])


def _lines(lines: Sequence[Markup]) -> Markup:
    return joined(*(tag("small", "", line) for line in lines))


def unchecked_card(report: Result) -> Markup | None:
    groups = unchecked_groups(report.unchecked)
    items = [tag("li", "", prose(wording.unchecked_text(each)), source(each[0].location)) for each in groups]
    return card("", wording.UNCHECKED.capitalize(), tag("ul", "unchecked", *items)) if items else None


def silenced_card(report: Result) -> Markup | None:
    items = [tag("li", "", prose(line)) for line in wording.silenced_lines(report)]
    return card("", "Silenced", tag("ul", "silenced quiet", *items)) if items else None


def table_card() -> Markup:
    """The frame alone: the script fills in the rows that are in view."""
    search = tag("input", type="search", placeholder="Name, operator or [1, 8, 28, 28]", aria_label="Search tensors")
    headings = [tag("span", "", each, role="columnheader") for each in ("Tensor", "Type", "From", "Node")]
    rows = tag("div", "viewport", tag("div", "rows"), tabindex=0)
    return tag(
        "section",
        "card tensors",
        tag("div", "toolbar", tag("h2", "", "Tensors"), tag("span", "count quiet"), search),
        tag("div", "", tag("div", "row headings", *headings, role="row"), rows, role="table"),
    )
