"""Kernels for Einstein summation, determinants and grouped products."""

from __future__ import annotations

import numpy as np

from ...primitives.math.contraction import ELLIPSIS, Det, Einsum, GroupedMatMul, parse_equation
from ..index_bounds import require_between
from ..precision import widened
from ..registry import kernel
from .linalg import matrix_product

_WORTH_PLANNING = 1024  # elements; planning an order of contractions takes longer than a small sum


@kernel(Einsum)
def einsum(op: Einsum, *arrays: np.ndarray) -> np.ndarray:
    terms, output = parse_equation(op.equation)
    equation = f"{','.join(terms)}->{output}".replace(ELLIPSIS, "...")
    plan = len(arrays) > 1 and sum(x.size for x in arrays) > _WORTH_PLANNING
    return np.asarray(np.einsum(equation, *map(widened, arrays), optimize=plan), arrays[0].dtype)


@kernel(Det)
def det(op: Det, x: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.det(widened(x)), x.dtype)


@kernel(GroupedMatMul)
def grouped_matmul(
    op: GroupedMatMul, x: np.ndarray, weights: np.ndarray, groups: np.ndarray, bias: np.ndarray | None
) -> np.ndarray:
    require_between(op, "groups", groups, 0, len(weights) - 1)
    result = np.empty((*groups.shape, weights.shape[1 if op.transpose_weights else 2]), x.dtype)
    for group in np.unique(groups):
        rows, slots = np.nonzero(groups == group)
        products = matrix_product(x[rows], weights[group], transpose_b=op.transpose_weights)
        result[rows, slots] = products if bias is None else products + widened(bias[group])
    return result
