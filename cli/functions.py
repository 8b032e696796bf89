"""A Python function as the command's subject: `net.py:forward`."""

from __future__ import annotations

import contextlib
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile
from typing import Any

from ..abstract import AbstractTensor
from ..api.plugins import load_function
from ..checks import CheckError, LoadError
from ..formats.io.files import is_same_file
from ..report.places import split_function
from ..tracing.mindspore import as_mindspore
from ..tracing.signatures import bind_arguments, declaration_of, signature_of, with_arguments
from ..tracing.source import call_traced, is_library
from .imports import require_leave
from .options import InputSpec, UsageError, pick


@contextlib.contextmanager
def opened_function(subject: str, specs: Iterable[tuple[str, InputSpec]] = ()) -> Iterator[Callable[..., Any]]:
    """The function, to be traced within the block.

    What the user's code prints stays out of the report, and what it raises is put down to its line.
    """
    file, _ = split_function(subject)
    require_leave(file)
    with contextlib.redirect_stdout(sys.stderr), as_mindspore():
        function = _declared(load_function(subject), specs)
        try:
            bind_arguments(function, ())
        except CheckError as error:
            remedy = "declare its inputs with `@primcheck.inputs(...)`, or give `check` an --input for each"
            raise UsageError(f"{error.diagnostics[0].message}; {remedy}") from None
        try:
            yield function
        except CheckError:
            raise
        except (Exception, SystemExit) as error:
            frames = [each for each in traceback.extract_tb(error.__traceback__) if is_same_file(each.filename, file)]
            place = f"line {frames[-1].lineno}" if frames else _place_in_other_file(error)
            if place is None:
                raise
            raise LoadError(f"{subject} raised {type(error).__name__} at {place}: {error}") from error


def _place_in_other_file(error: BaseException) -> str | None:
    """The subject may be a module, or a model that another module defines. None if only our own code was running."""
    steps = dropwhile(lambda step: step[0].f_code is not call_traced.__code__, traceback.walk_tb(error.__traceback__))
    lines = [(frame, line) for frame, line in steps if not is_library(frame.f_globals.get("__name__"))]
    return f"{lines[-1][0].f_code.co_filename}:{lines[-1][1]}" if lines else None


def _declared(function: Callable[..., Any], specs: Iterable[tuple[str, InputSpec]]) -> Callable[..., Any]:
    """With these inputs in place of the declared ones. Python may act on a shape, so it is given before tracing."""
    if not specs:
        return function
    declaration, signature = declaration_of(function), signature_of(function)
    bound, arguments = signature.bind_partial(*declaration.args, **declaration.keywords), {}
    for given, spec in specs:
        name = pick(given, signature.parameters, "parameter")
        declared = bound.arguments.get(name)
        arguments[name] = spec.applied_to(name, declared if isinstance(declared, AbstractTensor) else None, {})
    return with_arguments(function, arguments)
