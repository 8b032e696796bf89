"""The sizes that a model is promised to accept."""

from __future__ import annotations

import copy
import itertools
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from math import prod
from typing import Literal, TypeAlias

import attrs
import numpy as np

from ...abstract import (
    Cond,
    Dim,
    Expr,
    Predicate,
    Rewriter,
    Symbol,
    SymbolKind,
    all_of,
    eq,
    negate,
    parse_condition,
    symbols_of,
)
from ...abstract.symbolic.dims import named_symbol
from ...abstract.symbolic.predicates import Compare, conjuncts
from ...checks import Facts
from ...checks.prover.search import find_sizes, point_in_box
from ..inference.setting import Setting
from ..input_sizes import InputSizes, find_axis
from ..ir import Graph
from .conclusion import Conclusion

Dims: TypeAlias = Mapping[str, int | range | tuple[int, ...]]
Status: TypeAlias = Literal["holds", "violated", "undecided"]

# Where no formula is known, every size is checked on its own if that takes no more than so many nodes in all.
MAX_TRIED_NODES = 200_000
MAX_SAMPLES = 16  # where there are more, so many are still tried for a failure
_COST_OF_A_CHECK = 40  # in nodes
_MAX_TRIED = 1 << 23  # sizes tried one by one where a proof fails
_MAX_VAIN_SEARCHES = 16  # for sizes that break a condition. After one, the contract can no longer be proved
_MAX_CHANGED_ALONE = 16  # sizes for which another value is looked for
_MAX_POINTS = 256  # choices of sizes that are each held against the relations
_MAX_LISTED = 8


class UnknownSizeError(ValueError):
    """The model has no size of this name."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


@attrs.frozen
class Expectation:
    """The type that a contract expects of an output."""

    output: str
    type: str
    status: Status
    counterexample: Mapping[str, int] | None = None


@attrs.frozen
class ContractResult:
    status: Status
    terms: tuple[str, ...]  # such as "seq=1..512" and "total_seq == past + seq"
    counterexample: Mapping[str, int] | None = None
    nearest: tuple[Mapping[str, int], ...] = ()  # sizes close to the counterexample that work
    fixed: Mapping[str, int] = attrs.field(factory=dict, kw_only=True)  # the sizes that the report is for
    domain: Cond = attrs.field(default=True, kw_only=True, eq=False, repr=False)  # what it asks of the other sizes
    uncovered: tuple[str, ...] = attrs.field(default=(), kw_only=True)  # the other sizes that have conditions
    expected: tuple[Expectation, ...] = attrs.field(default=(), kw_only=True)
    size_status: Status | None = attrs.field(kw_only=True)  # without `expected`; None if there is no other term

    @size_status.default
    def _status_of_all_terms(self) -> Status:
        return self.status


def cost_of_check(graph: Graph) -> int:
    """In nodes."""
    return _COST_OF_A_CHECK + sum(len(each.nodes) for each in graph.walk())


def named_sizes(sizes: Mapping[Symbol, int]) -> dict[str, int]:
    return {symbol.name: size for symbol, size in sizes.items()}


def sizes_text(sizes: Mapping[str, int]) -> str:
    """`h=30, w=32`. Of many sizes, it names a few that differ from the commonest value."""
    if len(sizes) <= _MAX_LISTED:
        return ", ".join(f"{name}={size}" for name, size in sizes.items())
    ((usual, count),) = Counter(sizes.values()).most_common(1)
    unusual = [f"{name}={size}" for name, size in sizes.items() if size != usual]
    if len(unusual) > _MAX_LISTED:
        return f"{', '.join(unusual[:_MAX_LISTED])} and {len(sizes) - _MAX_LISTED:,} more sizes"
    return f"{', '.join(unusual)} with {count:,} other sizes of {usual}" if unusual else f"{count:,} sizes of {usual}"


def _as_range(name: str, sizes: int | range | tuple[int, ...]) -> range:
    if isinstance(sizes, range):
        return sizes
    try:
        low, high, *step = map(operator.index, sizes if isinstance(sizes, tuple) else (sizes, sizes))
        return range(low, high + 1, *step)
    except (TypeError, ValueError):
        forms = "an int, a range, (low, high) or (low, high, step)"
        raise ValueError(f"the sizes for `{name}` must be {forms}, but got {sizes!r}") from None


def _range_text(sizes: range) -> str:
    ends = f"{sizes[0]}..{sizes[-1]}"
    return f"{ends}:{sizes.step}" if sizes.step > 1 else ends


def axis_named(setting: Setting, name: str) -> Dim | None:
    """The dim of the axis that a name such as `x[1]` stands for, unless the model has a size of that name."""
    if name in InputSizes(setting.graph.symbols).spellings:
        return None
    return find_axis(name, {**setting.graph.inputs, **setting.inputs})


def dim_named(setting: Setting, name: str) -> Dim:
    axis = axis_named(setting, name)
    return size_named(setting, name).dim if axis is None else axis


def size_named(setting: Setting, name: str) -> Symbol:
    match axis_named(setting, name):
        case Expr(atom=Symbol() as size):
            return size
        case Expr() as dim:
            raise ValueError(
                f"`{name.strip()}` is {dim}, and no size of its own; name those, or bound it with a relation"
            )
        case int() as dim:
            raise ValueError(f"the model has `{name.strip()}` fixed at {dim}")
    sizes = InputSizes(setting.graph.symbols)
    if (found := sizes.find(name)) is None:
        raise UnknownSizeError(f"the model has no size `{name.strip()}`; {sizes.advice(name)}", name)
    return next((flag for flag in setting.flags if flag.name == found.name), found)


def parse_sizes(setting: Setting, dims: Dims) -> tuple[dict[Symbol, int], dict[Symbol, range]]:
    """The sizes that are fixed, and those that have a range. Of two names for one size, the later wins."""
    chosen = {}
    for name, given in dims.items():
        sizes = _as_range(name, given)
        if not sizes or min(sizes[0], sizes[-1]) < 0:
            raise ValueError(f"the sizes for `{name}` must be at least 0, and there must be one or more")
        if not sizes[0] == sizes[-1] == axis_named(setting, name):  # which the model has fixed already
            chosen[size_named(setting, name)] = sizes if sizes.step > 0 else sizes[::-1]
    fixed = {symbol: sizes[0] for symbol, sizes in chosen.items() if sizes[0] == sizes[-1]}
    return fixed, {symbol: sizes for symbol, sizes in chosen.items() if symbol not in fixed}


def _is_tie(relation: Predicate) -> bool:
    """Whether it only makes sizes depend on each other, as `total == past + seq` does, and promises none."""
    return isinstance(relation, Compare) and relation.relation == "==" and len(relation.symbols) > 1


def _tied_to(named: Iterable[Symbol], relations: list[Predicate]) -> frozenset[Symbol]:
    found = frozenset(named)
    while more := [each.symbols for each in relations if each.symbols & found and each.symbols - found]:
        found = found.union(*more)
    return found


def _determined_by(given: Iterable[Symbol], ties: list[Predicate]) -> frozenset[Symbol]:
    found = frozenset(given)
    while more := [each.symbols for each in ties if len(each.symbols - found) == 1]:
        found = found.union(*more)
    return found


class Contract:
    """Fixed sizes, ranges of sizes and relations between sizes, for one graph.

    It covers the sizes that it fixes, gives a range or bounds, those that a relation ties to these, each value of a
    free flag, and the worst data. A condition on other sizes alone stays a condition, and is not its business.
    """

    def __init__(self, setting: Setting, dims: Dims, assume: Iterable[str], values: Iterable[str] = ()) -> None:
        """`values` are the terms for the elements that `setting` gives its inputs."""
        self.fixed, self.ranges = parse_sizes(setting, dims)
        relations = {text: parse_condition(text, partial(dim_named, setting), takes_axes=True) for text in assume}
        self.setting = attrs.evolve(setting, relations=all_of(*relations.values()))
        self.terms = (
            *(f"{symbol.name}={size}" for symbol, size in self.fixed.items()),
            *(f"{symbol.name}={_range_text(sizes)}" for symbol, sizes in self.ranges.items()),
            *(" ".join(text.split()) for text in relations),
            *values,
        )
        if not self.terms:
            return
        own = all_of(self.setting.relations, self.box, *(eq(each.dim, size) for each, size in self.fixed.items()))
        if Facts().proves(negate(all_of(own, setting.premise))) or self._has_no_point():
            is_own = setting.premise is True or Facts().proves(negate(own))
            reason = "" if is_own else f"; the inputs are only for `{setting.premise}`"
            raise ValueError(f"no sizes meet all of {', '.join(self.terms)}{reason}")
        # What the graph assumes of the covered sizes narrows the promise, and so is one of its terms.
        narrowing = (
            each for each in setting.stated if each.symbols & self.covered and not Facts().given(own).proves(each)
        )
        self.terms += tuple(map(str, narrowing))

    def _has_no_point(self) -> bool:
        """Whether the relations rule out each choice from a few sizes, which one proof for all of them may miss."""
        return bool(self._relations) and self.count <= _MAX_POINTS and next(self.points(), None) is None

    def has_sizes(self, *conds: Cond) -> bool:
        """Whether the relations are found to leave sizes that meet `conds`. There may be none, and no proof of that."""
        return self.setting.relations is True or find_sizes(all_of(self.domain, *conds)) is not None

    @cached_property
    def covered(self) -> frozenset[Symbol]:
        bounded = (symbol for each in self._relations if not _is_tie(each) for symbol in each.symbols)
        return _tied_to([*self.fixed, *self.ranges, *bounded], [*self._relations, *self.setting.stated])

    @cached_property
    def determined(self) -> frozenset[Symbol]:
        """The sizes of which the contract leaves a finite choice."""
        ties = [each for each in (*self._relations, *self.setting.stated) if _is_tie(each)]
        return _determined_by([*self.fixed, *self.ranges], ties)

    @property
    def _relations(self) -> list[Predicate]:
        return [part for part in conjuncts(self.setting.relations) if isinstance(part, Predicate)]

    @cached_property
    def sizes(self) -> list[Symbol]:
        """Every input size and flag of the graph."""
        flags = {flag.name: flag for flag in self.setting.flags}
        return [flags.get(name) or named_symbol(name) for name in self.setting.graph.symbols]

    @property
    def count(self) -> int:
        """How many choices of sizes the ranges hold."""
        return prod((each[-1] - each[0]) // each.step + 1 for each in self.ranges.values())

    @property
    def box(self) -> Cond:
        """That each size with a range is in it."""
        return all_of(
            *(all_of(s.dim >= r[0], s.dim <= r[-1], eq((s.dim - r[0]) % r.step, 0)) for s, r in self.ranges.items())
        )

    @property
    def domain(self) -> Cond:
        """What the sizes that are not fixed meet."""
        setting = self.setting.at(self.fixed)
        # The premise no longer mentions a size that follows from the fixed ones, but its range still applies.
        following = (eq(symbol.dim, setting.fixed[symbol]) for symbol in self.ranges if symbol in setting.fixed)
        return all_of(setting.premise, self.box, *following)

    def at(self, sizes: Mapping[Symbol, int]) -> Contract:
        """The part of the contract with these sizes."""
        part = copy.copy(self)
        part.fixed = {**self.fixed, **sizes}
        part.ranges = {symbol: each for symbol, each in self.ranges.items() if symbol not in sizes}
        return part

    def under(self, relations: Cond) -> Contract:
        """The part of the contract that meets these relations too."""
        part = copy.copy(self)
        part.setting = attrs.evolve(self.setting, relations=all_of(self.setting.relations, relations))
        return part

    def after_first(self, symbol: Symbol) -> Contract:
        """The part without the first size in the range of `symbol`."""
        part = copy.copy(self)
        part.ranges = self.ranges | {symbol: self.ranges[symbol][1:]}
        return part

    def points(self) -> Iterator[dict[Symbol, int]]:
        """Each choice of a size from every range that the relations allow."""
        domain = self.domain
        for chosen in itertools.product(*self.ranges.values()):
            sizes = dict(zip(self.ranges, chosen, strict=True))
            if not Facts().proves(negate(Rewriter(sizes)(domain))):
                yield sizes

    def granted(self, conclusion: Conclusion) -> list[Predicate]:
        """The conditions and assumptions that are left for other sizes to meet."""
        conds = (each.predicate for each in conclusion.conditions)
        return [*filter(self.uncovered_sizes, conds), *self.free_assumptions(conclusion)]

    def uncovered_sizes(self, cond: Predicate) -> frozenset[Symbol]:
        """The sizes in a condition that is about none of the covered ones."""
        sizes = cond.symbols.difference(self.setting.flags)
        return frozenset() if sizes & self.covered else sizes

    def free_assumptions(self, conclusion: Conclusion) -> list[Predicate]:
        """Those on a size that has no range. Nobody promised that it may be empty, or huge."""
        free = [each for each in conclusion.assumptions if not each.symbols <= self.determined]
        # Relations may leave only sizes that break them. A proof under them would then be about no size at all.
        return free if not free or self.has_sizes(*free) else []

    def assumed_not_empty(self, conclusion: Conclusion) -> list[Symbol]:
        """The sizes whose range starts at 0, which a free assumption may rule out: `n >= 1 or flag == 1`."""
        assumptions = self.free_assumptions(conclusion)
        others = {symbol for each in assumptions for symbol in each.symbols} - self.determined - {*self.setting.flags}
        ordinary = all_of(self.domain, *(symbol.dim >= 1 for symbol in sorted(others, key=lambda each: each.name)))
        return [
            symbol
            for symbol, sizes in self.ranges.items()
            if sizes[0] == 0
            and not Facts()
            .given(all_of(ordinary, eq(symbol.dim, 0)))
            .proves(all_of(*(each for each in assumptions if symbol in each.symbols)))
        ]

    def counterexample(self, conclusion: Conclusion, granted: Cond) -> tuple[dict[Symbol, int] | None, bool]:
        """Sizes in the contract that break a condition or an assumption, or else whether it is proved that none do."""
        domain = all_of(self.domain, granted)
        facts, vain_searches = Facts().given(domain), 0
        for cond in (*(each.predicate for each in conclusion.conditions), *conclusion.assumptions):
            if not facts.proves(cond):
                failing = all_of(domain, negate(cond))
                sizes = find_sizes(failing, {s: r[0] for s, r in self.ranges.items()}, self.ranges)
                sizes, was_exhaustive = (sizes, False) if sizes else self.try_all(failing)
                if sizes:
                    return sizes, False
                vain_searches += not was_exhaustive
                if vain_searches >= _MAX_VAIN_SEARCHES:
                    break
        return None, not vain_searches

    def try_all(self, failing: Cond) -> tuple[dict[Symbol, int] | None, bool]:
        """Tries every size in the ranges, if they are few enough, on the parts of `failing` that they decide."""
        decided = all_of(*(part for part in conjuncts(failing) if symbols_of(part) <= self.ranges.keys()))
        if prod(max(each[-1], 1) for each in self.ranges.values()) > _MAX_TRIED:
            return None, False
        sizes = point_in_box(decided, {symbol: np.array(each) for symbol, each in self.ranges.items()})
        if sizes is None:
            return None, True
        return find_sizes(all_of(failing, *(eq(s.dim, n) for s, n in sizes.items()))), False


def nearest_sizes(conclusion: Conclusion, premise: Cond, sizes: Mapping[Symbol, int]) -> list[dict[Symbol, int]]:
    """Changes to `sizes` that meet the conditions: of one size, down and up, if that will do, or else of several."""
    whole = all_of(premise, *(each.predicate for each in conclusion.conditions), *conclusion.assumptions)
    changes: list[dict[Symbol, int]] = []
    at_sizes = Rewriter(sizes)
    broken = [symbols_of(part) for part in conjuncts(whole) if at_sizes(part) is False]
    in_all_broken = [(symbol, size) for symbol, size in sizes.items() if all(symbol in each for each in broken)]
    for symbol, size in sorted(in_all_broken, key=lambda item: item[0].kind is SymbolKind.FLAG)[:_MAX_CHANGED_ALONE]:
        rest = Rewriter({other: n for other, n in sizes.items() if other is not symbol})(whole)
        for side in (symbol.dim < size, symbol.dim > size):
            found = find_sizes(all_of(rest, side, symbol.kind is SymbolKind.FLAG or symbol.dim >= 1), {symbol: size})
            changes += [{symbol: found[symbol]}] if found else []
        if changes:
            return changes
    found = find_sizes(whole, sizes, sizes) or {}
    change = {symbol: n for symbol, n in found.items() if sizes.get(symbol, n) != n}
    return [change] if change else []
