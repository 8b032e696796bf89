"""What a name in a MindIR function stands for while the file is read.

Constants, tuples and functions are ordinary Python values then, and leave no trace in the graph.
Only a `Value` is computed when the graph runs.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

import attrs

from ...abstract import AbstractTensor, DType, fresh_dim, unknown_dtype
from ...abstract.lattice import join
from ...eager import TensorMethods
from ...primitives.array.indexing import Gather
from ...primitives.array.layout import ShapeOf

# Reading needs dtypes, ranks and constants, so every other size is this one. Inference proper comes later.
FREE = fresh_dim()


class Unreadable(Exception):  # noqa: N818 - the model is not at fault
    """The file does something that has no counterpart in the graph."""


class Marker(enum.Enum):
    MONAD = enum.auto()  # orders side effects, which the order of the nodes does here
    NEVER = enum.auto()  # the result of a path that is not taken


MONAD, NEVER = Marker.MONAD, Marker.NEVER


@attrs.frozen
class Raised:
    """The result of a path that raises."""

    message: str


class Role(enum.Enum):
    """What a value is to MindSpore. In the graph, each is a tensor."""

    TENSOR = enum.auto()
    NUMBER = enum.auto()  # of rank 0; it gives way in promotion
    TUPLE = enum.auto()  # of rank 1: numbers, of which it is not known how many


class Value(TensorMethods):
    """A value of the graph. Its operators add nodes, so compare two of them with `is`."""

    __slots__ = ("abstract", "name", "role")

    def __init__(self, name: str, abstract: AbstractTensor, role: Role = Role.TENSOR) -> None:
        self.name, self.abstract, self.role = name, abstract, role
        self._base = self._views = None

    @property
    def dtype(self) -> DType:
        return self.abstract.dtype

    @property
    def ndim(self) -> int:
        return self.abstract.ndim

    @property
    def shape(self) -> tuple[Any, ...]:
        static = self.abstract.shape.static
        return ShapeOf()(self).numbers(self.abstract.shape.dims) if static is None else static

    @property
    def is_lost(self) -> bool:
        """Whether an unknown operator or a fault has left even its dtype unknown."""
        return self.dtype is unknown_dtype

    def playing(self, role: Role) -> Value:
        return Value(self.name, self.abstract, role)

    def numbers(self, known: tuple[Any, ...] | None = None) -> tuple[Any, ...]:
        """The items of a vector of a known length."""
        (count,) = self.abstract.shape
        if not isinstance(count, int) or count > 1024:
            raise Unreadable("the length of a tuple is not a small constant")
        items = known or self.abstract.elements or (None,) * count
        return tuple(
            item if isinstance(item, int | float) else Gather()(self, index).playing(Role.NUMBER)
            for index, item in enumerate(items)
        )

    def __bool__(self) -> NoReturn:
        raise Unreadable("an argument that must be a constant is computed")

    __index__ = __iter__ = __bool__

    def __repr__(self) -> str:
        return f"a computed {self.abstract}"


@attrs.frozen(eq=False)
class Closure:
    """A function of the file, its first arguments, and the names that it can see."""

    function: str
    bound: tuple[Any, ...] = ()
    outer: Mapping[str, Any] = attrs.Factory(dict)


@attrs.frozen(eq=False)
class Choice:
    """One of two functions."""

    condition: Any
    then: Any
    otherwise: Any


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) or (isinstance(value, Value) and value.role is Role.NUMBER)


def is_same(a: Any, b: Any) -> bool:
    """Whether two leaves surely stand for the same thing."""
    if isinstance(a, Value) and isinstance(b, Value):
        return a.name == b.name
    return a is b or (type(a) is type(b) and isinstance(a, int | float | str) and a == b)


def leaves(value: Any) -> Iterator[Any]:
    """What is inside nested tuples and dicts, in order."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, tuple | dict):
            pending += reversed(item.values() if isinstance(item, dict) else item)
        else:
            yield item


def coarse(x: AbstractTensor) -> AbstractTensor:
    """The dtype, the rank, and the sizes and elements that are constants."""
    if x.rank is None:
        return x.bare()
    tensor = AbstractTensor([dim if isinstance(dim, int) else FREE for dim in x.shape], x.dtype)
    return (
        tensor.holding(item if isinstance(item, int | float) else None for item in x.elements) if x.elements else tensor
    )


def joined(a: AbstractTensor, b: AbstractTensor) -> AbstractTensor:
    """The dtype and the sizes that are true of both."""
    dtype = a.dtype if a.dtype is b.dtype else unknown_dtype
    both = join(AbstractTensor(a.shape, dtype), AbstractTensor(b.shape, dtype), lambda: FREE)
    assert isinstance(both, AbstractTensor)
    return both
