"""From the command's arguments to models, and from a model and its settings to a report."""

from __future__ import annotations

import contextlib
import glob
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import attrs

from ..abstract import AbstractTensor
from ..api.checking import check
from ..api.loading import load
from ..checks import LoadError
from ..checks.errors import NoRuleError
from ..formats.io.files import STANDARD_INPUT
from ..graph import Graph
from ..graph.verdict.conclusion import Verdict
from ..report import Report
from ..report.places import split_function
from . import imports
from .console import complain
from .options import UsageError, pick
from .settings import Settings
from .values import loaded

MODEL_SUFFIXES = (".onnx", ".onnxtxt", ".onnxtext", ".mindir")
_SKIPPED_FOLDERS = frozenset({"node_modules", "site-packages", "__pycache__"})


def expand(arguments: Iterable[str]) -> list[str]:
    """Each model once, with folders searched. Patterns are expanded too, since not every shell does that."""
    subjects: list[str] = []
    for argument in arguments:
        is_pattern = not os.path.lexists(argument) and any(mark in argument for mark in "*?")
        for path in (is_pattern and sorted(glob.glob(argument, recursive=True))) or [argument]:
            # An empty folder stays, to be reported in its turn.
            subjects += (path != STANDARD_INPUT and os.path.isdir(path) and list(_models_in(path))) or [path]
    return list(dict.fromkeys(subjects))


def _models_in(folder: str) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _SKIPPED_FOLDERS)
        for name in sorted(files):
            if name.lower().removesuffix(".gz").endswith(MODEL_SUFFIXES) and not name.startswith("."):
                yield os.path.join(parent, name).removeprefix(f".{os.sep}")


def file_of(subject: str) -> str:
    return split_function(subject)[0]


def use_plugins(specs: Iterable[str], *, quietly: bool = False) -> None:
    """Import the installed plugins and these, and name each on standard error first."""
    from ..api.plugins import installed_plugins, load_plugins

    given = [spec.strip() for spec in specs]
    for spec in given:
        imports.require_leave(f"the plugin {spec}")
    for plugin in () if quietly else installed_plugins():
        if imports.are_refused():
            complain(f"the installed plugin `{plugin.name}` is left out, since imports are refused", "note")
        imports.announce(plugin.module, f"the installed plugin `{plugin.name}`")
    for spec in () if quietly else given:
        if os.path.isfile(spec) or not spec.lower().endswith(".py"):
            imports.announce(spec, "a plugin")
    if not imports.are_refused():
        with contextlib.redirect_stdout(sys.stderr):
            load_plugins(given)


def is_function(subject: str) -> bool:
    if subject.lower().endswith(".py"):
        raise LoadError(f"{subject} is Python source; name a function in it, as in {subject}:forward")
    return split_function(subject)[1] is not None and not os.path.exists(subject)


def _resolve_inputs(graph: Graph | None, settings: Settings) -> dict[str, AbstractTensor]:
    inputs: dict[str, AbstractTensor] = {}
    for given, spec in settings.inputs:
        name = pick(given, graph.inputs, "input") if graph else given
        declared = inputs.get(name) or (graph.inputs[name] if graph else None)
        inputs[name] = spec.applied_to(name, declared, graph.symbols if graph else {})
    return inputs


@contextlib.contextmanager
def check_options(graph: Graph | None, settings: Settings) -> Iterator[dict[str, Any]]:
    """The keywords for `check`, with inputs as `graph` spells them. Its refusal of them becomes a usage error."""
    dims, inputs = dict(settings.dims), _resolve_inputs(graph, settings)
    target = settings.target or (settings.general_target if graph and graph.format == "onnx" else None)
    values = {name: loaded(name, value) for name, value in settings.values}
    keywords: dict[str, Any] = {"dims": dims, "assume": settings.assume, "inputs": inputs, "values": values}
    keywords |= {key: value for key, value in {"target": target, "expect": dict(settings.expect)}.items() if value}
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield keywords
    except ValueError as error:
        if not any(keywords.values()):
            raise
        raise UsageError(str(error)) from error


def check_subject(subject: str, settings: Settings) -> Report:
    if is_function(subject):
        from ..tracing.source import location_of
        from .functions import opened_function

        traced = settings._replace(inputs=())
        try:
            with check_options(None, traced) as options, opened_function(subject, settings.inputs) as function:
                report = check(function, **options)
        except LoadError as error:
            if not isinstance(cause := error.__cause__, NoRuleError):
                raise
            # Building the model needs a name that has no rule, which is no fault of the model.
            found = (attrs.evolve(each, location=location_of(cause)) for each in cause.diagnostics)
            report = Report(Verdict.UNDECIDED, tuple(found))
    else:
        graph = load(subject)
        with check_options(graph, settings) as options:
            report = check(graph, **options)
    return attrs.evolve(report, path=subject)
