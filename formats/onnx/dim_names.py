"""Turns the names that exporters give dims into symbols and expressions."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterable

from ...abstract import Dim, Expr, parse_dim, symbol

_ANONYMOUS = frozenset({"", "?", "none", "null", "-1"})
_HYPHENATED = re.compile(r"[^\W\d]\w*(-[^\W\d]\w*)+")
_RESERVED = frozenset({"min", "max"})


def is_anonymous(text: str) -> bool:
    """Whether a dim's name only says that it is dynamic. Each such dim is a size of its own."""
    return text.strip().lower() in _ANONYMOUS


class DimNames:
    """The input sizes of one model. `symbols` maps each identifier to the name that the file has for it."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.symbols: dict[str, str] = {}
        self._dims: dict[str, Dim] = {}
        self._declared = frozenset(text.strip() for text in texts)

    def dim(self, text: str) -> Dim:
        """The dim for a name or an expression."""
        text = text.strip()
        if text not in self._dims:
            self._dims[text] = self._read(text)
        return self._dims[text]

    def anonymous(self, value: str, axis: int) -> Dim:
        return self._named(f"{value}[{axis}]")

    def _read(self, text: str) -> Dim:
        # `batch-size` is a name, unless the model also has sizes called `batch` and `size`.
        if not _HYPHENATED.fullmatch(text) or self._declared.issuperset(text.split("-")):
            try:
                trial = parse_dim(text)
                if (isinstance(trial, Expr) or text.isdecimal()) and (trial >= 0) is not False:
                    return parse_dim(text, self._named)
            except ValueError:
                pass
        return self._named(text)

    def _named(self, name: str) -> Dim:
        if name not in self._dims:
            identifier = name if _is_usable(name) else self._spelled(name)
            while identifier in self.symbols:
                identifier += "_"
            self.symbols[identifier] = name
            self._dims[name] = symbol(identifier)
        return self._dims[name]

    def _spelled(self, name: str) -> str:
        """An identifier that resembles `name`, and that the model does not use for another size."""
        identifier = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
        identifier = identifier if identifier[:1].isalpha() else f"dim_{identifier}".rstrip("_")
        while not _is_usable(identifier) or identifier in self._declared:
            identifier += "_"
        return identifier


def _is_usable(name: str) -> bool:
    return name.isidentifier() and name.isascii() and not keyword.iskeyword(name) and name not in _RESERVED
