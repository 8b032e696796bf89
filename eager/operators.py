"""Python's operators on tensors."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from . import families


def _lazily(family: str, name: str) -> Callable[[], Any]:
    """Gives the function that calls a primitive, whose family loads only then."""

    @cache
    def load() -> Any:
        from . import shortcuts  # it needs Tensor, which needs these operators

        primitive = getattr(getattr(families, family), name)()
        return (shortcuts.unary if len(primitive.signature) == 1 else shortcuts.binary)(primitive)

    return load


def unary(name: str, family: str = "elementwise") -> Callable[[Any], Any]:
    """A method that calls the primitive of this name on the tensor."""
    primitive = _lazily(family, name)
    return lambda self: primitive()(self)


def binary(name: str, family: str = "elementwise") -> Callable[[Any, Any], Any]:
    primitive = _lazily(family, name)
    return lambda self, other: primitive()(self, other)


def _reflected(name: str, family: str = "elementwise") -> Callable[[Any, Any], Any]:
    primitive = _lazily(family, name)
    return lambda self, other: primitive()(other, self)


def _equality(name: str) -> Callable[[Any, Any], Any]:
    """Like other objects, a tensor can be compared with None or looked for in a list of anything."""
    primitive = _lazily("logic", name)

    def compare(self: Any, other: Any) -> Any:
        is_operand = isinstance(other, int | float | complex | tuple | list) or hasattr(other, "abstract")
        return primitive()(self, other) if is_operand or hasattr(other, "__array__") else NotImplemented

    return compare


class Operators:
    """`x += y` makes a new tensor, as it does for numbers."""

    __slots__ = ()
    __array_priority__ = 100  # so that `array + tensor` comes here

    __neg__, __abs__, __invert__ = unary("Neg"), unary("Abs"), unary("Invert", "bitwise")
    __add__, __radd__ = binary("Add"), _reflected("Add")
    __sub__, __rsub__ = binary("Sub"), _reflected("Sub")
    __mul__, __rmul__ = binary("Mul"), _reflected("Mul")
    __truediv__, __rtruediv__ = binary("Div"), _reflected("Div")
    __floordiv__, __rfloordiv__ = binary("FloorDiv"), _reflected("FloorDiv")
    __mod__, __rmod__ = binary("FloorMod"), _reflected("FloorMod")
    __pow__, __rpow__ = binary("Pow"), _reflected("Pow")
    __matmul__, __rmatmul__ = binary("MatMul", "linalg"), _reflected("MatMul", "linalg")
    __and__, __rand__ = binary("BitwiseAnd", "bitwise"), _reflected("BitwiseAnd", "bitwise")
    __or__, __ror__ = binary("BitwiseOr", "bitwise"), _reflected("BitwiseOr", "bitwise")
    __xor__, __rxor__ = binary("BitwiseXor", "bitwise"), _reflected("BitwiseXor", "bitwise")
    __lshift__, __rlshift__ = binary("LeftShift", "bitwise"), _reflected("LeftShift", "bitwise")
    __rshift__, __rrshift__ = binary("RightShift", "bitwise"), _reflected("RightShift", "bitwise")
    __lt__, __le__ = binary("Less", "logic"), binary("LessEqual", "logic")
    __gt__, __ge__ = binary("Greater", "logic"), binary("GreaterEqual", "logic")
    __eq__, __ne__ = _equality("Equal"), _equality("NotEqual")
    __hash__ = object.__hash__

    def __pos__(self) -> Any:
        return self
