"""Activation functions."""

from __future__ import annotations

from ....primitives import Primitive
from ....primitives.nn import activation
from ..table import OnnxNode, operator

_PLAIN = ("Relu", "Sigmoid", "HardSwish", "Softplus", "Softsign", "Mish", "Erf", "PRelu")
_PARAMETRIC = ("LeakyRelu", "ThresholdedRelu", "Elu", "Celu", "Swish")


@operator(*_PLAIN)
def plain(node: OnnxNode) -> Primitive:
    primitive: Primitive = getattr(activation, node.op_type)()
    return primitive


@operator(*_PARAMETRIC)
def parametric(node: OnnxNode) -> Primitive:
    primitive: Primitive = getattr(activation, node.op_type)(node["alpha"])
    return primitive


@operator("Selu")
def selu(node: OnnxNode) -> Primitive:
    return activation.Selu(node["alpha"], node["gamma"])


@operator("HardSigmoid")
def hard_sigmoid(node: OnnxNode) -> Primitive:
    return activation.HardSigmoid(node["alpha"], node["beta"])


@operator("Shrink")
def shrink(node: OnnxNode) -> Primitive:
    return activation.Shrink(node["lambd"], node["bias"])


@operator("Gelu")
def gelu(node: OnnxNode) -> Primitive:
    return activation.Gelu(node["approximate"])


@operator("SwiGLU")
def swiglu(node: OnnxNode) -> Primitive:
    return activation.Gated(activation.Swish(node["alpha"]))


@operator("GeGLU")
def geglu(node: OnnxNode) -> Primitive:
    return activation.Gated(activation.Gelu(node["approximate"]))
