"""`primcheck fix`."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterable

from ..api.fixing import fix
from ..formats.io.files import STANDARD_INPUT, is_same_file
from ..repair.choices import RefusalError
from ..report.fixes import to_text
from .console import Status, complain, look_of
from .destinations import check_destination
from .options import UsageError, read_dims, read_target
from .subjects import is_function, use_plugins


def execute(options: argparse.Namespace) -> Status:
    dynamic, dims = _read_axes(options.dynamic), _read_exported(options.dim)
    target = None if options.target is None else read_target(options.target)
    output = _destination(options)
    use_plugins(options.plugin)
    try:
        result = fix(options.file, output, dynamic=dynamic, dims=dims, target=target, overwrite=options.in_place)
    except RefusalError as refusal:
        complain(f"{refusal}; nothing is written")
        if refusal.help:
            complain(refusal.help, "note")
        return Status.FAULTS
    except ValueError as error:
        raise UsageError(str(error)) from None
    print(to_text(result, **look_of(sys.stdout, options.color)))
    return Status.OK


def _destination(options: argparse.Namespace) -> str | None:
    if is_function(options.file):
        raise UsageError("only an ONNX file can be mended; `primcheck check` shows the lines of a function to change")
    output: str | None = options.file if options.in_place else options.output
    if options.dry_run:
        return None
    if output is None:
        raise UsageError("say where the mended model goes with -o OUT, or use --dry-run or --in-place")
    if output == STANDARD_INPUT:
        raise UsageError("a mended model goes to a file; give -o its name")
    if not options.in_place and is_same_file(options.file, output):
        raise UsageError(f"{output} is the input; give -o another name, or use --in-place to overwrite it")
    check_destination(output, options.plugin)
    return output


def _read_axes(texts: Iterable[str]) -> dict[str, str]:
    """Each text is `INPUT[AXIS]=NAME`, or several such joined by commas."""
    axes: dict[str, str] = {}
    for pair in (pair for text in texts for pair in re.split(r",(?=[^=,]*\]\s*=)", text)):
        axis, _, name = (part.strip() for part in pair.rpartition("="))
        if not axis or not name:
            raise UsageError(f"--dynamic {pair.strip()}: write INPUT[AXIS]=NAME, such as 'x[0]=batch'")
        if axes.setdefault(axis, name) != name:
            raise UsageError(f"--dynamic gives `{axis}` two names")
    return axes


def _read_exported(texts: Iterable[str]) -> dict[str, int]:
    dims = {}
    for name, size in read_dims(texts).items():
        if isinstance(size, range):
            raise UsageError(f"--dim {name}: give the one size that the model was exported at, not a range")
        dims[name] = size
    return dims
