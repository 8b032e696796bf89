"""The process of one check: `primcheck check` itself, with the report in the editor's form.

Its arguments are a time limit, a subject, and options of `check`. The report is one line of standard output.
"""

from __future__ import annotations

import contextlib
import faulthandler
import io
import os
import signal
import sys
import threading

from ...checks import CheckError, LoadError
from ...tracing.watching import watching
from .. import check
from ..console import complain
from ..options import UsageError
from ..parser import parse_arguments
from ..subjects import file_of

_GRACE = 5  # seconds beyond the limit, at which the server should long have ended this process


def main(limit: str, subject: str, *arguments: str) -> None:
    # Whatever the user's code does with the standard streams, it cannot reach the server's two pipes.
    lifeline, output = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_end_with_the_server, args=(lifeline,), daemon=True).start()
    faulthandler.dump_traceback_later(float(limit) + _GRACE, exit=True)  # for a hang that lets no thread run
    # Python trusts cached bytecode by the file's size and its time in whole seconds, and so could miss a quick edit.
    sys.dont_write_bytecode = True

    options = parse_arguments(["check", *arguments, "--", subject])
    options.format = "editor"
    try:
        with contextlib.redirect_stdout(io.StringIO()) as printed, watching(file_of(subject)):
            check.execute(options)
    except (UsageError, LoadError, CheckError) as error:
        complain(str(error))
        sys.exit(2)
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        with contextlib.suppress(ValueError):  # the user's code has closed it
            stream.flush()
    with open(output, "w", encoding="ascii") as pipe:
        print(printed.getvalue().splitlines()[-1], file=pipe)


def _end_with_the_server(lifeline: int) -> None:
    """The server writes nothing, so the read ends only when the server does, even if that is killed."""
    os.read(lifeline, 1)
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
