"""Numbers, dims and tuples of them as tensor operands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..abstract import AbstractTensor, DType, Expr, Shape, as_dtype, dtypes, unknown_dtype
from ..checks import refusal
from .signature import Signature, parameter_of

LITERALS = (int, float, complex, Expr, tuple, list, Shape)


def flatten(literal: Any) -> tuple[tuple[int, ...], list[Any]]:
    """The shape and the items of a number or of evenly nested sequences."""
    if not isinstance(literal, tuple | list | Shape):
        return (), [literal]
    parts = [flatten(item) for item in literal]
    if any(shape != parts[0][0] for shape, _ in parts):
        raise refusal("argument-kind", f"the rows of {literal!r} differ in length")
    return (len(parts), *(parts[0][0] if parts else ())), [item for _, items in parts for item in items]


def natural_dtype(literal: Any) -> DType:
    items = flatten(literal)[1]
    if items and all(isinstance(item, bool) for item in items):
        return dtypes.bool_
    if any(isinstance(item, complex) for item in items):
        return dtypes.complex64
    return dtypes.float32 if any(isinstance(item, float | np.floating) for item in items) else dtypes.int64


def literal_dtype(signature: Signature, args: Sequence[Any], index: int) -> DType:
    """The dtype of the literal `args[index]` in a composite's body: that of its fellows, if it is promoted."""
    if parameter_of(signature, index).promote:
        for position, other in enumerate(args):
            if hasattr(other, "dtype") and parameter_of(signature, position).promote:
                return as_dtype(other.dtype)
    return natural_dtype(args[index])


def abstract_literal(literal: Any, dtype: DType) -> AbstractTensor:
    shape, items = flatten(literal)
    if not all(isinstance(item, int | float | complex | Expr | np.number | np.bool_) for item in items):
        raise refusal("argument-kind", f"expected a tensor, a number or a tuple of numbers, but got {literal!r}")
    if dtype is not unknown_dtype and not any(isinstance(item, Expr) for item in items):
        return AbstractTensor.of(np.array(items).astype(dtype.numpy).reshape(shape))
    tensor = AbstractTensor(shape, dtype)
    return (
        tensor.holding(item if isinstance(item, Expr) else int(item) for item in items) if dtype.is_integer else tensor
    )
