"""Writes inferred types into a model."""

from __future__ import annotations

from collections.abc import Callable

from onnx import GraphProto, TypeProto, ValueInfoProto

from ...abstract import UNKNOWN, Abstract, AbstractTensor, unknown_dtype
from ...graph import Analysis
from ...graph.scope import Scope
from ..wire import encode_varint
from .reader import ModelReader
from .types import encode_type

# Wire tags of GraphProto.value_info, ValueInfoProto.name and ValueInfoProto.type.
_VALUE_INFO, _NAME, _TYPE = b"\x6a", b"\x0a", b"\x12"


_SHORT_VARINTS = [encode_varint(number) for number in range(1024)]


def write_annotations(reader: ModelReader, analysis: Analysis) -> None:
    """Write every inferred type into the model that `reader` has read, and change nothing else in it."""
    for scope in analysis.scopes():
        proto = reader.model.graph if scope is analysis.scope else reader.protos.get(scope.graph)
        if proto is not None:
            _annotate(proto, scope, analysis.present)


def _annotate(proto: GraphProto, scope: Scope, present: Callable[[Abstract], Abstract]) -> None:
    graph, values = scope.graph, scope.values
    pending = dict(values)  # those that need a new entry
    for name in (*graph.inputs, *graph.weights, *graph.captures):
        pending.pop(name, None)
    encoded: dict[int, bytes] = {}

    def type_field(value: Abstract | None) -> bytes:
        if value is None or value == UNKNOWN:
            return b""
        data = encode_type(present(value.bare() if isinstance(value, AbstractTensor) else value))
        return _TYPE + encode_varint(len(data)) + data

    for info in (*proto.output, *proto.value_info):
        if (value := values.get(info.name)) is not None:
            _replace(info, present(value))
            pending.pop(info.name, None)
    entries: list[bytes] = []
    varints = _SHORT_VARINTS
    for name, value in pending.items():
        field = encoded.get(id(value))
        if field is None:
            is_typed = not isinstance(value, AbstractTensor) or value.dtype is not unknown_dtype
            field = encoded[id(value)] = type_field(value) if is_typed else b""
        if field:
            text = name.encode()
            size = len(text)
            if size + len(field) < 1000:
                entries += (
                    _VALUE_INFO,
                    varints[size + len(field) + 2 + (size > 127)],
                    _NAME,
                    varints[size],
                    text,
                    field,
                )
            else:
                entry = _NAME + encode_varint(size) + text + field
                entries += (_VALUE_INFO, encode_varint(len(entry)), entry)
    proto.MergeFromString(b"".join(entries))


def _replace(info: ValueInfoProto, value: Abstract) -> None:
    """Overwrite a declaration, keeping the parts of it about which inference knows nothing."""
    if value == UNKNOWN:
        return
    old = TypeProto()
    old.CopyFrom(info.type)
    info.type.ParseFromString(encode_type(value))
    if old.denotation:
        info.type.denotation = old.denotation
    if not (isinstance(value, AbstractTensor) and old.HasField("tensor_type")):
        return
    new, declared = info.type.tensor_type, old.tensor_type
    new.elem_type = new.elem_type or declared.elem_type
    if value.rank is None and declared.HasField("shape"):
        new.shape.CopyFrom(declared.shape)
    elif value.rank == len(declared.shape.dim):
        for dim, old_dim in zip(new.shape.dim, declared.shape.dim, strict=True):
            if dim.WhichOneof("value") is None:
                dim.CopyFrom(old_dim)
            elif old_dim.denotation:
                dim.denotation = old_dim.denotation
