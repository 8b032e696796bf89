"""`primcheck infer`."""

from __future__ import annotations

import argparse
import json
import os
import sys
from typing import TYPE_CHECKING

import attrs

from ..abstract import dims_in
from ..api.loading import load
from ..checks import LoadError
from ..formats.io.files import STANDARD_INPUT, is_same_file
from ..graph.verdict.conclusion import Verdict
from ..report import Report, wording
from ..report.grouping import finding_groups
from ..report.json import document, to_json
from ..report.layout import Page, Styled
from ..report.tensors import table_json, write_table
from ..report.text import write_conditions, write_findings, write_signature, write_verdict
from .console import Status, complain, look_of
from .destinations import check_destination
from .options import UsageError
from .settings import Settings
from .subjects import check_options, check_subject, file_of, is_function, use_plugins

if TYPE_CHECKING:
    from ..graph.executor import MemoryEstimate
    from ..report.lines import LineShapes

_MENDED_BY_ANNOTATION = ("declared-shape", "declared-dtype", "declared-dim-name")


def execute(options: argparse.Namespace) -> Status:
    settings = Settings.of_sizes(options)
    use_plugins(options.plugin)
    page = Page(**look_of(sys.stdout, options.color))
    annotating = options.in_place or options.output is not None
    lines: list[LineShapes] | None = None
    if annotating:
        report = _annotate(page, options, settings)
    elif options.format != "table" and is_function(options.file):
        report, lines = _watched(options.file, settings, page if options.format == "text" else None)
    else:
        report = check_subject(options.file, settings)
    memory = _memory(report) if settings.dims or not annotating else None
    if options.format == "json":
        entry = to_json(report) | {"tensors": table_json(report), "memory": memory and attrs.asdict(memory)}
        if lines is not None:
            entry["lines"] = [each.to_json() for each in lines]
        print(json.dumps(document([entry]), indent=2))
        return settings.status_of(report)

    groups = finding_groups(report.diagnostics)
    if not annotating:
        if lines:
            print(_listing(report, lines, page.colour), end="\n\n")
        elif lines is None:
            write_table(page, report)
        else:
            page.line(Styled("No line of your own files held a tensor. `--format table` lists every tensor.", "quiet"))
        page.gap()
        write_verdict(page, report, groups)
        if lines is not None:
            write_signature(page, report)
        write_conditions(page, report)
    write_findings(page, groups, wording.title(report))
    if memory is not None:
        _write_memory(page, memory)
    elif settings.dims and not annotating and report.verdict != Verdict.INVALID:
        page.gap()
        page.line(Styled(f"For a memory estimate, fix {wording.listed(_open_sizes(report), 6)} too.", "quiet"))
    print(page)
    return settings.status_of(report)


def _watched(subject: str, settings: Settings, page: Page | None) -> tuple[Report, list[LineShapes]]:
    """If the code raises, the lines up to there are printed in the look of `page`."""
    from ..report.lines import line_shapes
    from ..tracing.watching import trace_before, watching

    try:
        with watching(file_of(subject)):
            report = check_subject(subject, settings)
    except LoadError as error:
        partial = Report(Verdict.UNREADABLE, analysis=trace_before(error.__cause__))
        if page is not None and (lines := line_shapes(partial)):
            print(_listing(partial, lines, page.colour), flush=True)
        raise
    return report, line_shapes(report)


def _listing(report: Report, lines: list[LineShapes], colour: bool) -> Page:
    from ..report.lines import write_listing

    page = Page(colour=colour)  # source is not wrapped
    write_listing(page, report, lines)
    return page


def _annotate(page: Page, options: argparse.Namespace, settings: Settings) -> Report:
    """Write the annotated model. The report is of what is still wrong with it."""
    from ..api.annotating import annotate_file

    source = options.file
    target = source if options.in_place else options.output
    if is_function(source):
        raise UsageError("only an ONNX file can be annotated; leave out -o to print a function's shapes")
    if target == STANDARD_INPUT:
        raise UsageError("an annotated model goes to a file; give -o its name")
    if not options.in_place and is_same_file(source, target):
        raise UsageError(f"{target} is the input; give -o another name, or use --in-place to overwrite it")
    check_destination(target, options.plugin)
    # The model's own inputs are needed first, and a stream can be read only once.
    graph = load(source) if settings.inputs and os.path.isfile(source) else None
    with check_options(graph, settings) as keywords:
        report, notices = annotate_file(source, target, overwrite=options.in_place, **keywords)

    remaining = tuple(each for each in report.diagnostics if each.code not in _MENDED_BY_ANNOTATION)
    said = f"Wrote {target}"
    if mended := len(report.diagnostics) - len(remaining):
        said += f", replacing {wording.counted(mended, 'untrue declaration')}"
    page.line(said)
    for notice in notices:
        complain(notice, "note")
    return attrs.evolve(report, diagnostics=remaining)


def _open_sizes(report: Report) -> list[str]:
    return list(
        dict.fromkeys(str(each) for value in report.inputs.values() for dim in dims_in(value) for each in dim.symbols)
    )


def _memory(report: Report) -> MemoryEstimate | None:
    """None unless the model works and every input size is fixed."""
    if report.graph is None or report.verdict == Verdict.INVALID or _open_sizes(report):
        return None
    from ..api.running import estimate_memory

    return estimate_memory(
        attrs.evolve(report.graph, inputs=report.graph.inputs | report.inputs, symbols={}, premise=True)
    )


def _write_memory(page: Page, memory: MemoryEstimate) -> None:
    page.gap()
    page.line("weights           ", Styled(wording.bytes_text(memory.weights), "strong"))
    page.line(
        "peak activations  ",
        Styled(f"{'' if memory.is_complete else 'at least '}{wording.bytes_text(memory.peak)}", "strong"),
        f", at `{memory.peak_at}`" if memory.peak_at else "",
        "" if memory.is_complete else "; some sizes are unknown, or rest on the data",
    )
