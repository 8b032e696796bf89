"""Making tensors from sizes and from Python's data."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
import torch

from .... import ops
from ....abstract import DType, as_dtype, dtypes, unknown_dtype
from ....checks import make_error
from ....eager import Tensor
from ....eager.arguments import to_tensor
from ....ops.narrowing import no_rule
from ....primitives.array.creation import Full
from ....primitives.array.layout import ShapeOf
from ....primitives.core.instances import shared
from ....primitives.math.random import Random
from ...sizes import Number, extreme, is_integer
from ...tensor import TracedTensor
from ..kinds import default_float
from ..memory import UNKNOWN
from ..promotion import (
    HALVES,
    NUMBERS,
    REALS,
    accepted,
    as_scalar,
    cast,
    dtype_of,
    fitted,
    number_of,
    overflows,
    promote_types,
    result_type,
)
from ..requiring import require
from ..sharing import note_shared
from ..strides import Layout, contiguous, in_format, noted
from ..table import stands_for

_factory = partial(stands_for, layout=Layout.CONTIGUOUS)
_FULL, _SHAPE_OF = Full(), ShapeOf()
Maker = Callable[[Any, DType], Any]  # takes a shape and a dtype


def shape_from(*given: Any, size: Any = None) -> tuple[Any, ...]:
    """Sizes come one by one, as one sequence, or by keyword."""
    sizes = size if size is not None else given[0] if len(given) == 1 and isinstance(given[0], Sequence) else given
    return tuple(map(number_of, sizes))


def shape_like(x: TracedTensor) -> Any:
    return _SHAPE_OF(x)


def filled(value: Any, shape: Any, dtype: DType) -> Any:
    result = _FULL(shape, as_scalar("full", value, dtype))
    if dtype in HALVES and overflows(value, dtype):  # PyTorch lets that pass for a single element
        require("full", result, "n == 1", f"a number that {dtype} holds, not {value!r}", n=result.size)
    return result


def _unwritten(shape: Any, dtype: DType) -> Any:
    """The elements could be anything, as draws could."""
    return cast(shared(Random, "normal")(shape), dtype)


def enter_factory(name: str, make: Maker) -> None:
    """Enter `name`, `name_like` and `Tensor.new_name`."""

    @_factory(f"torch.{name}")
    def plain(*sizes: Any, size: Any = None, dtype: DType | None = None, memory_format: Any = None) -> Any:
        made = make(shape_from(*sizes, size=size), dtype or default_float())
        return in_format(made, memory_format or torch.contiguous_format, made)

    @stands_for(f"{name}_like", layout=Layout.NOTED)
    def like(input: TracedTensor, *, dtype: DType | None = None, memory_format: Any = None) -> Any:
        return in_format(make(shape_like(input), dtype or input.dtype), memory_format, input)

    @_factory(f"Tensor.new_{name}")
    def new(input: TracedTensor, *sizes: Any, size: Any = None, dtype: DType | None = None) -> Any:
        return make(shape_from(*sizes, size=size), dtype or input.dtype)


enter_factory("zeros", partial(filled, 0))
enter_factory("ones", partial(filled, 1))
enter_factory("empty", _unwritten)


@_factory("full")
def full(size: Any, fill_value: Any, *, dtype: DType | None = None) -> Any:
    value = number_of(fill_value)
    return filled(value, shape_from(size), dtype or dtype_of(value))


@stands_for("full_like", layout=Layout.NOTED)
def full_like(input: TracedTensor, fill_value: Any, *, dtype: DType | None = None, memory_format: Any = None) -> Any:
    return in_format(filled(fill_value, shape_like(input), dtype or input.dtype), memory_format, input)


@_factory("Tensor.new_full")
def new_full(input: TracedTensor, size: Any, fill_value: Any, *, dtype: DType | None = None) -> Any:
    return filled(fill_value, shape_from(size), dtype or input.dtype)


@_factory("scalar_tensor")
def scalar_tensor(s: Any, *, dtype: DType | None = None) -> Any:
    return as_scalar("scalar_tensor", s, dtype or default_float()).copy()


def _items(data: Any) -> Iterator[Any]:
    if isinstance(data, tuple | list | range):
        for each in data:
            yield from _items(each)
    else:
        yield data


def _stacked(data: Any, dtype: DType) -> Any:
    if isinstance(data, tuple | list | range):
        return ops.stack([_stacked(each, dtype) for each in data])
    if isinstance(data, np.ndarray):
        return _constant(data, dtype)
    if type(data) is TracedTensor:
        return cast(data.reshape(()), dtype)
    return cast(data, dtype) if dtype.is_float else fitted("tensor", data, dtype)


def _constant(data: Any, dtype: DType) -> Any:
    try:
        array = np.array(data)
    except ValueError:
        raise make_error("dim-mismatch", "tensor needs rows of one length") from None
    if dtype.is_integer and array.size and not isinstance(data, np.ndarray):
        for limit in (array.min(), array.max()):
            fitted("tensor", np.array(limit).item(), dtype)
    with np.errstate(all="ignore"):
        return to_tensor(Tensor(array.astype(dtype.numpy))).copy()


@stands_for("torch.tensor", layout=Layout.LIKE_OPERANDS)
def tensor(data: Any, dtype: DType | None = None) -> Any:
    if type(data) is TracedTensor:
        return in_format(cast(data, dtype).copy(), None, data)
    items = list(_items(data))
    found = {as_dtype(each.dtype) if isinstance(each, np.ndarray) else dtype_of(each) for each in items}
    if dtype is None and any(isinstance(each, Number) and each.is_numpys for each in items):
        raise no_rule("`tensor` of a float that NumPy has computed from a size", "give it a `dtype`")
    if unknown_dtype in (*found, dtype):
        dtype = unknown_dtype
    dtype = dtype or (reduce(promote_types, found) if found else default_float())
    if dtype is unknown_dtype or any(isinstance(each, TracedTensor | Number) for each in items):
        return contiguous(_stacked(data, dtype).copy())
    made = _constant(data, dtype)
    is_plain = not isinstance(data, np.ndarray) or data.flags.c_contiguous
    return contiguous(made) if is_plain else noted(made, UNKNOWN)


@stands_for("as_tensor", "asarray", layout=Layout.LIKE_OPERANDS)
def as_tensor(data: Any, dtype: DType | None = None, device: object = None) -> Any:
    if type(data) is TracedTensor:
        return cast(data, dtype)
    made = tensor(data, dtype)
    if isinstance(data, np.ndarray) and made.dtype is as_dtype(data.dtype):
        note_shared(made, data)
    return made


@stands_for("Tensor.new_tensor", layout=Layout.NOTED)
def new_tensor(input: TracedTensor, data: Any, dtype: DType | None = None) -> Any:
    return tensor(data, dtype or input.dtype)


@_factory("Tensor.new")
def new(input: TracedTensor, *args: Any) -> Any:
    """It takes sizes, or data. A `torch.Size` is sizes, and another tuple is data."""
    if len(args) == 1 and isinstance(args[0], torch.Size):
        return _unwritten(tuple(args[0]), input.dtype)
    if len(args) == 1 and isinstance(args[0], tuple | list | np.ndarray) and getattr(args[0], "shape", None) != ():
        return tensor(args[0], input.dtype)
    args = tuple(each.item() if isinstance(each, np.ndarray) else each for each in args)
    if not all(map(is_integer, args)):
        raise no_rule("`Tensor.new` of a tensor", "use `new_empty` or `new_tensor`")
    return _unwritten(args or (0,), input.dtype)


@_factory("arange")
def arange(start: Any = None, end: Any = None, step: Any = 1, *, dtype: DType | None = None) -> Any:
    if end is None:
        start, end = 0, start
    bounds = [number_of(each) for each in (0 if start is None else start, end, step)]
    is_whole = all(map(is_integer, bounds))
    if not is_whole and dtype is not None and dtype.is_integer:
        if any(not is_integer(each) and (isinstance(each, Number) or each % 1) for each in bounds):
            raise no_rule("`arange` of integers between floats", "give it integers")
        bounds, is_whole = [each if is_integer(each) else int(each) for each in bounds], True
    result = ops.range(*(cast(each, dtypes.int64 if is_whole else dtypes.float64) for each in bounds))
    return accepted("arange", cast(result, dtype or (dtypes.int64 if is_whole else default_float())), REALS)


def _spaced(subject: str, start: Any, end: Any, steps: Any) -> Any:
    """In float64. Unlike `ops.linspace`, it takes 0 steps."""
    count = number_of(steps)
    first, last = (cast(number_of(each), dtypes.float64) for each in (start, end))
    if result_type(start, end) in dtypes.COMPLEX:
        raise no_rule(f"`{subject}` of complex numbers")
    shares = cast(arange(count), dtypes.float64) / cast(extreme(max, count - 1, 1), dtypes.float64)
    return first + (last - first) * shares


@_factory("linspace")
def linspace(start: Any, end: Any, steps: Any, *, dtype: DType | None = None) -> Any:
    return accepted("linspace", cast(_spaced("linspace", start, end, steps), dtype or default_float()), NUMBERS)


@_factory("logspace")
def logspace(start: Any, end: Any, steps: Any, base: float = 10.0, *, dtype: DType | None = None) -> Any:
    powers = base ** _spaced("logspace", start, end, steps)
    return accepted("logspace", cast(powers, dtype or default_float()), NUMBERS)


@_factory("eye")
def eye(n: Any, m: Any = None, *, dtype: DType | None = None) -> Any:
    return ops.eye(number_of(n), number_of(m), dtype or default_float())


def _window(
    shape: Callable[..., Any], window_length: Any, periodic: bool = True, *args: Any, dtype: Any = None, **keywords: Any
) -> Any:
    """`shape` takes the phase, which goes from 0 to 2 pi."""
    count = number_of(window_length)
    period = cast(extreme(max, count if periodic else count - 1, 1), dtypes.float64)
    values = shape(cast(arange(count), dtypes.float64) * (2 * math.pi) / period, *args, **keywords)
    values = ops.where(cast(count, dtypes.int64) == 1, 1, values)
    return accepted("a window", cast(values, dtype or default_float()), dtypes.FLOATS)


def _hamming(phase: Any, alpha: float = 0.54, beta: float = 0.46) -> Any:
    return alpha - beta * ops.cos(phase)


_WINDOWS: dict[str, Callable[..., Any]] = {
    "hann": lambda phase: 0.5 - 0.5 * ops.cos(phase),
    "hamming": _hamming,
    "blackman": lambda phase: 0.42 - 0.5 * ops.cos(phase) + 0.08 * ops.cos(2 * phase),
    "bartlett": lambda phase: 1 - abs(phase / math.pi - 1),
}
for _name, _shape in _WINDOWS.items():
    _factory(f"{_name}_window")(partial(_window, _shape))


def _triangle_indices(upper: bool, row: Any, col: Any, offset: Any = 0, *, dtype: DType | None = None) -> Any:
    """Their count is no polynomial in the sizes, so those are needed as numbers."""
    rows, columns, diagonal = (int(number_of(each)) for each in (row, col, offset))
    if min(rows, columns) < 0:
        raise make_error("invalid-value", f"a triangle needs sizes of 0 or more, but got {rows} and {columns}")
    indices = (np.triu_indices if upper else np.tril_indices)(rows, diagonal, columns)
    return _constant(np.stack(indices), dtype or dtypes.int64)


_factory("triu_indices")(partial(_triangle_indices, True))
_factory("tril_indices")(partial(_triangle_indices, False))
