"""The file and line that a code host should attach a finding to."""

from __future__ import annotations

import os
import re
from pathlib import PurePath

from ..checks import Location

_FUNCTION = re.compile(r"(.+?\.py|[\w.]{2,}):([\w.]+(?:\(.*\))?)", re.IGNORECASE | re.DOTALL)


def split_function(target: str) -> tuple[str, str | None]:
    """The file or module, and the function, of `net.py:forward` or `nets.small:build(2)`. Other paths have none."""
    match = _FUNCTION.fullmatch(target)
    return (match[1], match[2]) if match else (target, None)


def portable(path: str) -> str:
    """`path` with forward slashes, and relative to the working directory if it lies within it."""
    pure = PurePath(path)
    return (pure.relative_to(os.getcwd()) if pure.is_relative_to(os.getcwd()) else pure).as_posix()


def anchor(path: str | None, location: Location | None = None) -> tuple[str | None, int | None]:
    """A traced function's finding goes on its own line.

    A model's goes on the model file: its source lines are those of the machine that exported it.
    """
    file, function = split_function(path) if path else (None, None)
    if location is not None and (function or file is None):
        return portable(location.file), location.line
    return file and portable(file), None
