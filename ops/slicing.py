"""Slices and reversal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Literal, Protocol, cast

import attrs
import numpy as np

from ..abstract import AbstractTensor, Dim, Expr, Shape, all_of, ne, select
from ..checks import AbortRule, At, CheckAndConvert, at_least, is_int, make_error, to_ints
from ..eager import Tensor
from ..primitives.array import slicing as general
from ..primitives.array.layout import Unsqueeze
from ..primitives.array.layout_adapters import DATA, Index, integers, to_int_tuple
from ..primitives.array.slicing import ENDLESS, cut_axis
from ..primitives.core.instances import shared
from .annotations import Inferring, Integers, TensorLike
from .indexing import Picking

__all__ = ["ReverseV2", "Slice", "StridedSlice", "flip", "reverse", "slice", "strided_slice"]

_Role = Literal["range", "index", "new"]


class Slice(Picking):
    """`size` elements from `begin` on, along each axis. A size of -1 takes the rest."""

    signature = (
        DATA,
        *(
            attrs.evolve(integers(name, "a slice that lies within its input"), has_sentinels=True)
            for name in ("begin", "size")
        ),
    )

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, begin: AbstractTensor, size: AbstractTensor
    ) -> Shape:
        (count,) = check.shape(size, check.shape(begin, (x.rank,)).dims)
        if check.failed or not isinstance(count, int):
            check.cannot_check("an input has an unknown rank")
            raise AbortRule
        firsts, lengths = (check.integers(b) if b.shape.static else (None,) * count for b in (begin, size))
        shape = check.rank(x, count)
        return Shape([_length(check, At(x, axis), shape[axis], firsts[axis], lengths[axis]) for axis in range(count)])

    def body(self, x: np.ndarray, begin: np.ndarray, size: np.ndarray) -> Any:
        ends = np.where(size == -1, ENDLESS, begin.astype(np.int64) + size)
        return general.Slice()(x, begin, ends)


def _length(check: CheckAndConvert, place: At, available: Dim, first: Dim | None, length: Dim | None) -> Dim:
    what, code = f"on axis {place.position}", "index-out-of-range"
    if first is not None:
        first = check.in_range(f"`begin` {what}", first, 0, available, code=code, at=[place])
    is_open = isinstance(length, Expr) and not check.prove_or_assume(ne(length, -1))  # it is -1 at some sizes
    if length is None or ((length == -1 or is_open) and first is None):
        return check.data_size(at_most=available)
    room = available - (first or 0)
    if is_open:
        length = check.in_range(f"`size` {what}", length, -1, room, code=code, at=[place])
        return select(length >= 0, length, room)
    return room if length == -1 else check.in_range(f"`size` {what}", length, 0, room, code=code, at=[place])


def _mask() -> Any:
    return attrs.field(default=0, validator=[is_int, at_least(0)])


@attrs.frozen
class StridedSlice(Picking):
    """`x[begin:end:strides]` along the leading axes.

    Bit i of a mask changes entry i: its begin or end is left open, or it stands for `...`, for a new
    axis, or for the single index `begin[i]`.
    """

    begin_mask: int = _mask()
    end_mask: int = _mask()
    ellipsis_mask: int = _mask()
    new_axis_mask: int = _mask()
    shrink_axis_mask: int = _mask()

    signature = (DATA, integers("begin", None), integers("end", None), integers("strides", "strides other than 0"))

    def __attrs_post_init__(self) -> None:
        if self.ellipsis_mask.bit_count() > 1:
            message = f"StridedSlice needs at most one bit of `ellipsis_mask` set, but got {self.ellipsis_mask}"
            raise make_error("invalid-attribute", message)

    def _entries(self, count: int, rank: int) -> Iterator[tuple[int, _Role, int]]:
        """Each entry but `...`, with what it does and the axis of x at which it does so."""
        is_ellipsis = [bool(self.ellipsis_mask >> entry & 1) for entry in range(count)]
        is_new = [bool(self.new_axis_mask >> entry & 1) and not is_ellipsis[entry] for entry in range(count)]
        axis = 0
        for entry in range(count):
            if is_ellipsis[entry]:
                axis += max(rank - (count - 1 - sum(is_new)), 0)
            elif is_new[entry]:
                yield entry, "new", axis
            else:
                yield entry, "index" if self.shrink_axis_mask >> entry & 1 else "range", axis
                axis += 1

    def _bounds(self, entry: int, begin: Any, end: Any, *, forwards: bool) -> tuple[Any, Any]:
        first, last = (0, ENDLESS) if forwards else (ENDLESS, -ENDLESS)
        return first if self.begin_mask >> entry & 1 else begin, last if self.end_mask >> entry & 1 else end

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *bounds: AbstractTensor) -> Shape:
        check.rank(bounds[0], 1)
        check.same_shape(bounds)
        if check.failed:
            raise AbortRule
        if not all(each.shape.static for each in bounds) and not (self.new_axis_mask or self.shrink_axis_mask):
            check.cannot_check("the number of axes to slice is not a constant")
            return Shape([check.data_size(at_most=size) for size in x.shape])
        begin, end, strides = map(check.integers, bounds)
        entries = list(self._entries(len(begin), x.ndim))
        check.min_rank(x, sum(role != "new" for _, role, _ in entries))
        sizes = list(x.shape)
        for entry, role, axis in reversed(entries):  # from the back, so that the earlier axes stay where they are
            first, step = begin[entry], strides[entry]
            if role == "new":
                sizes.insert(axis, 1)
                continue
            size = sizes.pop(axis)
            check.require(step is None or ne(step, 0), "invalid-value", "strides other than 0", at=[At(bounds[2])])
            if role == "range":
                sizes.insert(axis, self._length(check, size, entry, first, end[entry], step))
            else:
                inside = size >= 1 if first is None else all_of(first < size, first >= -size)
                needs = "an index that fits axis {}, of size {}", axis, size
                if first is None:
                    check.skip(*needs, on=bounds[:1])
                check.require(inside, "index-out-of-range", *needs, got=first, at=[At(x, axis), At(bounds[0])])
        return Shape(sizes)

    def _length(self, check: CheckAndConvert, size: Dim, entry: int, begin: Any, end: Any, step: Dim | None) -> Dim:
        if step == 0:
            return check.unknown_size()
        begin, end = self._bounds(entry, begin, end, forwards=step is None or check.prove_or_assume(step >= 1))
        if begin is None or end is None or step is None:
            return check.data_size(at_most=size)
        return cut_axis(check, size, begin, end, step).length

    def body(self, x: Any, begin: np.ndarray, end: np.ndarray, strides: np.ndarray) -> Any:
        for entry, role, axis in reversed(list(self._entries(len(begin), x.ndim))):
            step = int(strides[entry])
            if role == "range":
                first, last = self._bounds(entry, int(begin[entry]), int(end[entry]), forwards=step > 0)
                x = general.Slice()(x, (first,), (last,), (axis,), (step,))
            else:
                x = Unsqueeze()(x, (axis,)) if role == "new" else Index(axis)(x, int(begin[entry]))
        return x


@attrs.frozen
class ReverseV2(Picking):
    """Reverse the order of the elements along each of the axes `axis`."""

    axis: tuple[int, ...] = attrs.field(converter=to_int_tuple)

    signature = (DATA,)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        with check.on_the_side():
            check.axes("axis", self.axis, rank=x.ndim, of=x)
        return x.shape

    def body(self, x: np.ndarray) -> Any:
        count = len(self.axis)
        return general.Slice()(x, (-1,) * count, (-ENDLESS,) * count, self.axis, (-1,) * count)


class _SliceCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, begin: Integers, size: Integers) -> Tensor: ...


slice: _SliceCall = Slice()


def strided_slice(
    input_x: TensorLike,
    begin: Integers,
    end: Integers,
    strides: Integers,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Tensor:
    """`input_x[begin:end:strides]` along the leading axes, with the masks of `StridedSlice`."""
    primitive = shared(StridedSlice, begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
    return cast(Tensor, primitive(input_x, begin, end, strides))


def reverse(x: TensorLike, axis: int | Sequence[int]) -> Tensor:
    """x with the order of its elements reversed along the given axes."""
    return shared(ReverseV2, to_ints(axis))(x)


def flip(input: TensorLike, dims: int | Sequence[int]) -> Tensor:
    """The same as `reverse`."""
    return reverse(input, dims)
