"""Padding. PadND is the general primitive, and the others are narrower ways to call it."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, cast

import attrs

from ..abstract import AbstractTensor, Expr, dtypes, implies, maximum, minimum
from ..checks import AbortRule, At, CheckAndConvert, is_bool, make_error, one_of
from ..checks.validators import is_at_least, to_sizes
from ..eager import Tensor
from ..primitives.array.padding import PadND
from ..primitives.core.operands import at_rank
from ..primitives.core.signature import Operand, Takes
from .annotations import Integers, TensorLike, Value
from .narrowing import SameDType

__all__ = ["MirrorPad", "Pad", "PadND", "PadV3", "pad"]

_MODES = {"constant": "constant", "reflect": "reflect", "edge": "edge", "replicate": "edge", "circular": "wrap"}
_GENERAL = {
    name: PadND(mode, paired=True, crop_first=mode == "wrap", mirror_once=True) for name, mode in _MODES.items()
}


def _pairs(paddings: Any) -> tuple[tuple[int, int], ...]:
    if not isinstance(paddings, tuple | list) or not all(isinstance(pair, tuple | list) for pair in paddings):
        raise make_error("attribute-type", f"Pad needs `paddings` to be a tuple of pairs, but got {paddings!r}")
    pairs = [to_sizes(pair) for pair in paddings]
    if not pairs or any(len(pair) != 2 or not all(is_at_least(n, 0, "a padding") for n in pair) for pair in pairs):
        message = f"Pad needs `paddings` to hold a pair of sizes for each axis, but got {paddings!r}"
        raise make_error("invalid-attribute", message, help="`ops.pad` and `ops.PadND` can also crop")
    return tuple((before, after) for before, after in pairs)


@attrs.frozen
class Pad(SameDType):
    """Pad with zeros. `paddings` holds a (before, after) pair for each axis."""

    paddings: tuple[tuple[int, int], ...] = attrs.field(converter=_pairs)

    signature = (Operand("input_x", dtypes.NUMBERS | dtypes.BOOL),)

    def require(self, check: CheckAndConvert, x: AbstractTensor) -> None:
        check.rank(x, len(self.paddings))

    def body(self, x: Any) -> Any:
        return _GENERAL["constant"](x, self.paddings)


@attrs.frozen
class PadV3(SameDType):
    """Pad the last axes, or crop them where `paddings` is negative.

    `paddings` starts at the last axis: (left, right, top, bottom...), or all the begins and then all
    the ends if not `paddings_contiguous`. A mode other than "constant" pads every axis but the first two.
    """

    mode: str = attrs.field(default="constant", validator=one_of("constant", "reflect", "edge", "circular"))
    paddings_contiguous: bool = attrs.field(default=True, validator=is_bool)

    signature = (
        Operand("x", dtypes.NUMBERS | dtypes.BOOL),
        Operand("paddings", dtypes.INDICES, decides_shape=True, takes=Takes.TENSOR | Takes.TUPLE),
        Operand("constant_value", optional=True, like="x"),
    )

    def require(
        self, check: CheckAndConvert, x: AbstractTensor, paddings: AbstractTensor, value: AbstractTensor | None
    ) -> None:
        (length,) = check.rank(paddings, 1)
        if not isinstance(length, int):
            check.cannot_check("the length of `paddings` is not a constant")
            return
        check.attribute(length % 2 == 0, "an even number of `paddings`", got=length, at=[At(paddings, 0)])
        if self.mode == "constant":
            check.min_rank(x, max(length // 2, 1))
        else:
            check.attribute(value is None, "no `constant_value` in mode {}", self.mode)
            check.dtype(x, dtypes.NUMBERS)
            check.attribute(self.mode != "reflect" or length <= 4, "at most 4 `paddings` in mode reflect", got=length)
            x = at_rank(check, x, length // 2 + 2)
        borders = self.general().pairs(check.integers(paddings))
        for axis, (before, after) in zip(_last_axes(length // 2), borders, strict=True):
            if before is not None and after is not None and not check.prove_or_assume(minimum(before, after) >= 0):
                size, at = x.shape[axis], [At(x, x.ndim + axis), At(paddings)]
                needs = "elements to be left after cropping by {}", (before, after)
                is_left = implies(minimum(before, after) < 0, size >= maximum(1 - before - after, -before, -after))
                if not check.require(is_left, "invalid-value", *needs, got=size, at=at):
                    raise AbortRule

    def general(self) -> PadND:
        return attrs.evolve(_GENERAL[self.mode], paired=self.paddings_contiguous, strict_if_empty=True)

    def body(self, x: Any, paddings: Any, value: Any) -> Any:
        if isinstance(paddings, AbstractTensor) and not paddings.shape.static:  # any axis may be padded
            paddings = AbstractTensor((2 * x.ndim,), paddings.dtype)
            return PadND(paired=True)(x, paddings, value)
        return self.general()(x, paddings, value, _last_axes(paddings.shape[0] // 2))


@lru_cache(maxsize=16)
def _last_axes(count: int) -> tuple[int, ...]:
    return tuple(range(-1, -count - 1, -1))


@attrs.frozen
class MirrorPad(SameDType):
    """Pad with a mirror image, which repeats the edge if "SYMMETRIC". `paddings` is a tensor [rank, 2]."""

    mode: str = attrs.field(default="REFLECT", validator=one_of("REFLECT", "SYMMETRIC"))

    signature = (
        Operand("input_x", dtypes.NUMBERS | dtypes.BOOL),
        Operand("paddings", dtypes.INDICES, decides_shape=True, takes=Takes.TENSOR),
    )

    def require(self, check: CheckAndConvert, x: AbstractTensor, paddings: AbstractTensor) -> None:
        if x.rank is not None:
            check.rank(x, 1, 2, 3, 4, 5)
        check.shape(paddings, (x.rank, 2))
        if check.failed:
            raise AbortRule
        for index, width in enumerate(paddings.elements or ()):
            if isinstance(width, int | Expr):
                check.at_least("each of `paddings`", width, 0, at=[At(paddings, index, "element")])

    def body(self, x: Any, paddings: Any) -> Any:
        return PadND(self.mode.lower(), paired=True, mirror_once=True, strict_if_empty=True)(x, paddings)


def pad(input_x: TensorLike, padding: Integers, mode: str = "constant", value: Value | None = None) -> Tensor:
    """Pad or crop the last axes by `padding`, which is (left, right, top, bottom...) and may hold symbolic sizes.

    `mode` is "constant", "reflect", "replicate" or "circular".
    """
    if mode not in _MODES:
        raise make_error("invalid-attribute", f"pad needs `mode` to be one of {', '.join(_MODES)}, but got {mode!r}")
    length = len(padding) if hasattr(padding, "__len__") else 1
    if length % 2:
        raise make_error("invalid-value", f"pad needs an even number of values in `padding`, but got {padding!r}")
    return cast(Tensor, _GENERAL[mode](input_x, padding, value, _last_axes(length // 2)))
