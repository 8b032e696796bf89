"""Lines of text for a terminal or a pipe: colour, wrapping, columns, and no control characters.

`rich` measures, wraps and colours. It is imported only where a line needs it, which plain text in a pipe does not.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

_THEME = {
    "strong": "bold",
    "quiet": "dim",
    "error": "bold red",
    "good": "bold green",
    "warning": "bold yellow",
    "frame": "bold blue",
    "note": "bold cyan",
    "type": "cyan",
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
    from rich.cells import cell_len

    return cell_len(text)


def _styled(pieces: Iterable[Piece]) -> list[Styled]:
    given = (Styled(piece) if isinstance(piece, str) else piece for piece in pieces)
    return [Styled(printable(text), style) for text, style in given if text]


def measure(*pieces: Piece) -> int:
    return sum([width_of(printable(piece if isinstance(piece, str) else piece.text)) for piece in pieces])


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


@cache
def _console() -> Console:
    from rich.console import Console
    from rich.theme import Theme

    return Console(theme=Theme(_THEME), color_system="standard", force_terminal=True, force_jupyter=False)


def _text(parts: Iterable[Styled]) -> Text:
    from rich.text import Text

    return Text.assemble(*((text, str(style)) for text, style in parts))


def _wrapped(line: Text, width: int, hang: Text) -> list[Text]:
    """Rows of at most `width` columns, of which all but the first start with `hang`."""
    from rich.cells import chop_cells

    room = max(width - hang.cell_len, _MIN_ROOM)
    first = line.wrap(_console(), hang.cell_len + room)[0]
    if width_of(line.plain[len(first) :].lstrip().partition(" ")[0]) > room:
        # The next word must be cut anyway, so it starts on this row.
        first = line[: len(chop_cells(line.plain, hang.cell_len + room)[0])]
    rest = line[len(line) - len(line.plain[len(first) :].lstrip()) :]
    return [first, *(hang + row for row in rest.wrap(_console(), room) if row)]


class Page:
    """Collects lines. All text passes through here, so none reaches the screen unescaped."""

    def __init__(self, *, colour: bool = False, width: int | None = None) -> None:
        self.colour, self.width = colour, width
        self._lines: list[str] = []

    def line(self, *pieces: Piece, hang: Piece = "    ") -> None:
        """Add a line. If it is too wide, it goes on in lines that start with `hang`."""
        parts = _styled(pieces)
        plain = "".join(part.text for part in parts).rstrip()
        if self.width is not None and width_of(plain) > self.width:
            self._lines += map(self._painted, _wrapped(_text(parts), self.width, _text(_styled([hang]))))
        else:
            self._lines.append(self._painted(_text(parts)) if self.colour else plain)

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def _painted(self, row: Text) -> str:
        row.rstrip()
        if not self.colour:
            return row.plain
        return "".join(style.render(text) if style else text for text, style, _ in row.render(_console()))

    def __str__(self) -> str:
        return "\n".join(self._lines).rstrip("\n")
