"""Attention, RotaryEmbedding and TensorScatter."""

from __future__ import annotations

from ....checks import make_error
from ....primitives.nn.attention import SCORE_STAGES, Attention, RotaryEmbedding, TensorScatter
from ..table import OnnxNode, operator


@operator("Attention")
def attention(node: OnnxNode) -> Attention:
    stage = node["qk_matmul_output_mode"]
    if stage not in range(len(SCORE_STAGES)):
        raise make_error("invalid-attribute", f"Attention needs `qk_matmul_output_mode` in [0, 3], but got {stage}")
    left, right = node.get("left_window_size", -1), node.get("right_window_size", -1)
    return Attention(
        q_num_heads=node.get("q_num_heads") or None,
        kv_num_heads=node.get("kv_num_heads") or None,
        scale=node.get("scale"),
        causal=node.flag("is_causal"),
        left_window=None if left == -1 else left,
        right_window=None if right == -1 else right,
        softcap=node["softcap"],
        short_mask=node.version >= 24,
        softmax_dtype=node.dtype("softmax_precision", takes_zero=True),
        scores=SCORE_STAGES[stage] if len(node.outputs) > 3 else None,
    )


@operator("RotaryEmbedding")
def rotary_embedding(node: OnnxNode) -> RotaryEmbedding:
    heads, rotary_dim = node.get("num_heads") or None, node.get("rotary_embedding_dim") or None
    return RotaryEmbedding(heads, rotary_dim, node.flag("interleaved"))


@operator("TensorScatter")
def tensor_scatter(node: OnnxNode) -> TensorScatter:
    if (mode := node["mode"]) not in ("linear", "circular"):
        raise make_error(
            "invalid-attribute", f"TensorScatter needs `mode` to be 'linear' or 'circular', but got {mode!r}"
        )
    return TensorScatter(node["axis"], circular=mode == "circular")
