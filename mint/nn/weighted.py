"""The layers that have weights."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import ClassVar

from ...abstract import DType, dtypes
from ...eager import Tensor
from ...nn.arguments import choice, count, require
from ...nn.cell import Cell
from ...nn.initializers import Init, Normal, initializer
from ...nn.linear import by_fan_in, with_zero_row
from ...nn.normalization import batch_normalized, in_dtype_of
from ...nn.parameter import Parameter, parameter
from ...nn.precision import operand
from ...ops import windows
from ...ops.narrowing import no_rule, of_rank
from ...ops.windows import Sizes
from . import functional

__all__ = [
    "BatchNorm1d", "BatchNorm2d", "BatchNorm3d", "Conv1d", "Conv2d", "Conv3d", "ConvTranspose2d", "Embedding",
    "GroupNorm", "LayerNorm", "Linear", "PReLU",
]  # fmt: skip


class Linear(Cell):
    """`x @ weight.T + bias`, on the last axis of x."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        weight_init: Init | None = None,
        bias_init: Init | None = None,
        dtype: DType | None = None,
    ) -> None:
        super().__init__()
        self.in_features = count(self, "in_features", in_features)
        self.out_features = count(self, "out_features", out_features)
        dtype = dtype or dtypes.float32
        self.weight = parameter(by_fan_in(weight_init, in_features), (out_features, in_features), dtype)
        self.bias = parameter(by_fan_in(bias_init, in_features), (out_features,), dtype) if bias else None

    def construct(self, x: Tensor) -> Tensor:
        return functional.linear(x, operand(self.weight), operand(self.bias))


class Embedding(Cell):
    """The rows of a table, at integer ids."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        dtype: DType | None = None,
    ) -> None:
        super().__init__()
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx, self.max_norm = padding_idx, max_norm
        init = Normal(1) if _weight is None else _weight
        table = initializer(init, (num_embeddings, embedding_dim), dtype or dtypes.float32)
        if padding_idx is not None:
            require(self, -num_embeddings <= padding_idx < num_embeddings, "a `padding_idx` in the table", padding_idx)
            table = with_zero_row(table, padding_idx) if _weight is None else table
        self.weight = Parameter(table, requires_grad=not _freeze)

    def construct(self, input: Tensor) -> Tensor:
        return functional.embedding(input, operand(self.weight), self.padding_idx, self.max_norm)


class PReLU(Cell):
    def __init__(self, num_parameters: int = 1, init: float = 0.25, dtype: DType | None = None) -> None:
        super().__init__()
        self.weight = parameter(init, (num_parameters,), dtype or dtypes.float32)

    def construct(self, input: Tensor) -> Tensor:
        return functional.prelu(input, operand(self.weight))


class _Convolution(Cell):
    _axes: ClassVar[int]
    _convolve: Callable[..., Tensor]

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        dtype: DType | None = None,
    ) -> None:
        super().__init__()
        self.in_channels, self.out_channels = in_channels, out_channels
        self.groups = count(self, "groups", groups)
        divides = in_channels % groups == out_channels % groups == 0
        require(self, divides, f"channel counts that `groups`, {groups}, divides", (in_channels, out_channels))
        self.kernel_size, self.stride = self._per_axis("kernel_size", kernel_size), self._per_axis("stride", stride)
        self.dilation = self._per_axis("dilation", dilation)
        self.padding = padding if isinstance(padding, str) else self._per_axis("padding", padding, least=0)
        self.padding_mode = choice(self, "padding_mode", padding_mode, "zeros", "reflect", "replicate")
        is_transposed = isinstance(self, ConvTranspose2d)
        rows, columns = (in_channels, out_channels) if is_transposed else (out_channels, in_channels)
        init, dtype = by_fan_in(None, columns // groups * math.prod(self.kernel_size)), dtype or dtypes.float32
        self.weight = parameter(init, (rows, columns // groups, *self.kernel_size), dtype)
        self.bias = parameter(init, (out_channels,), dtype) if bias else None

    def _per_axis(self, name: str, value: Sizes, least: int = 1) -> tuple[int, ...]:
        return windows.per_axis(type(self).__name__, name, value, self._axes, least)

    def construct(self, input: Tensor) -> Tensor:
        padding: Sizes | str = self.padding
        if self.padding_mode != "zeros":
            if isinstance(self.padding, str):
                raise no_rule(f"{type(self).__name__} with `padding` {padding!r} in mode {self.padding_mode!r}")
            sides = [size for size in reversed(self.padding) for _ in range(2)]
            input, padding = functional.pad(input, sides, self.padding_mode), 0
        weight, bias = operand(self.weight), operand(self.bias)
        return self._convolve(input, weight, bias, self.stride, padding, self.dilation, self.groups)


class Conv1d(_Convolution):
    _axes, _convolve = 1, staticmethod(functional.conv1d)


class Conv2d(_Convolution):
    _axes, _convolve = 2, staticmethod(functional.conv2d)


class Conv3d(_Convolution):
    _axes, _convolve = 3, staticmethod(functional.conv3d)


class ConvTranspose2d(_Convolution):
    _axes = 2

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Sizes = 1,
        padding_mode: str = "zeros",
        dtype: DType | None = None,
    ) -> None:
        mode = choice(self, "padding_mode", padding_mode, "zeros")
        super().__init__(in_channels, out_channels, kernel_size, stride, padding, dilation, groups, bias, mode, dtype)
        self._pads, self.output_padding = padding, output_padding

    def construct(self, input: Tensor) -> Tensor:
        options = self.stride, self._pads, self.output_padding, self.groups, self.dilation
        return functional.conv_transpose2d(input, operand(self.weight), operand(self.bias), *options)


class _Affine(Cell):
    def _add_weights(self, shape: Sequence[int], dtype: DType | None, weight: bool, bias: bool) -> None:
        self.weight = parameter("ones", shape, dtype or dtypes.float32) if weight else None
        self.bias = parameter("zeros", shape, dtype or dtypes.float32) if bias else None

    def _weights(self, x: Tensor) -> tuple[Tensor | None, Tensor | None]:
        weight, bias = (None if each is None else in_dtype_of(x, each)[0] for each in (self.weight, self.bias))
        return weight, bias


class LayerNorm(_Affine):
    """Normalizes over the last axes, whose sizes are `normalized_shape`."""

    def __init__(
        self,
        normalized_shape: int | Sequence[int],
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        dtype: DType | None = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = (
            tuple(normalized_shape) if isinstance(normalized_shape, Sequence) else (normalized_shape,)
        )
        self.eps = eps
        self._add_weights(self.normalized_shape, dtype, elementwise_affine, elementwise_affine and bias)

    def construct(self, input: Tensor) -> Tensor:
        return functional.layer_norm(input, self.normalized_shape, *self._weights(input), self.eps)


class GroupNorm(_Affine):
    def __init__(
        self, num_groups: int, num_channels: int, eps: float = 1e-5, affine: bool = True, dtype: DType | None = None
    ) -> None:
        super().__init__()
        self.num_groups, self.num_channels, self.eps = count(self, "num_groups", num_groups), num_channels, eps
        require(self, num_channels % num_groups == 0, f"`num_channels` that {num_groups} groups share", num_channels)
        self._add_weights((num_channels,), dtype, True, True)

    def construct(self, input: Tensor) -> Tensor:
        return functional.group_norm(input, self.num_groups, *self._weights(input), self.eps)


class _BatchNorm(Cell):
    _ranks: ClassVar[tuple[int, ...]]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        dtype: DType | None = None,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.track_running_stats = track_running_stats
        shape, dtype = (num_features,), dtype or dtypes.float32
        self.weight, self.bias = (parameter(init, shape, dtype, trained=affine) for init in ("ones", "zeros"))
        self.running_mean, self.running_var = (
            parameter(init, shape, dtype, trained=False) for init in ("zeros", "ones")
        )

    def construct(self, input: Tensor) -> Tensor:
        x, running = of_rank(type(self).__name__, input, *self._ranks), (self.running_mean, self.running_var)
        training = self.training or not self.track_running_stats
        return batch_normalized(x, self.weight, self.bias, running, training, 1 - self.momentum, self.eps)


class BatchNorm1d(_BatchNorm):
    _ranks = 2, 3


class BatchNorm2d(_BatchNorm):
    _ranks = (4,)


class BatchNorm3d(_BatchNorm):
    _ranks = (5,)
