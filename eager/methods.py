"""The methods of a tensor. They only call primitives and read `shape` and `dtype`, so traced tensors share them."""

from __future__ import annotations

import builtins
from collections.abc import Iterator, Sequence
from math import prod
from types import EllipsisType
from typing import Any, Self, TypeAlias, TypeVar, cast, overload

import numpy as np

from ..abstract import DType, dtypes
from ..abstract.dtypes import DTypeLike
from ..checks import make_error, to_dtype
from ..checks.validators import plain_number
from ..primitives.array import creation, joining, joining_adapters, layout, layout_adapters, scattering
from ..primitives.core.instances import shared
from ..primitives.math import casting, elementwise, linalg, logic, reduction, trigonometry
from ..primitives.nn import activation
from . import functions, rearranging
from .functions import NARROW_INTEGERS, Axes
from .mutation import Mutable
from .operators import Other, binary, unary
from .rearranging import axis_in
from .subscripts import gives_a_view, keeps_order, subscript

T = TypeVar("T", bound="TensorMethods")
A = TypeVar("A")
# Sizes come as one sequence or vector, or one by one.
Sizes: TypeAlias = "int | Sequence[int] | TensorMethods | np.ndarray"
Index: TypeAlias = "int | slice | EllipsisType | Sequence[Any] | TensorMethods | np.ndarray | np.integer | None"
_EXACT = frozenset(dtype for dtype in dtypes.all_dtypes() if dtype.is_integer) | dtypes.BOOL


class TensorMethods(Mutable):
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

    def dim(self) -> int:
        return self.ndim

    def numel(self) -> int:
        return self.size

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
        return self._indexed(key)

    def _indexed(self, key: Index | tuple[Index, ...]) -> Self:
        result = cast(Self, subscript(self, key))
        return self._viewed(result, subscript, key, keeps_order(key)) if gives_a_view(key) else result

    def gather(self, indices: Index, axis: int = 0) -> Self:
        return shared(layout_adapters.Index, axis)(self, indices)

    def index_select(self, dim: int, index: Self) -> Self:
        return rearranging.index_select(self, dim, index)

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

    def double(self) -> Self:
        return self.astype(dtypes.float64)

    def type_as(self, other: TensorMethods) -> Self:
        return self.astype(other.dtype)

    def new_zeros(self, size: Sizes, dtype: DTypeLike | None = None) -> Self:
        """Zeros in the given shape, and by default in this tensor's dtype."""
        return cast(Self, _full(size, 0, self.dtype if dtype is None else to_dtype(dtype)))

    def new_ones(self, size: Sizes, dtype: DTypeLike | None = None) -> Self:
        return cast(Self, _full(size, 1, self.dtype if dtype is None else to_dtype(dtype)))

    # Layout

    def reshape(self, *shape: Sizes) -> Self:
        """The sizes come as one sequence or one by one. One -1 stands for what is left over."""
        return self._rearranged(shared(layout.Reshape), _sequence(shape), only_if_contiguous=True)

    view = reshape

    def view_as(self, other: TensorMethods) -> Self:
        return self.reshape(other.shape)

    reshape_as = view_as

    def ravel(self) -> Self:
        return self.reshape(-1)

    def contiguous(self) -> Self:
        """The tensor itself, or a copy if it is a view whose elements lie apart in its base."""
        return self if self._is_contiguous else self.astype(self.dtype)

    def flatten(self, start_dim: int = 0, end_dim: int = -1) -> Self:
        """With the axes from `start_dim` to `end_dim` merged into one."""
        shape = self.shape or (1,)
        first, last = axis_in(start_dim, len(shape)), axis_in(end_dim, len(shape))
        if first > last:
            raise make_error("invalid-value", f"flatten needs `start_dim` up to `end_dim`, but got {first} and {last}")
        return self.reshape((*shape[:first], prod(shape[first : last + 1]), *shape[last + 1 :]))

    def transpose(self, *axes: Sizes) -> Self:
        """With its axes in the given order, or else reversed."""
        if not axes:
            return self._viewed(shared(layout.Transpose)(self), _called_on, shared(layout.Transpose), False)
        return self._rearranged(shared(layout_adapters.Transpose), _sequence(axes), keeps_order=False)

    permute = transpose

    @property
    def T(self) -> Self:  # noqa: N802
        return self.transpose()

    def swapaxes(self, axis0: int, axis1: int) -> Self:
        order = list(range(self.ndim))
        first, second = axis_in(axis0, len(order)), axis_in(axis1, len(order))
        order[first], order[second] = second, first
        return self.transpose(order)

    def movedim(self, source: int | Sequence[int], destination: int | Sequence[int]) -> Self:
        return rearranging.movedim(self, source, destination)

    def squeeze(self, axis: Axes = None, *, dim: Axes = None) -> Self:
        """Without those of the given axes, or of all its axes, that have size 1."""
        axis = _either(axis, dim)
        squeeze = shared(layout_adapters.Squeeze, () if axis is None else axis)
        return self._viewed(squeeze(self), _called_on, squeeze, True)

    def expand_dims(self, axis: int) -> Self:
        return self._rearranged(shared(layout.Unsqueeze), axis)

    def unsqueeze(self, axis: int | None = None, *, dim: int | None = None) -> Self:
        return self._rearranged(shared(layout.Unsqueeze), _either(axis, dim))

    def broadcast_to(self, *shape: Sizes) -> Self:
        return cast(Self, shared(layout_adapters.BroadcastTo)(self, _sequence(shape)))

    expand = broadcast_to

    def expand_as(self, other: TensorMethods) -> Self:
        return self.broadcast_to(other.shape)

    def repeat_interleave(self, repeats: int | Sequence[int] | Self, dim: int | None = None) -> Self:
        return rearranging.repeat_interleave(self, repeats, dim)

    def flip(self, dims: int | Sequence[int]) -> Self:
        return rearranging.flip(self, dims)

    def roll(self, shifts: int | Sequence[int], dims: Axes = None) -> Self:
        return rearranging.roll(self, shifts, dims)

    def tril(self, diagonal: int = 0) -> Self:
        return shared(scattering.Triangle, False)(self, diagonal)

    def triu(self, diagonal: int = 0) -> Self:
        return shared(scattering.Triangle, True)(self, diagonal)

    def tile(self, *dims: Sizes) -> Self:
        return shared(layout_adapters.Tile)(self, _sequence(dims))

    def split(
        self, sizes: int | list[int] | tuple[int, ...], axis: int = 0, *, dim: int | None = None
    ) -> tuple[Self, ...]:
        """A tuple of parts: of the listed sizes, or all of one size but the last."""
        axis = axis if dim is None else dim
        if not isinstance(sizes, tuple | list):
            length = self.shape[axis_in(axis, self.ndim)]
            if not hasattr(sizes, "__index__") or (isinstance(sizes, int) and sizes < 1):
                raise make_error(
                    "invalid-value", f"split needs a size of at least 1, or a list of sizes, but got {sizes!r}"
                )
            count = max(int(-(-length // sizes)), 1)
            sizes = [*[sizes] * (count - 1), length - sizes * (count - 1)]
        return shared(joining.Split, axis, len(sizes))(self, sizes)

    def chunk(self, chunks: int, axis: int = 0, *, dim: int | None = None) -> tuple[Self, ...]:
        """A tuple of at most `chunks` parts, all of one size but the last. It branches on whether they are equal."""
        chunks, axis = plain_number(chunks), axis if dim is None else dim
        if not isinstance(chunks, int) or chunks < 1:
            raise make_error("invalid-value", f"chunk needs at least 1 part, but got {chunks!r}")
        length = self.shape[axis_in(axis, self.ndim)]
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
    erf, log1p, isfinite = unary(activation.Erf()), unary(elementwise.Log1p()), unary(logic.IsFinite())
    eq, ne, lt = binary(logic.Equal()), binary(logic.NotEqual()), binary(logic.Less())
    le, gt, ge = binary(logic.LessEqual()), binary(logic.Greater()), binary(logic.GreaterEqual())
    logical_and, logical_or = binary(logic.LogicalAnd()), binary(logic.LogicalOr())
    logical_not = unary(logic.LogicalNot())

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

    def where(self, condition: Other, other: Other) -> Self:
        """Its own elements where the condition holds, and those of `other` elsewhere."""
        return cast(Self, shared(logic.Where)(condition, self, other))

    def softmax(self, axis: int = -1, *, dim: int | None = None) -> Self:
        return shared(reduction.Softmax, axis if dim is None else dim)(self)

    # Reductions. No axis means all of them. `dim` and `keepdim` are other names for `axis` and `keepdims`.

    def sum(
        self,
        axis: Axes = None,
        *,
        keepdims: bool = False,
        dim: Axes = None,
        keepdim: bool = False,
        dtype: DTypeLike | None = None,
    ) -> Self:
        """That of integers or bools is an int64, unless a `dtype` is given."""
        primitive = shared(reduction.Reduce, "sum", keepdims or keepdim)
        return functions.total(primitive, self, _either(axis, dim), narrow=NARROW_INTEGERS, dtype=dtype)

    def prod(
        self,
        axis: Axes = None,
        keep_dims: bool = False,
        *,
        keepdims: bool = False,
        dim: Axes = None,
        keepdim: bool = False,
    ) -> Self:
        primitive = shared(reduction.Reduce, "prod", keep_dims or keepdims or keepdim)
        return functions.total(primitive, self, _either(axis, dim), narrow=NARROW_INTEGERS - dtypes.BOOL)

    def mean(
        self,
        axis: Axes = None,
        keep_dims: bool = False,
        *,
        keepdims: bool = False,
        dim: Axes = None,
        keepdim: bool = False,
    ) -> Self:
        """The mean of integers or bools is a float32."""
        x: Self = functions.widened(self, _EXACT, dtypes.float32)
        return _reduce("mean", x, _either(axis, dim), keep_dims or keepdims or keepdim)

    def var(
        self, axis: Axes = None, *, keepdims: bool = False, dim: Axes = None, keepdim: bool = False, ddof: int = 0
    ) -> Self:
        """The sum of the squared distances from the mean, divided by their count less `ddof`."""
        axis, keepdims = _either(axis, dim), keepdims or keepdim
        return functions.variance(self, axis, keepdims, mean=TensorMethods.mean, ddof=ddof, sum=_sum)

    def std(
        self, axis: Axes = None, *, keepdims: bool = False, dim: Axes = None, keepdim: bool = False, ddof: int = 0
    ) -> Self:
        return self.var(axis, keepdims=keepdims, dim=dim, keepdim=keepdim, ddof=ddof).sqrt()

    @overload
    def max(self, axis: Axes = ..., keepdims: bool = ..., *, keepdim: bool = ...) -> Self: ...
    @overload
    def max(self, *, dim: int, keepdim: bool = ...) -> tuple[Self, Self]: ...
    def max(
        self, axis: Axes = None, keepdims: bool = False, *, dim: int | None = None, keepdim: bool = False
    ) -> Self | tuple[Self, Self]:
        """The greatest elements. With `dim`, also their positions."""
        values = _reduce("max", self, _either(axis, dim), keepdims or keepdim)
        return values if dim is None else (values, self.argmax(dim, keepdims or keepdim))

    @overload
    def min(self, axis: Axes = ..., keepdims: bool = ..., *, keepdim: bool = ...) -> Self: ...
    @overload
    def min(self, *, dim: int, keepdim: bool = ...) -> tuple[Self, Self]: ...
    def min(
        self, axis: Axes = None, keepdims: bool = False, *, dim: int | None = None, keepdim: bool = False
    ) -> Self | tuple[Self, Self]:
        """The least elements. With `dim`, also their positions."""
        values = _reduce("min", self, _either(axis, dim), keepdims or keepdim)
        return values if dim is None else (values, self.argmin(dim, keepdims or keepdim))

    def all(
        self,
        axis: Axes = None,
        keep_dims: bool = False,
        *,
        keepdims: bool = False,
        dim: Axes = None,
        keepdim: bool = False,
    ) -> Self:
        return _reduce("all", self, _either(axis, dim), keep_dims or keepdims or keepdim)

    def any(
        self,
        axis: Axes = None,
        keep_dims: bool = False,
        *,
        keepdims: bool = False,
        dim: Axes = None,
        keepdim: bool = False,
    ) -> Self:
        return _reduce("any", self, _either(axis, dim), keep_dims or keepdims or keepdim)

    def argmax(
        self, axis: int | None = None, keepdims: bool = False, *, dim: int | None = None, keepdim: bool = False
    ) -> Self:
        return functions.position("max", self, _either(axis, dim), keepdims or keepdim)

    def argmin(
        self, axis: int | None = None, keepdims: bool = False, *, dim: int | None = None, keepdim: bool = False
    ) -> Self:
        return functions.position("min", self, _either(axis, dim), keepdims or keepdim)

    def cumsum(self, axis: int | None = None, *, dim: int | None = None) -> Self:
        axis = _either(axis, dim)
        x, axis = (self.reshape(-1), 0) if axis is None else (self, axis)
        return functions.total(shared(reduction.Accumulate), x, axis, narrow=NARROW_INTEGERS - dtypes.INDICES)

    def norm(self, ord: builtins.float = 2, dim: Axes = None, keepdim: bool = False) -> Self:
        """The norm of its elements as a vector, along some axes or all."""
        return functions.vector_norm(self, ord, dim, keepdim)

    # Order. Positions are int32, as those of the functions are.

    def topk(self, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> tuple[Self, Self]:
        return functions.ranked(self, k, dim, largest, dtypes.int32)

    def sort(self, axis: int = -1, descending: bool = False, *, dim: int | None = None) -> tuple[Self, Self]:
        return functions.ranked(self, None, axis if dim is None else dim, descending, dtypes.int32)

    def argsort(self, axis: int = -1, descending: bool = False, *, dim: int | None = None) -> Self:
        return self.sort(axis, descending, dim=dim)[1]

    # These come last, since they hide the built-in names from the annotations after them.

    def bool(self) -> Self:
        return self.astype(dtypes.bool_)

    def int(self) -> Self:
        return self.astype(dtypes.int32)


def _either(axis: A | None, dim: A | None) -> A | None:
    if axis is not None and dim is not None:
        raise make_error("arity", "`dim` is another name for `axis`, but both are given")
    return dim if axis is None else axis


def _sum(x: TensorMethods, axis: Axes, keepdims: bool) -> TensorMethods:
    return x.sum(axis, keepdims=keepdims)


def _full(size: Sizes, value: int, dtype: DType) -> Any:
    return shared(creation.Full)(_sequence((size,)), np.array(value, dtype.numpy))


def _called_on(x: Any, primitive: Any) -> Any:
    return primitive(x)


def _sequence(items: tuple[Sizes, ...]) -> object:
    """What was passed as one sequence or vector, or else one by one."""
    is_whole = len(items) == 1 and hasattr(items[0], "__iter__") and getattr(items[0], "ndim", 1) > 0
    return items[0] if is_whole else items


def _reduce(how: str, x: T, axis: Axes, keepdims: bool) -> T:
    return shared(reduction.Reduce, how, keepdims)(x, axis)
