"""Kernels for matrix products."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...primitives.math.linalg import BiasAdd, Gemm, MatMul
from ..precision import widened
from ..registry import kernel


def matrix_product(a: np.ndarray, b: np.ndarray, transpose_a: bool = False, transpose_b: bool = False) -> Any:
    """`a @ b`, in float32 for narrower floats."""
    if a.itemsize < 4:
        a, b = widened(a), widened(b)
    if transpose_a and a.ndim > 1:
        a = a.swapaxes(-1, -2)
    if transpose_b and b.ndim > 1:
        b = b.swapaxes(-1, -2)
    if a.ndim > 2 and b.ndim == 2 and a.size:  # one BLAS call, where NumPy would make one for each matrix of `a`
        return (a.reshape(-1, a.shape[-1]) @ b).reshape(*a.shape[:-1], b.shape[1])
    return a @ b


@kernel(MatMul)
def matmul(op: MatMul, a: np.ndarray, b: np.ndarray) -> Any:
    return matrix_product(a, b, op.transpose_a, op.transpose_b).astype(a.dtype, copy=False)


def _is_small_and_plain(op: MatMul, a: np.ndarray, b: np.ndarray) -> bool:
    return a.ndim == 2 == b.ndim and a.size < 4096 and a.itemsize >= 4 and not (op.transpose_a or op.transpose_b)


@kernel(MatMul, backend="cpu", specialise=lambda op, a, b: np.ndarray.dot if _is_small_and_plain(op, a, b) else None)
def matmul_without_overhead(op: MatMul, a: np.ndarray, b: np.ndarray) -> Any:
    # `dot` reaches BLAS in half the time that `@` takes, which is most of a small product.
    return a.dot(b) if _is_small_and_plain(op, a, b) else matmul(op, a, b)


@kernel(BiasAdd)
def bias_add(op: BiasAdd, x: np.ndarray, bias: np.ndarray) -> np.ndarray:
    result: np.ndarray = x + (bias if op.data_format == "NHWC" else bias.reshape(len(bias), *[1] * (x.ndim - 2)))
    return result


@kernel(Gemm)
def gemm(op: Gemm, a: np.ndarray, b: np.ndarray, c: np.ndarray | None) -> Any:
    result = matrix_product(a, b, op.transpose_a, op.transpose_b)
    if op.alpha != 1:
        result = result * op.alpha
    if c is not None and op.beta == 1:
        result += widened(c)
    elif c is not None and op.beta != 0:
        result = result + op.beta * widened(c)
    return result.astype(a.dtype, copy=False)
