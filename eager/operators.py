"""Python's operators on tensors."""

from __future__ import annotations

import dis
import functools
import operator
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np

from ..primitives import Primitive
from ..primitives.core.primitive import current_interpreter
from ..primitives.math import bitwise, elementwise, linalg, logic

T = TypeVar("T")
Other: TypeAlias = "Operators | np.ndarray | np.generic | complex"  # what a tensor can be combined with
_IN_PLACE = {
    "+": "iadd", "-": "isub", "*": "imul", "/": "itruediv", "//": "ifloordiv", "%": "imod", "**": "ipow",
    "@": "imatmul", "&": "iand", "|": "ior", "^": "ixor", "<<": "ilshift", ">>": "irshift",
}  # fmt: skip


def unary(primitive: Primitive) -> Callable[[T], T]:
    """A method that calls `primitive` on the tensor."""
    return lambda self: primitive(self)


def binary(primitive: Primitive) -> Callable[[T, Other], T]:
    """A method that calls `primitive` on the tensor and its argument."""
    return lambda self, other: primitive(self, other)


def _reflected(primitive: Primitive) -> Callable[[T, Other], T]:
    def reflected(self: Any, other: Any) -> Any:
        if isinstance(other, np.ndarray) and (update := _augmented_assignment(sys._getframe(1))):
            return update(other, self.numpy())
        return primitive(other, self)

    return reflected


def _augmented_assignment(caller: FrameType) -> Callable[[Any, Any], Any] | None:
    """NumPy hands `array += tensor` over just as it does `array + tensor`. Only the instruction tells them apart."""
    if current_interpreter.get() is not None:  # a trace has no elements to write
        return None
    while caller.f_globals.get("__package__") == __package__ and caller.f_back is not None:  # the fast path's frames
        caller = caller.f_back
    return _augmented_instructions().get(caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2])


@functools.cache
def _augmented_instructions() -> dict[bytes, Callable[[Any, Any], Any]]:
    found = {}
    for symbol, name in _IN_PLACE.items():
        code = compile(f"a {symbol}= b", "<operator>", "exec")
        offset = next(each.offset for each in dis.get_instructions(code) if each.opname == "BINARY_OP")
        found[code.co_code[offset : offset + 2]] = getattr(operator, name)
    return found


def _equality(primitive: Primitive) -> Callable[[T, object], T]:
    """Like other objects, a tensor can be compared with None or looked for in a list of anything."""

    def compare(self: Any, other: object) -> Any:
        is_operand = isinstance(other, Operators | int | float | complex | tuple | list) or hasattr(other, "abstract")
        return primitive(self, other) if is_operand or hasattr(other, "__array__") else NotImplemented

    return compare


class Operators:
    """`x += y` makes a new tensor, as it does for numbers."""

    __slots__ = ()
    __array_priority__ = 100  # so that `array + tensor` comes here

    __neg__ = unary(elementwise.Neg())
    __abs__ = unary(elementwise.Abs())
    __invert__ = unary(bitwise.Invert())
    __add__, __radd__ = binary(elementwise.Add()), _reflected(elementwise.Add())
    __sub__, __rsub__ = binary(elementwise.Sub()), _reflected(elementwise.Sub())
    __mul__, __rmul__ = binary(elementwise.Mul()), _reflected(elementwise.Mul())
    __truediv__, __rtruediv__ = binary(elementwise.Div()), _reflected(elementwise.Div())
    __floordiv__, __rfloordiv__ = binary(elementwise.FloorDiv()), _reflected(elementwise.FloorDiv())
    __mod__, __rmod__ = binary(elementwise.FloorMod()), _reflected(elementwise.FloorMod())
    __pow__, __rpow__ = binary(elementwise.Pow()), _reflected(elementwise.Pow())
    __matmul__, __rmatmul__ = binary(linalg.MatMul()), _reflected(linalg.MatMul())
    __and__, __rand__ = binary(bitwise.BitwiseAnd()), _reflected(bitwise.BitwiseAnd())
    __or__, __ror__ = binary(bitwise.BitwiseOr()), _reflected(bitwise.BitwiseOr())
    __xor__, __rxor__ = binary(bitwise.BitwiseXor()), _reflected(bitwise.BitwiseXor())
    __lshift__, __rlshift__ = binary(bitwise.LeftShift()), _reflected(bitwise.LeftShift())
    __rshift__, __rrshift__ = binary(bitwise.RightShift()), _reflected(bitwise.RightShift())
    __lt__, __le__ = binary(logic.Less()), binary(logic.LessEqual())
    __gt__, __ge__ = binary(logic.Greater()), binary(logic.GreaterEqual())
    __eq__, __ne__ = _equality(logic.Equal()), _equality(logic.NotEqual())  # type: ignore[assignment]
    __hash__ = object.__hash__

    def __pos__(self) -> Self:
        return self
