"""In MindSpore's products and quotients, a tensor of rank 0 yields its dtype as a Python number does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...eager import TensorMethods

_NAMES = frozenset({"mul", "multiply", "div", "divide", "true_divide", "truediv", "rmul", "rtruediv"})


def with_scalar_yielding(name: str, operands: Sequence[Any]) -> Sequence[Any]:
    """The operands of a call of `name`, such as `ops.Mul` or `__rmul__`."""
    pair: Sequence[Any] = operands[:2]
    if (
        name.rpartition(".")[2].strip("_").lower() not in _NAMES
        or [isinstance(x, TensorMethods) for x in pair] != [True] * 2
    ):
        return operands
    first, second = operands[:2]
    is_one_kind = any(getattr(first.dtype, kind) and getattr(second.dtype, kind) for kind in ("is_float", "is_integer"))
    if first.dtype is second.dtype or not is_one_kind or (first.ndim == 0) == (second.ndim == 0):
        return operands
    dtype = (second if first.ndim == 0 else first).dtype
    return (first.astype(dtype), second.astype(dtype), *operands[2:])
