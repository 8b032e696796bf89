"""LinearAttention and CausalConvWithState."""

from __future__ import annotations

from ....primitives.nn.linear_attention import CausalConvWithState, LinearAttention
from ..table import OnnxNode, operator


@operator("LinearAttention")
def linear_attention(node: OnnxNode) -> LinearAttention:
    return LinearAttention(
        q_num_heads=node["q_num_heads"],
        kv_num_heads=node["kv_num_heads"],
        v_num_heads=node.get("v_num_heads") or None,
        update_rule=node["update_rule"],
        scale=node["scale"] or None,
        every_state=len(node.outputs) > 2,
    )


@operator("CausalConvWithState")
def causal_conv(node: OnnxNode) -> CausalConvWithState:
    return CausalConvWithState(node.get("dilation", 1), node["activation"])
