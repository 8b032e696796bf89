"""Making tensors."""

from __future__ import annotations

from collections.abc import Sequence

from .. import ops
from ..abstract.dtypes import DTypeLike
from ..eager import Tensor
from ..eager.functions import converted
from ..ops import arange, eye, full, full_like, ones_like, zeros_like
from ..ops.annotations import Integer, Integers, TensorLike, Value

__all__ = [
    "arange", "bernoulli", "empty", "empty_like", "eye", "full", "full_like", "linspace", "multinomial", "ones",
    "ones_like", "rand", "rand_like", "randint", "randn", "randn_like", "randperm", "zeros", "zeros_like",
]  # fmt: skip


def zeros(size: Integer | Integers, *, dtype: DTypeLike | None = None) -> Tensor:
    return ops.zeros(size, dtype)


def ones(size: Integer | Integers, *, dtype: DTypeLike | None = None) -> Tensor:
    return ops.ones(size, dtype)


def empty(*size: int | Sequence[int], dtype: DTypeLike | None = None) -> Tensor:
    """Zeros, though code must not count on that."""
    return ops.zeros(size[0] if len(size) == 1 else size, dtype)  # type: ignore[arg-type]


empty_like = zeros_like


def linspace(start: Value, end: Value, steps: Integer, *, dtype: DTypeLike | None = None) -> Tensor:
    result: Tensor = converted(ops.linspace(start, end, steps), dtype)
    return result


def rand(*size: int | Sequence[int], generator: object = None, dtype: DTypeLike | None = None) -> Tensor:
    return ops.rand(*size, dtype=dtype)


def randn(*size: int | Sequence[int], generator: object = None, dtype: DTypeLike | None = None) -> Tensor:
    return ops.randn(*size, dtype=dtype)


def rand_like(input: TensorLike, *, dtype: DTypeLike | None = None) -> Tensor:
    return ops.rand_like(input, dtype=dtype)


def randn_like(input: TensorLike, *, dtype: DTypeLike | None = None) -> Tensor:
    return ops.randn_like(input, dtype=dtype)


def randint(
    low: int,
    high: int | Sequence[int],
    size: Sequence[int] | None = None,
    *,
    generator: object = None,
    dtype: DTypeLike | None = None,
) -> Tensor:
    """`randint(high, size)` starts at 0."""
    if isinstance(high, Sequence):
        return ops.randint(0, low, high, dtype=dtype)
    return ops.randint(low, high, () if size is None else size, dtype=dtype)


def randperm(n: int, *, generator: object = None, dtype: DTypeLike = "int64") -> Tensor:
    return ops.randperm(n, dtype=dtype)


def bernoulli(input: TensorLike, *, generator: object = None) -> Tensor:
    """1 with each of the given probabilities, else 0."""
    return ops.bernoulli(input, input)


def multinomial(input: TensorLike, num_samples: int, replacement: bool = False, *, generator: object = None) -> Tensor:
    return ops.multinomial(input, num_samples, replacement).long()
