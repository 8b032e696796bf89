"""TopK and Unique."""

from __future__ import annotations

from ....abstract import AbstractTensor, Shape
from ....checks import CheckAndConvert
from ....primitives.array.sorting import TopK, Unique
from ..table import Lowering, OnnxNode, constant, lower, operator


class _TopK(TopK):
    """`k` is a vector of one element."""

    __slots__ = ()

    def infer_shape(self, check: CheckAndConvert, x: AbstractTensor, k: AbstractTensor | None) -> tuple[Shape, ...]:
        if k is not None:
            check.rank(k, 1)
        return super().infer_shape(check, x, k)


@operator("TopK")
def top_k(node: OnnxNode) -> Lowering:
    # Sorted results are also right where `sorted` is 0, which leaves their order open.
    primitive = _TopK(node["axis"], node.flag("largest", True))
    return lower(primitive, 0, 1 if node.version >= 10 else constant([node["k"]]))


@operator("Unique")
def unique(node: OnnxNode) -> Unique:
    return Unique(node.get("axis"), node.flag("sorted"))
