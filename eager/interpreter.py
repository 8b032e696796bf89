"""The eager call. Its checks depend on shapes, dtypes and a few values only, so they are done once and cached."""

from __future__ import annotations

import marshal
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..abstract import DType
from ..kernels.registry import chosen_device, on_registration
from ..primitives import Primitive
from .arguments import is_plain, plain_arguments
from .first_call import CheckedCall, first_call
from .identity import Identity, identify
from .tensor import Tensor

MAX_CALLS = 4096  # a full cache starts afresh, which needs no lock
_NUMBER_TYPES = frozenset({int, float, bool, complex})
_LITERAL_TYPES = _NUMBER_TYPES | {tuple, list, type(None)}
_new = object.__new__


class Eager:
    """The interpreter that converts, checks, infers, and runs the kernel."""

    def __init__(self) -> None:
        self.calls: dict[tuple[Any, ...], CheckedCall] = {}
        on_registration(self.forget)

    def forget(self) -> None:
        # A new dict, so that a call being prepared in another thread cannot bring a stale kernel into it.
        self.calls = {}

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        # A cache hit stays within this one function: each further Python call would add a tenth to its time.
        if keywords:
            args = plain_arguments(primitive, args, keywords)
        try:
            identity: Identity = primitive._eager_key  # type: ignore[attr-defined]
        except AttributeError:
            identity = identify(primitive)
        spread = args
        if len(args) == identity.sequence_position and type(args[-1]) in (tuple, list):
            spread = (*args[:-1], *args[-1])

        key: list[Any] = [identity, chosen_device.get()]
        operands = []
        deciding = identity.deciding
        for arg in spread:
            kind = type(arg)
            if kind is Tensor:
                key.append((arg._type, arg._array.tobytes()) if deciding & 1 else arg._type)
                arg = arg._array
            elif kind is DType:
                key.append(arg)
            elif kind in _NUMBER_TYPES and not deciding & 1:
                key.append(kind)
            elif kind in _LITERAL_TYPES:
                try:
                    key.append(marshal.dumps(arg, 2))  # unlike `==`, it tells 1, 1.0 and True apart, at any depth
                except ValueError:
                    return self.apply(primitive, plain_arguments(primitive, args, {}), {})
            else:
                return self.apply(primitive, plain_arguments(primitive, args, {}), {})
            operands.append(arg)
            deciding >>= 1

        call = self.calls.get(tuple(key))
        if call is None:
            return self._apply_anew(primitive, args, spread, tuple(key))
        function, new_context, result_type = call
        result = new_context().run(function, primitive, *operands)
        if result_type is None:
            return _wrapped(result)
        tensor = _new(Tensor)
        tensor._array = result if type(result) is np.ndarray else np.asarray(result)
        tensor._type = result_type
        return tensor

    def _apply_anew(
        self, primitive: Primitive, args: Sequence[Any], spread: Sequence[Any], key: tuple[Any, ...]
    ) -> Any:
        if not all(map(is_plain, spread)):
            return self.apply(primitive, plain_arguments(primitive, args, {}), {})
        calls = self.calls
        result, call = first_call(primitive, args, len(spread))
        if call is not None:
            if len(calls) >= MAX_CALLS:
                calls.clear()
            calls[key] = call
        return _wrapped(result)


def _wrapped(result: Any) -> Any:
    if isinstance(result, tuple | list):
        return type(result)(map(_wrapped, result))
    return None if result is None else Tensor(result)
