"""What a function can reach: the code that it may run, and the objects that it may change.

Every run of it must start from the same state, so that it gets to each test as it did the first time.
"""

from __future__ import annotations

import functools
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from ..eager import TensorMethods
from ..primitives import Primitive
from . import saving
from .bytecode import names_in
from .source import FOREIGN, is_installed, is_model_code

_ATOMS = frozenset({int, float, bool, str, bytes, complex, type(None)})
_FRAMEWORKS = frozenset({"torch", "mindspore", __name__.partition(".")[0]})
_CALLED_UNNAMED = ("forward", "construct")
_BUILDING = ("__init__", "__init_subclass__", "__setstate__")
_CACHED = type(functools.cache(abs))


class Reach:
    """Follows attributes, items, closures, and the globals that code names. It enters no framework's code.

    A library such as transformers leads to tens of thousands of functions. So of an installed class it follows only the
    methods that some code on the way names, and it stays out of installed packages that have no use for tensors.
    """

    def __init__(self, roots: Iterable[object]) -> None:
        self.functions: list[FunctionType] = []
        self._undos: list[saving.Undo] = []
        self._seen: dict[int, object] = {}  # the objects are kept, so that their ids stay their own
        self._code: list[object] = []
        self._named: set[str] = set(_CALLED_UNNAMED)
        self._waiting: defaultdict[str, list[object]] = defaultdict(list)  # methods, until some code names them
        self._packages: set[str] = set()  # the installed ones that are entered
        self._walk(list(roots))
        self._packages |= {_package(each.__module__) for each in self._code}
        self._own = len(self._undos)
        while self._code:
            self._walk(list(self._behind(self._code.pop())))

    def restore(self) -> bool:
        """Put everything back as it was. Tells whether anything but a cache had changed."""
        return sum(undo() for undo in self._undos) > 0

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
                if saving.slots_of(kind):
                    self._undos.append(saving.saved_slots(value))
                    pending += saving.in_slots(value).values()

    def _contents(self, value: Any) -> Iterable[object]:
        kind = type(value)
        if issubclass(kind, dict):
            self._undos.append(saving.saved_dict(value))
            return value.values()  # type: ignore[no-any-return]
        if issubclass(kind, list | set | deque):
            self._undos.append(saving.saved_items(value))
        if issubclass(kind, list | set | deque | tuple):
            return () if _ATOMS.issuperset(map(type, value)) else value
        if kind is CellType:
            self._undos.append(saving.saved_cell(value))
            return (saving.contents_of(value),)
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
            if self._enters(code.__module__):
                self._undos.append(saving.saved_class(code))
                yield from (*self._members(code), *code.__bases__)
            return
        if isinstance(code, _CACHED):
            if self._enters(code.__module__):
                self._undos.append(saving.saved_cache(code))
                yield code.__wrapped__
            return
        yield getattr(code, "__wrapped__", None)
        if not self._enters(code.__globals__.get("__name__")):
            # A library's wrapper holds the function or the model that it wraps.
            yield from filter(callable, map(saving.contents_of, code.__closure__ or ()))
            return
        self.functions.append(code)
        yield from (code.__closure__, code.__defaults__, code.__kwdefaults__, vars(code))
        names = set(names_in(code.__code__))
        yield from self._named_globals(code, names)
        for name in names - self._named:
            yield from self._waiting.pop(name, ())
        self._named |= names

    def _enters(self, module: Any) -> bool:
        if not is_model_code(module):
            return False
        if not is_installed(module) or _package(module) in self._packages:
            return True
        if _imports_a_framework(module):
            self._packages.add(_package(module))
        return _package(module) in self._packages

    def _members(self, kind: type) -> Iterator[object]:
        is_whole = not is_installed(kind.__module__)
        for name, member in vars(kind).items():
            if name in _BUILDING and not is_whole and hasattr(kind, "forward"):
                continue  # a layer is built before the check
            if is_whole or name.startswith("__") or name in self._named:
                yield member
            else:
                self._waiting[name].append(member)

    def _named_globals(self, function: FunctionType, names: set[str]) -> Iterator[object]:
        """The globals that its code names, and the attributes that it names of the modules among them."""
        spaces, seen = [function.__globals__], set()
        for space in spaces:  # grows as it goes
            if self._is_new(space):
                self._undos.append(saving.saved_dict(space))
            for value in (space[name] for name in names if name in space):
                if not issubclass(type(value), ModuleType):
                    yield value
                elif value not in seen and self._enters(vars(value).get("__name__")):
                    seen.add(value)
                    spaces.append(vars(value))


def _package(module: object) -> str:
    return str(module).partition(".")[0]


@functools.lru_cache(maxsize=4096)
def _imports_a_framework(module: str) -> bool:
    for value in list(vars(sys.modules[module]).values()):
        kind = type(value)
        home = vars(value).get("__name__") if issubclass(kind, ModuleType) else None
        if _package(value.__module__ if issubclass(kind, type | FunctionType) else home) in _FRAMEWORKS:
            return True
    return False


@functools.lru_cache(maxsize=1024)
def _has_state(kind: type) -> bool:
    """Whether a model may keep its state in the attributes of such an object. Our own layers are among those."""
    if issubclass(kind, TensorMethods | Primitive | ModuleType):
        return False
    module = str(kind.__module__)
    return kind is SimpleNamespace or module.partition(".")[0] not in FOREIGN or module.startswith("torch.nn.")
