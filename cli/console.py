"""The command's dealings with the outside: streams, output files, progress and exit status."""

from __future__ import annotations

import contextlib
import enum
import io
import os
import sys
import time
from typing import TYPE_CHECKING, Self, TextIO, TypedDict

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.5  # seconds of work before a progress bar is worth showing


class Status(enum.IntEnum):
    OK = 0
    FAULTS = 1
    BAD_INPUT = 2
    # As a shell reports a process that SIGINT or SIGPIPE ended.
    INTERRUPTED = 130
    PIPE_CLOSED = 141


class Look(TypedDict):
    colour: bool
    width: int | None


def prepare_streams() -> None:
    """A name that the terminal's encoding lacks is escaped, and does not end the command."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def look_of(stream: TextIO | None, colour: str = "auto") -> Look:
    """How to lay text out for `stream`; None stands for a file."""
    if stream is None:
        return Look(colour=colour == "always", width=None)
    if colour == "auto":
        forced = os.environ.get("FORCE_COLOR", "") not in ("", "0")
        capable = stream.isatty() and os.environ.get("TERM") != "dumb"
        colour = "always" if (forced or capable) and not os.environ.get("NO_COLOR") else "never"
    return Look(colour=colour == "always", width=_width(stream))


def _width(stream: TextIO) -> int | None:
    with contextlib.suppress(KeyError, ValueError):
        if (given := int(os.environ["COLUMNS"])) > 0:
            return given
    try:
        return os.get_terminal_size(stream.fileno()).columns or None
    except (OSError, ValueError):
        return None


def complaint(message: str, severity: str = "error") -> str:
    """One line for standard error."""
    from ..report.layout import Page, Styled

    page = Page(colour=look_of(sys.stderr)["colour"])
    page.line(Styled(severity, severity), ": ", message)
    return str(page)


def complain(message: str, severity: str = "error") -> None:
    print(complaint(message, severity), file=sys.stderr)


def crash_text(error: Exception) -> str:
    """What to say of a bug. With PRIMCHECK_TRACEBACK set, the error is raised again."""
    if os.environ.get("PRIMCHECK_TRACEBACK"):
        raise error
    cause = f"{type(error).__name__}: {error}"
    return f"primcheck has a bug ({cause}); please report it, with what PRIMCHECK_TRACEBACK=1 prints"


class ProgressBar:
    """Shows on a terminal's standard error, and only once the work has proved slow."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._due = time.monotonic() + _PATIENCE if sys.stderr.isatty() else None
        self._bar: Progress | None = None

    def __call__(self, done: int, total: int) -> None:
        if self._bar is None and self._due is not None and done < total and time.monotonic() > self._due:
            from rich import console, progress

            parts = (self._title, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
            terminal = console.Console(stderr=True)
            self._bar = progress.Progress(*parts, console=terminal, transient=True, redirect_stdout=False)
            self._bar.add_task(self._title, total=total, completed=done)
            self._bar.start()
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def print(self, text: str, stream: TextIO) -> None:
        """Print above the bar."""
        if self._bar is not None:
            self._bar.stop()
        print(text, file=stream, flush=True)
        if self._bar is not None:
            self._bar.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()
