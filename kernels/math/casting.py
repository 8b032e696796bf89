"""Converts an array to another dtype, with the narrow floats and strings as ONNX defines them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...abstract import DType, as_dtype, dtypes
from ...checks import make_error
from ...primitives.math.casting import Convert, ConvertLike
from ..registry import kernel

_E8M0_EXPONENTS = -127, 127


def _specialise_convert(op: Convert, x: np.ndarray) -> Callable[[np.ndarray], np.ndarray] | None:
    """For what is left to NumPy in any case."""
    source, target = as_dtype(x.dtype), op.dtype.numpy
    if source is op.dtype:
        return lambda x: x
    is_plain = all(each.native and each.numpy.kind in "biuf" for each in (source, op.dtype))
    return (lambda x: x.astype(target)) if is_plain else None


@kernel(Convert, specialise=_specialise_convert)
def convert(op: Convert, x: np.ndarray) -> np.ndarray:
    return cast(x, op.dtype, op.saturate, op.round_mode)


@kernel(ConvertLike)
def convert_like(op: ConvertLike, x: np.ndarray, like: np.ndarray) -> np.ndarray:
    return cast(x, as_dtype(like.dtype), op.saturate, op.round_mode)


def cast(x: np.ndarray, dtype: DType, saturate: bool = True, round_mode: str = "up") -> np.ndarray:
    source = as_dtype(x.dtype)
    if source is dtype:
        return x
    if source is dtypes.string:
        return cast(_parsed(x, dtype), dtype, saturate, round_mode)
    if not source.native:  # ml_dtypes does not convert between every two of its own types
        x = x.astype(np.float32 if source.is_float else np.int8)
    if dtype is dtypes.string:
        return (x.astype(np.uint8) if source is dtypes.bool_ else x).astype(str).astype(object)
    if source.kind == "complex" and dtype.kind not in ("complex", "bool"):
        x = x.real
    if dtype is dtypes.float8_e8m0fnu:
        x = _power_of_two(x.astype(np.float64), saturate, round_mode)
    elif saturate and dtype.is_float and dtype.bits == 8:
        import ml_dtypes

        largest = float(ml_dtypes.finfo(dtype.numpy).max)  # type: ignore[no-untyped-call]
        x = np.clip(x if x.dtype.kind == "f" else x.astype(np.float64), -largest, largest)
    return np.asarray(x).astype(dtype.numpy, copy=False)


def _parsed(texts: np.ndarray, dtype: DType) -> np.ndarray:
    """Strings as numbers. Integers do not pass through floats, which would round the long ones."""

    def parse(text: str) -> float:
        try:
            return int(text) if dtype.is_integer and text.strip().lstrip("+-").isdigit() else float(text)
        except ValueError:
            raise make_error("invalid-value", f"cannot convert the string {text!r} to {dtype}") from None

    numbers = [parse(item.decode() if isinstance(item, bytes) else item) for item in texts.flat]
    wide = np.float64 if not dtype.is_integer else np.uint64 if dtype is dtypes.uint64 else np.int64
    try:
        return np.array(numbers, wide).reshape(texts.shape)
    except (OverflowError, ValueError):
        raise make_error("invalid-value", f"a string holds a number that does not fit in {dtype}") from None


def _power_of_two(x: np.ndarray, saturate: bool, round_mode: str) -> np.ndarray:
    """Rounds to the values of float8_e8m0fnu, which has an exponent and nothing else."""
    smallest, largest = (2.0**exponent for exponent in _E8M0_EXPONENTS)
    magnitude = np.clip(np.abs(x), smallest, largest) if saturate else np.abs(x)
    fraction, exponent = np.frexp(magnitude)  # the fraction is in [0.5, 1)
    goes_up = {"up": fraction > 0.5, "nearest": fraction >= 0.75, "down": False}[round_mode]
    in_range = (magnitude >= smallest) & (magnitude <= largest)
    return np.where(in_range, np.ldexp(1.0, exponent - 1 + goes_up), np.nan)
