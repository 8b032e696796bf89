"""Rewrites the dims inside any abstract value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import attrs

from .elements import Element, Extent, Ratio, Span
from .symbolic.dims import Dim, Expr
from .values import Abstract, AbstractMap, AbstractOptional, AbstractSequence, AbstractTensor, AbstractTuple

A = TypeVar("A", bound=Abstract)


def map_dims(value: A, change: Callable[[Expr], Dim]) -> A:
    """`value` with `change` applied to each symbolic dim, element and bound; itself if none changes."""

    result: Any = value
    if isinstance(value, AbstractTensor):
        dims = None if value.rank is None else value.shape.dims
        new_dims = dims and _sizes(dims, change)
        elements = value.elements and tuple([_element(item, change) for item in value.elements])
        spans = value.spans and tuple(Span._make([*_dims(span[:2], change), *span[2:]]) for span in value.spans)
        extent = value.extent and Extent._make([*(_element(end, change) for end in value.extent[:2]), value.extent[2]])
        if new_dims != dims or elements != value.elements or spans != value.spans or extent != value.extent:
            result = AbstractTensor(new_dims, value.dtype, elements=elements, spans=spans, extent=extent)
    elif isinstance(value, AbstractSequence):
        items = value.items and tuple(map_dims(item, change) for item in value.items)
        (length,), common = _sizes([value.length], change), value.common and _sizes(value.common, change)
        result = AbstractSequence(value.dtype, length, items, common)
    elif isinstance(value, AbstractTuple):
        result = AbstractTuple(tuple(map_dims(item, change) for item in value.items))
    elif isinstance(value, AbstractOptional):
        result = AbstractOptional(map_dims(value.content, change), value.present)
    elif isinstance(value, AbstractMap):
        result = attrs.evolve(value, count=_sizes([value.count], change)[0])
    return result  # type: ignore[no-any-return]


def _dims(items: Iterable[Any], change: Callable[[Expr], Dim]) -> list[Any]:
    return [change(item) if type(item) is Expr else item for item in items]


def _sizes(items: Iterable[Any], change: Callable[[Expr], Dim]) -> tuple[Any, ...]:
    # A size can turn negative only under sizes at which an earlier node has failed.
    return tuple([0 if type(size) is int and size < 0 else size for size in _dims(items, change)])


def _element(item: Element, change: Callable[[Expr], Dim]) -> Element:
    if type(item) is Expr:
        return change(item)
    if type(item) is not Ratio or (item.exact and Expr not in map(type, item)):
        return item
    numerator, denominator = _dims(item[:2], change)
    error = item.error and item.error._replace(magnitude=_dims([item.error.magnitude], change)[0])
    return item._replace(numerator=numerator, denominator=denominator, error=error)


def dims_in(value: Abstract) -> Iterator[Expr]:
    """Every symbolic dim, element and bound in `value`."""
    if isinstance(value, AbstractTensor) and value.rank is not None and value.is_bare:
        return iter([dim for dim in value.shape.dims if isinstance(dim, Expr)])
    found: list[Expr] = []

    def note(dim: Expr) -> Expr:
        found.append(dim)
        return dim

    map_dims(value, note)
    return iter(found)
