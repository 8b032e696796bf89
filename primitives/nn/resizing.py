"""Resampling a tensor to other sizes."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from ...abstract import AbstractTensor, Dim, Element, Ratio, Shape, all_of, any_of, eq
from ...abstract.dtypes import INDICES, REALS
from ...checks import AbortRule, At, CheckAndConvert, is_bool, is_number, one_of, to_ints
from ..core.operands import at_rank
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation import ratios
from ..propagation.elementwise import scaled_size

COORDINATES = (
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_half_pixel_for_nn",
    "tf_crop_and_resize",
)
ROUNDINGS = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "ceil_if_shrinking")


@attrs.frozen(kw_only=True)
class Resize(Primitive):
    """Resample `axes` (by default, all) by `scales` or to `sizes`. An empty operand counts as left out.

    `coordinates` says where a position of the result lies in the input, and `rounding` which element
    is nearest to it. With an `aspect` other than "stretch", `sizes` bounds a scale common to the axes.
    """

    mode: str = attrs.field(default="nearest", validator=one_of("nearest", "linear", "cubic"))
    coordinates: str = attrs.field(default="half_pixel", validator=one_of(*COORDINATES))
    rounding: str = attrs.field(default="round_prefer_floor", validator=one_of(*ROUNDINGS))
    axes: tuple[int, ...] = attrs.field(default=(), converter=to_ints)
    aspect: str = attrs.field(default="stretch", validator=one_of("stretch", "not_larger", "not_smaller"))
    antialias: bool = attrs.field(default=False, validator=is_bool)
    cubic_coefficient: float = attrs.field(default=-0.75, validator=is_number)
    exclude_outside: bool = attrs.field(default=False, validator=is_bool)
    extrapolation_value: float = attrs.field(default=0.0, validator=is_number)
    enlarges_only: bool = attrs.field(default=False, validator=is_bool)
    rank: int | None = None  # if set, the one that `x` must have

    signature = (
        Operand("x", REALS),
        Operand("roi", optional=True),
        Operand("scales", optional=True, decides_shape=True, needs="finite scales above 0"),
        Operand("sizes", INDICES, optional=True, decides_shape=True, needs="sizes of at least 1"),
    )

    def infer_shape(
        self,
        check: CheckAndConvert,
        x: AbstractTensor,
        roi: AbstractTensor | None,
        scales: AbstractTensor | None,
        sizes: AbstractTensor | None,
    ) -> Shape:
        target = _the_one_given(check, scales, sizes)
        if self.rank is not None or (x.rank is None and not self.axes):
            x = at_rank(check, x, self.rank or len(check.elements(target)))
        axes = check.axes("axes", self.axes or range(x.ndim), rank=x.ndim, of=x)
        values = _as_vector(check, target, len(axes), x)
        if self.coordinates == "tf_crop_and_resize":
            check.attribute(roi is not None, "`roi` to crop by")
            assert roi is not None
            _as_vector(check, roi, 2 * len(axes), x)
        if target is scales:
            factors = enumerate(zip(axes, check.elements(values), strict=True))
            lengths = [
                self._scaled(check, x.shape[axis], scale, At(target, i, "element")) for i, (axis, scale) in factors
            ]
        else:
            lengths = list(self._sized(check, x, axes, values))
        resized = dict(zip(axes, lengths, strict=True))
        return Shape([resized.get(axis, dim) for axis, dim in enumerate(x.shape)])

    def _scaled(self, check: CheckAndConvert, length: Dim, scale: Element, place: At) -> Dim:
        if scale is None:
            return check.data_size()
        relation, least, wanted = (">=", 1, "of at least 1") if self.enlarges_only else (">", 0, "above 0")
        top = scale.numerator if isinstance(scale, Ratio) else scale
        if isinstance(scale, Ratio):
            allowed = ratios.compare(check, relation, scale, Ratio(least, 1))
        else:
            allowed = scale >= least if self.enlarges_only else scale > least
        if allowed is None:
            check.skip("scales {}", wanted, on=[place.operand])
        elif not check.require(allowed, "invalid-value", "scales {}", wanted, got=top, at=[place]):
            return check.unknown_size()
        if not check.require(scale != np.inf, "invalid-value", "finite scales", got=top, at=[place]):
            return check.unknown_size()
        size = scaled_size(check, length, scale)
        return check.unknown_size() if size is None else size

    def _sized(
        self, check: CheckAndConvert, x: AbstractTensor, axes: Sequence[int], sizes: AbstractTensor
    ) -> Sequence[Dim]:
        wanted = check.sizes(sizes)
        for index, (axis, size) in enumerate(zip(axes, wanted, strict=True)):
            length, at = x.shape[axis], [At(x, axis), At(sizes, index, "element")]
            if size != length or self.aspect != "stretch":
                stays_empty = (
                    self.aspect == "stretch" and not check.prove_or_assume(length >= 1) and eq(length + size, 0)
                )
                possible = any_of(all_of(length >= 1, size >= 1), stays_empty)
                needs = "a size of at least 1 on axis {} of its input and of its result", axis
                check.require(possible, "invalid-value", *needs, got=(length, size), at=at)
        if self.aspect == "stretch" or len(axes) == 1:
            return wanted
        lengths, bounds = Shape([x.shape[axis] for axis in axes]).static, Shape(wanted).static
        if lengths is not None and bounds is not None and 0 not in lengths:
            return self.keeping_aspect(lengths, bounds)[1]
        # The common scale is rounded to float32, which no formula follows.
        open_size = check.data_size if None in check.integers(sizes) else check.unknown_size
        return [open_size() for _ in axes]

    def keeping_aspect(self, lengths: Sequence[int], bounds: Sequence[int]) -> tuple[float, list[int]]:
        """The common scale, and the sizes that it gives."""
        scales = np.array(bounds, np.float32) / np.array(lengths, np.float32)
        scale = scales.min() if self.aspect == "not_larger" else scales.max()
        return float(scale), [int(float(scale * np.float32(length)) + 0.5) for length in lengths]


def _the_one_given(check: CheckAndConvert, *operands: AbstractTensor | None) -> AbstractTensor:
    given = [x for x in operands if x is not None and not (x.rank is not None and check.proves(eq(x.shape.size, 0)))]
    sure = [x for x in given if x.rank is not None and check.proves(x.shape.size >= 1)]
    if len(given) == 2 and len(sure) < 2:
        check.cannot_check("it is not known which of `scales` and `sizes` is empty")
        if not sure:
            raise AbortRule
        return sure[0]
    if not check.require(len(given) == 1, "arity", "exactly one of `scales` and `sizes`", got=len(given)):
        raise AbortRule
    return given[0]


def _as_vector(check: CheckAndConvert, operand: AbstractTensor, count: int, x: AbstractTensor) -> AbstractTensor:
    """`operand`, which must hold `count` values. Runtimes read them at any rank."""
    name = check.name_of(operand)
    length = check.rank(operand, 1)[0] if operand.rank is None else operand.shape.size
    at = [At(operand, 0 if operand.rank == 1 else None), At(x, None, "rank")]
    if not check.require(eq(length, count), "dim-mismatch", "{} to have {} values", name, count, got=length, at=at):
        raise AbortRule
    if operand.rank == 1:
        return operand
    if operand.rank is not None:
        message = f"{check.subject} is given {name} of rank {operand.rank}, where the specification has a vector"
        check.report("nonstandard", message, [At(operand, None, "rank")])
    return AbstractTensor((count,), operand.dtype, elements=operand.elements)
