"""Builds HTML in which text is always escaped."""

from __future__ import annotations

from html import escape

from .layout import printable


class Markup(str):
    """Finished HTML. Any other string is text."""

    __slots__ = ()


def tag(name: str, classes: str = "", /, *children: str | None, **attributes: object) -> Markup:
    """An element. An underscore in an attribute's name is a hyphen, and what is None is left out."""
    given = {"class": classes or None, **attributes}
    written = (f' {key.replace("_", "-")}="{_text(str(value))}"' for key, value in given.items() if value is not None)
    opening = f"<{name}{''.join(written)}>"
    return Markup(opening if name in ("input", "meta") else f"{opening}{joined(*children)}</{name}>")


def joined(*children: str | None) -> Markup:
    return Markup("".join(child if isinstance(child, Markup) else _text(child) for child in children if child))


def prose(text: str) -> Markup:
    """A message, with what it holds in backticks set as code."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        return joined(text)
    return joined(*(tag("code", "", part) if position % 2 else part for position, part in enumerate(parts)))


def _text(text: str) -> str:
    return escape(printable(text))
