"""Kernels for reductions, running totals and softmax."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np

from ...abstract import as_dtype, dtypes
from ...primitives.math.reduction import Accumulate, ArgReduce, Reduce, Softmax
from ..precision import widened
from ..registry import kernel

Axes = tuple[int, ...]
_LARGE = 4096  # elements, from which a pass over the data costs more than a call


def _limits(x: np.ndarray) -> tuple[float, float]:
    dtype = as_dtype(x.dtype)
    return (-np.inf, np.inf) if dtype.is_float else dtype.limits


def _sum(x: np.ndarray, axes: Axes) -> Any:
    return np.add.reduce(x, axes, keepdims=True)


def _mean(x: np.ndarray, axes: Axes) -> Any:
    total, count = _sum(x, axes), prod(x.shape[axis] for axis in axes)
    if x.dtype.kind in "fc":
        return total / count if count else total * np.nan
    return np.sign(total) * (abs(total) // max(count, 1))  # toward zero, and exact where floats would not be


def _max(x: np.ndarray, axes: Axes) -> Any:
    return np.maximum.reduce(x, axes, keepdims=True, initial=None if x.size else _limits(x)[0])


def _min(x: np.ndarray, axes: Axes) -> Any:
    return np.minimum.reduce(x, axes, keepdims=True, initial=None if x.size else _limits(x)[1])


def _as_float(x: np.ndarray) -> np.ndarray:
    return x if x.dtype.kind == "f" else x.astype(np.float64)


def _log_sum_exp(x: np.ndarray, axes: Axes) -> Any:
    x = _as_float(x)
    peak = _max(x, axes)
    peak = np.where(np.isfinite(peak), peak, 0)
    return np.log(_sum(np.exp(x - peak), axes)) + peak


# Each keeps the reduced axes, and may widen the dtype.
_REDUCTIONS: dict[str, Callable[[np.ndarray, Axes], Any]] = {
    "sum": _sum,
    "mean": _mean,
    "max": _max,
    "min": _min,
    "prod": lambda x, axes: np.multiply.reduce(x, axes, keepdims=True),
    "all": lambda x, axes: np.logical_and.reduce(x, axes, bool, keepdims=True),
    "any": lambda x, axes: np.logical_or.reduce(x, axes, bool, keepdims=True),
    "l1": lambda x, axes: _sum(np.abs(x), axes),
    "l2": lambda x, axes: np.sqrt(_sum(np.square(_as_float(x)), axes)),
    "sum_square": lambda x, axes: _sum(np.square(x), axes),
    "log_sum": lambda x, axes: np.log(_sum(_as_float(x), axes)),
    "log_sum_exp": _log_sum_exp,
}


def _chosen_axes(op: Reduce, x: np.ndarray, axes: np.ndarray | None) -> Axes:
    if axes is None or not axes.size or not x.ndim:
        return () if op.noop_without_axes else tuple(range(x.ndim))
    return tuple({axis % x.ndim for axis in axes.ravel().tolist()})


_SINGLE_UFUNCS: dict[str, np.ufunc] = {
    "sum": np.add, "mean": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum,
    "all": np.logical_and, "any": np.logical_or,
}  # fmt: skip


def _specialise_reduce(op: Reduce, x: np.ndarray, axes: np.ndarray | None) -> Callable[[np.ndarray], Any] | None:
    """For small arrays whose dtype NumPy keeps, and that need no widening."""
    kept = {"all": ["bool"], "any": ["bool"], "mean": ["float32", "float64"]}.get(
        op.how, ["float32", "float64", "int64"]
    )
    if op.how not in _SINGLE_UFUNCS or x.dtype not in kept or not 0 < x.size < _LARGE:
        return None
    run: Callable[..., Any] = _SINGLE_UFUNCS[op.how].reduce
    chosen, keeps = _chosen_axes(op, x, axes), op.keep_dims
    if op.how != "mean":
        return lambda x: run(x, chosen, None, None, keeps)
    count = np.array(prod(x.shape[axis] for axis in chosen), x.dtype)
    return lambda x: run(x, chosen, None, None, keeps) / count


@kernel(Reduce, specialise=_specialise_reduce)
def reduce(op: Reduce, x: np.ndarray, axes: np.ndarray | None) -> np.ndarray:
    chosen = _chosen_axes(op, x, axes)
    result = np.asarray(_REDUCTIONS[op.how](widened(x), chosen))
    if op.how not in ("all", "any"):
        result = result.astype(x.dtype, copy=False)
    return result if op.keep_dims else result.squeeze(chosen)


def _row_sums(rows: np.ndarray) -> np.ndarray:
    """The sum of each row of a matrix. BLAS takes a third of NumPy's time on short rows."""
    sums: np.ndarray = rows @ np.ones(rows.shape[1], rows.dtype)
    return sums


def _has_short_rows(x: np.ndarray, length: int) -> bool:
    # Longer rows need the accuracy of NumPy's pairwise sums.
    return x.size >= _LARGE and length <= _LARGE and x.flags.c_contiguous


@kernel(Reduce, backend="cpu", dtypes={dtypes.float32, dtypes.float64}, specialise=_specialise_reduce)
def reduce_rows(op: Reduce, x: np.ndarray, axes: np.ndarray | None) -> np.ndarray:
    if op.how in ("sum", "mean") and x.size >= _LARGE:
        chosen = _chosen_axes(op, x, axes)
        kept = x.shape[: x.ndim - len(chosen)]
        length = x.size // prod(kept)
        if chosen and min(chosen) == len(kept) and _has_short_rows(x, length):
            sums = _row_sums(x.reshape(-1, length))
            result = sums if op.how == "sum" else sums / length
            return result.reshape(kept + (1,) * len(chosen) if op.keep_dims else kept)
    return reduce(op, x, axes)


def _specialise_arg_reduce(op: ArgReduce, x: np.ndarray) -> Callable[[np.ndarray], Any] | None:
    is_plain = x.size and not op.last and widened(x) is x and op.dtype.numpy == np.intp
    find, axis, keeps = np.ndarray.argmax if op.how == "max" else np.ndarray.argmin, op.axis, op.keep_dims
    return (lambda x: find(x, axis, keepdims=keeps)) if is_plain else None


@kernel(ArgReduce, specialise=_specialise_arg_reduce)
def arg_reduce(op: ArgReduce, x: np.ndarray) -> np.ndarray:
    length = x.shape[op.axis]
    if length == 0:  # the result is empty too, but NumPy refuses
        return np.zeros_like(x.sum(op.axis, keepdims=op.keep_dims), op.dtype.numpy)
    find = np.argmax if op.how == "max" else np.argmin
    positions = find(widened(np.flip(x, op.axis) if op.last else x), op.axis, keepdims=op.keep_dims)
    return np.asarray(length - 1 - positions if op.last else positions, op.dtype.numpy)


_ACCUMULATORS: dict[str, np.ufunc] = {"sum": np.add, "prod": np.multiply, "log_sum_exp": np.logaddexp}


def _specialise_accumulate(op: Accumulate, x: np.ndarray, axis: np.ndarray) -> Callable[[np.ndarray], Any] | None:
    if op.exclusive or op.reverse or not x.size or widened(x) is not x:
        return None
    run, along, dtype = _ACCUMULATORS[op.how].accumulate, int(axis.item()), x.dtype
    return lambda x: run(x, along, dtype)


@kernel(Accumulate, specialise=_specialise_accumulate)
def accumulate(op: Accumulate, x: np.ndarray, axis: np.ndarray) -> np.ndarray:
    ufunc, along = _ACCUMULATORS[op.how], int(axis.item())
    source = widened(x)
    result = np.empty(x.shape, source.dtype)
    direction = -1 if op.reverse else 1
    steps, totals = (each.swapaxes(0, along)[::direction] for each in (source, result))
    if op.exclusive:
        totals[:1] = ufunc.identity
        steps, totals = steps[:-1], totals[1:]
    ufunc.accumulate(steps, 0, result.dtype, totals)
    return result.astype(x.dtype, copy=False)


def probabilities(x: np.ndarray, axis: int) -> np.ndarray:
    """The softmax of an array of float32 or wider."""
    result: np.ndarray = x - np.maximum.reduce(x, axis, keepdims=True, initial=-np.inf)
    np.exp(result, out=result)
    result /= np.add.reduce(result, axis, keepdims=True)
    return result


def log_probabilities(x: np.ndarray, axis: int) -> np.ndarray:
    """The log-softmax of an array of float32 or wider."""
    result: np.ndarray = x - _max(x, (axis,))
    if x.size:
        # The greatest score's term is 1. Leaving it out keeps a log-probability near 0 accurate.
        terms = np.exp(result)
        np.put_along_axis(terms, x.argmax(axis, keepdims=True), 0, axis)
        result -= np.log1p(_sum(terms, (axis,)))
    return result


def _first_greatest(x: np.ndarray, axis: int) -> np.ndarray:
    result = np.zeros_like(x)
    if x.size:
        np.put_along_axis(result, x.argmax(axis, keepdims=True), 1, axis)
    return result


_SOFTMAX_FORMS = {"plain": probabilities, "log": log_probabilities, "hard": _first_greatest}


def _specialise_softmax(op: Softmax, x: np.ndarray) -> Callable[[np.ndarray], Any] | None:
    if op.flatten or x.size >= _LARGE or widened(x) is not x:
        return None
    form, axis = _SOFTMAX_FORMS[op.form], op.axis
    return lambda x: form(x, axis)


@kernel(Softmax, specialise=_specialise_softmax)
def softmax(op: Softmax, x: np.ndarray) -> np.ndarray:
    scores, axis = widened(x), op.axis
    if op.flatten:
        scores, axis = scores.reshape(prod(x.shape[:axis]), prod(x.shape[axis:])), 1
    return _SOFTMAX_FORMS[op.form](scores, axis).reshape(x.shape).astype(x.dtype, copy=False)


@kernel(Softmax, backend="cpu", dtypes={dtypes.float32}, specialise=_specialise_softmax)
def softmax_of_rows(op: Softmax, x: np.ndarray) -> np.ndarray:
    """Subtracting each row's greatest score is over half the work, so it is done only if the sums show a need."""
    length = prod(x.shape[op.axis :])
    if op.form == "plain" and _has_short_rows(x, length) and (op.flatten or length == x.shape[op.axis]):
        with np.errstate(all="ignore"):
            rows: np.ndarray = np.exp(x.reshape(-1, length))
            sums = _row_sums(rows)
        if sums.min() > 1e-6 and sums.max() < 1e30:
            rows *= np.reciprocal(sums)[:, None]
            return rows.reshape(x.shape)
    return softmax(op, x)
