"""Reductions, running totals and softmax. A tensor of rank 0 counts as having one axis."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from .... import ops
from ....abstract import DType, dtypes
from ....abstract.dtypes import FLOATS
from ....checks import make_error, to_ints
from ....eager import functions
from ....eager.rearranging import axis_in
from ....ops.narrowing import no_rule
from ....primitives.core.instances import shared
from ....primitives.math.reduction import Accumulate, Reduce, Softmax
from ...sizes import extreme
from ...tensor import TracedTensor
from .. import strides
from ..promotion import INEXACT, NUMBERS, ORDERED, REALS, WHOLE, accepted, cast, floating, number_of, real_only
from ..requiring import require
from ..strides import Layout
from ..table import stands_for
from ..writing import category
from .arithmetic import maximum, minimum, sub
from .unary import magnitude

_reduction = partial(stands_for, layout=Layout.CONTIGUOUS)


def axes_of(subject: str, x: Any, dim: Any) -> tuple[int, ...]:
    """None of them stands for all."""
    given = () if dim is None else to_ints(number_of(dim))
    if len(given) > 1 and len({axis_in(axis, x.ndim or 1) for axis in given}) < len(given):
        raise make_error("invalid-value", f"{subject} needs distinct axes, but got {given}")
    return given


def _reduced(how: str, x: Any, dim: Any, keepdim: bool) -> Any:
    return shared(Reduce, how, bool(keepdim), False, True)(x, axes_of(how, x, dim) or None)


def _sizes_on(x: Any, dim: Any) -> list[Any]:
    shape = x.shape if x.ndim else (1,)
    return [shape[axis_in(axis, len(shape))] for axis in axes_of("a reduction", x, dim)] or list(shape)


def require_elements(subject: str, x: Any, dim: Any) -> None:
    for size in _sizes_on(x, dim):
        require(subject, x, "n >= 1", "at least one element on each axis that it reduces", n=size)


def with_an_axis(function: Callable[[Any], Any], x: Any) -> Any:
    """`function(x)`, for a function that needs an axis and gives one tensor or several."""
    if x.abstract.rank != 0:
        return function(x)
    result = function(x.reshape(1))
    return tuple(each.reshape(()) for each in result) if isinstance(result, tuple) else result.reshape(())


def _totalled(subject: str, x: Any, dtype: DType | None) -> Any:
    return accepted(subject, cast(x, dtype or (dtypes.int64 if x.dtype in WHOLE else None)))


def _total(how: str, input: Any, dim: Any = None, keepdim: bool = False, *, dtype: DType | None = None) -> Any:
    if dtype is dtypes.bool_:
        return _reduced("any" if how == "sum" else "all", cast(input, dtype), dim, keepdim)
    return _reduced(how, _totalled(how, input, dtype), dim, keepdim)


def _running(how: str, input: Any, dim: int, *, dtype: DType | None = None) -> Any:
    if dtype is dtypes.bool_:
        raise no_rule(f"`cum{how}` in bools")
    return with_an_axis(lambda x: shared(Accumulate, how)(x, dim), _totalled(f"cum{how}", input, dtype))


def _quantified(how: str, input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    x = cast(input, dtypes.bool_)
    result = x.copy() if isinstance(dim, tuple | list) and not dim else _reduced(how, x, dim, keepdim)
    return cast(result, dtypes.uint8) if input.dtype is dtypes.uint8 else result


def _extreme(how: str, input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    require_elements(how, input, dim)
    return _reduced(how, accepted(how, input, ORDERED), dim, keepdim)


def _position(how: str, input: Any, dim: Any = None, keepdim: bool = False) -> Any:
    require_elements(f"arg{how}", input, dim)
    x = accepted(f"arg{how}", input, REALS)
    return with_an_axis(lambda x: functions.position(how, x, number_of(dim), keepdim), x)


def _max_or_min(how: str, input: Any, dim: Any = None, keepdim: bool = False, *, other: Any = None) -> Any:
    if type(dim) is TracedTensor or other is not None:
        other = dim if other is None else other
        return strides.like((maximum if how == "max" else minimum)(input, other), input, other)
    values = _extreme(how, input, dim, keepdim)
    if dim is None:
        return values
    return values, with_an_axis(lambda x: functions.position(how, x, dim, keepdim), input)


for _how in ("sum", "prod"):
    _reduction(_how)(partial(_total, _how))
    _reduction(f"cum{_how}")(partial(_running, _how))
for _how in ("all", "any"):
    _reduction(_how)(partial(_quantified, _how))
for _how in ("max", "min"):
    _reduction(f"a{_how}")(partial(_extreme, _how))
    _reduction(f"arg{_how}")(partial(_position, _how))
    _reduction(_how)(partial(_max_or_min, _how))


@_reduction("aminmax")
def aminmax(input: TracedTensor, *, dim: int | None = None, keepdim: bool = False) -> Any:
    return _extreme("min", input, dim, keepdim), _reduced("max", input, dim, keepdim)


@_reduction("mean")
def mean(input: TracedTensor, dim: Any = None, keepdim: bool = False, *, dtype: DType | None = None) -> Any:
    return _reduced("mean", accepted("mean", cast(input, dtype), INEXACT), dim, keepdim)


@_reduction("nansum")
def nansum(input: Any, dim: Any = None, keepdim: bool = False, *, dtype: DType | None = None) -> Any:
    x = accepted("nansum", input, ORDERED)
    return _total("sum", ops.masked_fill(x, ops.isnan(x), 0) if x.dtype.is_float else x, dim, keepdim, dtype=dtype)


@_reduction("nanmean")
def nanmean(input: TracedTensor, dim: Any = None, keepdim: bool = False, *, dtype: DType | None = None) -> Any:
    x = cast(accepted("nanmean", input, FLOATS), dtype)
    return nansum(x, dim, keepdim) / cast(_total("sum", x == x, dim, keepdim), x.dtype)


@_reduction("count_nonzero")
def count_nonzero(input: TracedTensor, dim: Any = None) -> Any:
    return _total("sum", cast(input, dtypes.bool_), dim)


def _spread(
    subject: str, input: Any, dim: Any = None, unbiased: Any = None, keepdim: bool = False, *, correction: Any = None
) -> Any:
    """`var`, `std`, or either with the mean."""
    if isinstance(dim, bool):
        dim, unbiased = None, dim
    x = accepted(subject, input, INEXACT)
    lost = number_of(correction) if correction is not None else int(unbiased is not False)
    count = math.prod(_sizes_on(x, dim)) - lost
    squares = _reduced("sum_square", magnitude(x - _reduced("mean", x, dim, True)), dim, keepdim)
    spread = squares / cast(extreme(max, count, 0) if isinstance(lost, int) else count, squares.dtype)
    spread = ops.sqrt(spread) if subject.startswith("std") else spread
    return (spread, _reduced("mean", x, dim, keepdim)) if subject.endswith("mean") else spread


for _name in ("var", "std", "var_mean", "std_mean"):
    _reduction(_name)(partial(_spread, _name))


@_reduction("logsumexp", "special.logsumexp")
def logsumexp(input: TracedTensor, dim: Any, keepdim: bool = False) -> Any:
    if isinstance(dim, tuple | list) and not dim:
        raise no_rule("`logsumexp` over no axes")
    return _reduced("log_sum_exp", real_only("logsumexp", floating("logsumexp", input)), dim, keepdim)


@_reduction("logcumsumexp")
def logcumsumexp(input: TracedTensor, dim: int) -> Any:
    x = accepted("logcumsumexp", real_only("logcumsumexp", input), FLOATS)
    return with_an_axis(lambda x: ops.logcumsumexp(x, dim), x)


def _softmax(form: str, input: TracedTensor, dim: int, dtype: DType | None = None) -> Any:
    x = accepted("softmax" if form == "plain" else "log_softmax", cast(input, dtype), FLOATS)
    return with_an_axis(shared(Softmax, dim, form), x)


_reduction("softmax", "special.softmax")(partial(_softmax, "plain"))
_reduction("log_softmax", "special.log_softmax")(partial(_softmax, "log"))


def _for_norm(subject: str, input: Any, dtype: DType | None) -> Any:
    x = accepted(subject, input, INEXACT)
    if dtype is not None and x.dtype in INEXACT:
        narrows = dtype.bits < x.dtype.bits or (dtype.bits == x.dtype.bits and dtype is not x.dtype)
        if narrows or category(dtype) != category(x.dtype):
            raise make_error("dtype-mismatch", f"{subject} cannot compute in {dtype} for {x.abstract}")
    x = cast(x, dtype)
    return x if x.dtype.is_float else magnitude(x)


@_reduction("linalg.vector_norm")
def vector_norm(input: Any, ord: Any = 2, dim: Any = None, keepdim: bool = False, *, dtype: DType | None = None) -> Any:
    x, order = _for_norm("norm", input, dtype), float(number_of(ord))
    axes = axes_of("norm", x, dim) or None
    if order < 0 or order == math.inf:
        require_elements("norm", x, dim)
    return with_an_axis(lambda x: functions.vector_norm(x, order, axes, keepdim), x)


@_reduction("torch.norm", "Tensor.norm")
def norm(input: Any, p: Any = "fro", dim: Any = None, keepdim: bool = False, dtype: DType | None = None) -> Any:
    if p == "nuc":
        raise no_rule("the nuclear norm, which takes singular values")
    if isinstance(p, str) and p != "fro":
        raise make_error("invalid-attribute", f"there is no norm {p!r}")
    return vector_norm(input, 2 if p is None or isinstance(p, str) else p, dim, keepdim, dtype=dtype)


@_reduction("linalg.norm")
def any_norm(input: Any, ord: Any = None, dim: Any = None, keepdim: bool = False, *, dtype: DType | None = None) -> Any:
    count = input.ndim if dim is None else len(axes_of("norm", input, dim))
    if count not in (1, 2) and (dim is not None or ord is not None):
        raise make_error("rank-mismatch", f"linalg.norm takes one axis or two, but got {count} of {input.abstract}")
    if ord is None or (count == 1 and not isinstance(ord, str)):
        return vector_norm(input, 2 if ord is None else ord, dim, keepdim, dtype=dtype)
    return matrix_norm(input, ord, (0, 1) if dim is None else dim, keepdim, dtype=dtype)


@_reduction("linalg.matrix_norm")
def matrix_norm(
    input: Any, ord: Any = "fro", dim: Any = (-2, -1), keepdim: bool = False, *, dtype: DType | None = None
) -> Any:
    x, axes = _for_norm("matrix_norm", input, dtype), axes_of("matrix_norm", input, dim)
    if len(axes) == 2 and ord in (-1, -math.inf):
        require_elements("matrix_norm", x, axes[ord == -1])
    if len(axes) == 2 and ord in (1, math.inf):  # that of an empty matrix is 0
        sums = _reduced("l1", x, axes[ord != 1], True)
        return ops.maximum(_reduced("max", sums, axes, keepdim), 0)
    return ops.norm(x, ord, axes, keepdim)


@_reduction("dist")
def dist(input: TracedTensor, other: TracedTensor, p: Any = 2) -> Any:
    return vector_norm(sub(input, other), p)


@_reduction("trace")
def trace(input: TracedTensor) -> Any:
    return ops.trace(_totalled("trace", accepted("trace", input, NUMBERS), None))
