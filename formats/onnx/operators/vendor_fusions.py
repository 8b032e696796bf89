"""The float operators that ONNX Runtime's optimisers fuse."""

from __future__ import annotations

from ....abstract import dtypes
from ....primitives import Primitive, activation
from ....primitives.fused_normalization import EmbedAndNormalize, ResidualGroupNorm, ResidualLayerNorm
from ....primitives.fusion import BiasThen
from ..contrib import NARROW_FLOATS, contrib
from ..table import Lowering, OnnxNode, lower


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


@contrib("SkipLayerNormalization", "input skip gamma beta? bias?", outputs=4, T=dtypes.FLOATS)
def skip_layer_normalization(node: OnnxNode) -> Primitive:
    return ResidualLayerNorm()


@contrib("SkipSimplifiedLayerNormalization", "input skip gamma bias?", outputs=4, T=dtypes.FLOATS)
def skip_simplified_layer_normalization(node: OnnxNode) -> Lowering:
    return lower(ResidualLayerNorm(), 0, 1, 2, None, 3)


@contrib(
    "EmbedLayerNormalization",
    """input_ids:int32 segment_ids?:int32 word_embedding position_embedding segment_embedding? gamma beta mask?:int32
    position_ids?:int32""",
    outputs=3,
)
def embed_layer_normalization(node: OnnxNode) -> Primitive:
    return EmbedAndNormalize()


@contrib("GroupNorm", "X gamma:M beta:M", M=NARROW_FLOATS)
@contrib("SkipGroupNorm", "X gamma:M beta:M skip bias?", outputs=2, M=NARROW_FLOATS)
def group_norm(node: OnnxNode) -> Primitive:
    return ResidualGroupNorm(node["groups"], node.flag("channels_last", True))
