"""Arithmetic, comparisons, logic and casts."""

from __future__ import annotations

from collections.abc import Sequence

from ....abstract import Abstract, AbstractTensor
from ....checks import At, CheckAndConvert, make_error
from ....primitives import Primitive
from ....primitives.math import casting, logic
from ....primitives.math import elementwise as p
from ..table import Lowering, OnnxNode, operator

_SAME_NAME = """Abs Neg Sign Floor Ceil Round Reciprocal Sqrt Exp Expm1 Log Log1p Tanh
    Add Sub Mul Div Pow"""
_PRIMITIVES: dict[str, type[Primitive]] = {name: getattr(p, name) for name in _SAME_NAME.split()} | {
    "And": logic.LogicalAnd,
    "Equal": logic.Equal,
    "Greater": logic.Greater,
    "GreaterOrEqual": logic.GreaterEqual,
    "IsNaN": logic.IsNan,
    "Less": logic.Less,
    "LessOrEqual": logic.LessEqual,
    "Not": logic.LogicalNot,
    "Or": logic.LogicalOr,
    "Where": logic.Where,
    "Xor": logic.LogicalXor,
}
_VARIADIC: dict[str, type[Primitive]] = {"Max": p.Greatest, "Mean": p.Mean, "Min": p.Least, "Sum": p.Sum}


@operator(*_PRIMITIVES)
def plain(node: OnnxNode) -> Primitive:
    return _PRIMITIVES[node.op_type]()


@operator(*_VARIADIC)
def variadic(node: OnnxNode) -> Lowering:
    return Lowering(_VARIADIC[node.op_type](), constraints=_one_shape if node.version < 8 else None)


def _one_shape(check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
    with check.on_the_side():
        check.same_shape([x for x in inputs if isinstance(x, AbstractTensor)])


@operator("Mod")
def mod(node: OnnxNode) -> Primitive | Lowering:
    if node["fmod"] not in (0, 1):
        raise make_error("invalid-attribute", f"Mod needs `fmod` to be 0 or 1, but got {node['fmod']}")
    if node.flag("fmod"):
        return p.Mod()
    return Lowering(p.FloorMod(), constraints=_no_floats if node.version < 28 else None)


def _no_floats(check: CheckAndConvert, inputs: Sequence[Abstract | None]) -> None:
    if isinstance(x := inputs[0], AbstractTensor) and x.dtype.is_float:
        message = f"Mod needs `fmod` to be 1 for {x.dtype} before opset 28"
        advice = "for a remainder with the sign of the divisor, compute `a - floor(a / b) * b`"
        check.report("unsupported-dtype", message, [At(x, None, "dtype")], advice)


@operator("IsInf")
def is_inf(node: OnnxNode) -> Primitive:
    return logic.IsInf(negative=node.flag("detect_negative"), positive=node.flag("detect_positive"))


@operator("Clip")
def clip(node: OnnxNode) -> Primitive:
    return p.Clip(finite=True) if node.version >= 11 else p.ClipBetween(node["min"], node["max"])


@operator("Cast")
def cast(node: OnnxNode) -> Primitive:
    dtype = node.dtype("to")
    assert dtype is not None  # the schema requires it
    return casting.Convert(dtype, node.flag("saturate", True), node.get("round_mode", "up"))


@operator("CastLike")
def cast_like(node: OnnxNode) -> Primitive:
    return casting.ConvertLike(node.flag("saturate", True), node.get("round_mode", "up"))
