"""Matrix products."""

from __future__ import annotations

from typing import Any, cast

import attrs

from ..abstract import AbstractTensor, DType, Shape, dtypes
from ..checks import CheckAndConvert
from ..eager import Tensor
from ..primitives.core.instances import shared
from ..primitives.core.operands import at_rank
from ..primitives.core.primitive import Composite
from ..primitives.core.signature import Operand
from ..primitives.math import linalg
from ..primitives.math.contraction import Det, Einsum
from ..primitives.math.elementwise import Add
from ..primitives.math.linalg import BiasAdd
from .annotations import TensorLike, binary

__all__ = [
    "BatchMatMul", "BiasAdd", "Dense", "Einsum", "MatMul", "bias_add", "bmm", "dense", "det", "einsum", "matmul", "mm",
    "outer",
]  # fmt: skip


class MatMul(linalg.MatMul):
    """The product of two matrices, either of which may be transposed first. `matmul` takes any rank."""

    def infer_shape(self, check: CheckAndConvert, a: AbstractTensor, b: AbstractTensor) -> Shape:
        return super().infer_shape(check, at_rank(check, a, 2), at_rank(check, b, 2))


class BatchMatMul(linalg.MatMul):
    """The products of two batches of matrices, whose leading sizes are the same. `matmul` broadcasts them."""

    def infer_shape(self, check: CheckAndConvert, a: AbstractTensor, b: AbstractTensor) -> Shape:
        rank = len(check.min_rank((check.same_rank((a, b)) or [a])[0], 2))
        a, b = at_rank(check, a, rank), at_rank(check, b, rank)
        batch = [check.same_size(a, axis, b, axis, "batch sizes") for axis in range(rank - 2)]
        return batch + linalg.matrix_shape(check, a, b, self.transpose_a, self.transpose_b)


@attrs.frozen
class Dense(Composite):
    """`x @ weight.T + bias`, for a weight of [outputs, inputs], or a vector."""

    signature = (Operand("x", dtypes.NUMBERS), Operand("weight"), Operand("bias", optional=True))

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> DType:
        return check.same_dtype(operands)

    def require(
        self, check: CheckAndConvert, x: AbstractTensor, weight: AbstractTensor, bias: AbstractTensor | None
    ) -> None:
        rank = len(check.rank(weight, 1, 2))
        if bias is not None and bias.rank is not None:
            check.rank(bias, *range(rank))

    def body(self, x: Any, weight: Any, bias: Any) -> Any:
        if weight.ndim == 2:
            return linalg.Gemm(transpose_b=True, batched=True)(x, weight, bias)
        product = linalg.MatMul()(x, weight)
        return product if bias is None else Add()(product, bias)


matmul = binary(linalg.MatMul())
_MM, _BMM, _DENSE, _BIAS_ADD = MatMul(), BatchMatMul(), Dense(), BiasAdd()


def mm(input: TensorLike, mat2: TensorLike) -> Tensor:
    """The product of two matrices."""
    return _MM(input, mat2)


def bmm(input_x: TensorLike, mat2: TensorLike) -> Tensor:
    """The products of two batches of matrices."""
    return _BMM(input_x, mat2)


def dense(input: TensorLike, weight: TensorLike, bias: TensorLike | None = None) -> Tensor:
    """`input @ weight.T + bias`."""
    return _DENSE(input, weight, bias)


def bias_add(input_x: TensorLike, bias: TensorLike) -> Tensor:
    """Add a vector along axis 1."""
    return _BIAS_ADD(input_x, bias)


def einsum(equation: str, *operands: TensorLike) -> Tensor:
    """A sum of products, written in Einstein's notation."""
    return cast(Tensor, shared(Einsum, equation)(*operands))


def outer(input: TensorLike, vec2: TensorLike) -> Tensor:
    """The product of each element of one vector with each element of another."""
    return shared(Einsum, "i,j->ij")(input, vec2)


def det(input: TensorLike) -> Tensor:
    """The determinant of each square matrix in the last two axes."""
    return Det()(input)
