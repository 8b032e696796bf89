"""PyTorch refuses a write whose source partly overlaps its target, at those sizes at which it can tell."""

from __future__ import annotations

from itertools import zip_longest
from math import inf
from typing import Any

from ...eager.subscripts import subscript
from ...ops.narrowing import no_rule
from ..tensor import TracedTensor

Step = tuple[Any, Any]  # how a view is read from its base, and the argument


def require_apart(target: TracedTensor, source: object) -> None:
    """Two views of one tensor must surely be the same, or surely have no element in common."""
    if type(source) is not TracedTensor or source is target or source.owner is not target.owner:
        return
    for first, second in zip_longest(_steps(target), _steps(source), fillvalue=(None, ())):
        if not _are_same(first, second):
            if first[0] is second[0] is subscript and _are_disjoint(first[1], second[1]):
                return
            raise no_rule("a write whose source may overlap its target", "clone the source")


def _steps(view: Any) -> list[Step]:
    """From its owner down. A step with no argument is an alias."""
    steps = []
    while getattr(view, "_base", None):
        view, read, argument, _ = view._base
        if argument is not None:
            steps.append((read, argument))
    return steps[::-1]


def _are_same(a: Any, b: Any) -> bool:
    """A traced size is made once, so identity tells, and costs no branch."""
    if type(a) is type(b) is slice:
        a, b = (a.start, a.stop, a.step), (b.start, b.stop, b.step)
    if type(a) is type(b) is tuple:
        return len(a) == len(b) and all(map(_are_same, a, b))
    return a is b or (type(a) is type(b) is int and a == b)


def _are_disjoint(first: tuple[Any, ...], second: tuple[Any, ...]) -> bool:
    axes = ([entry for entry in key if entry is not None] for key in (first, second))
    spans = (sorted(map(_span, pair)) for pair in zip(*axes, strict=False))
    return any(low[1] <= high[0] for low, high in spans)


def _span(entry: Any) -> tuple[float, float]:
    """The positions that an entry of an index may take on its axis."""
    if type(entry) is slice:
        start, stop = (each if type(each) is int and each >= 0 else None for each in (entry.start, entry.stop))
        return start or 0, inf if stop is None else stop
    return (entry, entry + 1) if type(entry) is int and entry >= 0 else (0, inf)
