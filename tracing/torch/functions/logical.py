"""Logical and bitwise functions of two operands."""

from __future__ import annotations

import operator
from functools import partial

from ....abstract import dtypes
from ....primitives.math import bitwise, logic
from ..promotion import (
    INTEGERS,
    WHOLE,
    cast,
)
from ..strides import Layout
from ..table import stands_for, writes_as
from .arithmetic import Function, enter_binary, enter_reflected

_elementwise = partial(stands_for, layout=Layout.LIKE_OPERANDS)


def _logical(function: Function, name: str) -> None:
    _elementwise(name)(lambda input, other: function(cast(input, dtypes.bool_), cast(other, dtypes.bool_)))


def _bitwise(on_bools: Function, on_integers: Function) -> Function:
    return lambda x, y: (on_bools if x.dtype is dtypes.bool_ else on_integers)(x, y)


for _name, _on_bools, _on_integers in (
    ("and", logic.LogicalAnd(), bitwise.BitwiseAnd()),
    ("or", logic.LogicalOr(), bitwise.BitwiseOr()),
    ("xor", logic.LogicalXor(), bitwise.BitwiseXor()),
):
    _logical(_on_bools, f"logical_{_name}")
    enter_binary(
        _bitwise(_on_bools, _on_integers), WHOLE, f"bitwise_{_name}", f"Tensor.__{_name}__", f"Tensor.__r{_name}__"
    )
    writes_as(f"bitwise_{_name}", f"Tensor.__i{_name}__")
enter_reflected(enter_binary(operator.lshift, INTEGERS, "bitwise_left_shift", "Tensor.__lshift__"), "__rlshift__")
enter_reflected(enter_binary(operator.rshift, INTEGERS, "bitwise_right_shift", "Tensor.__rshift__"), "__rrshift__")
writes_as("bitwise_left_shift", "Tensor.__ilshift__")
writes_as("bitwise_right_shift", "Tensor.__irshift__")
