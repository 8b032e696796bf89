"""Dims, conditions and types as tables of data, which the HTML page's script works out without running any text."""

from __future__ import annotations

from typing import Any

from ..abstract import Abstract, AbstractTensor, Expr, Symbol, dim_text
from ..abstract.symbolic.dims import Term
from ..abstract.symbolic.division import FloorDiv
from ..abstract.symbolic.evaluation import operands_of
from ..abstract.symbolic.piecewise import Extremum
from ..abstract.symbolic.predicates import Compare, Junction
from ..abstract.symbolic.roots import FloorSqrt
from ..graph.inference.cases import TwoCases


class Formulas:
    """A term is `[kind, *operands]`, where an operand is the position of an earlier term.

    `["int", digits]` and `["size", name]` are the leaves: digits are text, since a JavaScript number is
    inexact past 2**53. A type has a `text`, and if it has axes, `dims` as `[term, its text]` to follow that.
    One whose rank depends on sizes has a `test`, and the `cases` where that is true, false and open.
    """

    # The first terms. The last stands for getting past an error, which no run at any typed sizes does.
    ALWAYS, NEVER, PAST_ERROR = range(3)

    def __init__(self) -> None:
        self.terms: list[list[Any]] = [["and"], ["or"], ["past error"]]
        self.types: list[dict[str, Any]] = []
        self._term_positions: dict[Term | int, int] = {}
        self._type_positions: dict[object, int] = {}

    def term(self, term: Term | int) -> int:
        if isinstance(term, bool):  # as a key, it would pass for 0 or 1
            return self.ALWAYS if term else self.NEVER
        if term not in self._term_positions:
            self._term_positions[term] = self._add(*self._describe(term))
        return self._term_positions[term]

    def both(self, first: int, second: int) -> int:
        """The conjunction of two terms. It shares them, so a chain of any length costs one term a link."""
        if self.ALWAYS in (first, second):
            return second if first == self.ALWAYS else first
        return self._add("and", first, second)

    def type(self, value: Abstract) -> int:
        if isinstance(value, TwoCases):
            key: object = value.test, self.type(value.then), self.type(value.otherwise)
        else:
            key = (value.dtype, value.shape) if isinstance(value, AbstractTensor) else str(value)
        if key not in self._type_positions:
            self.types.append(self._describe_type(value))
            self._type_positions[key] = len(self.types) - 1
        return self._type_positions[key]

    def _describe_type(self, value: Abstract) -> dict[str, Any]:
        if isinstance(value, TwoCases):
            cases = [self.type(case) for case in (value.then, value.otherwise, value.bare())]
            return {"test": self.term(value.test), "cases": cases}
        if isinstance(value, AbstractTensor) and value.rank:
            dims = [[self.term(dim), dim_text(dim)] for dim in value.shape]
            return {"text": str(value).partition("[")[0], "dims": dims}
        return {"text": str(value)}

    def _add(self, *description: Any) -> int:
        self.terms.append(list(description))
        return len(self.terms) - 1

    def _describe(self, term: Term | int) -> list[Any]:
        if isinstance(term, int):
            return ["int", str(int(term))]
        if isinstance(term, Symbol):
            return ["size", term.name] if term.is_input else ["unknown"]
        if isinstance(term, Expr):
            products = [[self.term(factor), *map(self.term, atoms)] for atoms, factor in term.terms.items()]
            return ["+", *(self._add("*", *factors) for factors in products)]
        return [_kind(term), *map(self.term, operands_of(term))]


def _kind(term: Term) -> str:
    if isinstance(term, Compare):
        return f"{term.relation} 0"
    if isinstance(term, Junction):
        return "and" if term.is_all else "or"
    if isinstance(term, Extremum):
        return "max" if term.is_max else "min"
    if isinstance(term, FloorSqrt):
        return "sqrt"
    return "//" if isinstance(term, FloorDiv) else "if"
