"""The methods of a tensor. They only call primitives and read `shape` and `dtype`, so traced tensors share them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import prod
from types import EllipsisType
from typing import Any, NoReturn, Self, TypeAlias, TypeVar, cast

import numpy as np

from ..abstract import DType, dtypes
from ..abstract.dtypes import DTypeLike
from ..checks import make_error, to_dtype
from ..checks.validators import plain_number
from ..primitives.array import joining, joining_adapters, layout, layout_adapters
from ..primitives.core.instances import shared
from ..primitives.math import casting, elementwise, linalg, logic, reduction, trigonometry
from ..primitives.nn import activation
from . import functions
from .functions import Axes
from .operators import Operators, Other, binary, unary
from .subscripts import subscript

T = TypeVar("T", bound="TensorMethods")
# Sizes come as one sequence or vector, or one by one.
Sizes: TypeAlias = "int | Sequence[int] | TensorMethods | np.ndarray"
Index: TypeAlias = "int | slice | EllipsisType | Sequence[Any] | TensorMethods | np.ndarray | np.integer | None"
_EXACT = frozenset(dtype for dtype in dtypes.all_dtypes() if dtype.is_integer) | dtypes.BOOL


class TensorMethods(Operators):
    __slots__ = ()

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    @property
    def dtype(self) -> DType:
        raise NotImplementedError

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return prod(self.shape)

    # Indexing

    def __len__(self) -> int:
        if not self.ndim:
            raise make_error("argument-kind", "a scalar tensor has no length, and nothing to iterate over")
        return self.shape[0]

    def __iter__(self) -> Iterator[Self]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Other) -> bool:
        return bool(shared(logic.Equal)(self, value).any())

    def __getitem__(self, key: Index | tuple[Index, ...]) -> Self:
        return cast(Self, subscript(self, key))

    def __setitem__(self, key: object, value: object) -> NoReturn:
        remedy = "make a new one with `ops.where`, `ops.masked_fill` or `ops.tensor_scatter_update`"
        raise make_error("argument-kind", "a tensor cannot be changed", help=remedy)

    def gather(self, indices: Index, axis: int = 0) -> Self:
        return shared(layout_adapters.Index, axis)(self, indices)

    # Dtypes

    def astype(self, dtype: DTypeLike) -> Self:
        return shared(casting.Convert, to_dtype(dtype))(self)

    to = astype

    def float(self) -> Self:
        return self.astype(dtypes.float32)

    def half(self) -> Self:
        return self.astype(dtypes.float16)

    def long(self) -> Self:
        return self.astype(dtypes.int64)

    # Layout

    def reshape(self, *shape: Sizes) -> Self:
        """The sizes come as one sequence or one by one. One -1 stands for what is left over."""
        return shared(layout.Reshape)(self, _sequence(shape))

    view = reshape

    def flatten(self, start_dim: int = 0, end_dim: int = -1) -> Self:
        """With the axes from `start_dim` to `end_dim` merged into one."""
        shape = self.shape or (1,)
        first, last = _axis(start_dim, len(shape)), _axis(end_dim, len(shape))
        if first > last:
            raise make_error("invalid-value", f"flatten needs `start_dim` up to `end_dim`, but got {first} and {last}")
        return self.reshape((*shape[:first], prod(shape[first : last + 1]), *shape[last + 1 :]))

    def transpose(self, *axes: Sizes) -> Self:
        """With its axes in the given order, or else reversed."""
        if not axes:
            return shared(layout.Transpose)(self)
        return shared(layout_adapters.Transpose)(self, _sequence(axes))

    permute = transpose

    @property
    def T(self) -> Self:  # noqa: N802
        return self.transpose()

    def swapaxes(self, axis0: int, axis1: int) -> Self:
        order = list(range(self.ndim))
        first, second = _axis(axis0, len(order)), _axis(axis1, len(order))
        order[first], order[second] = second, first
        return self.transpose(order)

    def squeeze(self, axis: Axes = None) -> Self:
        """Without those of the given axes, or of all its axes, that have size 1."""
        return shared(layout_adapters.Squeeze, () if axis is None else axis)(self)

    def expand_dims(self, axis: int) -> Self:
        return shared(layout.Unsqueeze)(self, axis)

    unsqueeze = expand_dims

    def broadcast_to(self, *shape: Sizes) -> Self:
        return cast(Self, shared(layout_adapters.BroadcastTo)(self, _sequence(shape)))

    def tile(self, *dims: Sizes) -> Self:
        return shared(layout_adapters.Tile)(self, _sequence(dims))

    def split(self, sizes: int | list[int] | tuple[int, ...], axis: int = 0) -> tuple[Self, ...]:
        """A tuple of parts: of the listed sizes, or all of one size but the last."""
        if not isinstance(sizes, tuple | list):
            length = self.shape[_axis(axis, self.ndim)]
            if not hasattr(sizes, "__index__") or (isinstance(sizes, int) and sizes < 1):
                raise make_error(
                    "invalid-value", f"split needs a size of at least 1, or a list of sizes, but got {sizes!r}"
                )
            count = max(int(-(-length // sizes)), 1)
            sizes = [*[sizes] * (count - 1), length - sizes * (count - 1)]
        return shared(joining.Split, axis, len(sizes))(self, sizes)

    def chunk(self, chunks: int, axis: int = 0) -> tuple[Self, ...]:
        """A tuple of at most `chunks` parts, all of one size but the last. It branches on whether they are equal."""
        chunks = plain_number(chunks)
        if not isinstance(chunks, int) or chunks < 1:
            raise make_error("invalid-value", f"chunk needs at least 1 part, but got {chunks!r}")
        length = self.shape[_axis(axis, self.ndim)]
        if length % chunks == 0:
            return shared(joining.Split, axis, chunks)(self)
        return self.split(-(-plain_number(length) // chunks), axis)

    def unbind(self, dim: int = 0) -> tuple[Self, ...]:
        return cast("tuple[Self, ...]", shared(joining_adapters.Unstack, dim)(self))

    # Elements

    abs, neg, sign = unary(elementwise.Abs()), unary(elementwise.Neg()), unary(elementwise.Sign())
    floor, ceil, round = unary(elementwise.Floor()), unary(elementwise.Ceil()), unary(elementwise.Round())
    sqrt, reciprocal = unary(elementwise.Sqrt()), unary(elementwise.Reciprocal())
    exp, log, tanh = unary(elementwise.Exp()), unary(elementwise.Log()), unary(elementwise.Tanh())
    sin, cos = unary(trigonometry.Sin()), unary(trigonometry.Cos())
    sigmoid, isnan = unary(activation.Sigmoid()), unary(logic.IsNan())
    add, sub, mul = binary(elementwise.Add()), binary(elementwise.Sub()), binary(elementwise.Mul())
    div, pow, matmul = binary(elementwise.Div()), binary(elementwise.Pow()), binary(linalg.MatMul())
    maximum, minimum = binary(elementwise.Maximum()), binary(elementwise.Minimum())

    def square(self) -> Self:
        return functions.square(self)

    def rsqrt(self) -> Self:
        return functions.rsqrt(self)

    def clamp(self, min: Other | None = None, max: Other | None = None) -> Self:
        """Raised to `min`, and then lowered to `max`."""
        return functions.clamp(self, min, max)

    clip = clamp

    def masked_fill(self, mask: Other, value: Other) -> Self:
        """With `value`, in this tensor's dtype, where the mask holds."""
        filled = cast(Self, shared(logic.Where)(mask, value, self))
        return filled if filled.dtype is self.dtype else filled.astype(self.dtype)

    def softmax(self, axis: int = -1) -> Self:
        return shared(reduction.Softmax, axis)(self)

    # Reductions. No axis means all of them.

    def sum(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        """A sum of bools counts them, in int64."""
        return functions.total(shared(reduction.Reduce, "sum", keepdims), self, axis, narrow=dtypes.BOOL)

    def prod(self, axis: Axes = None, keep_dims: bool = False, *, keepdims: bool = False) -> Self:
        return functions.total(shared(reduction.Reduce, "prod", keep_dims or keepdims), self, axis, narrow=())

    def mean(self, axis: Axes = None, keep_dims: bool = False, *, keepdims: bool = False) -> Self:
        """The mean of integers or bools is a float32."""
        x: Self = functions.widened(self, _EXACT, dtypes.float32)
        return _reduce("mean", x, axis, keep_dims or keepdims)

    def var(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        """The mean squared distance from the mean."""
        return functions.variance(self, axis, keepdims, mean=TensorMethods.mean)

    def std(self, axis: Axes = None, *, keepdims: bool = False) -> Self:
        return self.var(axis, keepdims=keepdims).sqrt()

    def max(self, axis: Axes = None, keepdims: bool = False) -> Self:
        return _reduce("max", self, axis, keepdims)

    def min(self, axis: Axes = None, keepdims: bool = False) -> Self:
        return _reduce("min", self, axis, keepdims)

    def all(self, axis: Axes = None, keep_dims: bool = False, *, keepdims: bool = False) -> Self:
        return _reduce("all", self, axis, keep_dims or keepdims)

    def any(self, axis: Axes = None, keep_dims: bool = False, *, keepdims: bool = False) -> Self:
        return _reduce("any", self, axis, keep_dims or keepdims)

    def argmax(self, axis: int | None = None, keepdims: bool = False) -> Self:
        return functions.position("max", self, axis, keepdims)

    def argmin(self, axis: int | None = None, keepdims: bool = False) -> Self:
        return functions.position("min", self, axis, keepdims)

    def cumsum(self, axis: int | None = None) -> Self:
        x, axis = (self.reshape(-1), 0) if axis is None else (self, axis)
        return functions.total(shared(reduction.Accumulate), x, axis, narrow=dtypes.BOOL)


def _sequence(items: tuple[Sizes, ...]) -> object:
    """What was passed as one sequence or vector, or else one by one."""
    is_whole = len(items) == 1 and hasattr(items[0], "__iter__") and getattr(items[0], "ndim", 1) > 0
    return items[0] if is_whole else items


def _axis(axis: int, rank: int) -> int:
    axis = plain_number(axis)
    if not isinstance(axis, int | np.integer) or not -rank <= axis < rank:
        raise make_error("axis-out-of-range", f"a tensor of rank {rank} has no axis {axis!r}")
    return axis % rank


def _reduce(how: str, x: T, axis: Axes, keepdims: bool) -> T:
    return shared(reduction.Reduce, how, keepdims)(x, axis)
