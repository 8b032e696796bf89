"""The layers of `mindspore.mint.nn`, which have PyTorch's arguments."""

from ...nn import (
    ConstantPad1d,
    ConstantPad2d,
    ConstantPad3d,
    Flatten,
    Identity,
    LogSigmoid,
    PixelShuffle,
    ReflectionPad1d,
    ReflectionPad2d,
    ReflectionPad3d,
    ReLU6,
    ReplicationPad1d,
    ReplicationPad2d,
    ReplicationPad3d,
    Sigmoid,
    Tanh,
    ZeroPad2d,
)
from . import functional, stateless, weighted
from .stateless import *  # noqa: F403
from .weighted import *  # noqa: F403

__all__ = [
    "ConstantPad1d",
    "ConstantPad2d",
    "ConstantPad3d",
    "Flatten",
    "Identity",
    "LogSigmoid",
    "PixelShuffle",
    "ReLU6",
    "ReflectionPad1d",
    "ReflectionPad2d",
    "ReflectionPad3d",
    "ReplicationPad1d",
    "ReplicationPad2d",
    "ReplicationPad3d",
    "Sigmoid",
    "Tanh",
    "ZeroPad2d",
    "functional",
]  # fmt: skip
__all__ += stateless.__all__
__all__ += weighted.__all__
