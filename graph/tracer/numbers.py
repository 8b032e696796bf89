"""Turns the numbers that traced code passes to operators into values of the graph."""

from __future__ import annotations

import reprlib
from typing import TYPE_CHECKING, Any

import numpy as np

from ...abstract import AbstractTuple, Dim, DType, Expr, Shape, dtypes
from ...checks import refusal
from ...primitives.casting import Convert
from ...primitives.indexing import Gather
from ...primitives.joining import Stack
from ...primitives.layout import ShapeOf
from ...primitives.literals import flatten, literal_array, plain
from .sizes import Number, Size

if TYPE_CHECKING:
    from .recorder import Recorder
    from .tensor import TracedTensor


class Numbers:
    """The sizes and the constants of one trace. Each is made once."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._sizes: dict[Expr, Size] = {}
        self._constants: dict[tuple[str, DType], TracedTensor] = {}

    def size(self, dim: Dim, *recipe: Any) -> int | Size:
        """`dim` for traced code. The recipe is a function and its arguments, which compute it as a tensor."""
        if isinstance(dim, int):
            return dim
        if dim not in self._sizes:
            self._sizes[dim] = Size(self._recorder, dim, recipe)
        return self._sizes[dim]

    def size_on(self, x: TracedTensor, axis: int, dim: Dim) -> int | Size:
        return self.size(dim, _read_size, x, axis)

    def find(self, dim: Expr) -> Size:
        if dim not in self._sizes:
            raise refusal("argument-kind", f"no tensor so far has the size `{dim}`", "compute it from `x.shape`")
        return self._sizes[dim]

    def tensor(self, literal: Any, dtype: DType) -> TracedTensor:
        """A tensor that holds a number, a size, or nested sequences of them."""
        if isinstance(literal, Expr):
            literal = self.find(literal)
        if isinstance(literal, Number):
            x = self._computed(literal)
            return x if x.dtype is dtype else Convert(dtype)(x)
        if isinstance(literal, AbstractTuple):
            literal = literal.items
        if all(isinstance(item, int | float | complex) for item in flatten(plain(literal))[1]):
            return self._constant(plain(literal), dtype)
        if not isinstance(literal, tuple | list | Shape):
            raise refusal("argument-kind", f"expected a number, but got {literal!r}")
        return Stack()([self.tensor(item, dtype) for item in literal])  # type: ignore[no-any-return]

    def _constant(self, literal: Any, dtype: DType) -> TracedTensor:
        key = repr(literal), dtype
        if key not in self._constants:
            array: np.ndarray = literal_array(literal, dtype)
            self._constants[key] = self._recorder.constant(array, f"{dtype}:{reprlib.repr(literal)}")
        return self._constants[key]

    def _computed(self, number: Number) -> TracedTensor:
        """Follows the recipes with a stack, since a loop in traced code can chain thousands of them."""
        if number.recorder is not self._recorder:
            raise refusal("argument-kind", f"the size `{number}` belongs to another trace")
        pending = [number]
        while number.tensor is None:
            size = pending[-1]
            assert isinstance(size, Size)
            function, *args = size.recipe
            if waiting := [each for each in args if isinstance(each, Size) and each.tensor is None]:
                pending.append(waiting[0])
            else:
                operands = [self.tensor(each, dtypes.int64) if isinstance(each, int | Size) else each for each in args]
                size.tensor = function(*operands)
                pending.pop()
        return number.tensor


def _read_size(x: TracedTensor, axis: TracedTensor) -> Any:
    return Gather()(ShapeOf()(x), axis)
