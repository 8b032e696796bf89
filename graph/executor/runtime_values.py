"""Values at run time: an array, a list of arrays for a sequence, a dict for a map, or None for what is absent."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...abstract import UNKNOWN, Abstract, AbstractOptional, AbstractSequence, AbstractTensor, unknown_dtype


def arrays_in(value: Any) -> Iterator[np.ndarray]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from arrays_in(item)


def read_only(array: np.ndarray) -> np.ndarray:
    """A view that cannot be written to, nor can any view of it. This marks memory that a run does not own."""
    view = array.view()
    view.flags.writeable = False
    return view


def owned(value: Any) -> Any:
    """`value`, copied where it shares memory with an input or a weight."""
    if isinstance(value, list):
        return [owned(item) for item in value]
    return value.copy() if isinstance(value, np.ndarray) and not value.flags.writeable else value


def describe(value: Any, *, with_elements: bool = False) -> Abstract:
    if isinstance(value, np.ndarray):
        return AbstractTensor.of(value) if with_elements else AbstractTensor(value.shape, value.dtype)
    if isinstance(value, list) and all(isinstance(item, np.ndarray) for item in value):
        items = tuple(AbstractTensor(item.shape, item.dtype) for item in value)
        return AbstractSequence(items[0].dtype if items else unknown_dtype, len(items), items)
    return AbstractOptional(UNKNOWN, present=False) if value is None else UNKNOWN
