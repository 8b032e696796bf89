"""Writes inferred types into a model.

Runtimes act on what a model declares: they fold a Shape whose sizes are numbers, and give one buffer to tensors
whose sizes have the same names. So a type is written only if it is true of every run.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property

from onnx import GraphProto, ModelProto, TypeProto, ValueInfoProto

from ...abstract import (
    Abstract,
    AbstractTensor,
    Dim,
    Expr,
    Rewriter,
    Symbol,
    SymbolKind,
    dims_in,
    fresh_dim,
    map_dims,
    on_inputs_only,
)
from ...abstract.symbolic.dims import named_symbol
from ...graph import Branch, Call, Graph, Loop
from ...graph.inference.analysis import Analysis, analyse_in
from ...graph.inference.scope import Scope
from ...graph.inference.setting import Setting
from ..io.wire import encode_field, field_head
from .reader import ModelReader
from .targets.other_shapes import forget_departures
from .tensors import ExternalData, no_external_data
from .types import UNNAMED, declare, dim_names, encode_type, has_element_type


def annotate(model: ModelProto, external: ExternalData = no_external_data) -> Analysis:
    """Write the type of every value into `model`, from nothing but what its inputs declare. Nothing else changes."""
    reader = ModelReader(model, external)
    graph = reader.read()
    analysis = _analyse_every_run(graph)
    while forget_departures(analysis):
        analysis = _analyse_every_run(graph)
    _Writer(analysis, reader.protos).write()
    return analysis


def _analyse_every_run(graph: Graph) -> Analysis:
    # A caller may replace an input's default, or pass an empty tensor.
    return analyse_in(Setting(graph, read_values=False, may_assume=False))


def declare_input(info: ValueInfoProto, old: Abstract, new: Abstract) -> None:
    """Give an input that was read as `old` another type. A size that stays keeps its spelling."""
    if isinstance(old, AbstractTensor) and isinstance(new, AbstractTensor) and old.rank and old.rank == new.rank:
        dims = [fresh_dim() if before == after else after for before, after in zip(old.shape, new.shape, strict=True)]
        new = AbstractTensor(dims, new.dtype)
    declare(info.type, new)


class _Writer:
    def __init__(self, analysis: Analysis, protos: Mapping[Graph, GraphProto]) -> None:
        self._analysis, self._protos = analysis, protos
        scopes = [scope for scope in analysis.scopes() if scope.graph in protos]
        # What one of several inferences of a graph found need not be true of the others.
        counts = Counter(scope.graph for scope in scopes)
        self._scopes = {scope.graph: scope for scope in scopes if counts[scope.graph] == 1}
        self._dead = [scope for scope in analysis.log.dead if scope.graph in protos and scope.graph not in counts]

    def write(self) -> None:
        for graph, scope in self._scopes.items():
            self._write_graph(self._protos[graph], scope)
        for scope in self._dead:  # it has no shapes, but a runtime checks its types
            for info, value in _declarations(self._protos[scope.graph], scope):
                if value is not None:
                    declare(info.type, value, with_shape=False)

    def _write_graph(self, proto: GraphProto, scope: Scope) -> None:
        graph, steady = scope.graph, _steady_sizes(scope)

        def present_dim(dim: Expr) -> Dim:
            # A name stands for one size throughout a run, so a size that changes between iterations can have none.
            if steady is not None and any(each.kind is SymbolKind.DATA for each in dim.symbols - steady):
                return UNNAMED
            return self._named(dim)

        def present(value: Abstract) -> Abstract:
            return map_dims(value, present_dim)

        @cache
        def rewritten(declared: bytes, value: Abstract) -> bytes:
            changed = TypeProto.FromString(declared)
            declare(changed, present(value))
            data: bytes = changed.SerializeToString()
            return data

        pending = dict(scope.values)  # those that need a new entry
        for name in (*graph.inputs, *graph.weights, *graph.captures):
            pending.pop(name, None)
        for info, value in _declarations(proto, scope):
            pending.pop(info.name, None)
            if value is not None and (data := rewritten(info.type.SerializeToString(), value)):
                info.type.ParseFromString(data)
        _append_entries(proto, pending, present)

    def _named(self, dim: Expr) -> Dim:
        """`dim` in its simplest form, with names for the data's sizes that mean nothing else in the model."""
        simple = self._analysis.present_dim(dim)
        if isinstance(simple, int) or on_inputs_only(simple):
            return simple
        own = (each for each in simple.symbols if each.kind is SymbolKind.DATA)
        return Rewriter({each: self._unused(each.name) for each in own})(simple)

    def _unused(self, name: str) -> Dim:
        while name in self._kept_names:
            name += "_"
        return named_symbol(name, SymbolKind.DATA).dim

    @cached_property
    def _kept_names(self) -> set[str]:
        """The names of sizes in those parts of the declarations that inference has nothing to put in place of."""

        def without_name(dim: Expr) -> Dim:
            return dim if any(each.kind is SymbolKind.UNKNOWN for each in dim.symbols) else UNNAMED

        @cache
        def kept(declared: bytes, value: Abstract | None) -> list[str]:
            changed = TypeProto.FromString(declared)
            if value is not None:
                declare(changed, map_dims(value, without_name))
            return re.findall(r"\w+", " ".join(dim_names(changed)))

        return {
            name
            for graph, proto in self._protos.items()
            for info, value in _declarations(proto, self._scopes.get(graph))
            for name in kept(info.type.SerializeToString(), value)
        }


def _declarations(proto: GraphProto, scope: Scope | None) -> Iterator[tuple[ValueInfoProto, Abstract | None]]:
    """Each declaration of a graph, with the value to write into it, or None if it stays as it is."""
    values = {} if scope is None else scope.values
    if scope is None or scope.caller is None:
        fixed = len(proto.input)
    else:  # runtimes give a loop's counter and condition the rank that the body declares
        fixed = 2 if isinstance(scope.caller.node.operation.action, Loop) else 0
    for info in proto.input[:fixed]:
        yield info, None
    for info in (*proto.input[fixed:], *proto.output, *proto.value_info):
        value = values.get(info.name)
        yield info, value.bare() if isinstance(value, AbstractTensor) else value


def _steady_sizes(scope: Scope) -> frozenset[Symbol] | None:
    """For a graph that may run many times, the sizes that reach it from outside all the loops around it."""
    outermost = None
    while scope.caller is not None:
        if not isinstance(scope.caller.node.operation.action, Branch | Call):
            outermost = scope.caller
        scope = scope.caller.scope
    if outermost is None:
        return None
    values = filter(None, map(outermost.scope.values.get, outermost.node.reads))
    return frozenset(symbol for value in values for dim in dims_in(value) for symbol in dim.symbols)


def _append_entries(
    proto: GraphProto, values: dict[str, Abstract | None], present: Callable[[Abstract], Abstract]
) -> None:
    """Add an entry of `value_info` for each value that has a type.

    Filling in messages one by one would take longer than inference does, so the entries are written as bytes and
    parsed in one go. Protobuf takes a message's fields in any order. With the name last, an entry is a head and
    then the name, and values of one type whose names are equally long have the same head.
    """

    @cache
    def type_field(value: Abstract | None) -> bytes | None:
        if value is None or not has_element_type(value):
            return None
        if isinstance(value, AbstractTensor) and not value.is_bare:
            return type_field(value.bare())
        return encode_field(ValueInfoProto.TYPE_FIELD_NUMBER, encode_type(present(value)))

    heads: dict[tuple[int, int], bytes] = {}
    parts: list[bytes] = []
    for name, value in values.items():
        text = name.encode()
        key = id(value), len(text)  # equal values are one object
        if (head := heads.get(key)) is None:
            if (field := type_field(value)) is None:
                continue
            head = heads[key] = _entry_head(field, len(text))
        parts += head, text
    proto.MergeFromString(b"".join(parts))


def _entry_head(type_field: bytes, name_length: int) -> bytes:
    """An entry of `value_info`, up to the text of its name."""
    fields = type_field + field_head(ValueInfoProto.NAME_FIELD_NUMBER, name_length)
    return field_head(GraphProto.VALUE_INFO_FIELD_NUMBER, len(fields) + name_length) + fields
