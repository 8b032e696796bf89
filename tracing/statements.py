"""What each statement of a source file assigns, and on which lines it lies."""

from __future__ import annotations

import ast
import linecache
from collections.abc import Iterator
from typing import NamedTuple

import attrs

_LOOPS = (ast.For, ast.While)


class Target(NamedTuple):
    """`name`, `name.attribute`, or the item that was appended to one of them."""

    path: tuple[str, ...]
    is_last_item: bool = False

    def __str__(self) -> str:
        return ".".join(self.path) + ("[-1]" if self.is_last_item else "")


@attrs.define(eq=False)
class Statement:
    """A simple statement or the head of a compound one. Those that share a line are one."""

    line: int
    targets: list[Target] = attrs.Factory(list)  # what is worth a look once it has run
    returns: bool = False
    loop_body: range | None = None  # the lines that it repeats, if it is the head of a loop


class Function(NamedTuple):
    line: int  # of the `def`
    lines: range  # with its decorators
    parameters: list[Target]


class Statements:
    def __init__(self, file: str) -> None:
        self.by_line: dict[int, Statement] = {}
        self.functions: dict[int, Function] = {}  # by their first line
        try:
            tree = ast.parse("".join(linecache.getlines(file)))
        except (SyntaxError, ValueError, RecursionError):  # the file is not what was imported
            return
        nodes = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
        for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
            self._add(node)

    def _add(self, node: ast.stmt) -> None:
        end = node.end_lineno or node.lineno
        statement = self.by_line.setdefault(node.lineno, Statement(node.lineno))
        statement.returns |= isinstance(node, ast.Return)
        if isinstance(node, _LOOPS):
            statement.loop_body = range(node.body[0].lineno, (node.body[-1].end_lineno or end) + 1)
        if isinstance(node, ast.FunctionDef):
            first = (node.decorator_list[0] if node.decorator_list else node).lineno
            given = node.args
            names = filter(None, (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg))
            self.functions[first] = Function(node.lineno, range(first, end + 1), [Target((x.arg,)) for x in names])
        if isinstance(node, ast.For):
            end = node.iter.end_lineno or node.lineno
        elif hasattr(node, "body") or isinstance(node, ast.Match):
            return
        # A generator is left in the middle of such a statement, before it has assigned anything.
        if not any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(node)) or isinstance(node, ast.For):
            statement.targets += [each for each in _assigned(node) if each not in statement.targets]
        self.by_line |= dict.fromkeys(range(node.lineno, end + 1), statement)


def _assigned(node: ast.stmt) -> Iterator[Target]:
    match node:
        case ast.Assign(targets=targets):
            for target in targets:
                yield from _targets(target)
        case ast.AugAssign(target=target) | ast.AnnAssign(target=target, value=ast.expr()) | ast.For(target=target):
            yield from _targets(target)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr="append"))) if path := _path(owner):
            yield Target(path, is_last_item=True)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=method))) if method.endswith("_"):
            yield from _targets(owner)  # PyTorch's name for a method that works in place


def _targets(node: ast.expr) -> Iterator[Target]:
    match node:
        case ast.Tuple(elts=items) | ast.List(elts=items):
            for item in items:
                yield from _targets(item)
        case ast.Starred(value=whole) | ast.Subscript(value=whole):
            yield from _targets(whole)
        case _ if path := _path(node):
            yield Target(path)


def _path(node: ast.expr) -> tuple[str, ...]:
    """Empty unless it is a name with any attributes after it."""
    match node:
        case ast.Name(id=name):
            return (name,)
        case ast.Attribute(value=owner, attr=name) if path := _path(owner):
            return (*path, name)
    return ()
