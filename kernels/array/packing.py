"""Kernels that pack, unpack and reinterpret bits."""

from __future__ import annotations

import math

import numpy as np

from ...checks import make_error
from ...primitives.array.packing import BLOCKS, BitCast, DecodeBlocks, Pack, Unpack
from ..math.casting import cast
from ..registry import kernel
from .block_formats import DECODERS


@kernel(BitCast)
def bit_cast(op: BitCast, x: np.ndarray) -> np.ndarray:
    return x.view(op.dtype.numpy)


def _regrouped(rows: np.ndarray, count: int, size: int) -> np.ndarray:
    """The last axis as `count` groups of `size`, cut or padded with zeros to fit."""
    fitted = np.zeros((*rows.shape[:-1], count * size), rows.dtype)
    fitted[..., : rows.shape[-1]] = rows[..., : count * size]
    return fitted.reshape(*rows.shape[:-1], count, size)


def _digits(numbers: np.ndarray, base: int, count: int) -> np.ndarray:
    """The last axis with each number replaced by its digits, least significant first."""
    digits = numbers.astype(np.uint64)[..., None] // _powers(base, count) % np.uint64(base)
    return np.asarray(digits, np.uint8).reshape(*numbers.shape[:-1], math.prod(digits.shape[-2:]))


def _numbers(digits: np.ndarray, base: int, count: int, size: int) -> np.ndarray:
    """The first `count` numbers that the last axis spells, with `size` digits each."""
    numbers: np.ndarray = _regrouped(digits, count, size) @ _powers(base, size)
    return numbers


def _powers(base: int, count: int) -> np.ndarray:
    return np.array([base**place for place in range(count)], np.uint64)


@kernel(Pack)
def pack(op: Pack, codes: np.ndarray) -> np.ndarray:
    if int(codes.max(initial=0)) >= op.radix:
        raise make_error("invalid-value", f"Pack needs codes below {op.radix}, but got {codes.max()}")
    rows = np.moveaxis(codes, op.axis, -1)
    groups = _numbers(rows, op.radix, -(-rows.shape[-1] // op.group_size), op.group_size)
    bits = _digits(groups, 2, op.group_bits)
    words = _numbers(bits, 2, -(-bits.shape[-1] // op.word.bits), op.word.bits)
    return np.moveaxis(words.astype(op.word.numpy), -1, op.axis)


@kernel(Unpack)
def unpack(op: Unpack, words: np.ndarray, count: np.ndarray) -> np.ndarray:
    bits = _digits(np.moveaxis(words, op.axis, -1), 2, 8 * words.itemsize)
    groups = _numbers(bits, 2, -(-count.item() // op.group_size), op.group_bits)
    return np.moveaxis(_digits(groups, op.radix, op.group_size)[..., : count.item()], -1, op.axis)


@kernel(DecodeBlocks)
def decode_blocks(op: DecodeBlocks, data: np.ndarray, shape: np.ndarray) -> np.ndarray:
    if not data.size:
        return np.zeros(shape.tolist(), op.dtype.numpy)
    if op.format not in DECODERS:
        raise make_error("no-kernel", f"the block format {op.format} has no decoder; these do: {', '.join(DECODERS)}")
    values = DECODERS[op.format](data.reshape(-1, BLOCKS[op.format].bytes))
    return cast(values.reshape(shape.tolist()), op.dtype)
