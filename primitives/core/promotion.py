"""MindSpore's type promotion: bool < int < float < complex, and the wider type wins within a kind."""

from __future__ import annotations

from ...abstract import DType, as_dtype, dtypes, unknown_dtype

_LEVELS = {"bool": 0, "uint": 1, "int": 1, "float": 2, "complex": 3}
# The wide unsigned types and the narrow formats mix with nothing but bool.
_MIXING = dtypes.NUMBERS - {dtypes.uint16, dtypes.uint32, dtypes.uint64}


def level(dtype: DType) -> int:
    """The place of its kind in the order of promotion; a string is past them all."""
    return _LEVELS.get(dtype.kind, len(_LEVELS))


def promote(a: DType, b: DType) -> DType | None:
    """The dtype that two tensors are converted to, or None if there is none."""
    if unknown_dtype in (a, b):
        return unknown_dtype
    low, high = sorted((a, b), key=lambda dtype: (level(dtype), dtype.bits))
    if low is high or (low is dtypes.bool_ and high is not dtypes.string):
        return high
    if low not in _MIXING or high not in _MIXING:
        return None
    if low is dtypes.float64 and high is dtypes.complex64:
        return dtypes.complex128
    if level(low) == level(high) and low.bits == high.bits:  # int8 with uint8, or float16 with bfloat16
        return as_dtype(f"{'float' if low.is_float else 'int'}{2 * low.bits}")
    return high


def promote_with_number(tensor: DType, number: DType) -> DType | None:
    """A Python number keeps the tensor's dtype, unless it is of a higher kind."""
    promoted = promote(tensor, number)
    return tensor if promoted is not None and level(number) <= level(tensor) else promoted
