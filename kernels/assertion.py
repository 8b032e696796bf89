"""The kernel of a model's own test."""

from __future__ import annotations

import numpy as np

from ..checks import refusal
from ..primitives.assertion import Assert
from .registry import kernel


@kernel(Assert)
def assert_true(op: Assert, condition: np.ndarray) -> np.ndarray:
    if not condition.all():
        raise refusal("invalid-value", f"the model raises {op.message}")
    return condition
