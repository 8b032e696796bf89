"""The table of a graph's input sizes: how each gets its identifier, and how one is found by name."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterable, Mapping

import attrs

from ..abstract import (
    Abstract,
    AbstractTensor,
    Dim,
    Expr,
    Symbol,
    SymbolKind,
    dims_in,
    on_inputs_only,
    parse_dim,
    symbol,
)
from ..abstract.symbolic.dims import named_symbol
from ..checks.names import find_name, suggestion

_HYPHENATED = re.compile(r"[^\W\d]\w*(-[^\W\d]\w*)+")
_AXIS = re.compile(r"(?P<input>.+)\[\s*(?P<axis>-?[0-9]{1,3})\s*\]", re.DOTALL)
_RESERVED = frozenset({"min", "max"})


class InputSizes:
    """The input sizes of one model. `symbols` maps each identifier to the name that the file has for it."""

    def __init__(self, symbols: Mapping[str, str] = {}, *, declared: Iterable[str] = ()) -> None:
        """`declared` are the texts that `dim` will be asked for, which no made-up identifier may take."""
        self.symbols = dict(symbols)
        self._dims: dict[str, Dim] = {name: symbol(identifier) for identifier, name in symbols.items()}
        self._declared = frozenset(text.strip() for text in declared)

    @property
    def spellings(self) -> dict[str, str]:
        """The identifier for each declared name, and for itself."""
        return {name: identifier for identifier, name in self.symbols.items()} | {each: each for each in self.symbols}

    def find(self, name: str, inputs: Mapping[str, Abstract] = {}) -> Symbol | None:
        """The size with this identifier or declared name, or that is this axis of one of `inputs`."""
        spellings = self.spellings
        found = find_name(name, spellings) or find_name(name, self.symbols)  # two spellings may be of one size
        if found is not None:
            return named_symbol(spellings[found])
        axis = find_axis(name, inputs)
        return axis.atom if isinstance(axis, Expr) and isinstance(axis.atom, Symbol) else None

    def advice(self, name: str) -> str:
        """What to say of a name that `find` does not know."""
        listed = f"its sizes are {', '.join(self.symbols)}" if self.symbols else "all its sizes are fixed"
        return suggestion(name, self.spellings) or listed

    def add_named(self, values: Iterable[Abstract]) -> None:
        """Take in the sizes that a caller has named in `values`."""
        for dim in (dim for value in values for dim in dims_in(value) if on_inputs_only(dim)):
            for name in sorted(each.name for each in dim.symbols):
                self.symbols.setdefault(name, name)

    def completed(self, name: str, x: AbstractTensor) -> AbstractTensor:
        """The input `x` with a size of its own for each unknown one, which is the caller's to choose like any other."""
        if x.rank is None or all(map(on_inputs_only, x.shape)):
            return x
        dims = [dim if on_inputs_only(dim) else self.unnamed(name, axis) for axis, dim in enumerate(x.shape)]
        return attrs.evolve(x, shape=dims)

    def dim(self, text: str) -> Dim:
        """The dim for a name or an expression."""
        text = text.strip()
        if text not in self._dims:
            self._dims[text] = self._read(text)
        return self._dims[text]

    def unnamed(self, value: str, axis: int) -> Dim:
        """The size of an axis that has no name: `x_3` for axis 3 of `x`."""
        return self._named(f"{value}[{axis}]")

    def flag(self, value: str) -> Symbol:
        """A new symbol for the one element of the input `value`."""
        identifier = value if _is_usable(value) else self._spelled(value)
        while identifier in self.symbols:
            identifier += "_"
        self.symbols[identifier] = value
        return named_symbol(identifier, SymbolKind.FLAG)

    def _read(self, text: str) -> Dim:
        if _is_usable(text):
            return self._named(text)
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


def find_axis(name: str, inputs: Mapping[str, Abstract]) -> Dim | None:
    """The dim of the axis that a name such as `x[1]` or `x[-1]` stands for, if there is such an axis."""
    match = _AXIS.fullmatch(name.strip())
    x = inputs.get(find_name(match["input"], inputs) or "") if match else None
    if not match or not isinstance(x, AbstractTensor) or not -(x.rank or 0) <= int(match["axis"]) < (x.rank or 0):
        return None
    return x.shape.dims[int(match["axis"])]


def _is_usable(name: str) -> bool:
    return name.isidentifier() and name.isascii() and not keyword.iskeyword(name) and name not in _RESERVED
