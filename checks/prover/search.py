"""Finds sizes at which a condition holds."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice

import numpy as np

from ...abstract import Cond, Symbol, all_of, eq, symbols_of
from ...abstract.symbolic.evaluation import Grid, Point
from .facts import Facts
from .periodic_sets import solve

_ATTEMPTS = 60
_MAX_SCANNED, _MAX_AXES = 1 << 19, 8
_REACH = 4096  # how far from the wanted size a member is looked for


def find_sizes(
    cond: Cond, near: Mapping[Symbol, int] | None = None, extra: Iterable[Symbol] = ()
) -> dict[Symbol, int] | None:
    """Sizes that meet `cond`, close to `near` or else small. None means only that none were found.

    Symbols are fixed one at a time, each to a size that the facts so far leave it.
    """
    start, near = Facts().given(cond), near or {}
    order = sorted({*symbols_of(cond), *extra}, key=lambda symbol: symbol.name)
    chance = random.Random(0)
    for attempt in range(0 if start.is_contradictory else _ATTEMPTS if len(order) > 1 else 2):
        facts = start.given(_scanned(start, cond)) if attempt == min(len(order), 3) else start
        for symbol in order:
            if not facts.is_contradictory and facts.normalise(symbol.dim) == symbol.dim:
                stray = chance.randrange(2 ** chance.randrange(attempt // 6 + 1)) if attempt > 2 else 0
                size = next(sizes_around(facts, symbol, near.get(symbol, 1) + stray), None)
                facts = facts.given(size is not None and eq(symbol.dim, size))
        found = {symbol: n for symbol in order if isinstance(n := facts.normalise(symbol.dim), int)}
        if not facts.is_contradictory and len(found) == len(order) and Point(found.__getitem__)(cond):
            return found
        chance.shuffle(order)
    return None


def _scanned(facts: Facts, cond: Cond) -> Cond:
    """Equalities for the first point that meets `cond` in a box of small sizes; True if there is none."""
    cond = facts.normalise(cond)
    symbols = sorted(symbols_of(cond), key=lambda symbol: symbol.name)
    side = int(_MAX_SCANNED ** (1 / max(len(symbols), 1)))
    if not 0 < len(symbols) <= _MAX_AXES or any(facts.own_range(each)[0] > 1 << 40 for each in symbols):
        return True
    axes = [int(facts.own_range(each)[0]) + facts.stride(each) * np.arange(side) for each in symbols]
    try:  # an overflow that goes unnoticed does no harm, since the caller confirms the point
        hits = Grid(dict(zip(symbols, np.ix_(*axes), strict=True)).__getitem__)(cond)
    except OverflowError:
        return True
    hits = np.broadcast_to(hits, [side] * len(symbols))
    point = np.unravel_index(hits.argmax(), hits.shape)
    sizes = (int(axis[index]) for axis, index in zip(axes, point, strict=True))
    return not hits[point] or all_of(*(eq(each.dim, size) for each, size in zip(symbols, sizes, strict=True)))


def sizes_around(facts: Facts, symbol: Symbol, wanted: int) -> Iterator[int]:
    """The sizes that the facts about `symbol` alone allow, the nearest to `wanted` first."""
    low, high = facts.bounds(symbol.dim)
    centre = int(min(max(wanted, low), high))
    allowed = facts.sizes_of(symbol)
    if allowed is None:  # too irregular to solve outright, but not to try around one place
        own = facts.about(symbol)
        allowed = solve(own, symbol, (max(low, centre - _REACH // 2), min(high, centre + _REACH // 2 - 1)))
    offsets = (sign * distance for distance in count() for sign in ((-1, 1) if distance else (1,)))
    return (
        size for offset in islice(offsets, 2 * _REACH) if allowed is not None and (size := centre + offset) in allowed
    )
