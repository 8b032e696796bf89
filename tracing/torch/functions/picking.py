"""New tensors of the elements that indices or a mask pick."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from typing import Any

import attrs

from .... import ops
from ....abstract import AbstractTensor, DType, dtypes
from ....checks import At, CheckAndConvert
from ....eager.rearranging import axis_in
from ....ops.narrowing import SameDType, of_dtype, of_rank
from ....primitives.array.indexing import Gather, GatherElements, NonZero
from ....primitives.array.layout import Expand, Identity
from ....primitives.core.instances import shared
from ....primitives.core.signature import Operand
from ....primitives.propagation.ranges import require_span, span_of
from ...tensor import TracedTensor
from .. import strides
from ..strides import Layout
from ..table import stands_for

_contiguous = partial(stands_for, layout=Layout.CONTIGUOUS)
LONG = (dtypes.int64,)


@attrs.frozen
class _FromTheFront(SameDType):
    """Its indices, which must fit an axis of x, and do not count from the end as those of `x[i]` do."""

    subject: str
    axis: int

    signature = (Operand("index", dtypes.INDICES), Operand("x", shape_only=True))

    @property
    def name(self) -> str:
        return self.subject

    def require(self, check: CheckAndConvert, index: AbstractTensor, x: AbstractTensor) -> None:
        size, at = x.shape[self.axis], [At(x, self.axis), At(index, None, "element")]
        needs = "indices of 0 or more that fit axis {}, of size {}", self.axis, size
        require_span(check, index, span_of(index), (0, size - 1), needs, at)

    def body(self, index: Any, x: Any) -> Any:
        return Identity()(index)


def along(
    subject: str, x: TracedTensor, axis: int, index: TracedTensor, allowed: Collection[DType] = dtypes.INDICES
) -> Any:
    """`index`, once it is required to pick from this axis of `x`."""
    of_dtype(subject, index, allowed)
    recorder = x.type.recorder
    errors = recorder.error_count
    required: Any = shared(_FromTheFront, subject, axis)(index, x)
    return ops.zeros_like(required) if recorder.error_count > errors else required  # so that it is reported once


def at_least_1d(x: Any) -> Any:
    return x if x.ndim else x.reshape(1)


def has_no_elements(x: TracedTensor) -> bool:
    """PyTorch asks nothing of an index that is empty."""
    return 0 in (strides.dims_of(x) or ())


@_contiguous("gather")
def gather(input: TracedTensor, dim: int, index: TracedTensor, *, sparse_grad: bool = False) -> Any:
    x = at_least_1d(input)
    axis = axis_in(dim, x.ndim)
    if has_no_elements(index):
        return input.new_zeros(index.shape)
    picked = shared(GatherElements, axis)(x, along("gather", x, axis, at_least_1d(index)))
    return picked if index.ndim else picked.reshape(())


@_contiguous("take")
def take(input: TracedTensor, index: TracedTensor) -> Any:
    return shared(Gather, 0)(input.reshape(input.size), of_dtype("take", index, LONG))


@_contiguous("take_along_dim")
def take_along_dim(input: TracedTensor, indices: TracedTensor, dim: int | None = None) -> Any:
    """The two are broadcast on the other axes, and an index wraps around."""
    of_dtype("take_along_dim", indices, LONG)
    if dim is None:
        return gather(input.reshape(input.size), 0, indices.reshape(indices.size))
    of_rank("take_along_dim", indices, input.ndim)
    axis = axis_in(dim, input.ndim)
    x, index = (
        shared(Expand)(each, (*other.shape[:axis], 1, *other.shape[axis + 1 :]))
        for each, other in ((input, indices), (indices, input))
    )
    return shared(GatherElements, axis)(x, index if has_no_elements(index) else index % x.shape[axis])


@_contiguous("index_select")
def index_select(input: TracedTensor, dim: int, index: TracedTensor) -> Any:
    x = at_least_1d(input)
    axis = axis_in(dim, x.ndim)
    picked = shared(Gather, axis)(x, along("index_select", x, axis, at_least_1d(of_rank("index_select", index, 0, 1))))
    return picked if input.ndim else picked.reshape(())


@_contiguous("masked_select")
def masked_select(input: Any, mask: TracedTensor) -> Any:
    return ops.masked_select(input, of_dtype("masked_select", mask, dtypes.BOOL))


@stands_for("nonzero", "argwhere", layout=Layout.NOTED)
def nonzero(input: TracedTensor, *, as_tuple: bool = False) -> Any:
    """The coordinates along each axis lie together in memory."""
    if not as_tuple:
        return strides.in_order(shared(NonZero)(input).transpose(), (1, 0))
    x = at_least_1d(input)
    rows = shared(NonZero)(x)
    return tuple(strides.contiguous(rows[axis]) for axis in range(x.ndim))
