"""TopK and Unique."""

from __future__ import annotations

from ....primitives.sorting import TopK, Unique
from ..table import Lowering, OnnxNode, constant, lower, operator


@operator("TopK")
def top_k(node: OnnxNode) -> Lowering:
    # Sorted results are also right where `sorted` is 0, which leaves their order open.
    primitive = TopK(node["axis"], node.flag("largest", True))
    return lower(primitive, 0, 1 if node.version >= 10 else constant([node["k"]]))


@operator("Unique")
def unique(node: OnnxNode) -> Unique:
    return Unique(node.get("axis"), node.flag("sorted"))
