"""Lines of text for a terminal or a pipe: colour, wrapping, columns, and no control characters."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

_ANSI = {
    "strong": "1",
    "quiet": "2",
    "error": "1;31",
    "good": "1;32",
    "warning": "1;33",
    "frame": "1;34",
    "note": "1;36",
    "type": "36",
}
_MIN_ROOM = 12  # columns left for text, however narrow the terminal


class Styled(NamedTuple):
    text: str
    style: str = ""


Piece: TypeAlias = "str | Styled"


def printable(text: str) -> str:
    """`text` with whatever could steer a terminal, break a line or reorder text spelled as an escape."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def width_of(text: str) -> int:
    """How many columns a terminal gives printable text."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def _styled(pieces: Iterable[Piece]) -> list[Styled]:
    given = (Styled(piece) if isinstance(piece, str) else piece for piece in pieces)
    return [Styled(printable(text), style) for text, style in given if text]


def measure(*pieces: Piece) -> int:
    return sum(width_of(piece.text) for piece in _styled(pieces))


def columns(rows: Sequence[Sequence[Piece]], widest: int = 48) -> list[list[Piece]]:
    """The rows with spaces that line their cells up. A cell over `widest` overflows and moves no other row."""
    sizes = [[measure(cell) for cell in row] for row in rows]
    widths = [max((size for size in column if size <= widest), default=0) for column in zip(*sizes, strict=True)]
    padded: list[list[Piece]] = []
    for row, row_sizes in zip(rows, sizes, strict=True):
        padded.append([])
        for cell, size, width in zip(row, row_sizes, widths, strict=True):
            padded[-1] += [cell, " " * (max(width - size, 0) + 2)] if width or size else []
    return padded


class Page:
    """Collects lines. All text passes through here, so none reaches the screen unescaped."""

    def __init__(self, *, colour: bool = False, width: int | None = None) -> None:
        self.colour, self.width = colour, width
        self._lines: list[str] = []

    def line(self, *pieces: Piece, hang: Piece = "    ") -> None:
        """Add a line. If it is too wide, it goes on in lines that start with `hang`."""
        parts = _styled(pieces)
        fits = self.width is None or sum(width_of(part.text) for part in parts) <= self.width
        for row in [parts] if fits else self._wrapped(parts, _styled([hang])):
            while row and not row[-1].text.strip():
                row.pop()
            self._lines.append(self._painted(row).rstrip())

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def _wrapped(self, parts: list[Styled], hang: list[Styled]) -> list[list[Styled]]:
        assert self.width is not None
        indent = measure(*hang)
        width = max(self.width, indent + _MIN_ROOM)
        rows: list[list[Styled]] = [[]]
        used = 0
        for text, style in parts:
            for word in re.findall(r" +|[^ ]+", text):
                size = width_of(word)
                if word.isspace() or used + size <= width:
                    units = [word]
                elif indent + size <= width:
                    rows.append([*hang])
                    units, used = [word], indent
                else:  # longer than any line, so it is cut wherever the line ends
                    units = list(word)
                for unit in units:
                    if used + width_of(unit) > width and not unit.isspace():
                        rows.append([*hang])
                        used = indent
                    rows[-1].append(Styled(unit, style))
                    used += width_of(unit)
        return rows

    def _painted(self, parts: list[Styled]) -> str:
        if not self.colour:
            return "".join(part.text for part in parts)
        runs = ((style, "".join(part.text for part in run)) for style, run in groupby(parts, lambda part: part.style))
        return "".join(f"\x1b[{_ANSI[style]}m{text}\x1b[0m" if style else text for style, text in runs)

    def __str__(self) -> str:
        return "\n".join(self._lines).rstrip("\n")
