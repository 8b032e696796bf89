"""Arithmetic, comparisons, logic and casts."""

from __future__ import annotations

from ....checks import refusal
from ....primitives import Primitive
from ....primitives import elementwise as p
from ..table import OnnxNode, operator

_SAME_NAME = """Abs Neg Sign Floor Ceil Round Reciprocal Sqrt Exp Expm1 Log Log1p Sin Cos Tan Asin Atan Sinh Cosh Tanh
    Asinh Acosh Atanh Add Sub Mul Div Pow Sum Mean BitwiseAnd BitwiseOr BitwiseXor Equal Less Greater Where"""
_PRIMITIVES: dict[str, type[Primitive]] = {name: getattr(p, name) for name in _SAME_NAME.split()} | {
    "Acos": p.ACos,
    "And": p.LogicalAnd,
    "BitwiseNot": p.Invert,
    "GreaterOrEqual": p.GreaterEqual,
    "IsNaN": p.IsNan,
    "LessOrEqual": p.LessEqual,
    "Max": p.Greatest,
    "Min": p.Least,
    "Not": p.LogicalNot,
    "Or": p.LogicalOr,
    "Xor": p.LogicalXor,
}


@operator(*_PRIMITIVES)
def plain(node: OnnxNode) -> Primitive:
    return _PRIMITIVES[node.op_type]()


@operator("Mod")
def mod(node: OnnxNode) -> Primitive:
    return p.Mod() if node.flag("fmod") else p.FloorMod()


@operator("BitShift")
def bit_shift(node: OnnxNode) -> Primitive:
    if node["direction"] not in ("LEFT", "RIGHT"):
        raise refusal("invalid-attribute", f"BitShift needs `direction` to be LEFT or RIGHT, not {node['direction']!r}")
    return p.LeftShift() if node["direction"] == "LEFT" else p.RightShift()


@operator("IsInf")
def is_inf(node: OnnxNode) -> Primitive:
    return p.IsInf(negative=node.flag("detect_negative"), positive=node.flag("detect_positive"))


@operator("Clip")
def clip(node: OnnxNode) -> Primitive:
    return p.Clip() if node.version >= 11 else p.ClipBetween(node["min"], node["max"])


@operator("Cast")
def cast(node: OnnxNode) -> Primitive:
    if (dtype := node.dtype("to")) is None:
        raise refusal("invalid-attribute", "Cast needs `to` to be an element type, but got 0")
    return p.Convert(dtype, node.flag("saturate", True), node.get("round_mode", "up"))


@operator("CastLike")
def cast_like(node: OnnxNode) -> Primitive:
    return p.ConvertLike(node.flag("saturate", True), node.get("round_mode", "up"))
