"""The precision that kernels compute in."""

from __future__ import annotations

from functools import cache

import numpy as np

from ..abstract import as_dtype


def widened(x: np.ndarray) -> np.ndarray:
    """A narrow float array as float32, in which sums keep their accuracy and BLAS works. Others as they are."""
    return x.astype(np.float32) if x.itemsize < 4 and as_dtype(x.dtype).is_float else x


@cache
def lowest_finite(dtype: np.dtype) -> np.ndarray:
    """The lowest finite value of a float dtype."""
    if dtype.kind == "f" and dtype.itemsize > 1:
        return np.array(np.finfo(dtype).min)
    import ml_dtypes  # slow to import, and only narrow floats need it

    return np.array(ml_dtypes.finfo(dtype).min)  # type: ignore[no-untyped-call]
