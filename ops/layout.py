"""Changing and reading shapes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

import attrs

from ..abstract import Abstract, AbstractScalar, AbstractTensor, AbstractTuple, dtypes
from ..checks import CheckAndConvert
from ..eager import Tensor, TensorMethods
from ..primitives.array import layout as general
from ..primitives.array.layout import Flatten, Identity, Reshape
from ..primitives.array.layout_adapters import DATA, BroadcastTo, Squeeze, Tile, Transpose, integer
from ..primitives.core.operands import AXIS
from ..primitives.core.primitive import Primitive
from ..primitives.core.signature import Operand, bind
from .annotations import Inferring, Integer, Integers, TensorLike, with_shape
from .narrowing import as_tensor

__all__ = [
    "BroadcastTo", "ExpandDims", "Flatten", "Identity", "Rank", "Reshape", "Shape", "Size", "Squeeze", "TensorShape",
    "Tile", "Transpose", "broadcast_to", "expand_dims", "flatten", "permute", "rank", "reshape", "shape", "size",
    "squeeze", "swapaxes", "tile", "transpose", "unsqueeze",
]  # fmt: skip


class ExpandDims(general.Unsqueeze):
    """Insert an axis of size 1 at `axis`, which counts in the result."""

    signature = (DATA, integer("axis", AXIS))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, axes: AbstractTensor) -> Any:
        check.single(axes)
        return super().infer_shape(check, x, axes)


class TensorShape(general.ShapeOf):
    """The shape of x, as an int64 vector."""


@attrs.frozen
class Measuring(Primitive):
    """Reads a Python value off a tensor's shape. It runs no kernel, and adds no node to a trace."""

    signature = (Operand("x", shape_only=True),)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        (x,) = bind(self.name, self.signature, args, keywords)
        return self.measure(as_tensor(self.name, x))

    def measure(self, x: TensorMethods) -> Any:
        raise NotImplementedError


class Shape(Measuring):
    """The shape of x, as a tuple."""

    def measure(self, x: TensorMethods) -> Any:
        return tuple(x.shape)

    def infer_result(self, check: CheckAndConvert, x: AbstractTensor) -> Abstract:
        if x.rank is None:
            return TensorShape().infer_result(check, x)  # a tuple cannot have an unknown length
        return AbstractTuple(tuple(map(AbstractScalar.of, x.shape)))


class Rank(Measuring):
    """The number of axes of x, as an int."""

    def measure(self, x: TensorMethods) -> Any:
        return x.ndim

    def infer_result(self, check: CheckAndConvert, x: AbstractTensor) -> AbstractScalar:
        return AbstractScalar(x.rank, dtypes.int64)


class Size(Measuring):
    """The number of elements of x, as an int."""

    def measure(self, x: TensorMethods) -> Any:
        return x.size

    def infer_result(self, check: CheckAndConvert, x: AbstractTensor) -> AbstractScalar:
        return AbstractScalar(None if x.rank is None else x.shape.size, dtypes.int64)


class _TileCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, dims: Integers) -> Tensor: ...


class _TransposeCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, perm: Sequence[int]) -> Tensor: ...


class _ExpandDimsCall(Inferring, Protocol):
    def __call__(self, x: TensorLike, axis: Integer) -> Tensor: ...


_M_co = TypeVar("_M_co", covariant=True)


class _MeasuringCall(Inferring, Protocol[_M_co]):
    def __call__(self, x: TensorLike) -> _M_co: ...


reshape, broadcast_to = with_shape(Reshape()), with_shape(BroadcastTo())
tile: _TileCall = Tile()
transpose: _TransposeCall = Transpose()
permute = transpose
expand_dims: _ExpandDimsCall = ExpandDims()
shape: _MeasuringCall[tuple[int, ...]] = Shape()
rank: _MeasuringCall[int] = Rank()
size: _MeasuringCall[int] = Size()


def unsqueeze(input: TensorLike, dim: int) -> Tensor:
    """`input` with an axis of size 1 at `dim`."""
    return expand_dims(input, dim)


def squeeze(input: TensorLike, axis: int | tuple[int, ...] | None = None) -> Tensor:
    """`input` without those of the given axes, or of all its axes, that have size 1."""
    return as_tensor("squeeze", input).squeeze(axis)


def flatten(input: TensorLike, *, start_dim: int = 1, end_dim: int = -1) -> Tensor:
    """`input` with the axes from `start_dim` to `end_dim` merged into one. A scalar or vector gives a vector."""
    x = as_tensor("flatten", input)
    return x.flatten(start_dim=0 if start_dim == 1 and x.ndim < 2 else start_dim, end_dim=end_dim)


def swapaxes(input: TensorLike, axis0: int, axis1: int) -> Tensor:
    """`input` with two axes exchanged."""
    return as_tensor("swapaxes", input).swapaxes(axis0, axis1)
