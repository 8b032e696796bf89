"""Brings the less usual arguments of an eager call into the few forms that its cache knows."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..abstract import DType, as_dtype
from ..abstract.dtypes import DTypeLike
from ..checks import make_error, to_dtype
from ..primitives import Primitive
from ..primitives.core.literals import plain
from ..primitives.core.primitive import current_interpreter
from ..primitives.core.signature import Takes, bind, operand_name, parameter_of
from .tensor import Tensor


def is_plain(argument: Any) -> bool:
    """Whether it is None, a Tensor, a DType, a Python number or nested sequences of such numbers."""
    return argument is None or type(argument) in (Tensor, DType) or _is_plain_literal(argument)


def _is_plain_literal(argument: Any) -> bool:
    if type(argument) in (tuple, list):
        return all(map(_is_plain_literal, argument))
    return type(argument) in (int, float, bool, complex)


def plain_arguments(primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
    """A plain argument for each operand, or else CheckError."""
    signature = primitive.signature
    bound = bind(primitive.name, signature, args, keywords)
    arguments = [_plainer(arg, parameter_of(signature, index).takes) for index, arg in enumerate(bound)]
    for index, argument in enumerate(arguments):
        if not is_plain(argument):
            primitive.infer(*args, **keywords)  # it has the better message for what is no argument at all
            name = operand_name(signature, index)
            message = f"{primitive.name} needs `{name}` to have values, but got {reprlib.repr(bound[index])}"
            remedy = "for abstract arguments use `.infer(...)`, or pass the function to `primcheck.check`"
            raise make_error("argument-kind", message, help=remedy)
    return arguments


def _plainer(argument: Any, takes: Takes) -> Any:
    if argument is None or type(argument) is Tensor:
        return argument
    if takes is Takes.DTYPE:
        return as_dtype(argument.dtype)
    if isinstance(argument, Tensor | np.ndarray) or (isinstance(argument, np.generic) and Takes.NUMBER not in takes):
        return Tensor(argument)
    return plain(argument)


@runtime_checkable
class _MakesTensors(Protocol):
    """An interpreter with tensors of its own kind, as a graph builder is."""

    def tensor(self, argument: object, dtype: DType | None = None) -> Any: ...


def to_tensor(argument: object, dtype: DType | None = None) -> Tensor:
    """A tensor, a number or a tuple of numbers as a tensor of the current interpreter, in `dtype` if that is given."""
    interpreter = current_interpreter.get()
    if isinstance(interpreter, _MakesTensors):
        staged: Tensor = interpreter.tensor(argument, dtype)
        return staged
    if isinstance(argument, Tensor):
        return argument if dtype is None else argument.astype(dtype)
    return Tensor(argument, dtype)


def tensor(data: object, dtype: DTypeLike | None = None) -> Tensor:
    """As `Tensor(data, dtype)`. The data may also hold the sizes and the tensors of a trace, which stay symbolic."""
    kind = None if dtype is None else to_dtype(dtype)
    return to_tensor(data, kind) if _is_traced(data) else Tensor(data, kind)


def _is_traced(data: object) -> bool:
    if isinstance(data, tuple | list):
        return any(map(_is_traced, data))
    return hasattr(type(data), "abstract") and not isinstance(data, Tensor)
