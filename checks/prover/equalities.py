"""The symbols that have been solved for, and their values."""

from __future__ import annotations

from ...abstract.symbolic.dims import Dim, Symbol, symbols_of
from ...abstract.symbolic.evaluation import Rewriter
from .layered import LayeredDict


class Equalities:
    """As in union-find, a value that holds a symbol which was solved later is brought up to date only when read."""

    def __init__(self, values: LayeredDict[Symbol, Dim] | None = None) -> None:
        self._values: LayeredDict[Symbol, Dim] = values or LayeredDict()

    def copy(self) -> Equalities:
        return Equalities(self._values.copy())

    def add(self, symbol: Symbol, value: Dim) -> None:
        """`value` must hold neither `symbol` nor any that has a value."""
        self._values[symbol] = value

    def solves_any(self, symbols: frozenset[Symbol]) -> bool:
        return self._values.has_any(symbols)

    def value(self, symbol: Symbol) -> Dim | None:
        """Its value in terms of the symbols that have none; None if it is one of those."""
        if self._values.get(symbol) is None:
            return None
        pending = [symbol]  # not by recursion, since a chain of equalities may be thousands long
        while pending:
            solved = self._solved_within(pending[-1])
            if outdated := [each for each in solved if self._solved_within(each)]:
                pending += outdated
                continue
            latest = pending.pop()
            if solved and (old := self._values.get(latest)) is not None:
                self._values[latest] = Rewriter(solved)(old)
        return self._values.get(symbol)

    def _solved_within(self, symbol: Symbol) -> dict[Symbol, Dim]:
        """The symbols in the value of `symbol` that have values themselves."""
        inner = symbols_of(self._values.get(symbol) or 0)
        return {each: value for each in inner if (value := self._values.get(each)) is not None}
