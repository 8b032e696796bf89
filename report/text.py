"""A report as text: the verdict, the signature, the conditions, and then each finding once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import attrs

from ..abstract import Abstract
from ..checks import Diagnostic, Label, Location, Origin
from ..graph.verdict.conclusion import Condition, Verdict
from ..graph.verdict.result import Result
from . import wording
from .grouping import condition_groups, finding_groups, signature_rows, unchecked_groups
from .layout import Page, Piece, Styled, columns, measure

T = TypeVar("T")

_STYLES = {
    "valid": "good",
    "holds": "good",
    "conditional": "note",
    "undecided": "warning",
    "invalid": "error",
    "violated": "error",
    "unreadable": "error",
}
_ARROW = Styled("  --> ", "frame")
_BAR = Styled("   | ", "frame")
_MAX_CONDITIONS, _MAX_UNCHECKED = 8, 3
# A list that is longer than the first number shows only as many items as the second.
_MAX_ROWS, _ROWS_OF_MANY = 24, 6  # inputs, or outputs
_MAX_FINDINGS, _FINDINGS_OF_MANY = 10, 2  # with one code
_COMFORTABLE_WIDTH = 120  # in a pipe nothing is wrapped, but a longer chain still goes a step a line


def to_text(report: Result, *, colour: bool = False, width: int | None = None, hidden: int = 0) -> str:
    """The report for a person. `hidden` counts the findings that were filtered out of it."""
    page = Page(colour=colour, width=width)
    if report.verdict == Verdict.UNREADABLE:
        return _unreadable(report, colour)
    groups = finding_groups(report.diagnostics)
    write_verdict(page, report, groups, hidden)
    write_signature(page, report)
    write_conditions(page, report)
    write_findings(page, groups, wording.title(report))
    write_silenced(page, report)
    return str(page)


def summary(verdicts: Iterable[Verdict], failed: int, *, colour: bool = False, width: int | None = None) -> str:
    """The last line of a check of several files. A model can fail by its contract, whatever its verdict."""
    counts = Counter(verdicts)
    pieces: list[Piece] = []
    for verdict in filter(counts.__contains__, Verdict):
        pieces += [", ", Styled(f"{counts[verdict]} {verdict}", _STYLES[verdict])]
    page = Page(colour=colour, width=width)
    outcome = f"{failed} failed" if failed else "passed"
    page.line(f"Checked {wording.counted(counts.total(), 'model')} (", *pieces[1:], f"): {outcome}")
    return str(page)


def _unreadable(report: Result, colour: bool) -> str:
    page = Page(colour=colour)  # one line, at any width
    for each in report.diagnostics:
        named = wording.title(report) in each.message
        page.line(
            Styled(f"error[{each.code}]", "error"), ": ", "" if named else f"{wording.title(report)}: ", each.message
        )
    return str(page)


def write_verdict(page: Page, report: Result, groups: Sequence[Sequence[Diagnostic]], hidden: int = 0) -> None:
    ignored = f"{wording.counted(hidden, 'finding')} ignored" if hidden else ""
    silenced = f"{wording.counted(len(report.silenced), 'finding')} silenced" if report.silenced else ""
    counts = ", ".join(filter(None, (wording.tally(groups), silenced, ignored)))
    page.line(
        Styled(f"{wording.title(report)}: " if report.path else "", "strong"),
        Styled(report.verdict, _STYLES[report.verdict]),
        f", {wording.meaning(report)}",
        f" ({counts})" if counts else "",
    )


def write_outline(page: Page, heading: str, report: Result) -> None:
    """The verdict, the signature and the conditions, without their reasons."""
    verdict = Styled(report.verdict, _STYLES[report.verdict])
    page.line(Styled(f"  {heading}: ", "strong"), verdict, f", {wording.meaning(report)}")
    _write_rows(page, {"input": report.inputs, "output": report.outputs}, " " * 4)
    if report.verdict == Verdict.INVALID:
        return
    if ranges := wording.ranges_text(report):
        page.line("    with ", ranges, hang=" " * 9)
    if legend := wording.legend(report):
        page.line(Styled(f"    where {legend}", "quiet"))
    shown, left_out = _first_of([[each] for each in report.conditions], _MAX_CONDITIONS)
    statements = [wording.shortened(each.statement) for (each,) in shown]
    for statement in statements + ([f"{left_out:,} more conditions {wording.IN_JSON}"] if left_out else []):
        page.line(Styled("    needs ", "note"), statement, hang=" " * 10)


def write_signature(page: Page, report: Result) -> None:
    by_case = _outputs_by_case(report)
    outputs = {name: value for name, value in report.outputs.items() if name not in by_case}
    _write_rows(page, {"input": report.inputs, "output": outputs}, "  ")
    if report.verdict != Verdict.INVALID and (ranges := wording.ranges_text(report)):
        page.line("  with ", Styled(ranges, "strong"), hang=" " * 7)
    if legend := wording.legend(report):
        page.line(Styled(f"  where {legend}", "quiet"))


def _write_rows(page: Page, values_by_role: Mapping[str, Mapping[str, Abstract]], indent: str) -> None:
    rows: list[list[Piece]] = []
    for role, values in values_by_role.items():
        heading, every = Styled(indent + role, "quiet"), signature_rows(values)
        shown = every if len(every) <= _MAX_ROWS else every[:_ROWS_OF_MANY]
        for row in shown:
            rows.append(
                [heading, row.name, Styled(wording.shortened(str(row.value)), "type"), Styled(row.note, "quiet")]
            )
        if left_out := sum(row.members for row in every[len(shown) :]):
            rows.append([heading, "...", Styled(f"{left_out:,} more {wording.IN_JSON}", "quiet"), ""])
    for cells in columns(rows, widest=64):
        page.line(*cells, hang=indent + " " * 8)


def _outputs_by_case(report: Result) -> list[str]:
    """The outputs whose type depends on a flag."""
    working = [case for case in report.cases.values() if case.verdict != Verdict.INVALID]
    return [
        name for name, value in report.outputs.items() if any(str(case.outputs[name]) != str(value) for case in working)
    ]


def _write_cases(page: Page, report: Result) -> None:
    """What all cases need is said once, and then each has its own outputs and conditions."""
    names, cases = _outputs_by_case(report), report.cases.values()
    shared = set.intersection(*({each.statement for each in case.conditions} for case in cases))
    _write_requirements(page, [each for each in next(iter(cases)).conditions if each.statement in shared])
    if not names and all(case.verdict != Verdict.INVALID and len(case.conditions) == len(shared) for case in cases):
        return
    for text, case in report.cases.items():
        page.gap()
        page.line("  when ", Styled(text, "strong"), ":")
        if case.verdict == Verdict.INVALID:
            page.line("    ", Styled("fails", "error"), f": {case.errors[0].message}", hang=" " * 6)
            continue
        own = [each for each in case.conditions if each.statement not in shared]
        _write_rows(page, {"output": {name: case.outputs[name] for name in names}}, " " * 4)
        _write_requirements(page, own, " " * 4)
        if not names and not own:
            page.line("    needs nothing more")
    page.gap()


def write_conditions(page: Page, report: Result) -> None:
    """All that the verdict rests on, and the contract. Conditions and data say nothing of a model that never runs."""
    can_run = report.verdict != Verdict.INVALID
    if report.cases:
        _write_cases(page, report)
    elif can_run:
        _write_requirements(page, report.conditions)
    if assumptions := wording.assumptions_text(report):
        page.line(Styled(f"  assuming {assumptions}", "quiet"))
    if can_run:
        _write_unchecked(page, report)
    if (contract := report.contract) is not None:
        page.gap()
        status = Styled(contract.status, _STYLES[contract.status])
        page.line("  contract ", status, f" {wording.contract_text(contract)}")


def _write_requirements(page: Page, conditions: Sequence[Condition], indent: str = "  ") -> None:
    if conditions and indent == "  ":
        page.gap()
    shown, left_out = _first_of(condition_groups(conditions), _MAX_CONDITIONS)
    needs, hang = Styled(f"{indent}needs ", "note"), indent + " " * 8
    for group in shown:
        others = f", and {len(group) - 1} more like it" if len(group) > 1 else ""
        statement = wording.shortened(group[0].main_case)
        others += "" if statement == group[0].main_case else f" {wording.IN_JSON}"
        page.line(needs, Styled(statement, "strong"), wording.when_text(group[0]), others, hang=hang)
        for reason, location in wording.reasons(group[0]):
            _write_located(page, [indent + " " * 6, reason], location, hang)
    if left_out:
        page.line(needs, f"{left_out:,} more conditions {wording.IN_JSON}")


def _write_unchecked(page: Page, report: Result) -> None:
    shown, left_out = _first_of(unchecked_groups(report.unchecked), _MAX_UNCHECKED)
    if shown:
        page.gap()
        page.line(Styled(f"  {wording.UNCHECKED}:", "quiet"))
    for group in shown:
        page.line(" " * 8, wording.unchecked_text(group), hang=" " * 10)
    if left_out:
        page.line(" " * 8, f"and {left_out:,} more {wording.IN_JSON}")


def _first_of(groups: Sequence[Sequence[T]], most: int) -> tuple[Sequence[Sequence[T]], int]:
    """The groups to show, and how many items the others hold. A list that is only a little too long stays whole."""
    count = len(groups) if len(groups) <= most * 3 // 2 else most
    return groups[:count], sum(map(len, groups[count:]))


def write_findings(page: Page, groups: Sequence[Sequence[Diagnostic]], path: str | None) -> None:
    """Each fault, or of very many with one code, the first few and a count."""
    totals, seen = Counter(_heading(group[0]) for group in groups), Counter[Styled]()
    for group in groups:
        heading = _heading(group[0])
        seen[heading] += 1
        if totals[heading] <= _MAX_FINDINGS or seen[heading] <= _FINDINGS_OF_MANY:
            _write_finding(page, group, path)
        elif seen[heading] == _FINDINGS_OF_MANY + 1:
            page.gap()
            page.line(heading, f": {totals[heading] - _FINDINGS_OF_MANY:,} more with this code {wording.IN_JSON}")


def write_silenced(page: Page, report: Result) -> None:
    if report.silenced:
        page.gap()
    for line in wording.silenced_lines(report):
        page.line(Styled(f"  {line}", "quiet"), hang=" " * 4)


def _heading(finding: Diagnostic) -> Styled:
    return Styled(f"{finding.severity}[{finding.code}]", finding.severity)


def _write_finding(page: Page, group: Sequence[Diagnostic], path: str | None) -> None:
    first = group[0]
    page.gap()
    page.line(_heading(first), Styled(f": {first.message}", "strong"))
    if wording.place(first):
        where = ", ".join(filter(None, (path, wording.place(first))))
        _write_located(page, [_ARROW, where], first.location, " " * 6)
    elif first.location:
        page.line(_ARROW, wording.source_line(first.location), hang=" " * 6)
    _write_labels(page, first.labels)
    _write_remark(page, "note", wording.repeats(group))
    for culprit in wording.culprits(group):
        page.line(" " * 7, Styled("- ", "frame"), culprit, hang=" " * 11)
    _write_remark(page, "help", wording.advice(first))


def _write_remark(page: Page, title: str, text: str) -> None:
    if text:
        page.line(Styled("   = ", "frame"), Styled(title, "strong"), f": {text}", hang=" " * 11)


def _write_labels(page: Page, labels: Sequence[Label]) -> None:
    """Each chain goes beside its input if all of them fit there, and else under it, a step a line."""
    rows = columns(
        [[f"input {each.input}", wording.label_name(each), Styled(str(each.abstract or ""), "type")] for each in labels]
    )
    chains = [wording.steps(_chain_of(each)) for each in labels]
    texts = [" <- ".join(wording.located(*step) for step in chain) for chain in chains]
    inline = all(_fits(page, _BAR, *row, " ", text) for row, text in zip(rows, texts, strict=True))
    hang = Styled(_BAR.text + " " * 7, "frame")
    for row, chain, text in zip(rows, chains, texts, strict=True):
        page.line(_BAR, *row, f" {text}" if inline else "", hang=hang)
        for position, (step, location) in enumerate(() if inline else chain):
            _write_located(page, [_BAR, "    <- " if position else "    ", step], location, hang)


def _chain_of(label: Label) -> Sequence[Origin]:
    """Its first step does not repeat the type that stands beside it."""
    if label.chain and label.chain[0].text == str(label.abstract):
        return [attrs.evolve(label.chain[0], text=""), *label.chain[1:]]
    return label.chain


def _write_located(page: Page, pieces: Sequence[Piece], location: Location | None, hang: Piece) -> None:
    """The source line follows in brackets if it fits, and else on a line of its own."""
    source = wording.source_line(location)
    if source and not _fits(page, *pieces, f" ({source})"):
        page.line(*pieces, hang=hang)
        page.line(hang, Styled(source, "quiet"), hang=hang)
    else:
        page.line(*pieces, Styled(source and f" ({source})", "quiet"), hang=hang)


def _fits(page: Page, *pieces: Piece) -> bool:
    return measure(*pieces) <= (page.width or _COMFORTABLE_WIDTH)
