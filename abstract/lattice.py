"""The join of two abstract values: what is true of both. It goes number by number, through their slots."""

from __future__ import annotations

from collections.abc import Callable

from .dtypes import DType, bool_, unknown_dtype
from .elements import Span
from .slots import Merge, Slot, Slots, dims_of, if_equal, join_slots, shape_slots, size_in
from .symbolic.dims import Dim, Expr
from .symbolic.piecewise import maximum, minimum
from .values import UNKNOWN, Abstract, AbstractOptional, AbstractSequence, AbstractTensor

_LENGTH: Slot = ("length", 0, 0)
_PRESENT: Slot = ("present", 0, 0)
LOW: Slot = ("low", 0, 0)
HIGH: Slot = ("high", 0, 0)


def join(a: Abstract, b: Abstract, unknown: Callable[[], Dim], merge: Merge = if_equal) -> Abstract:
    """A value that covers both, which should have one dtype.

    `merge` gives a number that covers one of each. Where it has none for a size, `unknown` gives that.
    """
    if a == b:
        return a
    if isinstance(a, AbstractOptional) != isinstance(b, AbstractOptional):
        a, b = (each if isinstance(each, AbstractOptional) else AbstractOptional(each, True) for each in (a, b))
    if type(a) is not type(b) or UNKNOWN in (a, b):
        return UNKNOWN
    left, right = aligned_slots(a, b)
    bounds = {slot: wider(slot, left[slot], right[slot]) for slot in (LOW, HIGH) if slot in left and slot in right}
    others = {slot: number for slot, number in left.items() if slot not in bounds}
    return from_slots(a, {**join_slots(others, right, merge), **bounds}, unknown)


def wider(bound: Slot, a: Dim, b: Dim) -> Dim:
    return minimum(a, b) if bound == LOW else maximum(a, b)


def dtype_in(value: Abstract | None) -> DType:
    content = value.content if isinstance(value, AbstractOptional) else value
    return content.dtype if isinstance(content, AbstractTensor | AbstractSequence) else unknown_dtype


def slots_of(value: Abstract | None) -> dict[Slot, Dim]:
    if isinstance(value, AbstractOptional):
        return slots_of(value.content) | ({} if value.present is None else {_PRESENT: int(value.present)})
    if isinstance(value, AbstractSequence):
        return shape_slots(value.shared) | {_LENGTH: value.length}
    if not isinstance(value, AbstractTensor) or value.rank is None:
        return {}
    items = value.elements or ()
    known = {("element", len(items), i): item for i, item in enumerate(items) if isinstance(item, int | Expr)}
    return shape_slots(value.shape.dims) | known | _bounds_of(value)


def _bounds_of(x: AbstractTensor) -> dict[Slot, Dim]:
    if x.spans is not None:
        return {LOW: minimum(*(span.low for span in x.spans)), HIGH: maximum(*(span.high for span in x.spans))}
    items = [item for item in x.elements or () if isinstance(item, int | Expr)]
    if not x.dtype.is_integer or not items or len(items) < len(x.elements or ()):
        return {}
    # Those of several sizes, as in a shape, would be long and of no use.
    is_short = len(items) == 1 or all(isinstance(item, int) for item in items)
    return {LOW: minimum(*items), HIGH: maximum(*items)} if is_short else {}


def aligned_slots(a: Abstract | None, b: Abstract | None) -> tuple[Slots, Slots]:
    """The slots of each. An empty sequence agrees with any other about its items."""
    left, right = slots_of(a), slots_of(b)
    if left == {_LENGTH: 0}:
        left = right | left
    if right == {_LENGTH: 0}:
        right = left | right
    return left, right


def is_mergeable(slot: Slot, like: Abstract | None) -> bool:
    """Whether arithmetic on the slot's values means anything."""
    return slot[0] in ("size", "length") or (slot[0] == "element" and dtype_in(like) is not bool_)


def from_slots(like: Abstract | None, slots: Slots, unknown: Callable[[], Dim]) -> Abstract:
    """A value of the kind and dtype of `like`. `unknown` gives each size that `slots` lacks."""
    if isinstance(like, AbstractOptional):
        present = slots.get(_PRESENT)
        return AbstractOptional(from_slots(like.content, slots, unknown), bool(present) if present in (0, 1) else None)
    dims = dims_of(slots)
    if isinstance(like, AbstractSequence):
        length = size_in(slots, _LENGTH)
        return AbstractSequence(like.dtype, unknown() if length is None else length, common=dims)
    if not isinstance(like, AbstractTensor):
        return UNKNOWN
    tensor = AbstractTensor(dims and [unknown() if dim is None else dim for dim in dims], like.dtype)
    count = next((count for kind, count, _ in slots if kind == "element"), None)
    if count is None or tensor.shape.static is None:
        return tensor.within(Span(slots[LOW], slots[HIGH])) if LOW in slots and HIGH in slots else tensor
    return tensor.holding(slots.get(("element", count, index)) for index in range(count))
