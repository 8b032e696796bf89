"""Activation layers."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from .. import ops
from ..abstract import dtypes
from ..checks import make_error
from ..eager import Tensor
from ..ops.narrowing import as_tensor, of_rank
from .arguments import count, require
from .cell import Cell
from .parameter import Parameter
from .precision import operand

__all__ = [
    "CELU", "ELU", "GELU", "GLU", "FastGelu", "HShrink", "HSigmoid", "HSwish", "Hardtanh", "LeakyReLU", "LogSigmoid",
    "LogSoftmax", "Mish", "PReLU", "ReLU", "ReLU6", "SeLU", "SiLU", "Sigmoid", "SoftShrink", "Softmax", "Softmax2d",
    "Softmin", "Softsign", "Tanh", "Tanhshrink", "Threshold", "get_activation",
]  # fmt: skip


class _Plain(Cell):
    """A function of one tensor, with no options."""

    _function: Callable[[Tensor], Tensor]

    def __init__(self) -> None:
        super().__init__()

    def construct(self, x: Tensor) -> Tensor:
        return self._function(x)


class ReLU(_Plain):
    _function = staticmethod(ops.relu)


class ReLU6(_Plain):
    _function = staticmethod(ops.relu6)


class SiLU(_Plain):
    _function = staticmethod(ops.silu)


class Sigmoid(_Plain):
    _function = staticmethod(ops.sigmoid)


class Tanh(_Plain):
    _function = staticmethod(ops.tanh)


class HSwish(_Plain):
    _function = staticmethod(ops.hardswish)


class HSigmoid(_Plain):
    _function = staticmethod(ops.hardsigmoid)


class Mish(_Plain):
    _function = staticmethod(ops.mish)


class SeLU(_Plain):
    _function = staticmethod(ops.selu)


class Softsign(_Plain):
    _function = staticmethod(ops.softsign)


class LogSigmoid(_Plain):
    _function = staticmethod(ops.logsigmoid)


class FastGelu(_Plain):
    _function = staticmethod(ops.fast_gelu)


class Tanhshrink(_Plain):
    _function = staticmethod(ops.tanhshrink)


class Softmax2d(_Plain):
    """The softmax over the channels of x [N, C, H, W] or [C, H, W]."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.softmax(of_rank("Softmax2d", x, 3, 4), -3)


class GELU(Cell):
    """By default approximated with tanh."""

    def __init__(self, approximate: bool = True) -> None:
        super().__init__()
        require(self, isinstance(approximate, bool), "`approximate` to be True or False", approximate)
        self.approximate = approximate

    def construct(self, x: Tensor) -> Tensor:
        return ops.gelu(x, "tanh" if self.approximate else "none")


class LeakyReLU(Cell):
    def __init__(self, alpha: float = 0.2) -> None:
        super().__init__()
        self.alpha = alpha

    def construct(self, x: Tensor) -> Tensor:
        if as_tensor("LeakyReLU", x).dtype.is_integer:
            return ops.leaky_relu(x.float(), self.alpha).astype(x.dtype)
        return ops.leaky_relu(x, self.alpha)


class ELU(Cell):
    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.elu = ops.Elu(alpha)

    def construct(self, x: Tensor) -> Tensor:
        return self.elu(x)


class CELU(Cell):
    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = alpha

    def construct(self, x: Tensor) -> Tensor:
        return ops.celu(x, self.alpha)


class PReLU(Cell):
    """A learned slope below 0: one for all, or one for each channel."""

    def __init__(self, channel: int = 1, w: float | Sequence[float] | Tensor = 0.25) -> None:
        super().__init__()
        count(self, "channel", channel)
        slopes = Tensor(np.full(channel, w) if isinstance(w, int | float) else w, dtypes.float32)
        require(self, slopes.shape == (channel,), f"`w` to hold {channel} slopes", w)
        self.w = Parameter(slopes)

    def construct(self, x: Tensor) -> Tensor:
        return ops.prelu(x, operand(self.w))


class Hardtanh(Cell):
    def __init__(self, min_val: float = -1.0, max_val: float = 1.0) -> None:
        super().__init__()
        require(self, min_val <= max_val, "`min_val` up to `max_val`", (min_val, max_val))
        self.min_val, self.max_val = min_val, max_val

    def construct(self, x: Tensor) -> Tensor:
        return ops.hardtanh(x, self.min_val, self.max_val)


class Threshold(Cell):
    def __init__(self, threshold: float, value: float) -> None:
        super().__init__()
        self.threshold, self.value = threshold, value

    def construct(self, x: Tensor) -> Tensor:
        return ops.threshold(x, self.threshold, self.value)


class HShrink(Cell):
    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__()
        self.lambd = lambd

    def construct(self, x: Tensor) -> Tensor:
        return ops.hardshrink(x, self.lambd)


class SoftShrink(HShrink):
    def construct(self, x: Tensor) -> Tensor:
        return ops.softshrink(x, self.lambd)


class _AlongAxis(Cell):
    _function: Callable[[Tensor, int], Tensor]

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = axis

    def construct(self, x: Tensor) -> Tensor:
        return self._function(x, self.axis)


class Softmax(_AlongAxis):
    _function = staticmethod(ops.softmax)


class LogSoftmax(_AlongAxis):
    _function = staticmethod(ops.log_softmax)


class Softmin(_AlongAxis):
    _function = staticmethod(ops.softmin)


class GLU(_AlongAxis):
    _function = staticmethod(ops.glu)


_BY_NAME: dict[str, Callable[[], Cell]] = {
    "fast_gelu": FastGelu,
    **{
        kind.__name__.lower(): kind
        for kind in (
            ELU, GELU, Hardtanh, HShrink, HSigmoid, HSwish, LeakyReLU, LogSigmoid, LogSoftmax, Mish, PReLU, ReLU, ReLU6,
            Sigmoid, SiLU, Softmax, Softmax2d, Softmin, SoftShrink, Softsign, Tanh, Tanhshrink,
        )
    },
}  # fmt: skip


def get_activation(name: str | None) -> Cell | None:
    """A new activation layer, by its name in lower case."""
    if name is not None and name not in _BY_NAME:
        raise make_error("invalid-attribute", f"there is no activation {name!r}; there are {', '.join(_BY_NAME)}")
    return None if name is None else _BY_NAME[name]()
