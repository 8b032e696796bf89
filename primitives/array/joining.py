"""Joining tensors along an axis, and cutting them apart."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, any_of, ceildiv, eq, total
from ...checks import AbortRule, At, CheckAndConvert, at_least, is_int, one_of
from ..core.primitive import Primitive
from ..core.signature import Operand, Variadic
from ..propagation.ranges import is_small, joined_spans, subset_of


@attrs.frozen
class Concat(Primitive):
    """Join tensors along an existing axis."""

    axis: int = attrs.field(default=0, validator=is_int)

    signature = (Variadic("tensors", at_least=1, moved=True),)

    def infer_type(self, check: CheckAndConvert, *tensors: AbstractTensor) -> DType:
        return check.same_dtype(tensors)

    def infer_shape(self, check: CheckAndConvert, *tensors: AbstractTensor) -> Shape:
        first = (check.same_rank(tensors) or tensors)[0]
        axis = check.axis("axis", self.axis, rank=first.ndim, of=first)
        length = total(check.unknown_size() if x.rank is None else x.shape[axis] for x in tensors)
        return check.same_shape(tensors, apart_from=axis).set(axis, length)

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, *tensors: AbstractTensor) -> AbstractTensor:
        if result.rank == 1 and is_small(result) and all(x.elements is not None for x in tensors):
            return result.holding(item for x in tensors for item in x.elements or ())  # quicker than folding
        as_columns = result.ndim > 1 and self.axis in (-1, result.ndim - 1) and all(x.shape[-1] == 1 for x in tensors)
        return joined_spans(check, result, tensors, as_columns=as_columns)


@attrs.frozen
class Stack(Primitive):
    """Join tensors of one shape and dtype along a new axis. Their count is the result's size on it."""

    axis: int = attrs.field(default=0, validator=is_int)

    signature = (Variadic("tensors", at_least=1, moved=True),)

    def infer_type(self, check: CheckAndConvert, *tensors: AbstractTensor) -> DType:
        return check.same_dtype(tensors)

    def infer_shape(self, check: CheckAndConvert, *tensors: AbstractTensor) -> Shape:
        element = check.same_shape(tensors)
        return element.insert(check.axis("axis", self.axis, rank=len(element) + 1), len(tensors))

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, *tensors: AbstractTensor) -> AbstractTensor:
        return joined_spans(check, result, tensors, as_columns=self.axis in (-1, result.ndim - 1))


@attrs.frozen
class Split(Primitive):
    """Cut an axis into `output_num` parts: of the given `sizes`, or else equal ones.

    With `remainder="last"`, parts are rounded up and the last one is shorter.
    """

    axis: int = attrs.field(default=0, validator=is_int)
    output_num: int = attrs.field(default=1, validator=[is_int, at_least(1)])
    remainder: str = attrs.field(default="refuse", validator=one_of("refuse", "last"), kw_only=True)

    signature = (
        Operand("x", moved=True),
        Operand(
            "sizes", optional=True, decides_shape=True, needs="sizes of 0 or more that add up to the size of the axis"
        ),
    )

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, sizes: AbstractTensor | None) -> tuple[DType, ...]:
        return (x.dtype,) * self.output_num

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, sizes: AbstractTensor | None) -> tuple[Shape, ...]:
        axis = check.axis("axis", self.axis, rank=x.ndim, of=x)
        lengths = self._even_lengths(check, x, axis) if sizes is None else self._lengths(check, x, axis, sizes)
        return tuple(x.shape.set(axis, lengths[part]) for part in range(self.output_num))

    def _lengths(self, check: CheckAndConvert, x: AbstractTensor, axis: int, sizes: AbstractTensor) -> tuple[Dim, ...]:
        if sizes.rank != 1 or check.prove_or_assume(sizes.shape[0] >= 1):
            check.shape(sizes, (self.output_num,))
            return given_lengths(check, x, axis, sizes)
        count = sizes.shape[0]
        fits = any_of(eq(count, self.output_num), eq(count, 0))
        if not check.require(fits, "dim-mismatch", "{} sizes, or none", self.output_num, got=count, at=[At(sizes, 0)]):
            raise AbortRule
        if check.proves(eq(count, 0)):
            check.report("nonstandard", f"{check.subject} is given an empty list of sizes, which counts as none")
            return self._even_lengths(check, x, axis)
        return given_lengths(check, x, axis, sizes)

    def _even_lengths(self, check: CheckAndConvert, x: AbstractTensor, axis: int) -> tuple[Dim, ...]:
        size, count, at = x.shape[axis], self.output_num, [At(x, axis)]
        if self.remainder == "refuse":
            return (check.divide(f"the size on axis {axis}", size, count, at=at),) * count
        length = ceildiv(size, count)
        last = check.at_least("the last part's size", size - (count - 1) * length, 0, code="not-divisible", at=at)
        return (*[length] * (count - 1), last)

    def infer_value(
        self,
        check: CheckAndConvert,
        result: tuple[AbstractTensor, ...],
        x: AbstractTensor,
        sizes: AbstractTensor | None,
    ) -> tuple[AbstractTensor, ...]:
        return tuple(subset_of(x, part) for part in result)


def given_lengths(check: CheckAndConvert, x: AbstractTensor, axis: int, sizes: AbstractTensor) -> tuple[Dim, ...]:
    """The lengths in `sizes`, which must cover the axis."""
    lengths = check.sizes(sizes)
    needs = "sizes that add up to {}, the size on axis {}", x.shape[axis], axis
    check.require(
        eq(total(lengths), x.shape[axis]), "dim-mismatch", *needs, got=list(lengths), at=[At(x, axis), At(sizes)]
    )
    return lengths
