"""The paths of subjects and of source files, as reports spell them."""

from __future__ import annotations

import os
import re
from pathlib import PurePath

_FUNCTION = re.compile(r"(.+?\.py|[\w.]{2,}):([\w.]+(?:\(.*\))?)", re.IGNORECASE | re.DOTALL)


def split_function(target: str) -> tuple[str, str | None]:
    """The file or module, and the function, of `net.py:forward` or `nets.small:build(2)`. Other paths have none."""
    match = _FUNCTION.fullmatch(target)
    return (match[1], match[2]) if match else (target, None)


def portable(path: str) -> str:
    """`path` with forward slashes, and relative to the working directory if it lies within it."""
    pure = PurePath(path)
    return (pure.relative_to(os.getcwd()) if pure.is_relative_to(os.getcwd()) else pure).as_posix()
