"""The kernel of `x[i]`."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...primitives.array.layout_adapters import Index
from ..registry import kernel
from .indexing import gather, out_of_range


@kernel(Index)
def index(op: Index, x: np.ndarray, indices: np.ndarray) -> Any:
    """One index gives a view, so that a loop over the rows copies nothing."""
    if indices.ndim:
        return gather(op, x, indices)
    axis = op.axis % x.ndim
    try:
        return x[(*[slice(None)] * axis, indices.item(), ...)]
    except IndexError:
        raise out_of_range(op, indices, axis, x.shape[axis]) from None
