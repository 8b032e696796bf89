"""The `primcheck` command."""

from __future__ import annotations

import atexit
import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from ..checks import CheckError, LoadError
from . import imports
from .console import Status, complain, crash_text, prepare_streams
from .options import UsageError
from .parser import parse_arguments

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and give its exit status. With no `arguments` it takes the process's, and tunes the process."""
    prepare_streams()
    if arguments is None:
        # Looking for garbage among freshly imported modules, and again at exit, is a tenth of a small check.
        gc.set_threshold(100_000, 2, 2)
        atexit.register(gc.freeze)
    try:
        status = _dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return Status.INTERRUPTED.value
    except BrokenPipeError:
        # Python flushes once more on its way out, and would complain of the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.PIPE_CLOSED.value
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
        return Status.BAD_INPUT.value
    except Exception as error:
        complain(crash_text(error))
        return Status.BAD_INPUT.value
    return int(status)


def _dispatch(arguments: Sequence[str]) -> int:
    try:
        options = parse_arguments(arguments)
    except SystemExit as finished:  # after help, the version, or a usage message
        return int(finished.code or 0)
    try:
        with imports.refused() if options.no_import else contextlib.nullcontext():
            # A command's module loads only when it is used, so that each pays only for itself.
            status: Status = importlib.import_module(f"{__name__}.{options.command}").execute(options)
    except (UsageError, LoadError) as error:
        complain(str(error))
        return Status.BAD_INPUT
    except CheckError as error:  # from a plugin or a traced file, while it was imported
        complain("; ".join(each.message for each in error.diagnostics))
        return Status.FAULTS
    return status
