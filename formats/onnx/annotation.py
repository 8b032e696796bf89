"""Writes inferred types into a model."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import chain, compress

from onnx import GraphProto, TypeProto, ValueInfoProto

from ...abstract import UNKNOWN, Abstract, AbstractTensor, unknown_dtype
from ...graph import Analysis
from ...graph.scope import Scope
from ..wire import encode_field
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
    """Parses all the new entries from bytes in one go. Each ends in its name, so all before that can be shared."""

    @cache
    def encoded(value: Abstract) -> bytes:
        return encode_field(ValueInfoProto.TYPE_FIELD_NUMBER, encode_type(present(value)))

    ids = list(map(id, values.values()))
    types = {key: _type_field(value, encoded) for key, value in dict(zip(ids, values.values(), strict=True)).items()}
    names = list(map(str.encode, values))
    keys = list(zip(ids, map(len, names), strict=True))
    shared = {key: _entry_head(types[key[0]], key[1]) for key in set(keys)}
    heads = list(map(shared.__getitem__, keys))
    proto.MergeFromString(b"".join(chain.from_iterable(compress(zip(heads, names, strict=True), heads))))


def _type_field(value: Abstract | None, encode: Callable[[Abstract], bytes]) -> bytes:
    """Empty for a value that is not worth an entry."""
    if not isinstance(value, AbstractTensor):
        return b"" if value is None else encode(value)
    return b"" if value.dtype is unknown_dtype else encode(value.bare())


def _entry_head(type_field: bytes, name_length: int) -> bytes:
    """An entry of `value_info`, up to the text of its name."""
    if not type_field:
        return b""
    entry = type_field + encode_field(ValueInfoProto.NAME_FIELD_NUMBER, bytes(name_length))
    return encode_field(GraphProto.VALUE_INFO_FIELD_NUMBER, entry)[:-name_length]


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
