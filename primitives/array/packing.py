"""Packing small codes into words, and reading stored bits as other numbers."""

from __future__ import annotations

from typing import NamedTuple

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, ceildiv, dtypes, eq
from ...checks import At, CheckAndConvert, at_least, is_int, make_error, one_of, to_dtype
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.ranges import require_between


@attrs.frozen
class BitCast(Primitive):
    """The same bits, read as another dtype of the same width."""

    dtype: DType = attrs.field(converter=to_dtype)

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        check.attribute(self.dtype is not dtypes.string, "a dtype other than string")
        fits = x.dtype is dtypes.unknown_dtype or x.dtype.bits == self.dtype.bits
        needs = "an input of {} bits, like {}", self.dtype.bits, self.dtype
        check.require(fits, "dtype-mismatch", *needs, got=x.dtype, at=[At(x, None, "dtype")])
        return self.dtype

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return x.shape


@attrs.frozen
class Packing(Primitive):
    """Along `axis`, each `group_size` codes are the digits of a number in base `radix`, least significant first.

    These numbers follow each other bit by bit, and each row starts a new word.
    """

    radix: int = attrs.field(validator=[is_int, at_least(2)])
    group_size: int = attrs.field(default=1, validator=[is_int, at_least(1)])
    axis: int = attrs.field(default=-1, validator=is_int)

    def __attrs_post_init__(self) -> None:
        if self.radix > 256 or self.group_size > 63 or self.radix**self.group_size >= 2**63:
            got = f"{self.group_size} codes in base {self.radix}"
            raise make_error(
                "invalid-attribute", f"{self.name} needs 8-bit codes in 63-bit groups at most, but got {got}"
            )

    @property
    def group_bits(self) -> int:
        largest: int = self.radix**self.group_size - 1
        return largest.bit_length()

    def word_count(self, codes: Dim, word: DType) -> Dim:
        return ceildiv(ceildiv(codes, self.group_size) * self.group_bits, word.bits)


@attrs.frozen
class Pack(Packing):
    """Pack uint8 codes into words."""

    word: DType = attrs.field(default=dtypes.uint8, validator=one_of(dtypes.uint8, dtypes.uint32))

    signature = (Operand("codes", {dtypes.uint8}, bounded=True),)

    def infer_type(self, check: CheckAndConvert, codes: AbstractTensor) -> DType:
        return self.word

    def infer_shape(self, check: CheckAndConvert, codes: AbstractTensor) -> Shape:
        axis = check.axis("axis", self.axis, rank=codes.ndim, of=codes)
        require_between(check, codes, 0, self.radix - 1, at=At(codes), code="invalid-value")
        return codes.shape.set(axis, self.word_count(codes.shape[axis], self.word))


class Unpack(Packing):
    """Unpack `count` uint8 codes from each row of words."""

    signature = (
        Operand("words", {dtypes.uint8, dtypes.uint32}),
        Operand("count", decides_shape=True, needs="a count that fills the words"),
    )

    def infer_type(self, check: CheckAndConvert, words: AbstractTensor, count: AbstractTensor) -> DType:
        return dtypes.uint8

    def infer_shape(self, check: CheckAndConvert, words: AbstractTensor, count: AbstractTensor) -> Shape:
        axis = check.axis("axis", self.axis, rank=words.ndim, of=words)
        check.single(count)
        (codes,) = check.sizes(count)
        if words.dtype is not dtypes.unknown_dtype:
            wanted, held = self.word_count(codes, words.dtype), words.shape[axis]
            at = [At(words, axis), At(count, 0, "element")]
            check.require(eq(held, wanted), "dim-mismatch", "{} words for {} codes", wanted, codes, got=held, at=at)
        return words.shape.set(axis, codes)


class Block(NamedTuple):
    elements: int
    bytes: int


# The block formats of GGML.
BLOCKS = {
    **{name: Block(32, size) for name, size in {
        "q4_0": 18, "q4_1": 20, "q5_0": 22, "q5_1": 24, "q8_0": 34, "q8_1": 36, "iq4_nl": 18, "mxfp4": 17,
    }.items()},
    **{name: Block(256, size) for name, size in {
        "q2_k": 84, "q3_k": 110, "q4_k": 144, "q5_k": 176, "q6_k": 210, "q8_k": 292, "tq1_0": 54, "tq2_0": 66,
        "iq1_s": 50, "iq1_m": 56, "iq2_xxs": 66, "iq2_xs": 74, "iq2_s": 82, "iq3_xxs": 98, "iq3_s": 110, "iq4_xs": 136,
    }.items()},
    "nvfp4": Block(64, 36), "q1_0": Block(128, 18), "q2_0": Block(64, 18),
}  # fmt: skip


@attrs.frozen
class DecodeBlocks(Primitive):
    """A float tensor of the given `shape`, from the bytes of its quantized blocks."""

    format: str = attrs.field(validator=one_of(*BLOCKS))
    dtype: DType = attrs.field(default=dtypes.float32, validator=one_of(*sorted(dtypes.FLOATS, key=str)))

    signature = (
        Operand("data", {dtypes.uint8}),
        Operand("shape", decides_shape=True, needs="a shape that the blocks fill"),
    )

    def infer_type(self, check: CheckAndConvert, data: AbstractTensor, shape: AbstractTensor) -> DType:
        return self.dtype

    def infer_shape(self, check: CheckAndConvert, data: AbstractTensor, shape: AbstractTensor) -> Shape:
        result, block = Shape(check.sizes(shape)), BLOCKS[self.format]
        check.attribute(len(result) > 0, "a `shape` with at least one axis")
        blocks = check.divide("the last size", result[-1], block.elements, at=[At(shape)])
        if not check.failed:
            check.shape(data, (result[:-1].size * blocks * block.bytes,))
        return result
