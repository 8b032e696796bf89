"""Kernels for comparisons and logic."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...primitives.math import logic as p
from ..registry import kernel
from ..ufuncs import register_ufuncs, undispatched

register_ufuncs({p.LogicalAnd: np.logical_and, p.LogicalOr: np.logical_or, p.LogicalXor: np.logical_xor})
register_ufuncs({p.LogicalNot: np.logical_not, p.IsNan: np.isnan, p.IsFinite: np.isfinite})
register_ufuncs({p.Equal: np.equal, p.Less: np.less, p.Greater: np.greater})
register_ufuncs({p.NotEqual: np.not_equal, p.LessEqual: np.less_equal, p.GreaterEqual: np.greater_equal})


@kernel(p.IsInf)
def is_inf(op: p.IsInf, x: np.ndarray) -> Any:
    return np.isinf(x) if op.positive and op.negative else np.isinf(x) & np.where(x > 0, op.positive, op.negative)


@kernel(p.Where, specialise=lambda op, *arrays: undispatched(np.where))
def where(op: p.Where, condition: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.where(condition, x, y)
