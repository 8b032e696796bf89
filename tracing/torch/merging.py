"""When a new shape is a view of a tensor, and which strides it then has.

The old and the new axes fall into groups that hold the same elements. Within a group, axes can be merged only if each
steps exactly over the next, or if one of them has size 1.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from ...abstract import Cond, Dim, all_of, any_of, eq, implies, ne, negate, product, total
from ...checks import Facts
from .memory import (
    CONTIGUOUS,
    Case,
    Dims,
    Laid,
    Memory,
    Ones,
    decided,
    dense,
    filled,
    has_strides,
    remembered,
    same_stride,
    settled,
)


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
        follows = same_stride(strides[outer], strides[inner] * dims[inner])
        parts.append(any_of(are_apart, follows, *(same_stride(inside, end) for end in ends)))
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
    if facts.proves(has_strides(new, tuple(strides), dense(new))) and (new[-1:] != (1,) or old[-1:] in ((), (1,))):
        yield Case(True, dense(new))
    else:
        is_split = len(new) in (4, 5) and strides[1] == 1  # it may look channels last
        for view in _with_ones(facts, new, strides, old[-1] if old else 1, is_split):
            yield view._replace(ones=min(view.ones, Ones.EXACT if case.ones is Ones.EXACT else Ones.OPEN))


def _with_ones(facts: Facts, dims: Dims, strides: list[Dim], last: Dim, is_split: bool) -> list[Case]:
    """An axis of size 1 gets the stride that would continue the next axis. A batch that may be 1 is a case."""
    ones = Ones.EXACT
    for axis in reversed(range(len(dims))):
        continuing = strides[axis + 1] * dims[axis + 1] if axis + 1 < len(dims) else last
        is_one = strides[axis] != continuing and decided(facts, eq(dims[axis], 1))
        if is_one is True:
            strides[axis] = continuing
        elif is_one is not False and axis == 0 and is_split:
            return [Case(is_one, (continuing, *strides[1:]), ones), Case(negate(is_one), tuple(strides), ones)]
        elif is_one is not False:
            ones = Ones.OPEN
    return [Case(True, tuple(strides), ones)]
