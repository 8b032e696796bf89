"""Layout and indexing as Python code asks for them. Both `ops` and the methods of tensors call these."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from ...abstract import AbstractTensor, Dim, DType, Expr, Shape, dtypes, eq, ne, select
from ...checks import AbortRule, At, CheckAndConvert, is_int, make_error, to_ints
from ..core.literals import plain
from ..core.operands import DISTINCT_AXES
from ..core.primitive import Adapter, Composite
from ..core.signature import Operand, Takes
from ..propagation.ranges import rearranged, reshaped
from . import indexing, layout

DATA = Operand("x", moved=True)


def integers(name: str, needs: str | None, *, optional: bool = False) -> Operand:
    """A tuple or a vector of integers, which decides the shape. If it `needs` nothing, any values will do."""
    return attrs.evolve(integer(name, needs, optional=optional), takes=Takes.TUPLE | Takes.TENSOR)


def integer(name: str, needs: str | None, *, optional: bool = False) -> Operand:
    """One integer, which decides the shape."""
    return Operand(
        name,
        dtypes.INDICES,
        optional=optional,
        decides_shape=True,
        any_value=needs is None,
        needs=needs,
        takes=Takes.NUMBER | Takes.TENSOR,
    )


@attrs.frozen
class Transpose(Adapter):
    """Reorder the axes: axis i of the result is axis `perm[i]` of x."""

    signature = (DATA, attrs.evolve(integers("perm", DISTINCT_AXES), takes=Takes.TUPLE))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, perm: AbstractTensor) -> Shape:
        with check.on_the_side():
            check.shape(perm, (x.rank,))
        axes = None if check.failed else check.constants(perm)
        if axes is None:
            count = len(check.elements(perm)) if x.rank is None else x.rank
            return Shape([check.unknown_size() if check.failed else check.data_size() for _ in range(count)])
        return layout.Transpose(axes).infer_shape(check, x)

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, perm: Any) -> Any:
        return rearranged(x, result)

    def body(self, x: np.ndarray, perm: np.ndarray) -> Any:
        return layout.Transpose(tuple(perm.tolist()))(x)


@attrs.frozen
class Squeeze(Adapter):
    """Drop those of the axes `axis` that have size 1. No axes means all of them."""

    axis: tuple[int, ...] = attrs.field(default=(), converter=to_ints)

    signature = (DATA,)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        axes = check.axes("axis", self.axis or range(x.ndim), rank=x.ndim, of=x)
        is_one = {axis: check.decide(eq(x.shape[axis], 1)) for axis in axes}
        for axis in axes:
            if is_one[axis] is None:
                check.cannot_check(f"the result's rank depends on whether {x.shape[axis]} is 1")
                raise AbortRule
        return x.shape.remove(*filter(is_one.get, axes))

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor) -> AbstractTensor:
        return reshaped(x, result)

    def body(self, x: np.ndarray) -> Any:
        ones = tuple(axis for axis in self.axis or range(x.ndim) if x.shape[axis] == 1)
        return layout.Squeeze()(x, ones) if ones else x


def to_int_tuple(value: Any) -> tuple[int, ...]:
    """As `to_ints`, for an attribute that does not take a lone int."""
    if not isinstance(items := plain(value), tuple):
        raise make_error("attribute-type", f"expected a tuple of ints, but got {value!r}", help="write (n,) for one")
    return to_ints(value if isinstance(value, tuple | list) else items)


def _to_dims(shape: Any) -> tuple[Any, ...]:
    """Ints, or the sizes of a traced tensor as they are."""
    is_traced = isinstance(shape, tuple | list | Shape) and Expr in map(type, plain(shape))
    return tuple(shape) if is_traced else to_int_tuple(shape)


@attrs.frozen
class BroadcastTo(Adapter):
    """x repeated to fill `shape`, in which -1 keeps the size of x. The shape is an attribute or an argument."""

    shape: tuple[int, ...] | None = attrs.field(default=None, converter=attrs.converters.optional(_to_dims))

    signature = (DATA, integers("shape", "a shape that its input broadcasts to", optional=True))

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        if len(args) == 1 and not all(type(size) is int for size in self.shape or ()):
            return BroadcastTo()(*args, self.shape, **keywords)  # only an operand can follow the input sizes
        return Adapter.__call__(self, *args, **keywords)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, shape: AbstractTensor | None) -> Shape:
        if (shape is None) == (self.shape is None):
            check.require(False, "arity", "`shape` once: as an attribute or as an argument")
            raise AbortRule
        target = plain(self.shape) if shape is None else check.integers(shape)
        return check.broadcast_to(x, Shape([self._size(check, x, i - len(target), n) for i, n in enumerate(target)]))

    def _size(self, check: CheckAndConvert, x: AbstractTensor, back: int, size: Dim | None) -> Dim:
        if size is None:
            return check.data_size()
        has_axis = x.rank is None or -back <= x.rank
        if isinstance(size, Expr) and has_axis and not check.prove_or_assume(ne(size, -1)):
            size = check.at_least("each size", size, -1)
            return check.unknown_size() if x.rank is None else select(size >= 0, size, x.shape[back])
        if size != -1:
            return check.at_least("each size other than -1", size, 0)
        if x.rank is None:
            return check.unknown_size()
        at = [At(x, None, "rank")]
        if not check.require(-back <= x.rank, "invalid-value", "no -1 on an axis that `x` lacks", at=at):
            return check.unknown_size()
        return x.shape[back]

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, shape: Any) -> Any:
        return layout.Expand().infer_value(check, result, x, shape)

    def body(self, x: np.ndarray, shape: np.ndarray | None) -> Any:
        sizes = self.shape or () if shape is None else shape.tolist()
        return layout.Expand()(x, tuple(map(abs, sizes)))


@attrs.frozen
class Tile(Adapter):
    """Repeat x along each axis. The shorter of its shape and `dims` is filled up with leading 1s."""

    signature = (DATA, integers("dims", "counts of 0 or more"))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, dims: AbstractTensor) -> Shape:
        counts = check.sizes(dims)
        return Shape([size * count for size, count in zip(*_aligned(x.shape.dims, counts), strict=True)])

    def infer_value(self, check: CheckAndConvert, result: AbstractTensor, x: AbstractTensor, dims: Any) -> Any:
        return rearranged(x, result)

    def body(self, x: np.ndarray, dims: np.ndarray) -> Any:
        shape, counts = _aligned(x.shape, tuple(dims.ravel().tolist()))
        return layout.Tile()(layout.Reshape()(x, shape), counts)


def _aligned(a: tuple[Dim, ...], b: tuple[Dim, ...]) -> tuple[tuple[Dim, ...], tuple[Dim, ...]]:
    return (1,) * (len(b) - len(a)) + a, (1,) * (len(a) - len(b)) + b


class Index(indexing.Gather):
    """Gather, with indices that may be a number or a list, as between square brackets."""

    signature = (DATA, Operand("index", dtypes.INDICES, others_to=dtypes.int64, takes=Takes.ANY, bounded=True))


@attrs.frozen
class Mask(Composite):
    """The coordinates that a mask picks, one row for each of the axes of x from `axis` on that it covers."""

    axis: int = attrs.field(default=0, validator=is_int)

    signature = (Operand("x", shape_only=True), Operand("mask", dtypes.BOOL))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, mask: AbstractTensor) -> DType:
        return dtypes.int64

    def require(self, check: CheckAndConvert, x: AbstractTensor, mask: AbstractTensor) -> None:
        check.min_rank(x, self.axis + len(check.min_rank(mask, 1)))
        for axis in range(mask.ndim):
            check.same_size(x, self.axis + axis, mask, axis, "sizes on the axes that the mask covers")

    def body(self, x: Any, mask: Any) -> Any:
        return indexing.NonZero()(mask)
