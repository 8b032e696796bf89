"""Matrix products."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, DType, Shape, dtypes
from ...checks import At, CheckAndConvert, is_bool, is_number, one_of
from ..core.operands import at_rank
from ..core.primitive import Primitive
from ..core.signature import Operand


def matmul_shape(
    check: CheckAndConvert, a: AbstractTensor, b: AbstractTensor, transpose_a: bool = False, transpose_b: bool = False
) -> Shape:
    """The shape of NumPy's `a @ b`. Transposing swaps the last two axes, and leaves a vector as it is."""
    matrix = matrix_shape(check, a, b, transpose_a, transpose_b)
    return check.broadcast((a, a.shape[:-2]), (b, b.shape[:-2])) + matrix


def matrix_shape(
    check: CheckAndConvert, a: AbstractTensor, b: AbstractTensor, transpose_a: bool, transpose_b: bool
) -> Shape:
    """The shape of one product in a batch of them."""
    left, right = check.min_rank(a, 1), check.min_rank(b, 1)
    a_inner, a_outer = (-2, -1) if transpose_a and len(left) > 1 else (-1, -2)
    b_inner, b_outer = (-1, -2) if transpose_b or len(right) == 1 else (-2, -1)
    check.same_size(a, a_inner, b, b_inner, "inner sizes")
    rows = [left[a_outer]] if len(left) > 1 else []
    columns = [right[b_outer]] if len(right) > 1 else []
    return Shape(rows + columns)


@attrs.frozen
class MatMul(Primitive):
    """NumPy's matrix product: leading axes broadcast, and a vector counts as one row or column."""

    transpose_a: bool = attrs.field(default=False, validator=is_bool)
    transpose_b: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("a", dtypes.NUMBERS), Operand("b", dtypes.NUMBERS))

    def infer_type(self, check: CheckAndConvert, a: AbstractTensor, b: AbstractTensor) -> DType:
        return check.same_dtype((a, b))

    def infer_shape(self, check: CheckAndConvert, a: AbstractTensor, b: AbstractTensor) -> Shape:
        return matmul_shape(check, a, b, self.transpose_a, self.transpose_b)


@attrs.frozen
class Gemm(Primitive):
    """`alpha * a @ b + beta * c`, for a matrix `b`. Unless `batched`, `a` is a matrix too."""

    transpose_a: bool = attrs.field(default=False, validator=is_bool)
    transpose_b: bool = attrs.field(default=False, validator=is_bool)
    alpha: float = attrs.field(default=1.0, validator=is_number)
    beta: float = attrs.field(default=1.0, validator=is_number)
    batched: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("a"), Operand("b"), Operand("c", optional=True))

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> DType:
        return check.same_dtype(operands)

    def infer_shape(
        self, check: CheckAndConvert, a: AbstractTensor, b: AbstractTensor, c: AbstractTensor | None
    ) -> Shape:
        left = a if self.batched else at_rank(check, a, 2)
        shape = matmul_shape(check, left, at_rank(check, b, 2), self.transpose_a, self.transpose_b)
        return shape if c is None else check.broadcast_to(c, shape)


@attrs.frozen
class BiasAdd(Primitive):
    """Add a vector with one element for each channel. Those are on axis 1, or on the last axis for "NHWC"."""

    data_format: str = attrs.field(default="NCHW", validator=one_of("NCHW", "NHWC", "NCDHW"))

    signature = (Operand("x", dtypes.NUMBERS), Operand("bias"))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, bias: AbstractTensor) -> DType:
        return check.same_dtype((x, bias))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, bias: AbstractTensor) -> Shape:
        check.shape(bias, (None,))
        shape = check.rank(x, 5) if self.data_format == "NCDHW" else check.rank(x, 2, 3, 4, 5)
        if bias.rank == 1:
            axis = len(shape) - 1 if self.data_format == "NHWC" else 1
            check.equal(shape[axis], bias.shape[0], "numbers of channels and biases", at=[At(x, axis), At(bias, 0)])
        return shape
