"""Symbolic strides, and what `view` and `reshape` make of them.

A tensor's memory is a few cases, each with the sizes at which it holds: a `reshape` may be a view at batch 1 and a
copy at any other. The strides of an empty tensor decide nothing, so all reasoning here takes sizes to be at least 1.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple, TypeAlias

from ...abstract import Cond, Dim, all_of, any_of, eq, implies, ne, negate, product, total
from ...abstract.symbolic.division import common_factor
from ...checks import Facts

MAX_CASES = 6
Dims: TypeAlias = tuple[Dim, ...]
remembered = lru_cache(maxsize=512)  # the layers of a model ask the same questions


class Case(NamedTuple):
    when: Cond
    strides: Dims | None  # None if they are not known
    is_exact: bool = True  # whether they are PyTorch's on the axes of size 1 too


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
            joined[case.strides] = Case(any_of(same.when, case.when), case.strides, same.is_exact and case.is_exact)
    if len(joined) != 1:
        return tuple(joined.values()) if 1 < len(joined) <= MAX_CASES else UNKNOWN
    (only,) = joined.values()
    return CONTIGUOUS if only.is_exact and only.strides == dense(dims) else (only._replace(when=True),)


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
    return all_of(*(any_of(eq(dim, 1), _same(a, b)) for dim, a, b in zip(dims, strides, wanted, strict=True)))


def _same(a: Dim, b: Dim) -> Cond:
    """Whether two strides are equal. Their common factors, which are sizes or steps, are not 0."""
    if a == b or isinstance(a, int) or isinstance(b, int):
        return eq(a, b)
    factor = common_factor(a, b)
    return eq(a // factor, b // factor)


@remembered
def is_dense(facts: Facts, x: Laid, order: tuple[int, ...]) -> Cond | None:
    """Whether `x`, unless it is empty, is contiguous with its axes in this order. None if that is not known."""
    parts = []
    for when, strides, _ in x.cases:
        if strides is None and sum(dim != 1 for dim in x.dims):
            return None
        holds = strides is None or has_strides(x.dims, strides, dense(x.dims, order))
        parts.append(implies(when, decided(filled(facts, x.dims, when), holds)))
    return all_of(*parts)


def is_writable(x: Laid) -> Cond:
    """Only an axis that is expanded counts as an overlap. No function makes one with strides that are not known."""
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


class Reshaped(NamedTuple):
    is_view: Cond  # for a tensor that is not empty. It holds wherever `is_known` does not
    is_known: Cond
    as_view: Memory
    as_either: Memory  # a copy where it can be no view


@remembered
def reshaped(facts: Facts, x: Laid, new: Dims) -> Reshaped:
    """What `view` and `reshape` give, for a shape that holds the elements of `x`."""
    groups = list(_groups(filled(facts, x.dims), x.dims, new))
    is_view, is_known, views, either = [], [], [], []
    for case in x.cases:
        known = filled(facts, x.dims, case.when)
        if case.strides is None:
            splits = all_of(*(_is_one_axis([x.dims[axis] for axis in old]) for old, _ in groups))
            is_known.append(implies(case.when, decided(known, splits)))
            views.append(case)
            either.append(case)
            continue
        fits = decided(known, all_of(*(_fits(x.dims, case.strides, old, new[part]) for old, part in groups)))
        is_view.append(implies(case.when, fits))
        either.append(Case(all_of(case.when, negate(fits)), dense(new)))
        if fits is not False:
            for view in _views(known.given(fits), x.dims, case, new, groups):
                views.append(view._replace(when=all_of(case.when, view.when)))
                either.append(view._replace(when=all_of(case.when, fits, view.when)))
    as_view = settled(new, views) if views else CONTIGUOUS  # after the fault, as if it had been mended
    return Reshaped(all_of(*is_view), all_of(*is_known), as_view, settled(new, either))


def _groups(facts: Facts, old: Dims, new: Dims) -> Iterator[tuple[list[int], slice]]:
    """The shortest runs of old axes that hold the same elements as runs of new ones. Old 1s are left out."""
    axes = [axis for axis, dim in enumerate(old) if dim != 1]
    end = len(new)
    while axes and end:
        runs = ((count, length) for count in range(1, len(axes)) for length in range(1, end))
        for count, length in sorted(runs, key=sum):
            ours, theirs = product(old[axis] for axis in axes[-count:]), product(new[end - length : end])
            rests = product(old[axis] for axis in axes[:-count]), product(new[: end - length])
            if ours == theirs or rests[0] == rests[1] or facts.normalise(ours) == facts.normalise(theirs):
                break
        else:
            count, length = len(axes), end
        yield axes[-count:], slice(end - length, end)
        axes, end = axes[:-count], end - length


def _is_one_axis(sizes: Sequence[Dim]) -> Cond:
    return all_of(*(any_of(eq(a, 1), eq(b, 1)) for a, b in combinations(sizes, 2)))


def _fits(dims: Dims, strides: Dims, axes: list[int], new: Dims) -> Cond:
    """Two axes with only 1s between them must follow each other in memory, unless a new axis ends between them."""
    ends = [product(new[start:]) for start in range(1, len(new))]
    parts = []
    for (i, outer), (j, inner) in combinations(enumerate(axes), 2):
        are_apart = any_of(eq(dims[outer], 1), eq(dims[inner], 1), *(ne(dims[axis], 1) for axis in axes[i + 1 : j]))
        inside = product(dims[axis] for axis in axes[j:])
        follows = _same(strides[outer], strides[inner] * dims[inner])
        parts.append(any_of(are_apart, follows, *(_same(inside, end) for end in ends)))
    return True if _is_one_run(dims, strides, axes) else all_of(*parts)


def _is_one_run(dims: Dims, strides: Dims, axes: list[int]) -> bool:
    return all(strides[outer] == strides[inner] * dims[inner] for outer, inner in pairwise(axes))


def _views(facts: Facts, dims: Dims, case: Case, new: Dims, groups: list[tuple[list[int], slice]]) -> Iterator[Case]:
    """The strides of a view that is known to exist. They may depend on which of the merged axes have size 1."""
    old = case.strides
    assert old is not None
    strides: list[Dim] = [1] * len(new)
    for axes, part in groups:
        if not _is_one_run(dims, old, axes):
            ones = {axis: decided(facts, eq(dims[axis], 1)) for axis in axes}
            if (test := next((each for each in ones.values() if not isinstance(each, bool)), None)) is not None:
                for side in (test, negate(test)):
                    for view in _views(facts.given(side), dims, case, new, groups):
                        yield view._replace(when=all_of(side, view.when))
                return
            axes = [axis for axis in axes if not ones[axis]] or axes[-1:]
        if len(new[part]) == 1 or _is_one_run(dims, old, axes):
            strides[part] = [old[axes[-1]] * step for step in dense(new[part])]
        else:  # each is the place of the element that is one step along the new axis
            steps = dense(tuple(dims[axis] for axis in axes))
            strides[part] = [
                total(flat // step % dims[axis] * old[axis] for axis, step in zip(axes, steps, strict=True))
                for flat in dense(new[part])
            ]
    # PyTorch gives an axis of size 1 the stride that would continue the next axis.
    for axis in reversed(range(len(new))):
        if new[axis] == 1:
            strides[axis] = strides[axis + 1] * new[axis + 1] if axis + 1 < len(new) else old[-1] if old else 1
    is_contiguous = facts.proves(has_strides(new, tuple(strides), dense(new)))
    if is_contiguous and (new[-1:] != (1,) or strides[-1] == 1):
        yield Case(True, dense(new))
    else:
        yield Case(True, tuple(strides), case.is_exact)
