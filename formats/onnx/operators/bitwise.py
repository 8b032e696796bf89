"""Operators on bits."""

from __future__ import annotations

from ....checks import make_error
from ....primitives import Primitive
from ....primitives.math import bitwise as p
from ..table import OnnxNode, operator

_PRIMITIVES = {"BitwiseAnd": p.BitwiseAnd, "BitwiseOr": p.BitwiseOr, "BitwiseXor": p.BitwiseXor, "BitwiseNot": p.Invert}


@operator(*_PRIMITIVES)
def plain(node: OnnxNode) -> Primitive:
    return _PRIMITIVES[node.op_type]()


@operator("BitShift")
def bit_shift(node: OnnxNode) -> Primitive:
    if node["direction"] not in ("LEFT", "RIGHT"):
        raise make_error(
            "invalid-attribute", f"BitShift needs `direction` to be LEFT or RIGHT, not {node['direction']!r}"
        )
    return p.LeftShift() if node["direction"] == "LEFT" else p.RightShift()
