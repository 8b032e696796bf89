"""Memory that a tensor shares with a NumPy array. A write to either side leaves the verdict undecided."""

from __future__ import annotations

import numpy as np

from ...ops.narrowing import no_rule
from ..recorder import Recorder
from ..tensor import TracedTensor

_REMEDY = "copy the array or clone the tensor first"


def note_shared(x: TracedTensor, array: np.ndarray) -> None:
    x.type.recorder.shared_arrays.append((x.owner, array, array.tobytes()))


def require_own_memory(target: TracedTensor) -> None:
    """Before a write to a tensor."""
    if any(owner is target.owner for owner, _, _ in target.type.recorder.shared_arrays):
        raise no_rule("a write to a tensor that shares its memory with a NumPy array", _REMEDY)


def require_unchanged(recorder: Recorder, operands: list[TracedTensor]) -> None:
    """Before tensors are read."""
    for owner, array, elements in recorder.shared_arrays:
        if any(owner is x.owner for x in operands) and array.tobytes() != elements:
            raise no_rule("a write to a NumPy array that shares its memory with a tensor", _REMEDY)
