"""Layers that multiply by a matrix, or look up its rows."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from .. import ops
from ..abstract import DType, dtypes
from ..eager import Tensor
from ..eager.deferred import DeferredTensor
from ..ops.narrowing import of_dtype
from .activations import get_activation
from .arguments import count, require
from .cell import Cell
from .initializers import Init, Uniform, initializer
from .parameter import Parameter, parameter
from .precision import operand

__all__ = ["Dense", "Embedding", "OneHot"]


def by_fan_in(init: Init | None, fan_in: int) -> Init:
    """`init`, or else the usual first values for a layer with so many inputs to a unit."""
    return Uniform(1 / math.sqrt(max(fan_in, 1))) if init is None else init


class Dense(Cell):
    """`activation(x @ weight.T + bias)`, on the last axis of x."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        has_bias: bool = True,
        activation: str | Callable[[Tensor], Tensor] | None = None,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        self.in_channels = count(self, "in_channels", in_channels)
        self.out_channels = count(self, "out_channels", out_channels)
        self.has_bias = has_bias
        self.weight = parameter(by_fan_in(weight_init, in_channels), (out_channels, in_channels), dtype)
        self.bias = parameter(by_fan_in(bias_init, in_channels), (out_channels,), dtype) if has_bias else None
        self.activation = get_activation(activation) if isinstance(activation, str) else activation
        self.activation_flag = activation is not None

    def construct(self, x: Tensor) -> Tensor:
        y = ops.dense(x, operand(self.weight), operand(self.bias) if self.has_bias else None)
        return y if self.activation is None else self.activation(y)


class Embedding(Cell):
    """The rows of a table, at integer ids. With `use_one_hot`, an id outside the table gives zeros."""

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        use_one_hot: bool = False,
        embedding_table: Init = "normal",
        dtype: DType = dtypes.float32,
        padding_idx: int | None = None,
    ) -> None:
        super().__init__()
        self.vocab_size = count(self, "vocab_size", vocab_size)
        self.embedding_size = count(self, "embedding_size", embedding_size)
        self.use_one_hot, self.dtype, self.padding_idx = use_one_hot, dtype, padding_idx
        # As in MindSpore, `dtype` is that of the one-hot vectors, and not of the table.
        table = initializer(embedding_table, (vocab_size, embedding_size))
        if padding_idx is not None:
            require(self, 0 <= padding_idx < vocab_size, "a `padding_idx` within the table", padding_idx)
            table = with_zero_row(table, padding_idx)
        self.embedding_table = Parameter(table)

    def construct(self, ids: Tensor) -> Tensor:
        table = operand(self.embedding_table)
        if self.use_one_hot:
            return operand(ops.one_hot(ids, self.vocab_size).astype(self.dtype)) @ table
        return ops.gather(table, of_dtype("Embedding", ids, dtypes.INDICES), 0)


def with_zero_row(table: Tensor, row: int) -> Tensor:
    def make() -> np.ndarray:
        array = table.numpy().copy()
        array[row] = 0
        return array

    return DeferredTensor(table.shape, table.dtype, make)


class OneHot(Cell):
    """A new axis of size `depth`, with `on_value` at each index and `off_value` elsewhere."""

    def __init__(
        self,
        axis: int = -1,
        depth: int = 1,
        on_value: float = 1.0,
        off_value: float = 0.0,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        self.axis, self.depth, self.on_value, self.off_value, self.dtype = axis, depth, on_value, off_value, dtype

    def construct(self, indices: Tensor) -> Tensor:
        on, off = (ops.cast(each, self.dtype) for each in (self.on_value, self.off_value))
        return ops.one_hot(indices, self.depth, on, off, self.axis)
