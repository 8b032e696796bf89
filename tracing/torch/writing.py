"""In-place operations. They may neither broadcast their target, nor cast a result to a lower kind of dtype."""

from __future__ import annotations

from ...abstract import DType, dtypes, unknown_dtype
from ...checks import make_error
from ..tensor import TracedTensor
from . import strides
from .aliasing import store
from .requiring import require

_REMEDY = "make a new tensor, as `x = x * y` does"


def category(dtype: DType) -> int:
    """Bools come before integers, those before floats, and those before complex numbers."""
    return 0 if dtype is dtypes.bool_ else 1 if dtype.is_integer else 3 if dtype in dtypes.COMPLEX else 2


def write(subject: str, target: TracedTensor, result: TracedTensor) -> None:
    if result is target:
        return
    if unknown_dtype not in (result.dtype, target.dtype) and category(result.dtype) > category(target.dtype):
        message = f"{subject} gives {result.dtype}, which cannot be written to {target.abstract}"
        raise make_error("dtype-mismatch", message, help=_REMEDY)
    strides.require_writable(target)
    if result.type is not target.type and not _keeps_shape(subject, target, result):
        return
    store(target, result if result.dtype is target.dtype else result.astype(target.dtype))


def _keeps_shape(subject: str, target: TracedTensor, result: TracedTensor) -> bool:
    """Requires it. False if it surely does not, so that the target stays as it was."""
    if result.ndim != target.ndim:
        message = f"{subject} gives {result.abstract}, which cannot be written to {target.abstract}"
        raise make_error("rank-mismatch", message, help=_REMEDY)
    for axis, (own, new) in enumerate(zip(target.shape, result.shape, strict=True)):
        if own is not new:
            needs = f"a result of size {{0}} on axis {axis} and not {{1}}, since it writes in place"
            require(subject, target, "own == new", needs, "broadcast-mismatch", own=own, new=new)
            if type(own) is type(new) is int and own != new:
                return False
    return True
