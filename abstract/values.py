"""Abstract values: what inference knows of a tensor or a container without running anything."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cache
from typing import Any, TypeAlias

import attrs
import numpy as np

from .dtypes import DType, as_dtype, bool_, float32, int32, int64, unknown_dtype
from .elements import MAX_ELEMENTS, MAX_FLOAT_ELEMENTS, Element, Extent, Span
from .shape import ANY_RANK, Shape, ShapeLike, dim_text
from .slots import join_dims
from .symbolic.dims import Dim, Expr, SymbolKind, symbols_of

MAX_SCANNED_ELEMENTS = 1 << 20  # of an index constant that is read for its bounds


def _as_shape(shape: ShapeLike) -> Shape:
    return shape if type(shape) is Shape else Shape(shape)


@attrs.frozen(repr=False, cache_hash=True)
class AbstractTensor:
    """A shape and a dtype, and sometimes knowledge of the elements.

    A dim is an int, a name, an expression, or None or -1 for an unknown; None or [-2] is any rank.
    """

    shape: Shape = attrs.field(converter=_as_shape)
    dtype: DType = attrs.field(converter=as_dtype)
    # Flattened; only for a small static shape.
    elements: tuple[Element, ...] | None = attrs.field(default=None, kw_only=True)
    # One span for all the elements, or one for each position on the last axis.
    spans: tuple[Span, ...] | None = attrs.field(default=None, kw_only=True)
    extent: Extent | None = attrs.field(default=None, kw_only=True)  # in place of spans, for floats

    @staticmethod
    def of(array: np.ndarray, *, limit: int | None = None) -> AbstractTensor:
        """The abstract value of a constant, with as much of its contents as is worth tracking."""
        dtype = as_dtype(array.dtype)
        if array.size <= (element_limit(dtype) if limit is None else limit) and element_limit(dtype):
            if dtype.is_float:
                elements: Iterable[Element] = map(_float_element, array.ravel().tolist())
            else:
                elements = map(int, array.ravel().tolist())
            return AbstractTensor(array.shape, dtype, elements=tuple(elements))
        if dtype in (int32, int64) and 0 < array.size <= MAX_SCANNED_ELEMENTS:
            return AbstractTensor(array.shape, dtype, spans=_spans_of(array))
        return AbstractTensor(array.shape, dtype)

    @staticmethod
    def vector(elements: Iterable[Element], dtype: DType = int64) -> AbstractTensor:
        items = tuple(elements)
        return AbstractTensor((len(items),), dtype, elements=items)

    @property
    def rank(self) -> int | None:
        """The number of axes, or None if that is unknown. Unlike `ndim`, it never ends a rule."""
        dims = self.shape._dims
        return None if dims is None else len(dims)

    @property
    def ndim(self) -> int:
        """The rank, for a rule that cannot go on without it: an unknown one raises UnknownRankError, and ends it."""
        return len(self.shape._dims or self.shape.dims)

    @property
    def value(self) -> np.ndarray | None:
        """The elements as an array, if every one is a constant."""
        if self.elements is None or not all(isinstance(item, int | float) for item in self.elements):
            return None
        return np.array(self.elements, dtype=self.dtype.numpy).reshape(self.shape.static)

    def holding(self, elements: Iterable[Element]) -> AbstractTensor:
        """This shape and dtype with the given elements."""
        items = tuple(elements)
        known = not items or items.count(None) < len(items)
        return AbstractTensor(self.shape, self.dtype, elements=items if known else None)

    def within(self, *spans: Span) -> AbstractTensor:
        """This shape and dtype with the given bounds."""
        return AbstractTensor(self.shape, self.dtype, spans=spans or None)

    def between(self, extent: Extent | None) -> AbstractTensor:
        """This shape and float dtype with the given bounds."""
        return AbstractTensor(self.shape, self.dtype, extent=extent)

    def bare(self) -> AbstractTensor:
        """This shape and dtype alone."""
        return self if self.is_bare else AbstractTensor(self.shape, self.dtype)

    @property
    def is_bare(self) -> bool:
        """Whether nothing is known of it but its shape and dtype."""
        return type(self) is AbstractTensor and self.elements is None and self.spans is None and self.extent is None

    @property
    def is_known(self) -> bool:
        """Whether each element is known, if only as an expression."""
        if self.elements is not None:
            return None not in self.elements
        return self.rank is not None and 0 in self.shape.dims

    @property
    def is_settled(self) -> bool:
        """Whether the input sizes decide every dim."""
        return self.rank is not None and self._kinds() <= {SymbolKind.INPUT, SymbolKind.FLAG}

    @property
    def waits_on_data(self) -> bool:
        """Whether some dim depends on the elements of a tensor."""
        return self.rank is not None and SymbolKind.DATA in self._kinds()

    def _kinds(self) -> set[SymbolKind]:
        return {each.kind for dim in self.shape for each in symbols_of(dim)}

    def __repr__(self) -> str:
        dims = "..." if self.rank is None else ", ".join(map(dim_text, self.shape))
        return f"{'?' if self.dtype is unknown_dtype else self.dtype}[{dims}]"


@cache
def element_limit(dtype: DType) -> int:
    """How many elements of this dtype are tracked one by one."""
    if dtype.is_float:
        return MAX_FLOAT_ELEMENTS if 16 <= dtype.bits <= 64 else 0
    return MAX_ELEMENTS if dtype.is_integer or dtype is bool_ else 0


def _float_element(number: float) -> float | None:
    # Equal abstract values are interchangeable, which NaN and -0.0 would break.
    return None if math.isnan(number) or (number == 0 and math.copysign(1, number) < 0) else number


def _spans_of(array: np.ndarray) -> tuple[Span, ...]:
    if array.ndim > 1 and 1 < array.shape[-1] <= 8:  # rows of coordinates
        return tuple(Span(int(column.min()), int(column.max()), True) for column in np.moveaxis(array, -1, 0))
    steps = np.diff(array.ravel())
    step = int(steps[0]) if steps.size and steps[0] and (steps == steps[0]).all() else None
    return (Span(int(array.min()), int(array.max()), True, step),)


@attrs.frozen
class AbstractScalar:
    """A Python number or a size. Unlike a tensor of rank 0, it gives way in type promotion."""

    value: Dim | float | complex | None
    dtype: DType = attrs.field(converter=as_dtype)

    @staticmethod
    def of(number: Dim | float | complex) -> AbstractScalar:
        if isinstance(number, bool):
            return AbstractScalar(number, bool_)
        if isinstance(number, complex):
            return AbstractScalar(number, "complex64")
        return AbstractScalar(number, int64 if isinstance(number, int | Expr) else float32)


@attrs.frozen
class AbstractTuple:
    """A fixed number of values of any kinds."""

    items: tuple[Abstract, ...]


@attrs.frozen(repr=False)
class AbstractSequence:
    """A list of tensors of one dtype."""

    dtype: DType
    length: Dim
    items: tuple[AbstractTensor, ...] | None = None  # each of them, if they are known
    # Else the sizes that all share, with None where they may differ, and None if ranks may differ.
    common: tuple[Dim | None, ...] | None = None

    @property
    def shared(self) -> tuple[Dim | None, ...] | None:
        """The sizes that all items share, in the form of `common`."""
        if not self.items:
            return self.common
        return join_dims(None if item.rank is None else item.shape.dims for item in self.items)

    def __repr__(self) -> str:
        common = self.shared
        dims = "..." if common is None else ", ".join("?" if dim is None else dim_text(dim) for dim in common)
        return f"sequence of {dim_text(self.length)} x {self.dtype}[{dims}]"


@attrs.frozen
class AbstractNone:
    """An argument that was left out."""


@attrs.frozen(repr=False)
class AbstractOptional:
    """A value that may be absent."""

    content: Abstract
    present: bool | None = None

    def __repr__(self) -> str:
        return f"optional {self.content}"


@attrs.frozen(repr=False)
class AbstractMap:
    """A dictionary of scalars, or a list of such dictionaries if `count` is set."""

    key: DType
    value: DType
    count: Dim | None = None

    def __repr__(self) -> str:
        prefix = "" if self.count is None else f"sequence of {dim_text(self.count)} x "
        return f"{prefix}map of {self.key} to {self.value}"


Abstract: TypeAlias = (
    AbstractTensor | AbstractScalar | AbstractTuple | AbstractSequence | AbstractNone | AbstractOptional | AbstractMap
)

# For what users get. A type checker lets them read `.shape` at once, or test for one of the other kinds.
UsuallyTensor: TypeAlias = AbstractTensor | Any

# Stands for a value of which nothing is known, not even that it is a tensor.
UNKNOWN = AbstractTensor(ANY_RANK, unknown_dtype)


def abstract_of(value: Any) -> Abstract:
    """The abstract value of an abstract or concrete argument, or of anything with `.abstract`."""
    if isinstance(value, Abstract):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return AbstractTensor.of(np.asarray(value))
    if isinstance(value, int | float | complex | Expr):
        return AbstractScalar.of(value)
    if value is None:
        return AbstractNone()
    if isinstance(value, tuple | list | Shape):
        return AbstractTuple(tuple(map(abstract_of, value)))
    if isinstance(found := getattr(value, "abstract", None), Abstract):
        return found
    raise TypeError(f"expected a tensor, a number or a tuple of them, but got {type(value).__name__}")
