"""Reads the `# primcheck: ignore[code]` comments of a Python file."""

from __future__ import annotations

import ast
import linecache
import re
import tokenize
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..checks import Location, Span
from ..report.places import portable
from .options import UsageError, read_codes

_MARK = re.compile(r"#\s*primcheck\s*:\s*ignore", re.IGNORECASE)
_AFTER_MARK = re.compile(r"(?:\s*\[(?P<codes>[^\]]*)\]|\s*(?=#|$))(?P<reason>.*)")
_LAYOUT = (tokenize.NL, tokenize.INDENT, tokenize.DEDENT)


class Comment(NamedTuple):
    location: Location
    codes: frozenset[str]  # empty for every code
    reason: str
    lines: range  # of the statement that it covers
    definition: range  # the lines of the outermost function or class around it, or else of the file


def comments_in(file: str) -> list[Comment]:
    """Raises UsageError for one that is miswritten, or names an unknown code."""
    lines = linecache.getlines(file)
    source = "".join(lines)
    if not _MARK.search(source):
        return []
    try:
        statements, found = ast.parse(source).body, list(_with_statements(lines))
    except (SyntaxError, tokenize.TokenError):
        raise UsageError(f"{portable(file)} has changed since it was imported; check it again") from None
    definitions = [
        range(each.lineno, (each.end_lineno or each.lineno) + 1)
        for each in statements
        if isinstance(each, ast.FunctionDef | ast.ClassDef)
    ]
    comments = []
    for token, covered in found:
        (line, start), (_, end) = token.start, token.end
        location = Location(file, line, token.line.strip(), Span(start + 1, line, end + 1))
        definition = next((each for each in definitions if location.line in each), range(1, len(lines) + 1))
        for text in _MARK.split(token.string)[1:]:
            try:
                comments.append(Comment(location, *_codes_and_reason(text), covered, definition))
            except UsageError as error:
                raise UsageError(f"{portable(file)}:{location.line}: {error}") from None
    return comments


def _with_statements(lines: Sequence[str]) -> Iterator[tuple[tokenize.TokenInfo, range]]:
    """Each comment, with the logical line that it is in or before. That of an `if` or a `def` ends at the colon."""
    waiting: list[tokenize.TokenInfo] = []
    start = None
    for token in tokenize.generate_tokens(iter(lines).__next__):
        if token.type == tokenize.COMMENT:
            waiting.append(token)
        elif token.type in (tokenize.NEWLINE, tokenize.ENDMARKER):
            covered = range(start, token.start[0] + 1) if start else range(0)
            yield from ((comment, covered) for comment in waiting)
            waiting, start = [], None
        elif token.type not in _LAYOUT:
            start = start or token.start[0]


def _codes_and_reason(text: str) -> tuple[frozenset[str], str]:
    match = _AFTER_MARK.fullmatch(text)
    codes = read_codes([match["codes"] or ""]) if match else frozenset()
    # A slip such as `ignore: dim-mismatch` must not pass for a bare `ignore`, which silences everything.
    if match is None or (match["codes"] is not None and not codes):
        raise UsageError("write the comment as `# primcheck: ignore[CODE]`, with commas between several codes")
    return codes, match["reason"].strip(" \t\r#-:")
