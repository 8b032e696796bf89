"""Writing elements by index or by position."""

from __future__ import annotations

from math import prod
from typing import Any, ClassVar, Protocol

import attrs
import numpy as np

from ..abstract import AbstractTensor, DType, Shape, dtypes
from ..checks import At, CheckAndConvert, at_least, is_int, one_of
from ..checks.validators import is_size
from ..eager import Tensor
from ..primitives.array import scattering as general
from ..primitives.array.creation import Full
from ..primitives.array.indexing import Compress
from ..primitives.array.joining import Stack
from ..primitives.array.layout import Reshape
from ..primitives.array.layout_adapters import integer
from ..primitives.core.instances import shared
from ..primitives.core.literals import natural_dtype
from ..primitives.core.primitive import Adapter, Composite, dtype_of
from ..primitives.core.signature import Operand
from ..primitives.math.logic import GreaterEqual
from ..primitives.propagation.ranges import require_span, span_of
from .annotations import Inferring, Integer, TensorLike, Value
from .coordinates import tensor_scatter_add
from .narrowing import SameDType, lowered, scalar

__all__ = [
    "OneHot", "TensorScatterElements", "Tril", "Triu", "UnsortedSegmentSum", "one_hot", "tensor_scatter_elements",
    "tril", "triu", "unsorted_segment_sum",
]  # fmt: skip

_INDICES = Operand("indices", dtypes.INDICES)
_ONE_HOT_VALUES = (dtypes.FLOATS - {dtypes.float64}) | dtypes.INDICES


@attrs.frozen
class TensorScatterElements(general.ScatterElements):
    """x, with each of `updates` written or added at its own position, but at its index on `axis`."""

    reduction: str = attrs.field(default="none", converter=lowered, validator=one_of("none", "add"))

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, updates: AbstractTensor
    ) -> Shape:
        rank = updates.rank if indices.rank is None else indices.rank
        if x.rank is None and rank is not None:
            x = AbstractTensor(check.rank(x, rank), x.dtype)
        return super().infer_shape(check, x, indices, updates)


@attrs.frozen
class UnsortedSegmentSum(Adapter):
    """Row i is the sum of the slices of x whose segment is i. A negative segment is left out."""

    signature = (
        Operand("x", dtypes.NUMBERS),
        Operand("segment_ids", dtypes.INDICES, bounded=True),
        integer("num_segments", "at least one segment"),
    )

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, ids: AbstractTensor, num: AbstractTensor) -> Shape:
        given = check.integer(num)
        count = check.data_size() if given is None else check.at_least("`num_segments`", given, 1, at=[At(num)])
        check.min_rank(x, len(check.min_rank(ids, 1)))
        for axis in range(ids.ndim):
            check.same_size(x, axis, ids, axis, f"sizes on axis {axis}")
        require_span(check, ids, span_of(ids), (None, count - 1), ("segments below {}", count), [At(ids), At(num)])
        return x.shape[ids.ndim :].insert(0, count)

    def body(self, x: np.ndarray, ids: np.ndarray, num: np.ndarray) -> Any:
        row, count, reshape = x.shape[ids.ndim :], prod(ids.shape), Reshape()
        is_kept = GreaterEqual()(reshape(ids, (count,)), 0)
        indices, rows = (Compress(0)(each, is_kept) for each in (reshape(ids, (count, 1)), reshape(x, (count, *row))))
        return tensor_scatter_add(Full()((num.item(), *row), scalar(0, dtype_of(x))), indices, rows)


@attrs.frozen
class _AnyOneHot(Composite):
    """OneHot, for values of any dtype."""

    axis: int = attrs.field(default=-1, validator=[is_int, at_least(-1)])

    signature = (_INDICES, integer("depth", "a `depth` of at least 1"), Operand("on_value"), Operand("off_value"))

    @property
    def name(self) -> str:
        return "OneHot"

    def infer_type(self, check: CheckAndConvert, indices: Any, depth: Any, on: AbstractTensor, off: Any) -> DType:
        return on.dtype

    def require(self, check: CheckAndConvert, indices: Any, depth: Any, *values: AbstractTensor) -> None:
        for value in values:
            check.rank(value, 0)

    def body(self, indices: Any, depth: Any, on: Any, off: Any) -> Any:
        return general.OneHot(self.axis, wraps=False)(indices, depth, Stack()(off, on))


class OneHot(_AnyOneHot):
    """A new axis of size `depth`, with `on_value` at each index. An index outside it marks nothing."""

    signature = (
        _INDICES,
        integer("depth", "a `depth` of at least 1"),
        Operand("on_value", _ONE_HOT_VALUES),
        Operand("off_value"),
    )


@attrs.frozen
class Triangular(SameDType):
    diagonal: int = attrs.field(default=0, validator=is_size)

    upper: ClassVar[bool]
    signature = (Operand("x"),)

    def body(self, x: Any) -> Any:
        return general.Triangle(self.upper)(x, self.diagonal)


class Tril(Triangular):
    """Each matrix of x with zeros above its `diagonal`."""

    upper = False


class Triu(Triangular):
    """Each matrix of x with zeros below its `diagonal`."""

    upper = True


class _SegmentSumCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, segment_ids: TensorLike, num_segments: Integer) -> Tensor: ...


unsorted_segment_sum: _SegmentSumCall = UnsortedSegmentSum()


def tensor_scatter_elements(
    input_x: TensorLike, indices: TensorLike, updates: TensorLike, axis: int = 0, reduction: str = "none"
) -> Tensor:
    """`input_x`, with each of `updates` written or added at its own position, but at its index on `axis`."""
    return shared(TensorScatterElements, axis, reduction)(input_x, indices, updates)


def one_hot(indices: TensorLike, depth: Integer, on_value: Value = 1, off_value: Value = 0, axis: int = -1) -> Tensor:
    """A new axis of size `depth`, with `on_value` at each index and `off_value` elsewhere."""
    on, off = on_value, off_value
    dtype = next((each.dtype for each in (on, off) if hasattr(each, "dtype")), natural_dtype((on, off)))
    values = (each if hasattr(each, "dtype") else Tensor(each, dtype) for each in (on, off))
    return shared(_AnyOneHot, axis)(indices, depth, *values)


def tril(input: TensorLike, diagonal: int = 0) -> Tensor:
    """Each matrix with zeros above its `diagonal`."""
    return shared(Tril, diagonal)(input)


def triu(input: TensorLike, diagonal: int = 0) -> Tensor:
    """Each matrix with zeros below its `diagonal`."""
    return shared(Triu, diagonal)(input)
