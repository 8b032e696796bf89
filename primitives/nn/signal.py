"""Fourier transforms and their windows. A signal's last axis holds a real part, or a real and an imaginary one."""

from __future__ import annotations

from math import inf

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, any_of, dtypes, eq
from ...checks import At, CheckAndConvert, is_bool, to_dtype
from ..core.operands import at_rank
from ..core.primitive import Primitive
from ..core.signature import Operand
from .windows import Window, slide


@attrs.frozen(kw_only=True)
class DFT(Primitive):
    """The discrete Fourier transform along `axis` (by default, -2) of a signal cut or padded to `length`.

    `onesided` keeps only the bins that a real signal needs, or inverts such bins to a real signal.
    """

    inverse: bool = attrs.field(default=False, validator=is_bool)
    onesided: bool = attrs.field(default=False, validator=is_bool)

    signature = (
        Operand("x"),
        Operand("length", optional=True, decides_shape=True, needs="a length of at least 1"),
        Operand("axis", optional=True, decides_shape=True, needs="an axis in range, other than the last"),
    )

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, length: AbstractTensor | None, axis: AbstractTensor | None
    ) -> Shape:
        shape = check.min_rank(x, 2)
        to_real = self.onesided and self.inverse
        _require_parts(check, x, *((2,) if to_real else (1,) if self.onesided else (1, 2)))
        shape = shape.set(-1, 1 if to_real else 2)
        size = None if length is None else _count(check, length)
        _expect_scalars(check, axis)
        index = -2 if axis is None else check.integer(axis)
        if not isinstance(index, int):
            if index is not None:
                check.cannot_check("`axis` varies with the input sizes")
            keeps_sizes = size is None and not self.onesided
            return shape if keeps_sizes else Shape([*(check.data_size() for _ in shape[:-1]), shape[-1]])
        index = check.axis("axis", index, rank=x.ndim, of=x)
        check.attribute(index != x.ndim - 1, "an `axis` other than the last, which holds the complex parts")
        if size is None:
            given = check.at_least(f"the size on axis {index}", shape[index], 1 + to_real, at=[At(x, index)])
            size = 2 * (given - 1) if to_real else given
        return shape.set(index, size // 2 + 1 if self.onesided and not self.inverse else size)


@attrs.frozen(kw_only=True)
class STFT(Primitive):
    """The Fourier transforms of the frames of a signal [batch, samples, parts], as [batch, frames, bins, 2]."""

    onesided: bool = attrs.field(default=True, validator=is_bool)

    signature = (
        Operand("signal"),
        Operand("frame_step", decides_shape=True, needs="a step of at least 1"),
        Operand("window", optional=True),
        Operand("frame_length", optional=True, decides_shape=True, needs="a frame length from 1 to that of the signal"),
    )

    def infer_shape(
        self,
        check: CheckAndConvert,
        signal: AbstractTensor,
        frame_step: AbstractTensor,
        window: AbstractTensor | None,
        frame_length: AbstractTensor | None,
    ) -> Shape:
        if signal.rank == 2:
            message = f"{check.subject} is given a signal of rank 2, where the specification has [batch, samples, 1]"
            check.report("nonstandard", message, [At(signal, None, "rank")], help="add a last axis of size 1")
        else:
            signal = at_rank(check, signal, 3)
            _require_parts(check, signal, 1, 2)
        step = _count(check, frame_step)
        if frame_length is not None:
            size, source = _count(check, frame_length), At(frame_length, 0, "element")
            if window is not None:
                (length,) = check.shape(window, (None,))
                size = check.equal(size, length, "lengths of the frame and the window", at=[source, At(window, 0)])
        else:
            source = At(signal, 1) if window is None else At(window, 0)
            size = signal.shape[1] if window is None else check.shape(window, (None,))[0]
            size = check.at_least("the frame length", size, 1, at=[source])
        frames = slide(check, Window(size, step), signal, 1, source)
        return Shape((signal.shape[0], frames, size // 2 + 1 if self.onesided else size, 2))


@attrs.frozen
class CosineWindow(Primitive):
    """A sum of cosines of 0, 1, 2... periods, weighted by `terms`, as Hann's and Blackman's windows are.

    A `periodic` window is a symmetric one of `size + 1` without its last element.
    """

    terms: tuple[float, ...] = attrs.field(converter=tuple)
    periodic: bool = attrs.field(default=True, validator=is_bool)
    dtype: DType = attrs.field(default=dtypes.float32, converter=to_dtype)

    signature = (Operand("size", decides_shape=True, needs="a size of 0 or more"),)

    def infer_type(self, check: CheckAndConvert, size: AbstractTensor) -> DType:
        return self.dtype

    def infer_shape(self, check: CheckAndConvert, size: AbstractTensor) -> Shape:
        _expect_scalars(check, size)
        return Shape((_count(check, size, least=0),))


@attrs.frozen
class MelWeightMatrix(Primitive):
    """Triangular filters that take a one-sided spectrum to `bands` on the mel scale."""

    dtype: DType = attrs.field(default=dtypes.float32, converter=to_dtype)

    signature = (
        Operand("bands", decides_shape=True, needs="0 or more bands"),
        Operand("dft_length", decides_shape=True, needs="a length of 0 or more"),
        Operand("sample_rate", bounded=True),
        Operand("lower_hertz", bounded=True),
        Operand("upper_hertz", bounded=True),
    )

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor) -> DType:
        return self.dtype

    def infer_shape(
        self, check: CheckAndConvert, bands: AbstractTensor, dft_length: AbstractTensor, *rates: AbstractTensor
    ) -> Shape:
        _expect_scalars(check, bands, dft_length)
        for rate in rates:
            check.single(rate)
        length = _count(check, dft_length, least=0)
        if not check.failed:
            self._check_edges(check, length, *rates)
        return Shape((length // 2 + 1, _count(check, bands, least=0)))

    def _check_edges(self, check: CheckAndConvert, length: Dim, *rates: AbstractTensor) -> None:
        needs = "edges in order from 0 to half of the sample rate"
        rate, lower, upper = ((x.elements or (None,))[0] for x in rates)
        if not (isinstance(rate, int) and isinstance(lower, float) and isinstance(upper, float)):
            check.skip(needs, on=[x for x in rates if x.value is None] or rates)
        elif check.require(rate > 0 and 0 <= lower <= upper < inf, "invalid-value", needs, got=(lower, upper)):
            top, bottom = upper.as_integer_ratio()
            last_bin = (length + 1) * top // (bottom * rate)
            check.require(last_bin <= length // 2, "invalid-value", needs, got=(lower, upper))
        for x in rates:
            check.accounts_for(x)


def _count(check: CheckAndConvert, x: AbstractTensor, least: int = 1) -> Dim:
    value = check.integer(x)
    if value is None:
        return check.data_size(at_least=least)
    return check.at_least(check.name_of(x), value, least, at=[At(x, 0, "element")])


def _expect_scalars(check: CheckAndConvert, *operands: AbstractTensor | None) -> None:
    for x in operands:
        if x is not None and x.rank and x.shape.size == 1:
            message = f"{check.subject} is given {check.name_of(x)} as {x}, where the specification has a scalar"
            check.report("nonstandard", message, [At(x, None, "rank")])


def _require_parts(check: CheckAndConvert, x: AbstractTensor, *allowed: int) -> None:
    parts, wanted = x.shape[-1], " or ".join(("1 (real)", "2 (complex)")[count - 1] for count in allowed)
    fits = any_of(*(eq(parts, count) for count in allowed))
    check.require(fits, "dim-mismatch", "a last axis of size {}", wanted, got=parts, at=[At(x, x.ndim - 1)])
