"""The precision that kernels compute in."""

from __future__ import annotations

import numpy as np

from ..abstract import as_dtype


def widened(x: np.ndarray) -> np.ndarray:
    """A narrow float array as float32, in which sums keep their accuracy and BLAS works. Others as they are."""
    return x.astype(np.float32) if x.itemsize < 4 and as_dtype(x.dtype).is_float else x
