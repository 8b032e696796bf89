"""Holds the values that a run makes against what was inferred for them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...abstract import (
    UNKNOWN,
    Abstract,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Dim,
    Symbol,
    SymbolKind,
    as_dtype,
    unknown_dtype,
)
from ...abstract.evaluation import Point
from ...checks import Diagnostic, Severity, error_from
from .values import describe


class Verifier:
    """A size that the data decides is fixed by the first value that has it, and must be the same from then on."""

    def __init__(self, sizes: Mapping[Symbol, int]) -> None:
        self._sizes = dict(sizes)

    def hold(self, name: str, inferred: Abstract, value: Any) -> None:
        if not self._fits(inferred, value):
            message = f"`{name}` was inferred to be {inferred}, but the run made {describe(value)}"
            raise error_from([Diagnostic("internal-error", message, severity=Severity.ERROR)])

    def _fits(self, inferred: Abstract, value: Any) -> bool:
        if isinstance(inferred, AbstractOptional):
            is_present = value is not None
            return inferred.present in (None, is_present) and (not is_present or self._fits(inferred.content, value))
        if isinstance(inferred, AbstractSequence):
            if not isinstance(value, list) or not self._agrees(inferred.length, len(value)):
                return False
            items = inferred.items or [AbstractTensor(inferred.common, inferred.dtype)] * len(value)
            return all(map(self._fits, items, value))
        if not isinstance(inferred, AbstractTensor) or inferred == UNKNOWN:
            return True
        if not isinstance(value, np.ndarray) or inferred.dtype not in (unknown_dtype, as_dtype(value.dtype)):
            return False
        if inferred.rank is None:
            return True
        return inferred.rank == value.ndim and all(map(self._agrees, inferred.shape, value.shape))

    def _agrees(self, dim: Dim, actual: int) -> bool:
        if isinstance(dim, int):
            return dim == actual
        if isinstance(dim.atom, Symbol) and dim.atom.kind is not SymbolKind.UNKNOWN:
            self._sizes.setdefault(dim.atom, actual)
        return not dim.symbols <= self._sizes.keys() or bool(Point(self._sizes.__getitem__)(dim) == actual)
