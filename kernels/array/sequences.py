"""Kernels on lists of arrays, and on values that may be None."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...checks import make_error
from ...primitives import Primitive
from ...primitives.array import sequences as p
from ..registry import kernel
from .joining import cut

Arrays = list[np.ndarray]


def _index(op: Primitive, sequence: Arrays, position: np.ndarray | None, room: int = 0) -> int:
    length = len(sequence)
    index = length + room - 1 if position is None else int(position.item())
    if not -length <= index < length + room:
        raise make_error("index-out-of-range", f"{op.name} got the position {index} in a sequence of {length}")
    return index + length * (index < 0)


@kernel(p.SequenceOf)
def sequence_of(op: p.SequenceOf, *arrays: np.ndarray) -> Arrays:
    return list(arrays)


@kernel(p.SequenceLength)
def length(op: p.SequenceLength, sequence: Arrays) -> np.ndarray:
    return np.array(len(sequence), np.int64)


@kernel(p.SequenceAt)
def item(op: p.SequenceAt, sequence: Arrays, position: np.ndarray | None) -> np.ndarray:
    return sequence[_index(op, sequence, position)]


@kernel(p.SequenceInsert)
def insert(op: p.SequenceInsert, sequence: Arrays, array: np.ndarray, position: np.ndarray | None) -> Arrays:
    index = _index(op, sequence, position, 1)
    return [*sequence[:index], array, *sequence[index:]]


@kernel(p.SequenceErase)
def erase(op: p.SequenceErase, sequence: Arrays, position: np.ndarray | None) -> Arrays:
    index = _index(op, sequence, position)
    return sequence[:index] + sequence[index + 1 :]


@kernel(p.SplitToSequence)
def split(op: p.SplitToSequence, x: np.ndarray, sizes: np.ndarray | None) -> Arrays:
    if sizes is not None and sizes.ndim:
        return cut(x, op.axis, sizes.tolist())
    each = 1 if sizes is None else int(sizes)
    parts = cut(x, op.axis, [each] * -(-x.shape[op.axis] // each))
    return parts if op.keepdims or sizes is not None else [part.squeeze(op.axis) for part in parts]


@kernel(p.JoinSequence)
def join(op: p.JoinSequence, sequence: Arrays) -> np.ndarray:
    try:
        return np.stack(sequence, op.axis) if op.new_axis else np.concatenate(sequence, op.axis)
    except ValueError:
        shapes = ", ".join(dict.fromkeys(str(list(each.shape)) for each in sequence)) or "none"
        raise make_error("dim-mismatch", f"{op.name} needs items whose shapes agree, but got {shapes}") from None


@kernel(p.MakeOptional)
def make_optional(op: p.MakeOptional, x: Any) -> Any:
    return x


@kernel(p.IsPresent)
def is_present(op: p.IsPresent, x: Any) -> np.ndarray:
    return np.array(x is not None)


@kernel(p.Unwrap)
def unwrap(op: p.Unwrap, x: Any) -> Any:
    if x is None:
        raise make_error("invalid-value", f"{op.name} needs a value that is present")
    return x
