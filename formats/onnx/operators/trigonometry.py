"""Circular and hyperbolic functions."""

from __future__ import annotations

from ....primitives import Primitive
from ....primitives.math import trigonometry as p
from ..table import OnnxNode, operator

_SAME_NAME = (p.Sin, p.Cos, p.Tan, p.Asin, p.Atan, p.Sinh, p.Cosh, p.Asinh, p.Acosh, p.Atanh)
_PRIMITIVES: dict[str, type[Primitive]] = {"Acos": p.ACos, **{each.__name__: each for each in _SAME_NAME}}


@operator(*_PRIMITIVES)
def plain(node: OnnxNode) -> Primitive:
    return _PRIMITIVES[node.op_type]()
