"""MatMul and Gemm."""

from __future__ import annotations

from ....primitives.math.linalg import Gemm, MatMul
from ..table import OnnxNode, operator


@operator("MatMul")
def matmul(node: OnnxNode) -> MatMul:
    return MatMul()


@operator("Gemm")
def gemm(node: OnnxNode) -> Gemm:
    return Gemm(
        node.is_nonzero("transA"), node.is_nonzero("transB"), node["alpha"], node["beta"], batched=node.version >= 29
    )
