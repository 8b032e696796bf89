"""What is known of a value as a table of numbers, and the join of two such tables. `lattice` applies it to values."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import TypeAlias

from .symbolic.dims import Dim

# ("rank", r, 0), ("size", r, axis), ("element", count, i), ("length", 0, 0), ("present", 0, 0), or a bound on
# the elements: ("low", 0, 0) or ("high", 0, 0).
# The rank is part of the key, so values of different ranks share no sizes.
Slot: TypeAlias = tuple[str, int, int]
Slots: TypeAlias = Mapping[Slot, Dim]
# Sizes with None for each unknown one, or None for an unknown rank.
PartialDims: TypeAlias = "tuple[Dim | None, ...] | None"
# Gives a number that covers two, or None.
Merge: TypeAlias = Callable[[Dim, Dim], "Dim | None"]


def if_equal(a: Dim, b: Dim) -> Dim | None:
    return a if a == b else None


def join_slots(a: Slots, b: Slots, merge: Merge = if_equal) -> Slots:
    """The slots that both have, and for which `merge` finds a number."""
    merged = {slot: merge(number, b[slot]) for slot, number in a.items() if slot in b}
    return {slot: number for slot, number in merged.items() if number is not None}


def shape_slots(dims: PartialDims) -> dict[Slot, Dim]:
    if dims is None:
        return {}
    return {("rank", len(dims), 0): 0} | {("size", len(dims), i): dim for i, dim in enumerate(dims) if dim is not None}


def size_in(slots: Slots, slot: Slot) -> Dim | None:
    """A size can be negative only where an earlier node has failed, so 0 will do for that."""
    found = slots.get(slot)
    return max(found, 0) if isinstance(found, int) else found


def dims_of(slots: Slots) -> PartialDims:
    rank = next((rank for kind, rank, _ in slots if kind == "rank"), None)
    return None if rank is None else tuple(size_in(slots, ("size", rank, axis)) for axis in range(rank))


def join_dims(shapes: Iterable[PartialDims]) -> PartialDims:
    """What one or more shapes agree on."""
    tables: Iterable[Slots] = map(shape_slots, dict.fromkeys(shapes))
    return dims_of(reduce(join_slots, tables))
