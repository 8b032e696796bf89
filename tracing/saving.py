"""Saves one object's state, and gives the function that puts it back."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from types import CellType, MemberDescriptorType
from typing import Any

from .source import is_model_code

Undo = Callable[[], bool]  # tells whether there was anything to put back

_EMPTY = object()  # in place of what a cell lacks


def _are_same(old: Iterable[object], new: Iterable[object]) -> bool:
    return all(map(operator.is_, old, new))


def _has_items(value: Mapping[Any, Any], old: Mapping[Any, Any]) -> bool:
    return len(value) == len(old) and (not old or (_are_same(old, value) and _are_same(old.values(), value.values())))


def saved_dict(value: dict[Any, Any]) -> Undo:
    old = dict(value.items())

    def undo() -> bool:
        if _has_items(value, old):
            return False
        for key in [key for key in value if key not in old]:
            del value[key]
        value.update(old)
        return True

    return undo


def saved_class(kind: type) -> Undo:
    old = dict(vars(kind))

    def undo() -> bool:
        if _has_items(vars(kind), old):
            return False
        for name in vars(kind).keys() - old.keys():
            delattr(kind, name)
        for name, value in old.items():
            if vars(kind).get(name, _EMPTY) is not value:
                setattr(kind, name, value)
        return True

    return undo


@functools.lru_cache(maxsize=1024)
def slots_of(kind: type) -> tuple[MemberDescriptorType, ...]:
    owners = [each for each in kind.__mro__ if "__slots__" in vars(each) and is_model_code(each.__module__)]
    return tuple(each for owner in owners for each in vars(owner).values() if type(each) is MemberDescriptorType)


def in_slots(value: object) -> dict[MemberDescriptorType, object]:
    kind: Any = type(value)
    filled = {}
    for slot in slots_of(kind):
        with suppress(AttributeError):
            filled[slot] = slot.__get__(value)
    return filled


def saved_slots(value: object) -> Undo:
    old = in_slots(value)

    def undo() -> bool:
        if _has_items(in_slots(value), old):
            return False
        for slot in in_slots(value).keys() - old.keys():
            slot.__delete__(value)
        for slot, contents in old.items():
            slot.__set__(value, contents)
        return True

    return undo


def saved_items(value: Any) -> Undo:
    old = list(value)

    def undo() -> bool:
        if len(value) == len(old) and _are_same(old, value):
            return False
        value.clear()
        (value.update if isinstance(value, set) else value.extend)(old)
        return True

    return undo


def contents_of(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return _EMPTY


def saved_cell(cell: CellType) -> Undo:
    old = contents_of(cell)

    def undo() -> bool:
        has_changed = contents_of(cell) is not old
        if old is not _EMPTY:
            cell.cell_contents = old
        return has_changed

    return undo


def saved_cache(function: Any) -> Undo:
    """What a run has put in a `functools.cache` may be traced values, and it can be taken out only with the rest."""
    misses = function.cache_info().misses

    def undo() -> bool:
        nonlocal misses
        if function.cache_info().misses != misses:
            function.cache_clear()
            misses = 0
        return False

    return undo
