"""Finds the entry of a Reshape's target that holds an input size as a constant.

At sizes that work, each axis of either shape covers a stretch of the flat order: from the product of the sizes before
it to that product times its own size. A size belongs in the entry whose stretch meets that of its axis.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...abstract import Dim, Element, Expr, Shape, Symbol, exact_quotient, symbols_of
from ...abstract.symbolic.evaluation import Point


class _Axis(NamedTuple):
    position: int
    dim: Dim
    start: int
    end: int

    @property
    def size(self) -> int:
        return self.end // self.start


def baked_entry(old: Shape, new: Shape, target: Sequence[Element], symbol: Symbol, at: Point) -> tuple[int, Dim] | None:
    """The position of an entry that lacks `symbol`, and what it would be with it. `at` has sizes that work."""
    if not at(old.size) or at(old.size) != at(new.size):
        return None
    before, after = _axes(old, at), _axes(new, at)
    rest = after[target.index(-1)] if -1 in target else None
    given = [factor for axis in after if axis is not rest for factor in _factors(axis.dim, symbol)]
    wanted = [(axis, factor) for axis in before for factor in _factors(axis.dim, symbol)]
    for axis, factor in wanted if len(wanted) > len(given) else ():
        entries = _entries_for(axis, before, after)
        if rest is not None and rest.dim == axis.dim and (axis.size == 1 or rest in entries):
            continue
        if any(entry is not rest and symbol in symbols_of(entry.dim) for entry in entries):
            continue
        if at(factor) == 1 < axis.size and sum(entry.size == 1 for entry in entries) > 1:
            continue  # in `9 * batch`, nothing says whether the batch comes before the 9 or after it
        if found := _holder(factor, at(factor), entries, rest):
            return found
    return None


def _axes(shape: Shape, at: Point) -> list[_Axis]:
    axes, start = [], 1
    for position, dim in enumerate(shape):
        axes.append(_Axis(position, dim, start, start * at(dim)))
        start = axes[-1].end
    return axes


def _factors(dim: Dim, symbol: Symbol) -> list[Expr]:
    """Those in which `symbol` occurs. A sum is one factor."""
    if not isinstance(dim, Expr) or symbol not in dim.symbols:
        return []
    if len(dim.terms) > 1:
        return [dim]
    return [atom.dim for atom in next(iter(dim.terms)) if symbol in atom.symbols]


def _entries_for(axis: _Axis, before: Sequence[_Axis], after: Sequence[_Axis]) -> list[_Axis]:
    """The entries that may hold a part of `axis`, the likeliest first."""
    touching = [entry for entry in after if entry.start <= axis.end and axis.start <= entry.end]
    if axis.size > 1:
        return [entry for entry in touching if entry.size == 1 or (entry.start < axis.end and axis.start < entry.end)]
    # An axis of size 1 covers nothing. It has been merged into the next, unless the next is kept as it was.
    is_next_kept = (
        any(other.start == axis.end and other[2:] == touching[-1][2:] for other in before) if touching else False
    )
    entries = sorted(touching, key=lambda entry: (entry.size > 1, (entry.start < axis.start) != is_next_kept))
    # In a row of ones, each axis has the entry at its own place in the row.
    earlier = sum(other.start == axis.start for other in before[: axis.position])
    ones = sum(entry.size == 1 for entry in entries)
    return entries[min(earlier, max(ones - 1, 0)) :]


def _holder(factor: Expr, size: int, entries: Sequence[_Axis], rest: _Axis | None) -> tuple[int, Dim] | None:
    """Of the entries, one that is the factor's size, or else a multiple of it, or else a part of it."""
    for entry in entries:
        if entry is not rest and entry.dim == size:
            return entry.position, factor
    if rest in entries:
        return None
    for entry in entries:
        if (times := exact_quotient(entry.dim, size)) is not None:
            return entry.position, times * factor
    for entry in entries:
        if isinstance(entry.dim, int) and entry.dim > 1 and size % entry.dim == 0:
            return entry.position, factor // (size // entry.dim)
    return None
