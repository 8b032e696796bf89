"""Reads dims and conditions from text. The text is parsed, never evaluated as code."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Callable
from typing import NamedTuple

from .dims import Dim, complexity_of, product, symbol
from .division import ceildiv, exact_quotient, floordiv
from .piecewise import extremum, select
from .predicates import Cond, eq, join, ne, negate
from .roots import floor_sqrt

MAX_TEXT_LENGTH = 2000
MAX_COMPLEXITY = 400  # of a dim anywhere; inference gives a larger one a name of its own
_MAX_CONSTANT = 1 << 64
_MAX_POWER = 8

_RELATIONS: dict[type[ast.cmpop], Callable[[Dim, Dim], Cond]] = {
    ast.Eq: eq,
    ast.NotEq: ne,
    ast.Lt: lambda a, b: a < b,
    ast.LtE: lambda a, b: a <= b,
    ast.Gt: lambda a, b: a > b,
    ast.GtE: lambda a, b: a >= b,
}


class _Fraction(NamedTuple):
    """Lets `floor(h/2 + 1/2)` be read; only a whole number may leave the parser."""

    top: Dim
    bottom: Dim = 1


def parse_dim(text: str, resolve: Callable[[str], Dim] = symbol, *, takes_axes: bool = False) -> Dim:
    """The dim that `text` spells, in Python's or sympy's way. `resolve` gives a name's dim.

    With `takes_axes`, `x[1]` is a name too.
    """
    return _Reader(text, resolve, takes_axes).dim(_syntax(text))


def parse_condition(text: str, resolve: Callable[[str], Dim] = symbol, *, takes_axes: bool = False) -> Cond:
    return _Reader(text, resolve, takes_axes).condition(_syntax(text))


def _syntax(text: str) -> ast.expr:
    if len(text) > MAX_TEXT_LENGTH:
        raise ValueError(f"an expression of {len(text)} characters is over the limit of {MAX_TEXT_LENGTH}")
    if text.isascii() and text.isidentifier() and not keyword.iskeyword(text):  # as most sizes are
        return ast.Name(text, ast.Load())
    # Quotes never belong, and Python warns about escapes in them while parsing.
    if not set("'\"#\\") & set(text):
        try:
            tree = ast.parse(" ".join(text.split()), mode="eval").body
            if sum(1 for _ in ast.walk(tree)) <= MAX_COMPLEXITY:
                return tree
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            pass
    raise ValueError(f"cannot read {text!r} as an expression over sizes")


def _radicand(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.BinOp(left=radicand, op=ast.Pow(), right=ast.Constant(value=0.5)):
            return radicand
        case ast.Call(func=ast.Name(id="sqrt"), args=[radicand], keywords=[]):
            return radicand
    return None


class _Reader:
    def __init__(self, text: str, resolve: Callable[[str], Dim], takes_axes: bool) -> None:
        self.text, self.resolve, self.takes_axes = text, resolve, takes_axes

    def error(self, reason: str) -> ValueError:
        return ValueError(f"cannot read {self.text!r}: {reason}")

    def condition(self, node: ast.expr) -> Cond:
        match node:
            case ast.Constant(value=bool() as truth):
                return truth
            case ast.BoolOp():
                return join(isinstance(node.op, ast.And), [self.condition(part) for part in node.values])
            case ast.UnaryOp(op=ast.Not()):
                return negate(self.condition(node.operand))
            case ast.Compare(
                left=ast.BinOp(left=root, op=ast.Mod(), right=ast.Constant(value=1)),
                ops=[ast.Eq() | ast.NotEq() as relation],
                comparators=[ast.Constant(value=0)],
            ) if radicand := _radicand(root):
                number = self.dim(radicand)
                return _RELATIONS[type(relation)](floor_sqrt(number) * floor_sqrt(number), number)
            case ast.Compare() if all(type(op) in _RELATIONS for op in node.ops):
                dims = [self.dim(part) for part in (node.left, *node.comparators)]
                return join(True, [_RELATIONS[type(op)](*dims[i : i + 2]) for i, op in enumerate(node.ops)])
        raise self.error("expected a comparison such as `seq <= 512`")

    def dim(self, node: ast.expr) -> Dim:
        whole = exact_quotient(*self.fraction(node))
        if whole is None:
            raise self.error("it may not be a whole number; write `//` for a division that rounds down")
        return whole

    def fraction(self, node: ast.expr) -> _Fraction:
        result = self._fraction(node)
        for part in result:
            if complexity_of(part) > MAX_COMPLEXITY or (isinstance(part, int) and abs(part) > _MAX_CONSTANT):
                raise self.error("it is too large")
        return result

    def _fraction(self, node: ast.expr) -> _Fraction:
        match node:
            case ast.Constant(value=int() as number) if not isinstance(number, bool):
                return _Fraction(number)
            case ast.Name() | ast.Attribute():
                return _Fraction(self.resolve(self.name(node)))
            case ast.Subscript() if self.takes_axes:
                return _Fraction(self.resolve(self.name(node)))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                top, bottom = self.fraction(node.operand)
                return _Fraction(-top if isinstance(node.op, ast.USub) else top, bottom)
            case ast.BinOp():
                return self.arithmetic(node.op, self.fraction(node.left), self.fraction(node.right))
            case ast.IfExp():
                return _Fraction(select(self.condition(node.test), self.dim(node.body), self.dim(node.orelse)))
            case ast.Call(func=ast.Name(id=function), keywords=[]) if node.args:
                return self.call(function.lower(), node.args)
        raise self.error("only integers, names, + - * // %, min and max are allowed")

    def name(self, node: ast.expr) -> str:
        if isinstance(node, ast.Attribute):
            return f"{self.name(node.value)}.{node.attr}"
        if isinstance(node, ast.Subscript) and self.takes_axes:
            return f"{self.name(node.value)}[{ast.unparse(node.slice)}]"
        if isinstance(node, ast.Name):
            return node.id
        raise self.error("expected a name")

    def arithmetic(self, operator: ast.operator, left: _Fraction, right: _Fraction) -> _Fraction:
        if complexity_of(left.top) * complexity_of(right.top) > 10 * MAX_COMPLEXITY:
            raise self.error("it is too large")
        a, b, bottom = left.top * right.bottom, right.top * left.bottom, left.bottom * right.bottom
        match operator:
            case ast.Add():
                return _Fraction(a + b, bottom)
            case ast.Sub():
                return _Fraction(a - b, bottom)
            case ast.Mult():
                return _Fraction(left.top * right.top, bottom)
            case ast.Div() | ast.FloorDiv() | ast.Mod() if b == 0:
                raise self.error("it divides by zero")
            case ast.Div():
                return _Fraction(a, b)
            case ast.FloorDiv():
                return _Fraction(floordiv(a, b))
            case ast.Mod():
                return _Fraction(a % b, bottom)
            case ast.Pow() if right.bottom == 1 and isinstance(right.top, int) and 0 <= right.top <= _MAX_POWER:
                if max(map(complexity_of, left)) ** right.top <= 10 * MAX_COMPLEXITY:
                    return _Fraction(*(product([part] * right.top) for part in left))
        raise self.error("only + - * // % and small powers are allowed")

    def call(self, function: str, arguments: list[ast.expr]) -> _Fraction:
        match function, arguments:
            case "min" | "max", _:
                return _Fraction(extremum(function == "max", [self.dim(each) for each in arguments]))
            case "int" | "floor", [value] if radicand := _radicand(value):
                return _Fraction(floor_sqrt(self.dim(radicand)))
            case "floor", [value]:
                return _Fraction(floordiv(*self.fraction(value)))
            case "ceil" | "ceiling", [value]:
                return _Fraction(ceildiv(*self.fraction(value)))
            case "floordiv" | "mod" | "pythonmod", [a, b]:
                operator = ast.FloorDiv() if function == "floordiv" else ast.Mod()
                return self.arithmetic(operator, self.fraction(a), self.fraction(b))
            case "ceildiv", [a, b]:
                return _Fraction(ceildiv(*self.arithmetic(ast.Div(), self.fraction(a), self.fraction(b))))
        raise self.error(f"`{function}` is not one of min, max, floor, ceiling and mod")
