"""Numbers, dims and tuples of them as tensor operands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...abstract import AbstractScalar, AbstractTensor, AbstractTuple, DType, Expr, Shape, as_dtype, dtypes
from ...checks import make_error
from .signature import Signature, parameter_of

LITERALS = (int, float, complex, Expr, tuple, list, Shape)
_NUMBERS = (int, float, complex, Expr)


def plain(argument: Any) -> Any:
    """`argument` with each stand-in for a number or a tuple replaced by what it stands for.

    A stand-in is a NumPy scalar, an abstract scalar or tuple, or an object whose `.abstract` is a scalar.
    An abstract scalar of unknown value stays as it is.
    """
    if isinstance(argument, np.number | np.bool_):
        return argument.item()
    if isinstance(argument, AbstractTuple):
        argument = argument.items
    if isinstance(argument, tuple | list | range | Shape):
        return tuple(map(plain, argument))
    if hasattr(argument, "shape"):
        return argument
    scalar = getattr(argument, "abstract", argument)
    if isinstance(scalar, AbstractScalar):
        return scalar if scalar.value is None else scalar.value
    return argument


def is_number(literal: Any) -> bool:
    return isinstance(literal, (*_NUMBERS, AbstractScalar, np.number, np.bool_))


def flatten(literal: Any) -> tuple[tuple[int, ...], list[Any]]:
    """The shape and the items of a number or of evenly nested sequences."""
    if not isinstance(literal, tuple | list | Shape):
        return (), [literal]
    parts = [flatten(item) for item in literal]
    if any(shape != parts[0][0] for shape, _ in parts):
        raise make_error("argument-kind", f"the rows of {literal!r} differ in length")
    return (len(parts), *(parts[0][0] if parts else ())), [item for _, items in parts for item in items]


def natural_dtype(literal: Any) -> DType:
    """bool, int64, float32 or complex64: the first that is of a high enough kind for every item."""
    found = {_item_dtype(item) for item in flatten(literal)[1]} or {dtypes.int64}
    return next(dtype for dtype in (dtypes.complex64, dtypes.float32, dtypes.int64, dtypes.bool_) if dtype in found)


def _item_dtype(item: Any) -> DType:
    if isinstance(item, AbstractScalar):
        item = item.dtype.numpy.type()
    if isinstance(item, bool | np.bool_):
        return dtypes.bool_
    if isinstance(item, complex | np.complexfloating):
        return dtypes.complex64
    return dtypes.float32 if isinstance(item, float | np.floating) else dtypes.int64


def literal_dtype(signature: Signature, args: Sequence[Any], index: int) -> DType:
    """The dtype of the literal `args[index]` where nothing is promoted: that of its fellows, if it has any."""
    parameter = parameter_of(signature, index)
    for position, other in enumerate(args):
        fellow = parameter_of(signature, position)
        if hasattr(other, "dtype") and (fellow.name == parameter.like or (fellow.promote and parameter.promote)):
            return as_dtype(other.dtype)
    return natural_dtype(args[index])


def literal_array(literal: Any, dtype: DType) -> np.ndarray:
    """A literal of plain numbers as an array. A number that an integer dtype cannot hold is refused."""
    try:
        if dtype.is_integer or dtype is dtypes.bool_:
            return dtypes.exact_array(literal, dtype)
        with np.errstate(over="ignore"):
            return np.array(literal, dtype.numpy)
    except (OverflowError, ValueError, TypeError):
        message = f"{literal!r} does not fit in {dtype}"
        raise make_error("invalid-value", message, help="cast the tensor to a wider dtype first") from None


def abstract_literal(literal: Any, dtype: DType) -> AbstractTensor:
    shape, items = flatten(literal)
    if not all(map(is_number, items)):
        raise make_error("argument-kind", f"expected a tensor, a number or a tuple of numbers, but got {literal!r}")
    if dtype is not dtypes.unknown_dtype and not any(isinstance(item, Expr | AbstractScalar) for item in items):
        return AbstractTensor.of(literal_array(items, dtype).reshape(shape))
    tensor = AbstractTensor(shape, dtype)
    if not dtype.is_integer:
        return tensor
    return tensor.holding(
        None if isinstance(item, AbstractScalar) else item if isinstance(item, Expr) else int(item) for item in items
    )
