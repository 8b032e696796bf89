"""Operators that give the same elements another shape, and those that read a shape."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import (
    Abstract,
    AbstractTensor,
    Cond,
    Dim,
    DType,
    Expr,
    Shape,
    all_of,
    any_of,
    dtypes,
    eq,
    exact_quotient,
    implies,
    ne,
    product,
    select,
)
from ...abstract.symbolic.division import common_factor
from ...checks import AbortRule, At, CheckAndConvert, is_bool, is_int, to_ints
from ..core.operands import DISTINCT_AXES
from ..core.primitive import Primitive
from ..core.signature import Operand
from ..propagation.ranges import is_small, rearranged, reshaped

_DATA = Operand("x", moved=True)


@attrs.frozen
class Identity(Primitive):
    """The operand itself."""

    signature = (Operand("x", kind=object),)

    def infer_result(self, check: CheckAndConvert, x: Abstract) -> Abstract:
        return x


@attrs.frozen
class Reshaping(Primitive):
    """Keeps the elements in their flat order."""

    def infer_value(
        self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, *rest: Any
    ) -> AbstractTensor:
        return reshaped(x, result)


@attrs.frozen
class Reshape(Reshaping):
    """The same elements in a new shape, in which one -1 stands for what is left over."""

    zero_copies: bool = attrs.field(default=False, validator=is_bool, kw_only=True)  # a 0 keeps the size of x there

    signature = (
        _DATA,
        Operand(
            "shape",
            dtypes.INDICES,
            decides_shape=True,
            has_sentinels=True,
            needs="a shape that holds the elements of its input",
        ),
    )

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, shape: AbstractTensor) -> Shape:
        check.rank(shape, 1)
        target = check.integers(shape)
        at = [At(shape)]
        if not check.require(
            target.count(-1) < 2, "invalid-value", "at most one -1 in the shape", got=list(target), at=at
        ):
            raise AbortRule
        free = target.index(-1) if -1 in target else _may_be_minus_one(check, target)
        sizes = [1 if axis == free else self._size(check, x, shape, axis, item) for axis, item in enumerate(target)]
        if x.rank is None or check.failed:
            check.cannot_check("an input has an unknown rank")
            leftover = check.unknown_size()
        elif free is None:
            leftover = _require_same_count(check, x, shape, sizes)
        else:
            if target[free] != -1 and not check.prove_or_assume(all_of(*(size >= 1 for size in sizes))):
                check.cannot_check("one size of the shape may be -1, and another 0")
                sizes[free] = check.unknown_size()
                return Shape(sizes)
            leftover = _leftover(check, x, shape, sizes, target)
        if free is not None:
            sizes[free] = leftover
            if isinstance(stated := target[free], Expr):
                fits = any_of(eq(stated, -1), self._stands_for(x, free, stated, leftover))
                at = [At(x), At(shape, free, "element")]
                check.require(fits, "element-count", "-1 or {} on axis {}", leftover, free, got=stated, at=at)
        return Shape(sizes)

    def _stands_for(self, x: AbstractTensor, axis: int, item: Dim, size: Dim) -> Cond:
        if not self.zero_copies:
            return eq(item, size)
        copies = x.rank is None or (axis < x.rank and eq(x.shape[axis], size))
        return any_of(all_of(item >= 1, eq(item, size)), all_of(eq(item, 0), copies))

    def _size(
        self, check: CheckAndConvert, x: AbstractTensor, shape: AbstractTensor, axis: int, item: Dim | None
    ) -> Dim:
        if item is None:
            return check.data_size()
        if isinstance(item, int) and item >= 1:
            return item
        at = [At(shape, axis, "element")]
        if not check.require(item >= 0, "invalid-value", "sizes that are -1 or more", got=item, at=at):
            return check.unknown_size()
        is_unchanged = axis < (x.rank or 0) and item == x.shape[axis]  # so that a copy would be the same
        if not self.zero_copies or is_unchanged or check.proves(item >= 1):
            return item
        if x.rank is not None and axis >= x.rank:
            needs = "no 0 on axis {}, since a 0 copies a size and the input has rank {}", axis, x.rank
            check.require(item >= 1, "invalid-value", *needs, at=[At(x, None, "rank"), *at])
            return item
        copied = check.unknown_size() if x.rank is None else x.shape[axis]
        if isinstance(item, Expr) and (
            check.proves(implies(eq(item, 0), eq(copied, 0))) or check.prove_or_assume(item >= 1)
        ):
            return item
        return select(eq(item, 0), copied, item)


def as_vector(check: CheckAndConvert, shape: AbstractTensor) -> AbstractTensor:
    """A shape of another rank than 1, as runtimes read it."""
    check.report("nonstandard", f"{check.subject} is given its shape as {shape}, not as a vector", [At(shape)])
    return reshaped(shape, AbstractTensor([shape.shape.size], shape.dtype))


def _may_be_minus_one(check: CheckAndConvert, target: tuple[Dim | None, ...]) -> int | None:
    """The axis of a computed size that is -1 at some input sizes, where it would not fail but stand for the rest."""
    axes = [i for i, item in enumerate(target) if isinstance(item, Expr) and not check.prove_or_assume(ne(item, -1))]
    if len(axes) > 1:
        check.cannot_check("several sizes of the shape may be -1")
        raise AbortRule
    return axes[0] if axes else None


def _cancelled(check: CheckAndConvert, old: Shape, new: list[Dim]) -> tuple[Dim, Dim, list[Dim]]:
    """The two element counts without the symbolic factors that they share, and those factors."""
    ours, theirs = list(old), []
    shared: list[Dim] = []
    for size in new:
        if isinstance(size, Expr) and size in ours:
            ours.remove(size)
            shared.append(size)
        else:
            theirs.append(size)
    before, after = product(ours), product(theirs)
    if before != after and before != 0 and after != 0 and isinstance(common := common_factor(before, after), Expr):
        factor = product(atom.dim for atom in next(iter(common.terms)))
        return before // factor, after // factor, [*shared, *(atom.dim for atom in common.atoms())]
    return before, after, shared


def _require_same_count(check: CheckAndConvert, x: AbstractTensor, shape: AbstractTensor, sizes: list[Dim]) -> Dim:
    before, after, shared = _cancelled(check, x.shape, sizes)
    needs = "a shape that holds the elements of {}", list(x.shape)
    if not check.require(
        check.unless_empty(shared, eq(before, after)), "element-count", *needs, got=sizes, at=[At(x), At(shape)]
    ):
        # Either side may be the wrong one, so only what they agree on is known.
        sizes[:] = [size if size in x.shape.dims else check.unknown_size() for size in sizes]
    return 1


def _leftover(
    check: CheckAndConvert, x: AbstractTensor, shape: AbstractTensor, sizes: list[Dim], target: tuple[Dim | None, ...]
) -> Dim:
    """The size that a -1 stands for."""
    at, written = [At(x), At(shape)], list(target)
    if not check.require(
        all_of(*(size >= 1 for size in sizes)), "element-count", "no 0 beside a -1", got=written, at=at
    ):
        return check.unknown_size()
    count, rest, _ = _cancelled(check, x.shape, sizes)
    count = check.facts.without_exact_divisions(count)
    quotient = exact_quotient(count, rest)
    if quotient is None:
        quotient = exact_quotient(check.facts.normalise(count), check.facts.normalise(rest))
    if quotient is None:
        needs = "a shape whose other sizes divide the elements of {}", list(x.shape)
        if not check.require(eq(count % rest, 0), "element-count", *needs, got=written, at=at):
            return check.unknown_size()
        quotient = count // rest
    if target[0] == -1 and all(isinstance(item, int) and item for item in target):
        _warn_if_batch_absorbs(check, x, shape, product(sizes), quotient)
    return quotient


def _warn_if_batch_absorbs(
    check: CheckAndConvert, x: AbstractTensor, shape: AbstractTensor, row: Dim, batch: Dim
) -> None:
    """Merging leading axes, as [b, t, 8] to [-1, 8], is meant. Rows that cut across an axis of varying size are not."""
    varying = [axis for axis, dim in enumerate(x.shape) if check.facts.constant(dim) is None]
    if varying and varying[-1] > 0 and x.is_settled and not check.proves(eq(x.shape[varying[-1] :].size % row, 0)):
        axis = varying[-1]
        message = (
            f"{check.subject} has fixed sizes after its -1, so a change of {x.shape[axis]} goes into the first axis"
        )
        advice = "put the batch size in the shape, and compute the other sizes from the input"
        check.report("batch-absorbs-size", f"{message}, which is {batch}", [At(x, axis), At(shape)], advice)


@attrs.frozen
class Flatten(Reshaping):
    """A matrix, whose rows are the axes before `axis`."""

    axis: int = attrs.field(default=1, validator=is_int)

    signature = (_DATA,)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        if x.rank is None:
            check.cannot_check("an input has an unknown rank")
            return Shape([check.unknown_size() if self.axis else 1, check.unknown_size()])
        axis = x.ndim if self.axis == x.ndim else check.axis("axis", self.axis, rank=x.ndim, of=x)
        return Shape([x.shape[:axis].size, x.shape[axis:].size])


@attrs.frozen
class Squeeze(Reshaping):
    """Drop `axes`, which must have size 1; or, without them, every axis of size 1."""

    signature = (_DATA, Operand("axes", dtypes.INDICES, optional=True, decides_shape=True, needs="axes of size 1"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, axes: AbstractTensor | None) -> Shape:
        given = () if axes is None else check.constants(axes)
        if given is None:
            assert axes is not None
            if len(check.elements(axes)) > 1:  # an axis that is named twice is dropped once
                return Shape(None)
            rank = check.at_least("the rank", x.ndim - 1, 0, code="axis-out-of-range")
            return Shape([check.data_size() for _ in range(rank)]) if isinstance(rank, int) else Shape(None)
        if not given:  # runtimes read an empty list as none
            ones = [check.decide(eq(dim, 1)) for dim in x.shape]
            if None in ones:
                check.cannot_check(f"the result's rank depends on whether {x.shape[ones.index(None)]} is 1")
                raise AbortRule
            return x.shape.remove(*(axis for axis, is_one in enumerate(ones) if is_one))
        dropped = check.axes("axes", dict.fromkeys(given), rank=x.ndim, of=x)
        for axis in dropped:
            size = x.shape[axis]
            check.require(eq(size, 1), "dim-mismatch", "size 1 on axis {}", axis, got=size, at=[At(x, axis)])
        return x.shape.remove(*dropped)


@attrs.frozen
class Unsqueeze(Reshaping):
    """Insert an axis of size 1 at each of `axes`, which count in the result."""

    signature = (_DATA, Operand("axes", dtypes.INDICES, decides_shape=True, needs=DISTINCT_AXES))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, axes: AbstractTensor) -> Shape:
        given = check.constants(axes)
        rank = x.ndim + len(check.elements(axes))
        if given is None:
            return Shape([check.data_size() for _ in range(rank)])
        new, old = check.axes("axes", given, rank=rank, of=x), iter(x.shape)
        return Shape([1 if axis in new else next(old) for axis in range(rank)])


@attrs.frozen
class Transpose(Primitive):
    """Reorder the axes: axis i of the result is axis `perm[i]` of x. Without `perm`, reverse them."""

    perm: tuple[int, ...] | None = attrs.field(default=None, converter=attrs.converters.optional(to_ints))

    signature = (_DATA,)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        if self.perm is None:
            return x.shape[::-1]
        shape = check.rank(x, len(self.perm))
        return Shape([shape[axis] for axis in check.axes("perm", self.perm, rank=len(shape))])

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor) -> AbstractTensor:
        if sum(dim != 1 for dim in x.shape) < 2:
            return reshaped(x, result)
        return result if x.elements and not x.spans and is_small(x) else rearranged(x, result)  # folding knows more


@attrs.frozen
class Expand(Primitive):
    """Broadcast x together with `shape`, so a 1 in `shape` keeps the size of x."""

    signature = (
        _DATA,
        Operand("shape", dtypes.INDICES, decides_shape=True, needs="a shape that broadcasts with its input"),
    )

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, shape: AbstractTensor) -> Shape:
        if (shape.rank or 0) > 1 or (shape.rank == 0 and shape.value is not None):  # a computed scalar is refused
            shape = as_vector(check, shape)
        else:
            check.rank(shape, 1)
        target = check.integers(shape)
        sizes = [*[1] * (len(target) - x.ndim), *x.shape]
        for index, item in enumerate(target):
            back, place = index - len(target), At(shape, index, "element")
            if item is None:
                sizes[back] = sizes[back] if check.proves(ne(sizes[back], 1)) else check.data_size()
            else:
                wanted = check.at_least("each size", item, 0, at=[place])
                sizes[back] = check.broadcast_sizes(sizes[back], wanted, at=[At(x, x.ndim + back), place])
        return Shape(sizes)

    def infer_value(
        self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, shape: Any
    ) -> AbstractTensor:
        if x.elements is None and x.spans is None:
            return result
        return reshaped(x, result) if result.shape.size == x.shape.size else rearranged(x, result)


@attrs.frozen
class Tile(Primitive):
    """Repeat x along each axis; `repeats` has one count for each."""

    signature = (_DATA, Operand("repeats", dtypes.INDICES, decides_shape=True, needs="counts of 0 or more"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, repeats: AbstractTensor) -> Shape:
        check.shape(repeats, (x.rank,))
        if check.failed:
            raise AbortRule
        counts = check.sizes(repeats)
        return Shape([size * count for size, count in zip(check.rank(x, len(counts)), counts, strict=True)])

    def infer_value(
        self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, repeats: Any
    ) -> AbstractTensor:
        return rearranged(x, result)


@attrs.frozen
class ShapeOf(Primitive):
    """The sizes of the axes `start:end` of x, as an int64 vector."""

    start: int = 0
    end: int | None = None

    signature = (Operand("x", shape_only=True),)

    def infer_result(self, check: CheckAndConvert, x: AbstractTensor) -> AbstractTensor:
        if x.rank is None:
            return AbstractTensor([check.unknown_size()], dtypes.int64)
        return AbstractTensor.vector(x.shape.dims[self.start : self.end])


@attrs.frozen
class SizeOf(Primitive):
    """The number of elements of x, as an int64 scalar."""

    signature = (Operand("x", shape_only=True),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType:
        return dtypes.int64

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return Shape()

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor) -> AbstractTensor:
        return result.holding([x.shape.size])
