"""Layers whose weights are quantized in blocks to a few bits, and packed into bytes. These have no kernels."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, any_of, ceildiv, dtypes, eq
from ...checks import At, CheckAndConvert, at_least, is_int, one_of
from ..core.operands import Given, bounded, optional, required, shape_if_given
from ..core.primitive import Primitive
from ..propagation.ranges import require_between


def _require_block_size(check: CheckAndConvert, size: int) -> None:
    check.attribute(size >= 16 and size.bit_count() == 1, "`block_size` to be a power of two from 16", got=size)


def _matrix_or_flat(check: CheckAndConvert, x: AbstractTensor, rows: Dim, columns: Dim) -> None:
    if x.rank is None:
        check.cannot_check(f"{check.name_of(x)} has an unknown rank")
    else:
        check.shape(x, (rows * columns,) if x.rank == 1 else (rows, columns))


@attrs.frozen
class PackedLinear(Primitive):
    """The product with a matrix of `inputs` rows and `outputs` columns, whose packing hides those sizes."""

    inputs: int = attrs.field(validator=[is_int, at_least(0)])
    outputs: int = attrs.field(validator=[is_int, at_least(0)])
    block_size: int = attrs.field(validator=is_int)

    def product_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        _require_block_size(check, self.block_size)
        check.equal(check.min_rank(x, 1)[-1], self.inputs, "inner sizes", at=[At(x, x.ndim - 1)])
        return x.shape.set(-1, self.outputs)


@attrs.frozen
class BlockwiseMatMul(PackedLinear):
    """Each column of the matrix is cut into blocks, which have a scale and a zero point each."""

    bits: int = attrs.field(default=4, validator=one_of(2, 4, 8))
    opaque: bool = False  # the codes are laid out for one device

    signature = (
        *required("x", "codes", "scales"),
        *optional("zero_points"),
        bounded("block_indices", optional=True),
        *optional("bias"),
    )

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *rest: Any) -> Shape:
        codes, scales, zero_points, block_indices, bias = rest
        shape = self.product_shape(check, x)
        shape_if_given(check, bias, self.outputs)
        blocks = ceildiv(self.inputs, self.block_size)
        if block_indices is not None:
            require_between(check, block_indices, 0, blocks - 1, at=At(scales))
        packed = self.outputs, blocks, self.block_size * self.bits // 8
        if self.opaque or (codes.rank == 3 and codes.shape.static is None):
            check.cannot_check("the layout of the packed weights is not known")
        elif codes.rank == 3 and codes.shape.size == 0:  # a projection that is left out, and gives zeros
            check.shape(codes, [size and wanted for size, wanted in zip(codes.shape, packed, strict=True)])
        else:
            check.shape(codes, packed)
            _matrix_or_flat(check, scales, self.outputs, blocks)
            if zero_points is not None and zero_points.dtype is not dtypes.unknown_dtype:
                is_packed = zero_points.dtype is dtypes.uint8
                _matrix_or_flat(
                    check, zero_points, self.outputs, ceildiv(blocks * self.bits, 8) if is_packed else blocks
                )
            if block_indices is not None:
                (count,) = check.rank(block_indices, 1)
                fits = any_of(eq(count, self.inputs), eq(count, blocks * self.block_size))
                check.require(
                    fits, "dim-mismatch", "{} block indices", self.inputs, got=count, at=[At(block_indices, 0)]
                )
        return shape


class CodebookMatMul(PackedLinear):
    """The flattened matrix is cut into blocks of 4-bit codes, which have a magnitude each."""

    signature = required("x", "codes", "magnitudes")

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *parts: AbstractTensor) -> Shape:
        sizes = self.inputs, self.outputs
        check.attribute(min(sizes) >= 1, "a matrix that is not empty", got=list(sizes))
        shape = self.product_shape(check, x)
        for part, weights_each in zip(parts, (2, self.block_size), strict=True):
            count = ceildiv(self.inputs * self.outputs, weights_each)
            what = f"the number of elements in {check.name_of(part)}"
            check.at_least(what, part.shape.size, count, code="element-count", at=[At(part)])
        return shape


@attrs.frozen
class BlockScaledMatMul(Primitive):
    """The product with the transpose of a matrix of small floats, `packing` to an element.

    Each row has a scale for each block. The whole matrix, and `x`, may have one more.
    """

    block_size: int = attrs.field(validator=[is_int, at_least(1)])
    packing: int = attrs.field(default=1, validator=one_of(1, 2))

    signature = (*required("x", "codes", "scales"), *optional("matrix_scale", "x_scale", "bias"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *rest: Any) -> Shape:
        codes, scales, matrix_scale, x_scale, bias = rest
        outputs, stored = check.rank(codes, 2)
        last = check.min_rank(x, 1)[-1]
        inputs = check.equal(last, stored * self.packing, "inner sizes", at=[At(x, x.ndim - 1), At(codes, 1)])
        check.shape(scales, (outputs, ceildiv(inputs, self.block_size)))
        for scale in (matrix_scale, x_scale):
            if scale is not None:
                check.single(scale)
        shape_if_given(check, bias, outputs)
        return x.shape.set(-1, outputs)


@attrs.frozen
class BlockwiseGather(Primitive):
    """Gather along `axis`, and dequantize. A table of uint8 packs codes of `bits` bits along its last axis.

    An index that is out of range gives zeros, and is no fault.
    """

    axis: int = attrs.field(default=0, validator=is_int)
    block_axis: int = attrs.field(default=1, validator=is_int)
    block_size: int = attrs.field(default=128, validator=is_int)  # 0 makes the whole axis one block
    bits: int = attrs.field(default=4, validator=one_of(2, 4, 8))

    signature = (*required("table", "indices", "scales"), *optional("zero_points"))

    def infer_type(
        self, check: CheckAndConvert, table: Given, indices: Given, scales: AbstractTensor, _: Given
    ) -> DType:
        return scales.dtype

    def infer_shape(
        self,
        check: CheckAndConvert,
        table: AbstractTensor,
        indices: AbstractTensor,
        scales: AbstractTensor,
        zeros: Given,
    ) -> Shape:
        check.min_rank(table, 2)
        axis = check.axis("gather_axis", self.axis, rank=table.ndim, of=table)
        block_axis = check.axis("quantize_axis", self.block_axis, rank=table.ndim, of=table)
        if table.dtype is dtypes.uint8:
            check.attribute(axis == 0, "`gather_axis` to be 0 for a table of uint8", got=self.axis, at=[At(table)])
            needs = "`quantize_axis` to be the last axis of a table of uint8"
            check.attribute(block_axis == table.ndim - 1, needs, got=self.block_axis, at=[At(table)])
        elif table.dtype.is_float:
            check.require(zeros is None, "arity", "no zero points for a table of floats")
        elif table.dtype is not dtypes.unknown_dtype:
            check.attribute(self.bits == 4, "`bits` to be 4 for a table of {}", table.dtype, got=self.bits)
        if self.block_size or not table.dtype.is_float:
            _require_block_size(check, self.block_size)
        packing = 8 // self.bits if table.dtype is dtypes.uint8 else 1
        width = check.unknown_size() if table.dtype is dtypes.unknown_dtype else table.shape[-1] * packing
        unpacked = table.shape.set(-1, width)
        blocks = ceildiv(unpacked[block_axis], self.block_size) if self.block_size else 1
        if table.dtype.is_float:  # these may share scales along the other axes
            check.shape(scales, [blocks if index == block_axis else None for index in range(table.ndim)])
            check.broadcast_to(scales, unpacked.set(block_axis, scales.shape[block_axis]))
        else:
            check.shape(scales, unpacked.set(block_axis, blocks).dims)
        shape_if_given(check, zeros, *unpacked.set(block_axis, ceildiv(blocks, packing)))
        return unpacked[:axis] + indices.shape + unpacked[axis + 1 :]
