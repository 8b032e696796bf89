"""Kernels for arithmetic on each element alone."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

from ...abstract.dtypes import BOOL, FLOATS, INTEGERS
from ...checks import make_error
from ...primitives import Primitive
from ...primitives.math import elementwise as p
from ..precision import lowest_finite
from ..registry import InPlace, kernel
from ..ufuncs import register_ufuncs

register_ufuncs({p.Abs: np.abs, p.Neg: np.negative, p.Sign: np.sign, p.Reciprocal: np.reciprocal, p.Sqrt: np.sqrt})
register_ufuncs({p.Floor: np.floor, p.Ceil: np.ceil, p.Round: np.rint, p.Trunc: np.trunc})
register_ufuncs({p.Exp: np.exp, p.Expm1: np.expm1, p.Log: np.log, p.Log1p: np.log1p, p.Tanh: np.tanh})
register_ufuncs({p.Add: np.add, p.Sub: np.subtract, p.Mul: np.multiply, p.Maximum: np.maximum, p.Minimum: np.minimum})
register_ufuncs({p.Div: np.divide, p.FloorDiv: np.floor_divide, p.FloorMod: np.mod, p.Mod: np.fmod})


@kernel(p.Floor, p.Ceil, p.Round, p.Trunc, dtypes=INTEGERS | BOOL)
def round_integers(op: Primitive, x: np.ndarray) -> np.ndarray:
    return x


@kernel(p.Div, p.FloorDiv, p.FloorMod, p.Mod, dtypes=INTEGERS)
def divide_integers(op: p.Broadcasting, x: np.ndarray, y: np.ndarray) -> Any:
    if x.size and np.count_nonzero(y) < y.size:
        raise make_error(
            "invalid-value", f"{op.name} needs a divisor other than 0", help="cast to a float dtype for inf"
        )
    if op.operator == "/":
        return (x - np.fmod(x, y)) // y
    return x // y if op.operator == "//" else x % y if op.operator == "%" else np.fmod(x, y)


@kernel(p.Pow)
def power(op: p.Pow, x: np.ndarray, y: np.ndarray) -> Any:
    if x.dtype.kind not in "iu":
        return np.power(x, y.astype(x.dtype, copy=False))
    if y.dtype.kind in "iu" and (y >= 0).all():
        return np.power(x, y.astype(x.dtype, copy=False))
    return np.power(x, y.astype(np.float64)).astype(x.dtype)


@kernel(p.Pow, backend="cpu", dtypes=FLOATS)
def small_power(op: p.Pow, x: np.ndarray, y: np.ndarray) -> Any:
    """Variances square and GELU cubes, and multiplying is many times quicker than `pow`."""
    exponent = y.item() if y.size == 1 and y.ndim <= x.ndim else None
    if exponent not in (2, 3):
        return power(op, x, y)
    result = x * x
    if exponent == 3:
        result *= x
    return result


@kernel(p.Sum)
def add_all(op: p.Sum, *arrays: np.ndarray) -> Any:
    return reduce(np.add, arrays)


@kernel(p.Greatest)
def greatest(op: p.Greatest, *arrays: np.ndarray) -> Any:
    return reduce(np.maximum, arrays)


@kernel(p.Least)
def least(op: p.Least, *arrays: np.ndarray) -> Any:
    return reduce(np.minimum, arrays)


@kernel(p.Mean)
def mean(op: p.Mean, *arrays: np.ndarray) -> Any:
    return (reduce(np.add, arrays) / len(arrays)).astype(arrays[0].dtype, copy=False)


def _clip_into(op: p.Clip, out: np.ndarray | None, x: np.ndarray, low: Any, high: Any) -> Any:
    # The limits are copied, since `out` may be one of them.
    low, high = (None if limit is None else limit.reshape(())[()] for limit in (low, high))
    if op.finite and x.dtype.kind not in "iu":
        lowest = lowest_finite(x.dtype)[()]
        low, high = lowest if low is None else low, -lowest if high is None else high
    if low is None and high is None:
        return x if out is None else np.copyto(out, x)
    return np.clip(x, low, high, out=out).astype(x.dtype, copy=False)


@kernel(p.Clip, in_place=InPlace(_clip_into, elementwise=True))
def clip(op: p.Clip, x: np.ndarray, low: np.ndarray | None, high: np.ndarray | None) -> Any:
    return _clip_into(op, None, x, low, high)
