"""Images whose channels are stored in blocks as wide as a processor's vectors. These have no kernels."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, DType, Shape, SymbolKind, all_of, any_of, eq, symbols_of
from ...checks import At, CheckAndConvert, at_least, is_int
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..nn.convolution import Conv

_BLOCKS = (4, 8, 16)  # the widths that processors have


@attrs.frozen
class BlockChannels(Primitive):
    """Pad the channels to whole blocks, whose size depends on the machine, and put them on axis 1."""

    channels_last: bool = False

    signature = (Operand("x"),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        axis = -1 if self.channels_last else 1
        channels = check.min_rank(x, 2)[axis]
        check.divide("the number of channels", channels, min(_BLOCKS), at=[At(x, axis % x.ndim)])
        if not check.proves(eq(channels % max(_BLOCKS), 0)):
            padding = check.unknown_size()
            is_padding = any_of(*(eq(padding, -channels % block) for block in _BLOCKS))
            check.facts = check.facts.given(all_of(padding < max(_BLOCKS), is_padding))
            channels += padding
        return x.shape.remove(axis).insert(1, channels)


@attrs.frozen
class BlockedConv(Primitive):
    """Its weight is laid out for one size of block, so it tells how far the channels of `x` were padded."""

    plain: Conv

    signature = Conv.signature

    def infer_type(
        self, check: CheckAndConvert, x: AbstractTensor, weight: AbstractTensor, bias: AbstractTensor | None
    ) -> DType:
        return self.plain.infer_type(check, x, weight, bias)

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, weight: AbstractTensor, bias: AbstractTensor | None
    ) -> Shape:
        stored, taken = check.rank(x, 4)[1], check.rank(weight, 4)[1] * self.plain.group
        fewest, most = check.facts.bounds(stored)
        is_padded = most - fewest < max(_BLOCKS) and all(each.kind is SymbolKind.UNKNOWN for each in symbols_of(stored))
        if is_padded and isinstance(taken, int) and check.decide(eq(stored, taken)) is None:
            check.facts = check.facts.given(eq(stored, taken))
        return self.plain.infer_shape(check, x, weight, bias)


@attrs.frozen
class UnblockChannels(Primitive):
    """Keep the first `channels`, in the ordinary layout."""

    channels: int = attrs.field(validator=[is_int, at_least(1)])
    channels_last: bool = False

    signature = (Operand("x"),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        stored = check.min_rank(x, 2)[1]
        check.at_least("the number of channels", stored, self.channels, code="dim-mismatch", at=[At(x, 1)])
        return x.shape.remove(1).insert(-1 if self.channels_last else 1, self.channels)


@attrs.frozen
class UpsampleBlocked(Primitive):
    """Enlarge each axis by a whole factor."""

    factors: tuple[int, ...] = attrs.field(validator=at_least(1))

    signature = (Operand("x"),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        sizes = check.rank(x, len(self.factors))
        return Shape([size * factor for size, factor in zip(sizes, self.factors, strict=True)])
