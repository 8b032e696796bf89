"""Normalizations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

import attrs

from ..abstract import AbstractTensor, DType, dtypes
from ..checks import CheckAndConvert, is_bool, is_int, is_number, make_error, one_of, to_ints
from ..eager import Tensor
from ..primitives.array.layout import Reshape
from ..primitives.core.instances import shared
from ..primitives.core.primitive import Composite
from ..primitives.core.signature import Operand
from ..primitives.nn.normalization import BatchNormalization, GroupNormalization, LayerNormalization, Normalize
from .annotations import TensorLike
from .narrowing import SameDType

__all__ = ["BatchNorm", "L2Normalize", "LayerNorm", "batch_norm", "group_norm", "layer_norm"]


@attrs.frozen
class BatchNorm(Composite):
    """Normalize each channel of input_x [N, C, ...] by `mean` and `variance`, or in training by the batch's own.

    It returns the result, the running mean and variance, and the mean and variance that it used.
    In training the running ones move towards the batch's by `momentum`; the arguments stay unchanged.
    """

    is_training: bool = attrs.field(default=False, validator=is_bool)
    epsilon: float = attrs.field(default=1e-5, validator=is_number)
    momentum: float = attrs.field(default=0.1, validator=is_number)
    data_format: str = attrs.field(default="NCHW", validator=one_of("NCHW"))

    signature = tuple(
        Operand(name, dtypes.FLOATS - {dtypes.float64}) for name in ("input_x", "scale", "bias", "mean", "variance")
    )

    def __attrs_post_init__(self) -> None:
        if not (0 < self.epsilon <= 1 and 0 <= self.momentum <= 1):
            wanted = "`epsilon` in (0, 1] and `momentum` in [0, 1]"
            raise make_error(
                "invalid-attribute", f"BatchNorm needs {wanted}, but got {self.epsilon} and {self.momentum}"
            )

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *parameters: AbstractTensor) -> tuple[DType, ...]:
        return (x.dtype, *[parameters[2].dtype] * 4)

    def require(self, check: CheckAndConvert, x: AbstractTensor, *parameters: AbstractTensor) -> None:
        check.same_dtype(parameters)
        if x.rank is not None:
            check.rank(x, 2, 3, 4)

    def body(self, x: Any, scale: Any, bias: Any, mean: Any, variance: Any) -> Any:
        general = BatchNormalization(epsilon=self.epsilon, momentum=1 - self.momentum, training=self.is_training)
        result = general(x, scale, bias, mean, variance)
        if self.is_training:
            return result
        # Where the rank of one parameter is unknown, the others tell its shape.
        shape = next((each.shape for each in (mean, variance, scale, bias) if _has_rank(each)), (-1,))
        mean, variance = (each if _has_rank(each) else Reshape()(each, tuple(shape)) for each in (mean, variance))
        return result, mean, variance, mean, variance


def _has_rank(x: Any) -> bool:
    return not isinstance(x, AbstractTensor) or x.rank is not None


@attrs.frozen
class LayerNorm(Composite):
    """Normalize over the axes from `begin_norm_axis` on. Returns the result, the mean and the variance.

    `gamma` and `beta` have the sizes of the axes from `begin_params_axis` on.
    """

    begin_norm_axis: int = attrs.field(default=1, validator=is_int)
    begin_params_axis: int = attrs.field(default=1, validator=is_int)
    epsilon: float = attrs.field(default=1e-7, validator=is_number)

    signature = tuple(Operand(name, dtypes.FLOATS) for name in ("input_x", "gamma", "beta"))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *parameters: AbstractTensor) -> tuple[DType, ...]:
        return x.dtype, dtypes.float32, dtypes.float32

    def require(self, check: CheckAndConvert, x: AbstractTensor, *parameters: AbstractTensor) -> None:
        check.axis("begin_norm_axis", self.begin_norm_axis, rank=x.ndim, of=x)
        first = check.axis("begin_params_axis", self.begin_params_axis, rank=x.ndim, of=x)
        for parameter in parameters:
            if not check.failed:
                check.shape(parameter, x.shape[first:].dims)

    def body(self, x: Any, gamma: Any, beta: Any) -> Any:
        return LayerNormalization(axis=self.begin_norm_axis, epsilon=self.epsilon, spread="variance")(x, gamma, beta)


def _one_axis(value: Any) -> int:
    axes = to_ints(value)
    if len(axes) != 1:
        raise make_error("invalid-attribute", f"L2Normalize needs one `axis`, but got {value!r}")
    return axes[0]


@attrs.frozen
class L2Normalize(SameDType):
    """`x / sqrt(max(sum(x * x), epsilon))`, with the sum along `axis`."""

    axis: int = attrs.field(default=0, converter=_one_axis)
    epsilon: float = attrs.field(default=1e-4, validator=is_number)

    signature = (Operand("x", dtypes.FLOATS),)

    def body(self, x: Any) -> Any:
        return Normalize(method="l2", axes=self.axis, epsilon=self.epsilon)(x)


@attrs.frozen
class _TrailingNorm(SameDType):
    """What `layer_norm` calls: its axes are named by their sizes."""

    epsilon: float = attrs.field(validator=is_number)

    name = "layer_norm"
    signature = (
        Operand("input", dtypes.FLOATS),
        Operand("normalized_shape", dtypes.INDICES, decides_shape=True, needs="the sizes of its input's last axes"),
        Operand("weight", dtypes.FLOATS, optional=True),
        Operand("bias", dtypes.FLOATS, optional=True),
    )

    def require(
        self, check: CheckAndConvert, x: AbstractTensor, shape: AbstractTensor, *parameters: AbstractTensor | None
    ) -> None:
        sizes = check.sizes(shape)
        check.attribute(bool(sizes), "a `normalized_shape` with at least one size")
        leading = len(check.min_rank(x, len(sizes))) - len(sizes)
        check.shape(x, (*[None] * leading, *sizes))
        for parameter in parameters:
            if parameter is not None and not check.failed:
                check.shape(parameter, sizes)

    def body(self, x: Any, shape: Any, weight: Any, bias: Any) -> Any:
        return LayerNormalization(axis=-shape.shape[0], epsilon=self.epsilon)(x, weight, bias)[0]


def layer_norm(
    input: TensorLike,
    normalized_shape: int | Sequence[int],
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalize over the last axes, whose sizes are `normalized_shape`."""
    sizes = tuple(normalized_shape) if isinstance(normalized_shape, tuple | list) else (normalized_shape,)
    return cast(Tensor, shared(_TrailingNorm, eps)(input, sizes, weight, bias))


def batch_norm(
    input_x: TensorLike,
    running_mean: TensorLike,
    running_var: TensorLike,
    weight: TensorLike,
    bias: TensorLike,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Normalize each channel. The running statistics stay unchanged; `BatchNorm` returns their new values."""
    general = BatchNormalization(epsilon=eps, momentum=1 - momentum, training=training)
    result = general(input_x, weight, bias, running_mean, running_var)
    return cast(Tensor, result[0] if training else result)


def group_norm(
    input: TensorLike,
    num_groups: int,
    weight: TensorLike | None = None,
    bias: TensorLike | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalize each sample of input [N, C, ...] over each of `num_groups` groups of channels."""
    return cast(Tensor, GroupNormalization(groups=num_groups, epsilon=eps)(input, weight, bias))
