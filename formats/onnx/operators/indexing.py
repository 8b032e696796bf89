"""Operators that pick elements."""

from __future__ import annotations

from ....primitives import Primitive
from ....primitives.array.indexing import Compress, Gather, GatherElements, GatherND, NonZero
from ..table import OnnxNode, operator


@operator("Gather", "GatherElements")
def gather(node: OnnxNode) -> Primitive:
    return (Gather if node.op_type == "Gather" else GatherElements)(node["axis"])


@operator("GatherND")
def gather_nd(node: OnnxNode) -> Primitive:
    return GatherND(node.get("batch_dims", 0))


@operator("NonZero")
def nonzero(node: OnnxNode) -> Primitive:
    return NonZero()


@operator("Compress")
def compress(node: OnnxNode) -> Primitive:
    return Compress(node.get("axis"))
