"""The types that the functions of `ops` take, and those of the functions that are primitives or are made from one.

To a type checker a traced tensor is a Tensor, and a traced size an int.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias, cast

import numpy as np

from ..abstract import UsuallyTensor
from ..eager import Tensor
from ..primitives import Primitive

TensorLike: TypeAlias = Tensor | np.ndarray
Value: TypeAlias = TensorLike | np.generic | complex  # a tensor or a number
Integer: TypeAlias = int | np.integer | TensorLike
Integers: TypeAlias = Sequence[Integer] | TensorLike


class Unary(Protocol):
    def __call__(self, input: Value) -> Tensor: ...


class Binary(Protocol):
    def __call__(self, input: Value, other: Value) -> Tensor: ...


class WithShape(Protocol):
    def __call__(self, input: TensorLike, shape: Integer | Integers) -> Tensor: ...


def unary(primitive: Primitive) -> Unary:
    return cast(Unary, _named_after(primitive, lambda input: primitive(input)))


def binary(primitive: Primitive) -> Binary:
    return cast(Binary, _named_after(primitive, lambda input, other: primitive(input, other)))


def with_shape(primitive: Primitive) -> WithShape:
    return cast(WithShape, _named_after(primitive, lambda input, shape: primitive(input, shape)))


def _named_after(primitive: Primitive, function: Callable[..., object]) -> Callable[..., object]:
    function.__name__ = function.__qualname__ = primitive.name
    function.__doc__ = primitive.__doc__
    return function


class Inferring(Protocol):
    """A function that is an instance of a primitive. Its parameters have the names of the primitive's operands."""

    def infer(self, *args: object, **keywords: object) -> UsuallyTensor: ...


class OfOneTensor(Inferring, Protocol):
    def __call__(self, x: TensorLike) -> Tensor: ...
