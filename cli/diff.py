"""`primcheck diff`."""

from __future__ import annotations

import argparse
import json
import sys

import attrs

from ..api.comparing import diff
from ..api.loading import load
from ..checks import Severity
from ..formats.io.files import STANDARD_INPUT
from ..report.comparison import comparison_text
from .console import Status, look_of
from .options import UsageError, read_target
from .settings import Settings
from .subjects import check_options, is_function, use_plugins


def execute(options: argparse.Namespace) -> Status:
    target = None if options.target is None else read_target(options.target)
    settings = Settings.of_sizes(options)._replace(target=target)
    if options.old == options.new == STANDARD_INPUT:
        raise UsageError("only one of the two models can come from standard input")
    for subject in filter(is_function, (options.old, options.new)):
        raise UsageError(f"`diff` compares model files, and {subject} is a function; give `pc.diff` its `pc.trace`")
    use_plugins(options.plugin)

    old, new = load(options.old), load(options.new)
    with check_options(old, settings) as keywords:
        found = diff(old, new, **keywords, by_position=options.by_position)
    found = attrs.evolve(
        found, old=attrs.evolve(found.old, path=options.old), new=attrs.evolve(found.new, path=options.new)
    )
    if options.format == "json":
        print(json.dumps(found.to_json(), indent=2))
    else:
        print(comparison_text(found, **look_of(sys.stdout, options.color)))
    has_warning = any(each.severity is Severity.WARNING for each in found.diagnostics)
    return Status.OK if found.can_replace and not (options.strict and has_warning) else Status.FAULTS
