"""Solves a condition on one symbol exactly.

Sums, divisions by constants, `min` and `max` of one size repeat with some period once the size is
large enough. So evaluating up to that point and through one more period tells everything.
Congruences need no evaluating: they leave a progression, however long its step, and only that is tried.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import attrs
import numpy as np

from ...abstract.symbolic.dims import Dim, Expr, Symbol, Term
from ...abstract.symbolic.division import FloorDiv
from ...abstract.symbolic.evaluation import Grid, Point
from ...abstract.symbolic.intervals import Interval
from ...abstract.symbolic.piecewise import Extremum, Select
from ...abstract.symbolic.predicates import Compare, Cond, Junction, all_of, any_of, conjuncts, eq, ne
from ...abstract.symbolic.roots import FloorSqrt
from .congruences import Congruence, as_congruence

MAX_POINTS = 1 << 19
_CHUNK = 1 << 14  # sizes evaluated at once, so that every subterm's values stay in the processor's cache
_MAX_EXACT = 1 << 40  # a greater size or constant might overflow int64 when it is multiplied
_MAX_CONSTANT = 1 << 256  # and this one, a float
_MAX_EXCEPTIONS = 12  # small sizes that break a pattern, as where a size of 1 broadcasts
_MAX_CASES = 4  # more than this is no easier to read than the formula that it came from


class _Trend(NamedTuple):
    """From `start` on, a dim is within `spread` of `slope * size`, and its deviation has `period`."""

    slope: Fraction | int  # an int where it can be, since fractions are slow
    spread: float
    start: int
    period: int


def _joint(trends: list[_Trend], slope: Fraction | int, spread: float, start: int = 0) -> _Trend:
    return _Trend(slope, spread, max(start, *(t.start for t in trends)), math.lcm(*(t.period for t in trends)))


@lru_cache(maxsize=1 << 12)
def _trend(term: Term | int) -> _Trend | None:
    if isinstance(term, int):
        return _Trend(0, abs(term), 0, 1) if abs(term) <= _MAX_CONSTANT else None
    if isinstance(term, Symbol):
        return _Trend(1, 0, 0, 1)
    if isinstance(term, Expr):
        return _sum_trend(term)
    if isinstance(term, FloorDiv):
        divisor = term.denominator
        if not isinstance(divisor, int) or divisor > _MAX_CONSTANT or (top := _trend(term.numerator)) is None:
            return None
        period = top.period * divisor // math.gcd(divisor, int(top.slope * top.period))
        return _Trend(Fraction(top.slope, divisor), top.spread / divisor + 1, top.start, period)
    if isinstance(term, Compare):
        if (gap := _trend(term.expr)) is None or not gap.slope:
            return gap
        return _Trend(0, 1, max(gap.start, abs(int(gap.spread / gap.slope)) + 2), 1)
    return None if isinstance(term, FloorSqrt) else _piecewise_trend(term)


def _sum_trend(expr: Expr) -> _Trend | None:
    trends, spread = [], 0.0
    slope: Fraction | int = 0
    for monomial, coefficient in expr.terms.items():
        trend = _trend(monomial[0] if monomial else 1)
        if len(monomial) > 1 or trend is None or abs(coefficient) > _MAX_CONSTANT:
            return None
        trends.append(trend)
        slope, spread = trend.slope * coefficient + slope, spread + abs(coefficient) * trend.spread
    return _joint(trends, slope, spread)


def _piecewise_trend(term: Term) -> _Trend | None:
    assert isinstance(term, Select | Extremum | Junction)
    parts = (term.test, term.then, term.otherwise) if isinstance(term, Select) else term.parts
    trends = [trend for part in parts if (trend := _trend(part)) is not None]
    if len(trends) < len(parts):
        return None
    spread = max(trend.spread for trend in trends)
    if isinstance(term, Junction):
        return _joint(trends, 0, 1)
    if isinstance(term, Extremum):
        slope = (max if term.is_max else min)(trend.slope for trend in trends)
        overtakings = [abs(int(2 * spread / Fraction(slope - t.slope))) + 2 for t in trends if t.slope != slope]
        return _joint(trends, slope, spread, max(overtakings, default=0))
    test, then, otherwise = trends
    if then.slope != otherwise.slope and test.period > 1:
        return None
    return _joint(trends, (then if Point(lambda _: test.start)(term.test) else otherwise).slope, spread)


def growth_ratio(a: Expr, b: Expr) -> Fraction | None:
    """How many times as fast as `b` the dim `a` grows, if both grow steadily with one symbol."""
    first, second = (_trend(dim) if len(dim.symbols) == 1 else None for dim in (a, b))
    return Fraction(first.slope, second.slope) if first and second and first.slope > 0 and second.slope > 0 else None


@attrs.frozen(eq=False)
class PeriodicSet:
    """Sizes from `low` to `high`, all of which are among `first`, `first + step` and so on.

    `members` says which of the first of those belong to it, and its last `period` repeat.
    """

    symbol: Symbol
    low: int
    high: float
    members: np.ndarray
    period: int
    first: int
    step: int

    @property
    def is_empty(self) -> bool:
        return not self.members.any()

    @property
    def bounds(self) -> Interval:
        """Its least and greatest member."""
        found = np.flatnonzero(self.members)
        last: float = self._size(int(found[-1]))
        if self._recurs:
            last = math.inf if self.high == math.inf else next(self.downwards(int(self.high)))
        return self._size(int(found[0])), last

    @property
    def stride(self) -> int:
        """The greatest step that all its members lie on; 0 if there is only one."""
        gap = int(np.gcd.reduce(np.diff(np.flatnonzero(self.members)), initial=0))
        return self.step * (math.gcd(gap, self.period) if self._recurs else gap)

    @property
    def _repeats(self) -> bool:
        return self._size(len(self.members)) <= self.high

    @property
    def _recurs(self) -> bool:
        """Whether it may have members beyond those that are listed."""
        return self._repeats and bool(self.members[-self.period :].any())

    def _size(self, index: int) -> int:
        return self.first + index * self.step

    def _has(self, index: int) -> bool:
        count = len(self.members)
        return bool(self.members[index if index < count else count - self.period + (index - count) % self.period])

    def __contains__(self, size: int) -> bool:
        index, excess = divmod(size - self.first, self.step)
        return not excess and index >= 0 and size <= self.high and self._has(index)

    def upwards(self, start: int) -> Iterator[int]:
        """Its members from `start` on."""
        index = max(-((self.first - start) // self.step), 0)
        recurs = self._recurs
        while self._size(index) <= self.high and (recurs or index < len(self.members)):
            if self._has(index):
                yield self._size(index)
            index += 1

    def downwards(self, start: int) -> Iterator[int]:
        """Its members from `start` down."""
        top = (int(min(start, self.high)) - self.first) // self.step
        indices = range(top if self._recurs else min(top, len(self.members) - 1), -1, -1)
        return (self._size(index) for index in indices if self._has(index))

    def describe(self) -> Cond | None:
        """A plain condition that picks these sizes out of `low..high`, if there is one."""
        if self.is_empty:
            return False
        if self.step == 1:
            return self._describe_listed()
        if self.step * len(self.members) <= MAX_POINTS:
            return self._at_every_size()._describe_listed()
        return self._describe_progression()

    def _at_every_size(self) -> PeriodicSet:
        """The same set with a step of 1."""
        skipped = self.first - self.low
        members = np.zeros(skipped + len(self.members) * self.step, bool)
        members[skipped :: self.step] = self.members
        members = members[: int(min(self.high - self.low + 1, len(members)))]
        return PeriodicSet(self.symbol, self.low, self.high, members, self.period * self.step, self.low, 1)

    def _describe_progression(self) -> Cond | None:
        """As a range and one remainder, if it has every size that those allow."""
        (first, last), stride = self.bounds, self.stride or 1
        found = np.flatnonzero(self.members)
        gap = stride // self.step
        if (np.diff(found) != gap).any():
            return None
        if self._recurs and np.count_nonzero(self.members[-self.period :]) * gap != self.period:
            return None
        if first == last:
            return eq(self.symbol.dim, int(first))
        is_lowest, is_highest = first - stride < self.low, last == math.inf or last + stride > self.high
        ends = self._between(self.low if is_lowest else int(first), self.high if is_highest else last)
        return all_of(ends, eq(self.symbol.dim % stride, int(first) % stride))

    def _describe_listed(self) -> Cond | None:
        size = self.symbol.dim
        listed = self.members
        if self._repeats:  # enough periods for a pattern to show twice, even after its exceptions
            listed = np.concatenate([listed, np.tile(listed[-self.period :], _MAX_EXCEPTIONS + 2)])
            listed = listed[: int(min(self.high - self.low + 1, len(listed)))]
        found = np.flatnonzero(listed) + self.low
        last = self.bounds[1]
        if (pattern := self._pattern(listed, int(found[0]), last)) is not None:
            return pattern
        for count in range(1, min(_MAX_EXCEPTIONS, len(found))):
            if np.count_nonzero(np.diff(found[:count]) > 1) >= _MAX_CASES - 1:
                break
            if (pattern := self._pattern(listed, int(found[count]), last)) is not None:
                return any_of(pattern, _runs(size, found[:count]))
        if last > found[-1] and not self.members[-self.period :].all():
            return None
        if found[-1] - found[0] + 1 - len(found) < _MAX_CASES:
            holes = np.flatnonzero(~listed[found[0] - self.low : found[-1] - self.low]) + found[0]
            return all_of(self._between(int(found[0]), last), *(ne(size, hole) for hole in holes.tolist()))
        return _runs(size, found, last) if np.count_nonzero(np.diff(found) > 1) < _MAX_CASES else None

    def _between(self, first: int, last: float) -> Cond:
        size = self.symbol.dim
        if first == last:
            return eq(size, first)
        return all_of(first <= self.low or size >= first, last >= self.high or size <= int(last))

    def _pattern(self, listed: np.ndarray, first: int, last: float) -> Cond | None:
        """The members from `first` to `last`, as a range and remainders."""
        window = listed[first - self.low : int(min(last - self.low + 1, len(listed)))]
        if window.all():
            return self._between(first, last)
        step = int(np.gcd.reduce(np.diff(np.flatnonzero(window))))
        periods = sorted({step, *(p for p in range(2, min(self.period, 4096) + 1) if self.period % p == 0)})
        for period in (p for p in periods if 1 < p <= len(window) // 2):
            if (window[period:] == window[:-period]).all():
                remainders = sorted(((np.flatnonzero(window[:period]) + first) % period).tolist())
                if np.count_nonzero(np.diff(remainders) > 1) >= _MAX_CASES:
                    return None
                # An end that the remainders imply anyway is left out.
                before = first - min((first - r - 1) % period + 1 for r in remainders)
                after = last if last == math.inf else last + min((r - last - 1) % period + 1 for r in remainders)
                ends = self._between(self.low if before < self.low else first, self.high if after > self.high else last)
                return all_of(ends, _remainder_in(self.symbol.dim, period, remainders))
        return None


def _remainder_in(size: Expr, period: int, remainders: list[int]) -> Cond:
    if len(remainders) == period - 1 > 1:
        return ne(size % period, next(r for r in range(period) if r not in remainders))
    return _runs(size % period, np.array(remainders), ends=(0, period - 1))


def _runs(dim: Expr | int, values: np.ndarray, last: float | None = None, ends: Interval = (0, math.inf)) -> Cond:
    """`dim` is one of the sorted `values`, whose last run goes on to `last`."""
    pieces = np.split(values, np.flatnonzero(np.diff(values) > 1) + 1)
    runs: list[list[float]] = [[int(piece[0]), int(piece[-1])] for piece in pieces]
    runs[-1][1] = runs[-1][1] if last is None else last
    return any_of(
        *(
            eq(dim, int(a)) if a == b else all_of(a <= ends[0] or dim >= int(a), b >= ends[1] or dim <= int(b))
            for a, b in runs
        )
    )


def _truths(cond: Cond, sizes: np.ndarray) -> np.ndarray:
    return np.full(sizes.shape, Grid(lambda _: sizes)(cond), bool)


def solve(cond: Cond, symbol: Symbol, within: Interval = (0, math.inf), limit: int = MAX_POINTS) -> PeriodicSet | None:
    """The sizes in `within` at which `cond` holds; None if they are too many or too irregular."""
    low, high = int(within[0]), within[1]
    if low > high:
        return None
    progression, rest = _split_off_congruences(cond, symbol)
    first, step = low + (progression.remainder - low) % progression.modulus, progression.modulus
    trend = _trend(rest)
    count: float = math.inf if high == math.inf else max((int(high) - first) // step + 1, 0)
    period = 1
    if trend is not None:
        period = trend.period // math.gcd(trend.period, step)
        count = min(count, max(-((first - trend.start) // step), 0) + period)
    members = _tried(rest, first, step, int(count), trend) if count <= limit else None
    return None if members is None else PeriodicSet(symbol, low, high, members, period, first, step)


def _split_off_congruences(cond: Cond, symbol: Symbol) -> tuple[Congruence, Cond]:
    """The congruences on `symbol` as one, and the rest of `cond`."""
    whole, rest = Congruence(symbol.dim, 0, 1), []
    for part in conjuncts(cond):
        congruence = as_congruence(part)
        if congruence is None or congruence.dim is not whole.dim:
            rest.append(part)
        elif merged := whole.meet(congruence):
            whole = merged
        else:
            return whole, False
    return whole, cond if whole.modulus == 1 else all_of(*rest)


def _tried(cond: Cond, first: int, step: int, count: int, trend: _Trend | None) -> np.ndarray | None:
    """Whether `cond` holds at each of `count` sizes."""
    if not count:
        return np.zeros(0, bool)
    if trend is not None and first >= trend.start:  # smaller sizes at the same places in the period will do
        first, step = trend.start + (first - trend.start) % trend.period, (step - 1) % trend.period + 1
    # Python integers where int64 might overflow: products, and huge constants.
    is_risky = trend is None or max(first + count * step, trend.start) > _MAX_EXACT
    if is_risky and count > 1 << 12:
        return None
    dtype = object if is_risky else None
    chunks = (np.arange(start, min(start + _CHUNK, count), dtype=dtype) for start in range(0, count, _CHUNK))
    try:
        return np.concatenate([_truths(cond, first + step * indices) for indices in chunks])
    except OverflowError:
        return None


@lru_cache(maxsize=1 << 10)
def as_staircase(expr: Expr, within: Interval) -> Dim | None:
    """A dim of one symbol as `rise * ((size + offset) // run) + base`, if it is that throughout `within`.

    This sees what the canonical form does not, such as that `n - n // 2` is `(n + 1) // 2`.
    """
    (symbol,), low, trend = expr.symbols, int(within[0]), _trend(expr)
    if trend is None or (last := min(within[1], max(trend.start, low) + 3 * trend.period)) > low + (1 << 13):
        return None
    if trend.spread > 1 << 40 or last > 1 << 20 or abs(int(trend.slope)) > 1 << 20:
        return None
    sizes = np.arange(low, int(last) + 1)
    values = Grid(lambda _: sizes)(expr)
    jumps = np.flatnonzero(values[1:] != values[:-1]).tolist()
    if len(jumps) < 2:
        return None if jumps else int(values[0])
    run, rise = jumps[1] - jumps[0], int(values[jumps[0] + 1] - values[0])
    offset = -(low + jumps[0] + 1) % run
    base = int(values[0]) - rise * ((low + offset) // run)
    fits = (values == rise * ((sizes + offset) // run) + base).all()
    # Beyond the sizes tried, both must go on at one pace.
    is_whole = last == within[1] or (Fraction(rise, run) == trend.slope and trend.period % run == 0)
    return rise * ((symbol.dim + offset) // run) + base if fits and is_whole else None
