"""Products and distances of vectors and matrices, in terms of the primitives."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from ..checks import make_error, to_ints
from ..eager import Tensor, functions
from ..eager.rearranging import axis_in
from .annotations import TensorLike
from .elementwise import add, maximum, mul, sub
from .formulas import scaled
from .linalg import bmm, matmul, mm
from .narrowing import as_tensor, of_rank, of_shape
from .rearranging import diagonal

__all__ = [
    "addmm", "baddbmm", "cdist", "cosine_similarity", "cross", "dist", "dot", "inner", "kron", "mv", "tensor_dot",
    "trace",
]  # fmt: skip


def addmm(input: TensorLike, mat1: TensorLike, mat2: TensorLike, *, beta: float = 1, alpha: float = 1) -> Tensor:
    """`beta * input + alpha * mat1 @ mat2`, for matrices."""
    return add(scaled(input, beta), scaled(mm(mat1, mat2), alpha))


def baddbmm(input: TensorLike, batch1: TensorLike, batch2: TensorLike, beta: float = 1, alpha: float = 1) -> Tensor:
    """As `addmm`, for batches of matrices."""
    return add(scaled(input, beta), scaled(bmm(of_rank("baddbmm", batch1, 3), batch2), alpha))


def mv(mat: TensorLike, vec: TensorLike) -> Tensor:
    """The product of a matrix and a vector."""
    return matmul(of_rank("mv", mat, 2), of_rank("mv", vec, 1))


def tensor_dot(x1: TensorLike, x2: TensorLike, axes: int | Sequence[int | Sequence[int]]) -> Tensor:
    """The sum of products over the last and the first `axes` axes, or over a pair of lists of axes."""
    a, b = as_tensor("tensor_dot", x1), as_tensor("tensor_dot", x2)
    pair = axes if isinstance(axes, Sequence) else (range(-axes, 0), range(axes))
    left, right = ([axis_in(axis, x.ndim) for axis in to_ints(named)] for x, named in zip((a, b), pair, strict=True))
    if len(left) != len(right):
        raise make_error("invalid-value", f"tensor_dot needs as many axes of each tensor, but got {axes}")
    a, b = a.movedim(left, range(-len(left), 0)), b.movedim(right, range(len(right)))
    rows, summed, columns = a.shape[: a.ndim - len(left)], a.shape[a.ndim - len(left) :], b.shape[len(right) :]
    b = of_shape("tensor_dot", b, (*summed, *columns))
    product = mm(a.reshape(prod(rows), prod(summed)), b.reshape(prod(summed), prod(columns)))
    return product.reshape((*rows, *columns))


def dot(input: TensorLike, other: TensorLike) -> Tensor:
    """The sum of products over the last axis of `input` and the last but one of `other`. Neither is a vector."""
    axis_in(-2, as_tensor("dot", input).ndim)
    return tensor_dot(input, other, (-1, -2))


def inner(input: TensorLike, other: TensorLike) -> Tensor:
    """The sum of products over the last axis of each."""
    return tensor_dot(input, other, (-1, -1)) if input.ndim and other.ndim else mul(input, other)


def kron(input: TensorLike, other: TensorLike) -> Tensor:
    """The Kronecker product."""
    a, b = as_tensor("kron", input), as_tensor("kron", other)
    left, right = ((1,) * (max(a.ndim, b.ndim) - x.ndim) + x.shape for x in (a, b))
    a = a.reshape([each for size in left for each in (size, 1)])
    b = b.reshape([each for size in right for each in (1, size)])
    return (a * b).reshape([m * n for m, n in zip(left, right, strict=True)])


def cross(input: TensorLike, other: TensorLike, dim: int | None = None) -> Tensor:
    """The cross products of the vectors along `dim`, which by default is the first axis of size 3."""
    a = as_tensor("cross", input)
    first = (axis for axis, size in enumerate(a.shape) if size == 3)
    axis = axis_in(next(first, -1) if dim is None else dim, a.ndim)
    a = of_shape("cross", a, [3 if each == axis else None for each in range(a.ndim)])
    b = of_shape("cross", other, a.shape)
    return a.roll(-1, axis) * b.roll(1, axis) - a.roll(1, axis) * b.roll(-1, axis)


def trace(input: TensorLike) -> Tensor:
    """The sum of a matrix's diagonal, in its own dtype."""
    x = of_rank("trace", input, 2)
    return diagonal(x).sum(dtype=x.dtype)


def dist(input: TensorLike, other: TensorLike, p: float = 2) -> Tensor:
    """The `p`-norm of the difference."""
    return functions.vector_norm(sub(input, other), p)


def cdist(x1: TensorLike, x2: TensorLike, p: float = 2.0) -> Tensor:
    """The distance of each row of x1 [..., P, M] from each row of x2 [..., R, M]."""
    a = as_tensor("cdist", x1)
    axis_in(-2, a.ndim)
    b = of_shape("cdist", x2, (*a.shape[:-2], None, a.shape[-1]))
    return functions.vector_norm(a[..., :, None, :] - b[..., None, :, :], p, -1)


def cosine_similarity(x1: TensorLike, x2: TensorLike, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between the vectors along `dim`."""
    lengths = mul(functions.vector_norm(x1, 2, dim), functions.vector_norm(x2, 2, dim))
    return mul(x1, x2).sum(dim) / maximum(lengths, eps)
