"""Rewrites the dims inside any abstract value."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import attrs

from .dims import Dim, Expr
from .elements import Element, Ratio
from .values import Abstract, AbstractMap, AbstractOptional, AbstractSequence, AbstractTensor, AbstractTuple

A = TypeVar("A", bound=Abstract)


def map_dims(value: A, change: Callable[[Expr], Dim]) -> A:
    """`value` with `change` applied to each symbolic dim, element and bound; itself if none changes."""

    def dim(old: Any) -> Any:
        return change(old) if type(old) is Expr else old

    def size(old: Any) -> Any:
        # A size can turn negative only under sizes at which an earlier node has failed.
        return max(new, 0) if type(new := dim(old)) is int else new

    def element(old: Element) -> Element:
        if isinstance(old, Ratio):
            return old._replace(numerator=dim(old.numerator), denominator=dim(old.denominator))
        return change(old) if type(old) is Expr else old

    result: Any = value
    if isinstance(value, AbstractTensor):
        dims = None if value.rank is None else value.shape.dims
        new_dims = dims and tuple(map(size, dims))
        elements = value.elements and tuple(map(element, value.elements))
        spans = value.spans and tuple(s._replace(low=dim(s.low), high=dim(s.high)) for s in value.spans)
        if (new_dims, elements, spans) != (dims, value.elements, value.spans):
            result = AbstractTensor(new_dims, value.dtype, elements=elements, spans=spans)
    elif isinstance(value, AbstractSequence):
        items = value.items and tuple(map_dims(item, change) for item in value.items)
        result = AbstractSequence(
            value.dtype, size(value.length), items, value.common and tuple(map(size, value.common))
        )
    elif isinstance(value, AbstractTuple):
        result = AbstractTuple(tuple(map_dims(item, change) for item in value.items))
    elif isinstance(value, AbstractOptional):
        result = AbstractOptional(map_dims(value.content, change), value.present)
    elif isinstance(value, AbstractMap):
        result = attrs.evolve(value, count=size(value.count))
    return result  # type: ignore[no-any-return]


def dims_in(value: Abstract) -> Iterator[Expr]:
    """Every symbolic dim, element and bound in `value`."""
    found: list[Expr] = []

    def note(dim: Expr) -> Expr:
        found.append(dim)
        return dim

    map_dims(value, note)
    return iter(found)
