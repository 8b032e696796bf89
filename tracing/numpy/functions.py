"""NumPy's other functions, as a table onto tensors' methods. A parameter that an entry lacks is not supported."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from ... import ops
from ...abstract import as_dtype
from ...checks import make_error
from ...eager.arguments import to_tensor
from ...eager.rearranging import axis_in
from ...primitives.array.padding import PadND
from ...primitives.math import contraction, logic
from ..arrays import TracedArray, handles, unsupported
from ..sizes import Number
from .ufuncs import array_operand, numpy_type, operand

Axes = int | Sequence[int] | None


def _promoted(*values: Any) -> list[Any]:
    """Tensors of one dtype, in which Python's numbers have no width of their own."""
    operands = [operand(value) for value in values]
    kinds = (kind if isinstance(kind, np.dtype) else kind() for kind in map(numpy_type, operands))
    dtype = as_dtype(np.result_type(*kinds))
    return [to_tensor(x, dtype) for x in operands]


def _joined(arrays: Sequence[Any]) -> list[Any]:
    return _promoted(*map(array_operand, arrays))


def _on_tensor(*functions: Callable[..., Any]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """For an entry that gets its first argument as a tensor."""
    return partial(handles(*functions), first=array_operand)


def _require_elements(x: Any, axis: Axes, subject: str) -> None:
    """NumPy has no result for an empty axis, where a tensor's method has one."""
    axes = range(x.ndim) if axis is None else axis if isinstance(axis, Sequence) else (axis,)
    for size in (x.shape[axis_in(each, x.ndim)] for each in axes if x.ndim):
        error = make_error("invalid-value", f"{subject} needs an axis that is not empty")
        if isinstance(size, Number):
            size.recorder.numbers.require(size, operator.gt, error, f"an error for {subject} of an empty axis")
        elif not size:
            raise error


def _reduction(function: Callable[..., Any], method: str) -> None:
    @_on_tensor(function)
    def reduce(a: Any, axis: Axes = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
        x = a.astype(function(np.ones(1, numpy_type(a))).dtype if dtype is None else np.dtype(dtype))
        if method in ("max", "min"):
            _require_elements(x, axis, f"numpy.{method}")
        return x if axis == () else getattr(x, method)(axis, keepdims=keepdims).astype(x.dtype)


for _name in ("sum", "prod", "mean", "max", "min", "all", "any"):
    _reduction(getattr(np, _name), _name)
_reduction(np.amax, "max")
_reduction(np.amin, "min")


@_on_tensor(np.var)
def _var(a: Any, axis: Axes = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    return ops.var(a if a.dtype.is_float else a.astype("float64"), axis, ddof, keepdims)


@_on_tensor(np.std)
def _std(a: Any, axis: Axes = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    return _var(a, axis, ddof=ddof, keepdims=keepdims).sqrt()


@_on_tensor(np.cumsum)
def _cumsum(a: Any, axis: int | None = None) -> Any:
    dtype = np.cumsum(np.ones(1, numpy_type(a))).dtype
    return a.astype(dtype).cumsum(axis).astype(dtype)


_on_tensor(np.argmax)(lambda a, axis=None, *, keepdims=False: a.argmax(axis, keepdims))
_on_tensor(np.argmin)(lambda a, axis=None, *, keepdims=False: a.argmin(axis, keepdims))
_on_tensor(np.sort)(lambda a, axis=-1: ops.sort(a.ravel() if axis is None else a, axis or 0)[0])
_on_tensor(np.argsort)(lambda a, axis=-1: ops.argsort(a.ravel() if axis is None else a, axis or 0).long())
_on_tensor(np.shape)(lambda a: a.shape)
_on_tensor(np.ndim)(lambda a: a.ndim)
_on_tensor(np.size)(lambda a, axis=None: a.size if axis is None else a.shape[axis])
_on_tensor(np.copy)(lambda a: a.copy())
_on_tensor(np.reshape)(lambda a, shape: a.reshape(shape))
_on_tensor(np.ravel)(lambda a: a.ravel())
_on_tensor(np.transpose)(lambda a, axes=None: a.T if axes is None else a.transpose(axes))
_on_tensor(np.swapaxes)(lambda a, axis1, axis2: a.swapaxes(axis1, axis2))
_on_tensor(np.moveaxis)(lambda a, source, destination: a.movedim(source, destination))
_on_tensor(np.expand_dims)(lambda a, axis: a.expand_dims(axis))
_on_tensor(np.tile)(lambda a, reps: a.tile(reps))
_on_tensor(np.repeat)(lambda a, repeats, axis=None: a.repeat_interleave(repeats, axis))
_on_tensor(np.flip)(lambda m, axis=None: m.flip(tuple(range(m.ndim)) if axis is None else axis))
_on_tensor(np.roll)(lambda a, shift, axis=None: a.roll(shift, axis))
_on_tensor(np.tril)(lambda m, k=0: _as_matrix(m).tril(k))
_on_tensor(np.triu)(lambda m, k=0: _as_matrix(m).triu(k))
_on_tensor(np.zeros_like)(lambda a, dtype=None: _full_like(a, 0, dtype))
_on_tensor(np.ones_like)(lambda a, dtype=None: _full_like(a, 1, dtype))
_on_tensor(np.round, np.around)(lambda a: a.round() if a.dtype.is_float else a.copy())


def _as_matrix(m: Any) -> Any:
    return m.broadcast_to(m.shape * 2) if m.ndim == 1 else m


@_on_tensor(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    return ops.zeros_like(a, dtype=None if dtype is None else np.dtype(dtype)).copy_(operand(fill_value))


@_on_tensor(np.broadcast_to)
def _broadcast_to(array: Any, shape: Any) -> Any:
    sizes = shape if isinstance(shape, tuple | list) else (shape,)
    return ops.zeros(sizes, array.dtype).copy_(array)  # unlike `broadcast_to`, this takes no -1


@_on_tensor(np.squeeze)
def _squeeze(a: Any, axis: Axes = None) -> Any:
    """NumPy refuses an axis of another size than 1."""
    if axis is None:
        return a.reshape([size for size in a.shape if size != 1])
    axes = [axis_in(each, a.ndim) for each in (axis if isinstance(axis, Sequence) else (axis,))]
    if any(a.shape[each] != 1 for each in axes):
        raise make_error("dim-mismatch", f"numpy.squeeze needs a size of 1 on axis {axis}")
    return a.reshape([size for each, size in enumerate(a.shape) if each not in axes])


@_on_tensor(np.take)
def _take(a: Any, indices: Any, axis: int | None = None) -> Any:
    return (a.ravel() if axis is None else a).gather(array_operand(indices), axis or 0)


@_on_tensor(np.split)
def _split(ary: Any, indices_or_sections: Any, axis: int = 0) -> Any:
    if not isinstance(indices_or_sections, tuple | list):
        return list(ops.Split(axis, indices_or_sections)(ary))
    before = (slice(None),) * axis_in(axis, ary.ndim)
    return [ary[(*before, slice(*ends))] for ends in pairwise([None, *indices_or_sections, None])]


@_on_tensor(np.pad)
def _pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Any:
    if mode not in ("constant", "edge") or isinstance(constant_values, tuple | list):
        raise unsupported("this form of `numpy.pad`")
    widths = np.broadcast_to(np.array(pad_width, object), (array.ndim, 2)).tolist()
    if any(width < 0 for pair in widths for width in pair):
        raise make_error("invalid-value", f"numpy.pad needs no negative width, but got {pad_width}")
    value = to_tensor(constant_values, array.dtype) if mode == "constant" else None
    return PadND(mode, paired=True)(array, widths, value)


@handles(np.concatenate)
def _concatenate(arrays: Sequence[Any], axis: int | None = 0) -> Any:
    return ops.concat([x.ravel() if axis is None else x for x in _joined(arrays)], axis or 0)


@handles(np.stack)
def _stack(arrays: Sequence[Any], axis: int = 0) -> Any:
    return ops.stack(_joined(arrays), axis)


@handles(np.vstack)
def _vstack(tup: Sequence[Any]) -> Any:
    return ops.concat([x.reshape((1,) * (2 - x.ndim) + x.shape) for x in _joined(tup)])


@handles(np.hstack)
def _hstack(tup: Sequence[Any]) -> Any:
    parts = [x if x.ndim else x[None] for x in _joined(tup)]
    return ops.concat(parts, int(parts[0].ndim > 1))


@handles(np.where)
def _where(condition: Any, x: Any, y: Any, /) -> Any:
    return logic.Where()(array_operand(condition).astype("bool"), *_promoted(x, y))


@handles(np.clip)
def _clip(a: Any, a_min: Any = None, a_max: Any = None) -> Any:
    raised = TracedArray(array_operand(a)) if a_min is None else np.maximum(a, a_min)
    return raised if a_max is None else np.minimum(raised, a_max)


@handles(np.einsum)
def _einsum(subscripts: str, /, *operands: Any, optimize: object = False) -> Any:
    return contraction.Einsum(subscripts)(*_joined(operands))


@handles(np.outer)
def _outer(a: Any, b: Any) -> Any:
    left, right = _joined((a, b))
    return left.ravel()[:, None] * right.ravel()


@handles(np.dot)
def _dot(a: Any, b: Any) -> Any:
    left, right = _joined((a, b))
    if not left.ndim or not right.ndim:
        return left * right
    if right.ndim <= 2:
        return left @ right
    *batch, depth, width = right.shape
    columns = right.movedim(-2, 0).reshape(depth, math.prod(batch) * width)
    return (left @ columns).reshape((*left.shape[:-1], *batch, width))
