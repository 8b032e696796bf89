"""ONNX Runtime's attention operators, and those that prepare their inputs."""

from __future__ import annotations

from .....abstract import dtypes
from .....checks import make_error
from .....primitives import Primitive
from .....primitives.fused import position_encoding, ragged
from .....primitives.fused.attention import MultiHeadAttention, ProjectedAttention, QuantizedProjectedAttention
from .....primitives.fused.grouped_attention import BlockSparseAttention, GroupedQueryAttention
from .....primitives.nn.linear_attention import CausalConvWithState, LinearAttention
from ...table import Lowering, OnnxNode, lower
from .contrib import BYTES, NARROW_FLOATS, contrib, without_rule


def _projected(node: OnnxNode) -> ProjectedAttention:
    sizes = node.get("qkv_hidden_sizes", ())
    return ProjectedAttention(node["num_heads"], sizes, node.flag("past_present_share_buffer"))


@contrib(
    "Attention", "input weights bias? mask_index?:int32 past? attention_bias? past_sequence_length?:int32", outputs=2
)
def attention(node: OnnxNode) -> Primitive:
    return _projected(node)


@contrib(
    "DecoderMaskedSelfAttention",
    """input weights bias mask_index?:int32 past attention_bias? past_sequence_length:int32 beam_width?:int32
    cache_indirection?:int32""",
    outputs=2,
)
def decoder_masked_self_attention(node: OnnxNode) -> Lowering:
    return lower(_projected(node), 0, 1, 2, None, 4, None, 6, 8, 7)  # its masks may cover the whole buffer


@contrib(
    "QAttention",
    """input:A weight:W bias input_scale weight_scale mask_index?:int32 input_zero_point?:A weight_zero_point?:W
    past?""",
    outputs=2,
    A=BYTES,
    W=BYTES,
)
def quantized_attention(node: OnnxNode) -> Primitive:
    return QuantizedProjectedAttention(node["num_heads"])


@contrib(
    "MultiHeadAttention",
    """query key? value? bias? key_padding_mask?:int32 attention_bias? past_key? past_value?
    past_sequence_length?:int32 cache_indirection?:int32""",
    outputs=4,
)
def multi_head_attention(node: OnnxNode) -> Primitive:
    return MultiHeadAttention(node["num_heads"], shares_cache=node.has_input(8))


@contrib(
    "DecoderMaskedMultiHeadAttention",
    """query key? value? mask_index?:int32 attention_bias? past_key? past_value? past_sequence_length?:int32
    beam_width?:int32 cache_indirection?:int32 bias?""",
    outputs=4,
)
def decoder_masked_multi_head_attention(node: OnnxNode) -> Lowering:
    shares_cache = node.flag("past_present_share_buffer")
    if node.has_input(1) and node.has_input(5) and not shares_cache:
        raise make_error("invalid-attribute", f"{node.op_type} needs `past_present_share_buffer` to add to a past")
    primitive = MultiHeadAttention(node["num_heads"], shares_cache, one_step=True)
    return lower(primitive, 0, 1, 2, 10, 3, 4, 5, 6, 7, 9, 8)


@contrib(
    "GroupQueryAttention",
    """query key? value? past_key?:C past_value?:C seqlens_k:int32 total_sequence_length:int32 cos_cache? sin_cache?
    position_ids?:int64 attention_bias? head_sink? k_scale?:float32 v_scale?:float32 q_norm_weight? k_norm_weight?
    query_seqlens?:int32""",
    outputs=4,
    C=NARROW_FLOATS | BYTES | {dtypes.float8_e4m3fn},
)
def group_query_attention(node: OnnxNode) -> Primitive:
    return GroupedQueryAttention(
        node["num_heads"],
        node["kv_num_heads"],
        rotates=node.flag("do_rotary"),
        windowed_cache=node.flag("sliding_window_cache"),
        cache_packing=2 if node.get("kv_cache_bit_width", 0) == 4 else 1,
    )


@contrib(
    "SparseAttention",
    """query key? value? past_key past_value block_row_indices:int32 block_col_indices:int32 total_sequence_length:int32
    key_total_sequence_lengths:int32 cos_cache? sin_cache?""",
    outputs=3,
)
def sparse_attention(node: OnnxNode) -> Lowering:
    sparse = BlockSparseAttention(
        node["num_heads"],
        node["kv_num_heads"],
        node.flag("do_rotary"),
        windowed_cache=True,
        block_size=node["sparse_block_size"],
    )
    return lower(sparse, 0, 1, 2, 3, 4, 8, 7, 9, 10, 5, 6)


@contrib("LinearAttention", "query key value past_state?:S decay? beta?", outputs=2, S=NARROW_FLOATS)
def linear_attention(node: OnnxNode) -> Primitive | Lowering:
    rule, scale = node.get("update_rule", "gated_delta"), node.get("scale", 0.0) or None
    plain = LinearAttention(node["q_num_heads"], node["kv_num_heads"], update_rule=rule, scale=scale)
    return without_rule(node, "state_window") or plain


@contrib("CausalConvWithState", "input weight bias? past_state?", outputs=3)
def causal_conv_with_state(node: OnnxNode) -> Primitive | Lowering:
    extensions = "channels_last", "state_window", "state_length", "state_update_capacity", "input_channels"
    plain = CausalConvWithState(node.get("dilation", 1), node.get("activation", "none"))
    return without_rule(node, *extensions, ndim=1, state_channels_last=-1) or plain


@contrib("RemovePadding", "input sequence_token_count:int32", outputs=4)
def remove_padding(node: OnnxNode) -> Primitive:
    return ragged.RemovePadding()


@contrib("RestorePadding", "input token_offset:int32")
def restore_padding(node: OnnxNode) -> Primitive:
    return ragged.RestorePadding()


_LAYOUT = "token_offset:int32 cumulative_sequence_length:int32 attention_bias?"


@contrib("PackedAttention", f"input weights bias {_LAYOUT}")
def packed_attention(node: OnnxNode) -> Primitive:
    return ragged.RaggedProjectedAttention(_projected(node))


@contrib("PackedMultiHeadAttention", f"query key? value? bias? {_LAYOUT}")
def packed_multi_head_attention(node: OnnxNode) -> Primitive:
    return ragged.RaggedMultiHeadAttention(node["num_heads"])


@contrib("RotaryEmbedding MRotaryEmbedding", "input position_ids:int64 cos_cache sin_cache")
def rotary_embedding(node: OnnxNode) -> Primitive:
    heads, rotary_dim = node.get("num_heads", 0), node.get("rotary_embedding_dim", 0)
    sections = node["mrope_section"] if node.op_type == "MRotaryEmbedding" else None
    if sections is not None and (not isinstance(sections, tuple) or len(sections) != 3):
        raise make_error("invalid-attribute", f"{node.op_type} needs 3 values in `mrope_section`, but got {sections}")
    return position_encoding.RotateByPosition(heads, rotary_dim, node.flag("is_packed_batching"), sections)


@contrib("GemmaRotaryEmbedding", "emb:float32 q q_rot k k_rot", outputs=2, T={dtypes.float16})
def gemma_rotary_embedding(node: OnnxNode) -> Primitive:
    return position_encoding.RotateQueryAndKey()


@contrib("RelativePositionBias", "bias_table query_length:int64 key_length:int64", attributes="max_distance")
def relative_position_bias(node: OnnxNode) -> Primitive:
    return position_encoding.RelativePositionBias()


@contrib("GatedRelativePositionBias", "query_layer query_bias rel_pos weight bias eco_a token_offset?:int32")
def gated_relative_position_bias(node: OnnxNode) -> Primitive:
    return position_encoding.GatePositionBias(node["num_heads"])
