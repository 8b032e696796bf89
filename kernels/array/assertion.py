"""The kernel of a model's own test."""

from __future__ import annotations

import numpy as np

from ...checks import make_error
from ...primitives.array.assertion import Assert
from ..registry import kernel


@kernel(Assert)
def assert_true(op: Assert, condition: np.ndarray) -> np.ndarray:
    if not condition.all():
        raise make_error("invalid-value", f"the model raises {op.message}")
    return condition
