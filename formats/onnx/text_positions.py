"""Where a model that is written as text defines each value. The parsers keep no positions, so this scans the text."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from ...checks import LoadError, Location, Span
from ..io.recognition import Format, read_contents

_STRING = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*+|=>|[\w.]++|\S", re.DOTALL)
_TEXT_OUTPUT = re.compile(rf"\boutput\s*:\s*({_STRING}|\[[^\]]*+)|#[^\n]*+|{_STRING}")
_JSON_OUTPUT = re.compile(rf'"output"\s*:\s*(\[(?:[\s,]*+{_STRING})*+)|{_STRING}')


def definitions_in(path: str) -> dict[str, Location]:
    """The outputs of nodes, but for names that several graphs define. Empty unless the file is plain text."""
    try:
        if not os.path.isfile(path) or _is_compressed(path):  # a pipe cannot be read again
            return {}
        kind, text, _ = read_contents(path)
    except (OSError, LoadError):
        return {}
    if not isinstance(text, str):
        return {}
    pattern = _JSON_OUTPUT if kind is Format.ONNX_JSON else _TEXT_OUTPUT
    tokens = list(_assigned(text) if kind is Format.ONNX_TEXT else _listed(pattern, text))
    counts = Counter(token[0].strip('"') for token in tokens)
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    found = {}
    for token in tokens:
        if counts[name := token[0].strip('"')] == 1:
            line = bisect_right(starts, token.start())
            column = token.start() - starts[line - 1] + 1
            found[name] = Location(path, line, span=Span(column, line, column + len(token[0])))
    return found


def _is_compressed(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(2) == b"\x1f\x8b"


def _assigned(text: str) -> Iterator[re.Match[str]]:
    """The names in `a, b = Op(...)`. Only a node has `=` directly within braces."""
    brackets: list[str] = []
    names: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        word = token[0]
        if word in ("(", "[", "{", "<"):
            brackets.append(word)
            names = []
        elif word in (")", "]", "}", ">"):
            del brackets[-1:]
            names = []
        elif word == "=":
            yield from names if brackets[-1:] == ["{"] else ()
            names = []
        elif word != "," and not word.startswith("#"):
            names.append(token)


def _listed(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The strings of each `output` field. A graph's own outputs are messages, and so do not match."""
    string = re.compile(_STRING)
    for field in pattern.finditer(text):
        if field[1] and "{" not in field[1].partition('"')[0]:
            yield from string.finditer(text, *field.span(1))
