"""An abstract value as a table of its known numbers, so that two can be joined number by number."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ..abstract import (
    UNKNOWN,
    Abstract,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Dim,
    DType,
    Expr,
    dtypes,
    unknown_dtype,
)

# ("rank", r, 0), ("size", r, axis), ("element", count, i), ("length", 0, 0) or ("present", 0, 0).
# The rank is part of the key, so values of different ranks share no sizes.
Slot = tuple[str, int, int]
LENGTH: Slot = ("length", 0, 0)
_PRESENT: Slot = ("present", 0, 0)


def dtype_in(value: Abstract | None) -> DType:
    content = value.content if isinstance(value, AbstractOptional) else value
    return content.dtype if isinstance(content, AbstractTensor | AbstractSequence) else unknown_dtype


def slots_of(value: Abstract | None) -> dict[Slot, Dim]:
    if isinstance(value, AbstractOptional):
        return slots_of(value.content) | ({} if value.present is None else {_PRESENT: int(value.present)})
    if isinstance(value, AbstractSequence):
        return _shape_slots(value.shared) | {LENGTH: value.length}
    if not isinstance(value, AbstractTensor) or value.rank is None:
        return {}
    items = value.elements or ()
    known = {("element", len(items), i): item for i, item in enumerate(items) if isinstance(item, int | Expr)}
    return _shape_slots(value.shape.dims) | known


def _shape_slots(dims: tuple[Dim | None, ...] | None) -> dict[Slot, Dim]:
    if dims is None:
        return {}
    return {("rank", len(dims), 0): 0} | {("size", len(dims), i): dim for i, dim in enumerate(dims) if dim is not None}


def paired_slots(a: Abstract | None, b: Abstract | None) -> dict[Slot, tuple[Dim, Dim]]:
    """The slots that both have. An empty sequence agrees with any other about its items."""
    left, right = slots_of(a), slots_of(b)
    if left.get(LENGTH) == 0:
        left = right | left if len(left) == 1 else left
    if right.get(LENGTH) == 0:
        right = left | right if len(right) == 1 else right
    return {slot: (dim, right[slot]) for slot, dim in left.items() if slot in right}


def is_mergeable(slot: Slot, like: Abstract | None) -> bool:
    """Whether arithmetic on the slot's values means anything."""
    return slot[0] in ("size", "length") or (slot[0] == "element" and dtype_in(like) is not dtypes.bool_)


def from_slots(like: Abstract | None, slots: Mapping[Slot, Dim], unknown: Callable[[], Dim]) -> Abstract:
    """A value of the kind and dtype of `like`. `unknown` gives each size that `slots` lacks."""
    if isinstance(like, AbstractOptional):
        present = slots.get(_PRESENT)
        return AbstractOptional(from_slots(like.content, slots, unknown), bool(present) if present in (0, 1) else None)

    def size(slot: Slot) -> Dim | None:
        found = slots.get(slot)
        return max(found, 0) if isinstance(found, int) else found

    rank = next((rank for kind, rank, _ in slots if kind == "rank"), None)
    dims = None if rank is None else tuple(size(("size", rank, axis)) for axis in range(rank))
    if isinstance(like, AbstractSequence):
        length = size(LENGTH)
        return AbstractSequence(like.dtype, unknown() if length is None else length, common=dims)
    if not isinstance(like, AbstractTensor):
        return UNKNOWN
    tensor = AbstractTensor(dims and [unknown() if dim is None else dim for dim in dims], like.dtype)
    count = next((count for kind, count, _ in slots if kind == "element"), None)
    if count is None or tensor.shape.static is None:
        return tensor
    return tensor.holding(slots.get(("element", count, index)) for index in range(count))
