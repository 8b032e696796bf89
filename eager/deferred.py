"""A tensor whose elements are made only if they are read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..abstract import DType
from .methods import TensorMethods
from .tensor import Tensor, type_key


class DeferredTensor(Tensor):
    """Building and checking a model read only its shape and dtype."""

    def __init__(self, shape: Sequence[int], dtype: DType, make: Callable[[], np.ndarray]) -> None:
        self._shape, self._dtype = tuple(shape), dtype
        self._type = type_key(dtype, self._shape)
        self._make = make
        self._base = self._views = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def is_data(self) -> bool:
        """Whether a check must hold for any elements, and so never reads them."""
        return True

    # Not as a view of the array, which a trace would take for a constant.
    __getitem__ = TensorMethods.__getitem__

    def __deepcopy__(self, memo: object) -> Self:
        clone = object.__new__(type(self))
        vars(clone).update(vars(self), _make=lambda: self.numpy().copy())
        clone._type, clone._base, clone._views = self._type, None, None
        return clone

    def __reduce__(self) -> tuple[Any, ...]:
        """The elements are made now, since random ones must be the same in the copy."""
        slots = {"_type": self._type, "_base": None, "_views": None}
        return object.__new__, (type(self),), (vars(self) | {"_make": self.numpy().copy}, slots)

    if not TYPE_CHECKING:  # or else a type checker would take any misspelt name

        def __getattr__(self, name):
            if name != "_array":
                raise AttributeError(f"a tensor has no attribute {name!r}")
            self._array = np.asarray(self._make(), self._dtype.numpy)
            return self._array
