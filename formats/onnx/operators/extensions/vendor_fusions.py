"""The float operators that ONNX Runtime's optimisers fuse."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeAlias

from .....abstract import dtypes
from .....checks import make_error
from .....primitives import Primitive
from .....primitives.fused import blocked_layout, layers
from .....primitives.fused.combinators import Activated, BiasThen, ChannelsLast, MatMulThen, ScaledMatMul
from .....primitives.fused.normalization import EmbedAndNormalize, ResidualGroupNorm, ResidualLayerNorm
from .....primitives.math.elementwise import Clip, Tanh, Unary
from .....primitives.math.linalg import Gemm, MatMul
from .....primitives.nn import activation
from .....primitives.nn.convolution import Conv
from .....primitives.nn.pooling import GlobalPool, Pool
from ...table import Lowering, OnnxNode, lower
from ..convolution import conv_attributes
from ..pooling import pool_attributes
from .contrib import BYTES, NARROW_FLOATS, contrib, require_at_least, require_attribute

_BLOCKED = "com.microsoft.nchwc"  # what the highest level of optimisation makes of convolutional networks


@contrib("Gelu", "X", T=dtypes.FLOATS)
def gelu(node: OnnxNode) -> Primitive:
    return activation.Gelu()


@contrib("QuickGelu", "X", T=dtypes.FLOATS)
def quick_gelu(node: OnnxNode) -> Primitive:
    return activation.Swish(node.get("alpha", 1.702))


@contrib("BiasGelu", "A B", T=dtypes.FLOATS)
def bias_gelu(node: OnnxNode) -> Primitive:
    return BiasThen(activation.Gelu())


@contrib("FastGelu", "X bias?", T=dtypes.FLOATS)
def fast_gelu(node: OnnxNode) -> Primitive:
    return BiasThen(activation.Gelu("tanh"))


@contrib("SkipLayerNormalization", "input skip gamma beta? bias?", outputs=4)
def skip_layer_normalization(node: OnnxNode) -> Primitive:
    require_at_least(node, "epsilon", 0.0)
    return ResidualLayerNorm()


@contrib("SkipSimplifiedLayerNormalization", "input skip gamma bias?", outputs=4)
def skip_simplified_layer_normalization(node: OnnxNode) -> Lowering:
    require_at_least(node, "epsilon", 0.0)
    return lower(ResidualLayerNorm(), 0, 1, 2, None, 3)


@contrib(
    "EmbedLayerNormalization",
    """input_ids:int32 segment_ids?:int32 word_embedding position_embedding segment_embedding? gamma beta mask?:int32
    position_ids?:int32""",
    outputs=3,
)
def embed_layer_normalization(node: OnnxNode) -> Primitive:
    require_at_least(node, "epsilon", 0.0)
    if node.get("mask_index_type", 1) > 0 and len(node.outputs) < 2:
        raise make_error("arity", f"{node.op_type} needs output 1 for the mask index, unless `mask_index_type` is 0")
    return EmbedAndNormalize()


@contrib("GroupNorm", "X gamma:M beta:M", M=NARROW_FLOATS)
@contrib("SkipGroupNorm", "X gamma:M beta:M skip bias?", outputs=2, M=NARROW_FLOATS)
def group_norm(node: OnnxNode) -> Primitive:
    return ResidualGroupNorm(node["groups"], node.flag("channels_last", True))


@contrib("GemmFastGelu", "X W bias?")
def gemm_fast_gelu(node: OnnxNode) -> Primitive:
    return MatMulThen(BiasThen(activation.Gelu("tanh")))


@contrib("BiasSplitGelu", "X bias")
def bias_split_gelu(node: OnnxNode) -> Primitive:
    return layers.GateHalves()


@contrib("SwiGLU", "gate up?")
def swiglu(node: OnnxNode) -> Primitive:
    # A bare Unary has the rule of this clamped activation, and no kernel that could get its values wrong.
    return activation.Gated(Unary()) if node.has_input(1) else layers.GateHalves()


@contrib("BiasAdd", "X bias skip")
def bias_add(node: OnnxNode) -> Primitive:
    return layers.AddBiasAndResidual()


@contrib("BiasSoftmax", "data bias", T=dtypes.FLOATS)
def bias_softmax(node: OnnxNode) -> Primitive:
    return layers.BiasedSoftmax(node.get("axis", 1))


@contrib("BiasDropout", "data bias residual? ratio?:R training_mode?:bool", outputs=2, T=dtypes.FLOATS, R=dtypes.FLOATS)
def bias_dropout(node: OnnxNode) -> Primitive:
    return layers.BiasedDropout()


@contrib("FusedMatMul TransposeMatMul", "A B", T=dtypes.FLOATS)
def fused_matmul(node: OnnxNode) -> Primitive:
    product = MatMul(node.is_nonzero("transA"), node.is_nonzero("transB"))
    return ScaledMatMul(
        product, node.get("alpha", 1.0), (node.is_nonzero("transBatchA"), node.is_nonzero("transBatchB"))
    )


# The activations that can follow a convolution or a product, each with the number of its parameters.
_Activations: TypeAlias = Mapping[str, tuple[Callable[..., Primitive], int]]
_AFTER_EITHER: _Activations = {
    "Relu": (activation.Relu, 0),
    "Tanh": (Tanh, 0),
    "Sigmoid": (activation.Sigmoid, 0),
    "LeakyRelu": (activation.LeakyRelu, 1),
    "HardSigmoid": (activation.HardSigmoid, 2),
}
_AFTER_CONV: _Activations = {**_AFTER_EITHER, "HardSwish": (activation.HardSwish, 0), "Clip": (Clip, 2)}
_AFTER_GEMM: _Activations = {
    **_AFTER_EITHER,
    "Softplus": (activation.Softplus, 0),
    "Softsign": (activation.Softsign, 0),
    "ThresholdedRelu": (activation.ThresholdedRelu, 1),
    "Elu": (activation.Elu, 1),
    "Celu": (activation.Celu, 1),
    "Selu": (activation.Selu, 2),
    # A bare Unary keeps the shape, and has no kernel.
    "ScaledTanh": (lambda alpha, beta: Unary(), 2),
    "ParametricSoftplus": (lambda alpha, beta: Unary(), 2),
}


def _activation(node: OnnxNode, known: _Activations) -> tuple[Callable[..., Primitive], int]:
    name = node["activation"]
    require_attribute(node, name in known, f"`activation` to be one of {', '.join(sorted(known))}, but got {name!r}")
    return known[name]


def _activated(node: OnnxNode, inner: Primitive, parameters: tuple[float, ...]) -> Activated:
    """A convolution, with the activation that the node names, if any."""
    if "activation" not in node.attributes:
        return Activated(inner)
    make, count = _activation(node, _AFTER_CONV)
    needs = f"{count} `activation_params` for {node['activation']}, but got {len(parameters)}"
    require_attribute(node, count in (0, len(parameters)), needs)
    return Activated(inner, make(), parameters) if make is Clip else Activated(inner, make(*parameters[:count]))


@contrib("FusedGemm", "A B C?", T=dtypes.REALS)
def fused_gemm(node: OnnxNode) -> Lowering:
    gemm = Gemm(node.is_nonzero("transA"), node.is_nonzero("transB"), node.get("alpha", 1.0), node.get("beta", 1.0))
    make, count = _activation(node, _AFTER_GEMM)
    names = "activation_alpha", "activation_gamma" if make is activation.Selu else "activation_beta"
    return lower(Activated(gemm, make(*(node[name] for name in names[:count]))), None, 0, 1, 2)


@contrib("Conv", "X W B? Sum?", domain=_BLOCKED)
@contrib("FusedConv NhwcFusedConv", "X W B? Z?", T=dtypes.FLOATS)
def fused_conv(node: OnnxNode) -> Lowering:
    conv = Conv(**conv_attributes(node))
    inner: Primitive = conv
    if node.op_type == "Conv":
        inner = blocked_layout.BlockedConv(conv)
    elif node.op_type == "NhwcFusedConv":
        inner = ChannelsLast(conv)
    return lower(_activated(node, inner, node.get("activation_params", ())), 3, 0, 1, 2)


@contrib("NhwcConv", "X W B?", T=dtypes.FLOATS)
def nhwc_conv(node: OnnxNode) -> Primitive:
    return ChannelsLast(Conv(**conv_attributes(node)), count=2)


@contrib("NhwcMaxPool", "x", T=BYTES)
def nhwc_max_pool(node: OnnxNode) -> Primitive:
    return ChannelsLast(Pool(**pool_attributes(node), reduction="max"))


@contrib("ReorderInput", "X", domain=_BLOCKED)
def reorder_input(node: OnnxNode) -> Primitive:
    return blocked_layout.BlockChannels(node.flag("channels_last"))


@contrib("ReorderOutput", "X", domain=_BLOCKED)
def reorder_output(node: OnnxNode) -> Primitive:
    return blocked_layout.UnblockChannels(node["channels"], node.flag("channels_last"))


@contrib("Upsample", "X", domain=_BLOCKED)
def blocked_upsample(node: OnnxNode) -> Primitive:
    return blocked_layout.UpsampleBlocked(node.get("scales", ()))


@contrib("MaxPool AveragePool GlobalMaxPool GlobalAveragePool", "X", domain=_BLOCKED)
def blocked_pool(node: OnnxNode) -> Primitive:
    reduction = "max" if "Max" in node.op_type else "mean"
    if node.op_type.startswith("Global"):
        return GlobalPool(reduction)
    return Pool(**pool_attributes(node), reduction=reduction, count_padding=node.flag("count_include_pad"))
