"""Constants, and tensors made from sizes."""

from __future__ import annotations

from ....abstract import dtypes
from ....checks import make_error
from ....graph import Weight
from ....primitives import Primitive
from ....primitives.array.creation import EyeLike, Full, Range
from ..table import Lowering, OnnxNode, constant, lower, operator

_LITERALS = {"value_int": dtypes.int64, "value_float": dtypes.float32, "value_string": dtypes.string}


@operator("Constant")
def literal(node: OnnxNode) -> Weight | None:
    if len(node.attributes) != 1:
        raise make_error(
            "attribute-type", f"Constant needs exactly one value attribute, but got {len(node.attributes)}"
        )
    ((name, value),) = node.attributes.items()
    return value if isinstance(value, Weight) else constant(value, _LITERALS[name.removesuffix("s")])


@operator("ConstantOfShape")
def full(node: OnnxNode) -> Lowering:
    return lower(Full(flattens=True), 0, node.get("value") or constant(0, dtypes.float32))


@operator("Range")
def arange(node: OnnxNode) -> Primitive:
    return Range()


@operator("EyeLike")
def eye_like(node: OnnxNode) -> Primitive:
    return EyeLike(node.dtype("dtype"), node["k"])
