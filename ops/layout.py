"""Changing and reading shapes."""

from __future__ import annotations

from typing import Any

import attrs

from ..abstract import Abstract, AbstractScalar, AbstractTensor, AbstractTuple, dtypes
from ..checks import CheckAndConvert
from ..eager import TensorMethods
from ..eager.shortcuts import with_shape
from ..primitives import layout as general
from ..primitives.base import Operand, Primitive
from ..primitives.layout import Flatten, Identity, Reshape
from ..primitives.layout_adapters import DATA, BroadcastTo, Squeeze, Tile, Transpose, integer
from ..primitives.signature import bind
from .narrowing import as_tensor

__all__ = [
    "BroadcastTo", "ExpandDims", "Flatten", "Identity", "Rank", "Reshape", "Shape", "Size", "Squeeze", "TensorShape",
    "Tile", "Transpose", "broadcast_to", "expand_dims", "flatten", "permute", "rank", "reshape", "shape", "size",
    "squeeze", "swapaxes", "tile", "transpose", "unsqueeze",
]  # fmt: skip


class ExpandDims(general.Unsqueeze):
    """Insert an axis of size 1 at `axis`, which counts in the result."""

    __slots__ = ()
    signature = (DATA, integer("axis"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, axes: AbstractTensor) -> Any:
        check.single(axes)
        return super().infer_shape(check, x, axes)


class TensorShape(general.ShapeOf):
    """The shape of x, as an int64 vector."""

    __slots__ = ()


@attrs.frozen
class Measuring(Primitive):
    """Reads a Python value off a tensor's shape. It runs no kernel, and adds no node to a trace."""

    signature = (Operand("x"),)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        (x,) = bind(self.name, self.signature, args, keywords)
        return self.measure(as_tensor(self.name, x))

    def measure(self, x: TensorMethods) -> Any:
        raise NotImplementedError


class Shape(Measuring):
    """The shape of x, as a tuple."""

    __slots__ = ()

    def measure(self, x: TensorMethods) -> Any:
        return tuple(x.shape)

    def infer_result(self, check: CheckAndConvert, x: AbstractTensor) -> Abstract:
        if x.rank is None:
            return TensorShape().infer_result(check, x)  # a tuple cannot have an unknown length
        return AbstractTuple(tuple(map(AbstractScalar.of, x.shape)))


class Rank(Measuring):
    """The number of axes of x, as an int."""

    __slots__ = ()

    def measure(self, x: TensorMethods) -> Any:
        return x.ndim

    def infer_result(self, check: CheckAndConvert, x: AbstractTensor) -> AbstractScalar:
        return AbstractScalar(x.rank, dtypes.int64)


class Size(Measuring):
    """The number of elements of x, as an int."""

    __slots__ = ()

    def measure(self, x: TensorMethods) -> Any:
        return x.size

    def infer_result(self, check: CheckAndConvert, x: AbstractTensor) -> AbstractScalar:
        return AbstractScalar(None if x.rank is None else x.shape.size, dtypes.int64)


reshape, broadcast_to, tile = with_shape(Reshape()), with_shape(BroadcastTo()), Tile()
transpose = permute = Transpose()
expand_dims = ExpandDims()
shape, rank, size = Shape(), Rank(), Size()


def unsqueeze(input: Any, dim: int) -> Any:
    """`input` with an axis of size 1 at `dim`."""
    return expand_dims(input, dim)


def squeeze(input: Any, axis: int | tuple[int, ...] | None = None) -> Any:
    """`input` without those of the given axes, or of all its axes, that have size 1."""
    return as_tensor("squeeze", input).squeeze(axis)


def flatten(input: Any, *, start_dim: int = 1, end_dim: int = -1) -> Any:
    """`input` with the axes from `start_dim` to `end_dim` merged into one. A scalar or vector gives a vector."""
    x = as_tensor("flatten", input)
    return x.flatten(start_dim=0 if start_dim == 1 and x.ndim < 2 else start_dim, end_dim=end_dim)


def swapaxes(input: Any, axis0: int, axis1: int) -> Any:
    """`input` with two axes exchanged."""
    return as_tensor("swapaxes", input).swapaxes(axis0, axis1)
