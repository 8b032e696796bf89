"""What a verification runs on: made-up inputs, and stand-ins for weights that are absent."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from math import prod

import numpy as np
from onnx import TensorProto

from ..abstract import Symbol, unknown_dtype
from ..checks import LoadError
from ..formats.onnx.tensors import DTYPES, ExternalData, byte_count
from ..graph import Graph
from ..graph.executor import random_inputs


def sample_inputs(graph: Graph, sizes: Mapping[Symbol, int], seed: int) -> dict[str, np.ndarray]:
    """Random inputs. Masks differ between samples too, since one that is all ones would hide a mix-up."""
    inputs = random_inputs(graph, {symbol.name: size for symbol, size in sizes.items()}, seed)
    generator = np.random.default_rng(seed)
    for name, array in inputs.items():
        if "mask" in name.lower() and isinstance(array, np.ndarray) and array.ndim > 1 and array.dtype.kind in "biuf":
            is_set = np.less(generator.random(array.shape), 0.6)
            is_set[..., :1] = True  # something must be left to attend to
            inputs[name] = is_set.astype(array.dtype)
    return inputs


class StandIns:
    """Gives a model's external data, and random numbers where a data file is absent. Both models get the same."""

    def __init__(self, external: ExternalData) -> None:
        self._external = external
        self.used: set[str] = set()

    def __call__(self, tensor: TensorProto) -> bytes | memoryview:
        try:
            return self._external(tensor)
        except LoadError:
            dtype = DTYPES.get(tensor.data_type, unknown_dtype)
            if not dtype.is_float and not (dtype.is_integer and dtype.bits <= 8):  # a wide integer may be an index
                raise
        self.used.add(tensor.name)
        generator, count = np.random.default_rng(zlib.crc32(tensor.name.encode())), prod(tensor.dims)
        if dtype.is_integer or dtype.bits < 16:
            return generator.integers(0, 64, byte_count(tensor), np.uint8).tobytes()
        numbers: np.ndarray
        if len(tensor.dims) < 2:  # perhaps a variance, which is positive
            numbers = 0.5 + generator.random(count, np.float32) / 2
        else:  # of a size that neither grows nor shrinks what passes through
            fan_in = max(tensor.dims) if len(tensor.dims) == 2 else count // max(tensor.dims[0], 1)
            numbers = generator.standard_normal(count, np.float32) / np.float32(max(fan_in, 1) ** 0.5)
        return numbers.astype(dtype.numpy).tobytes()
