"""Norms, counts and order statistics, in terms of the primitives."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..abstract import dtypes
from ..abstract.dtypes import DTypeLike
from ..checks import make_error, to_ints
from ..eager import Tensor, functions
from ..eager.functions import Axes, converted
from ..eager.rearranging import axis_in
from ..primitives.core.instances import shared
from ..primitives.math.reduction import ArgReduce
from .annotations import TensorLike
from .creation import arange
from .elementwise import minimum
from .indexing import gather_elements
from .joining import concat
from .narrowing import as_tensor, no_rule, of_dtype, of_rank, of_shape
from .rearranging import along
from .reduction_functions import amax, amin, mean, std, var

__all__ = [
    "aminmax", "bucketize", "count_nonzero", "cummax", "cummin", "diff", "intopk", "median", "norm", "searchsorted",
    "std_mean", "var_mean", "vector_norm",
]  # fmt: skip


def vector_norm(
    x: TensorLike, ord: float = 2, axis: Axes = None, keepdims: bool = False, *, dtype: DTypeLike | None = None
) -> Tensor:
    """The norm of the elements as a vector, along some axes or all."""
    return functions.vector_norm(as_tensor("vector_norm", converted(x, dtype)), ord, axis, keepdims)


def norm(
    A: TensorLike,  # noqa: N803
    ord: float | str | None = None,
    dim: Axes = None,
    keepdim: bool = False,
    *,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """The norm of the vectors along one axis, or of the matrices on two. By default, the Euclidean one of all."""
    x = as_tensor("norm", converted(A, dtype))
    axes = tuple(range(x.ndim)) if dim is None else tuple(axis_in(axis, x.ndim) for axis in to_ints(dim))
    if (ord is None and (dim is None or len(axes) <= 2)) or (ord == "fro" and len(axes) == 2):
        return functions.vector_norm(x, 2, axes, keepdim)
    if len(axes) == 1 and not isinstance(ord, str | None):
        return functions.vector_norm(x, ord, axes, keepdim)
    if len(axes) == 2 and ord in ("nuc", 2, -2):
        raise no_rule(f"the matrix norm {ord!r}, which takes singular values")
    if len(axes) != 2 or isinstance(ord, str | None) or abs(ord) not in (1, math.inf):
        raise make_error("invalid-attribute", f"there is no norm {ord!r} over {len(axes)} axes")
    summed = axes[0] if abs(ord) == 1 else axes[1]
    return (amax if ord > 0 else amin)(functions.vector_norm(x, 1, summed, True), axes, keepdim)


def count_nonzero(x: TensorLike, axis: Axes = (), keep_dims: bool = False, dtype: DTypeLike = dtypes.int32) -> Tensor:
    """The number of elements that are not zero, along some axes or all."""
    return as_tensor("count_nonzero", x).bool().sum(axis, keepdims=keep_dims).astype(dtype)


def aminmax(input: TensorLike, *, axis: Axes = 0, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The least and the greatest elements along an axis."""
    return amin(input, axis, keepdims), amax(input, axis, keepdims)


def var_mean(input: TensorLike, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The results of `var` and `mean`."""
    return var(input, axis, ddof, keepdims), mean(input, axis, keepdims)


def std_mean(input: TensorLike, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The results of `std` and `mean`."""
    return std(input, axis, ddof, keepdims), mean(input, axis, keepdims)


def median(input: TensorLike, axis: int = -1, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The middle element along an axis, or the lower of two; and its position."""
    x = as_tensor("median", input)
    axis = axis_in(axis, x.ndim)
    middle = (x.shape[axis] - 1) // 2
    ordered = functions.ranked(x, None, axis, False, dtypes.int64)
    values, positions = (each.gather((middle,) if keepdims else middle, axis) for each in ordered)
    return values, positions


def _running(how: str, x: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """Each prefix is filled up with its last element, so that one reduction serves them all."""
    axis = axis_in(axis, x.ndim)
    x = x.swapaxes(axis, -1)
    ends = arange(x.shape[-1])
    prefixes = x.gather(minimum(ends[:, None], ends), -1)
    positions = minimum(shared(ArgReduce, how, -1, False, True)(prefixes), ends)
    return (amax if how == "max" else amin)(prefixes, -1).swapaxes(axis, -1), positions.swapaxes(axis, -1)


def cummax(input: TensorLike, axis: int) -> tuple[Tensor, Tensor]:
    """The greatest element so far along an axis, and its last position, as int64."""
    return _running("max", as_tensor("cummax", input), axis)


def cummin(input: TensorLike, axis: int) -> tuple[Tensor, Tensor]:
    """The least element so far along an axis, and its last position, as int32."""
    values, positions = _running("min", as_tensor("cummin", input), axis)
    return values, positions.int()


def diff(
    x: TensorLike, n: int = 1, axis: int = -1, prepend: TensorLike | None = None, append: TensorLike | None = None
) -> Tensor:
    """The differences of neighbours along an axis, taken `n` times."""
    result = concat([each for each in (prepend, x, append) if each is not None], axis)
    axis = axis_in(axis, result.ndim)
    for _ in range(n):
        later, earlier = result[along(axis, 1, None)], result[along(axis, None, -1)]
        result = later != earlier if result.dtype is dtypes.bool_ else later - earlier
    return result


def searchsorted(
    sorted_sequence: TensorLike, values: TensorLike, *, out_int32: bool = False, right: bool = False
) -> Tensor:
    """Where each value belongs in the last axis of `sorted_sequence`: before its equals, or `right` of them."""
    rows, sought = as_tensor("searchsorted", sorted_sequence), as_tensor("searchsorted", values)
    if axis_in(-1, rows.ndim):
        sought, rows = of_shape("searchsorted", sought, (*rows.shape[:-1], None)), rows[..., None, :]
    count = (rows <= sought[..., None] if right else rows < sought[..., None]).sum(-1)
    return count.int() if out_int32 else count


def bucketize(input: TensorLike, boundaries: Sequence[float], *, right: bool = False) -> Tensor:
    """The int32 number of the bucket that each element falls in, between the ascending `boundaries`."""
    return searchsorted(Tensor(boundaries), input, out_int32=True, right=right)


def intopk(x1: TensorLike, x2: TensorLike, k: int) -> Tensor:
    """For each row of scores in x1, whether the class in x2 is among its `k` best."""
    scores = of_rank("intopk", x1, 2)
    classes = of_shape("intopk", of_dtype("intopk", x2, dtypes.INDICES), scores.shape[:1])
    return (scores > gather_elements(scores, 1, classes[:, None])).sum(1) < k
