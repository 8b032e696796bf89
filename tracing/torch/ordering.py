"""The order in memory that PyTorch gives the axes of a new tensor, after those of its operands."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from ...abstract import Cond, all_of, any_of, eq, exact_quotient, ne, negate
from ...checks import Facts
from .memory import (
    CONTIGUOUS,
    UNKNOWN,
    Case,
    Dims,
    Laid,
    Memory,
    Ones,
    decided,
    dense,
    filled,
    has_strides,
    open_choice,
    remembered,
    settled,
)

Strided = tuple[Dims, Dims]  # sizes and strides


def channels_last(rank: int) -> tuple[int, ...]:
    return (0, *range(2, rank), 1)


@remembered
def elementwise(facts: Facts, dims: Dims, operands: tuple[Laid, ...]) -> Memory:
    """Dense. Of two axes, the first operand that is broadcast along neither says which is the outer."""
    if sum(dim != 1 for dim in dims) < 2 and len(dims) < 4:
        return CONTIGUOUS
    # An operand with one long axis says nothing, nor does one that lends only its dtype.
    operands = tuple(x for x in operands if len(x.dims) <= len(dims) and len(x.dims) > 1)
    results = []
    for cases in itertools.product(*(x.cases for x in operands)):
        when = all_of(*(case.when for case in cases))
        if len(cases) > 1 and decided(filled(facts, dims), when) is False:
            continue
        padded = [_padded(len(dims), x.dims, case.strides) for x, case in zip(operands, cases, strict=True)]
        known = filled(facts, dims, when)
        order = _order(known, dims, padded)
        if order is None:  # the case may be that of a size of 1, whose axis then has no place in the order
            order = _order(known, tuple(1 if known.proves(eq(dim, 1)) else dim for dim in dims), padded)
        if order is None:
            results.append(Case(when, None))
        else:
            given = [(x.dims, case) for x, case in zip(operands, cases, strict=True)]
            results.append(_dense_case(known, dims, order, given)._replace(when=when))
    return settled(dims, results)


def _padded(rank: int, sizes: Dims, strides: Dims | None) -> tuple[Dims, Dims | None]:
    missing = rank - len(sizes)
    return (1,) * missing + sizes, None if strides is None else (0,) * missing + strides


def _order(facts: Facts, dims: Dims, operands: Sequence[tuple[Dims, Dims | None]]) -> list[int] | None:
    """That of the axes whose size is not 1, from the outermost. None if it is not known."""
    axes = [axis for axis, dim in enumerate(dims) if dim != 1]
    keeps: dict[tuple[int, int], bool] = {}  # whether the first of two axes stays the outer
    for pair in itertools.combinations(axes, 2):
        answers = set()
        for sizes, strides in operands:
            if any(sizes[axis] == 1 or (strides is not None and strides[axis] == 0) for axis in pair):
                continue
            answers.add(None if strides is None else _is_outer(facts, (sizes, strides), *pair))
            if all(sizes[axis] == dims[axis] or facts.proves(eq(sizes[axis], dims[axis])) for axis in pair):
                break
        if None in answers or len(answers) > 1:
            return None
        if answers:
            keeps[pair] = True in answers
    if all(keeps.values()):
        return axes
    inside = {axis: sum(pair[not stays] == axis for pair, stays in keeps.items()) for axis in axes}
    if sorted(inside.values()) == list(range(len(axes))):
        return sorted(axes, key=inside.__getitem__, reverse=True)
    # Leading axes that no operand moves stay in front. Beyond that, the outcome is an accident of PyTorch's sort.
    first = axes[0]
    if all(stays for pair, stays in keeps.items() if first in pair):
        rest = _order(facts, (1,) * (first + 1) + dims[first + 1 :], operands)
        return None if rest is None else [first, *rest]
    return None


def _is_outer(facts: Facts, x: Strided, first: int, second: int) -> bool | None:
    """Whether the first axis has the greater stride, when both are longer than 1."""
    sizes, strides = x
    a, b = strides[first], strides[second]
    if a == b:
        return None
    if isinstance(a, int) and isinstance(b, int):
        return a > b
    for is_outer, outer, inner in ((True, a, b), (False, b, a)):
        if exact_quotient(outer, inner) is not None:
            return is_outer
    facts = facts.given(all_of(sizes[first] >= 2, sizes[second] >= 2))
    return True if facts.proves(a > b) else False if facts.proves(a < b) else None


def _dense_case(facts: Facts, dims: Dims, order: list[int], operands: Sequence[tuple[Dims, Case]]) -> Case:
    """Where PyTorch puts an axis of size 1 depends on the kernel. That matters only if it may be channels last."""
    if order == sorted(order) and not any(may_be_channels_last(facts, sizes, case.strides) for sizes, case in operands):
        return Case(True, dense(dims))
    sizes, first = operands[0]
    last = channels_last(len(dims))
    is_last = sizes == dims and len(dims) in (4, 5) and order == [axis for axis in last if axis in order]
    if is_last and facts.proves(any_of(_bounds_on_channels_last(sizes, first)[0], _has_one_order(sizes))):
        return Case(True, dense(dims, last), Ones.IN_ORDER)
    return Case(True, dense(dims, (*(axis for axis in range(len(dims)) if axis not in order), *order)), Ones.OPEN)


def may_be_channels_last(facts: Facts, sizes: Dims, strides: Dims | None) -> bool:
    if len(sizes) not in (4, 5):
        return False
    return strides is None or decided(facts, _looks_channels_last(sizes, strides)) is not False


def _looks_channels_last(sizes: Dims, strides: Dims) -> Cond:
    """Each axis, from the channels outwards, steps over the one before it. There may be gaps."""
    order = channels_last(len(sizes))
    steps = (strides[outer] >= strides[inner] * sizes[inner] for outer, inner in itertools.pairwise(order))
    return all_of(ne(strides[1], 0), *steps, any_of(ne(strides[2], strides[1]), ne(sizes[2], 1)))


def _has_one_order(sizes: Dims) -> Cond:
    """Whether channels last is the same as contiguous."""
    return any_of(eq(sizes[1], 1), all_of(*(eq(size, 1) for size in sizes[2:])))


@remembered
def suggested(facts: Facts, dims: Dims, operands: tuple[Laid, ...]) -> Memory:
    """Channels last if one of the operands looks so, and otherwise contiguous."""
    if any(len(x.dims) > max(len(dims), 3) for x in operands):  # a convolution with no batch adds one for the while
        return UNKNOWN
    if len(dims) not in (4, 5):  # one along a single axis adds one too, after it has made its input contiguous
        return CONTIGUOUS if all(x.memory is CONTIGUOUS or len(x.dims) < 3 for x in operands[1:]) else UNKNOWN
    surely: list[Cond] = []
    maybe: list[Cond] = []
    for x in operands:
        for case in x.memory if len(x.dims) == len(dims) else ():
            known = filled(facts, x.dims, case.when)
            lower, upper = _bounds_on_channels_last(x.dims, case)
            surely.append(all_of(case.when, decided(known, lower)))
            maybe.append(all_of(case.when, decided(known, upper)))
    facts = filled(facts, (*dims, *operands[0].dims))
    is_last, may_be_last = decided(facts, any_of(*surely)), decided(facts, any_of(*maybe))
    last = dense(dims, channels_last(len(dims)))
    is_open = decided(facts, all_of(may_be_last, negate(is_last)))
    if is_open is not False and facts.given(is_open).proves(_has_one_order(dims)):
        return settled(dims, [Case(may_be_last, last, Ones.IN_ORDER), Case(negate(may_be_last), dense(dims))])
    is_last = any_of(is_last, all_of(is_open, open_choice()))
    return settled(dims, [Case(is_last, last), Case(negate(is_last), dense(dims))])


def _bounds_on_channels_last(sizes: Dims, case: Case) -> tuple[Cond, Cond]:
    """Where it surely looks channels last, and where it may."""
    if (strides := case.strides) is None:
        return False, True
    looks = _looks_channels_last(sizes, strides)
    if case.ones is Ones.EXACT:
        return looks, looks
    pairs = itertools.combinations(channels_last(len(sizes)), 2)
    may = (any_of(eq(sizes[outer], 1), eq(sizes[inner], 1), strides[outer] > strides[inner]) for outer, inner in pairs)
    if case.ones is Ones.IN_ORDER:
        return all_of(looks, negate(_has_one_order(sizes))), all_of(*may)
    return all_of(looks, *(ne(size, 1) for size in sizes)), all_of(*may)


@remembered
def made_dense(facts: Facts, x: Laid, order: tuple[int, ...]) -> Memory:
    """What is already dense in this order keeps the strides on its axes of size 1, and so its look."""
    kept, wanted = [], dense(x.dims, order)
    for case in x.cases:
        known = filled(facts, x.dims, case.when)
        if case.strides is not None and any(
            may_be_channels_last(known, x.dims, each) for each in (case.strides, wanted)
        ):
            stays = decided(known, has_strides(x.dims, case.strides, wanted))
            kept.append(case._replace(when=all_of(case.when, stays)))
    return settled(x.dims, [*kept, Case(negate(any_of(*(case.when for case in kept))), wanted)])


def converted(facts: Facts, x: Laid, to_last: bool) -> Memory:
    """`x` where it already looks as it should, and otherwise a copy that is channels last, or contiguous."""
    wanted = dense(x.dims, channels_last(len(x.dims)) if to_last else None)
    cases = []
    for case in x.cases:
        known = filled(facts, x.dims, case.when)
        surely, maybe = (decided(known, each) for each in _bounds_on_channels_last(x.dims, case))
        kept, copied = (surely, negate(maybe)) if to_last else (negate(maybe), surely)
        is_open = decided(known, all_of(maybe, negate(surely)))
        is_same = case.strides is not None and known.given(is_open).proves(has_strides(x.dims, case.strides, wanted))
        cases.append(case._replace(when=all_of(case.when, kept)))
        cases.append(Case(all_of(case.when, copied), wanted))
        cases.append(Case(all_of(case.when, is_open), wanted if is_same else None, Ones.OPEN))
    return settled(x.dims, cases)
