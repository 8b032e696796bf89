"""Operators that change or read a shape, and Slice."""

from __future__ import annotations

from ....checks import Diagnostic, make_error
from ....primitives import Primitive
from ....primitives.array import layout as p
from ....primitives.array.slicing import Slice
from ..table import Lowering, OnnxNode, constant, lower, operator

_PLAIN: dict[str, type[Primitive]] = {"Identity": p.Identity, "Expand": p.Expand, "Tile": p.Tile, "Size": p.SizeOf}


@operator(*_PLAIN)
def plain(node: OnnxNode) -> Primitive:
    return _PLAIN[node.op_type]()


@operator("Reshape")
def reshape(node: OnnxNode) -> Primitive:
    return p.Reshape(zero_copies=not node.flag("allowzero"))


@operator("Flatten")
def flatten(node: OnnxNode) -> Primitive:
    if node.version < 11 and node["axis"] < 0:
        message = f"Flatten needs an `axis` of at least 0 before opset 11, but got {node['axis']}"
        advice = "count the axis from the front, or export with opset 11 or a newer one"
        node.findings.append(Diagnostic("invalid-attribute", message, help=advice))
    return p.Flatten(node["axis"])


@operator("Squeeze", "Unsqueeze")
def squeeze(node: OnnxNode) -> Lowering:
    primitive = p.Squeeze() if node.op_type == "Squeeze" else p.Unsqueeze()
    return lower(primitive, 0, 1 if node.version >= 13 else constant(node.get("axes")))


@operator("Transpose")
def transpose(node: OnnxNode) -> Primitive:
    if min(perm := node.get("perm", ()), default=0) < 0:
        raise make_error(
            "invalid-attribute", f"Transpose needs `perm` to count axes from the front, but got {list(perm)}"
        )
    return p.Transpose(node.get("perm"))


@operator("Shape")
def shape(node: OnnxNode) -> Primitive:
    return p.ShapeOf(node.get("start", 0), node.get("end"))


@operator("Slice")
def take_slice(node: OnnxNode) -> Lowering:
    if node.version >= 10:
        return lower(Slice(clamps_start=True))
    return lower(Slice(), 0, constant(node["starts"]), constant(node["ends"]), constant(node.get("axes")))
