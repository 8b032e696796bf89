"""Operands that the specification lets differ in dtype, and the runtime does not.

With no kernel for the pair, it expands the node into operators that need one dtype.
"""

from __future__ import annotations

from .....abstract import AbstractTensor, dtypes
from .....checks import At, CheckAndConvert
from ..departures import refusal
from ..kernels import Use


@refusal("values-of-another-dtype", "Attention", "cast the values", of_kernel=False)
def values_like_the_queries(check: CheckAndConvert, use: Use) -> None:
    _require_one_dtype(check, use.tensor(0), use.tensor(2), "queries and values of one dtype")


@refusal("scale-of-another-dtype", "RMSNormalization", "cast the input or the scale", of_kernel=False)
def scale_like_the_input(check: CheckAndConvert, use: Use) -> None:
    _require_one_dtype(check, use.tensor(0), use.tensor(1), "an input and a scale of one dtype")


def _require_one_dtype(check: CheckAndConvert, x: AbstractTensor, y: AbstractTensor, needs: str) -> None:
    holds = x.dtype is y.dtype or dtypes.unknown_dtype in (x.dtype, y.dtype)
    at = [At(x, None, "dtype"), At(y, None, "dtype")]
    check.require(holds, "target-load", needs, got=(x.dtype, y.dtype), at=at)
