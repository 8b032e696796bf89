"""Pooling: over sliding windows, or over as many regions as are asked for."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, all_of, dtypes
from ...checks import At, CheckAndConvert, at_least, is_bool, is_int, is_number, one_of
from ...checks.validators import to_sizes
from ..core.operands import SIZES, at_rank
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.ranges import require_between
from .windows import Sliding, Window


@attrs.frozen(kw_only=True)
class Pooling(Sliding):
    """The attributes of pooling over windows of `kernel_shape`.

    With `overhang`, a window may be longer than the padded axis by less than two strides. It is then "dropped",
    which leaves the axis empty, or "kept" if it is longer by less than one. With "at least one", an axis
    that is less than a stride too short for a window still gives one, as in MindSpore's averages with `ceil_mode`.
    """

    kernel_shape: tuple[int, ...] = attrs.field(converter=to_sizes, validator=at_least(1))
    ceil_mode: bool = attrs.field(default=False, validator=is_bool)
    overhang: str | None = attrs.field(default=None, validator=one_of(None, "kept", "dropped", "at least one"))

    def windows(self, sizes: Sequence[Dim]) -> list[Window]:
        return [each._replace(ceil_mode=self.ceil_mode, overhang=self.overhang) for each in super().windows(sizes)]


@attrs.frozen(kw_only=True)
class Pool(Pooling):
    """Reduce each window to its maximum, its mean or its `p`-norm.

    The mean is over the input's elements, or with `count_padding` over those of the padding too.
    A `divisor` other than 0 takes the place of their number.
    """

    reduction: str = attrs.field(validator=one_of("max", "mean", "norm"))
    count_padding: bool = attrs.field(default=False, validator=is_bool)
    divisor: int = attrs.field(default=0, validator=[is_int, at_least(0)])
    p: float = attrs.field(default=2, validator=[is_number, at_least(1)])

    signature = (Operand("x", dtypes.FLOATS),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return pool_shape(check, self, x)


def pool_shape(check: CheckAndConvert, op: Pooling, x: AbstractTensor) -> Shape:
    """The shape rule of pooling with the attributes of `op`."""
    check.attribute(bool(op.kernel_shape), "a `kernel_shape` with at least one size")
    x = at_rank(check, x, len(op.kernel_shape) + 2)
    return x.shape[:2] + op.counts(check, x, op.kernel_shape)


@attrs.frozen(kw_only=True)
class MaxPoolWithIndices(Pooling):
    """The maximum of each window, and its position in the flattened input.

    With `column_major`, the spatial axes are flattened in reverse order. With `per_plane`, positions
    start again in each channel.
    """

    column_major: bool = attrs.field(default=False, validator=is_bool)
    per_plane: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("x", dtypes.FLOATS),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[DType, ...]:
        return x.dtype, dtypes.int64

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> tuple[Shape, ...]:
        return (pool_shape(check, self, x),) * 2


class MaxUnpool(Pooling):
    """Put pooled maxima back at their `indices`, among zeros."""

    signature = (
        Operand("x", dtypes.FLOATS),
        Operand("indices", bounded=True),
        Operand("output_shape", optional=True, decides_shape=True, needs="a shape that holds its windows"),
    )

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, output_shape: AbstractTensor | None
    ) -> Shape:
        x = at_rank(check, x, len(self.kernel_shape) + 2)
        self.check_lengths(check, len(self.kernel_shape), x)
        shape = check.same_shape([x, indices])
        least = list(shape[:2])
        for axis, window in enumerate(self.windows(self.kernel_shape), start=2):
            length = (shape[axis] - 1) * window.stride + window.least_length
            least.append(check.at_least(f"the result's size on axis {axis}", length, 1, at=[At(x, axis)]))
        result = Shape(least) if output_shape is None else self._stated(check, x, least, output_shape)
        if not check.failed:
            require_between(check, indices, 0, result.size - 1, at=At(x))
        return result

    def _stated(
        self, check: CheckAndConvert, x: AbstractTensor, least: list[Dim], output_shape: AbstractTensor
    ) -> Shape:
        check.shape(output_shape, (x.ndim,))
        stated = check.sizes(output_shape)
        for axis, (size, low) in enumerate(zip(stated, least, strict=False)):
            at = [At(x, axis), At(output_shape, axis, "element")]
            if axis < 2:
                check.equal(low, size, "sizes on axis {} in its input and `output_shape`", axis, at=at)
            else:
                check.at_least(f"`output_shape` on axis {axis}", size, low, code="dim-mismatch", at=at)
        return Shape(stated)


class MaxUnpoolPlanes(Pooling):
    """As MaxUnpool, with `indices` that start again in each channel.

    Each size of `output_shape` must be less than a stride away from the one that the windows give.
    """

    signature = MaxUnpool.signature

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, indices: AbstractTensor, output_shape: AbstractTensor | None
    ) -> Shape:
        x = at_rank(check, x, len(self.kernel_shape) + 2)
        self.check_lengths(check, len(self.kernel_shape), x)
        sizes = list(check.same_shape([x, indices]))
        windows = list(enumerate(self.windows(self.kernel_shape), start=2))
        for axis, window in windows:
            sizes[axis] = (sizes[axis] - 1) * window.stride + window.least_length
        if output_shape is not None:
            check.shape(output_shape, (x.ndim,))
            stated = check.sizes(output_shape)
            slack = [0, 0, *(window.stride - 1 for _, window in windows)]
            for axis, (size, given, off) in enumerate(zip(sizes, stated, slack, strict=False)):
                needs = "`output_shape` on axis {} in [{}, {}]", axis, size - off, size + off
                at = [At(x, axis), At(output_shape, axis, "element")]
                check.require(
                    all_of(given >= size - off, given <= size + off), "dim-mismatch", *needs, got=given, at=at
                )
            sizes = list(stated)
        lengths = [
            check.at_least(f"the result's size on axis {axis}", size, 1, at=[At(x, axis)])
            for axis, size in enumerate(sizes[2:], start=2)
        ]
        if not check.failed:
            require_between(check, indices, 0, Shape(lengths).size - 1, at=At(x))
        return Shape((*sizes[:2], *lengths))


@attrs.frozen(kw_only=True)
class FractionalMaxPool(Primitive):
    """The maxima of `sizes` windows along each spatial axis, and their positions within the channel.

    The windows start a fractional step apart. `samples` [batch, channels, axes] shifts them by a part of that step.
    An axis must hold the windows at a step of 1, and `spare` elements more.
    """

    kernel_shape: tuple[int, ...] = attrs.field(converter=to_sizes, validator=at_least(1))
    sizes: tuple[int, ...] = attrs.field(converter=to_sizes, validator=at_least(1))
    spare: int = attrs.field(default=0, validator=[is_int, at_least(0)])

    signature = (Operand("x", dtypes.FLOATS | dtypes.INDICES), Operand("samples", dtypes.FLOATS))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, samples: AbstractTensor) -> tuple[DType, ...]:
        return x.dtype, dtypes.int64

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, samples: AbstractTensor) -> tuple[Shape, ...]:
        count = len(self.sizes)
        check.attribute(len(self.kernel_shape) == count, "as many `sizes` as the window has axes")
        x = at_rank(check, x, count + 2)
        for axis, (window, size) in enumerate(zip(self.kernel_shape, self.sizes, strict=True), start=2):
            least = window + size - 1 + self.spare
            check.at_least(f"the size on axis {axis}", x.shape[axis], least, code="window-too-large", at=[At(x, axis)])
        return (check.shape(samples, (*x.shape[:2], count))[:2] + self.sizes,) * 2


@attrs.frozen
class GlobalPool(Primitive):
    """Reduce all the axes after the batch and the channels to size 1."""

    reduction: str = attrs.field(validator=one_of("max", "mean", "norm"))
    p: float = attrs.field(default=2, validator=[is_number, at_least(1)])

    signature = (Operand("x", dtypes.FLOATS),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        count = len(check.min_rank(x, 3)) - 2
        for axis, size in enumerate(x.shape[2:], start=2):
            if not check.prove_or_assume(size >= 1):
                needs = "the size on axis {} to be at least 1"
                filled = check.unless_empty(x.shape[:2], size >= 1)
                check.require(filled, "window-too-large", needs, axis, got=size, at=[At(x, axis)])
        return x.shape[:2] + (1,) * count


@attrs.frozen
class AdaptivePool(Primitive):
    """Pool the last axes down, or up, to `sizes`, over regions that are as even as can be."""

    reduction: str = attrs.field(validator=one_of("max", "mean"))

    signature = (Operand("x", dtypes.FLOATS), Operand("sizes", dtypes.INDICES, decides_shape=True, needs=SIZES))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, sizes: AbstractTensor) -> Shape:
        lengths = check.sizes(sizes)
        kept = len(check.min_rank(x, len(lengths))) - len(lengths)
        _require_elements(check, x, len(lengths))
        return x.shape[:kept] + lengths


class AdaptiveMaxIndices(Primitive):
    """Where AdaptivePool finds each maximum, as a position in the flattened pooled axes."""

    signature = AdaptivePool.signature

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, sizes: AbstractTensor) -> DType:
        return dtypes.int64

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, sizes: AbstractTensor) -> Shape:
        return AdaptivePool("max").infer_shape(check, x, sizes)


def _require_elements(check: CheckAndConvert, x: AbstractTensor, count: int) -> None:
    for axis in range(x.ndim - count, x.ndim):
        check.at_least(f"the size on axis {axis}", x.shape[axis], 1, code="window-too-large", at=[At(x, axis)])
