"""Symbolic strides, and what `view` and `reshape` make of them.

A tensor's memory is a few cases, each with the sizes at which it holds: a `reshape` may be a view at batch 1 and a
copy at any other. The strides of an empty tensor decide nothing, so all reasoning here takes sizes to be at least 1.
"""

from __future__ import annotations

import enum
from collections.abc import Iterable
from functools import lru_cache
from itertools import count
from itertools import product as combined
from typing import NamedTuple, TypeAlias

from ...abstract import Cond, Dim, Rewriter, Symbol, all_of, any_of, eq, implies, ne, negate, symbol, symbols_of
from ...abstract.symbolic.division import common_factor
from ...checks import Facts

MAX_CASES = 6
_CHOICE, _choices = "open_choice_", count()
Dims: TypeAlias = tuple[Dim, ...]
remembered = lru_cache(maxsize=512)  # the layers of a model ask the same questions


class Ones(enum.IntEnum):
    """What is known of the strides on axes of size 1. They decide whether a tensor looks channels last."""

    OPEN = enum.auto()
    IN_ORDER = enum.auto()  # they are PyTorch's, unless channels last is the same as contiguous
    EXACT = enum.auto()


class Case(NamedTuple):
    when: Cond
    strides: Dims | None  # None if they are not known
    ones: Ones = Ones.EXACT


Memory: TypeAlias = tuple[Case, ...]
CONTIGUOUS: Memory = ()  # at all sizes. Its strides are worked out only when they are needed
UNKNOWN: Memory = (Case(True, None),)


class Laid(NamedTuple):
    dims: Dims
    memory: Memory

    @property
    def cases(self) -> Memory:
        return self.memory or (Case(True, dense(self.dims)),)


@remembered
def dense(dims: Dims, order: tuple[int, ...] | None = None) -> Dims:
    """The strides that leave no gap, with the axes in this order from the outermost."""
    strides: list[Dim] = [1] * len(dims)
    step: Dim = 1
    for axis in reversed(order or range(len(dims))):
        strides[axis], step = step, step * dims[axis]
    return tuple(strides)


def in_order(dims: Dims, order: tuple[int, ...]) -> Memory:
    return settled(dims, [Case(True, dense(dims, order))])


def settled(dims: Dims, cases: Iterable[Case]) -> Memory:
    """With the cases that have the same strides joined."""
    joined: dict[Dims | None, Case] = {}
    for case in cases:
        if case.when is not False:
            same = joined.get(case.strides, case._replace(when=False))
            joined[case.strides] = Case(any_of(same.when, case.when), case.strides, min(same.ones, case.ones))
    if len(joined) != 1:
        return tuple(joined.values()) if 1 < len(joined) <= MAX_CASES else UNKNOWN
    (only,) = joined.values()
    return CONTIGUOUS if only.ones is Ones.EXACT and only.strides == dense(dims) else (only._replace(when=True),)


def open_choice() -> Cond:
    """Holds or not by something that is not followed, such as which kernel PyTorch picks."""
    return eq(symbol(f"{_CHOICE}{next(_choices)}"), 0)


def outcomes(cond: Cond) -> list[Cond]:
    """What `cond` becomes for each way that its open choices can go."""
    choices = [each for each in symbols_of(cond) if each.name.startswith(_CHOICE)]
    ways = combined((0, 1), repeat=len(choices))
    return [Rewriter(dict(zip(choices, way, strict=True)))(cond) for way in ways] if choices else [cond]


def either(x: Laid, other: Laid) -> Memory:
    """One of two, for the same sizes."""
    choice = open_choice()
    sides = ((choice, x), (negate(choice), other))
    return settled(x.dims, (case._replace(when=all_of(side, case.when)) for side, each in sides for case in each.cases))


def filled(facts: Facts, dims: Dims, when: Cond = True) -> Facts:
    """The facts about a tensor that is not empty."""
    return facts.given(all_of(when, *(dim >= 1 for dim in dims)))


def decided(facts: Facts, cond: Cond) -> Cond:
    """A bool, if the facts settle it."""
    answer = cond if isinstance(cond, bool) else facts.decide(cond)
    return cond if answer is None else answer


def is_empty(dims: Dims) -> Cond:
    return any_of(*(eq(dim, 0) for dim in dims))


def has_strides(dims: Dims, strides: Dims, wanted: Dims) -> Cond:
    """Whether the two put each element in the same place."""
    return all_of(*(any_of(eq(dim, 1), same_stride(a, b)) for dim, a, b in zip(dims, strides, wanted, strict=True)))


def same_stride(a: Dim, b: Dim) -> Cond:
    """Whether two strides are equal. Their common factors, which are sizes or steps, are not 0."""
    if a == b or isinstance(a, int) or isinstance(b, int):
        return eq(a, b)
    factor = common_factor(a, b)
    return eq(a // factor, b // factor)


@remembered
def is_dense(facts: Facts, x: Laid, order: tuple[int, ...]) -> Cond | None:
    """Whether `x`, unless it is empty, is contiguous with its axes in this order. None if that is not known."""
    # A proof about divided sizes, as those of Swin's windows are, is slow, and seldom settles this.
    is_simple = all(isinstance(dim, int) or all(isinstance(atom, Symbol) for atom in dim.atoms()) for dim in x.dims)
    parts = []
    for when, strides, _ in x.cases:
        if strides is None and sum(dim != 1 for dim in x.dims):
            return None
        holds = strides is None or has_strides(x.dims, strides, dense(x.dims, order))
        parts.append(implies(when, decided(filled(facts, x.dims, when), holds) if is_simple else holds))
    return all_of(*parts)


def is_writable(x: Laid) -> Cond:
    """Only an axis that is expanded counts as an overlap. It says nothing of strides that are not known."""
    parts = [
        implies(case.when, dim <= 1)
        for case in x.cases
        for dim, stride in zip(x.dims, case.strides or (), strict=False)
        if stride == 0
    ]
    return any_of(all_of(*parts), is_empty(x.dims))


@remembered
def expanded(facts: Facts, x: Laid, new: Dims) -> Memory:
    """An axis that grows gets the stride 0. Whether one does may depend on the sizes."""
    added = len(new) - len(x.dims)
    cases = list(x.cases)
    for axis in reversed(range(len(new))):
        size = x.dims[axis - added] if axis >= added else 1
        grows = size != new[axis] and (size == 1 or decided(filled(facts, new), ne(size, new[axis])))
        cases = [
            _expanded_along(case._replace(when=all_of(case.when, when)), new[axis + 1 :], axis < added, is_growing)
            for case in cases
            for when, is_growing in ((grows, True), (negate(grows), False))
            if when is not False
        ]
    return settled(new, cases)


def _expanded_along(case: Case, later: Dims, is_new: bool, is_growing: bool) -> Case:
    """For the axis before those that have the sizes `later`."""
    if case.strides is None:
        return case
    strides = list(case.strides)
    if is_new:
        strides.insert(0, later[0] * strides[0] if later else 0)
    if is_growing:
        strides[-len(later) - 1] = 0
    return case._replace(strides=tuple(strides))
