"""Operators that rearrange, sample and crop images."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, DType, Shape, dtypes, eq, product
from ...checks import At, CheckAndConvert, at_least, is_bool, is_int, one_of, to_ints
from ..core.operands import SIZES, at_rank
from ..core.primitive import Primitive
from ..core.signature import Operand
from .convolution import Convolving, conv_shape
from .windows import Sliding


@attrs.frozen
class BlockMove(Primitive):
    """The attributes of a move between channels and square blocks of pixels.

    With `channels_first`, the pixels of a block are neighbouring channels; else whole sets of channels are.
    """

    block_size: int = attrs.field(validator=[is_int, at_least(1)])
    channels_first: bool = attrs.field(default=False, validator=is_bool, kw_only=True)


class DepthToSpace(BlockMove):
    """Spread channels out over blocks of pixels."""

    signature = (Operand("x", moved=True),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        batch, channels, height, width = check.rank(x, 4)
        channels = check.divide("the number of channels", channels, self.block_size**2, at=[At(x, 1)])
        return Shape((batch, channels, height * self.block_size, width * self.block_size))


class SpaceToDepth(BlockMove):
    """Gather blocks of pixels into channels."""

    signature = (Operand("x", moved=True),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        shape = check.rank(x, 4)
        sides = [check.divide(f"the size on axis {i}", shape[i], self.block_size, at=[At(x, i)]) for i in (2, 3)]
        return Shape((shape[0], shape[1] * self.block_size**2, *sides))


@attrs.frozen(kw_only=True)
class GridSample(Primitive):
    """Sample `x` [batch, channels, ...] at `grid` [batch, ..., coordinates], which go from -1 to 1, last axis first."""

    mode: str = attrs.field(default="linear", validator=one_of("linear", "nearest", "cubic"))
    padding_mode: str = attrs.field(default="zeros", validator=one_of("zeros", "border", "reflection"))
    align_corners: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("x"), Operand("grid"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, grid: AbstractTensor) -> Shape:
        count = len(check.min_rank((check.same_rank([x, grid]) or [x])[0], 3)) - 2
        x, grid = at_rank(check, x, count + 2), at_rank(check, grid, count + 2)
        check.shape(grid, (*[None] * (count + 1), count))
        for axis in range(2, x.ndim):
            check.at_least(f"the size on axis {axis}", x.shape[axis], 1, at=[At(x, axis)])
        return Shape((check.same_size(x, 0, grid, 0, "batch sizes"), x.shape[1], *grid.shape[1:-1]))


@attrs.frozen(kw_only=True)
class AffineGrid(Primitive):
    """The grid that a batch of affine matrices makes of an image or a volume of shape `size`."""

    align_corners: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("theta"), Operand("size", decides_shape=True, needs=SIZES))

    def infer_shape(self, check: CheckAndConvert, theta: AbstractTensor, size: AbstractTensor) -> Shape:
        sizes = check.sizes(size)
        check.attribute(len(sizes) in (4, 5), "`size` to have 4 or 5 values", got=len(sizes), at=[At(size, 0)])
        count = len(sizes) - 2
        batch = check.shape(theta, (None, count, count + 1))[0]
        batch = check.equal(batch, sizes[0], "batch sizes", at=[At(theta, 0), At(size, 0, "element")])
        return Shape((batch, *sizes[2:], count))


class Col2Im(Sliding):
    """Add up blocks [batch, channels * block elements, blocks] into the image that they were cut from."""

    signature = (
        Operand("x"),
        *(
            Operand(name, decides_shape=True, needs="an image that the blocks fill")
            for name in ("image_shape", "block_shape")
        ),
    )

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, image_shape: AbstractTensor, block_shape: AbstractTensor
    ) -> Shape:
        batch, rows, blocks = check.rank(x, 3)
        image, block = check.sizes(image_shape), check.sizes(block_shape)
        needs = "`image_shape` and `block_shape` to have one length, above 0"
        check.attribute(0 < len(image) == len(block), needs, got=(len(image), len(block)))
        self.check_lengths(check, len(image), x)
        channels = check.divide("the size on axis 1", rows, product(block), at=[At(x, 1), At(block_shape)])
        counts = []
        for index, (length, window) in enumerate(zip(image, self.windows(block), strict=True)):
            at = [At(image_shape, index, "element"), At(block_shape, index, "element")]
            length = check.at_least("each image size", length, window.least_length, code="window-too-large", at=at)
            counts.append(window.steps(length))
        expected = product(counts)
        fills = "{} blocks to fill the image", expected
        check.require(eq(blocks, expected), "dim-mismatch", *fills, got=blocks, at=[At(x, 2), At(image_shape)])
        return Shape((batch, channels, *image))


@attrs.frozen(kw_only=True)
class DeformConv(Convolving):
    """A convolution whose taps move by `offset` and are weighed by `mask`, in each of `offset_group` channel sets."""

    offset_group: int = attrs.field(default=1, validator=[is_int, at_least(1)])

    signature = (
        Operand("x"),
        Operand("weight"),
        Operand("offset"),
        Operand("bias", optional=True),
        Operand("mask", optional=True),
    )

    def infer_shape(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        weight: AbstractTensor,
        offset: AbstractTensor,
        bias: AbstractTensor | None,
        mask: AbstractTensor | None,
    ) -> Shape:
        shape = conv_shape(check, self, x, weight, bias)
        check.divide("the number of channels", x.shape[1], self.offset_group, at=[At(x, 1)])
        taps = self.offset_group * weight.shape[2:].size
        check.shape(offset, shape.set(1, taps * (len(shape) - 2)).dims)
        if mask is not None:
            check.shape(mask, shape.set(1, taps).dims)
        return shape


@attrs.frozen
class CenterCropPad(Primitive):
    """Crop `axes` (by default, all) about their centres to `sizes`, or pad them with zeros."""

    axes: tuple[int, ...] = attrs.field(default=(), converter=to_ints)

    signature = (Operand("x"), Operand("sizes", decides_shape=True, needs=SIZES))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, sizes: AbstractTensor) -> Shape:
        axes = check.axes("axes", self.axes or range(x.ndim), rank=x.ndim, of=x)
        check.shape(sizes, (len(axes),))
        wanted = dict(zip(axes, check.sizes(sizes), strict=True))
        return Shape([wanted.get(axis, dim) for axis, dim in enumerate(x.shape)])


@attrs.frozen
class ImageDecoder(Primitive):
    """Decode the bytes of an image file to [height, width, channels]. It has no kernel."""

    pixel_format: str = attrs.field(default="RGB", validator=one_of("RGB", "BGR", "Grayscale"))

    signature = (Operand("encoded", bounded=True, needs="the bytes of an image file"),)

    def infer_type(self, check: CheckAndConvert, encoded: AbstractTensor) -> DType:
        return dtypes.uint8

    def infer_shape(self, check: CheckAndConvert, encoded: AbstractTensor) -> Shape:
        check.rank(encoded, 1)
        return Shape((check.data_size(), check.data_size(), 1 if self.pixel_format == "Grayscale" else 3))
