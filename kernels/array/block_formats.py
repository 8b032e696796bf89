"""Decoders for GGML's block formats. Each takes a row of bytes for each block, and gives its float32 values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

_NONLINEAR = np.array([-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113], np.float32)
_E2M1 = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6, 0, -0.5, -1, -1.5, -2, -3, -4, -6], np.float32)


def _read(blocks: np.ndarray, offset: int, dtype: str = "<f2", count: int = 1) -> np.ndarray:
    field = blocks[:, offset : offset + count * np.dtype(dtype).itemsize]
    return np.ascontiguousarray(field).view(dtype).astype(np.float32)


def _codes(data: np.ndarray, bits: int, run: int) -> np.ndarray:
    """The codes in each row: of each `run` of bytes, all the lowest bits come first, then the next ones up."""
    runs = data.reshape(len(data), -1, 1, run)
    shifts = np.arange(0, 8, bits, dtype=np.uint8)[:, None]
    return np.asarray((runs >> shifts) & (1 << bits) - 1, np.int16).reshape(len(data), -1)


def _scaled(codes: np.ndarray, scales: np.ndarray, offsets: np.ndarray | None = None) -> Any:
    """Each row of codes is cut into equal parts, with a scale and an offset each."""
    values = codes.reshape(*scales.shape, -1) * scales[..., None]
    return values if offsets is None else values + offsets[..., None]


def _five_bits(data: np.ndarray) -> Any:
    return _codes(data[:, :4], 1, 1) << 4 | _codes(data[:, 4:], 4, 16)


def _q2_k(blocks: np.ndarray) -> Any:
    scales, minima = _read(blocks, 80) * (blocks[:, :16] & 15), _read(blocks, 82) * (blocks[:, :16] >> 4)
    return _scaled(_codes(blocks[:, 16:80], 2, 32), scales, -minima)


def _q3_k(blocks: np.ndarray) -> Any:
    scales = (_codes(blocks[:, 104:108], 2, 4) << 4 | _codes(blocks[:, 96:104], 4, 8)) - 32
    codes = (_codes(blocks[:, :32], 1, 32) << 2 | _codes(blocks[:, 32:96], 2, 32)) - 4
    return _scaled(codes, _read(blocks, 108) * scales)


def _with_six_bit_scales(blocks: np.ndarray, codes: np.ndarray) -> Any:
    """Twelve bytes hold eight scales and eight minima; the last four of each are in two pieces."""
    first, second, rest = blocks[:, 4:8], blocks[:, 8:12], blocks[:, 12:16]
    scales = np.hstack([first & 63, first >> 6 << 4 | rest & 15])
    minima = np.hstack([second & 63, second >> 6 << 4 | rest >> 4])
    return _scaled(codes, _read(blocks, 0) * scales, -_read(blocks, 2) * minima)


def _q6_k(blocks: np.ndarray) -> Any:
    codes = (_codes(blocks[:, 128:192], 2, 32) << 4 | _codes(blocks[:, :128], 4, 64)) - 32
    return _scaled(codes, _read(blocks, 208) * _read(blocks, 192, "i1", 16))


def _iq4_xs(blocks: np.ndarray) -> Any:
    scales = (_codes(blocks[:, 2:4], 2, 1) << 4 | _codes(blocks[:, 4:8], 4, 1)) - 32
    return _scaled(_NONLINEAR[_codes(blocks[:, 8:], 4, 16)], _read(blocks, 0) * scales)


DECODERS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "q4_0": lambda b: _read(b, 0) * (_codes(b[:, 2:], 4, 16) - 8),
    "q4_1": lambda b: _read(b, 0) * _codes(b[:, 4:], 4, 16) + _read(b, 2),
    "q5_0": lambda b: _read(b, 0) * (_five_bits(b[:, 2:]) - 16),
    "q5_1": lambda b: _read(b, 0) * _five_bits(b[:, 4:]) + _read(b, 2),
    "q8_0": lambda b: _read(b, 0) * _read(b, 2, "i1", 32),
    "q8_1": lambda b: _read(b, 0) * _read(b, 4, "i1", 32),
    "q2_k": _q2_k,
    "q3_k": _q3_k,
    "q4_k": lambda b: _with_six_bit_scales(b, _codes(b[:, 16:], 4, 32)),
    "q5_k": lambda b: _with_six_bit_scales(b, _codes(b[:, 16:48], 1, 32) << 4 | _codes(b[:, 48:], 4, 32)),
    "q6_k": _q6_k,
    "q8_k": lambda b: _read(b, 0, "<f4") * _read(b, 4, "i1", 256),
    "iq4_nl": lambda b: _read(b, 0) * _NONLINEAR[_codes(b[:, 2:], 4, 16)],
    "iq4_xs": _iq4_xs,
    "tq2_0": lambda b: _read(b, 64) * (_codes(b[:, :64], 2, 32) - 1),
    "mxfp4": lambda b: np.ldexp(_E2M1[_codes(b[:, 1:], 4, 16)], b[:, :1].astype(np.int32) - 127),
}
