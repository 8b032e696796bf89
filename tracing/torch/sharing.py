"""Memory that a tensor shares with a NumPy array. A write to either side leaves the verdict undecided."""

from __future__ import annotations

import numpy as np

from ...ops.narrowing import no_rule
from ..recorder import Recorder
from ..tensor import TracedTensor

_REMEDY = "copy the array or clone the tensor first"
_MAX_FLOATS = 4096  # the elements of a larger float tensor decide no size


def note_shared(x: TracedTensor, array: np.ndarray) -> None:
    watched = np.empty(0) if x.dtype.is_float and array.size > _MAX_FLOATS else array
    x.type.recorder.shared_arrays.append((x.owner, watched, watched.tobytes()))


def require_own_memory(target: TracedTensor) -> None:
    """Before a write to a tensor."""
    if any(owner is target.owner for owner, _, _ in target.type.recorder.shared_arrays):
        raise no_rule("a write to a tensor that shares its memory with a NumPy array", _REMEDY)


def require_unchanged(recorder: Recorder) -> None:
    """Before each call, and at the end of a run."""
    if any(array.tobytes() != elements for _, array, elements in recorder.shared_arrays):
        raise no_rule("a write to a NumPy array that shares its memory with a tensor", _REMEDY)
