"""Normalization layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, cast

from .. import ops
from ..abstract import DType, dtypes
from ..checks import make_error
from ..eager import Tensor
from ..eager.proxy import unwrapped
from ..ops.narrowing import of_dtype, of_rank
from ..primitives.nn.normalization import BatchNormalization, GroupNormalization, LocalResponseNormalization
from .arguments import channels_first, count, require
from .cell import Cell
from .initializers import Init
from .parameter import Parameter, parameter
from .precision import operand

__all__ = [
    "LRN", "BatchNorm1d", "BatchNorm2d", "BatchNorm3d", "GroupNorm", "InstanceNorm1d", "InstanceNorm2d",
    "InstanceNorm3d", "LayerNorm", "SyncBatchNorm",
]  # fmt: skip


def batch_normalized(
    x: Tensor, gamma: Tensor, beta: Tensor, moving: Sequence[Parameter], training: bool, kept: float, eps: float
) -> Tensor:
    """In an eager run in training, the `moving` mean and variance keep the share `kept`, and take the batch's."""
    x = of_dtype("batch normalization", x, dtypes.FLOATS - {dtypes.float64})
    general = BatchNormalization(epsilon=eps, momentum=kept, training=training)
    result = general(x, operand(gamma), operand(beta), *map(operand, moving))
    if not training:
        return cast(Tensor, result)
    for statistic, moved in zip(unwrapped(moving), result[1:], strict=False):
        if isinstance(moved, Tensor) and isinstance(statistic, Parameter):
            statistic.set_data(moved)
    return cast(Tensor, result[0])


class _BatchNorm(Cell):
    """Normalizes each channel: by the batch's statistics in training, and else by the moving ones."""

    _ranks: ClassVar[tuple[int, ...]]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        moving_mean_init: Init = "zeros",
        moving_var_init: Init = "ones",
        use_batch_statistics: bool | None = None,
        data_format: str = "NCHW",
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        require(self, num_features >= 1, "at least 1 feature", num_features)
        require(self, 0 <= momentum <= 1, "`momentum` in [0, 1]", momentum)
        self.num_features, self.eps, self.momentum = num_features, eps, 1 - momentum  # as MindSpore keeps it
        self.use_batch_statistics, self.format = use_batch_statistics, data_format
        self.moving_mean = parameter(moving_mean_init, (num_features,), dtype, trained=False)
        self.moving_variance = parameter(moving_var_init, (num_features,), dtype, trained=False)
        self.gamma = parameter(gamma_init, (num_features,), dtype, trained=affine)
        self.beta = parameter(beta_init, (num_features,), dtype, trained=affine)

    def construct(self, x: Tensor) -> Tensor:
        channels_first(self, self.format)
        x, moving = of_rank(type(self).__name__, x, *self._ranks), (self.moving_mean, self.moving_variance)
        training = self.training if self.use_batch_statistics is None else self.use_batch_statistics
        return batch_normalized(x, self.gamma, self.beta, moving, training, 1 - self.momentum, self.eps)


class BatchNorm1d(_BatchNorm):
    """Batch normalization of x [N, C] or [N, C, L]."""

    _ranks = 2, 3


class BatchNorm2d(_BatchNorm):
    """Batch normalization of x [N, C, H, W]."""

    _ranks = (4,)


class BatchNorm3d(_BatchNorm):
    """Batch normalization of x [N, C, D, H, W]."""

    _ranks = (5,)


class SyncBatchNorm(_BatchNorm):
    """Batch normalization of x [N, C] or [N, C, H, W], as on a single device."""

    _ranks = 2, 4


class _InstanceNorm(Cell):
    _rank: ClassVar[int]

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.1,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        self.num_features, self.eps = count(self, "num_features", num_features), eps
        self.gamma = parameter(gamma_init, (num_features,), dtype, trained=affine)
        self.beta = parameter(beta_init, (num_features,), dtype, trained=affine)

    def construct(self, x: Tensor) -> Tensor:
        x = of_rank(type(self).__name__, x, self._rank)
        return GroupNormalization(epsilon=self.eps)(x, *in_dtype_of(x, self.gamma, self.beta))


def in_dtype_of(x: Tensor, *weights: Tensor) -> list[Tensor]:
    """A normalization takes weights of another float dtype than its input's."""
    given = map(operand, weights)
    return [each if each.dtype is x.dtype or not x.dtype.is_float else each.astype(x.dtype) for each in given]


class InstanceNorm1d(_InstanceNorm):
    """Normalizes each channel of each sample of x [N, C, L]."""

    _rank = 3


class InstanceNorm2d(_InstanceNorm):
    """Normalizes each channel of each sample of x [N, C, H, W]."""

    _rank = 4


class InstanceNorm3d(_InstanceNorm):
    """Normalizes each channel of each sample of x [N, C, D, H, W]."""

    _rank = 5


class GroupNorm(Cell):
    """Normalizes each sample of x [N, C, ...] over each of `num_groups` groups of channels."""

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        self.num_groups = count(self, "num_groups", num_groups)
        self.num_channels = count(self, "num_channels", num_channels)
        require(self, num_channels % num_groups == 0, f"`num_channels` that {num_groups} groups share", num_channels)
        self.eps, self.affine = eps, affine
        self.gamma = parameter(gamma_init, (num_channels,), dtype, trained=affine)
        self.beta = parameter(beta_init, (num_channels,), dtype, trained=affine)

    def construct(self, x: Tensor) -> Tensor:
        gamma, beta = in_dtype_of(x, self.gamma, self.beta)
        return ops.group_norm(x, self.num_groups, gamma, beta, self.eps)


class LayerNorm(Cell):
    """Normalizes over the axes from `begin_norm_axis` on. Those from `begin_params_axis` on are `normalized_shape`."""

    def __init__(
        self,
        normalized_shape: Sequence[int],
        begin_norm_axis: int = -1,
        begin_params_axis: int = -1,
        gamma_init: Init = "ones",
        beta_init: Init = "zeros",
        epsilon: float = 1e-7,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        if not isinstance(normalized_shape, tuple | list):
            message = f"LayerNorm needs `normalized_shape` to be a tuple or a list, but got {normalized_shape!r}"
            raise make_error("attribute-type", message)
        self.normalized_shape, self.epsilon = normalized_shape, epsilon
        self.begin_norm_axis, self.begin_params_axis = begin_norm_axis, begin_params_axis
        self.gamma = parameter(gamma_init, normalized_shape, dtype)
        self.beta = parameter(beta_init, normalized_shape, dtype)
        self.layer_norm = ops.LayerNorm(begin_norm_axis, begin_params_axis, epsilon)

    def construct(self, input_x: Tensor) -> Tensor:
        return self.layer_norm(input_x, *in_dtype_of(input_x, self.gamma, self.beta))[0]


class LRN(Cell):
    """Divides x [N, C, H, W] by a power of the sum of squares over neighbouring channels."""

    def __init__(
        self,
        depth_radius: int = 5,
        bias: float = 1.0,
        alpha: float = 1.0,
        beta: float = 0.5,
        norm_region: str = "ACROSS_CHANNELS",
    ) -> None:
        super().__init__()
        require(self, norm_region == "ACROSS_CHANNELS", "`norm_region` to be 'ACROSS_CHANNELS'", norm_region)
        size = 2 * count(self, "depth_radius", depth_radius, least=0) + 1
        self._normalize = LocalResponseNormalization(size=size, alpha=alpha * size, beta=beta, bias=bias)

    def construct(self, x: Tensor) -> Tensor:
        return self._normalize(of_rank("LRN", x, 4))
