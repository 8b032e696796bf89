"""Moves that make and use sequences."""

from .layout import two_lengths
from .registry import move


def any_sequence(b):
    return b.pick(lambda x: isinstance(x, list))


@move(2, nestable=True)
def make_sequence(b):
    x = b.tensor(1)
    axis = b.axis(x.rank)
    match b.between(0, 3):
        case 0:
            b.node("SequenceConstruct", x, *(b.tensor(dtype=x.dtype) if b.maybe() else x for _ in range(2)))
        case 1:
            b.node("SplitToSequence", x, axis=axis, keepdims=b.between(0, 1))
        case 2:
            b.node("SplitToSequence", x, b.scalar(b.size(b.between(1, 3))), axis=axis)
        case _:
            b.node("SplitToSequence", x, two_lengths(b, x, axis), axis=axis)


@move(14, nestable=True)
def use_sequence(b):
    sequence = any_sequence(b)
    count, first = len(sequence.array), sequence.array[0]
    position = b.scalar(b.size(b.between(-count, count - 1)))
    match b.between(0, 5):
        case 0:
            b.node("SequenceAt", sequence, position)
        case 1:
            b.node("SequenceInsert", sequence, b.tensor(dtype=first.dtype), position if b.maybe() else None)
        case 2:
            b.node("SequenceErase", sequence, position if b.maybe() else None)
        case 3:
            b.node("Unsqueeze", b.node("SequenceLength", sequence), axes=[0])
        case _:
            stacks = b.between(0, 1)
            b.node("ConcatFromSequence", sequence, axis=b.axis(max(first.ndim + stacks, 1)), new_axis=stacks)


@move(0.2)
def optional(b):
    wrapped = b.node("Optional", b.tensor())
    b.node("OptionalHasElement", wrapped)
    b.node("OptionalGetElement", wrapped)
