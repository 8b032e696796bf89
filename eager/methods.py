"""The methods of a tensor. They only call primitives and read `shape` and `dtype`, so traced tensors share them."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod
from numbers import Integral
from typing import Any, NoReturn, TypeAlias

from ..abstract import DType, dtypes
from ..checks import refusal, to_dtype
from ..primitives.instances import shared
from . import families
from .operators import Operators, binary, unary
from .subscripts import subscript

Axes: TypeAlias = "int | tuple[int, ...] | list[int] | None"


class TensorMethods(Operators):
    __slots__ = ()

    @property
    def shape(self) -> tuple[Any, ...]:
        raise NotImplementedError

    @property
    def dtype(self) -> DType:
        raise NotImplementedError

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> Any:
        """The number of elements."""
        return prod(self.shape)

    # Indexing

    def __len__(self) -> Any:
        if not self.ndim:
            raise refusal("argument-kind", "a scalar tensor has no length, and nothing to iterate over")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return bool(shared(families.logic.Equal)(self, value).any())

    def __getitem__(self, key: Any) -> Any:
        return subscript(self, key)

    def __setitem__(self, key: Any, value: Any) -> NoReturn:
        remedy = "make a new one with `ops.where`, `ops.masked_fill` or `ops.tensor_scatter_update`"
        raise refusal("argument-kind", "a tensor cannot be changed", help=remedy)

    def gather(self, indices: Any, axis: int = 0) -> Any:
        return shared(families.layout_adapters.Index, axis)(self, indices)

    # Dtypes

    def astype(self, dtype: Any) -> Any:
        return shared(families.casting.Convert, to_dtype(dtype))(self)

    to = astype

    def float(self) -> Any:
        return self.astype(dtypes.float32)

    def half(self) -> Any:
        return self.astype(dtypes.float16)

    def long(self) -> Any:
        return self.astype(dtypes.int64)

    # Layout

    def reshape(self, *shape: Any) -> Any:
        """The sizes come as one sequence or one by one. One -1 stands for what is left over."""
        return shared(families.layout.Reshape)(self, _sequence(shape))

    view = reshape

    def flatten(self, start_dim: int = 0, end_dim: int = -1) -> Any:
        """With the axes from `start_dim` to `end_dim` merged into one."""
        shape = self.shape or (1,)
        first, last = _axis(start_dim, len(shape)), _axis(end_dim, len(shape))
        if first > last:
            raise refusal("invalid-value", f"flatten needs `start_dim` up to `end_dim`, but got {first} and {last}")
        return self.reshape((*shape[:first], prod(shape[first : last + 1]), *shape[last + 1 :]))

    def transpose(self, *axes: Any) -> Any:
        """With its axes in the given order, or else reversed."""
        if not axes:
            return shared(families.layout.Transpose)(self)
        return shared(families.layout_adapters.Transpose)(self, _sequence(axes))

    permute = transpose

    @property
    def T(self) -> Any:  # noqa: N802
        return self.transpose()

    def swapaxes(self, axis0: int, axis1: int) -> Any:
        order = list(range(self.ndim))
        first, second = _axis(axis0, len(order)), _axis(axis1, len(order))
        order[first], order[second] = second, first
        return self.transpose(order)

    def squeeze(self, axis: Axes = None) -> Any:
        """Without those of the given axes, or of all its axes, that have size 1."""
        return shared(families.layout_adapters.Squeeze, () if axis is None else axis)(self)

    def expand_dims(self, axis: int) -> Any:
        return shared(families.layout.Unsqueeze)(self, axis)

    unsqueeze = expand_dims

    def broadcast_to(self, *shape: Any) -> Any:
        return shared(families.layout_adapters.BroadcastTo)(self, _sequence(shape))

    def tile(self, *dims: Any) -> Any:
        return shared(families.layout_adapters.Tile)(self, _sequence(dims))

    def split(self, sizes: Any, axis: int = 0) -> Any:
        """A tuple of parts: of the listed sizes, or all of one size but the last."""
        if not isinstance(sizes, tuple | list):
            length = self.shape[_axis(axis, self.ndim)]
            if not hasattr(sizes, "__index__") or (isinstance(sizes, int) and sizes < 1):
                raise refusal(
                    "invalid-value", f"split needs a size of at least 1, or a list of sizes, but got {sizes!r}"
                )
            count = max(int(-(-length // sizes)), 1)
            sizes = [*[sizes] * (count - 1), length - sizes * (count - 1)]
        return shared(families.joining.Split, axis, len(sizes))(self, sizes)

    def chunk(self, chunks: int, axis: int = 0) -> Any:
        """A tuple of at most `chunks` parts, all of one size but the last. A symbolic size must divide evenly."""
        if not isinstance(chunks, int) or chunks < 1:
            raise refusal("invalid-value", f"chunk needs at least 1 part, but got {chunks!r}")
        length = self.shape[_axis(axis, self.ndim)]
        if not isinstance(length, int) or length % chunks == 0:
            return shared(families.joining.Split, axis, chunks)(self)
        return self.split(-(-length // chunks), axis)

    def unbind(self, dim: int = 0) -> Any:
        return shared(families.joining_adapters.Unstack, dim)(self)

    # Elements

    abs, neg, sign = unary("Abs"), unary("Neg"), unary("Sign")
    floor, ceil, round = unary("Floor"), unary("Ceil"), unary("Round")
    sqrt, reciprocal, exp, log, tanh = unary("Sqrt"), unary("Reciprocal"), unary("Exp"), unary("Log"), unary("Tanh")
    sin, cos = unary("Sin", "trigonometry"), unary("Cos", "trigonometry")
    sigmoid, isnan = unary("Sigmoid", "activation"), unary("IsNan", "logic")
    add, sub, mul, div, pow = binary("Add"), binary("Sub"), binary("Mul"), binary("Div"), binary("Pow")
    maximum, minimum, matmul = binary("Maximum"), binary("Minimum"), binary("MatMul", "linalg")

    def square(self) -> Any:
        return self * self

    def rsqrt(self) -> Any:
        return self.sqrt().reciprocal()

    def clamp(self, min: Any = None, max: Any = None) -> Any:
        """Raised to `min`, and then lowered to `max`."""
        raised = self if min is None else self.maximum(min)
        return raised if max is None else raised.minimum(max)

    clip = clamp

    def masked_fill(self, mask: Any, value: Any) -> Any:
        """With `value`, in this tensor's dtype, where the mask holds."""
        filled = shared(families.logic.Where)(mask, value, self)
        return filled if filled.dtype is self.dtype else filled.astype(self.dtype)

    def softmax(self, axis: int = -1) -> Any:
        return shared(families.reduction.Softmax, axis)(self)

    # Reductions. No axis means all of them.

    def sum(self, axis: Axes = None, *, keepdims: bool = False) -> Any:
        """A sum of bools counts them, in int64."""
        return _reduce("sum", self.long() if self.dtype is dtypes.bool_ else self, axis, keepdims)

    def prod(self, axis: Axes = None, keep_dims: bool = False, *, keepdims: bool = False) -> Any:
        return _reduce("prod", self, axis, keep_dims or keepdims)

    def mean(self, axis: Axes = None, keep_dims: bool = False, *, keepdims: bool = False) -> Any:
        """The mean of integers or bools is a float32."""
        is_exact = self.dtype.is_integer or self.dtype is dtypes.bool_
        return _reduce("mean", self.float() if is_exact else self, axis, keep_dims or keepdims)

    def var(self, axis: Axes = None, *, keepdims: bool = False) -> Any:
        """The mean squared distance from the mean."""
        return (self - self.mean(axis, True)).square().mean(axis, keepdims)

    def std(self, axis: Axes = None, *, keepdims: bool = False) -> Any:
        return self.var(axis, keepdims=keepdims).sqrt()

    def max(self, axis: Axes = None, keepdims: bool = False) -> Any:
        return _reduce("max", self, axis, keepdims)

    def min(self, axis: Axes = None, keepdims: bool = False) -> Any:
        return _reduce("min", self, axis, keepdims)

    def all(self, axis: Axes = None, keep_dims: bool = False, *, keepdims: bool = False) -> Any:
        return _reduce("all", self, axis, keep_dims or keepdims)

    def any(self, axis: Axes = None, keep_dims: bool = False, *, keepdims: bool = False) -> Any:
        return _reduce("any", self, axis, keep_dims or keepdims)

    def argmax(self, axis: int | None = None, keepdims: bool = False) -> Any:
        return _position("max", self, axis, keepdims)

    def argmin(self, axis: int | None = None, keepdims: bool = False) -> Any:
        return _position("min", self, axis, keepdims)

    def cumsum(self, axis: int | None = None) -> Any:
        x = self.long() if self.dtype is dtypes.bool_ else self
        return shared(families.reduction.Accumulate)(*((x.reshape(-1), 0) if axis is None else (x, axis)))


def _sequence(items: tuple[Any, ...]) -> Any:
    """What was passed as one sequence or vector, or else one by one."""
    is_whole = len(items) == 1 and hasattr(items[0], "__iter__") and getattr(items[0], "ndim", 1) > 0
    return items[0] if is_whole else items


def _axis(axis: int, rank: int) -> int:
    if not isinstance(axis, Integral) or not -rank <= axis < rank:
        raise refusal("axis-out-of-range", f"a tensor of rank {rank} has no axis {axis!r}")
    return axis % rank


def _reduce(how: str, x: TensorMethods, axis: Axes, keepdims: bool) -> Any:
    return shared(families.reduction.Reduce, how, keepdims)(x, axis)


def _position(how: str, x: TensorMethods, axis: int | None, keepdims: bool) -> Any:
    if axis is not None:
        return shared(families.reduction.ArgReduce, how, axis, keepdims)(x)
    position = _position(how, x.reshape(-1), 0, False)
    return position.reshape((1,) * x.ndim) if keepdims else position
