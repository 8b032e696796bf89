"""`primcheck check`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import attrs

from ..checks import Diagnostic, LoadError, Location, Severity
from ..formats.io.files import STANDARD_INPUT, display_name, write_atomically
from ..graph.inference import Analysis
from ..graph.verdict.conclusion import Verdict
from ..report import Report
from ..report.places import split_function
from ..report.text import summary, to_text
from .config import Config, find_config, read_config
from .console import Look, ProgressBar, Status, complain, complaint, crash_text, look_of
from .destinations import check_report_destination
from .forms import assemble, render
from .imports import announce
from .options import UsageError
from .settings import Settings
from .shared_sizes import Groups, groups_for, size_of_others
from .silencing import NodeIgnore, silence
from .subjects import check_subject, expand, file_of, is_function, use_plugins


class Task(NamedTuple):
    subject: str
    settings: Settings
    form: str
    look: Look
    groups: Groups


class Outcome(NamedTuple):
    """All that is kept of a model once it is checked. Unlike a report, it is small and can cross processes."""

    verdict: Verdict
    status: Status
    part: Any  # the model's share of the output
    complaint: str = ""  # for standard error, if the model could not be checked
    unused: frozenset[NodeIgnore] = frozenset()  # the entries of the configuration that silenced nothing in it


def execute(options: argparse.Namespace) -> Status:
    config = Config() if options.no_config else read_config(options.config) if options.config else find_config()
    given = Settings.of(options)
    for stray in config.strays():
        if not options.files:
            raise UsageError(stray)
        complain(stray, "warning")
    subjects = expand(options.files or config.subjects())
    if not subjects:
        raise UsageError("name a model or a folder to check, or list models under [tool.primcheck.models]")
    output = None if options.output == "-" else options.output
    if output is not None:
        check_report_destination(output, [*map(file_of, subjects), *filter(None, [config.path]), *options.plugin])
    use_plugins(options.plugin)
    if not options.files:
        for file in dict.fromkeys(file for file, function in map(split_function, subjects) if function):
            announce(file, f"which {config.path} lists as a model")

    look = look_of(sys.stdout if output is None else None, options.color)
    tasks = [
        Task(subject, config.settings_for(subject).then(given), options.format, look, groups)
        for subject, groups in zip(subjects, groups_for(subjects, config, given), strict=True)
    ]
    streaming = options.format == "text" and output is None
    outcomes: list[Outcome] = []
    with ProgressBar("Checking") as progress, closing(_outcomes(tasks, options.jobs, options.plugin)) as pending:
        for outcome in pending:
            outcomes.append(outcome)
            if outcome.complaint:
                progress.print(outcome.complaint, sys.stderr)
            elif streaming:
                progress.print(f"{outcome.part}\n" if len(tasks) > 1 else outcome.part, sys.stdout)
            progress(len(outcomes), len(tasks))

    _warn_of_unused_ignores(config, dict(zip(subjects, outcomes, strict=True)))
    verdicts = [each.verdict for each in outcomes]
    failed = sum(each.status != Status.OK for each in outcomes)
    parts = [] if streaming else [each.part for each in outcomes]
    if options.format == "text" and len(tasks) > 1:
        parts.append(summary(verdicts, failed, **look))
    document = assemble(options.format, parts)
    if output is not None:
        write_atomically(output, f"{document}\n")
        print(summary(verdicts, failed, **look_of(sys.stderr, options.color)), file=sys.stderr)
    elif document:
        print(document)
    return max(each.status for each in outcomes)


def _warn_of_unused_ignores(config: Config, outcomes: dict[str, Outcome]) -> None:
    """An entry for several models is unused only if all of them were checked, and none needed it."""
    unused = {os.path.realpath(subject): outcome.unused for subject, outcome in outcomes.items()}
    for table in config.models:
        if shared := [each for each in table.settings.node_ignores if each.is_shared]:
            members = [unused.get(os.path.realpath(each), frozenset()) for each in expand(table.subjects)]
            for ignore in shared:
                if all(ignore in each for each in members):
                    complain(f"{ignore}, but no model of `{table.pattern}` has such a finding", "warning")


def _outcomes(tasks: Sequence[Task], jobs: int, plugins: Sequence[str]) -> Generator[Outcome, None, None]:
    """In the order of the tasks."""
    if min(jobs, len(tasks)) == 1 or any(task.subject == STANDARD_INPUT for task in tasks):
        yield from map(perform, tasks)
    else:
        from .workers import in_parallel

        lost = partial(_unchecked, code="internal-error", message="its process died, perhaps for lack of memory")
        yield from in_parallel(perform, tasks, jobs, partial(use_plugins, plugins, quietly=True), lost)


def perform(task: Task) -> Outcome:
    """Whatever goes wrong with one model, the others are still checked."""
    try:
        report = _checked(task.subject, task.settings, task.groups)
        ignores = task.settings.node_ignores
        unused = frozenset(each for each in ignores if not any(map(each.covers, report.diagnostics)))
        report = silence(report, ignores, is_source=is_function(task.subject))
        shown = tuple(each for each in report.diagnostics if task.settings.shows(each.code))
        hidden = len(report.diagnostics) - len(shown)
        report = attrs.evolve(report, diagnostics=shown)
        status = task.settings.status_of(report)
        return Outcome(report.verdict, status, render(task.form, report, task.look, hidden), unused=unused)
    except LoadError as error:
        return _unchecked(task, "unreadable", str(error), *_python_failure(task.subject, error))
    except UsageError as error:
        outcome = _unchecked(task, "unreadable", str(error))
        return outcome._replace(complaint=complaint(f"{display_name(task.subject)}: {error}"))
    except Exception as error:
        return _unchecked(task, "internal-error", crash_text(error))


def _checked(subject: str, settings: Settings, groups: Groups) -> Report:
    """The check, without the sizes that only other models have."""
    try:
        return check_subject(subject, settings)
    except UsageError as error:
        if (name := size_of_others(error, subject, groups)) is None:
            raise
    dims = tuple(each for each in settings.dims if each[0] != name)
    report = _checked(subject, settings._replace(dims=dims), {each: groups[each] for each, _ in dims})
    note = Diagnostic("size-absent", f"the model has no size `{name}`, so its contract leaves that out")
    return attrs.evolve(report, diagnostics=(*report.diagnostics, note))


def _python_failure(subject: str, error: LoadError) -> tuple[Location | None, Analysis | None]:
    """Where the user's Python raised, if it did, and the trace up to there, if it was watched."""
    if error.__cause__ is None or file_of(subject) == subject:
        return None, None
    from ..tracing.source import location_of_failure
    from ..tracing.watching import trace_before

    return location_of_failure(error.__cause__), trace_before(error.__cause__)


def _unchecked(
    task: Task, code: str, message: str, location: Location | None = None, trace: Analysis | None = None
) -> Outcome:
    finding = Diagnostic(code, message, severity=Severity.ERROR, location=location)
    report = Report(Verdict.UNREADABLE, (finding,), path=task.subject, analysis=trace)
    said = to_text(report, colour=task.look["colour"] and sys.stderr.isatty())
    return Outcome(report.verdict, Status.BAD_INPUT, render(task.form, report, task.look), said)
