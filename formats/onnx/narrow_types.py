"""How ONNX stores the dtypes that NumPy lacks. What `onnx.numpy_helper` makes of them differs between releases."""

from __future__ import annotations

import numpy as np

from ...abstract import DType


def unpack(data: bytes | memoryview, dtype: DType, count: int) -> np.ndarray:
    """Elements of less than a byte, which fill each byte from its lowest bit. ValueError if there are too few."""
    packed = np.frombuffer(data, np.uint8)
    if 8 % dtype.bits:
        bits = np.unpackbits(packed, bitorder="little")[: count * dtype.bits]
        codes = np.packbits(bits.reshape(count, dtype.bits), axis=1, bitorder="little")
    else:  # this way takes less memory, and large quantised weights go by it
        codes = packed[:, None] >> np.arange(0, 8, dtype.bits, dtype=np.uint8)
        codes &= np.uint8((1 << dtype.bits) - 1)
    elements: np.ndarray = codes.ravel()[:count].reshape(count).view(dtype.numpy)
    return elements


def pack(array: np.ndarray, dtype: DType) -> bytes:
    if dtype.bits >= 8:
        return array.tobytes()
    bits = np.unpackbits(array.reshape(-1, 1).view(np.uint8), axis=1, count=dtype.bits, bitorder="little")
    return np.packbits(bits, bitorder="little").tobytes()


def from_int32_data(numbers: list[int], dtype: DType, count: int) -> np.ndarray:
    """Each number holds a byte of 2-bit or 4-bit elements, or the bits of one wider element."""
    codes = np.array(numbers, np.int32).astype(np.uint16 if dtype.bits > 8 else np.uint8)
    return unpack(codes.data, dtype, count) if dtype.bits <= 4 else codes.view(dtype.numpy)
