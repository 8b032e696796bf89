"""The functions of `mindspore.numpy`. What they make is 32 bits wide by default."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ... import mint, ops
from ...abstract import dtypes
from ...abstract.dtypes import DTypeLike
from ...checks import make_error
from ...eager import Tensor, TensorMethods
from ...eager.arguments import tensor
from ...eager.functions import Axes, converted, widened
from ...ops.narrowing import no_rule
from .methods import METHODS

_NARROWED = {dtypes.int64: dtypes.int32, dtypes.float64: dtypes.float32}
_AS_IN_OPS = """
    broadcast_to expand_dims isfinite isinf isnan logical_and logical_not logical_or matmul
    maximum minimum moveaxis multiply ravel reshape square squeeze stack subtract swapaxes where
"""
FUNCTIONS: dict[str, Callable[..., Any]] = {name: getattr(ops, name) for name in _AS_IN_OPS.split()}
FUNCTIONS |= {"abs": ops.abs, "absolute": ops.abs, "add": ops.add, "divide": ops.div, "power": ops.pow}


def _function(function: Callable[..., Any]) -> Callable[..., Any]:
    FUNCTIONS[function.__name__.removeprefix("_")] = function
    return function


def _of_floats(function: Callable[[Tensor], Tensor]) -> Callable[[Tensor], Tensor]:
    return lambda x: function(widened(x, dtypes.INTEGERS | dtypes.BOOL, dtypes.float32))


FUNCTIONS |= {name: _of_floats(getattr(ops, name)) for name in ("ceil", "cos", "sin", "tanh")}
FUNCTIONS |= {name: getattr(ops, name) for name in ("exp", "floor", "log", "sqrt")}


@_function
def _outer(a: Tensor, b: Tensor) -> Tensor:
    return ops.outer(a.ravel(), b.ravel())


@_function
def _asarray(a: Any, dtype: DTypeLike | None = None) -> Any:
    if isinstance(a, TensorMethods):
        return converted(a, dtype)
    x = tensor(a, dtype)
    return x if dtype is not None else converted(x, _NARROWED.get(x.dtype))


@_function
def _array(obj: Any, dtype: DTypeLike | None = None, copy: bool = True) -> Any:
    return _asarray(obj, dtype).copy()


@_function
def _full(shape: Any, fill_value: Any, dtype: DTypeLike | None = None) -> Any:
    return _asarray(fill_value, dtype).broadcast_to(shape if isinstance(shape, tuple | list) else (shape,))


@_function
def _full_like(a: Tensor, fill_value: Any, dtype: DTypeLike | None = None) -> Any:
    return _full(a.shape, fill_value, dtype or a.dtype)


@_function
def _zeros(shape: Any, dtype: DTypeLike = dtypes.float32) -> Tensor:
    return ops.zeros(shape, dtype)


@_function
def _ones(shape: Any, dtype: DTypeLike = dtypes.float32) -> Tensor:
    return ops.ones(shape, dtype)


@_function
def _zeros_like(a: Tensor, dtype: DTypeLike | None = None) -> Tensor:
    return ops.zeros(a.shape, dtype or a.dtype)


@_function
def _ones_like(a: Tensor, dtype: DTypeLike | None = None) -> Tensor:
    return ops.ones(a.shape, dtype or a.dtype)


FUNCTIONS["empty"] = _zeros


@_function
def _arange(start: Any, stop: Any = None, step: Any = None, dtype: DTypeLike | None = None) -> Any:
    start, stop = (0, start) if stop is None else (start, stop)
    x = ops.arange(start, stop, 1 if step is None else step)
    if x.shape[0] < 1:
        raise make_error("invalid-value", "numpy.arange needs to give one number or more")
    return converted(x, dtype or _NARROWED.get(x.dtype))


@_function
def _linspace(start: float, stop: float, num: int = 50, *, dtype: DTypeLike | None = None) -> Tensor:
    return mint.linspace(start, stop, num, dtype=dtype)


@_function
def _logspace(start: float, stop: float, num: int = 50, *, base: float = 10.0, dtype: DTypeLike | None = None) -> Any:
    return converted(base ** ops.linspace(start, stop, num), dtype)


@_function
def _eye(N: int, M: int | None = None, *, dtype: DTypeLike = dtypes.float32) -> Tensor:  # noqa: N803
    return ops.eye(N, M, dtype)


@_function
def _identity(n: int, dtype: DTypeLike = dtypes.float32) -> Tensor:
    return ops.eye(n, n, dtype)


@_function
def _meshgrid(*xi: Tensor, indexing: str = "xy") -> Any:
    return ops.meshgrid(*xi, indexing=indexing)


@_function
def _tril(m: Tensor, k: int = 0) -> Tensor:
    return m.tril(k)


@_function
def _triu(m: Tensor, k: int = 0) -> Tensor:
    return m.triu(k)


@_function
def _split(x: Tensor, indices_or_sections: int | Sequence[int], axis: int = 0) -> Any:
    if isinstance(indices_or_sections, int):
        return ops.Split(axis, indices_or_sections)(x)
    return ops.tensor_split(x, indices_or_sections, axis)


@_function
def _roll(a: Tensor, shift: Any, axis: Axes = None) -> Tensor:
    return a.roll(shift, axis)


@_function
def _concatenate(arrays: Sequence[Tensor], axis: int = 0) -> Tensor:
    if len({each.dtype for each in arrays}) > 1:
        raise no_rule("`mindspore.numpy.concatenate` of several dtypes")
    return ops.concat(arrays, axis)


@_function
def _transpose(a: Tensor, axes: Sequence[int] | None = None) -> Tensor:
    return a.transpose() if axes is None else a.transpose(axes)


@_function
def _tile(a: Tensor, reps: Any) -> Tensor:
    return a.tile(reps)


@_function
def _repeat(a: Tensor, repeats: Any, axis: int | None = None) -> Tensor:
    return a.repeat_interleave(repeats, axis)


@_function
def _tensordot(a: Tensor, b: Tensor, axes: Any = 2) -> Tensor:
    return ops.tensor_dot(a, b, axes)


@_function
def _mean(a: Tensor, axis: Axes = None, keepdims: bool = False) -> Any:
    return METHODS["mean"](a, axis, keepdims)
