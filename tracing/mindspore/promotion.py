"""In MindSpore's products and quotients, a tensor of rank 0 yields its dtype as a Python number does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...eager import TensorMethods

_NAMES = frozenset({"mul", "multiply", "div", "divide", "true_divide", "truediv", "rmul", "rtruediv"})


def with_scalar_yielding(name: str, operands: Sequence[Any]) -> Sequence[Any]:
    """The operands of a call of `name`, such as `ops.Mul` or `__rmul__`."""
    operator = name.rpartition(".")[2].strip("_").lower()
    tensors = [x for x in operands[:2] if isinstance(x, TensorMethods)]
    if operator not in _NAMES or len(tensors) != 2:
        return operands
    first, second = operands[:2]
    are_floats = first.dtype.is_float and second.dtype.is_float
    are_integers = first.dtype.is_integer and second.dtype.is_integer
    if first.dtype is second.dtype or not (are_floats or are_integers) or (first.ndim == 0) == (second.ndim == 0):
        return operands
    dtype = (second if first.ndim == 0 else first).dtype
    return (first.astype(dtype), second.astype(dtype), *operands[2:])
