"""PyTorch's type promotion, and the dtypes and numbers that its functions refuse.

Operands are of three classes: tensors with axes, tensors of rank 0, and Python numbers. One of a later class has a say
only if its category (bool, integer, float, complex) is higher than that of all before it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, reduce
from typing import Any

import attrs
import numpy as np
import torch

from ...abstract import AbstractTensor, DType, dtypes, unknown_dtype
from ...abstract.dtypes import BOOL, COMPLEX, FLOATS, SIGNED
from ...checks import CheckAndConvert, make_error
from ...eager.arguments import to_tensor
from ...ops.narrowing import no_rule
from ...primitives.core.instances import shared
from ...primitives.core.primitive import Composite, current_interpreter
from ...primitives.core.signature import Operand
from ...primitives.math.casting import Convert
from ..recorder import Recorder
from ..sizes import Number
from ..source import is_in_try_block
from ..tensor import TracedTensor
from .kinds import default_float, our_dtype, their_dtype
from .writing import category

INTEGERS = SIGNED | {dtypes.uint8}
WHOLE = INTEGERS | BOOL
REALS = INTEGERS | FLOATS
ORDERED = REALS | BOOL
INEXACT = FLOATS | COMPLEX
NUMBERS = REALS | COMPLEX
ALL = NUMBERS | BOOL  # PyTorch computes little in its other dtypes, such as uint16 and the 8-bit floats
HALVES = frozenset({dtypes.float16, dtypes.bfloat16})
PARTS = {dtypes.complex64: dtypes.float32, dtypes.complex128: dtypes.float64}
_EXACTLY = {bool: dtypes.bool_, int: dtypes.int64, float: dtypes.float64, complex: dtypes.complex128}


def kind_of(number: Any) -> type:
    """bool, int, float or complex."""
    if isinstance(number, Number):
        return number.python_type
    for kind in _EXACTLY:
        if isinstance(number, kind):
            return kind
    raise no_rule(f"a {type(number).__name__} in place of a tensor or a number")


def dtype_of(value: Any) -> DType:
    """That of a tensor, or the one that a number has by default."""
    if type(value) is TracedTensor:
        return value.dtype
    kind = kind_of(value)
    if kind is complex:
        return _complex_of(default_float())
    return default_float() if kind is float else _EXACTLY[kind]


def _complex_of(dtype: DType) -> DType:
    return our_dtype(their_dtype(dtype).to_complex())


@cache
def promote_types(a: DType, b: DType) -> DType:
    if a is not b and not {a, b} <= ALL:
        raise no_rule(f"the promotion of {a} and {b}")
    return our_dtype(torch.promote_types(their_dtype(a), their_dtype(b)))


def _combined(first: DType, later: DType) -> DType:
    if category(later) <= category(first):
        return first
    return _complex_of(first) if first.is_float else later


def result_type(*operands: Any) -> DType:
    found = [dtype_of(each) for each in operands]
    if len(set(found)) == 1:
        return found[0]
    if unknown_dtype in found:
        return unknown_dtype
    classes: tuple[list[DType], ...] = [], [], []
    for operand, dtype in zip(operands, found, strict=True):
        classes[2 if type(operand) is not TracedTensor else 0 if _has_axes(operand, operands) else 1].append(dtype)
    joined = [reduce(promote_types, each) for each in classes if each]
    return reduce(lambda later, first: _combined(first, later), reversed(joined))


def _has_axes(x: TracedTensor, operands: Sequence[Any]) -> bool:
    """The rank, which may be unknown, matters only beside another tensor."""
    return all(each is x or type(each) is not TracedTensor for each in operands) or x.ndim > 0


def inexact(dtype: DType) -> DType:
    """The dtype in which true division and the transcendental functions compute."""
    return default_float() if dtype in WHOLE else dtype


def cast(value: Any, dtype: DType | None) -> Any:
    """A tensor or a number as a tensor of `dtype`. An integer that does not fit wraps around."""
    if type(value) is not TracedTensor:
        kind = kind_of(value)
        if dtype is not None and not isinstance(value, Number) and _holds(dtype, value, kind):
            return to_tensor(value, dtype)
        if kind is int and not isinstance(value, Number) and not _holds(dtypes.int64, value, kind):
            raise no_rule("an integer of more than 63 bits")
        value = to_tensor(value, _EXACTLY[kind])
    if dtype is None or value.dtype is dtype or value.dtype is unknown_dtype:
        return value
    return shared(Convert, dtype)(value)


def _holds(dtype: DType, number: Any, kind: type) -> bool:
    if dtype.is_integer and kind is int:
        return bool(dtype.limits[0] <= number <= dtype.limits[1])
    return dtype in ALL and category(_EXACTLY[kind]) <= category(dtype)


def fitted(subject: str, value: Any, dtype: DType) -> Any:
    """As `cast`, for the functions that refuse a number which overflows, as `masked_fill` does."""
    if isinstance(value, Number) and dtype in INTEGERS - dtypes.INDICES:
        return to_tensor(value, dtype)
    if overflows(value, dtype):
        message = f"{subject} cannot convert {value!r} to {dtype} without overflow"
        limits = "finfo" if dtype.is_float else "iinfo"
        refuse(subject, "invalid-value", message, f"take the number from `torch.{limits}(dtype)`")
        value = False
    return cast(value, dtype)


def as_scalar(subject: str, value: Any, dtype: DType) -> Any:
    """As `fitted`, but too large a number for a float of 16 bits becomes an infinity."""
    return cast(value, dtype) if dtype in HALVES else fitted(subject, value, dtype)


def refuse(subject: str, code: str, message: str, help: str | None = None) -> None:
    """Put a fault on record and go on, so that the result keeps its shape."""
    error, recorder = make_error(code, message, help=help), current_interpreter.get()
    if is_in_try_block() or not isinstance(recorder, Recorder):
        raise error
    recorder.refused(subject, error.diagnostics)


def overflows(number: Any, dtype: DType) -> bool:
    if dtype not in REALS or not isinstance(number, int | float | complex):
        return False
    if dtype.is_float:
        largest = torch.finfo(their_dtype(dtype)).max
        return bool(number.imag) or (math.isfinite(number.real) and abs(number.real) > largest)
    low, high = dtype.limits
    if dtype is dtypes.uint8 and isinstance(number, int):
        low = -high  # a negative integer wraps around
    return bool(number.imag) or not low <= number.real <= high


@attrs.frozen
class _Refusing(Composite):
    """Keeps the shape of an operand whose dtype `subject` does not take."""

    subject: str
    allowed: frozenset[DType]

    signature = (Operand("x"),)

    @property
    def name(self) -> str:
        return self.subject

    def require(self, check: CheckAndConvert, x: AbstractTensor) -> None:
        check.dtype(x, self.allowed)

    def body(self, x: Any) -> Any:
        return Convert(unknown_dtype)(x)  # so that no later call repeats the fault


def accepted(subject: str, x: Any, allowed: frozenset[DType] = ALL) -> Any:
    """`x`, which `subject` needs to have one of these dtypes."""
    dtype = x.dtype
    if dtype in allowed or dtype is unknown_dtype:
        return x
    if dtype not in ALL:
        raise no_rule(f"`{subject}` of {dtype}")
    return shared(_Refusing, subject, allowed)(x)


def real_only(subject: str, x: Any) -> Any:
    """For a function that PyTorch has for complex numbers, and we do not."""
    if x.dtype in COMPLEX:
        raise no_rule(f"`{subject}` of complex numbers")
    return x


def promoted(subject: str, *operands: Any, allowed: frozenset[DType] = ALL, to_float: bool = False) -> list[Any]:
    """Tensors of the dtype in which `subject` computes."""
    dtype = result_type(*operands)
    if to_float:
        dtype = inexact(dtype)
    first, *others = [cast(each, dtype) for each in operands]
    return [accepted(subject, first, allowed), *others]


def floating(subject: str, x: Any, allowed: frozenset[DType] = INEXACT) -> Any:
    return accepted(subject, cast(x, inexact(x.dtype)), allowed)


def number_of(value: Any) -> Any:
    """PyTorch takes a tensor of one element wherever it takes a number."""
    return value.item() if isinstance(value, TracedTensor | np.ndarray) else value
