"""Lists of tensors, and values that may be absent."""

from __future__ import annotations

from collections.abc import Iterable

import attrs

from ...abstract import (
    Abstract,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Dim,
    DType,
    Shape,
    ceildiv,
    dtypes,
    eq,
    unknown_dtype,
)
from ...abstract.elements import MAX_ELEMENTS
from ...abstract.slots import join_dims
from ...checks import AbortRule, At, CheckAndConvert
from ..core.primitive import Primitive
from ..core.signature import Operand, Variadic
from .joining import Concat, Stack, given_lengths

_SEQUENCE = Operand("sequence", kind=AbstractSequence)
_POSITION = Operand("position", dtypes.INDICES, optional=True, decides_shape=True, needs="a position in the sequence")


def sequence_of(dtype: DType, items: Iterable[AbstractTensor]) -> AbstractSequence:
    listed = AbstractSequence(dtype, len(kept := tuple(items)), kept)
    return listed if len(kept) <= MAX_ELEMENTS else AbstractSequence(dtype, len(kept), common=listed.shared)


def any_item(check: CheckAndConvert, sequence: AbstractSequence, *, by_data: bool = False) -> AbstractTensor:
    """What all the items share. Their other sizes are unknown, or the data's if that picks the item."""
    dims, other = sequence.shared, check.data_size if by_data else check.unknown_size
    return AbstractTensor(dims and [other() if dim is None else dim for dim in dims], sequence.dtype)


def _position(
    check: CheckAndConvert, sequence: AbstractSequence, position: AbstractTensor | None, room: int
) -> int | None:
    """The position, by default the last, given `room` places past the end; None if it is not a constant."""
    length = sequence.length
    index = length + room - 1 if position is None else check.integer(position)
    if index is None:
        check.require(length + room >= 1, "index-out-of-range", "a sequence that is not empty", at=[At(sequence)])
        return None
    at = [At(sequence), At(position, 0, "element")] if position else []
    check.in_range("a position", index, -length, length + room, "[)", code="index-out-of-range", at=at)
    if check.failed:
        raise AbortRule
    return check.facts.constant(index)


@attrs.frozen
class SequenceOf(Primitive):
    """A sequence of the given tensors. `dtype` tells that of an empty one."""

    dtype: DType = unknown_dtype

    signature = (Variadic("tensors"),)

    def infer_result(self, check: CheckAndConvert, *tensors: AbstractTensor) -> AbstractSequence:
        return sequence_of(check.same_dtype(tensors) if tensors else self.dtype, tensors)


@attrs.frozen
class OnSequence(Primitive):
    """Its result is unknown if `infer_result` cannot finish."""

    def infer_type(self, check: CheckAndConvert, *operands: Abstract | None) -> DType:
        raise AbortRule


class SequenceLength(OnSequence):
    signature = (attrs.evolve(_SEQUENCE, shape_only=True),)

    def infer_result(self, check: CheckAndConvert, sequence: AbstractSequence) -> AbstractTensor:
        return AbstractTensor((), dtypes.int64, elements=(sequence.length,))


class SequenceAt(OnSequence):
    signature = (_SEQUENCE, _POSITION)

    def infer_result(
        self, check: CheckAndConvert, sequence: AbstractSequence, position: AbstractTensor | None
    ) -> AbstractTensor:
        index = _position(check, sequence, position, 0)
        if sequence.items and index is not None:
            return sequence.items[index]
        return any_item(check, sequence, by_data=position is not None and position.elements is None)


class SequenceInsert(OnSequence):
    signature = (_SEQUENCE, Operand("tensor"), _POSITION)

    def infer_result(
        self,
        check: CheckAndConvert,
        sequence: AbstractSequence,
        tensor: AbstractTensor,
        position: AbstractTensor | None,
    ) -> AbstractSequence:
        dtype = check.same_dtype((AbstractTensor(None, sequence.dtype), tensor))
        index, items = _position(check, sequence, position, 1), sequence.items
        if items is not None and (index is not None or not items):
            return sequence_of(dtype, (*items[:index], tensor, *items[index:]))
        common = join_dims([sequence.shared, None if tensor.rank is None else tensor.shape.dims])
        return AbstractSequence(dtype, sequence.length + 1, common=common)


class SequenceErase(OnSequence):
    signature = (_SEQUENCE, _POSITION)

    def infer_result(
        self, check: CheckAndConvert, sequence: AbstractSequence, position: AbstractTensor | None
    ) -> AbstractSequence:
        index, items = _position(check, sequence, position, 0), sequence.items
        if items and index is not None:
            return sequence_of(sequence.dtype, (item for i, item in enumerate(items) if i != index % len(items)))
        length = check.at_least("the length", sequence.length, 1, code="index-out-of-range") - 1
        return AbstractSequence(sequence.dtype, length, common=sequence.shared)


@attrs.frozen
class SplitToSequence(OnSequence):
    """Cut an axis into parts of the sizes in a vector, of one scalar size, or of size 1."""

    axis: int = 0
    keepdims: bool = True  # for parts of size 1, when no size is given

    signature = (
        Operand("x"),
        Operand("sizes", dtypes.INDICES, optional=True, decides_shape=True, needs="sizes of parts that cover the axis"),
    )

    def infer_result(self, check: CheckAndConvert, x: AbstractTensor, sizes: AbstractTensor | None) -> AbstractSequence:
        if x.rank is None or (sizes is not None and sizes.rank is None):
            check.cannot_check("an input has an unknown rank")
            return AbstractSequence(x.dtype, check.unknown_size())
        axis = check.axis("axis", self.axis, rank=x.ndim, of=x)
        size = x.shape[axis]

        def parts(length: Dim, each: Dim | None) -> AbstractSequence:
            return AbstractSequence(x.dtype, length, common=(*x.shape[:axis], each, *x.shape[axis + 1 :]))

        if sizes is None:
            return (
                parts(size, 1) if self.keepdims else AbstractSequence(x.dtype, size, common=x.shape.remove(axis).dims)
            )
        if sizes.ndim and sizes.elements is None and not sizes.is_known:
            check.lacked_values = True
            return parts(check.rank(sizes, 1)[0], None)
        if sizes.ndim:
            lengths = given_lengths(check, x, axis, sizes)
        elif (given := check.integer(sizes)) is None:
            return parts(check.data_size(at_most=size), None)
        else:
            each = check.at_least("the size of a part", given, 1, at=[At(sizes, 0, "element")])
            count = check.simplify(ceildiv(size, each))
            if not isinstance(count, int) or not 0 < count <= MAX_ELEMENTS:
                return parts(count, each if check.proves(eq(size % each, 0)) else None)
            lengths = (*[each] * (count - 1), size - each * (count - 1))
        return sequence_of(x.dtype, (AbstractTensor(x.shape.set(axis, length), x.dtype) for length in lengths))


@attrs.frozen
class JoinSequence(Primitive):
    """Concat, or with `new_axis` Stack, of a sequence's items."""

    axis: int = 0
    new_axis: bool = False

    signature = (_SEQUENCE,)

    def infer_shape(self, check: CheckAndConvert, sequence: AbstractSequence) -> Shape:
        if not check.require(sequence.length >= 1, "arity", "a sequence that is not empty"):
            raise AbortRule
        if sequence.items is not None:
            return (Stack if self.new_axis else Concat)(self.axis).infer_shape(check, *sequence.items)
        shape = any_item(check, sequence).shape
        axis = check.axis("axis", self.axis, rank=len(shape) + self.new_axis)
        if sequence.common and any(
            dim is None and (self.new_axis or i != axis) for i, dim in enumerate(sequence.common)
        ):
            check.cannot_check("its items may differ in shape")
        if self.new_axis:
            return shape.insert(axis, sequence.length)
        varies = sequence.common is not None and sequence.common[axis] is None
        return shape if varies else shape.set(axis, shape[axis] * sequence.length)


_ANY = Operand("x", optional=True, kind=object)


@attrs.frozen
class MakeOptional(OnSequence):
    """The operand as a value that is present; without one, an absent value of the type `absent`."""

    absent: Abstract | None = None

    signature = (_ANY,)

    def infer_result(self, check: CheckAndConvert, x: Abstract | None) -> AbstractOptional:
        check.require(not isinstance(x, AbstractOptional), "argument-kind", "a value that is not optional yet", got=x)
        content = x or self.absent
        check.attribute(content is not None, "an input or a type")
        assert content is not None
        return AbstractOptional(content, x is not None)


class IsPresent(OnSequence):
    signature = (_ANY,)

    def infer_result(self, check: CheckAndConvert, x: Abstract | None) -> AbstractTensor:
        is_unknown = isinstance(x, AbstractTensor) and x.dtype is unknown_dtype
        present = x.present if isinstance(x, AbstractOptional) else None if is_unknown else x is not None
        return AbstractTensor((), dtypes.bool_).holding([None if present is None else int(present)])


class Unwrap(OnSequence):
    signature = (_ANY,)

    def infer_result(self, check: CheckAndConvert, x: Abstract | None) -> Abstract | None:
        is_absent = x is None or (isinstance(x, AbstractOptional) and x.present is False)
        check.require(not is_absent, "invalid-value", "a value that is present")
        if isinstance(x, AbstractOptional) and x.present is None:
            check.skip("a value that is present", on=[x])
        return x.content if isinstance(x, AbstractOptional) else x


class IsOptionalPresent(IsPresent):
    """IsPresent, for dialects in which a plain value does not count as one that is present."""

    signature = (Operand("x", optional=True, kind=AbstractOptional),)


class UnwrapOptional(Unwrap):
    signature = IsOptionalPresent.signature
