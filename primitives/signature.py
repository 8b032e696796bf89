"""What a primitive takes."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import attrs

from ..abstract import AbstractTensor, DType
from ..checks import refusal


@attrs.frozen
class Operand:
    """One parameter. Rules get an abstract value for it and kernels an array; both get None if it is left out."""

    name: str
    # What a call from Python may pass. A model's nodes are held to their own format's dtypes instead.
    dtypes: Collection[DType] | None = None
    optional: bool = attrs.field(default=False, kw_only=True)
    # A call from Python converts the operands that have this to one dtype, and a number takes theirs.
    promote: bool = attrs.field(default=False, kw_only=True)
    # The result's shape, or whether the call is valid, depends on its elements and not just its shape.
    decides_shape: bool = attrs.field(default=False, kw_only=True)
    # The kernel only copies its elements, so folding can carry symbolic ones through the kernel.
    moved: bool = attrs.field(default=False, kw_only=True)
    kind: type | tuple[type, ...] = attrs.field(default=AbstractTensor, kw_only=True)


@attrs.frozen
class Variadic(Operand):
    """Any number of operands, which a call may also give as one sequence. It comes last."""

    at_least: int = attrs.field(default=0, kw_only=True)


Signature = tuple[Operand, ...]


def parameter_of(signature: Signature, index: int) -> Operand:
    """The parameter that the flattened operand at `index` belongs to."""
    return signature[min(index, len(signature) - 1)]


def operand_name(signature: Signature, index: int) -> str:
    parameter = parameter_of(signature, index)
    return f"{parameter.name}[{index - len(signature) + 1}]" if isinstance(parameter, Variadic) else parameter.name


def bind(
    subject: str, signature: Signature, args: Sequence[Any], keywords: Mapping[str, Any] | None = None
) -> list[Any]:
    """One argument for each operand, with a variadic's spread out and None for those left out."""
    given = list(args)
    names = [parameter.name for parameter in signature]
    for name, value in (keywords or {}).items():
        if name not in names or names.index(name) < len(args):
            raise refusal("arity", f"{subject} takes ({', '.join(names)}), but got an extra `{name}`")
        given += [None] * (names.index(name) + 1 - len(given))
        given[names.index(name)] = value
    last = signature[-1] if signature else None
    fixed = len(signature) - isinstance(last, Variadic)
    if isinstance(last, Variadic):
        if len(given) == fixed + 1 and isinstance(given[-1], tuple | list):
            given[-1:] = given[-1]
        if (count := max(len(given) - fixed, 0)) < last.at_least:
            raise refusal("arity", f"{subject} needs at least {last.at_least} of `{last.name}`, but got {count}")
    elif len(given) > fixed:
        raise refusal("arity", f"{subject} takes ({', '.join(names)}), but got {len(given)} arguments")
    given += [None] * (fixed - len(given))
    for index, value in enumerate(given):
        if value is None and not parameter_of(signature, index).optional:
            raise refusal("arity", f"{subject} needs `{operand_name(signature, index)}`, which is missing")
    return given
