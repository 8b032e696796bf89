"""Concat and Split."""

from __future__ import annotations

from ....checks import make_error
from ....primitives.array.joining import Concat, Split
from ..table import Lowering, OnnxNode, constant, lower, operator


@operator("Concat")
def concat(node: OnnxNode) -> Concat:
    return Concat(node["axis"])


@operator("Split")
def split(node: OnnxNode) -> Lowering:
    count, stated = len(node.outputs), node.get("num_outputs")
    if node.version >= 18 and (stated is None) != node.has_input(1):
        raise make_error("attribute-type", "Split needs either the `split` input or `num_outputs`, and not both")
    if stated not in (None, count):
        raise make_error("arity", f"Split has `num_outputs` {stated}, but {count} outputs")
    primitive = Split(node["axis"], count, remainder="refuse" if stated is None else "last")
    return lower(primitive, 0, 1 if node.version >= 13 else constant(node.get("split")))
