"""Whether a value at run time is one that an abstract value describes.

A tensor is an array then, a sequence a list of arrays, and an absent optional None.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from .dtypes import as_dtype, unknown_dtype
from .elements import Extent, Span
from .symbolic.dims import Dim, Expr, Symbol, SymbolKind
from .symbolic.evaluation import Point
from .values import UNKNOWN, Abstract, AbstractOptional, AbstractSequence, AbstractTensor


class Conformance:
    """Holds values against what was inferred for them, at the given sizes.

    Another size is fixed by the first value that has it, and must be the same from then on.
    With `elements`, known elements and ranges must be right too.
    """

    def __init__(self, sizes: Mapping[Symbol, int] | None = None, *, elements: bool = False) -> None:
        self._sizes, self._reads_elements = dict(sizes or {}), elements

    def fits(self, inferred: Abstract, value: object) -> bool:
        if isinstance(inferred, AbstractOptional):
            is_present = value is not None
            return inferred.present in (None, is_present) and (not is_present or self.fits(inferred.content, value))
        if isinstance(inferred, AbstractSequence):
            if not isinstance(value, list) or not self._agrees(inferred.length, len(value)):
                return False
            items = inferred.items or [AbstractTensor(inferred.common, inferred.dtype)] * len(value)
            return all(map(self.fits, items, value))
        if not isinstance(inferred, AbstractTensor) or inferred == UNKNOWN:
            return True
        if not isinstance(value, np.ndarray) or not self._has_type(inferred, value):
            return False
        return not self._reads_elements or self._has_elements(inferred, value)

    def _has_type(self, inferred: AbstractTensor, array: np.ndarray) -> bool:
        if inferred.dtype not in (unknown_dtype, as_dtype(array.dtype)):
            return False
        if inferred.rank is None:
            return True
        return inferred.rank == array.ndim and all(map(self._agrees, inferred.shape, array.shape))

    def _has_elements(self, inferred: AbstractTensor, array: np.ndarray) -> bool:
        pairs = zip(inferred.elements or (), array.ravel().tolist(), strict=False)
        if not all(self._agrees(element, actual) for element, actual in pairs if isinstance(element, int | Expr)):
            return False
        if inferred.extent is not None and array.size and not self._covers_floats(inferred.extent, array):
            return False
        spans = inferred.spans or ()
        columns = [array] if len(spans) == 1 else [array[..., column] for column in range(len(spans))]
        return not array.size or all(map(self._covers, spans, columns))

    def _covers(self, span: Span, array: np.ndarray) -> bool:
        low, high = self._evaluate(span.low), self._evaluate(span.high)
        if low is None or high is None:
            return True
        least, greatest = int(array.min()), int(array.max())
        return (low, high) == (least, greatest) if span.attained else low <= least and greatest <= high

    def _covers_floats(self, extent: Extent, array: np.ndarray) -> bool:
        """A rounded bound is sure only up to the whole numbers around it, so those are compared."""
        low, high = extent[:2]
        parts = [low.numerator // low.denominator, -(-high.numerator // high.denominator)]
        least, greatest = map(self._evaluate, parts)
        if least is None or greatest is None:
            return True
        return bool(least <= array.min() and array.max() <= greatest)

    def _agrees(self, dim: Dim, actual: int) -> bool:
        if isinstance(dim, Expr) and isinstance(dim.atom, Symbol) and dim.atom.kind is not SymbolKind.UNKNOWN:
            self._sizes.setdefault(dim.atom, actual)
        return self._evaluate(dim) in (None, actual)

    def _evaluate(self, dim: Dim) -> int | None:
        """None if it holds a size that is not fixed yet."""
        if isinstance(dim, int):
            return dim
        return Point(self._sizes.__getitem__)(dim) if dim.symbols <= self._sizes.keys() else None
