"""ONNX element types, and constants as weights that are read only when needed."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from math import prod
from pathlib import PureWindowsPath
from typing import TypeAlias

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ...abstract import AbstractTensor, DType, as_dtype, dtypes, unknown_dtype
from ...abstract.values import element_limit
from ...checks import LoadError, make_error
from ...graph import Weight
from ..io.files import LARGE_FILE, display_name
from ..io.weights import array_from, described, is_worth_reading, misfit
from .narrow_types import from_int32_data, pack, unpack

# Gives the bytes of a tensor whose data is not in its proto, or raises LoadError.
ExternalData: TypeAlias = Callable[[TensorProto], "bytes | memoryview"]
# The key in `external_data` under which the skim notes the bytes that it left in the model's own file.
SKIMMED = "primcheck.skimmed"

_NAMES = {"float": "float32", "double": "float64", "float8e8m0": "float8_e8m0fnu", "float4e2m1": "float4_e2m1fn"}
_NAMES |= {"float6e2m3": "float6_e2m3fn", "float6e3m2": "float6_e3m2fn"}
_BY_NAME = {dtype.name.replace("_", ""): dtype for dtype in dtypes.all_dtypes()}


def dtype_named(name: str) -> DType:
    """The dtype that ONNX spells `name`; unknown for one that is newer than primcheck."""
    return as_dtype(_NAMES[name]) if name in _NAMES else _BY_NAME.get(name, unknown_dtype)


# The types since onnx 1.18 are listed here, so that they are known whichever release is installed.
TYPE_NAMES = {24: "float8e8m0", 25: "uint2", 26: "int2", 27: "float6e2m3", 28: "float6e3m2"}
TYPE_NAMES |= {code: name.lower() for name, code in TensorProto.DataType.items()}
DTYPES: dict[int, DType] = {code: dtype_named(name) for code, name in TYPE_NAMES.items()}
ELEMENT_TYPES: dict[DType, int] = {dtype: code for code, dtype in DTYPES.items()} | {unknown_dtype: 0}


def no_external_data(tensor: TensorProto) -> bytes:
    raise LoadError(f"the data of `{tensor.name}` is in a separate file; load the model from its path")


def skimmed_span(tensor: TensorProto) -> range | None:
    """The bytes of the model's file that hold a tensor which the skim stepped over."""
    entries = tensor.external_data
    if not entries or entries[-1].key != SKIMMED:
        return None
    try:
        start, end = map(int, entries[-1].value.split(":"))
    except (ValueError, TypeError):
        return None
    return range(start, end)


def byte_count(tensor: TensorProto) -> int:
    """The length of a tensor's raw data, in which elements of less than a byte are packed."""
    return _bytes_for(prod(tensor.dims), DTYPES.get(tensor.data_type, unknown_dtype))


def _bytes_for(count: int, dtype: DType) -> int:
    return -(-count * dtype.bits // 8)


def read_weight(tensor: TensorProto, external: ExternalData) -> Weight:
    """A weight, with its elements or their bounds if they could decide a shape. CheckError if it is malformed."""
    dims, dtype = tensor.dims[:], DTYPES.get(tensor.data_type, unknown_dtype)
    load = partial(to_array, tensor, external)
    abstract = described(tensor.name, dims, dtype)
    is_read, is_external = is_worth_reading(dims, dtype), tensor.data_location == TensorProto.EXTERNAL
    if dtype is unknown_dtype:
        if not tensor.data_type:
            raise make_error("malformed", f"the constant `{tensor.name}` has no element type")
    elif (is_external or not is_read) and not _has_its_length(tensor, dtype, prod(dims), is_external=is_external):
        raise make_error("malformed", misfit(tensor.name, dims, dtype))
    try:
        return Weight(AbstractTensor.of(load()) if is_read else abstract, load)
    except LoadError as error:
        if not is_external:
            raise make_error("malformed", str(error)) from None
        return Weight(abstract, load, is_lost=prod(dims) <= element_limit(dtype))  # a data file may be absent


def _has_its_length(tensor: TensorProto, dtype: DType, count: int, *, is_external: bool) -> bool:
    """Whether it holds as much data as `count` elements need, without reading the data."""
    needed = _bytes_for(count, dtype)
    if is_external:
        entries = external_entries(tensor)
        span = skimmed_span(tensor) if SKIMMED in entries else None
        return (_stated_length(tensor, entries) if span is None else len(span)) in (0, needed)
    if tensor.HasField("raw_data"):  # protobuf tells the length only by copying the data
        return needed >= LARGE_FILE or len(tensor.raw_data) == needed
    field = helper.tensor_dtype_to_field(tensor.data_type) if dtype.native else "int32_data"
    items = needed if dtype.bits in (2, 4) else count * (2 if dtype.numpy.kind == "c" else 1)
    return len(getattr(tensor, field)) == items


def _stated_length(tensor: TensorProto, entries: Mapping[str, str | bytes]) -> int:
    """Of external data; 0 if it is left out. CheckError unless the entries name a place in the model's folder."""
    location = _location_in(entries)
    if not location:
        raise make_error("malformed", f"the data of `{tensor.name}` is marked as external, but has no location")
    if _leaves_the_folder(location):
        message = f"the data of `{tensor.name}` is at {display_name(location)}, outside the model's folder"
        advice = "move the file into that folder, and give its location relative to the model"
        raise make_error("malformed", message, advice)
    offset, length = entries.get("offset") or "0", entries.get("length") or "0"
    if not (isinstance(offset, str) and isinstance(length, str) and (offset + length).isdecimal()):
        raise make_error("malformed", f"the offset or length of the data of `{tensor.name}` is not a number of bytes")
    return int(length)


@lru_cache(maxsize=16)  # a model's tensors mostly share one file
def _leaves_the_folder(location: str) -> bool:
    is_above = posixpath.normpath(location.replace("\\", "/")).split("/")[0] == ".."
    return is_above or bool(PureWindowsPath(location).anchor)


def external_entries(tensor: TensorProto) -> dict[str, str | bytes]:
    return {entry.key: entry.value for entry in tensor.external_data[:]}


def location_of(tensor: TensorProto) -> str:
    return _location_in(external_entries(tensor))


def _location_in(entries: Mapping[str, str | bytes]) -> str:
    location = entries.get("location", "")
    return location if isinstance(location, str) else location.decode(errors="surrogateescape")


def read_sparse_weight(sparse: onnx.SparseTensorProto, external: ExternalData) -> Weight:
    load = partial(_dense, sparse, external)
    dims, dtype = sparse.dims[:], DTYPES.get(sparse.values.data_type, unknown_dtype)
    abstract = described(sparse.values.name, dims, dtype)
    with suppress(LoadError):  # a data file may be absent
        if not _indices_fit(to_array(sparse.indices, external), sparse.values.dims[:], dims):
            raise make_error("malformed", _misplaced(sparse))
        abstract = AbstractTensor.of(load()) if is_worth_reading(dims, dtype) else abstract
    return Weight(abstract, load)


def _dense(sparse: onnx.SparseTensorProto, external: ExternalData) -> np.ndarray:
    values, indices, dims = to_array(sparse.values, external), to_array(sparse.indices, external), sparse.dims[:]
    try:
        dense = np.full(dims, "", object) if values.dtype.hasobject else np.zeros(dims, values.dtype)
        dense.flat[indices if indices.ndim == 1 else np.ravel_multi_index(tuple(indices.T), dense.shape)] = values
    except (ValueError, IndexError, TypeError):
        raise LoadError(_misplaced(sparse)) from None
    return dense


def _misplaced(sparse: onnx.SparseTensorProto) -> str:
    return f"the indices of the sparse constant `{sparse.values.name}` do not fit its shape"


def _indices_fit(indices: np.ndarray, values_shape: list[int], dims: list[int]) -> bool:
    """They are a position in the flattened tensor for each value, or a row of coordinates for each."""
    if not indices.size:
        return not prod(values_shape)
    if indices.dtype.kind not in "iu" or indices.shape not in ((*values_shape,), (*values_shape, len(dims))):
        return False
    return bool(((indices >= 0) & (indices < (prod(dims) if indices.ndim == 1 else dims))).all())


def to_array(tensor: TensorProto, external: ExternalData) -> np.ndarray:
    dtype = DTYPES.get(tensor.data_type, unknown_dtype)
    is_external = tensor.data_location == TensorProto.EXTERNAL
    try:
        if is_external or tensor.HasField("raw_data"):
            data = external(tensor) if is_external else tensor.raw_data
            if dtype.bits >= 8 and dtype is not dtypes.string:
                return array_from(data, dtype, tensor.dims[:])
            if not dtype.native:
                return unpack(data, dtype, prod(tensor.dims)).reshape(tensor.dims[:])
            array = numpy_helper.to_array(
                TensorProto(dims=tensor.dims, data_type=tensor.data_type, raw_data=bytes(data))
            )
        elif not dtype.native:
            return from_int32_data(tensor.int32_data[:], dtype, prod(tensor.dims)).reshape(tensor.dims[:])
        else:
            array = numpy_helper.to_array(tensor)
    except (ValueError, TypeError, KeyError, OverflowError):
        raise LoadError(misfit(tensor.name, tensor.dims[:], dtype)) from None
    return array.astype(object) if dtype is dtypes.string else array


def from_array(array: np.ndarray, name: str) -> TensorProto:
    dtype = as_dtype(array.dtype)
    if dtype.native:
        return numpy_helper.from_array(array, name)
    return TensorProto(name=name, dims=array.shape, data_type=ELEMENT_TYPES[dtype], raw_data=pack(array, dtype))
