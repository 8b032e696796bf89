"""The Python code that a command runs: naming it, and refusing it under `--no-import`."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from .console import complain
from .options import UsageError

_SWITCH = "PRIMCHECK_NO_IMPORT"


def are_refused() -> bool:
    return os.environ.get(_SWITCH, "") not in ("", "0")


@contextlib.contextmanager
def refused() -> Iterator[None]:
    """The switch is kept in the environment, so that it binds every child process too."""
    before = os.environ.get(_SWITCH)
    os.environ[_SWITCH] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ[_SWITCH]
        else:
            os.environ[_SWITCH] = before


def require_leave(what: str) -> None:
    if are_refused():
        raise UsageError(f"{what} would have to be imported, which --no-import or {_SWITCH} refuses")


def announce(what: str, why: str) -> None:
    if not are_refused():
        complain(f"importing {what}, {why}", "note")
