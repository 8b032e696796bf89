"""Kernels of the optimizers."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from ...primitives.nn.optimizers import Adagrad, Adam, Momentum, Optimizer
from ..registry import kernel


def _for_each_parameter(update: Callable[..., tuple[Any, ...]]) -> Callable[..., tuple[np.ndarray, ...]]:
    """A kernel, from `update(op, rate, step, parameter, gradient, *states)`, which gives the parameter and states."""

    @wraps(update)
    def run(op: Optimizer, rate: np.ndarray, step: np.ndarray, *tensors: np.ndarray) -> tuple[np.ndarray, ...]:
        # With an axis in front, since NumPy 1 would widen a lone float32 at each Python number.
        groups = ([each[None] for each in np.broadcast_arrays(*group)] for group in op.by_parameter(tensors))
        updated = [
            update(op, rate.item(), step.item(), x, gradient + op.weight_decay * x, *states)
            for x, gradient, *states in groups
        ]
        return tuple(array[0, ...] for kind in zip(*updated, strict=True) for array in kind)

    return run


@kernel(Momentum)
@_for_each_parameter
def momentum(op: Momentum, rate: float, step: int, *arrays: np.ndarray) -> tuple[Any, ...]:
    x, gradient, velocity = arrays
    velocity = op.alpha * velocity + (op.beta if step > 0 else 1) * gradient
    return x - rate * (gradient + op.alpha * velocity if op.nesterov else velocity), velocity


@kernel(Adagrad)
@_for_each_parameter
def adagrad(op: Adagrad, rate: float, step: int, *arrays: np.ndarray) -> tuple[Any, ...]:
    x, gradient, squares = arrays
    squares = squares + gradient * gradient
    return x - rate / (1 + step * op.rate_decay) * gradient / (np.sqrt(squares) + op.epsilon), squares


@kernel(Adam)
@_for_each_parameter
def adam(op: Adam, rate: float, step: int, *arrays: np.ndarray) -> tuple[Any, ...]:
    x, gradient, mean, squares = arrays
    mean = op.alpha * mean + (1 - op.alpha) * gradient
    squares = op.beta * squares + (1 - op.beta) * gradient * gradient
    if step > 0:  # the means start at 0, which biases the early ones
        rate *= math.sqrt(1 - op.beta**step) / (1 - op.alpha**step)
    return (1 - op.shrinkage) * (x - rate * mean / (np.sqrt(squares) + op.epsilon)), mean, squares
