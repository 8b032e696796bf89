"""Kernels that join and cut tensors."""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate, pairwise

import numpy as np

from ...primitives.array.joining import Concat, Split, Stack
from ..registry import kernel
from ..ufuncs import undispatched

_concatenate = undispatched(np.concatenate)


@kernel(Concat, specialise=lambda op, *_: lambda *arrays: _concatenate(arrays, op.axis))
def concat(op: Concat, *arrays: np.ndarray) -> np.ndarray:
    return np.concatenate(arrays, axis=op.axis)


def _specialise_stack(op: Stack, *arrays: np.ndarray) -> Callable[..., np.ndarray]:
    """`np.stack` spends most of a small call on checks that have been made."""
    axis = op.axis % (arrays[0].ndim + 1)
    if not axis and not arrays[0].dtype.hasobject:  # `np.array` would nest arrays of objects
        return lambda *arrays: np.array(arrays)
    with_new_axis = (*[slice(None)] * axis, None)
    return lambda *arrays: _concatenate([x[with_new_axis] for x in arrays], axis)


@kernel(Stack, specialise=_specialise_stack)
def stack(op: Stack, *arrays: np.ndarray) -> np.ndarray:
    return _specialise_stack(op, *arrays)(*arrays)


def _parts(op: Split, x: np.ndarray, sizes: np.ndarray | None) -> list[tuple[slice, ...]]:
    even = -(-x.shape[op.axis] // op.output_num)
    lengths = [even] * op.output_num if sizes is None or not sizes.size else sizes.tolist()
    return _stretches(op.axis % x.ndim, lengths)


def _specialise_split(op: Split, x: np.ndarray, sizes: np.ndarray | None) -> Callable[..., tuple[np.ndarray, ...]]:
    parts = _parts(op, x, sizes)
    return lambda x: tuple([x[part] for part in parts])


@kernel(Split, specialise=_specialise_split)
def split(op: Split, x: np.ndarray, sizes: np.ndarray | None) -> tuple[np.ndarray, ...]:
    return tuple(x[part] for part in _parts(op, x, sizes))


def cut(x: np.ndarray, axis: int, lengths: list[int]) -> list[np.ndarray]:
    return [x[part] for part in _stretches(axis % x.ndim, lengths)]


def _stretches(axis: int, lengths: list[int]) -> list[tuple[slice, ...]]:
    before = (slice(None),) * axis
    return [(*before, slice(start, stop)) for start, stop in pairwise(accumulate(lengths, initial=0))]
