"""Which results are views of their first operand. Only the estimate needs this; a run looks at the arrays."""

from __future__ import annotations

import enum

from ...abstract import AbstractTensor
from ...primitives import Primitive
from ...primitives.array import joining, layout, slicing
from ...primitives.math import casting


class Layout(enum.Enum):
    NEW = enum.auto()
    CONTIGUOUS_VIEW = enum.auto()
    STRIDED_VIEW = enum.auto()


def layout_of(primitive: Primitive, x: AbstractTensor, result: AbstractTensor, is_contiguous: bool) -> Layout:
    if x.rank is None or result.rank is None:
        return Layout.NEW
    match primitive:
        case layout.Identity():
            keeps_order = True
        case casting.Convert() | casting.ConvertLike() if x.dtype is result.dtype:
            keeps_order = True
        case layout.Reshaping() if is_contiguous or _long_axes(x) == _long_axes(result):
            keeps_order = True
        case layout.Transpose():
            moved = [axis % x.rank for axis in primitive.perm or reversed(range(x.rank)) if x.shape[axis] != 1]
            keeps_order = moved == sorted(moved)
        case layout.Expand():
            keeps_order = x.shape.size == result.shape.size
        case slicing.Slice() | joining.Split():
            # Only a cut along the first axis that is longer than 1 leaves one block of memory.
            first = next((axis for axis, dim in enumerate(result.shape) if dim != 1), result.rank)
            keeps_order = x.shape[first + 1 :] == result.shape[first + 1 :]
        case _:
            return Layout.NEW
    return Layout.CONTIGUOUS_VIEW if keeps_order and is_contiguous else Layout.STRIDED_VIEW


def _long_axes(x: AbstractTensor) -> list[object]:
    return [dim for dim in x.shape if dim != 1]
