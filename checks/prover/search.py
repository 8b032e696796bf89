"""Finds sizes at which a condition holds."""

from __future__ import annotations

import heapq
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod

import numpy as np

from ...abstract import Cond, Predicate, Symbol, all_of, complexity_of, eq, symbols_of
from ...abstract.symbolic.evaluation import Grid, Point
from ...abstract.symbolic.predicates import conjuncts
from .effort import MAX_NARROW, is_wide
from .facts import Facts
from .periodic_sets import solve

_ATTEMPTS, _FEWEST_ATTEMPTS = 60, 2
_MAX_WORK = 30_000  # attempts times the complexity of the condition
_MAX_SCANNED, _MAX_AXES = 1 << 19, 8
_MAX_CELLS = 1 << 22  # points that are evaluated at once, times the terms that keep an array for them
_MIN_SLAB = 1 << 13  # points; with fewer, the time would go into walking the terms
_REACH = 4096  # how far from the wanted size a member is looked for, where the facts cannot be solved


def find_sizes(
    cond: Cond, near: Mapping[Symbol, int] | None = None, extra: Iterable[Symbol] = ()
) -> dict[Symbol, int] | None:
    """Sizes that meet `cond`, close to `near` or else small. None means only that none were found."""
    if cond is False:
        return None
    near = near or {}
    found = {symbol: max(near.get(symbol, 1), 0) for symbol in extra}
    for group in independent_groups([part for part in conjuncts(cond) if isinstance(part, Predicate)]):
        sizes = _search(group, near)
        if sizes is None:
            return None
        found |= sizes
    return {symbol: found[symbol] for symbol in sorted(found, key=lambda symbol: symbol.name)}


def independent_groups(conds: Sequence[Predicate]) -> list[list[Predicate]]:
    """`conds` in groups of which no two share a symbol."""
    holders: dict[Symbol, list[Predicate]] = {}
    for cond in conds:
        for symbol in cond.symbols:
            holders.setdefault(symbol, []).append(cond)
    groups, placed = [], set()
    for cond in conds:
        if cond not in placed:
            placed.add(cond)
            group = [cond]
            for member in group:  # grows as it goes
                for symbol in member.symbols & holders.keys():
                    fresh = [other for other in holders.pop(symbol) if other not in placed]
                    placed.update(fresh)
                    group += fresh
            groups.append(group)
    return groups


def _search(parts: list[Predicate], near: Mapping[Symbol, int]) -> dict[Symbol, int] | None:
    """Symbols are fixed one at a time, each to a size that the facts so far leave it.

    Wide conditions join the facts only when so few symbols are left that they have become narrow.
    """
    cond, wide = all_of(*parts), all_of(*filter(is_wide, parts))
    start = Facts().given(all_of(*(part for part in parts if not is_wide(part))))
    if start.is_contradictory:
        return None
    order = sorted(symbols_of(cond), key=lambda symbol: symbol.name)
    # Most often the first choice of every size will do.
    if (found := _first_choices(start, order, near)) and Point(found.__getitem__)(cond):
        return found
    chance = random.Random(0)
    affordable = max(min(_MAX_WORK // sum(part.complexity for part in parts), _ATTEMPTS), _FEWEST_ATTEMPTS)
    for attempt in range(affordable if len(order) > 1 else _FEWEST_ATTEMPTS):
        facts = start.given(_scanned(start, cond)) if attempt == min(len(order), 3) else start
        free = [symbol for symbol in order if start.normalise(symbol.dim) == symbol.dim]
        if wide is not True:  # the sizes that other conditions push about are the likeliest to need a choice
            free.sort(key=lambda symbol: next(sizes_around(start, symbol, 1), None) != 1)
        for index, symbol in enumerate(free):
            if index == max(len(free) - MAX_NARROW, 0):
                facts = facts.given(wide)
            if not facts.is_contradictory and facts.normalise(symbol.dim) == symbol.dim:
                stray = chance.randrange(2 ** chance.randrange(attempt // 6 + 1)) if attempt > 2 else 0
                size = next(sizes_around(facts, symbol, near.get(symbol, 1) + stray), None)
                facts = facts.given(size is not None and eq(symbol.dim, size))
        found = {symbol: n for symbol in order if isinstance(n := facts.normalise(symbol.dim), int)}
        if not facts.is_contradictory and len(found) == len(order) and Point(found.__getitem__)(cond):
            return found
        chance.shuffle(order)
    return None


def _first_choices(facts: Facts, symbols: list[Symbol], near: Mapping[Symbol, int]) -> dict[Symbol, int] | None:
    """For each symbol, the size that it would be given if no other had one yet."""
    chosen = {}
    for symbol in symbols:
        if facts.normalise(symbol.dim) == symbol.dim:
            size = next(sizes_around(facts, symbol, near.get(symbol, 1)), None)
            if size is None:
                return None
            chosen[symbol] = size
    point = Point(chosen.__getitem__)
    sizes = {symbol: point(facts.normalise(symbol.dim)) for symbol in symbols}
    return sizes if min(sizes.values()) >= 0 else None


def _scanned(facts: Facts, cond: Cond) -> Cond:
    """Equalities for the first point that meets `cond` in a box of small sizes; True if there is none."""
    cond = facts.normalise(cond)
    symbols = sorted(symbols_of(cond), key=lambda symbol: symbol.name)
    side = int(_MAX_SCANNED ** (1 / max(len(symbols), 1)))
    if not 0 < len(symbols) <= _MAX_AXES or any(facts.own_range(each)[0] > 1 << 40 for each in symbols):
        return True
    try:  # an overflow that goes unnoticed does no harm, since the caller confirms the point
        axes = {each: int(facts.own_range(each)[0]) + facts.stride(each) * np.arange(side) for each in symbols}
        sizes = point_in_box(cond, axes)
    except OverflowError:
        return True
    return sizes is None or all_of(*(eq(each.dim, size) for each, size in sizes.items()))


def point_in_box(cond: Cond, axes: Mapping[Symbol, np.ndarray]) -> dict[Symbol, int] | None:
    """A size from each axis such that `cond` holds; None if there is none. The box is tried a slab at a time."""
    if not axes:
        return {} if cond is True else None
    longest = max(axes, key=lambda symbol: len(axes[symbol]))
    across = prod(map(len, axes.values())) // len(axes[longest])
    thickness = max(max(_MAX_CELLS // (complexity_of(cond) + 1), _MIN_SLAB) // across, 1)
    for start in range(0, len(axes[longest]), thickness):
        slab = {**axes, longest: axes[longest][start : start + thickness]}
        grid = Grid(dict(zip(slab, np.ix_(*slab.values()), strict=True)).__getitem__)
        hits = np.broadcast_to(grid(cond), [len(axis) for axis in slab.values()])
        if hits.any():
            point = np.unravel_index(hits.argmax(), hits.shape)
            return {symbol: int(slab[symbol][index]) for symbol, index in zip(slab, point, strict=True)}
    return None


def sizes_around(facts: Facts, symbol: Symbol, wanted: int) -> Iterator[int]:
    """The sizes that the facts about `symbol` alone allow, the nearest to `wanted` first."""
    low, high = facts.own_range(symbol)
    centre = int(min(max(wanted, low), high))
    allowed = facts.sizes_of(symbol)
    if allowed is None:  # too irregular to solve outright, but not to try around one place
        reach = _REACH // 2 * facts.stride(symbol)
        allowed = solve(facts.about(symbol), symbol, (max(low, centre - reach), min(high, centre + reach - 1)))
    if allowed is None:
        return iter(())
    return heapq.merge(allowed.downwards(centre), allowed.upwards(centre + 1), key=lambda size: abs(size - centre))
