"""The first values of parameters. They are drawn only if a parameter is read."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ..abstract import dtypes
from ..abstract.dtypes import DTypeLike
from ..checks import make_error, to_dtype, to_ints
from ..eager import Tensor
from ..eager.deferred import DeferredTensor
from ..eager.proxy import unwrapped

__all__ = [
    "Constant", "HeNormal", "HeUniform", "Initializer", "Normal", "One", "TruncatedNormal", "Uniform", "XavierNormal",
    "XavierUniform", "Zero", "initializer",
]  # fmt: skip

Init: TypeAlias = "Initializer | Tensor | str | float"


class Initializer:
    """A way to fill an array. As in MindSpore, a subclass defines `_initialize`. Draws follow `np.random.seed`."""

    def __init__(self, **unused: object) -> None:
        pass

    def __call__(self, arr: np.ndarray) -> None:
        self._initialize(arr)

    def _initialize(self, arr: np.ndarray) -> None:
        raise NotImplementedError(f"{type(self).__name__} has no `_initialize`")


class Constant(Initializer):
    def __init__(self, value: float) -> None:
        self.value = value

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = self.value


class Zero(Constant):
    def __init__(self) -> None:
        super().__init__(0)


class One(Constant):
    def __init__(self) -> None:
        super().__init__(1)


class Uniform(Initializer):
    """Uniform between `-scale` and `scale`."""

    def __init__(self, scale: float = 0.07) -> None:
        self.scale = scale

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = np.random.uniform(-self.scale, self.scale, arr.shape)


class Normal(Initializer):
    def __init__(self, sigma: float = 0.01, mean: float = 0.0) -> None:
        self.sigma, self.mean = sigma, mean

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = np.random.normal(self.mean, self.sigma, arr.shape)


class TruncatedNormal(Normal):
    """Normal, with each draw kept between `a` and `b` deviations from the mean."""

    def __init__(self, sigma: float = 0.01, mean: float = 0.0, a: float = -2.0, b: float = 2.0) -> None:
        super().__init__(sigma, mean)
        self.a, self.b = a, b

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = np.random.standard_normal(arr.shape).clip(self.a, self.b) * self.sigma + self.mean


def fans(shape: Sequence[int]) -> tuple[int, int]:
    """The numbers of inputs and of outputs that meet at one unit, for a weight [outputs, inputs, *window]."""
    outputs, inputs, *window = (*shape, 1, 1)
    return inputs * math.prod(window), outputs * math.prod(window)


class XavierNormal(Initializer):
    """Normal, with a variance that the mean of both fans decides."""

    def __init__(self, gain: float = 1) -> None:
        self.gain = gain

    def deviation(self, shape: Sequence[int]) -> float:
        return self.gain * math.sqrt(2 / sum(fans(shape)))

    def _initialize(self, arr: np.ndarray) -> None:
        Normal(self.deviation(arr.shape))(arr)


class XavierUniform(XavierNormal):
    def _initialize(self, arr: np.ndarray) -> None:
        Uniform(math.sqrt(3) * self.deviation(arr.shape))(arr)


class HeNormal(Initializer):
    """Normal, with a variance that one fan and the activation after the layer decide."""

    def __init__(self, negative_slope: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> None:
        self.negative_slope, self.mode, self.nonlinearity = negative_slope, mode, nonlinearity

    def deviation(self, shape: Sequence[int]) -> float:
        squared_gains = {"leaky_relu": 2 / (1 + self.negative_slope**2), "relu": 2, "tanh": 25 / 9}
        return math.sqrt(squared_gains.get(self.nonlinearity, 1) / fans(shape)[self.mode == "fan_out"])

    def _initialize(self, arr: np.ndarray) -> None:
        Normal(self.deviation(arr.shape))(arr)


class HeUniform(HeNormal):
    def _initialize(self, arr: np.ndarray) -> None:
        Uniform(math.sqrt(3) * self.deviation(arr.shape))(arr)


_BY_NAME: dict[str, type[Initializer]] = {
    "zeros": Zero,
    "ones": One,
    **{
        kind.__name__.lower(): kind
        for kind in (Zero, One, Uniform, Normal, TruncatedNormal, XavierNormal, XavierUniform, HeNormal, HeUniform)
    },
}


class Unmodelled(Initializer):
    """One of MindSpore's others. A check needs none of its values, and a run cannot have them."""

    def __init__(self, *unused: object, **unused_options: object) -> None:
        pass


_BY_NAME |= dict.fromkeys(("orthogonal", "identity", "dirac", "sparse", "variancescaling"), Unmodelled)


def initializer(init: Init, shape: int | Sequence[int] | None = None, dtype: DTypeLike = dtypes.float32) -> Tensor:
    """A tensor that is filled when it is first read: by an Initializer, by the name of one, or with a number."""
    init, sizes = unwrapped(init), () if shape is None else to_ints(shape)
    if isinstance(init, Tensor):
        if shape is not None and init.shape != sizes:
            raise make_error("dim-mismatch", f"a tensor of shape {init.shape} cannot initialise one of shape {sizes}")
        return init
    if min(sizes, default=0) < 0:
        raise make_error("invalid-value", f"initializer needs sizes of at least 0, but got {sizes}")
    if isinstance(init, str):
        if (name := init.lower().replace("_", "")) not in _BY_NAME:
            raise make_error("invalid-attribute", f"there is no initializer {init!r}")
        init = _BY_NAME[name]()
    fill, kind = Constant(init) if isinstance(init, int | float) else init, to_dtype(dtype)

    def make() -> np.ndarray:
        array = np.zeros(sizes, kind.numpy)
        fill(array)
        return array

    return DeferredTensor(sizes, kind, make)
