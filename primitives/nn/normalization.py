"""Normalizations. Each keeps its input's shape, whatever is wrong with its parameters."""

from __future__ import annotations

from typing import ClassVar

import attrs

from ...abstract import AbstractTensor, Dim, DType, Shape, any_of, dtypes, eq
from ...checks import At, CheckAndConvert, at_least, is_bool, is_int, is_number, one_of, simplest, to_dtype, to_ints
from ..core.primitive import Primitive
from ..core.signature import Operand, Signature


@attrs.frozen(kw_only=True)
class BatchNormalization(Primitive):
    """Normalize each channel by a given mean and variance, then scale and shift it.

    In `training` it uses the batch's own statistics, and also returns the running mean and variance,
    which keep `momentum` of their old values, and the batch's mean and variance.
    With `per_activation`, the parameters have the shape of a whole sample.
    """

    epsilon: float = attrs.field(default=1e-5, validator=is_number)
    momentum: float = attrs.field(default=0.9, validator=is_number)
    training: bool = attrs.field(default=False, validator=is_bool)
    per_activation: bool = attrs.field(default=False, validator=is_bool)

    signature = (Operand("x", dtypes.FLOATS), Operand("scale"), Operand("bias"), Operand("mean"), Operand("variance"))

    def infer_type(
        self, check: CheckAndConvert, x: AbstractTensor, *parameters: AbstractTensor
    ) -> DType | tuple[DType, ...]:
        return (x.dtype, *[parameters[2].dtype] * 4) if self.training else x.dtype

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, *parameters: AbstractTensor
    ) -> Shape | tuple[Shape, ...]:
        shape = x.shape if x.rank is None else check.min_rank(x, 1)
        if x.rank is None:
            check.cannot_check("an input has an unknown rank")
            statistics = check.same_shape(parameters)
        elif self.per_activation or x.ndim == 1:
            statistics = shape[1:] if x.ndim > 1 else Shape((1,))
            for parameter in parameters:
                check.shape(parameter, statistics.dims)
        else:
            shape = _per_channel(check, x, parameters)
            statistics = shape[1:2]
        return (shape, *[statistics] * 4) if self.training else shape


@attrs.frozen(kw_only=True)
class GroupNormalization(Primitive):
    """Normalize each sample over each of `groups` of its channels; over each channel alone if that is None.

    `scale` and `bias` have a value for each channel, or with `per_group` for each group.
    """

    groups: int | None = attrs.field(default=None, validator=attrs.validators.optional([is_int, at_least(1)]))
    epsilon: float = attrs.field(default=1e-5, validator=is_number)
    per_group: bool = attrs.field(default=False, validator=is_bool)
    broadcasts: bool = attrs.field(default=False, validator=is_bool)  # whether one value may serve for all

    signature = (Operand("x", dtypes.FLOATS), Operand("scale", optional=True), Operand("bias", optional=True))

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, *given: AbstractTensor | None) -> Shape:
        parameters = tuple(parameter for parameter in given if parameter is not None)
        if self.groups is None:
            check.min_rank(x, 3)
            return _per_channel(check, x, parameters)
        check.divide("the number of channels", check.min_rank(x, 2)[1], self.groups, at=[At(x, 1)])
        count = self.groups if self.per_group else x.shape[1]
        if self.broadcasts:
            parameters = tuple(each for each in parameters if not _require_one_or_all(check, x, each, count))
        if not self.per_group:
            return _per_channel(check, x, parameters)
        for parameter in parameters:
            check.shape(parameter, (self.groups,))
        return x.shape


def _require_one_or_all(check: CheckAndConvert, x: AbstractTensor, parameter: AbstractTensor, count: Dim) -> bool:
    """Require one value or `count` of them, in any shape. Returns False for a plain vector, which is left unchecked."""
    if parameter.rank is None:
        return False
    size, name = parameter.shape.size, check.name_of(parameter)
    if parameter.rank == 1 and (count == 1 or check.decide(eq(size, 1)) is False):
        return False
    fits, at = any_of(eq(size, count), eq(size, 1)), [At(x, 1), At(parameter, 0 if parameter.rank == 1 else None)]
    if not check.require(fits, "dim-mismatch", "{} to have {} values, or one", name, count, got=size, at=at):
        return True
    if size == 1 and count != 1:
        check.report("nonstandard", f"{check.subject} is given one value where it should have {count}")
    elif parameter.rank != 1:
        check.report("nonstandard", f"{check.subject} is given {name} as {parameter}, not as a vector", [At(parameter)])
    return True


def _per_channel(check: CheckAndConvert, x: AbstractTensor, parameters: tuple[AbstractTensor, ...]) -> Shape:
    """Require a vector with a value for each channel, and return the shape of `x`. One clash is reported."""
    channels: Dim = x.shape[1]
    for parameter in parameters:
        (length,) = check.shape(parameter, (None,))
        if length != channels:
            needs = "{} to have a value for each of {} channels", check.name_of(parameter), channels
            at = [At(x, 1), At(parameter, 0)]
            if not check.require(eq(length, channels), "dim-mismatch", *needs, got=length, at=at):
                return x.shape
            channels = simplest(channels, length)
    return x.shape.set(1, channels)


@attrs.frozen(kw_only=True)
class LayerNormalization(Primitive):
    """Normalize over the axes from `axis` on. `scale` and `bias` broadcast to the input.

    It also returns the mean and the `spread` of each slice, in `statistics_dtype`.
    """

    axis: int = attrs.field(default=-1, validator=is_int)
    epsilon: float = attrs.field(default=1e-5, validator=is_number)
    statistics_dtype: DType = attrs.field(default=dtypes.float32, converter=to_dtype)
    spread: str = attrs.field(default="inverse_deviation", validator=one_of("inverse_deviation", "variance"))

    signature: ClassVar[Signature] = (
        Operand("x", dtypes.FLOATS),
        Operand("scale", optional=True),
        Operand("bias", optional=True),
    )

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *parameters: AbstractTensor) -> tuple[DType, ...]:
        return x.dtype, self.statistics_dtype, self.statistics_dtype

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, *parameters: AbstractTensor | None
    ) -> tuple[Shape, ...]:
        axis = check.axis("axis", self.axis, rank=x.ndim, of=x)
        for parameter in parameters:
            if parameter is not None and not check.failed:
                check.broadcast_to(parameter, x.shape)
        for index in range(axis, x.ndim):
            check.at_least(f"the normalized size on axis {index}", x.shape[index], 1, at=[At(x, index)])
        statistics = x.shape[:axis].with_rank(x.ndim)
        return x.shape, statistics, statistics


class RMSNormalization(LayerNormalization):
    """As LayerNormalization about a mean of zero: the result, in the dtype of `scale`, and the spread."""

    signature = (Operand("x", dtypes.FLOATS), Operand("scale"))

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor, *parameters: AbstractTensor) -> tuple[DType, ...]:
        return parameters[0].dtype, self.statistics_dtype

    def infer_shape(
        self, check: CheckAndConvert, x: AbstractTensor, *parameters: AbstractTensor | None
    ) -> tuple[Shape, ...]:
        return super().infer_shape(check, x, *parameters)[:2]


@attrs.frozen(kw_only=True)
class LocalResponseNormalization(Primitive):
    """Divide by `(bias + alpha * m) ** beta`, where `m` is the mean square over `size` neighbouring channels."""

    size: int = attrs.field(validator=[is_int, at_least(1)])
    alpha: float = attrs.field(default=1e-4, validator=is_number)
    beta: float = attrs.field(default=0.75, validator=is_number)
    bias: float = attrs.field(default=1.0, validator=is_number)

    signature = (Operand("x", dtypes.FLOATS),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        return check.min_rank(x, 3)


@attrs.frozen(kw_only=True)
class Normalize(Primitive):
    """Divide by the "l1" or "l2" norm over `axes`, or "standardize" to mean 0 and deviation 1 over them.

    `epsilon` is a floor under the sum inside a norm, and is added to a deviation. No axes means all.
    """

    method: str = attrs.field(validator=one_of("l1", "l2", "standardize"))
    axes: tuple[int, ...] = attrs.field(default=-1, converter=to_ints)
    epsilon: float = attrs.field(default=0.0, validator=is_number)
    skips_missing: bool = attrs.field(default=False, validator=is_bool)  # whether `axes` may go past the last

    signature = (Operand("x", dtypes.FLOATS),)

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor) -> Shape:
        if (axes := self.axes_for(x.ndim)) != self.axes:
            check.report(
                "nonstandard", f"{check.subject} has no axis {x.ndim}, and uses the axes {list(axes)}", [At(x)]
            )
        check.axes("axes", axes, rank=x.ndim, of=x)
        return x.shape

    def axes_for(self, rank: int) -> tuple[int, ...]:
        return tuple(axis for axis in self.axes if axis < rank) if self.skips_missing and rank else self.axes
