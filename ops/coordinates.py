"""Reading and writing slices by their coordinates. Unlike other indices, these do not count from the end."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from ..abstract import AbstractTensor, DType, Shape, dtypes
from ..checks import At, CheckAndConvert, refusal
from ..kernels import kernel, run_kernel
from ..primitives.base import Composite, Operand, Primitive, Takes, dtype_of
from ..primitives.creation import Full
from ..primitives.indexing import GatherND
from ..primitives.instances import shared
from ..primitives.scattering import ScatterND
from ..primitives.spans import span_of
from .narrowing import scalar

__all__ = [
    "GatherNd", "ScatterNd", "TensorScatterAdd", "TensorScatterUpdate", "gather_nd", "scatter_nd", "tensor_scatter_add",
    "tensor_scatter_update",
]  # fmt: skip

_INDICES = Operand("indices", dtypes.INDICES)
_NEEDS = "coordinates of 0 or more"


def _require_no_negatives(check: CheckAndConvert, indices: AbstractTensor) -> None:
    span = span_of(indices)
    if span is not None and span.attained and indices.rank is not None:
        holds = check.unless_empty(indices.shape, span.low >= 0)
        check.require(holds, "index-out-of-range", _NEEDS, got=span.low, at=[At(indices)])


def _without_negatives(op: Primitive, indices: np.ndarray) -> np.ndarray:
    if indices.size and indices.min() < 0:
        raise refusal("index-out-of-range", f"{op.name} needs {_NEEDS}, but got {indices.min()}")
    return indices


class GatherNd(GatherND):
    """Pick slices by the coordinates on the last axis of `indices`."""

    __slots__ = ()

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor) -> Shape:
        _require_no_negatives(check, indices)
        return super().infer_shape(check, x, indices)


@kernel(GatherNd)
def _gather(op: GatherNd, x: np.ndarray, indices: np.ndarray) -> Any:
    return run_kernel(shared(GatherND, op.batch_dims), (x, _without_negatives(op, indices)))


class ScatteringSlices(ScatterND):
    """Its indices have rank 2 or more. Where the rank of x is unknown, the other operands tell it."""

    __slots__ = ()

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, updates: AbstractTensor
    ) -> Shape:
        if x.rank is None and indices.rank and updates.rank is not None and isinstance(indices.shape[-1], int):
            rank = indices.shape[-1] + max(updates.rank - indices.rank + 1, 0)
            x = AbstractTensor(check.rank(x, rank), x.dtype)
        _require_no_negatives(check, indices)
        with check.on_the_side():
            check.min_rank(indices, 2)
        return super().infer_shape(check, x, indices, updates)


@kernel(ScatteringSlices)
def _scatter(op: ScatteringSlices, x: np.ndarray, indices: np.ndarray, updates: np.ndarray) -> Any:
    return run_kernel(ScatterND(reduction=op.reduction), (x, _without_negatives(op, indices), updates))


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


gather_nd, scatter_nd = GatherNd(), ScatterNd()
tensor_scatter_add, tensor_scatter_update = TensorScatterAdd(), TensorScatterUpdate()
