"""Turns the sizes that traced code passes to operators into values of the graph."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from math import prod
from types import FrameType
from typing import TYPE_CHECKING, Any

from ..abstract import AbstractTensor, Dim, DType, Expr, Predicate, all_of, dtypes, ne
from ..abstract.symbolic.dims import Atom
from ..abstract.symbolic.division import FloorDiv
from ..abstract.symbolic.piecewise import Extremum
from ..abstract.symbolic.predicates import Compare, Junction
from ..checks import make_error
from ..primitives.array.assertion import Assert
from ..primitives.array.indexing import Gather
from ..primitives.array.layout import ShapeOf
from ..primitives.math import elementwise, logic
from .sizes import Number, Size
from .source import is_in_try_block

if TYPE_CHECKING:
    from .recorder import Recorder
    from .tensor import TracedTensor

_RELATIONS = {">=": operator.ge, "==": operator.eq, "!=": operator.ne}


class Numbers:
    """The sizes of one trace. Each is made once."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._sizes: dict[Expr, Size] = {}
        # The class that a traced number of a Python type claims, to the code of a frame.
        self.apparent_class: Callable[[type, FrameType], type] = lambda kind, frame: kind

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
            raise make_error("argument-kind", f"no tensor so far has the size `{dim}`", "compute it from `x.shape`")
        return self._sizes[dim]

    def of(self, dim: Dim) -> int | Size:
        """`dim` for traced code. CheckError if it does not follow from the sizes that the trace has met."""
        if isinstance(dim, int) or dim in self._sizes:
            return self.size(dim)
        tensor = self._tensor_of(dim)
        return self.size(dim, tensor.copy)

    def test(self, cond: Predicate) -> TracedTensor:
        """A bool tensor that holds where `cond` does. CheckError if it is about more than the sizes of inputs."""
        if isinstance(cond, Junction):
            return reduce(logic.LogicalAnd() if cond.is_all else logic.LogicalOr(), map(self.test, cond.parts))
        assert isinstance(cond, Compare)
        test: TracedTensor = _RELATIONS[cond.relation](self._tensor_of(cond.expr), 0)
        return test

    def _tensor_of(self, dim: Dim) -> Any:
        if isinstance(dim, int):
            return self._recorder.tensor(dim, dtypes.int64)
        return sum(prod(map(self._tensor_of_atom, atoms), start=factor) for atoms, factor in dim.terms.items())

    def _tensor_of_atom(self, atom: Atom) -> Any:
        if isinstance(atom, FloorDiv):
            return self._tensor_of(atom.numerator) // self._tensor_of(atom.denominator)
        if isinstance(atom, Extremum):
            choose = elementwise.Maximum() if atom.is_max else elementwise.Minimum()
            return reduce(choose, map(self._tensor_of, atom.parts))
        for name, x in self._recorder.graph.inputs.items():
            if isinstance(x, AbstractTensor) and x.rank and atom.dim in x.shape.dims:
                self.size_on(self._recorder.handle(name), x.shape.dims.index(atom.dim), atom.dim)
        return self.computed(self.find(atom.dim))

    def require_divisor(self, divisor: object) -> None:
        """Python refuses to divide a number by 0, whether or not an operator takes the result."""
        if not isinstance(divisor, Number):
            if divisor == 0:
                raise ZeroDivisionError("division by zero")
        elif not (isinstance(divisor, Size) and self._recorder.scope.facts.proves(ne(divisor.dim, 0))):
            self.require(divisor, operator.ne, ZeroDivisionError())

    def require(self, number: Number, relation: Callable[[Any, int], Any], error: Exception, name: str = "") -> None:
        """Python raises `error` unless the number has this relation to 0."""
        if not is_in_try_block():
            Assert(name or type(error).__name__)(relation(self.computed(number), 0))
        elif not relation(number, 0):
            raise error

    def require_fit(self, number: Number, dtype: DType) -> None:
        """An eager call refuses a Python int that its dtype cannot hold, where a cast would wrap it around."""
        low, high = dtype.limits
        if isinstance(number, Size) and self._recorder.scope.facts.proves(
            all_of(number.dim >= low, number.dim <= high)
        ):
            return
        x, fits = self.computed(number), Assert(f"an error for a number that {dtype} cannot hold")
        fits(x >= low)
        if dtype.bits < 64:
            fits(x <= high)

    def computed(self, number: Number) -> TracedTensor:
        """The number as a tensor. Recipes are followed with a stack, since a loop can chain thousands of them."""
        if number.recorder is not self._recorder:
            raise make_error("argument-kind", f"the size `{number}` belongs to another trace")
        pending = [number]
        while number.tensor is None:
            size = pending[-1]
            assert isinstance(size, Size)
            function, *args = size.recipe
            if waiting := [each for each in args if isinstance(each, Size) and each.tensor is None]:
                pending.append(waiting[0])
            else:
                operands = [
                    self._recorder.tensor(each, dtypes.int64) if isinstance(each, int | Size) else each for each in args
                ]
                size.tensor = function(*operands)
                pending.pop()
        return number.tensor


def _read_size(x: TracedTensor, axis: TracedTensor) -> Any:
    return Gather()(ShapeOf()(x), axis)
