"""Evenly spaced numbers, windows, and the indices of a triangle."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .... import ops
from ....abstract import DType, dtypes
from ....checks import make_error
from ....ops.narrowing import no_rule
from ...sizes import Number, extreme, is_integer
from ..kinds import default_float
from ..promotion import (
    NUMBERS,
    REALS,
    accepted,
    cast,
    number_of,
    result_type,
)
from ..strides import Layout
from ..table import stands_for
from .literals import constant

_factory = partial(stands_for, layout=Layout.CONTIGUOUS)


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
    return constant(np.stack(indices), dtype or dtypes.int64)


_factory("triu_indices")(partial(_triangle_indices, True))
_factory("tril_indices")(partial(_triangle_indices, False))
