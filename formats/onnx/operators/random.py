"""Random tensors and Dropout."""

from __future__ import annotations

from ....abstract import dtypes
from ....primitives.math.random import Bernoulli, Dropout, Multinomial, Random
from ..table import Lowering, OnnxNode, constant, lower, operator


@operator("RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike")
def random(node: OnnxNode) -> Lowering:
    if "Normal" in node.op_type:
        primitive = Random("normal", (node["mean"], node["scale"]), node.dtype("dtype"), node.get("seed"))
    else:
        primitive = Random("uniform", (node["low"], node["high"]), node.dtype("dtype"), node.get("seed"))
    return lower(primitive, None, 0) if node.inputs else lower(primitive, constant(node["shape"]))


@operator("Bernoulli")
def bernoulli(node: OnnxNode) -> Bernoulli:
    return Bernoulli(node.dtype("dtype"), node.get("seed"))


@operator("Multinomial")
def multinomial(node: OnnxNode) -> Multinomial:
    return Multinomial(node["sample_size"], node.dtype("dtype") or dtypes.int32, node.get("seed"))


@operator("Dropout")
def dropout(node: OnnxNode) -> Dropout:
    # Before opset 12 the ratio is an attribute, and has no effect: there is no training mode.
    return Dropout(node.get("seed"), bool_mask=node.version >= 10)
