"""The cache of checked calls: what stands for a primitive in it, and functions that reach it directly.

On a small tensor, packing arguments and looping over them take longer than the kernel does. So the commonest forms
of call are spelled out here, with the keys of `interpreter.argument_key`. Anything but a cache hit goes to the
primitive, which must have one result, of a shape that the keys decide.

Tensors' methods are made of these functions, so they read a tensor's fields and do not import its class.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar

from ..kernels.registry import chosen_device
from ..primitives import Primitive, Variadic
from ..primitives.core.instances import exact_key
from ..primitives.core.primitive import current_interpreter
from ..primitives.core.signature import Signature

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
_interpreter, _device, _new = current_interpreter.get, chosen_device.get, object.__new__
_MISS = (AttributeError, KeyError, TypeError)  # no eager tensor, a new call, or an argument that is no key


class Identity:
    """Shared by primitives of one class and exactly the same attributes. It holds their checked calls."""

    __slots__ = ("calls", "deciding", "sequence_position", "signature")

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        # Nested dicts: by the device, then by the key of each argument, and last by None.
        self.calls: dict[Any, Any] = {}
        is_variadic = bool(signature) and isinstance(signature[-1], Variadic)
        # Counted from 1: the argument that may be a sequence of operands.
        self.sequence_position = len(signature) if is_variadic else -1
        # A bit for each operand whose value is part of its key.
        self.deciding = sum(parameter.decides_shape << index for index, parameter in enumerate(signature))
        if is_variadic and signature[-1].decides_shape:
            self.deciding |= -1 << len(signature)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of a primitive does not take the cached calls along."""
        return Identity, (self.signature,)


def identify(primitive: Primitive) -> Identity:
    """The identity of `primitive`, which it keeps. One that could change gets a new one, and so is checked anew."""
    if (known := getattr(primitive, "_eager_key", None)) is not None:
        identity: Identity = known
        return identity
    kind: Any = type(primitive)
    names = _attribute_names(kind)
    if names is None or getattr(primitive, "__dict__", {}).keys() - names:
        return Identity(primitive.signature)
    try:
        identity = _shared_identity(kind, *[exact_key(getattr(primitive, name)) for name in names])
    except TypeError:  # an attribute that cannot be compared
        identity = Identity(primitive.signature)
    object.__setattr__(primitive, "_eager_key", identity)
    return identity


@lru_cache(maxsize=1024)
def _attribute_names(kind: type[Primitive]) -> tuple[str, ...] | None:
    """None unless the class is frozen, or has no attributes."""
    fields = tuple(field.name for field in getattr(kind, "__attrs_attrs__", ()))
    slots = {name for base in kind.__mro__ for name in vars(base).get("__slots__", ())}
    if slots - {*fields, "_eager_key", "__weakref__"} or (fields and kind.__setattr__ is object.__setattr__):
        return None
    return fields if kind.__hash__ is not None else None  # `attrs` takes the hash from a class that is not frozen


@lru_cache(maxsize=1024)
def _shared_identity(kind: type[Primitive], *attributes: Hashable) -> Identity:
    return Identity(kind.signature)


def unary(primitive: Primitive) -> Callable[[T], T]:
    """For one tensor."""
    calls = identify(primitive).calls

    def call(input: Any) -> Any:
        try:
            hit = not _interpreter() and calls[_device()][input._type][None]
        except _MISS:
            hit = None
        if not hit:
            return primitive(input)
        function, new_context, result_class, result_type = hit
        result = _new(result_class)
        result._array, result._type = new_context().run(function, input._array), result_type
        return result

    return _named(call, primitive)


def binary(primitive: Primitive) -> Callable[[T, Any], T]:
    """For two tensors."""
    calls = identify(primitive).calls

    def call(input: Any, other: Any) -> Any:
        try:
            hit = type(input) is type(other) and not _interpreter() and calls[_device()][input._type][other._type][None]
        except _MISS:
            hit = None
        if not hit:
            return primitive(input, other)
        function, new_context, result_class, result_type = hit
        result = _new(result_class)
        result._array, result._type = new_context().run(function, input._array, other._array), result_type
        return result

    return _named(call, primitive)


def with_shape(primitive: Primitive) -> Callable[[T, Any], T]:
    """For a tensor, and a tuple that decides the shape."""
    calls = identify(primitive).calls

    def call(input: Any, shape: Any) -> Any:
        try:
            hit = type(shape) is tuple and not _interpreter() and calls[_device()][input._type][exact_key(shape)][None]
        except _MISS:
            hit = None
        if not hit:
            return primitive(input, shape)
        function, new_context, result_class, result_type = hit
        result = _new(result_class)
        result._array, result._type = new_context().run(function, input._array), result_type
        return result

    return _named(call, primitive)


def with_axis(primitive: Primitive) -> Callable[[T, Any, Any], T]:
    """For two tensors, and an int that decides the shape."""
    calls = identify(primitive).calls

    def call(input: Any, other: Any, axis: Any) -> Any:
        try:
            hit = type(axis) is int and not _interpreter() and calls[_device()][input._type][other._type][axis][None]
        except _MISS:
            hit = None
        if not hit:
            return primitive(input, other, axis)
        function, new_context, result_class, result_type = hit
        result = _new(result_class)
        result._array, result._type = new_context().run(function, input._array, other._array), result_type
        return result

    return _named(call, primitive)


def _named(function: F, primitive: Primitive) -> F:
    function.__name__ = function.__qualname__ = primitive.name
    function.__doc__ = primitive.__doc__
    return function
