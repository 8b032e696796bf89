"""Normalization layers."""

from __future__ import annotations

from .....abstract import dtypes
from .....checks import At, CheckAndConvert
from ..departures import refusal
from ..kernels import Use


@refusal("scale-of-another-dtype", "RMSNormalization", "cast the input or the scale", of_kernel=False)
def scale_like_the_input(check: CheckAndConvert, use: Use) -> None:
    """With no kernel for two dtypes, it expands the node into operators that multiply the two without a cast."""
    x, scale = use.tensor(0), use.tensor(1)
    holds = x.dtype is scale.dtype or dtypes.unknown_dtype in (x.dtype, scale.dtype)
    at = [At(x, None, "dtype"), At(scale, None, "dtype")]
    check.require(holds, "target-load", "an input and a scale of one dtype", got=(x.dtype, scale.dtype), at=at)
