"""Writes inferred types into a model."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from onnx import GraphProto, TypeProto, ValueInfoProto

from ...abstract import UNKNOWN, Abstract, AbstractTensor, unknown_dtype
from ...graph.inference import Analysis
from ...graph.inference.scope import Scope
from ..io.wire import encode_field
from .reader import ModelReader
from .types import encode_type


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
    for info in proto.input if scope.caller is None else ():
        # Types that were inferred at the caller's sizes are true only of a model that declares those sizes.
        given = values.get(info.name)
        if given is not None and info.name not in graph.weights and given != graph.inputs.get(info.name):
            _replace(info, given)
    for info in (*proto.output, *proto.value_info):
        if (value := values.get(info.name)) is not None:
            _replace(info, present(value))
            pending.pop(info.name, None)

    _append_entries(proto, pending, present)


def _append_entries(
    proto: GraphProto, values: dict[str, Abstract | None], present: Callable[[Abstract], Abstract]
) -> None:
    """Add an entry of `value_info` for each value that has a type.

    Filling in messages one by one would take longer than inference does, so the entries are written as bytes and
    parsed in one go. Protobuf takes a message's fields in any order. With the name last, an entry is a head and
    then the name, and values of one type whose names are equally long have the same head.
    """

    @cache
    def type_field(value: Abstract) -> bytes:
        return encode_field(ValueInfoProto.TYPE_FIELD_NUMBER, encode_type(present(value)))

    heads: dict[tuple[int, int], bytes] = {}
    parts: list[bytes] = []
    for name, value in values.items():
        if value is None or (isinstance(value, AbstractTensor) and value.dtype is unknown_dtype):
            continue
        text = name.encode()
        key = id(value), len(text)  # equal values are one object
        if key not in heads:
            heads[key] = _entry_head(
                type_field(value.bare() if isinstance(value, AbstractTensor) else value), len(text)
            )
        parts += heads[key], text
    proto.MergeFromString(b"".join(parts))


def _entry_head(type_field: bytes, name_length: int) -> bytes:
    """An entry of `value_info`, up to the text of its name."""
    placeholder = bytes(name_length)
    fields = type_field + encode_field(ValueInfoProto.NAME_FIELD_NUMBER, placeholder)
    return encode_field(GraphProto.VALUE_INFO_FIELD_NUMBER, fields).removesuffix(placeholder)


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
