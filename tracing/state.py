"""What a function can reach: the code that it may run, and the objects that it may change.

Every run of it must start from the same state, so that it gets to each test as it did the first time.
"""

from __future__ import annotations

import functools
import operator
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from types import CellType, FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from ..eager import TensorMethods
from ..primitives import Primitive
from .bytecode import names_in
from .source import is_library

_ATOMS = frozenset({int, float, bool, str, bytes, complex, type(None)})
_FOREIGN = sys.stdlib_module_names | {"numpy", "torch"}
_LAYERS_OF_TORCH = "torch.nn.modules."  # they are model code like any other
_CACHED = type(functools.cache(abs))
_EMPTY = object()  # in place of what a cell lacks

Undo = Callable[[], None]


class Reach:
    """Follows attributes, items, closures, and the globals that code names. It enters no library's code."""

    def __init__(self, roots: Iterable[object]) -> None:
        self.functions: list[FunctionType] = []
        self._undos: list[Undo] = []
        self._seen: dict[int, object] = {}  # the objects are kept, so that their ids stay their own
        self._code: list[object] = []
        self._walk(list(roots))
        self._own = len(self._undos)
        while self._code:
            self._walk(list(self._behind(self._code.pop())))

    def restore(self) -> None:
        """Put everything back as it was."""
        for undo in self._undos:
            undo()

    def restore_objects(self) -> None:
        """Put back only what the roots hold themselves, as a model holds its layers."""
        for undo in self._undos[: self._own]:
            undo()

    def _is_new(self, value: object) -> bool:
        if type(value) in _ATOMS or id(value) in self._seen:
            return False
        self._seen[id(value)] = value
        return True

    def _walk(self, pending: list[Any]) -> None:
        while pending:
            value = pending.pop()
            if not self._is_new(value):
                continue
            kind: Any = type(value)
            if issubclass(kind, FunctionType | type | _CACHED):
                self._code.append(value)
                continue
            pending += self._contents(value)
            if _has_state(kind):
                pending += kind, getattr(value, "__dict__", None)
                if _slots_of(kind):
                    self._undos.append(_saved_slots(value))
                    pending += _in_slots(value).values()

    def _contents(self, value: Any) -> Iterable[object]:
        kind = type(value)
        if issubclass(kind, dict):
            self._undos.append(_saved_dict(value))
            return value.values()  # type: ignore[no-any-return]
        if issubclass(kind, list | set | deque):
            self._undos.append(_saved_items(value))
        if issubclass(kind, list | set | deque | tuple):
            return () if _ATOMS.issuperset(map(type, value)) else value
        if kind is CellType:
            self._undos.append(_saved_cell(value))
            return (_contents_of(value),)
        if kind is functools.partial:
            return value.func, value.args, value.keywords
        if kind is MethodType:
            return value.__func__, value.__self__
        if issubclass(kind, staticmethod | classmethod):
            return (value.__func__,)
        return (value.fget,) if issubclass(kind, property) else ()

    def _behind(self, code: Any) -> Iterator[object]:
        """What a class or a function leads to."""
        if isinstance(code, type):
            if _is_users(code.__module__):
                self._undos.append(_saved_class(code))
                yield from (*vars(code).values(), *code.__bases__)
            return
        if isinstance(code, _CACHED):
            if _is_users(code.__module__):
                self._undos.append(_saved_cache(code))
                yield code.__wrapped__
            return
        yield getattr(code, "__wrapped__", None)
        if not _is_users(code.__globals__.get("__name__")):
            # A library's wrapper holds the function or the model that it wraps.
            yield from filter(callable, map(_contents_of, code.__closure__ or ()))
            return
        self.functions.append(code)
        yield from (code.__closure__, code.__defaults__, code.__kwdefaults__, vars(code))
        yield from self._named_globals(code)

    def _named_globals(self, function: FunctionType) -> Iterator[object]:
        """The globals that its code names, and the attributes that it names of the modules among them."""
        names = set(names_in(function.__code__))
        spaces, seen = [function.__globals__], set()
        for space in spaces:  # grows as it goes
            if self._is_new(space):
                self._undos.append(_saved_dict(space))
            for value in (space[name] for name in names if name in space):
                if not issubclass(type(value), ModuleType):
                    yield value
                elif value not in seen and _is_users(vars(value).get("__name__")):
                    seen.add(value)
                    spaces.append(vars(value))


def _is_users(module: object) -> bool:
    if not isinstance(module, str) or module.startswith(_LAYERS_OF_TORCH):
        return True
    return not (module.partition(".")[0] in _FOREIGN or is_library(module))


@functools.lru_cache(maxsize=1024)
def _has_state(kind: type) -> bool:
    """Whether a model may keep its state in the attributes of such an object. Our own layers are among those."""
    if issubclass(kind, TensorMethods | Primitive | ModuleType):
        return False
    module = str(kind.__module__)
    return kind is SimpleNamespace or module.partition(".")[0] not in _FOREIGN or module.startswith("torch.nn.")


def _are_same(old: Iterable[object], new: Iterable[object]) -> bool:
    return all(map(operator.is_, old, new))


def _saved_dict(value: dict[Any, Any]) -> Undo:
    old = dict(value.items())

    def undo() -> None:
        if len(value) != len(old) or not _are_same(old, value) or not _are_same(old.values(), value.values()):
            for key in [key for key in value if key not in old]:
                del value[key]
            value.update(old)

    return undo


def _saved_class(kind: type) -> Undo:
    old = dict(vars(kind))

    def undo() -> None:
        for name in vars(kind).keys() - old.keys():
            delattr(kind, name)
        for name, value in old.items():
            if vars(kind).get(name, _EMPTY) is not value:
                setattr(kind, name, value)

    return undo


@functools.lru_cache(maxsize=1024)
def _slots_of(kind: type) -> tuple[MemberDescriptorType, ...]:
    owners = [each for each in kind.__mro__ if "__slots__" in vars(each) and _is_users(each.__module__)]
    return tuple(each for owner in owners for each in vars(owner).values() if type(each) is MemberDescriptorType)


def _in_slots(value: object) -> dict[MemberDescriptorType, object]:
    kind: Any = type(value)
    filled = {}
    for slot in _slots_of(kind):
        with suppress(AttributeError):
            filled[slot] = slot.__get__(value)
    return filled


def _saved_slots(value: object) -> Undo:
    old = _in_slots(value)

    def undo() -> None:
        for slot in _in_slots(value).keys() - old.keys():
            slot.__delete__(value)
        for slot, contents in old.items():
            slot.__set__(value, contents)

    return undo


def _saved_items(value: Any) -> Undo:
    old = list(value)

    def undo() -> None:
        if len(value) != len(old) or not _are_same(old, value):
            value.clear()
            (value.update if isinstance(value, set) else value.extend)(old)

    return undo


def _contents_of(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return _EMPTY


def _saved_cell(cell: CellType) -> Undo:
    old = _contents_of(cell)

    def undo() -> None:
        if old is not _EMPTY:
            cell.cell_contents = old

    return undo


def _saved_cache(function: Any) -> Undo:
    """What a run has put in a `functools.cache` may be traced values, and it can be taken out only with the rest."""
    misses = function.cache_info().misses

    def undo() -> None:
        nonlocal misses
        if function.cache_info().misses != misses:
            function.cache_clear()
            misses = 0

    return undo
