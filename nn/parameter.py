"""A layer's weights."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Self

import numpy as np

from ..abstract import DType, dtypes
from ..eager import Tensor
from ..eager.deferred import DeferredTensor
from ..eager.proxy import unwrapped
from .initializers import Init, initializer

__all__ = ["Parameter", "ParameterTuple"]


class Parameter(DeferredTensor):
    """A tensor that a cell owns. One that comes from an initializer takes no memory until a run reads it."""

    def __init__(
        self,
        default_input: Tensor | np.ndarray | Sequence[float] | float,
        name: str | None = None,
        requires_grad: bool = True,
        layerwise_parallel: bool = False,
        parallel_optimizer: bool = True,
    ) -> None:
        self.name, self.requires_grad = name or "Parameter", requires_grad
        source = _tensor(default_input)
        self._take(source, source.dtype)

    def _take(self, source: Tensor, dtype: DType) -> None:
        super().__init__(source.shape, dtype, lambda: source.numpy().copy())
        # A table of integers, such as of positions, is worked out when the cell is built, and is never trained.
        self._is_table = not dtype.is_float and source.size > 1 and not getattr(source, "is_data", False)
        with suppress(AttributeError):
            del self._array

    @property
    def is_data(self) -> bool:
        return not self._is_table

    @property
    def data(self) -> Self:
        return self

    def set_data(self, data: Tensor | np.ndarray | float, slice_shape: bool = False) -> Self:
        """Take on the elements and the shape of `data`, and keep the dtype."""
        if (source := _tensor(data)) is self:
            return self
        if source.shape != self.shape:  # its views keep the old elements
            for view in [each() for each in self._views or ()]:
                if view is not None:
                    view._untie()
        views = self._views
        self._take(source, self.dtype)
        self._views = views
        self._refresh_views(None)
        return self

    def __repr__(self) -> str:
        return f"Parameter(name={self.name}, shape={self.shape}, dtype={self.dtype})"


def _tensor(data: object) -> Tensor:
    data = unwrapped(data)
    return data if isinstance(data, Tensor) else Tensor(data, dtypes.int32 if type(data) is int else None)


class ParameterTuple(tuple[Parameter, ...]):
    """Parameters that a cell owns together."""

    def __new__(cls, iterable: Iterable[Parameter]) -> Self:
        return super().__new__(cls, iterable)


def parameter(init: Init, shape: Sequence[int], dtype: DType, *, trained: bool = True) -> Parameter:
    return Parameter(initializer(init, shape, dtype), requires_grad=trained)
