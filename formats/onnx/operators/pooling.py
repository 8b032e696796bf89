"""The pooling operators."""

from __future__ import annotations

from typing import Any

from ....checks import make_error
from ....primitives.nn.pooling import GlobalPool, MaxPoolWithIndices, MaxUnpool, Pool
from ..table import OnnxNode, operator
from .convolution import window_attributes

_GLOBAL_REDUCTIONS = {"GlobalMaxPool": "max", "GlobalAveragePool": "mean", "GlobalLpPool": "norm"}


def pool_attributes(node: OnnxNode) -> dict[str, Any]:
    """The keyword arguments of a `Pooling` primitive."""
    attributes, kernel = window_attributes(node), node["kernel_shape"]
    if any(pad >= size >= 1 for pad, size in zip(attributes["pads"], kernel * 2, strict=False)):
        message = f"{node.op_type} needs `pads` smaller than its kernel {list(kernel)}, but got {list(node['pads'])}"
        raise make_error("invalid-attribute", message)
    return {**attributes, "kernel_shape": kernel, "ceil_mode": node.flag("ceil_mode")}


@operator("MaxPool")
def max_pool(node: OnnxNode) -> Pool | MaxPoolWithIndices:
    column_major = node.flag("storage_order")
    if len(node.outputs) > 1:
        return MaxPoolWithIndices(**pool_attributes(node), column_major=column_major)
    return Pool(**pool_attributes(node), reduction="max")


@operator("AveragePool")
def average_pool(node: OnnxNode) -> Pool:
    return Pool(**pool_attributes(node), reduction="mean", count_padding=node.flag("count_include_pad"))


@operator("LpPool")
def lp_pool(node: OnnxNode) -> Pool:
    return Pool(**pool_attributes(node), reduction="norm", p=node["p"])


@operator(*_GLOBAL_REDUCTIONS)
def global_pool(node: OnnxNode) -> GlobalPool:
    return GlobalPool(_GLOBAL_REDUCTIONS[node.op_type], node.attributes.get("p", 2))


@operator("MaxUnpool")
def max_unpool(node: OnnxNode) -> MaxUnpool:
    return MaxUnpool(**pool_attributes(node))
