"""Einsum, Det and GroupedMatMul."""

from __future__ import annotations

from ....primitives.math.contraction import Det, Einsum, GroupedMatMul
from ..table import OnnxNode, operator


@operator("Einsum")
def einsum(node: OnnxNode) -> Einsum:
    return Einsum(node["equation"])


@operator("Det")
def det(node: OnnxNode) -> Det:
    return Det()


@operator("GroupedMatMul")
def grouped_matmul(node: OnnxNode) -> GroupedMatMul:
    return GroupedMatMul(node.is_nonzero("transB"))
