"""Operators that write elements."""

from __future__ import annotations

from ....primitives import Primitive
from ....primitives.array.scattering import OneHot, ScatterElements, ScatterND, Triangle
from ..table import OnnxNode, operator


@operator("ScatterElements", "Scatter")
def scatter_elements(node: OnnxNode) -> Primitive:
    return ScatterElements(node["axis"], reduction=node.get("reduction", "none"))


@operator("ScatterND")
def scatter_nd(node: OnnxNode) -> Primitive:
    return ScatterND(reduction=node.get("reduction", "none"))


@operator("OneHot")
def one_hot(node: OnnxNode) -> Primitive:
    return OneHot(node["axis"])


@operator("Trilu")
def trilu(node: OnnxNode) -> Primitive:
    return Triangle(node.flag("upper", True))
