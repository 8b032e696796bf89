"""Making tensors from Python's and NumPy's data."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

import numpy as np
import torch

from .... import ops
from ....abstract import DType, as_dtype, unknown_dtype
from ....checks import make_error
from ....eager import Tensor
from ....eager.arguments import to_tensor
from ....ops.narrowing import no_rule
from ...sizes import Number, is_integer
from ...tensor import TracedTensor
from ..kinds import default_float
from ..memory import UNKNOWN
from ..promotion import (
    cast,
    dtype_of,
    fitted,
    promote_types,
)
from ..sharing import note_shared
from ..strides import Layout, contiguous, in_format, noted
from ..table import stands_for
from .creation import unwritten

_factory = partial(stands_for, layout=Layout.CONTIGUOUS)


def _items(data: Any) -> Iterator[Any]:
    if isinstance(data, tuple | list | range):
        for each in data:
            yield from _items(each)
    else:
        yield data


def _stacked(data: Any, dtype: DType) -> Any:
    if isinstance(data, tuple | list | range):
        return ops.stack([_stacked(each, dtype) for each in data])
    if isinstance(data, np.ndarray):
        return constant(data, dtype)
    if type(data) is TracedTensor:
        return cast(data.reshape(()), dtype)
    return cast(data, dtype) if dtype.is_float else fitted("tensor", data, dtype)


def constant(data: Any, dtype: DType) -> Any:
    try:
        array = np.array(data)
    except ValueError:
        raise make_error("dim-mismatch", "tensor needs rows of one length") from None
    if dtype.is_integer and array.size and not isinstance(data, np.ndarray):
        for limit in (array.min(), array.max()):
            fitted("tensor", np.array(limit).item(), dtype)
    with np.errstate(all="ignore"):
        return to_tensor(Tensor(array.astype(dtype.numpy))).copy()


@stands_for("torch.tensor", layout=Layout.LIKE_OPERANDS)
def tensor(data: Any, dtype: DType | None = None) -> Any:
    if type(data) is TracedTensor:
        return in_format(cast(data, dtype).copy(), None, data)
    items = list(_items(data))
    found = {as_dtype(each.dtype) if isinstance(each, np.ndarray) else dtype_of(each) for each in items}
    if dtype is None and any(isinstance(each, Number) and each.is_numpys for each in items):
        raise no_rule("`tensor` of a float that NumPy has computed from a size", "give it a `dtype`")
    if unknown_dtype in (*found, dtype):
        dtype = unknown_dtype
    dtype = dtype or (reduce(promote_types, found) if found else default_float())
    if dtype is unknown_dtype or any(isinstance(each, TracedTensor | Number) for each in items):
        return contiguous(_stacked(data, dtype).copy())
    made = constant(data, dtype)
    is_plain = not isinstance(data, np.ndarray) or data.flags.c_contiguous
    return contiguous(made) if is_plain else noted(made, UNKNOWN)


@stands_for("as_tensor", "asarray", layout=Layout.LIKE_OPERANDS)
def as_tensor(data: Any, dtype: DType | None = None, device: object = None) -> Any:
    if type(data) is TracedTensor:
        return cast(data, dtype)
    made = tensor(data, dtype)
    if isinstance(data, np.ndarray) and made.dtype is as_dtype(data.dtype):
        note_shared(made, data)
    return made


@stands_for("Tensor.new_tensor", layout=Layout.NOTED)
def new_tensor(input: TracedTensor, data: Any, dtype: DType | None = None) -> Any:
    return tensor(data, dtype or input.dtype)


@_factory("Tensor.new")
def new(input: TracedTensor, *args: Any) -> Any:
    """It takes sizes, or data. A `torch.Size` is sizes, and another tuple is data."""
    if len(args) == 1 and isinstance(args[0], torch.Size):
        return unwritten(tuple(args[0]), input.dtype)
    if len(args) == 1 and isinstance(args[0], tuple | list | np.ndarray) and getattr(args[0], "shape", None) != ():
        return tensor(args[0], input.dtype)
    args = tuple(each.item() if isinstance(each, np.ndarray) else each for each in args)
    if not all(map(is_integer, args)):
        raise no_rule("`Tensor.new` of a tensor", "use `new_empty` or `new_tensor`")
    return unwritten(args or (0,), input.dtype)
