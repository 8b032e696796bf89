"""Kernels that refuse negative coordinates."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...checks import make_error
from ...primitives import Primitive
from ...primitives.array.coordinates import NEEDS, GatherNd, ScatteringSlices
from ...primitives.array.indexing import GatherND
from ...primitives.array.scattering import ScatterND
from ...primitives.core.instances import shared
from ..registry import kernel, run_kernel


def _without_negatives(op: Primitive, indices: np.ndarray) -> np.ndarray:
    if indices.size and indices.min() < 0:
        raise make_error("index-out-of-range", f"{op.name} needs {NEEDS}, but got {indices.min()}")
    return indices


@kernel(GatherNd)
def gather(op: GatherNd, x: np.ndarray, indices: np.ndarray) -> Any:
    return run_kernel(shared(GatherND, op.batch_dims), (x, _without_negatives(op, indices)))


@kernel(ScatteringSlices)
def scatter(op: ScatteringSlices, x: np.ndarray, indices: np.ndarray, updates: np.ndarray) -> Any:
    return run_kernel(ScatterND(reduction=op.reduction), (x, _without_negatives(op, indices), updates))
