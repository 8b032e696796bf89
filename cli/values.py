"""Reads what `--value` says of an input's elements."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np

from .arrays import read_array
from .options import UsageError

Value: TypeAlias = bool | int | float | tuple[int, int] | Path

_INTEGER = r"[-+]?[0-9](?:_?[0-9]){0,30}"
_RANGE = re.compile(rf"({_INTEGER})\s*\.\.\s*({_INTEGER})")
_FLOAT = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")


def read_values(texts: Iterable[str]) -> dict[str, Value]:
    """Each text is `NAME=VALUE`. Either may hold `=`, so a file that exists decides, and else the last sign."""
    values: dict[str, Value] = {}
    for text in texts:
        splits = [(text[: sign.start()].strip(), text[sign.end() :].strip()) for sign in re.finditer("=", text)]
        name, given = next((each for each in splits if os.path.isfile(each[1])), splits[-1] if splits else ("", ""))
        if not name:
            raise UsageError(f"--value {text.strip()}: write NAME=VALUE, such as use_cache=true or input_ids=0..30521")
        try:
            value = read_value(given)
        except UsageError as error:
            raise UsageError(f"--value {name}: {error}") from None
        if values.setdefault(name, value) != value:
            raise UsageError(f"--value gives `{name}` twice")
    return values


def read_value(text: str, folder: str = "") -> Value:
    """`true`, a number, `LO..HI`, or the path of a .npy file from `folder`."""
    word = text.strip().lower()
    if word in ("true", "false"):
        return word == "true"
    if match := _RANGE.fullmatch(word):
        low, high = map(int, match.groups())
        if high < low:
            raise UsageError(f"the range {low}..{high} is empty; write the lower end first")
        return low, high
    if re.fullmatch(_INTEGER, word):
        return int(word)
    if _FLOAT.fullmatch(word):
        return float(word)
    path = Path(folder, os.path.expanduser(text.strip()))
    if not (word.endswith((".npy", ".npz")) or (word and os.path.isfile(path))):
        raise UsageError(f"`{text.strip()}` is not a value; write true, 16000, 0..30521 or the name of a .npy file")
    return path


def loaded(name: str, value: Value) -> Value | np.ndarray:
    return read_array(name, str(value)) if isinstance(value, Path) else value
