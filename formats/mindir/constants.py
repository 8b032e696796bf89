"""MindIR's dtypes, enumerations, attributes and stored tensors, as Python values."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any

import numpy as np

from ...abstract import AbstractTensor, DType, as_dtype, unknown_dtype
from ...checks import LoadError, make_error
from ...graph import Weight
from ..io.external import DataFolder
from ..io.files import LARGE_FILE, PathLike
from ..io.weights import array_from, described, fail_to_load, is_worth_reading, misfit
from .schema import SKIMMED
from .staging import MONAD, Unreadable

_STORED_NAMES = "float32 uint8 int8 uint16 int16 int32 int64 string bool float16 float64 uint32 uint64"
_STORED_NAMES += " complex64 complex128 bfloat16 float64"
STORED_DTYPES = dict(enumerate(map(as_dtype, _STORED_NAMES.split()), start=1))
# An operator names a dtype by another number, MindSpore's TypeId. Those for `int` and `float` have no width.
_TYPE_ID_NAMES = "bool int64 int8 int16 int32 int64 uint64 uint8 uint16 uint32 uint64 float32 float16 float32"
_TYPE_ID_NAMES += " float64 bfloat16 float64 complex64 complex64 complex128"
_TYPE_IDS = dict(enumerate(map(as_dtype, _TYPE_ID_NAMES.split()), start=30))

_FORMATS = {0: "NCHW", 1: "NHWC", 14: "NCDHW"}
_ENUMERATIONS = {
    "approximate": ("none", "tanh"),
    "coordinate_transformation_mode": ("asymmetric", "align_corners", "half_pixel"),
    "indexing": ("ij", "xy"),
    "interpolation_mode": ("bilinear", "nearest", "bicubic"),
    "pad_mode": ("pad", "same", "valid"),
    "padding_mode": ("zeros", "border", "reflection"),
    "reduction": ("sum", "mean", "none"),
    "rounding_mode": (None, "trunc", "floor"),
}


class Kind(enum.IntEnum):
    """The types of attribute that are not a stored dtype's number."""

    TENSOR = 17
    TENSORS = 19
    TUPLE = 20
    LIST = 21
    DICT = 22
    UMONAD = 23
    IOMONAD = 24
    NONE = 25
    SCALAR = 39


def decoded(parameter: str, value: Any) -> Any:
    """An argument as Python spells it, where the file has a number for a dtype or for a word."""
    if type(value) is not int:
        return value
    if parameter in ("dtype", "output_type"):
        return to_dtype(value)
    if parameter not in (*_ENUMERATIONS, "data_format"):
        return value
    words = _FORMATS if parameter == "data_format" else dict(enumerate(_ENUMERATIONS[parameter]))
    if value not in words:
        raise Unreadable(f"its `{parameter}` is number {value}")
    return words[value]


def to_dtype(value: int | DType) -> DType:
    if not isinstance(value, DType) and value not in _TYPE_IDS:
        raise Unreadable(f"the dtype {value} is not known")
    return value if isinstance(value, DType) else _TYPE_IDS[value]


def read_attribute(attribute: Any, tensor: Callable[[Any], Any]) -> Any:
    """The attribute's value, in which `tensor` has converted each stored tensor."""
    kind = attribute.type
    if kind in (Kind.TUPLE, Kind.LIST):
        return tuple(read_attribute(item, tensor) for item in attribute.values)
    if kind == Kind.DICT:
        return {item.name: read_attribute(item.values[0], tensor) for item in attribute.values if item.values}
    if kind in (Kind.UMONAD, Kind.IOMONAD):
        return MONAD
    if kind in (Kind.TENSOR, Kind.TENSORS):
        stored = attribute.tensors[0] if attribute.tensors else attribute.t
        is_type = not (stored.dims or stored.raw_data or stored.external_data.location)
        return STORED_DTYPES.get(stored.data_type, unknown_dtype) if is_type else tensor(stored)
    if kind not in STORED_DTYPES:
        return None  # or an object of Python's, which only operators that have no rule take
    # An item of a tuple is in the repeated field, and a lone value in the single one.
    dtype = STORED_DTYPES[kind]
    if dtype.kind == "string":
        return (*attribute.strings, attribute.s)[0].decode(errors="replace")
    if dtype.is_float:
        return (*attribute.floats, *attribute.doubles, attribute.f or attribute.d)[0]
    number = (*attribute.ints, attribute.i)[0]
    return bool(number) if dtype.kind == "bool" else number


class Store:
    """Reads the tensors of one model."""

    def __init__(self, path: PathLike, own_file: memoryview) -> None:
        self._folder, self._own_file = DataFolder(path), own_file

    def weight(self, name: str, tensor: Any) -> Weight:
        """CheckError if the tensor is malformed."""
        dims, dtype = tensor.dims[:], STORED_DTYPES.get(tensor.data_type, unknown_dtype)
        abstract = described(name, dims, dtype)
        is_plain = not tensor.compression_type and dtype.kind not in ("string", "unknown")
        length = tensor.external_data.length or len(tensor.raw_data)
        if is_plain and length and length != prod(dims) * dtype.bits // 8:
            raise make_error("malformed", misfit(name, dims, dtype))
        if not is_plain or (not length and prod(dims)):
            reason = f"the data of `{name}` is absent or compressed; export the model with plain weights"
            return Weight(abstract, partial(fail_to_load, reason))
        load = partial(self._array, name, tensor, dtype)
        with contextlib.suppress(LoadError):  # a run will report it
            abstract = AbstractTensor.of(load()) if is_worth_reading(dims, dtype) else abstract
        return Weight(abstract, load)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_own_file": bytes(self._own_file) if len(self._own_file) >= LARGE_FILE else b""}

    def _array(self, name: str, tensor: Any, dtype: DType) -> np.ndarray:
        try:
            return array_from(self._bytes(tensor), dtype, tensor.dims[:])
        except ValueError:
            raise LoadError(misfit(name, tensor.dims[:], dtype)) from None

    def _bytes(self, tensor: Any) -> bytes | memoryview:
        place = tensor.external_data
        if not place.location:
            return bytes(tensor.raw_data)
        if place.location == SKIMMED:
            return self._own_file[place.offset : place.offset + place.length]
        # A large model is split into NAME_graph.mindir and the files in NAME_variables.
        return self._folder.read(place.location, place.offset, place.length)
