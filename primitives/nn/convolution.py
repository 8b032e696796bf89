"""Convolution and its transpose, over any number of spatial axes."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, all_of, ceildiv, eq
from ...abstract.dtypes import FLOATS, INDICES
from ...checks import At, CheckAndConvert, at_least, is_bool, is_int, to_ints
from ..core.operands import at_rank
from ..core.signature import Operand
from .windows import Sliding, Window


@attrs.frozen(kw_only=True)
class Convolving(Sliding):
    """The attributes of every convolution. `kernel_shape`, if given, must agree with the weight."""

    group: int = attrs.field(default=1, validator=[is_int, at_least(1)])
    kernel_shape: tuple[int, ...] = attrs.field(default=(), converter=to_ints, validator=at_least(1))

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> DType:
        return check.same_dtype(operands)


class Conv(Convolving):
    """Cross-correlate `x` [batch, channels, ...] with `weight` [filters, channels / group, ...]."""

    signature = (Operand("x", FLOATS), Operand("weight"), Operand("bias", optional=True))

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, weight: AbstractTensor, bias: AbstractTensor | None
    ) -> Shape:
        return conv_shape(check, self, x, weight, bias)


def conv_shape(
    check: CheckAndConvert, op: Convolving, x: AbstractTensor, weight: AbstractTensor, bias: AbstractTensor | None
) -> Shape:
    """The shape rule of a convolution with the attributes of `op`."""
    x, weight, kernel = _ranked(check, op, x, weight)
    filters = weight.shape[0]
    if op.group == 1:
        check.same_size(x, 1, weight, 1, "channel counts in the input and the weight")
    else:
        taken = weight.shape[1] * op.group
        needs = "{} input channels ({} groups of {})", taken, op.group, weight.shape[1]
        check.require(eq(x.shape[1], taken), "dim-mismatch", *needs, got=x.shape[1], at=[At(x, 1), At(weight, 1)])
        check.divide("the number of filters", filters, op.group, at=[At(weight, 0)])
    filters = _with_bias(check, filters, bias, At(weight, 0))
    return Shape((x.shape[0], filters, *op.counts(check, x, kernel, weight)))


@attrs.frozen(kw_only=True)
class ConvTranspose(Convolving):
    """The gradient of Conv with respect to its input. `weight` is [channels, filters / group, ...].

    `output_shape` gives the spatial sizes of the result in place of `pads`. With `as_gradient`, the
    padding stands, and `output_shape` is the whole shape of an input that Conv would turn into `x`.
    """

    output_padding: tuple[int, ...] = attrs.field(default=(), converter=to_ints, validator=at_least(0))
    as_gradient: bool = attrs.field(default=False, validator=is_bool)

    signature = (
        Operand("x", FLOATS),
        Operand("weight"),
        Operand("bias", optional=True),
        Operand("output_shape", INDICES, optional=True, decides_shape=True, needs="a shape that its windows can cover"),
    )

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> DType:
        return check.same_dtype(operands[:3])

    def infer_shape(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        weight: AbstractTensor,
        bias: AbstractTensor | None,
        output_shape: AbstractTensor | None,
    ) -> Shape:
        x, weight, kernel = _ranked(check, self, x, weight)
        self.check_lengths(check, len(kernel), x)
        channels = check.same_size(x, 1, weight, 0, "channel counts in the input and the weight")
        check.divide("the number of input channels", channels, self.group, at=[At(x, 1), At(weight, 0)])
        filters = _with_bias(check, weight.shape[1] * self.group, bias, At(weight, 1))
        windows = self.windows(kernel)
        extras = self.output_padding or (0,) * len(kernel)
        fits = len(extras) == len(kernel) and all_of(*(e < w.stride for e, w in zip(extras, windows, strict=True)))
        check.attribute(fits, "an `output_padding` below the stride for each spatial axis", got=list(extras))
        if output_shape is not None and self.as_gradient:
            return self._forward_input(check, x, filters, windows, output_shape)
        if output_shape is not None:
            lengths = self._stated_lengths(check, x, windows, output_shape)
        else:
            lengths = [self._length(check, x, i + 2, window, extras[i]) for i, window in enumerate(windows)]
        return Shape((x.shape[0], filters, *lengths))

    def _length(self, check: CheckAndConvert, x: AbstractTensor, axis: int, window: Window, extra: int) -> Dim:
        if self.same:
            length = x.shape[axis] * window.stride
        else:
            length = (x.shape[axis] - 1) * window.stride + window.least_length + extra
        return check.at_least(f"the result's size on axis {axis}", length, 1, code="window-too-large", at=[At(x, axis)])

    def _forward_input(
        self, check: CheckAndConvert, x: AbstractTensor, filters: Dim, windows: list[Window], stated: AbstractTensor
    ) -> Shape:
        sizes = check.sizes(stated)
        needs = "{} to have {} values", check.name_of(stated), x.ndim
        check.attribute(len(sizes) == x.ndim, *needs, got=list(sizes), at=[At(stated)])
        check.equal(x.shape[0], sizes[0], "batch sizes", at=[At(x, 0), At(stated, 0, "element")])
        check.equal(filters, sizes[1], "channel counts in the weight and the result")
        for axis, window in enumerate(windows, start=2):
            count = ceildiv(sizes[axis], window.stride) if self.same else window.steps(sizes[axis])
            at = [At(x, axis), At(stated, axis, "element")]
            check.equal(x.shape[axis], count, "sizes on axis {} in its input and the convolved result", axis, at=at)
        return Shape(sizes)

    def _stated_lengths(
        self, check: CheckAndConvert, x: AbstractTensor, windows: list[Window], output_shape: AbstractTensor
    ) -> list[Dim]:
        # Runtimes also take the whole shape, and pass over its batch and channels.
        stated = check.sizes(output_shape)
        needs = "`output_shape` to have {} values", len(windows)
        check.attribute(len(stated) - len(windows) in (0, 2), *needs, got=list(stated), at=[At(output_shape)])
        lengths = list(stated[-len(windows) :])
        for axis, (window, length) in enumerate(zip(windows, lengths, strict=True), start=2):
            most = x.shape[axis] * window.stride + window.extent - 1
            reach = "an `output_shape` from 1 to {} on axis {}", most, axis
            at = [At(x, axis), At(output_shape)]
            check.require(all_of(length >= 1, length <= most), "dim-mismatch", *reach, got=length, at=at)
        return lengths


def _ranked(
    check: CheckAndConvert, op: Convolving, x: AbstractTensor, weight: AbstractTensor
) -> tuple[AbstractTensor, AbstractTensor, tuple[Dim, ...]]:
    """The input and the weight at their common rank, and the sizes of the kernel."""
    ranked = check.same_rank([x, weight])
    count = len(check.min_rank(ranked[0], 3)) - 2 if ranked else len(op.kernel_shape) or x.ndim
    x, weight = at_rank(check, x, count + 2), at_rank(check, weight, count + 2)
    if not op.kernel_shape:
        sizes = enumerate(weight.shape[2:], start=2)
        return x, weight, tuple(check.at_least("the kernel's size", n, 1, at=[At(weight, axis)]) for axis, n in sizes)
    needs = "`kernel_shape` to match the weight's {}", list(weight.shape[2:])
    check.attribute(len(op.kernel_shape) == count, *needs, got=list(op.kernel_shape), at=[At(weight, None, "rank")])
    kernel = []
    for axis, size in enumerate(op.kernel_shape, start=2):
        agrees = eq(weight.shape[axis], size)
        fits = check.require(agrees, "dim-mismatch", *needs, got=list(op.kernel_shape), at=[At(weight, axis)])
        kernel.append(size if fits else 1 + check.unknown_size())
    return x, weight, tuple(kernel)


def _with_bias(check: CheckAndConvert, filters: Dim, bias: AbstractTensor | None, source: At) -> Dim:
    """Require a bias for each filter, and return their number."""
    if bias is None:
        return filters
    (length,) = check.shape(bias, (None,))
    return check.equal(filters, length, "numbers of filters and biases", at=[source, At(bias, 0)])
