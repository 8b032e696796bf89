"""What control nodes need of the types that pass through their graphs. Runtimes check these on loading."""

from __future__ import annotations

from collections.abc import Iterable

from ...abstract import UNKNOWN, Abstract, AbstractOptional, AbstractSequence, AbstractTensor, unknown_dtype
from ...abstract.lattice import dtype_in
from ...checks import CheckAndConvert
from .scope import Scope

ONE_IS_OPTIONAL = "one value is optional on one of its paths, and plain on another"


def require_tensors(check: CheckAndConvert, what: str, values: Iterable[Abstract | None]) -> None:
    for value in values:
        holds = value is None or isinstance(value, AbstractTensor)
        check.require(holds, "argument-kind", "{} to be a tensor", what, got=value)


def require_same_type(check: CheckAndConvert, what: str, a: Abstract | None, b: Abstract | None) -> None:
    first, second = dtype_in(a), dtype_in(b)
    check.require(first is second or unknown_dtype in (first, second), "dtype-mismatch", what, got=(first, second))
    if unknown_dtype not in (first, second) and _is_sequence(a) != _is_sequence(b):
        check.require(False, "argument-kind", "values of one kind, not a sequence and a tensor", got=(a, b))


def doubt_if_one_is_optional(check: CheckAndConvert, a: Abstract | None, b: Abstract | None) -> None:
    """That is a fault, unless the other was optional too before a loop or the caller filled it in."""
    if isinstance(a, AbstractOptional) != isinstance(b, AbstractOptional):
        check.cannot_check(ONE_IS_OPTIONAL)


def doubt_optional_inputs(check: CheckAndConvert, body: Scope) -> None:
    for name, declared in body.graph.inputs.items():
        if declared != UNKNOWN:
            doubt_if_one_is_optional(check, declared, body.values[name])


def _is_sequence(value: Abstract | None) -> bool:
    return isinstance(value.content if isinstance(value, AbstractOptional) else value, AbstractSequence)
