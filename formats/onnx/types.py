"""Between ONNX type protos and abstract values."""

from __future__ import annotations

from collections.abc import Callable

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
    SymbolKind,
    fresh_dim,
    symbols_of,
    unknown_dtype,
)
from ...checks import LoadError
from ...graph import Declared
from .dim_names import is_anonymous
from .tensors import DTYPES, ELEMENT_TYPES


def _declared_dim(dim: TensorShapeProto.Dimension) -> int | str | None:
    if dim.HasField("dim_value"):
        return dim.dim_value if dim.dim_value >= 0 else None
    return None if not isinstance(dim.dim_param, str) or is_anonymous(dim.dim_param) else dim.dim_param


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
    return AbstractSequence(
        dtype or unknown_dtype, length, common=dims and tuple(d if isinstance(d, int) else None for d in dims)
    )


def write_type(value: Abstract, proto: TypeProto) -> None:
    if isinstance(value, AbstractTensor):
        _write_tensor(proto, ELEMENT_TYPES.get(value.dtype, 0), None if value.rank is None else value.shape.dims)
    elif isinstance(value, AbstractSequence):
        _write_tensor(proto.sequence_type.elem_type, ELEMENT_TYPES.get(value.dtype, 0), value.shared)
    elif isinstance(value, AbstractOptional):
        write_type(value.content, proto.optional_type.elem_type)
    elif isinstance(value, AbstractMap):
        entry = (proto if value.count is None else proto.sequence_type.elem_type).map_type
        entry.key_type = ELEMENT_TYPES[value.key]
        entry.value_type.tensor_type.elem_type = ELEMENT_TYPES[value.value]


def _write_tensor(proto: TypeProto, element_type: int, dims: tuple[Dim | None, ...] | None) -> None:
    proto.tensor_type.elem_type = element_type
    if dims is None:
        return
    shape = proto.tensor_type.shape
    shape.SetInParent()
    for dim in dims:
        if isinstance(dim, int) and dim < 1 << 63:
            shape.dim.add(dim_value=dim)
        elif dim is None or any(each.kind is SymbolKind.UNKNOWN for each in symbols_of(dim)):
            shape.dim.add()
        else:
            shape.dim.add(dim_param=str(dim))
