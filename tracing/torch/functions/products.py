"""Products of vectors and matrices. Their operands are not promoted, but must have one dtype."""

from __future__ import annotations

from functools import partial, reduce
from string import ascii_letters
from typing import Any

import numpy as np

from .... import mint, ops
from ....abstract import AbstractTensor, dtypes
from ....checks import At, CheckAndConvert, make_error, to_ints
from ....eager import functions
from ....eager.rearranging import axis_in
from ....ops.narrowing import no_rule, of_rank, of_shape
from ....primitives.fused.layers import InvertMatrices
from ....primitives.math.linalg import Gemm
from ...tensor import TracedTensor
from .. import strides
from ..demands import demands, same_dtype
from ..promotion import HALVES, INEXACT, NUMBERS, accepted, promoted, real_only
from ..strides import Layout
from ..table import stands_for
from .arithmetic import scaled
from .unary import conj

_product = partial(stands_for, layout=Layout.CONTIGUOUS)
_GEMM = Gemm()
_WIDE_FLOATS = frozenset({dtypes.float32, dtypes.float64})


@_product("matmul", "linalg.matmul", "Tensor.__matmul__")
def matmul(input: Any, other: Any) -> Any:
    return ops.matmul(input, other)


_product("Tensor.__rmatmul__")(lambda input, other: matmul(other, input))
_product("mm")(lambda input, mat2: ops.mm(input, mat2))
_product("bmm")(mint.bmm)
_product("mv")(lambda input, vec: ops.mv(input, vec))
_product("dot")(lambda input, tensor: mint.dot(input, tensor))
_product("vdot")(lambda input, other: mint.dot(conj(input), other))


@_product("outer", "ger")
def outer(input: Any, vec2: Any) -> Any:
    x, y = promoted("outer", of_rank("outer", input, 1), of_rank("outer", vec2, 1))
    return x[:, None] * y


def _added(subject: str, input: Any, product: Any, beta: Any, alpha: Any) -> Any:
    """`input` broadcasts to the product, and not the other way."""
    same_dtype(subject, input, product)
    return scaled(subject, ops.broadcast_to(input, product.shape), beta) + scaled(subject, product, alpha)


@_product("addmm")
def addmm(input: Any, mat1: Any, mat2: Any, *, beta: Any = 1, alpha: Any = 1) -> Any:
    if type(beta) is int and type(alpha) is int and beta == alpha == 1:
        return _GEMM(accepted("addmm", mat1, NUMBERS), mat2, input)
    return _added("addmm", input, ops.mm(mat1, mat2), beta, alpha)


@_product("addmv")
def addmv(input: Any, mat: Any, vec: Any, *, beta: Any = 1, alpha: Any = 1) -> Any:
    return _added("addmv", input, ops.mv(mat, vec), beta, alpha)


@_product("addr")
def addr(input: Any, vec1: Any, vec2: Any, *, beta: Any = 1, alpha: Any = 1) -> Any:
    start, product = promoted("addr", input, outer(vec1, vec2))
    if product.dtype is dtypes.bool_:
        raise no_rule("`addr` of bools")
    return strides.like(_added("addr", start, product, beta, alpha), input)


@_product("linalg.multi_dot")
def multi_dot(tensors: Any) -> Any:
    if len(tensors) < 2:
        raise make_error("arity", f"multi_dot needs at least 2 tensors, but got {len(tensors)}")
    ends = [of_rank("multi_dot", x, 1, 2) for x in (tensors[0], tensors[-1])]
    return reduce(matmul, [ends[0], *(of_rank("multi_dot", x, 2) for x in tensors[1:-1]), ends[1]])


@_product("baddbmm")
def baddbmm(input: Any, batch1: Any, batch2: Any, *, beta: Any = 1, alpha: Any = 1) -> Any:
    return _added("baddbmm", input, mint.bmm(batch1, batch2), beta, alpha)


@_product("addbmm")
def addbmm(input: Any, batch1: Any, batch2: Any, *, beta: Any = 1, alpha: Any = 1) -> Any:
    products = mint.bmm(batch1, batch2)
    return _added("addbmm", input, products.sum(0, dtype=products.dtype), beta, alpha)


@_product("tensordot")
def tensordot(input: Any, b: Any, dims: Any = 2) -> Any:
    """Where one of a pair of axes has size 1, the other is summed alone."""
    if type(dims) is TracedTensor:
        dims = dims.item() if dims.size == 1 else dims.tolist()
    if not isinstance(dims, tuple | list) and dims < 0:
        raise make_error("invalid-value", f"tensordot needs `dims` of 0 or more, but got {dims}")
    pair = dims if isinstance(dims, tuple | list) else (range(-dims, 0), range(dims))
    left, right = ([axis_in(axis, x.ndim) for axis in to_ints(axes)] for x, axes in zip((input, b), pair, strict=True))
    if not len(left) == len(right) == len(set(left)) == len(set(right)):
        raise make_error("invalid-value", f"tensordot needs as many distinct axes of each tensor, but got {dims}")
    first, second = ascii_letters[: input.ndim], list(ascii_letters[input.ndim : input.ndim + b.ndim])
    for one, other in zip(left, right, strict=True):
        second[other] = first[one]
    return ops.einsum(f"{first},{''.join(second)}", input, b)


@_product("inner")
def inner(input: Any, other: Any) -> Any:
    if input.ndim and other.ndim:
        return ops.inner(input, other)
    return ops.mul(*promoted("inner", input, other))


@stands_for("kron", layout=Layout.NOTED)
def kron(input: Any, other: Any) -> Any:
    result: Any = ops.kron(*promoted("kron", input, other))
    return strides.contiguous(result) if strides.is_in_order(input) and strides.is_in_order(other) else result


@_product("cdist")
def cdist(x1: Any, x2: Any, p: float = 2.0, compute_mode: str = "") -> Any:
    same_dtype("cdist", x1, x2)
    if x1.dtype in HALVES and p == 2 and compute_mode != "donot_use_mm_for_euclid_dist":
        raise no_rule(f"`cdist` of {x1.dtype}, which PyTorch has only for some sizes")
    if p < 0:
        raise make_error("invalid-attribute", f"cdist needs a `p` of 0 or more, but got {p}")
    for x in (x1, x2):
        axis_in(-2, x.ndim)
    x1, x2 = accepted("cdist", x1, _WIDE_FLOATS), of_shape("cdist", x2, (*[None] * (x2.ndim - 1), x1.shape[-1]))
    return functions.vector_norm(x1[..., :, None, :] - x2[..., None, :, :], p, -1)


@_product("linalg.cross")
def cross_along(input: Any, other: Any, *, dim: int = -1) -> Any:
    same_dtype("cross", input, other)
    axis = axis_in(dim, input.ndim)
    shape = [3 if each == axis else None for each in range(input.ndim)]
    x, y = (of_shape("cross", each, shape) for each in (accepted("cross", input, NUMBERS), other))
    return x.roll(-1, axis) * y.roll(1, axis) - x.roll(1, axis) * y.roll(-1, axis)


@_product("cross")
def cross(input: Any, other: Any, dim: int | None = None) -> Any:
    if dim is None:
        dim = next((axis for axis, size in enumerate(input.shape) if size == 3), -1)
    return cross_along(input, other, dim=dim)


@_product("linalg.vecdot")
def vecdot(input: Any, y: Any, *, dim: int = -1) -> Any:
    same_dtype("vecdot", input, y)
    if input.ndim == y.ndim == 1:
        return mint.dot(conj(accepted("vecdot", input, INEXACT)), y)
    return (conj(accepted("vecdot", input, INEXACT)) * y).sum(dim)


@_product("matrix_power", "linalg.matrix_power")
def matrix_power(input: Any, n: int) -> Any:
    if n < 2:
        raise no_rule("`matrix_power` with an exponent below 2")
    axis_in(-2, input.ndim)
    half = input if n < 4 else matrix_power(input, n // 2)
    return matmul(matmul(half, half), input) if n % 2 else matmul(half, half)


@_product("det", "linalg.det")
def det(input: Any) -> Any:
    return ops.det(accepted("det", real_only("det", input), _WIDE_FLOATS))


@demands
def _require_inverse(check: CheckAndConvert, x: AbstractTensor) -> None:
    needs = "matrices that are not singular"
    if (known := x.value) is None or known.ndim < 2 or known.shape[-1] != known.shape[-2]:
        check.skip(needs, on=[x])
    else:
        check.require(bool(np.linalg.slogdet(known).sign.all()), "invalid-value", needs, at=[At(x)])


@stands_for("inverse", "linalg.inv")
def inverse(input: Any) -> Any:
    """It is only checked: no kernel computes it."""
    x = accepted("inverse", real_only("inverse", input), _WIDE_FLOATS)
    return InvertMatrices()(_require_inverse("inverse", x) if x.dtype in _WIDE_FLOATS else x)
