"""The slice kernel."""

from __future__ import annotations

from operator import itemgetter
from typing import Any

import numpy as np

from ...primitives.array.slicing import Slice
from ..registry import kernel


def _index(
    op: Slice, x: np.ndarray, starts: np.ndarray, ends: np.ndarray, axes: np.ndarray | None, steps: np.ndarray | None
) -> tuple[Any, ...]:
    index = [slice(None)] * x.ndim
    named = range(starts.size) if axes is None else axes.tolist()
    strides = [1] * starts.size if steps is None else steps.tolist()
    for axis, start, end, step in zip(named, starts.tolist(), ends.tolist(), strides, strict=True):
        index[axis] = slice(max(start, -x.shape[axis]) if op.clamps_start else start, end, step)
    return (*index, ...)


@kernel(Slice, specialise=lambda *arguments: itemgetter(_index(*arguments)))
def take_slice(op: Slice, x: np.ndarray, *bounds: Any) -> Any:
    return x[_index(op, x, *bounds)]
