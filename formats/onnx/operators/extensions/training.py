"""The optimizers of ai.onnx.preview.training."""

from __future__ import annotations

from .....checks import make_error
from .....primitives import Primitive
from .....primitives.nn.optimizers import Adagrad, Adam, Momentum
from ...table import OnnxNode, operator

_TRAINING = "ai.onnx.preview.training"


@operator("Momentum", domain=_TRAINING)
def momentum(node: OnnxNode) -> Primitive:
    if (mode := node["mode"]) not in ("standard", "nesterov"):
        raise make_error("invalid-attribute", f"Momentum needs `mode` to be standard or nesterov, but got {mode!r}")
    decay = node["norm_coefficient"]
    return Momentum(weight_decay=decay, alpha=node["alpha"], beta=node["beta"], nesterov=mode == "nesterov")


@operator("Adagrad", domain=_TRAINING)
def adagrad(node: OnnxNode) -> Primitive:
    return Adagrad(weight_decay=node["norm_coefficient"], rate_decay=node["decay_factor"], epsilon=node["epsilon"])


@operator("Adam", domain=_TRAINING)
def adam(node: OnnxNode) -> Primitive:
    return Adam(
        weight_decay=node["norm_coefficient"],
        alpha=node["alpha"],
        beta=node["beta"],
        epsilon=node["epsilon"],
        shrinkage=node["norm_coefficient_post"],
    )
