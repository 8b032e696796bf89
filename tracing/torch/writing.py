"""In-place operations. They may neither broadcast their target, nor cast a result to a lower kind of dtype."""

from __future__ import annotations

from ...abstract import DType, dtypes, unknown_dtype
from ...checks import make_error
from ...ops.narrowing import of_shape
from ..tensor import TracedTensor
from . import strides


def category(dtype: DType) -> int:
    """Bools come before integers, those before floats, and those before complex numbers."""
    return 0 if dtype is dtypes.bool_ else 1 if dtype.is_integer else 3 if dtype in dtypes.COMPLEX else 2


def write(subject: str, target: TracedTensor, result: TracedTensor) -> None:
    if result is target:
        return
    if unknown_dtype not in (result.dtype, target.dtype) and category(result.dtype) > category(target.dtype):
        message = f"{subject} gives {result.dtype}, which cannot be written to {target.abstract}"
        raise make_error("dtype-mismatch", message, help="make a new tensor, as `x = x * y` does, or convert it first")
    strides.require_writable(target)
    if result.type is not target.type and result.shape is not target.shape:
        result = of_shape(subject, result, target.shape)  # type: ignore[assignment]
    target.replace(result if result.dtype is target.dtype else result.astype(target.dtype))
