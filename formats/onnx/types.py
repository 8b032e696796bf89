"""Between ONNX type protos and abstract values."""

from __future__ import annotations

from collections.abc import Callable, Iterator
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
UNNAMED = fresh_dim()  # a size that is written with no name, even in place of one that is declared


def _declared_dim(dim: TensorShapeProto.Dimension) -> int | str | None:
    if dim.HasField("dim_value"):
        return dim.dim_value if dim.dim_value >= 0 else None
    return None if not isinstance(dim.dim_param, str) or dim.dim_param.strip().lower() in _ANONYMOUS else dim.dim_param


def read_declared(proto: TypeProto) -> Declared:
    tensor = proto.tensor_type
    dims = tuple(map(_declared_dim, tensor.shape.dim)) if tensor.HasField("shape") else None
    dtype = DTYPES.get(tensor.elem_type, unknown_dtype)
    return Declared(None if dtype is unknown_dtype else dtype, dims)


def read_type(proto: TypeProto, size: Callable[[int, str | None], Dim] = lambda axis, text: fresh_dim()) -> Abstract:
    """The abstract value of an input. `size` gives the dim for an axis and its name, if it has one.

    By default, each size that is not a number is unknown.
    """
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


def declare(proto: TypeProto, value: Abstract, *, with_shape: bool = True) -> None:
    """Write what is known of `value` into a declaration. Whatever else that says stays."""
    if isinstance(value, AbstractTensor):
        _declare_tensor(proto, value.dtype, value.shape.dims if with_shape and value.rank is not None else None)
    elif not has_element_type(value):  # a nested type, for one, which only the declaration can express
        return
    elif isinstance(value, AbstractOptional):
        declare(proto.optional_type.elem_type, value.content, with_shape=with_shape)
    elif isinstance(value, AbstractSequence):
        _declare_tensor(proto.sequence_type.elem_type, value.dtype, value.shared if with_shape else None)
    elif isinstance(value, AbstractMap):
        entry = (proto if value.count is None else proto.sequence_type.elem_type).map_type
        entry.key_type = ELEMENT_TYPES[value.key]
        _declare_tensor(entry.value_type, value.value, None)


def _declare_tensor(proto: TypeProto, dtype: DType, dims: tuple[Dim | None, ...] | None) -> None:
    is_sparse = proto.HasField("sparse_tensor_type")
    tensor = proto.sparse_tensor_type if is_sparse else proto.tensor_type
    if dtype is not unknown_dtype:
        tensor.elem_type = ELEMENT_TYPES[dtype]
    if dims is None or not tensor.elem_type:  # a shape without an element type is not valid
        return
    shape = TensorShapeProto.FromString(b"".join(map(_dimension, dims)))
    if len(tensor.shape.dim) == len(dims):
        for dim, new, old in zip(dims, shape.dim, tensor.shape.dim, strict=True):
            if new.WhichOneof("value") is None and dim != UNNAMED:
                new.CopyFrom(old)
            elif old.denotation:
                new.denotation = old.denotation
    tensor.shape.CopyFrom(shape)


def has_element_type(value: Abstract) -> bool:
    """Whether enough is known of `value` to make a valid type."""
    if isinstance(value, AbstractOptional):
        return has_element_type(value.content)
    if isinstance(value, AbstractMap):
        return unknown_dtype not in (value.key, value.value)
    return isinstance(value, AbstractTensor | AbstractSequence) and value.dtype is not unknown_dtype


def dim_names(proto: TypeProto) -> Iterator[str]:
    """The names and expressions that a type has for sizes, at any depth."""
    kind = proto.WhichOneof("value")
    if kind in ("tensor_type", "sparse_tensor_type"):
        yield from (dim for dim in map(_declared_dim, getattr(proto, kind).shape.dim) if isinstance(dim, str))
    elif kind in ("sequence_type", "optional_type"):
        yield from dim_names(getattr(proto, kind).elem_type)
    elif kind == "map_type":
        yield from dim_names(proto.map_type.value_type)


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
