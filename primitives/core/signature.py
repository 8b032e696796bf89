"""What a primitive takes."""

from __future__ import annotations

import enum
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from ...abstract import AbstractTensor, AbstractTuple, DType, as_dtype
from ...checks import make_error


class Takes(enum.Flag):
    """The kinds of Python value that a call may pass for an operand."""

    TENSOR = enum.auto()
    NUMBER = enum.auto()
    TUPLE = enum.auto()  # or a list, of numbers or of such tuples
    DTYPE = enum.auto()  # the operand is an empty tensor of that dtype
    ANY = TENSOR | NUMBER | TUPLE


@attrs.frozen
class Operand:
    """One parameter. Rules get an abstract value for it and kernels an array; both get None if it is left out.

    `dtypes`, `promote`, `like`, `others_to` and `takes` make up the convert step of a call from Python.
    A model's nodes skip that step, and are held to their own format's dtypes.
    """

    name: str
    dtypes: Collection[DType] | None = None  # those allowed once it is converted; None for all
    optional: bool = attrs.field(default=False, kw_only=True)
    default: Any = attrs.field(default=None, kw_only=True)  # the argument that stands in for an omitted one
    # The operands that have this are converted to one dtype.
    promote: bool = attrs.field(default=False, kw_only=True)
    # A number passed for it takes the dtype of the operand of this name.
    like: str | None = attrs.field(default=None, kw_only=True)
    # What a dtype outside `dtypes` is converted to, if that widens it or raises its kind. Any number converts to bool.
    others_to: DType | None = attrs.field(default=None, kw_only=True)
    # The result's shape, or whether the call is valid, depends on its elements and not just its shape.
    decides_shape: bool = attrs.field(default=False, kw_only=True)
    # With `decides_shape`: no value of its elements makes the call fail.
    any_value: bool = attrs.field(default=False, kw_only=True)
    # Only some values are allowed for its elements, as for indices. What the rule does not check of that is reported.
    bounded: bool = attrs.field(default=False, kw_only=True)
    # What the call needs of its elements, in a report's words, for when the rule can say nothing more exact.
    needs: str | None = attrs.field(default=None, kw_only=True)
    # Its elements are never read, so it passes on no data.
    shape_only: bool = attrs.field(default=False, kw_only=True)
    # Its elements of 0 or less are instructions and not sizes, as Reshape's -1 is.
    has_sentinels: bool = attrs.field(default=False, kw_only=True)
    # The kernel only copies its elements, so folding can carry symbolic ones through the kernel.
    moved: bool = attrs.field(default=False, kw_only=True)
    kind: type | tuple[type, ...] = attrs.field(default=AbstractTensor, kw_only=True)
    takes: Takes = attrs.field(kw_only=True)

    @takes.default
    def _usual_arguments(self) -> Takes:
        if self.decides_shape:
            return Takes.ANY
        if self.promote or self.like or self.default is not None:
            return Takes.TENSOR | Takes.NUMBER
        return Takes.TENSOR


@attrs.frozen
class Variadic(Operand):
    """Any number of operands, which a call may also give as one sequence. It comes last."""

    at_least: int = attrs.field(default=0, kw_only=True)


Signature = tuple[Operand, ...]


def parameter_of(signature: Signature, index: int) -> Operand:
    """The parameter that the flattened operand at `index` belongs to."""
    return signature[index] if index < len(signature) else signature[-1]


def parameters_for(signature: Signature, count: int) -> Signature:
    """The parameter of each of `count` flattened operands."""
    return signature[:count] if count <= len(signature) else signature + signature[-1:] * (count - len(signature))


def operand_name(signature: Signature, index: int) -> str:
    parameter = parameter_of(signature, index)
    return f"{parameter.name}[{index - len(signature) + 1}]" if isinstance(parameter, Variadic) else parameter.name


def bind(
    subject: str, signature: Signature, args: Sequence[Any], keywords: Mapping[str, Any] | None = None
) -> list[Any]:
    """One argument for each operand, with a variadic's spread out, and the default or None for those left out."""
    variadic = signature[-1] if signature and isinstance(signature[-1], Variadic) else None
    fixed = len(signature) - (variadic is not None)
    given = list(args)
    for parameter in signature[len(args) : fixed]:
        given.append(parameter.default)
    for name, value in keywords.items() if keywords else ():
        index = next((index for index, parameter in enumerate(signature) if parameter.name == name), -1)
        if index < len(args):
            raise make_error("arity", f"{subject} takes ({_listed(signature)}), but got an extra `{name}`")
        given[index : index + 1] = [value]
    if variadic is not None:
        if len(given) == fixed + 1 and isinstance(given[-1], (tuple, list, AbstractTuple)):
            given[-1:] = given[-1].items if isinstance(given[-1], AbstractTuple) else given[-1]
        if (count := len(given) - fixed) < variadic.at_least:
            message = f"{subject} needs at least {variadic.at_least} of `{variadic.name}`, but got {count}"
            raise make_error("arity", message)
    elif len(given) > fixed:
        raise make_error("arity", f"{subject} takes ({_listed(signature)}), but got {len(given)} arguments")
    for index, parameter in enumerate(parameters_for(signature, len(given))):
        if given[index] is None:
            if not parameter.optional:
                raise make_error("arity", f"{subject} needs `{operand_name(signature, index)}`, which is missing")
        elif parameter.takes is Takes.DTYPE:
            given[index] = _dtype_operand(subject, parameter, given[index])
    return given


def _listed(signature: Signature) -> str:
    return ", ".join(parameter.name for parameter in signature)


def _dtype_operand(subject: str, parameter: Operand, value: Any) -> Any:
    """As an empty tensor, a dtype needs no special case in rules, kernels or graphs."""
    if isinstance(value, np.ndarray | AbstractTensor) and value.shape == (0,):
        return value
    if isinstance(value, DType | np.dtype) or _is_numpy_type(value):
        return np.empty(0, as_dtype(value).numpy)
    message = f"{subject} needs `{parameter.name}` to be a dtype, but got {value!r}"
    raise make_error("argument-kind", message, help="pass a dtype object, such as `primcheck.float32`")


def _is_numpy_type(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, np.generic)
