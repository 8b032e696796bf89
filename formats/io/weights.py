"""What the formats share in turning stored bytes into weights."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from math import prod
from typing import Any

import numpy as np

from ...abstract import UNKNOWN, AbstractTensor, DType, dtypes
from ...abstract.values import MAX_SCANNED_ELEMENTS, element_limit
from ...checks import LoadError, make_error
from ...graph import Weight


def described(name: str, dims: list[int], dtype: DType) -> AbstractTensor:
    """The type of a stored tensor. CheckError if no tensor can have it."""
    try:
        if not dims or min(dims) >= 0:
            return _tensor(dtype, *dims)
    except ValueError as error:
        raise make_error("malformed", f"the constant `{name}` is malformed: {error}") from None
    raise make_error("malformed", f"the constant `{name}` has a negative size in its shape {dims}")


@lru_cache(maxsize=256)  # layers repeat, and one object for equal types is quicker to make and to look up
def _tensor(dtype: DType, *dims: int) -> AbstractTensor:
    return AbstractTensor(dims, dtype)


def is_worth_reading(dims: Sequence[int], dtype: DType) -> bool:
    """Whether a check can use the elements: they may decide a shape, or be indices with bounds."""
    limit = MAX_SCANNED_ELEMENTS if dtype in dtypes.INDICES else element_limit(dtype)
    return limit > 0 and prod(dims) <= limit


def misfit(name: str, dims: list[int], dtype: DType) -> str:
    return f"the data of {f'the constant `{name}`' if name else 'a constant'} does not fit its type, {dtype}{dims}"


def unreadable_weight(reason: str) -> Weight:
    """Stands in for a malformed weight, so that the check can go on."""
    return Weight(UNKNOWN, partial(fail_to_load, reason))


def fail_to_load(reason: str) -> np.ndarray:
    raise LoadError(reason)


def array_from(data: bytes | memoryview, dtype: DType, dims: Sequence[int]) -> np.ndarray:
    """Little-endian bytes as a read-only array. ValueError if their number is wrong."""
    array = np.frombuffer(data, _little_endian(dtype)).reshape(dims)
    # NumPy would copy a misaligned array at every use, so that is done once, here.
    return array if array.flags.aligned else array.copy()


@cache
def _little_endian(dtype: DType) -> np.dtype[Any]:
    return dtype.numpy.newbyteorder("<") if dtype.native else dtype.numpy
