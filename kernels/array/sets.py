"""The SetSize kernel."""

from __future__ import annotations

from math import prod

import numpy as np

from ...checks import make_error
from ...primitives.array.sets import SetSize
from ..registry import kernel


@kernel(SetSize)
def set_size(op: SetSize, indices: np.ndarray, values: np.ndarray, shape: np.ndarray) -> np.ndarray:
    sizes = shape[:-1].tolist() or [1]
    if min(shape) < 0 or max(sizes) > (op.max_length or max(sizes)):
        limit = "at least 0" if op.max_length is None else f"in [0, {op.max_length}]"
        raise make_error("invalid-value", f"SetSize needs sizes that are {limit}, but got {shape.tolist()}")
    # Even unvalidated, an index must name one of the sets.
    checked = slice(None if op.validate_indices else -1)
    _require_within(indices, (indices[:, checked] < 0) | (indices[:, checked] >= shape[checked]), shape)
    if op.validate_indices:
        _require_ascending(indices)
    strides = [prod(sizes[axis + 1 :]) for axis in range(len(shape) - 1)]
    sets = indices[:, :-1] @ np.array(strides, np.int64)
    order = np.lexsort((values, sets))
    sets, values = sets[order], values[order]
    is_new = np.ones(len(sets), bool)
    is_new[1:] = (sets[1:] != sets[:-1]) | (values[1:] != values[:-1])
    return np.bincount(sets[is_new], minlength=prod(sizes)).astype(np.int32).reshape(sizes)


def _require_within(indices: np.ndarray, is_outside: np.ndarray, shape: np.ndarray) -> None:
    if is_outside.any():
        row = int(is_outside.any(axis=1).argmax())
        message = f"SetSize needs indices within {shape.tolist()}, but row {row} is {indices[row].tolist()}"
        raise make_error("index-out-of-range", message)


def _require_ascending(indices: np.ndarray) -> None:
    steps = np.diff(indices, axis=0)
    first_changes = steps[np.arange(len(steps)), (steps != 0).argmax(axis=1)]
    if (first_changes <= 0).any():
        row = int((first_changes <= 0).argmax()) + 1
        fault = "repeats" if first_changes[row - 1] == 0 else "belongs before"
        message = f"SetSize needs ascending indices, but row {row}, {indices[row].tolist()}, {fault} row {row - 1}"
        raise make_error("invalid-value", message, help="sort the indices, or pass `validate_indices=False`")
