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


class Formulas:
    """A term is `[kind, *operands]`, where an operand is the position of an earlier term.

    `["int", digits]` and `["size", name]` are the leaves: digits are text, since a JavaScript number is
    inexact past 2**53. A type is `[text before its dims, [[term, its text], ...]]`, or just `[text]`.
    """

    def __init__(self) -> None:
        self.terms: list[list[Any]] = []
        self.types: list[list[Any]] = []
        self._term_positions: dict[Term | int, int] = {}
        self._type_positions: dict[object, int] = {}

    def term(self, term: Term | int) -> int:
        if term not in self._term_positions:
            self._term_positions[term] = self._add(*self._describe(term))
        return self._term_positions[term]

    def type(self, value: Abstract) -> int:
        key = (value.dtype, value.shape) if isinstance(value, AbstractTensor) else str(value)
        if key not in self._type_positions:
            self._type_positions[key] = len(self.types)
            if isinstance(value, AbstractTensor) and value.rank:
                dims = [[self.term(dim), dim_text(dim)] for dim in value.shape]
                self.types.append([str(value).partition("[")[0], dims])
            else:
                self.types.append([str(value)])
        return self._type_positions[key]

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
