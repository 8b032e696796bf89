"""Arithmetic, comparisons, logic and casts."""

from __future__ import annotations

from ....checks import make_error
from ....primitives import Primitive
from ....primitives.math import casting, logic
from ....primitives.math import elementwise as p
from ..table import OnnxNode, operator

_SAME_NAME = """Abs Neg Sign Floor Ceil Round Reciprocal Sqrt Exp Expm1 Log Log1p Tanh
    Add Sub Mul Div Pow Sum Mean"""
_PRIMITIVES: dict[str, type[Primitive]] = {name: getattr(p, name) for name in _SAME_NAME.split()} | {
    "And": logic.LogicalAnd,
    "Equal": logic.Equal,
    "Greater": logic.Greater,
    "GreaterOrEqual": logic.GreaterEqual,
    "IsNaN": logic.IsNan,
    "Less": logic.Less,
    "LessOrEqual": logic.LessEqual,
    "Max": p.Greatest,
    "Min": p.Least,
    "Not": logic.LogicalNot,
    "Or": logic.LogicalOr,
    "Where": logic.Where,
    "Xor": logic.LogicalXor,
}


@operator(*_PRIMITIVES)
def plain(node: OnnxNode) -> Primitive:
    return _PRIMITIVES[node.op_type]()


@operator("Mod")
def mod(node: OnnxNode) -> Primitive:
    if node["fmod"] not in (0, 1):
        raise make_error("invalid-attribute", f"Mod needs `fmod` to be 0 or 1, but got {node['fmod']}")
    return p.Mod() if node.flag("fmod") else p.FloorMod()


@operator("IsInf")
def is_inf(node: OnnxNode) -> Primitive:
    return logic.IsInf(negative=node.flag("detect_negative"), positive=node.flag("detect_positive"))


@operator("Clip")
def clip(node: OnnxNode) -> Primitive:
    return p.Clip() if node.version >= 11 else p.ClipBetween(node["min"], node["max"])


@operator("Cast")
def cast(node: OnnxNode) -> Primitive:
    if (dtype := node.dtype("to")) is None:
        raise make_error("invalid-attribute", "Cast needs `to` to be an element type, but got 0")
    return casting.Convert(dtype, node.flag("saturate", True), node.get("round_mode", "up"))


@operator("CastLike")
def cast_like(node: OnnxNode) -> Primitive:
    return casting.ConvertLike(node.flag("saturate", True), node.get("round_mode", "up"))
