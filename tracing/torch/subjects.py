"""Tells whether a subject was written for PyTorch, without importing that."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

from ...graph.pytree import leaves
from ..bytecode import closed_over, names_in

_OURS = __name__.partition(".")[0]
_COMPUTING = tuple(f"{_OURS}.{layer}" for layer in ("ops", "nn", "mint", "eager", "primitives"))
_COMPUTING_NAMES = frozenset({"ops", "mint", "Tensor", "tensor"})


def is_module(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def is_written_for_torch(function: Callable[..., Any], args: object = ()) -> bool:
    """A module is. So is a function that uses PyTorch and none of our operators, or whose file uses only PyTorch."""
    if "torch" not in sys.modules:
        return False
    function = inspect.unwrap(function, stop=is_module)
    if isinstance(function, functools.partial):
        return is_written_for_torch(function.func, (args, function.args, function.keywords))
    if is_module(function) or is_module(getattr(function, "__self__", None)) or _is_of(function, "torch"):
        return True
    code = getattr(function, "__func__", function if inspect.isroutine(function) else type(function).__call__)
    if not isinstance(code, FunctionType):
        return False
    held = vars(getattr(function, "__self__", function)) if hasattr(function, "__dict__") else {}
    used = [*_used_by(code, set()), *(leaf for _, leaf in leaves([args, held], ""))]
    if any(_is_of(each, *_COMPUTING) for each in used):
        return False
    if any(_is_of(each, "torch") for each in used) or "torch." in str(code.__annotations__):
        return True
    around = code.__globals__.values()
    return any(_is_of(each, "torch") for each in around) and not any(_is_of(each, _OURS) for each in around)


def _used_by(function: FunctionType, seen: set[FunctionType]) -> Iterator[object]:
    """What its code names or closes over, and so on for the functions of its file among those."""
    seen.add(function)
    names = set(names_in(function.__code__))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for _, each in leaves([used, *closed_over(function), function.__defaults__], ""):
        yield each
        if each is sys.modules[_OURS]:
            yield from (getattr(each, name) for name in names & _COMPUTING_NAMES if hasattr(each, name))
        elif isinstance(each, FunctionType) and each.__globals__ is function.__globals__ and each not in seen:
            yield from _used_by(each, seen)


def _is_of(value: object, *packages: str) -> bool:
    """Whether it is a module, a function, a class or an object of one of these packages."""
    kind: Any = value if issubclass(type(value), type) else type(value)
    if issubclass(kind, ModuleType):
        homes = [getattr(value, "__name__", "")]
    else:
        homes = [value.__module__] if inspect.isroutine(value) and hasattr(value, "__module__") else []
        homes += [each.__module__ for each in kind.__mro__]
    return any(f"{home}.".startswith(f"{package}.") for home in homes for package in packages)
