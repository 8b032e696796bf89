"""Kernels that work on each element alone."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

from ..abstract import as_dtype
from ..primitives import Primitive
from ..primitives import elementwise as p
from .registry import kernel

_UFUNCS: dict[type[Primitive], Any] = {
    p.Abs: np.abs, p.Neg: np.negative, p.Sign: np.sign, p.Floor: np.floor, p.Ceil: np.ceil, p.Round: np.rint,
    p.Reciprocal: np.reciprocal, p.Sqrt: np.sqrt, p.Exp: np.exp, p.Expm1: np.expm1, p.Log: np.log, p.Log1p: np.log1p,
    p.Sin: np.sin, p.Cos: np.cos, p.Tan: np.tan, p.Asin: np.arcsin, p.ACos: np.arccos, p.Atan: np.arctan,
    p.Sinh: np.sinh, p.Cosh: np.cosh, p.Tanh: np.tanh, p.Asinh: np.arcsinh, p.Acosh: np.arccosh, p.Atanh: np.arctanh,
    p.LogicalNot: np.logical_not, p.Invert: np.invert, p.IsNan: np.isnan,
    p.Add: np.add, p.Sub: np.subtract, p.Mul: np.multiply, p.FloorDiv: np.floor_divide, p.FloorMod: np.mod,
    p.Mod: np.fmod, p.Maximum: np.maximum, p.Minimum: np.minimum,
    p.LogicalAnd: np.logical_and, p.LogicalOr: np.logical_or, p.LogicalXor: np.logical_xor,
    p.BitwiseAnd: np.bitwise_and, p.BitwiseOr: np.bitwise_or, p.BitwiseXor: np.bitwise_xor,
    p.LeftShift: np.left_shift, p.RightShift: np.right_shift,
    p.Equal: np.equal, p.NotEqual: np.not_equal, p.Less: np.less, p.LessEqual: np.less_equal,
    p.Greater: np.greater, p.GreaterEqual: np.greater_equal,
}  # fmt: skip


def _register(primitive: type[Primitive], ufunc: Any) -> None:
    kernel(primitive)(lambda op, *arrays: ufunc(*arrays))


for _primitive, _ufunc in _UFUNCS.items():
    _register(_primitive, _ufunc)


@kernel(p.Div)
def divide(op: p.Div, x: np.ndarray, y: np.ndarray) -> Any:
    return (x - np.fmod(x, y)) // y if x.dtype.kind in "iu" else x / y


@kernel(p.Pow)
def power(op: p.Pow, x: np.ndarray, y: np.ndarray) -> Any:
    if x.dtype.kind in "iu" and y.dtype.kind in "iu" and (y >= 0).all():
        return np.power(x, y.astype(x.dtype))
    return np.power(x, y.astype(x.dtype if as_dtype(x.dtype).is_float else np.float64)).astype(x.dtype, copy=False)


@kernel(p.Sum, p.Greatest, p.Least)
def accumulate(op: Primitive, *arrays: np.ndarray) -> Any:
    return reduce({p.Greatest: np.maximum, p.Least: np.minimum}.get(type(op), np.add), arrays)


@kernel(p.Mean)
def mean(op: p.Mean, *arrays: np.ndarray) -> Any:
    return (reduce(np.add, arrays) / len(arrays)).astype(arrays[0].dtype)


@kernel(p.IsInf)
def is_inf(op: p.IsInf, x: np.ndarray) -> Any:
    return np.isinf(x) & np.where(x > 0, op.positive, op.negative)


@kernel(p.Where)
def where(op: p.Where, condition: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.where(condition, x, y)


@kernel(p.Clip)
def clip(op: p.Clip, x: np.ndarray, low: np.ndarray | None, high: np.ndarray | None) -> Any:
    x = x if low is None else np.maximum(x, low.reshape(()))
    return x if high is None else np.minimum(x, high.reshape(()))


@kernel(p.Convert)
def convert(op: p.Convert, x: np.ndarray) -> np.ndarray:
    return x.astype(op.dtype.numpy, copy=False)


@kernel(p.ConvertLike)
def convert_like(op: p.ConvertLike, x: np.ndarray, like: np.ndarray) -> np.ndarray:
    return convert(p.Convert(as_dtype(like.dtype), op.saturate, op.round_mode), x)
