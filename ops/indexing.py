"""Picking elements by index or by mask."""

from __future__ import annotations

from typing import Any, Protocol, cast

import attrs
import numpy as np

from ..abstract import AbstractTensor, DType, Expr, Shape, dtypes
from ..checks import AbortRule, At, CheckAndConvert, at_least, is_int, to_ints
from ..eager import Tensor
from ..primitives.array import indexing as general
from ..primitives.array import layout
from ..primitives.array.layout_adapters import DATA, integer
from ..primitives.core.instances import shared
from ..primitives.core.operands import AXIS
from ..primitives.core.primitive import Adapter, Composite
from ..primitives.core.signature import Operand
from ..primitives.propagation.ranges import subset_of
from .annotations import Inferring, Integer, OfOneTensor, TensorLike

__all__ = [
    "Gather", "GatherD", "MaskedSelect", "NonZero", "gather", "gather_d", "gather_elements", "masked_select",
    "nonzero",
]  # fmt: skip

_FITTING = "indices that fit the axis"


@attrs.frozen
class Picking(Adapter):
    """The result holds some of the elements of the first operand."""

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, *rest: Any) -> Any:
        return subset_of(x, result)


@attrs.frozen
class Gather(Picking):
    """Pick slices along `axis`. A negative axis or index counts from the end, and indices are bounds-checked.

    The axis and the indices are arguments or attributes; where they are both, the argument wins. The
    attribute `indices` is laid out as `gathered_shape`, which drops the axis if it is empty. The first
    `batch_dims` axes of x and of the indices go together.
    """

    batch_dims: int = attrs.field(default=0, validator=is_int)
    axis: int | None = attrs.field(default=None, validator=attrs.validators.optional(is_int), kw_only=True)
    indices: tuple[int, ...] | None = attrs.field(
        default=None, converter=attrs.converters.optional(to_ints), kw_only=True
    )
    gathered_shape: tuple[int, ...] = attrs.field(default=(), converter=to_ints, validator=at_least(0), kw_only=True)

    signature = (
        DATA,
        Operand("indices", dtypes.INDICES, optional=True, bounded=True, needs=_FITTING),
        integer("axis", AXIS, optional=True),
    )

    def _along(self, axis: int | None) -> general.Gather:
        return general.Gather(axis or 0, self.batch_dims, self.indices, self.gathered_shape)

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor | None, axis: AbstractTensor | None
    ) -> Shape:
        if axis is None:
            if self.axis is None and self.indices is None:
                check.require(False, "arity", "`axis`, as an argument or as an attribute")
                raise AbortRule
            return self._along(self.axis).infer_shape(check, x, indices)
        if self.axis is not None:
            check.report("attribute-ignored", f"{check.subject} uses its axis input, not its `axis` attribute")
        named = check.integer(axis)
        if isinstance(named, int) or len(check.min_rank(x, 1)) == 1:
            if isinstance(named, Expr):
                check.in_range("`axis`", named, -1, 0, code="axis-out-of-range", at=[At(axis, 0, "element")])
            return self._along(named if isinstance(named, int) else 0).infer_shape(check, x, indices)
        return self._on_unknown_axis(check, x, Shape(self.gathered_shape) if indices is None else indices.shape)

    def _on_unknown_axis(self, check: CheckAndConvert, x: AbstractTensor, indices: Shape) -> Shape:
        """A size is known if it is the same for every axis."""
        batch = self.batch_dims + len(indices) * (self.batch_dims < 0)
        check.attribute(0 <= batch <= min(x.ndim - 1, len(indices)), "`batch_dims` within both ranks", got=batch)
        check.cannot_check("the axis is not a constant")
        shapes = [x.shape[:axis] + indices[batch:] + x.shape[axis + 1 :] for axis in range(batch, x.ndim)]
        return Shape([dims[0] if len(set(dims)) == 1 else check.data_size() for dims in zip(*shapes, strict=True)])

    def body(self, x: np.ndarray, indices: np.ndarray | None, axis: np.ndarray | None) -> Any:
        return self._along(self.axis if axis is None else axis.item())(x, indices)


class GatherD(Picking):
    """For each position of `index`, the element of x there, but at that index on the axis `dim`."""

    signature = (DATA, integer("dim", AXIS), Operand("index", dtypes.INDICES, bounded=True, needs=_FITTING))

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, dim: AbstractTensor, index: AbstractTensor
    ) -> Shape:
        if isinstance(axis := check.integer(dim), int):
            return general.GatherElements(axis).infer_shape(check, x, index)
        check.cannot_check("the axis is not a constant")
        return index.shape if x.rank is None else check.rank(index, x.rank)

    def body(self, x: np.ndarray, dim: np.ndarray, index: np.ndarray) -> Any:
        return general.GatherElements(dim.item())(x, index)


class MaskedSelect(Picking):
    """A vector of the elements of x where the mask holds. The two are broadcast together."""

    signature = (DATA, Operand("mask", dtypes.BOOL))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, mask: AbstractTensor) -> Shape:
        limit = None
        with check.on_the_side():
            limit = check.broadcast(x, mask).size
        return Shape([check.data_size(at_most=limit)])

    def body(self, x: np.ndarray, mask: np.ndarray) -> Any:
        expand = layout.Expand()
        return general.Compress()(expand(x, mask.shape), layout.Reshape()(expand(mask, x.shape), (-1,)))


@attrs.frozen
class NonZero(Composite):
    """The coordinates of the elements that are not zero, one row for each."""

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return dtypes.int64

    def require(self, check: CheckAndConvert, x: AbstractTensor) -> None:
        with check.on_the_side():
            check.min_rank(x, 1)

    def body(self, x: Any) -> Any:
        return layout.Transpose()(general.NonZero()(x))


class _GatherDCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, dim: Integer, index: TensorLike) -> Tensor: ...


class _MaskedSelectCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, mask: TensorLike) -> Tensor: ...


gather_d: _GatherDCall = GatherD()
gather_elements = gather_d
masked_select: _MaskedSelectCall = MaskedSelect()
nonzero: OfOneTensor = NonZero()


def gather(input_params: TensorLike, input_indices: TensorLike, axis: Integer, batch_dims: int = 0) -> Tensor:
    """The slices of `input_params` at the given indices along `axis`."""
    return cast(Tensor, shared(Gather, batch_dims)(input_params, input_indices, axis))
