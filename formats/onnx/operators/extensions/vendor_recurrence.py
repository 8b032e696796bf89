"""ONNX Runtime's layers that carry a state from call to call, and their gates."""

from __future__ import annotations

from math import inf

from .....checks import make_error
from .....primitives import Primitive
from .....primitives.fused import gates
from .....primitives.fused.recurrence import GatedDeltaNet, RaggedCausalConv, SharedHeadsLinearAttention
from .....primitives.nn.linear_attention import CausalConvWithState, LinearAttention
from ...table import Lowering, OnnxNode
from .contrib import (
    NARROW_FLOATS,
    choice,
    contrib,
    has_output,
    require_at_least,
    require_attribute,
    require_input_exactly,
    without_rule,
)

_MOST_CAPTURED = 8


def _update_rule(node: OnnxNode) -> str:
    return choice(node, "update_rule", "gated_delta", "linear", "gated", "delta")


def _captured(node: OnnxNode, counts: int) -> int:
    """How many steps of each sequence the last output has room for. `counts` is the input that asks for them."""
    capacity = choice(node, "state_update_capacity", 0, *range(1, _MOST_CAPTURED + 1))
    require_input_exactly(node, counts, "capture_count", capacity > 0, f"a `state_update_capacity` of {capacity}")
    return capacity


@contrib(
    "LinearAttention", "query key value past_state?:S decay? beta?", outputs=2, required_outputs=2, S=NARROW_FLOATS
)
def linear_attention(node: OnnxNode) -> Primitive | Lowering:
    scale = node.get("scale", 0.0) or None
    heads, state_heads = node["q_num_heads"], node["kv_num_heads"]
    inner = LinearAttention(max(heads, state_heads), state_heads, update_rule=_update_rule(node), scale=scale)
    plain = SharedHeadsLinearAttention(inner, heads)
    return without_rule(node, "state_window") or plain


@contrib("CausalConvWithState", "input weight bias? past_state?", outputs=3, required_outputs=2)
def causal_conv_with_state(node: OnnxNode) -> Primitive | Lowering:
    if has_output(node, 2):
        require_attribute(node, node.flag("channels_last"), "`channels_last` to give output 2")
    layouts = "channels_last", "state_window", "state_length", "input_channels", "input_channel_offset"
    plain = CausalConvWithState(node.get("dilation", 1), node.get("activation", "none"))
    return without_rule(node, *layouts, "state_update_capacity", ndim=1, state_channels_last=-1) or plain


@contrib(
    "VarlenCausalConvWithState",
    """input weight cumulative_sequence_length:int32 bias? initial_state capture_count?:int32 kernel_delta?
    previous_mask?""",
    outputs=3,
    required_outputs=2,
)
def varlen_causal_conv_with_state(node: OnnxNode) -> Primitive:
    activation, dilation = choice(node, "activation", "none", "silu", "swish"), node.get("dilation", 1)
    group_size, offset = node.get("group_size", 1), node.get("delta_offset", 0)
    if node.has_input(6):
        is_plain = activation == "none" and dilation == 1 and not node.has_input(3)
        require_attribute(node, is_plain, "no activation, dilation or bias with `kernel_delta`")
    else:
        require_attribute(node, (group_size, offset) == (1, 0), "`kernel_delta` for `group_size` or `delta_offset`")
    return RaggedCausalConv(dilation, _captured(node, 5), group_size, offset)


@contrib(
    "GatedDeltaNet",
    """query key? value? cu_seqlens?:int32 decay?:G beta?:G initial_state?:float32 a_log?:float32 dt_bias?:float32
    capture_count?:int32 state_update_active?:int32""",
    outputs=3,
    G=NARROW_FLOATS,
)
def gated_delta_net(node: OnnxNode) -> Primitive:
    rule = _update_rule(node)
    require_input_exactly(node, 4, "decay", "gated" in rule, f"the rule {rule}")
    require_input_exactly(node, 5, "beta", "delta" in rule, f"the rule {rule}")
    activation = choice(node, "gate_activation", "none", "softplus", "qwen", "sigmoid", "kda")
    for index, name in ((7, "a_log"), (8, "dt_bias")):
        require_input_exactly(node, index, name, activation != "none", f"a `gate_activation` of {activation}")
    choice(node, "beta_activation", "none", "sigmoid")
    require_at_least(node, "chunk_size", 1)
    require_attribute(node, -inf < node.get("gate_lower_bound", -5.0) < 0, "a finite `gate_lower_bound` below 0")
    return GatedDeltaNet(_captured(node, 9))


@contrib("LinearAttentionGate", "a dt_bias:float32 decay_scale:float32 b?", outputs=2)
def linear_attention_gate(node: OnnxNode) -> Primitive:
    if has_output(node, 1) and not node.has_input(3):
        raise make_error("arity", f"{node.op_type} needs the input `b` to give output 1")
    return gates.DecayAndRate()


@contrib("GatedRMSNorm", "X scale gate")
def gated_rms_norm(node: OnnxNode) -> Primitive:
    choice(node, "activation", "silu", "swish", "sigmoid")
    return gates.GatedRMSNorm()


@contrib("GatedAdd", "X Y gate gate_weight?")
def gated_add(node: OnnxNode) -> Primitive:
    return gates.GatedAdd()
