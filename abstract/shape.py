"""An immutable shape, whose dims and even rank may be unknown."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn, TypeAlias, overload

from .symbolic.dims import Dim, Expr, SymbolKind, fresh_dim, product, symbols_of
from .symbolic.parsing import parse_dim

MAX_RANK = 64  # NumPy's
MAX_SIZE = (1 << 63) - 1

ShapeLike: TypeAlias = "Shape | Iterable[Dim | str | None] | None"


class UnknownRankError(ValueError):
    """The dims of a shape of unknown rank were asked for. In a rule, it makes the result unknown."""


class RankLimitError(ValueError):
    """A shape would have more axes than NumPy allows."""


def as_dim(spec: Any) -> Dim:
    """A dim from an int, a name, an expression, or None or -1 for a fresh unknown."""
    if isinstance(spec, Expr):
        return spec
    if spec is None:
        return fresh_dim()
    if isinstance(spec, bool) or not (isinstance(spec, str) or hasattr(spec, "__index__")):
        raise TypeError(f"a dim is an int, a name, an expression or None, but got {spec!r}")
    dim = parse_dim(spec) if isinstance(spec, str) else operator.index(spec)
    if dim == -1:
        return fresh_dim()
    if isinstance(dim, int) and dim < 0:
        raise ValueError(f"a dim cannot be {dim}; use None or -1 for an unknown size, and [-2] alone for any rank")
    return dim


def dim_text(dim: Dim) -> str:
    """The dim as people see it: `?` if it rests on a size that inference has lost."""
    return "?" if any(each.kind is SymbolKind.UNKNOWN for each in symbols_of(dim)) else str(dim)


class Shape:
    """The sizes of a tensor's axes. Methods return new shapes, and raise IndexError on a bad axis."""

    __slots__ = ("_dims",)
    _dims: tuple[Dim, ...] | None

    def __init__(self, dims: ShapeLike = ()) -> None:
        if type(dims) is not tuple and type(dims) is not list:
            if dims is None or isinstance(dims, Shape):
                _set_dims(self, None if dims is None else dims._dims)
                return
            if isinstance(dims, str | int):
                raise TypeError(f"a shape is a sequence of dims; write ({dims!r},) for one axis")
        given: tuple[Any, ...] = tuple(dims)
        if len(given) > MAX_RANK:
            raise RankLimitError(f"rank {len(given)} is over the limit of {MAX_RANK}")
        for dim in given:
            if not ((type(dim) is int and dim >= 0) or type(dim) is Expr):
                _set_dims(self, None if given == (-2,) else tuple(map(as_dim, given)))
                return
        _set_dims(self, given)

    @property
    def dims(self) -> tuple[Dim, ...]:
        if self._dims is None:
            raise UnknownRankError("the rank of this shape is unknown")
        return self._dims

    @property
    def rank(self) -> int | None:
        return None if self._dims is None else len(self._dims)

    @property
    def static(self) -> tuple[int, ...] | None:
        """The dims, if all are plain integers."""
        dims: Any = self._dims
        return None if dims is None or Expr in map(type, dims) else dims

    @property
    def size(self) -> Dim:
        """The number of elements."""
        return product(self.dims)

    @property
    def x(self) -> Dim:
        return self[0]

    @property
    def y(self) -> Dim:
        return self[1]

    @property
    def z(self) -> Dim:
        return self[2]

    def to_vector(self) -> list[int]:
        """MindSpore's form: -1 for a dim that is not a constant, and [-2] for any rank."""
        return [-2] if self._dims is None else [dim if isinstance(dim, int) else -1 for dim in self._dims]

    def set(self, axis: int, dim: Dim | str | None, *, grow_for_one: bool = True) -> Shape:
        """With `dim` on `axis`. An axis past the end grows the rank, filling with 1s.

        With `grow_for_one` off, setting a 1 past the end leaves the shape as it is.
        """
        if axis >= MAX_RANK:
            raise IndexError(f"axis {axis} is past the rank limit of {MAX_RANK}")
        dims: list[Dim | str | None] = list(self.dims)
        if axis >= len(dims):
            return self if dim == 1 and not grow_for_one else self.with_rank(axis + 1).set(axis, dim)
        dims[self._axis(axis, len(dims))] = dim
        return Shape(dims)

    def with_rank(self, rank: int) -> Shape:
        """Cut to `rank` axes, or extended with 1s; an unknown rank gives unknown dims."""
        if not 0 <= rank <= MAX_RANK:
            raise RankLimitError(f"rank {rank} is outside 0..{MAX_RANK}")
        return Shape([None] * rank if self._dims is None else (self._dims + (1,) * rank)[:rank])

    def increment(self, axis: int, step: Dim = 1) -> Shape:
        dim = self[axis] + step
        if isinstance(dim, int) and not 0 <= dim <= MAX_SIZE:
            raise OverflowError(f"axis {axis} would have size {dim}, outside 0..{MAX_SIZE}")
        return self.set(axis, dim)

    def insert(self, axis: int, *dims: Dim) -> Shape:
        axis = self._axis(axis, len(self) + 1)
        return Shape(self.dims[:axis] + dims + self.dims[axis:])

    def remove(self, *axes: int) -> Shape:
        gone = {self._axis(axis) for axis in axes}
        return Shape([dim for axis, dim in enumerate(self.dims) if axis not in gone])

    def collapse(self, n: int, first: int = 0) -> Shape:
        """With the `n` axes from `first` merged into one."""
        first = self._axis(first, len(self) + (first >= 0))
        if not 0 <= n <= len(self) - first:
            raise IndexError(f"cannot collapse {n} axes from axis {first} of a shape of rank {len(self)}")
        before, merged, after = self.dims[:first], self.dims[first : first + n], self.dims[first + n :]
        return Shape((*before, product(merged), *after)) if n else self

    def collapse_from(self, first: int) -> Shape:
        """With `first` and all later axes merged into one."""
        return self.collapse(len(self) - self._axis(first, len(self) + (first >= 0)), first)

    def _axis(self, axis: int, count: int | None = None) -> int:
        count = len(self) if count is None else count
        if not -count <= axis < count:
            raise IndexError(f"axis {axis} is out of range for a shape of rank {len(self)}")
        return axis % count

    @overload
    def __getitem__(self, index: int) -> Dim: ...
    @overload
    def __getitem__(self, index: slice) -> Shape: ...
    def __getitem__(self, index: int | slice) -> Dim | Shape:
        if isinstance(index, slice):
            return Shape(self.dims[index])
        try:
            return (self._dims or self.dims)[index]
        except IndexError:
            return self.dims[self._axis(index)]  # which raises it with a better message

    def __len__(self) -> int:
        return len(self._dims or self.dims)

    def __iter__(self) -> Iterator[Dim]:
        return iter(self._dims or self.dims)

    def __add__(self, other: Iterable[Dim]) -> Shape:
        return Shape((*self.dims, *other))

    def __radd__(self, other: Iterable[Dim]) -> Shape:
        return Shape((*other, *self.dims))

    def __eq__(self, other: object) -> bool:
        """Structural: a tuple or list of dims and names compares as the shape that it spells."""
        if isinstance(other, Shape):
            return self._dims == other._dims
        if not isinstance(other, tuple | list):
            return NotImplemented
        try:
            return self._dims == Shape(other)._dims
        except (TypeError, ValueError):
            return False

    def __hash__(self) -> int:
        return hash(self._dims)

    def __repr__(self) -> str:
        if self._dims is None:
            return "(...)"
        listed = ", ".join(map(dim_text, self._dims))
        return f"({listed},)" if len(self._dims) == 1 else f"({listed})"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Shape is immutable")

    def __reduce__(self) -> tuple[Any, ...]:
        return Shape, (self._dims,)


_set_dims = Shape.__dict__["_dims"].__set__

ANY_RANK = Shape(None)
