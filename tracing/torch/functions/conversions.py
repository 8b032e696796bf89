"""A tensor in another dtype or on another device. One that is already so is given back as it is."""

from __future__ import annotations

from functools import partial
from typing import Any

import torch

from ....abstract import DType, dtypes
from ....ops.narrowing import no_rule
from ...tensor import TracedTensor
from .. import strides
from ..kinds import PYTHON_TYPES, our_dtype
from ..strides import Layout
from ..table import stands_for

_conversion = partial(stands_for, layout=Layout.LIKE_OPERANDS)
_METHODS = {
    "float": dtypes.float32, "double": dtypes.float64, "half": dtypes.float16, "bfloat16": dtypes.bfloat16,
    "long": dtypes.int64, "int": dtypes.int32, "short": dtypes.int16, "char": dtypes.int8, "byte": dtypes.uint8,
    "bool": dtypes.bool_, "cfloat": dtypes.complex64, "cdouble": dtypes.complex128,
}  # fmt: skip
_CLASSES = {
    dtype: f"torch.{'BFloat16' if name == 'bfloat16' else name.title()}Tensor" for name, dtype in _METHODS.items()
}


def converted(input: TracedTensor, dtype: DType | None) -> TracedTensor:
    return input if dtype is None or dtype is input.dtype else input.astype(dtype)


for _name, _dtype in _METHODS.items():
    _conversion(f"Tensor.{_name}")(partial(converted, dtype=_dtype))


@_conversion("Tensor.to")
def to(input: TracedTensor, *args: Any, dtype: DType | None = None, copy: bool = False, **others: Any) -> TracedTensor:
    flags = [each for each in args if isinstance(each, bool)]  # `non_blocking`, and then `copy`
    for each in (*args, others.get("other"), others.get("tensor")):
        if isinstance(each, DType | TracedTensor):
            dtype = each if isinstance(each, DType) else each.dtype
        elif isinstance(each, type):
            dtype = PYTHON_TYPES[each]
    result = converted(input, dtype)
    if (memory_format := others.get("memory_format")) not in (None, torch.preserve_format):
        if result is input and not (copy or any(flags[1:])):
            return strides.suggesting(input, memory_format)
        return strides.in_format(result.copy(), memory_format, input)
    return strides.like(result.copy(), input) if result is not input or copy or any(flags[1:]) else input


@_conversion("Tensor.type_as")
def type_as(input: TracedTensor, other: TracedTensor) -> TracedTensor:
    return to(input, other.dtype)


@_conversion("Tensor.type")
def of_type(input: TracedTensor, dtype: Any = None) -> TracedTensor | str:
    """It takes a dtype, a class such as `torch.FloatTensor`, or the name of one. Without, it gives that name."""
    if dtype is None:
        return _CLASSES[input.dtype]
    if isinstance(dtype, str):
        dtype = getattr(torch, dtype.rpartition(".")[2])
    return converted(input, dtype if isinstance(dtype, DType) else our_dtype(dtype.dtype))


@stands_for("Tensor.cpu", "Tensor.cuda", "Tensor.pin_memory", "detach_", layout=Layout.NOTED)
def itself(input: TracedTensor, *args: object) -> TracedTensor:
    return input


@stands_for("Tensor.requires_grad_", layout=Layout.NOTED)
def requires_grad_(input: TracedTensor, mode: bool = True) -> TracedTensor:
    if mode:
        raise no_rule("a tensor that is made to need a gradient")
    return input
