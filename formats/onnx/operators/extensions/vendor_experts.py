"""ONNX Runtime's mixtures of experts."""

from __future__ import annotations

from .....abstract import dtypes
from .....checks import make_error
from .....primitives import Primitive
from .....primitives.fused.experts import MixtureOfExperts
from ...table import Lowering, OnnxNode, lower
from .contrib import NARROW_FLOATS, choice, contrib, is_one, require_at_least, require_attribute

_WIDTHS = (2, 3, 4, 8)


def _experts(node: OnnxNode, bits: tuple[int, int, int] | None, block_size: int = 0) -> Primitive:
    activation = choice(node, "activation_type", "relu", "relu2", "gelu", "silu", "identity", "swiglu", "geglu")
    is_gated = activation.endswith("glu")
    fusion = choice(node, "swiglu_fusion", 0, 1, 2) if is_gated else 0
    if is_gated:
        require_at_least(node, "swiglu_limit", 0.0)
    if activation == "geglu":
        require_attribute(node, fusion > 0, "a `swiglu_fusion` of 1 or 2 for geglu")
    if choice(node, "swiglu_limit_after_activation", 0, 1):
        require_attribute(node, activation == "swiglu", "swiglu to go with `swiglu_limit_after_activation`")
    if is_one(node, "use_sparse_mixer"):
        require_attribute(node, node.get("k", 1) == 2, "a `k` of 2 for `use_sparse_mixer`")
    return MixtureOfExperts(node.get("k", 1), is_gated, bits, block_size)


@contrib("MoE", "input router_probs fc1_weights fc1_bias? fc2_weights fc2_bias? fc3_weights? fc3_bias?")
def mixture_of_experts(node: OnnxNode) -> Lowering:
    return lower(_experts(node, (8, 8, 8)), 0, 1, 2, 3, None, None, 4, 5, None, None, 6, 7, None, None, None)


@contrib(
    "QMoE",
    """input router_probs fc1_weights:Q fc1_scales?:S fc1_bias? fc2_weights:Q fc2_scales?:S fc2_bias?
    fc3_weights?:Q fc3_scales?:S fc3_bias? fc1_zero_points?:Q fc2_zero_points?:Q fc3_zero_points?:Q router_weights?
    fc1_global_scale?:float32 fc2_global_scale?:float32 fc1_act_scale?:float32 fc2_act_scale?:float32
    fc1_act_block_scale?:S fc2_act_block_scale?:S""",
    Q={dtypes.uint8, dtypes.float8_e4m3fn},
    S=NARROW_FLOATS | {dtypes.float8_e8m0fnu, dtypes.float8_e4m3fn},
)
def quantized_mixture_of_experts(node: OnnxNode) -> Lowering:
    choice(node, "weights_prepacked", -1, 0, 1)
    experts = _integer_experts(node) if node.get("quant_type", "int") == "int" else _experts(node, None)
    return lower(experts, 0, 1, 2, 4, 3, 11, 5, 7, 6, 12, 8, 10, 9, 13, 14)


def _integer_experts(node: OnnxNode) -> Primitive:
    for layer, weights in enumerate((2, 5, 8), 1):
        if node.has_input(weights) and not node.has_input(weights + 1):
            raise make_error("arity", f"QMoE needs `fc{layer}_scales` for integer weights")
    block_size = node.get("block_size", 0)
    is_power = block_size >= 16 and block_size.bit_count() == 1
    require_attribute(
        node, not block_size or is_power, f"`block_size` to be a power of two from 16, but got {block_size}"
    )

    shared = choice(node, "expert_weight_bits", 4, *_WIDTHS)
    up, down, gate = (choice(node, f"fc{layer}_expert_weight_bits", shared, *_WIDTHS) for layer in (1, 2, 3))
    fusion = node.get("swiglu_fusion", 0)
    if fusion and node.get("activation_type") == "swiglu":
        require_attribute(node, up == gate, "as many bits for fc3 as for fc1, which holds it")
    if 3 in (up, down, gate):
        form = node.get("activation_type"), fusion, node.get("weights_prepacked")
        needs = "interleaved swiglu, a `weights_prepacked` of 0 and blocks of 32, 64 or 128 for weights of 3 bits"
        require_attribute(node, form == ("swiglu", 1, 0) and block_size in (32, 64, 128), needs)
    return _experts(node, (up, down, gate), block_size)
