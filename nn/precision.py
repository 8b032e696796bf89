"""The float dtype that `Cell.to_float` sets for the calls within a cell."""

from __future__ import annotations

from contextvars import ContextVar
from typing import Any

from ..abstract import DType
from ..eager import Tensor, TensorMethods
from ..eager.proxy import Proxy

float_dtype: ContextVar[DType | None] = ContextVar("primcheck.float_dtype", default=None)


def in_precision(x: Any) -> Any:
    """A float tensor in the current precision, and anything else as it is."""
    dtype = float_dtype.get()
    is_tensor = isinstance(x, TensorMethods | Proxy)
    return x.astype(dtype) if dtype is not None and is_tensor and x.dtype.is_float and x.dtype is not dtype else x


def operand(weight: Any) -> Tensor:
    """A layer's weight as its primitives take it. None stays None."""
    tensor: Tensor = in_precision(weight.tensor if isinstance(weight, Proxy) else weight)
    return tensor
