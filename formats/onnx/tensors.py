"""ONNX element types, and constants as weights that are read only when needed."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import prod
from typing import TypeAlias

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from ...abstract import AbstractTensor, DType, as_dtype, dtypes, unknown_dtype
from ...abstract.values import MAX_SCANNED_ELEMENTS, element_limit
from ...checks import LoadError, refusal
from ...graph import Weight

# Gives the bytes of a tensor whose data is not in its proto, or raises LoadError.
ExternalData: TypeAlias = Callable[[TensorProto], "bytes | memoryview"]

_NAMES = {"float": "float32", "double": "float64", "float8e8m0": "float8_e8m0fnu", "float4e2m1": "float4_e2m1fn"}
_NAMES |= {"float6e2m3": "float6_e2m3fn", "float6e3m2": "float6_e3m2fn"}
_BY_NAME = {dtype.name.replace("_", ""): dtype for dtype in dtypes.all_dtypes()}


def dtype_named(name: str) -> DType:
    """The dtype that ONNX spells `name`; unknown for one that is newer than primcheck."""
    return as_dtype(_NAMES[name]) if name in _NAMES else _BY_NAME.get(name, unknown_dtype)


DTYPES: dict[int, DType] = {code: dtype_named(name.lower()) for name, code in TensorProto.DataType.items()}
ELEMENT_TYPES: dict[DType, int] = {dtype: code for code, dtype in DTYPES.items()} | {unknown_dtype: 0}


def no_external_data(tensor: TensorProto) -> bytes:
    raise LoadError(f"the data of `{tensor.name}` is in a separate file; load the model from its path")


def read_weight(tensor: TensorProto, external: ExternalData) -> Weight:
    """A weight, with its elements or their bounds if they could decide a shape. CheckError if it is malformed."""
    dims, dtype = tensor.dims[:], DTYPES.get(tensor.data_type, unknown_dtype)
    load = partial(to_array, tensor, external)
    abstract = _described(tensor.name, dims, dtype)
    count = prod(dims)
    if count <= element_limit(dtype) or (dtype in dtypes.INDICES and count <= MAX_SCANNED_ELEMENTS):
        try:
            abstract = AbstractTensor.of(load()) if element_limit(dtype) else abstract
        except LoadError as error:
            if tensor.data_location != TensorProto.EXTERNAL:
                raise refusal("malformed", str(error)) from None
    return Weight(abstract, load)


def read_sparse_weight(sparse: onnx.SparseTensorProto, external: ExternalData) -> Weight:
    def load() -> np.ndarray:
        values, indices = to_array(sparse.values, external), to_array(sparse.indices, external)
        dense = np.zeros(sparse.dims[:], values.dtype)
        try:
            dense.flat[indices if indices.ndim == 1 else np.ravel_multi_index(tuple(indices.T), dense.shape)] = values
        except (ValueError, IndexError, TypeError):
            raise LoadError(f"the indices of the sparse constant `{sparse.values.name}` do not fit its shape") from None
        return dense

    dtype = DTYPES.get(sparse.values.data_type, unknown_dtype)
    return Weight(_described(sparse.values.name, sparse.dims[:], dtype), load)


def _described(name: str, dims: list[int], dtype: DType) -> AbstractTensor:
    try:
        if min(dims, default=0) >= 0:
            return AbstractTensor(dims, dtype)
    except ValueError as error:
        raise refusal("malformed", f"the constant `{name}` is malformed: {error}") from None
    raise refusal("malformed", f"the constant `{name}` has a negative size in its shape {dims}")


def to_array(tensor: TensorProto, external: ExternalData) -> np.ndarray:
    dtype = DTYPES.get(tensor.data_type, unknown_dtype)
    is_external = tensor.data_location == TensorProto.EXTERNAL
    try:
        if is_external or tensor.HasField("raw_data"):
            data = external(tensor) if is_external else tensor.raw_data
            if dtype.native and dtype is not dtypes.string:
                return np.frombuffer(data, dtype.numpy.newbyteorder("<")).reshape(tensor.dims[:])
            tensor = TensorProto(dims=tensor.dims, data_type=tensor.data_type, raw_data=bytes(data), name=tensor.name)
        array = numpy_helper.to_array(tensor)
    except (ValueError, TypeError, KeyError, OverflowError):
        what = f"the constant `{tensor.name}`" if tensor.name else "a constant"
        raise LoadError(f"the data of {what} does not fit its type, {dtype}{tensor.dims[:]}") from None
    return array.astype(object) if dtype is dtypes.string else array
