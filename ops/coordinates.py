"""Reading and writing slices by their coordinates. Unlike other indices, these do not count from the end."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import attrs

from ..abstract import AbstractTensor, DType, dtypes
from ..checks import CheckAndConvert
from ..eager import Tensor
from ..primitives.array.coordinates import GatherNd, ScatteringSlices
from ..primitives.array.creation import Full
from ..primitives.core.primitive import Composite, dtype_of
from ..primitives.core.signature import Operand, Takes
from .annotations import Inferring, TensorLike
from .narrowing import scalar

__all__ = [
    "GatherNd", "ScatterNd", "TensorScatterAdd", "TensorScatterUpdate", "gather_nd", "scatter_nd", "tensor_scatter_add",
    "tensor_scatter_update",
]  # fmt: skip

_INDICES = Operand("indices", dtypes.INDICES, bounded=True)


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
class ScatterNd(Composite):
    """Zeros of the given shape, with `updates` added at the coordinates on the last axis of `indices`."""

    signature = (_INDICES, Operand("updates"), Operand("shape", dtypes.INDICES, decides_shape=True, takes=Takes.TUPLE))

    def infer_type(self, check: CheckAndConvert, indices: Any, updates: AbstractTensor, shape: Any) -> DType:
        return updates.dtype

    def body(self, indices: Any, updates: Any, shape: Any) -> Any:
        return tensor_scatter_add(Full()(shape, scalar(0, dtype_of(updates))), indices, updates)


class _GatherCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, indices: TensorLike) -> Tensor: ...


class _ScatterCall(Inferring, Protocol):
    def __call__(self, indices: TensorLike, updates: TensorLike, shape: Sequence[int]) -> Tensor: ...


class _UpdateCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, indices: TensorLike, updates: TensorLike) -> Tensor: ...


gather_nd: _GatherCall = GatherNd()
scatter_nd: _ScatterCall = ScatterNd()
tensor_scatter_add: _UpdateCall = TensorScatterAdd()
tensor_scatter_update: _UpdateCall = TensorScatterUpdate()
