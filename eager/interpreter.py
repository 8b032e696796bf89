"""The eager call. Its checks depend on shapes, dtypes and a few values only, so they are done once and cached."""

from __future__ import annotations

import threading
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..kernels.registry import chosen_device, on_registration
from ..primitives import Primitive
from ..primitives.core.instances import exact_key
from .arguments import is_plain, plain_arguments
from .cache import Identity, identify
from .checked_call import CheckedCall, first_call
from .tensor import Tensor

MAX_CALLS = 4096  # a full cache starts afresh, so that a hit has no books to keep
_NUMBER_TYPES = frozenset({int, float, bool, complex})
_new = object.__new__


def argument_key(argument: Any, decides_shape: int) -> object:
    """All that the checks of a call can see of a plain argument. No other argument's key is ever stored."""
    kind = type(argument)
    if kind is Tensor:
        return (argument._type, argument._array.tobytes()) if decides_shape else argument._type
    if kind in _NUMBER_TYPES and not decides_shape:
        return kind
    if argument is None:
        return "None"  # None itself ends a path in the cache
    return kind if kind is np.ndarray else exact_key(argument)


class Eager:
    """The interpreter that converts, checks, infers, and runs the kernel."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # for writers only
        self._holders: list[Identity] = []  # one for each cached call
        self._generation = 0
        on_registration(self.forget)

    @property
    def cached_calls(self) -> int:
        return len(self._holders)

    def forget(self) -> None:
        with self._lock:
            self._clear()

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        if keywords:
            args = plain_arguments(primitive, args, keywords)
        try:
            identity: Identity = primitive._eager_key  # type: ignore[attr-defined]
        except AttributeError:
            identity = identify(primitive)
        spread = args
        if len(args) == identity.sequence_position and type(args[-1]) in (tuple, list):
            spread = (*args[:-1], *args[-1])

        data = []
        deciding = identity.deciding
        try:
            node = identity.calls[chosen_device.get()]
            for arg in spread:
                if type(arg) is Tensor and not deciding & 1:
                    node = node[arg._type]
                    data.append(arg._array)
                else:
                    key = argument_key(arg, deciding & 1)
                    node = node[key]
                    if key is type(arg):  # a number, whose value is no part of the key
                        data.append(arg)
                deciding >>= 1
            function, new_context, _, result_type = node[None]
        except (KeyError, TypeError):  # a new call, or an argument that is no key
            function = None
        if function is None:
            return self._apply_anew(primitive, identity, args, spread)
        if result_type is None:
            return _wrapped(new_context().run(function, *data))
        tensor = _new(Tensor)
        tensor._array = new_context().run(function, *data)
        tensor._type = result_type
        return tensor

    def _apply_anew(self, primitive: Primitive, identity: Identity, args: Sequence[Any], spread: Sequence[Any]) -> Any:
        if not all(map(is_plain, spread)):
            return self.apply(primitive, plain_arguments(primitive, args, {}), {})
        generation = self._generation
        result, call = first_call(primitive, args, len(spread))
        if call is not None:
            keys = [argument_key(arg, identity.deciding >> index & 1) for index, arg in enumerate(spread)]
            self._remember(identity, [chosen_device.get(), *keys], call, generation)
        return _wrapped(result)

    def _remember(self, identity: Identity, keys: list[Any], call: CheckedCall, generation: int) -> None:
        with self._lock:
            if generation != self._generation:  # a kernel may have been registered since this one was looked up
                return
            if len(self._holders) >= MAX_CALLS:
                self._clear()
            node = identity.calls
            for key in keys:
                node = node.setdefault(key, {})
            node[None] = tuple(call)  # a plain tuple unpacks faster
            self._holders.append(identity)

    def _clear(self) -> None:
        self._generation += 1
        while self._holders:
            self._holders.pop().calls.clear()


def _wrapped(result: Any) -> Any:
    if isinstance(result, tuple | list):
        return type(result)(map(_wrapped, result))
    return None if result is None else Tensor(result)
