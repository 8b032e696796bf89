"""Writing elements by index or by position."""

from __future__ import annotations

from math import prod
from typing import Any, ClassVar

import attrs
import numpy as np

from ..abstract import AbstractTensor, DType, Shape, dtypes
from ..checks import At, CheckAndConvert, at_least, is_int, one_of
from ..eager import Tensor
from ..primitives import scattering as general
from ..primitives.base import Adapter, Composite, Operand, dtype_of
from ..primitives.creation import Full
from ..primitives.indexing import Compress
from ..primitives.instances import shared
from ..primitives.joining import Stack
from ..primitives.layout import Reshape
from ..primitives.layout_adapters import integer, integers
from ..primitives.literals import natural_dtype
from ..primitives.logic import GreaterEqual
from ..primitives.spans import span_of
from .narrowing import SameDType, scalar

__all__ = [
    "OneHot", "ScatterNd", "TensorScatterAdd", "TensorScatterElements", "TensorScatterUpdate", "Tril", "Triu",
    "UnsortedSegmentSum", "one_hot", "scatter_nd", "tensor_scatter_add", "tensor_scatter_elements",
    "tensor_scatter_update", "tril", "triu", "unsorted_segment_sum",
]  # fmt: skip

_INDICES = Operand("indices", dtypes.INDICES)


class ScatteringSlices(general.ScatterND):
    """Its indices have rank 2 or more. Where the rank of x is unknown, the other operands tell it."""

    __slots__ = ()

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, updates: AbstractTensor
    ) -> Shape:
        if x.rank is None and indices.rank and updates.rank is not None and isinstance(indices.shape[-1], int):
            rank = indices.shape[-1] + max(updates.rank - indices.rank + 1, 0)
            x = AbstractTensor(check.rank(x, rank), x.dtype)
        with check.on_the_side():
            check.min_rank(indices, 2)
        return super().infer_shape(check, x, indices, updates)


@attrs.frozen
class TensorScatterUpdate(ScatteringSlices):
    """x, with `updates` in place of the slices at the coordinates on the last axis of `indices`."""

    reduction: str = attrs.field(default="none", init=False, repr=False)


@attrs.frozen
class TensorScatterAdd(ScatteringSlices):
    """x, with `updates` added to the slices at the coordinates on the last axis of `indices`."""

    reduction: str = attrs.field(default="add", init=False, repr=False)

    signature = (Operand("x", dtypes.NUMBERS), _INDICES, Operand("updates", dtypes.NUMBERS))


@attrs.frozen
class TensorScatterElements(general.ScatterElements):
    """x, with each of `updates` written or added at its own position, but at its index on `axis`."""

    reduction: str = attrs.field(default="none", validator=one_of("none", "add"))

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, updates: AbstractTensor
    ) -> Shape:
        if x.rank is None and indices.rank is not None:
            x = AbstractTensor(check.rank(x, indices.rank), x.dtype)
        return super().infer_shape(check, x, indices, updates)


@attrs.frozen
class ScatterNd(Composite):
    """Zeros of the given shape, with `updates` added at the coordinates on the last axis of `indices`."""

    signature = (_INDICES, Operand("updates"), integers("shape"))

    def infer_type(self, check: CheckAndConvert, indices: Any, updates: AbstractTensor, shape: Any) -> DType:
        return updates.dtype

    def body(self, indices: Any, updates: Any, shape: Any) -> Any:
        return tensor_scatter_add(Full()(shape, scalar(0, dtype_of(updates))), indices, updates)


@attrs.frozen
class UnsortedSegmentSum(Adapter):
    """Row i is the sum of the slices of x whose segment is i. A negative segment is left out."""

    signature = (Operand("x", dtypes.NUMBERS), Operand("segment_ids", dtypes.INDICES), integer("num_segments"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, ids: AbstractTensor, num: AbstractTensor) -> Shape:
        given = check.integer(num)
        count = check.data_size() if given is None else check.at_least("`num_segments`", given, 1, at=[At(num)])
        check.min_rank(x, len(check.min_rank(ids, 1)))
        for axis in range(ids.ndim):
            check.same_size(x, axis, ids, axis, f"sizes on axis {axis}")
        if (span := span_of(ids)) is not None and span.attained:
            fits = check.unless_empty(ids.shape, span.high < count)
            check.require(fits, "index-out-of-range", "segments below {}", count, got=span.high, at=[At(ids), At(num)])
        return x.shape[ids.ndim :].insert(0, count)

    def body(self, x: np.ndarray, ids: np.ndarray, num: np.ndarray) -> Any:
        row, count, reshape = x.shape[ids.ndim :], prod(ids.shape), Reshape()
        is_kept = GreaterEqual()(reshape(ids, (count,)), 0)
        indices, rows = (Compress(0)(each, is_kept) for each in (reshape(ids, (count, 1)), reshape(x, (count, *row))))
        return tensor_scatter_add(Full()((num.item(), *row), scalar(0, dtype_of(x))), indices, rows)


@attrs.frozen
class OneHot(Composite):
    """A new axis of size `depth`, with `on_value` at each index. An index outside it marks nothing."""

    axis: int = attrs.field(default=-1, validator=[is_int, at_least(-1)])

    signature = (_INDICES, integer("depth"), Operand("on_value"), Operand("off_value"))

    def infer_type(self, check: CheckAndConvert, indices: Any, depth: Any, on: AbstractTensor, off: Any) -> DType:
        return on.dtype

    def require(self, check: CheckAndConvert, indices: Any, depth: Any, *values: AbstractTensor) -> None:
        for value in values:
            check.rank(value, 0)

    def body(self, indices: Any, depth: Any, on: Any, off: Any) -> Any:
        return general.OneHot(self.axis, wraps=False)(indices, depth, Stack()(off, on))


@attrs.frozen
class Triangular(SameDType):
    diagonal: int = attrs.field(default=0, validator=is_int)

    upper: ClassVar[bool]
    signature = (Operand("x"),)

    def body(self, x: Any) -> Any:
        return general.Triangle(self.upper)(x, self.diagonal)


class Tril(Triangular):
    """Each matrix of x with zeros above its `diagonal`."""

    __slots__ = ()
    upper = False


class Triu(Triangular):
    """Each matrix of x with zeros below its `diagonal`."""

    __slots__ = ()
    upper = True


scatter_nd, unsorted_segment_sum = ScatterNd(), UnsortedSegmentSum()
tensor_scatter_add, tensor_scatter_update = TensorScatterAdd(), TensorScatterUpdate()


def tensor_scatter_elements(input_x: Any, indices: Any, updates: Any, axis: int = 0, reduction: str = "none") -> Any:
    """`input_x`, with each of `updates` written or added at its own position, but at its index on `axis`."""
    return shared(TensorScatterElements, axis, reduction)(input_x, indices, updates)


def one_hot(indices: Any, depth: Any, on_value: Any = 1, off_value: Any = 0, axis: int = -1) -> Any:
    """A new axis of size `depth`, with `on_value` at each index and `off_value` elsewhere."""
    on, off = on_value, off_value
    dtype = next((each.dtype for each in (on, off) if hasattr(each, "dtype")), natural_dtype((on, off)))
    values = (each if hasattr(each, "dtype") else Tensor(each, dtype) for each in (on, off))
    return shared(OneHot, axis)(indices, depth, *values)


def tril(input: Any, diagonal: int = 0) -> Any:
    """Each matrix with zeros above its `diagonal`."""
    return shared(Tril, diagonal)(input)


def triu(input: Any, diagonal: int = 0) -> Any:
    """Each matrix with zeros below its `diagonal`."""
    return shared(Triu, diagonal)(input)
