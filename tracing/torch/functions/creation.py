"""Making tensors of given sizes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch

from .... import ops
from ....abstract import DType
from ....primitives.array.creation import Full
from ....primitives.array.layout import ShapeOf
from ....primitives.core.instances import shared
from ....primitives.math.random import Random
from ...tensor import TracedTensor
from ..kinds import default_float
from ..promotion import (
    HALVES,
    as_scalar,
    cast,
    dtype_of,
    number_of,
    overflows,
)
from ..requiring import require
from ..strides import Layout, in_format
from ..table import stands_for

_factory = partial(stands_for, layout=Layout.CONTIGUOUS)
_FULL, _SHAPE_OF = Full(), ShapeOf()
Maker = Callable[[Any, DType], Any]  # takes a shape and a dtype


def shape_from(*given: Any, size: Any = None) -> tuple[Any, ...]:
    """Sizes come one by one, as one sequence, or by keyword."""
    sizes = size if size is not None else given[0] if len(given) == 1 and isinstance(given[0], Sequence) else given
    return tuple(map(number_of, sizes))


def shape_like(x: TracedTensor) -> Any:
    return _SHAPE_OF(x)


def filled(value: Any, shape: Any, dtype: DType) -> Any:
    result = _FULL(shape, as_scalar("full", value, dtype))
    if dtype in HALVES and overflows(value, dtype):  # PyTorch lets that pass for a single element
        require("full", result, "n == 1", f"a number that {dtype} holds, not {value!r}", n=result.size)
    return result


def unwritten(shape: Any, dtype: DType) -> Any:
    """The elements could be anything, as draws could."""
    return cast(shared(Random, "normal")(shape), dtype)


def enter_factory(name: str, make: Maker) -> None:
    """Enter `name`, `name_like` and `Tensor.new_name`."""

    @_factory(f"torch.{name}")
    def plain(*sizes: Any, size: Any = None, dtype: DType | None = None, memory_format: Any = None) -> Any:
        made = make(shape_from(*sizes, size=size), dtype or default_float())
        return in_format(made, memory_format or torch.contiguous_format, made)

    @stands_for(f"{name}_like", layout=Layout.NOTED)
    def like(input: TracedTensor, *, dtype: DType | None = None, memory_format: Any = None) -> Any:
        return in_format(make(shape_like(input), dtype or input.dtype), memory_format, input)

    @_factory(f"Tensor.new_{name}")
    def new(input: TracedTensor, *sizes: Any, size: Any = None, dtype: DType | None = None) -> Any:
        return make(shape_from(*sizes, size=size), dtype or input.dtype)


enter_factory("zeros", partial(filled, 0))
enter_factory("ones", partial(filled, 1))
enter_factory("empty", unwritten)


@_factory("full")
def full(size: Any, fill_value: Any, *, dtype: DType | None = None) -> Any:
    value = number_of(fill_value)
    return filled(value, shape_from(size), dtype or dtype_of(value))


@stands_for("full_like", layout=Layout.NOTED)
def full_like(input: TracedTensor, fill_value: Any, *, dtype: DType | None = None, memory_format: Any = None) -> Any:
    return in_format(filled(fill_value, shape_like(input), dtype or input.dtype), memory_format, input)


@_factory("Tensor.new_full")
def new_full(input: TracedTensor, size: Any, fill_value: Any, *, dtype: DType | None = None) -> Any:
    return filled(fill_value, shape_from(size), dtype or input.dtype)


@_factory("scalar_tensor")
def scalar_tensor(s: Any, *, dtype: DType | None = None) -> Any:
    return as_scalar("scalar_tensor", s, dtype or default_float()).copy()


@_factory("eye")
def eye(n: Any, m: Any = None, *, dtype: DType | None = None) -> Any:
    return ops.eye(number_of(n), number_of(m), dtype or default_float())
