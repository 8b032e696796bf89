"""Comparisons of tensors, element by element and as a whole."""

from __future__ import annotations

from functools import partial
from types import EllipsisType
from typing import Any

from .... import ops
from ....abstract import dtypes
from ...tensor import TracedTensor
from ..demands import same_dtype
from ..promotion import (
    ALL,
    ORDERED,
    REALS,
    accepted,
    cast,
    promoted,
    real_only,
)
from ..strides import Layout
from ..table import stands_for
from .arithmetic import Function, enter_binary

_elementwise = partial(stands_for, layout=Layout.LIKE_OPERANDS)


def _equality(function: Function, name: str) -> None:
    """Like other objects, a tensor can be compared with None, or looked for in a list of anything."""

    def compare(input: Any, other: Any) -> Any:
        is_foreign = other is None or isinstance(other, str | tuple | list | slice | EllipsisType)
        return name.endswith("__ne__") if is_foreign else function(input, other)

    _elementwise(name)(compare)


_equality(enter_binary(ops.eq, ALL, "eq"), "Tensor.__eq__")
_equality(enter_binary(ops.ne, ALL, "ne", "not_equal"), "Tensor.__ne__")
enter_binary(ops.lt, ORDERED, "lt", "less", "Tensor.__lt__")
enter_binary(ops.le, ORDERED, "le", "less_equal", "Tensor.__le__")
enter_binary(ops.gt, ORDERED, "gt", "greater", "Tensor.__gt__")
enter_binary(ops.ge, ORDERED, "ge", "greater_equal", "Tensor.__ge__")


@_elementwise("isclose")
def isclose(input: Any, other: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Any:
    same_dtype("isclose", input, other)
    x, y = (cast(real_only("isclose", each), dtypes.float64) for each in (input, other))
    return ops.isclose(x, y, rtol, atol, equal_nan)


@stands_for("allclose", layout=Layout.NONE)
def allclose(*args: Any, **keywords: Any) -> bool:
    return bool(isclose(*args, **keywords).all())


@stands_for("equal", layout=Layout.NONE)
def equal(input: TracedTensor, other: TracedTensor) -> bool:
    is_alike = input.ndim == other.ndim and input.shape == other.shape
    return is_alike and bool(ops.eq(*promoted("equal", input, other)).all())


@stands_for("isin", layout=Layout.CONTIGUOUS)
def isin(elements: Any, test_elements: Any, *, assume_unique: bool = False, invert: bool = False) -> Any:
    operands = [
        accepted("isin", each, REALS) if type(each) is TracedTensor else each for each in (elements, test_elements)
    ]
    x, tests = promoted("isin", *operands)
    found = (x[..., None] == tests.reshape(tests.size)).any(-1)
    return ops.logical_not(found) if invert else found
