"""The fast path of a function or a method that is called again with the same shapes, dtypes and plain arguments.

On a small tensor, the Python between a function and its kernels takes longer than the kernels do. So the second such
call is recorded, and later ones go from the arguments straight to the kernels.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from types import FunctionType
from typing import Any

from ..abstract import DType
from ..kernels.registry import chosen_device
from ..primitives.core.instances import exact_key
from ..primitives.core.primitive import current_interpreter
from .cache import END, Calls, Store
from .recording import recorded
from .tensor import Tensor

_MAX_ITEMS = 32  # of a sequence that is part of a key
_PLAIN = frozenset({int, bool, float, str, type(None), DType})
_SEEN, _NOT_REPEATABLE = "seen", "not repeatable"
_interpreter, _device, _new = current_interpreter.get, chosen_device.get, object.__new__
_store = Store()
_repeating: dict[Callable[..., Any], Callable[..., Any]] = {}


def repeat_functions(module: str) -> None:
    """Give each public function of a module the fast path."""
    namespace = vars(sys.modules[module])
    namespace |= _repeated_among(namespace, namespace["__all__"])


def repeat_methods(operators: Iterable[str]) -> None:
    """Give it to `Tensor` alone, and not to the traced tensors that share its methods."""
    inherited = {name: each for base in reversed(Tensor.__mro__[1:]) for name, each in vars(base).items()}
    public = (name for name in inherited if not name.startswith("_") and name not in vars(Tensor))
    for name, method in _repeated_among(inherited, [*public, *operators]).items():
        setattr(Tensor, name, method)


def _repeated_among(namespace: Mapping[str, Any], names: Iterable[str]) -> dict[str, Callable[..., Any]]:
    """Two names of one function still have one function afterwards."""
    functions = {name: each for name in names if isinstance(each := namespace[name], FunctionType)}
    for function in functions.values():
        if function not in _repeating:
            _repeating[function] = repeating = _repeated(function)
            _repeating[repeating] = repeating
    return {name: _repeating[function] for name, function in functions.items()}


def _repeated(function: Callable[..., Any]) -> Callable[..., Any]:
    calls: Calls = {}

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        if _interpreter() is not None:
            return function(*args, **keywords)
        arrays = []
        try:  # this walks the keys that `_keys` lists
            node, values = calls[_device()], args
            if keywords:
                node, values = node[(dict, *keywords)], (*args, *keywords.values())
            for arg in values:
                kind = type(arg)
                if kind is Tensor:
                    node = node[arg._type]
                    arrays.append(arg._array)
                elif kind is int:
                    node = node[arg]
                elif (kind is tuple or kind is list) and arg and type(arg[0]) is Tensor:
                    for each in arg:
                        node = node[type(each) is Tensor and (each._type,)]
                        arrays.append(each._array)
                    node = node[kind]
                else:
                    node = node[_plain_key(arg)]
            found = node[END]
        except KeyError:
            found = None
        if type(found) is not tuple:
            result = function(*args, **keywords)
            if found is not _NOT_REPEATABLE:
                _note(function, calls, args, keywords, is_new=found is None)
            return result
        run, new_context, result_type, view = found
        if view and hasattr(args[0], "_base") and not args[0]._is_contiguous:  # then it may give a copy
            return function(*args, **keywords)
        result = _new(Tensor)
        result._array, result._type = new_context().run(run, *arrays), result_type
        return args[0]._tied(result, (args[0], *view)) if view else result

    return call


def _plain_key(arg: Any) -> Any:
    """None for what is no part of any key."""
    kind = type(arg)
    if kind is tuple or kind is list:
        is_plain = len(arg) <= _MAX_ITEMS and _PLAIN.issuperset(map(type, arg))
        return (kind, exact_key(arg)) if is_plain else None
    return (kind, arg.hex() if kind is float else arg) if kind in _PLAIN else None


def _keys(args: Sequence[Any], keywords: Mapping[str, Any]) -> list[Hashable]:
    keys: list[Hashable] = [_device(), (dict, *keywords)] if keywords else [_device()]
    for arg in (*args, *keywords.values()):
        kind = type(arg)
        if kind is Tensor or kind is int:
            keys.append(arg if kind is int else arg._type)
        elif kind in (tuple, list) and 0 < len(arg) <= _MAX_ITEMS and all(type(each) is Tensor for each in arg):
            keys += [*((each._type,) for each in arg), kind]
        else:
            keys.append(_plain_key(arg))
    return keys


def _note(
    function: Callable[..., Any], calls: Calls, args: Sequence[Any], keywords: Mapping[str, Any], *, is_new: bool
) -> None:
    """After a call that has passed its checks. Most calls that are new never come again, so they are not recorded."""
    if None not in (keys := _keys(args, keywords)):
        generation = _store.generation
        found = _SEEN if is_new else tuple(recorded(function, args, keywords) or ()) or _NOT_REPEATABLE
        _store.remember(calls, keys, found, generation)
