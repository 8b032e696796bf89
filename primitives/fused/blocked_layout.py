"""Images whose channels are stored in blocks as wide as a processor's vectors. These have no kernels."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, Shape, eq
from ...checks import At, CheckAndConvert, at_least, is_int
from ..core.primitive import Primitive
from ..core.signature import Operand

_WIDEST_BLOCK = 16


@attrs.frozen
class BlockChannels(Primitive):
    """Pad the channels to whole blocks, whose size depends on the machine, and put them on axis 1."""

    channels_last: bool = False

    signature = (Operand("x"),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        axis = -1 if self.channels_last else 1
        channels = check.min_rank(x, 2)[axis]
        if not check.proves(eq(channels % _WIDEST_BLOCK, 0)):
            channels += check.unknown_size()
        return x.shape.remove(axis).insert(1, channels)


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
