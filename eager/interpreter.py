"""The eager call. Its checks depend on shapes, dtypes and a few values only, so they are done once and cached."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..kernels.registry import chosen_device
from ..primitives import Primitive
from ..primitives.core.instances import exact_key
from .arguments import is_plain, plain_arguments
from .cache import Identity, Store, identify
from .checked_call import CheckedCall, first_call
from .tensor import Tensor, typed

_NUMBER_TYPES = frozenset({int, float, bool, complex})
_END = object()  # the last key of a call, since the arguments of one may be the first of another's


def argument_key(argument: Any, decides_shape: int) -> object:
    """All that the checks of a call can see of a plain argument. No other argument's key is ever stored."""
    kind = type(argument)
    if isinstance(argument, Tensor):
        return (argument._type, argument._array.tobytes()) if decides_shape else argument._type
    if kind in _NUMBER_TYPES and not decides_shape:
        return kind
    return kind if kind is np.ndarray else exact_key(argument)


class Eager:
    """The interpreter that converts, checks, infers, and runs the kernel."""

    def __init__(self) -> None:
        self._store = Store()

    @property
    def cached_calls(self) -> int:
        return len(self._store)

    def forget(self) -> None:
        self._store.forget()

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        if keywords:
            args = plain_arguments(primitive, args, keywords)
        try:
            identity: Identity = primitive._eager_key  # type: ignore[attr-defined]
        except AttributeError:
            identity = identify(primitive)
        spread = _spread(identity, args) if len(args) == identity.sequence_position else args

        data = []
        deciding = identity.deciding
        try:
            node = identity.calls[chosen_device.get()]
            for arg in spread:
                if isinstance(arg, Tensor) and not deciding & 1:
                    node = node[arg._type]
                    data.append(arg._array)
                else:
                    key = argument_key(arg, deciding & 1)
                    node = node[key]
                    if key is type(arg):  # a number, whose value is no part of the key
                        data.append(arg)
                deciding >>= 1
            function, new_context, _, result_type = node[_END]
        except (KeyError, TypeError):  # a new call, or an argument that is no key
            function = None
        if function is None:
            return self._apply_anew(primitive, identity, args, spread)
        result = new_context().run(function, *data)
        if type(result_type) is str:
            return typed(result, result_type)
        return _wrapped(result) if result_type is None else tuple(map(typed, result, result_type))

    def _apply_anew(self, primitive: Primitive, identity: Identity, args: Sequence[Any], spread: Sequence[Any]) -> Any:
        if not all(map(is_plain, spread)):
            return self.apply(primitive, plain_arguments(primitive, args, {}), {})
        generation = self._store.generation
        result, call = first_call(primitive, args, len(spread))
        if call is not None:  # a plain tuple unpacks faster
            self._store.remember(identity.calls, _keys(identity, spread), tuple(call), generation)
        return _wrapped(result)

    def checked_call(
        self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]
    ) -> tuple[CheckedCall | None, list[Any]]:
        """What `apply` would run, if that is in the cache, and the tensors and numbers that it would pass."""
        identity = identify(primitive)
        if keywords or not all(map(is_plain, _spread(identity, args))):
            args = plain_arguments(primitive, args, keywords)
        spread, node = _spread(identity, args), identity.calls
        for key in _keys(identity, spread):
            node = node.get(key, {})
        others = (arg for index, arg in enumerate(spread) if not identity.deciding >> index & 1)
        data = [arg for arg in others if type(arg) is Tensor or type(arg) in _NUMBER_TYPES]
        return CheckedCall(*node) if node else None, data


def _spread(identity: Identity, args: Sequence[Any]) -> Sequence[Any]:
    is_sequence = len(args) == identity.sequence_position and type(args[-1]) in (tuple, list)
    return (*args[:-1], *args[-1]) if is_sequence else args


def _keys(identity: Identity, spread: Sequence[Any]) -> list[Any]:
    keys = (argument_key(arg, identity.deciding >> index & 1) for index, arg in enumerate(spread))
    return [chosen_device.get(), *keys, _END]


def _wrapped(result: Any) -> Any:
    if isinstance(result, tuple | list):
        return type(result)(map(_wrapped, result))
    return None if result is None else Tensor(result)
