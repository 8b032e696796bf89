"""Operands that several families of moves need: sizes that vary, and indices from sizes or from the data."""

import numpy as np

from ..builder import Value


def number(size):
    """What a size is at the home sizes."""
    return size.array.item() if isinstance(size, Value) else size


def free_size(b, most=5):
    """A size of at least 1 at home, which mostly varies."""
    size = b.any_size()
    return size if 1 <= number(size) <= most else b.size(b.between(1, 3))


def again(b, size):
    """Mostly the same size; else something that equals it at the home sizes."""
    return size if b.maybe(0.85) else b.size(number(size))


def total(b, first, second):
    return b.node("Add", b.vector([first]), b.vector([second]), gives=[number(first) + number(second)])


def varied(b, sizes):
    """Floats of these sizes, which mostly come from the data."""
    made = b.shaped([again(b, each) for each in sizes])
    return b.node("Add", made, b.node("ReduceMean", b.floats(), keepdims=0)) if b.maybe(0.3) else made


def bit_of_data(b):
    """0 or 1, as the data has it."""
    return b.cast(b.node("Greater", b.node("ReduceSum", b.floats(), keepdims=0), 1.0), "int64")


def indices(b, sizes, limit, dtype="int64"):
    """Integers of these sizes, which are mostly from 0 to below `limit` at the home sizes."""
    last, shape = sizes[-1], tuple(map(number, sizes))
    counting = b.node("Range", 0, b.scalar(b.vector([last])), 1)
    match b.between(0, 7):
        case 0:
            return b.constant(np.resize([b.between(0, limit - 1) for _ in range(3)], shape), dtype)
        case 1:
            line = b.size(b.between(0, limit - 1))
        case 2:
            line = b.node("Mod", counting, b.size(b.between(1, limit)))
        case 3:
            line = b.node("Mul", bit_of_data(b), b.size(limit - 1))
        case 4:
            line = b.node("Mod", b.node("Add", counting, bit_of_data(b)), b.size(limit))
        case 5 if number(last) <= limit:
            line = b.node("Add", counting, b.size(b.between(0, limit - number(last))))
        case _:
            line = counting if number(last) <= limit else b.node("Div", counting, b.size(number(last)))
    spread = b.node("Expand", line, b.vector(again(b, each) for each in sizes))
    return spread if dtype == "int64" else b.cast(spread, dtype)
