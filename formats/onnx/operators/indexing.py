"""Operators that pick elements."""

from __future__ import annotations

from collections.abc import Sequence

from ....abstract import Abstract, AbstractTensor
from ....checks import At, CheckAndConvert
from ....primitives import Primitive
from ....primitives.array.indexing import Compress, Gather, GatherElements, GatherND, NonZero
from ..table import Lowering, OnnxNode, operator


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
def compress(node: OnnxNode) -> Lowering:
    return Lowering(Compress(node.get("axis")), constraints=_no_scalar)


def _no_scalar(check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
    if not isinstance(x := inputs[0], AbstractTensor):
        return
    if x.rank is None:
        check.cannot_check("an input has an unknown rank")
    check.require(x.rank != 0, "rank-mismatch", "its input to have rank 1 or more", got=0, at=[At(x, None, "rank")])
