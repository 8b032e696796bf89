"""Sequences and optionals."""

from __future__ import annotations

from ....abstract import dtypes
from ....primitives import Primitive
from ....primitives.array import sequences as p
from ..table import OnnxNode, operator

_PLAIN: dict[str, type[Primitive]] = {
    "SequenceConstruct": p.SequenceOf,
    "SequenceLength": p.SequenceLength,
    "SequenceAt": p.SequenceAt,
    "SequenceInsert": p.SequenceInsert,
    "SequenceErase": p.SequenceErase,
}


@operator(*_PLAIN)
def plain(node: OnnxNode) -> Primitive:
    return _PLAIN[node.op_type]()


@operator("SequenceEmpty")
def empty(node: OnnxNode) -> Primitive:
    return p.SequenceOf(node.dtype("dtype") or dtypes.float32)


@operator("SplitToSequence")
def split(node: OnnxNode) -> Primitive:
    return p.SplitToSequence(node["axis"], node.flag("keepdims", True))


@operator("ConcatFromSequence")
def join(node: OnnxNode) -> Primitive:
    return p.JoinSequence(node["axis"], node.flag("new_axis"))


@operator("OptionalHasElement")
def is_present(node: OnnxNode) -> Primitive:
    return p.IsPresent() if node.version >= 18 else p.IsOptionalPresent()


@operator("OptionalGetElement")
def unwrap(node: OnnxNode) -> Primitive:
    return p.Unwrap() if node.version >= 18 else p.UnwrapOptional()


@operator("Optional")
def optional(node: OnnxNode) -> Primitive:
    return p.MakeOptional(node.get("type"))
