"""Between ONNX type protos and abstract values."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, lru_cache

from onnx import TensorShapeProto, TypeProto

from ...abstract import (
    MAX_RANK,
    UNKNOWN,
    Abstract,
    AbstractMap,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    Dim,
    DType,
    SymbolKind,
    fresh_dim,
    unknown_dtype,
)
from ...abstract.shape import MAX_SIZE
from ...checks import LoadError
from ...graph import Declared
from ..io.wire import encode_field
from .tensors import DTYPES, ELEMENT_TYPES

_ANONYMOUS = frozenset({"", "?", "none", "null", "-1"})  # names that only say that a dim is dynamic


def _declared_dim(dim: TensorShapeProto.Dimension) -> int | str | None:
    if dim.HasField("dim_value"):
        return dim.dim_value if dim.dim_value >= 0 else None
    return None if not isinstance(dim.dim_param, str) or dim.dim_param.strip().lower() in _ANONYMOUS else dim.dim_param


def read_declared(proto: TypeProto) -> Declared:
    tensor = proto.tensor_type
    dims = tuple(map(_declared_dim, tensor.shape.dim)) if tensor.HasField("shape") else None
    dtype = DTYPES.get(tensor.elem_type, unknown_dtype)
    return Declared(None if dtype is unknown_dtype else dtype, dims)


def read_type(proto: TypeProto, size: Callable[[int, str | None], Dim]) -> Abstract:
    """The abstract value of an input. `size` gives the dim for an axis and its name, if it has one."""
    kind = proto.WhichOneof("value")
    if kind == "tensor_type":
        dtype, dims = read_declared(proto)
        if dims is not None and len(dims) > MAX_RANK:
            raise LoadError(f"an input has rank {len(dims)}, which is over the limit of {MAX_RANK}")
        shape = dims and [dim if isinstance(dim, int) else size(axis, dim) for axis, dim in enumerate(dims)]
        return AbstractTensor(shape, dtype or unknown_dtype)
    if kind == "optional_type":
        return AbstractOptional(read_type(proto.optional_type.elem_type, size))
    if kind == "map_type":
        value = read_declared(proto.map_type.value_type).dtype
        return AbstractMap(DTYPES.get(proto.map_type.key_type, unknown_dtype), value or unknown_dtype)
    if kind != "sequence_type":
        return UNKNOWN
    item, length = proto.sequence_type.elem_type, fresh_dim(SymbolKind.DATA)
    if item.HasField("map_type") and isinstance(each := read_type(item, size), AbstractMap):
        return AbstractMap(each.key, each.value, length)
    dtype, dims = read_declared(item)
    # A name on the items of a sequence need not mean the same size in each of them.
    common = None if dims is None else tuple(dim if isinstance(dim, int) else None for dim in dims)
    return AbstractSequence(dtype or unknown_dtype, length, common=common)


def encode_type(value: Abstract) -> bytes:
    """The serialised TypeProto of `value`. Building bytes takes a tenth of the time of building messages."""
    if isinstance(value, AbstractTensor):
        return _tensor_type(value.dtype, None if value.rank is None else value.shape.dims)
    if isinstance(value, AbstractSequence):
        return _holding(TypeProto.SEQUENCE_TYPE_FIELD_NUMBER, _tensor_type(value.dtype, value.shared))
    if isinstance(value, AbstractOptional):
        return _holding(TypeProto.OPTIONAL_TYPE_FIELD_NUMBER, encode_type(value.content))
    if not isinstance(value, AbstractMap):
        return b""
    entry = TypeProto.Map(
        key_type=ELEMENT_TYPES[value.key], value_type=TypeProto.FromString(_tensor_type(value.value, None))
    )
    data: bytes = TypeProto(map_type=entry).SerializeToString()
    return data if value.count is None else _holding(TypeProto.SEQUENCE_TYPE_FIELD_NUMBER, data)


def _holding(field: int, item_type: bytes) -> bytes:
    return encode_field(field, encode_field(TypeProto.Sequence.ELEM_TYPE_FIELD_NUMBER, item_type))


def _tensor_type(dtype: DType, dims: tuple[Dim | None, ...] | None) -> bytes:
    data = _element_type(dtype)
    if dims is not None:
        data += encode_field(TypeProto.Tensor.SHAPE_FIELD_NUMBER, b"".join(map(_dimension, dims)))
    return encode_field(TypeProto.TENSOR_TYPE_FIELD_NUMBER, data)


@cache
def _element_type(dtype: DType) -> bytes:
    data: bytes = TypeProto.Tensor(elem_type=ELEMENT_TYPES.get(dtype, 0)).SerializeToString()
    return data


@lru_cache(maxsize=1 << 10)
def _dimension(dim: Dim | None) -> bytes:
    shape = TensorShapeProto()
    entry = shape.dim.add()
    if isinstance(dim, int):
        if dim <= MAX_SIZE:
            entry.dim_value = dim
    elif dim is not None and all(each.kind is not SymbolKind.UNKNOWN for each in dim.symbols):
        entry.dim_param = str(dim)
    data: bytes = shape.SerializeToString()
    return data
