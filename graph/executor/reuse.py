"""Lets a kernel write its result over an operand that is about to die."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, MutableMapping
from math import prod
from typing import Any

import numpy as np

from ...abstract import AbstractTensor
from ...kernels import InPlace
from .plan import Step
from .runtime_values import arrays_in

# Below this, allocating is quicker than finding out whether a buffer is free.
MIN_REUSED_BYTES = 1 << 15


def free_operands(step: Step, operands: list[Any], live: Mapping[Hashable, Any]) -> list[int]:
    """The positions of the operands whose memory nothing else can see after this step."""
    return [
        position
        for position in step.spent
        if type(array := operands[position]) is np.ndarray
        and array.nbytes >= MIN_REUSED_BYTES
        and _is_private(array, step.operands[position], live)
    ]


def _is_private(array: np.ndarray, name: Hashable, live: Mapping[Hashable, Any]) -> bool:
    """Inputs, weights and all views of them are read-only. Any other view of the array is a live value."""
    flags = array.flags
    if not (flags.writeable and flags.c_contiguous) or array.dtype.hasobject:
        return False
    return not any(
        np.may_share_memory(array, other) for key, value in live.items() if key != name for other in arrays_in(value)
    )


def write_in_place(
    step: Step,
    in_place: InPlace,
    result: AbstractTensor,
    free: list[int],
    operands: list[Any],
    live: MutableMapping[Hashable, Any],
) -> np.ndarray | None:
    """The result, made in the buffer of one of the `free` operands; None if none of them will do."""
    shape, dtype = result.shape.static, result.dtype.numpy
    if shape is None:
        return None
    if in_place.elementwise:
        out = next((x for i in free if (x := operands[i]).shape == shape and x.dtype == dtype), None)
    else:
        out = _make_room(step, in_place, shape, dtype, operands, live) if 0 in free else None
    if out is not None:
        in_place.write(step.action, out, *operands)
    return out


def buffer_bytes(in_place: InPlace, operand_bytes: int, result_bytes: int) -> int:
    """The size of a buffer that holds the result, and the operand behind the protected part."""
    return max(in_place.protected(operand_bytes, result_bytes) + operand_bytes, result_bytes)


def _make_room(
    step: Step,
    in_place: InPlace,
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    operands: list[Any],
    live: MutableMapping[Hashable, Any],
) -> np.ndarray | None:
    """Grow the first operand's buffer, and move the operand up in it. Returns the place for the result."""
    given, made = operands[0].nbytes, prod(shape) * dtype.itemsize
    start, needed = in_place.protected(given, made), buffer_bytes(in_place, given, made)
    buffer = operands[0]
    old_shape, old_dtype = buffer.shape, buffer.dtype
    if needed > given:
        operands[0] = live[step.operands[0]] = None  # NumPy moves a buffer only if nothing else refers to it
        try:
            buffer.resize(-(-needed // buffer.itemsize))
        except ValueError:
            operands[0] = buffer
            return None
    raw = buffer.reshape(-1).view(np.uint8)
    if start:
        raw.data[start : start + given] = raw.data[:given]
    operands[0] = raw[start : start + given].view(old_dtype).reshape(old_shape)
    out: np.ndarray = raw[:made].view(dtype).reshape(shape)
    return out
