"""Applies a node's rules to its actual operands, where the static check could not vouch for them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ...abstract import Abstract, AbstractOptional
from ...abstract.elements import MAX_ELEMENTS
from ...checks import CheckAndConvert, error_from
from ...primitives import Operand
from ..inference.scope import apply
from ..ir import Operation
from .runtime_values import describe

_MAX_REMEMBERED = 256
_PLAIN = Operand("input")


class Guard:
    """Checks the uses of one operation, and remembers the operands that it has accepted."""

    def __init__(self, operation: Operation, input_count: int) -> None:
        self._operation = operation
        parameters = dict(operation.parameters_of(range(input_count)))
        self._parameters = [parameters.get(index, _PLAIN) for index in range(input_count)]
        self._accepted: dict[Hashable, Sequence[Abstract]] = {}

    def __call__(self, inputs: Sequence[Any]) -> Sequence[Abstract]:
        """The inferred results. Raises CheckError if the operands are refused."""
        key = tuple(map(_key, self._parameters, inputs))
        results = self._accepted.get(key)
        if results is None:
            check = CheckAndConvert(subject=self._operation.name)
            results = apply(self._operation, check, list(map(_abstract, self._parameters, inputs)))
            if check.failed:
                raise error_from(check.diagnostics)
            if len(self._accepted) >= _MAX_REMEMBERED:
                self._accepted.clear()
            self._accepted[key] = results
        return results


def _is_read(parameter: Operand, value: Any) -> bool:
    """Whether the rules get its elements. Those of a larger operand are the kernel's to check."""
    return parameter.decides_shape and isinstance(value, np.ndarray) and value.size <= MAX_ELEMENTS


def _key(parameter: Operand, value: Any) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes() if _is_read(parameter, value) else None
    if isinstance(value, list):
        return tuple(_key(_PLAIN, item) for item in value)
    return type(value).__name__


def _abstract(parameter: Operand, value: Any) -> Abstract | None:
    if value is None and (parameter.optional or parameter is _PLAIN):
        return None
    abstract = describe(value, with_elements=_is_read(parameter, value))
    is_wrapped = value is not None and parameter.kind is AbstractOptional
    return AbstractOptional(abstract, present=True) if is_wrapped else abstract
