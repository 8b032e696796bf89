"""Functions that call one primitive, and reach its cached calls without the interpreter.

On a small tensor, packing arguments and looping over them take longer than the kernel does. So the
commonest forms of call are spelled out here, with the keys of `interpreter.argument_key`. Anything but
a cache hit goes to the primitive, which must have one result, of a shape that the keys decide.
"""

from __future__ import annotations

from collections.abc import Callable
from marshal import dumps
from typing import Any, TypeVar

from ..kernels.registry import chosen_device
from ..primitives.base import Primitive, current_interpreter
from .identity import identify
from .tensor import Tensor

F = TypeVar("F", bound=Callable[..., Any])
_interpreter, _device, _new = current_interpreter.get, chosen_device.get, object.__new__


def unary(primitive: Primitive) -> Callable[[Any], Any]:
    """For one tensor."""
    calls = identify(primitive).calls

    def call(input: Any) -> Any:
        try:
            hit = type(input) is Tensor and not _interpreter() and calls[_device()][input._type][None]
        except KeyError:
            hit = None
        if not hit:
            return primitive(input)
        function, new_context, result_type = hit
        result = _new(Tensor)
        result._array, result._type = new_context().run(function, input._array), result_type
        return result

    return _named(call, primitive)


def binary(primitive: Primitive) -> Callable[[Any, Any], Any]:
    """For two tensors."""
    calls = identify(primitive).calls

    def call(input: Any, other: Any) -> Any:
        is_eager = type(input) is Tensor and type(other) is Tensor and not _interpreter()
        try:
            hit = is_eager and calls[_device()][input._type][other._type][None]
        except KeyError:
            hit = None
        if not hit:
            return primitive(input, other)
        function, new_context, result_type = hit
        result = _new(Tensor)
        result._array, result._type = new_context().run(function, input._array, other._array), result_type
        return result

    return _named(call, primitive)


def with_shape(primitive: Primitive) -> Callable[[Any, Any], Any]:
    """For a tensor, and a tuple that decides the shape."""
    calls = identify(primitive).calls

    def call(input: Any, shape: Any) -> Any:
        is_eager = type(input) is Tensor and type(shape) is tuple and not _interpreter()
        try:
            hit = is_eager and calls[_device()][input._type][dumps(shape, 2)][None]
        except (KeyError, ValueError):
            hit = None
        if not hit:
            return primitive(input, shape)
        function, new_context, result_type = hit
        result = _new(Tensor)
        result._array, result._type = new_context().run(function, input._array), result_type
        return result

    return _named(call, primitive)


def with_axis(primitive: Primitive) -> Callable[[Any, Any, Any], Any]:
    """For two tensors, and an int that decides the shape."""
    calls = identify(primitive).calls

    def call(input: Any, other: Any, axis: Any) -> Any:
        is_eager = type(input) is Tensor and type(other) is Tensor and type(axis) is int and not _interpreter()
        try:
            hit = is_eager and calls[_device()][input._type][other._type][axis][None]
        except KeyError:
            hit = None
        if not hit:
            return primitive(input, other, axis)
        function, new_context, result_type = hit
        result = _new(Tensor)
        result._array, result._type = new_context().run(function, input._array, other._array), result_type
        return result

    return _named(call, primitive)


def _named(function: F, primitive: Primitive) -> F:
    function.__name__ = function.__qualname__ = primitive.name
    function.__doc__ = primitive.__doc__
    return function
