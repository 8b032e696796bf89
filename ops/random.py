"""Random tensors, and dropout. A `seed` gives the same draws at every call, though not MindSpore's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from ..abstract import DType, dtypes
from ..abstract.dtypes import DTypeLike
from ..checks import make_error, to_dtype
from ..eager import Tensor, functions
from ..eager.arguments import to_tensor
from ..eager.rearranging import axis_in
from ..primitives.core.instances import shared
from ..primitives.math.random import Dropout, Multinomial, Random
from .annotations import TensorLike, Value
from .creation import ones
from .elementwise import clamp, log, sub
from .narrowing import as_tensor, of_dtype, of_rank
from .reduction_functions import softmax
from .scattering import one_hot

__all__ = [
    "bernoulli", "dropout", "dropout1d", "dropout2d", "dropout3d", "gumbel_softmax", "multinomial", "normal", "rand",
    "rand_like", "randint", "randn", "randn_like", "randperm", "shuffle", "standard_normal", "uniform",
]  # fmt: skip


def _draw(distribution: str, shape: Sequence[object], dtype: DTypeLike | None, seed: int | None) -> Tensor:
    sizes = shape[0] if len(shape) == 1 and isinstance(shape[0], Sequence) else shape
    kind = dtypes.float32 if dtype is None else to_dtype(dtype)
    return cast(Tensor, shared(Random, distribution, (0.0, 1.0), kind, seed)(tuple(sizes)))


def rand(*size: int | Sequence[int], dtype: DTypeLike | None = None, seed: int | None = None) -> Tensor:
    """Uniform draws from [0, 1); float32 by default."""
    return _draw("uniform", size, dtype, seed)


def randn(*size: int | Sequence[int], dtype: DTypeLike | None = None, seed: int | None = None) -> Tensor:
    """Draws from the standard normal distribution; float32 by default."""
    return _draw("normal", size, dtype, seed)


def rand_like(input: TensorLike, seed: int | None = None, *, dtype: DTypeLike | None = None) -> Tensor:
    """As `rand`, in the shape of `input` and by default in its dtype."""
    x = as_tensor("rand_like", input)
    return rand(x.shape, dtype=dtype or x.dtype, seed=seed)


def randn_like(input: TensorLike, seed: int | None = None, *, dtype: DTypeLike | None = None) -> Tensor:
    """As `randn`, in the shape of `input` and by default in its dtype."""
    x = as_tensor("randn_like", input)
    return randn(x.shape, dtype=dtype or x.dtype, seed=seed)


def standard_normal(shape: Sequence[int], seed: int | None = None) -> Tensor:
    """The same as `randn`."""
    return randn(shape, seed=seed)


def normal(shape: Sequence[int], mean: Value, stddev: Value, seed: int | None = None) -> Tensor:
    """Draws from a normal distribution. The shape is broadcast with those of the parameters."""
    return randn(shape, seed=seed) * stddev + mean


def uniform(
    shape: Sequence[int], minval: Value, maxval: Value, seed: int | None = None, dtype: DType = dtypes.float32
) -> Tensor:
    """Uniform draws from [minval, maxval), of floats or of integers. As in NumPy, a float may round to `maxval`."""
    draws = rand(shape, dtype=dtypes.float64, seed=seed) * sub(maxval, minval) + minval
    if not dtype.is_integer:
        return draws.astype(dtype)
    # A draw just below `maxval` may have been rounded up to it.
    return clamp(draws.floor().astype(dtype), minval, sub(maxval, 1)).astype(dtype)


def randint(
    low: int, high: int, size: Sequence[int], seed: int | None = None, *, dtype: DTypeLike | None = None
) -> Tensor:
    """Uniform draws of the integers from `low` up to, but not including, `high`; int64 by default."""
    if low >= high:
        raise make_error("invalid-value", f"randint needs `low` to be below `high`, but got {low} and {high}")
    return uniform(size, low, high, seed, dtypes.int64 if dtype is None else to_dtype(dtype))


def randperm(n: int, seed: int | None = None, offset: int = 0, dtype: DTypeLike = dtypes.int64) -> Tensor:
    """The numbers below `n`, in a random order."""
    keys = rand(n, seed=None if seed is None else seed + offset)
    return functions.ranked(keys, None, 0, False, dtypes.int64)[1].astype(dtype)


def shuffle(x: TensorLike, seed: int | None = None) -> Tensor:
    """The slices along axis 0, in a random order."""
    tensor = as_tensor("shuffle", x)
    return tensor.gather(randperm(tensor.shape[axis_in(0, tensor.ndim)], seed))


def bernoulli(input: TensorLike, p: Value = 0.5, seed: int | None = None) -> Tensor:
    """1 with the probability `p`, else 0, in the shape and dtype of `input`."""
    x = as_tensor("bernoulli", input)
    return (rand(x.shape, seed=seed) < to_tensor(p).broadcast_to(x.shape)).astype(x.dtype)


def _gumbel_noise(like: Tensor, seed: int | None = None) -> Tensor:
    return -log(-log(rand(like.shape, seed=seed))).astype(like.dtype)


def multinomial(input: TensorLike, num_samples: int, replacement: bool = True, seed: int | None = None) -> Tensor:
    """Draws of classes, as int32, by the weights in a vector or in each row of a matrix."""
    logits = log(of_rank("multinomial", input, 1, 2))
    if not replacement:
        return (logits + _gumbel_noise(logits, seed)).topk(num_samples)[1]
    rows = logits if logits.ndim == 2 else logits[None]
    return Multinomial(num_samples, seed=seed)(rows).reshape((*logits.shape[:-1], num_samples))


def gumbel_softmax(logits: TensorLike, tau: float = 1.0, hard: bool = False, dim: int = -1) -> Tensor:
    """The softmax of the scores with Gumbel noise. If `hard`, its greatest entry as a one-hot vector."""
    x = of_dtype("gumbel_softmax", logits, dtypes.FLOATS)
    soft = softmax((x + _gumbel_noise(x)) / tau, dim)
    return one_hot(soft.argmax(dim), x.shape[dim], axis=axis_in(dim, x.ndim)).astype(x.dtype) if hard else soft


def dropout(input: TensorLike, p: float = 0.5, training: bool = True, seed: int | None = None) -> Tensor:
    """In training, zeros a share `p` of the elements and scales up the rest."""
    x = as_tensor("dropout", input)
    if not 0 <= p <= 1:
        raise make_error("invalid-attribute", f"dropout needs `p` to be from 0 to 1, but got {p}")
    if not training or p == 0:
        return x
    x = of_dtype("dropout", x, dtypes.FLOATS)
    return x * 0 if p == 1 else shared(Dropout, seed)(x, to_tensor(p), to_tensor(True))[0]


def _drop_channels(subject: str, input: TensorLike, p: float, training: bool, count: int, *ranks: int) -> Tensor:
    if not training:
        return dropout(input, p, training)
    x = of_rank(subject, input, *ranks)
    return x * dropout(ones((*x.shape[:-count], *[1] * count)), p).astype(x.dtype)


def dropout1d(input: TensorLike, p: float = 0.5, training: bool = True) -> Tensor:
    """As `dropout`, for whole channels of input [N, C, L] or [C, L]."""
    return _drop_channels("dropout1d", input, p, training, 1, 2, 3)


def dropout2d(input: TensorLike, p: float = 0.5, training: bool = True) -> Tensor:
    """As `dropout`, for whole channels of input [N, C, H, W]."""
    return _drop_channels("dropout2d", input, p, training, 2, 4)


def dropout3d(input: TensorLike, p: float = 0.5, training: bool = True) -> Tensor:
    """As `dropout`, for whole channels of input [N, C, D, H, W]."""
    return _drop_channels("dropout3d", input, p, training, 3, 5)
