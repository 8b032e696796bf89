"""One step of gradient descent, on several tensors at once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, TypeVar

import attrs

from ...abstract import AbstractTensor, DType, Shape, dtypes
from ...checks import AbortRule, CheckAndConvert
from ..core.primitive import Primitive
from ..core.signature import Operand, Variadic

T = TypeVar("T")


@attrs.frozen(kw_only=True)
class Optimizer(Primitive):
    """`tensors` lists the parameters, their gradients, then each kind of state. The results leave out the gradients."""

    weight_decay: float = 0.0  # this much of a parameter is added to its gradient

    signature = (Operand("rate"), Operand("step"), Variadic("tensors", dtypes.FLOATS, at_least=3))
    states: ClassVar[int] = 1

    def by_parameter(self, tensors: Sequence[T]) -> list[Sequence[T]]:
        """Each parameter with its gradient and its states."""
        count = len(tensors) // (2 + self.states)
        return [tensors[index::count] for index in range(count)]

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor) -> tuple[DType, ...]:
        count, size = len(operands) - 2, 2 + self.states
        if not check.require(count % size == 0, "arity", "{} tensors for each parameter", size, got=count):
            raise AbortRule
        return tuple(map(check.same_dtype, self.by_parameter(operands[2:]))) * (1 + self.states)

    def infer_shape(self, check: CheckAndConvert, *operands: AbstractTensor) -> tuple[Shape, ...]:
        rate, step, *tensors = operands
        check.single(rate)
        check.single(step)
        return tuple(check.broadcast(*group) for group in self.by_parameter(tensors)) * (1 + self.states)


@attrs.frozen(kw_only=True)
class Momentum(Optimizer):
    """The state is a velocity: `alpha` times the last one, plus `beta` times the gradient."""

    alpha: float
    beta: float
    nesterov: bool = False


@attrs.frozen(kw_only=True)
class Adagrad(Optimizer):
    """The state is the sum of the squared gradients, whose root divides the rate."""

    rate_decay: float = 0.0
    epsilon: float = 1e-6


@attrs.frozen(kw_only=True)
class Adam(Optimizer):
    """The states are running means of the gradient and of its square, which keep `alpha` and `beta` of their past."""

    alpha: float = 0.9
    beta: float = 0.999
    epsilon: float = 1e-6
    shrinkage: float = 0.0  # the share of each parameter that is lost after the step

    states = 2
