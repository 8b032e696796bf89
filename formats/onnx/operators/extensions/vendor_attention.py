"""ONNX Runtime's attention operators, and those that prepare their inputs."""

from __future__ import annotations

from .....abstract import DType, dtypes
from .....primitives import Primitive
from .....primitives.fused import position_encoding, ragged
from .....primitives.fused.attention import (
    MultiHeadAttention,
    ProjectedAttention,
    ProjectedAttentionStep,
    QuantizedProjectedAttention,
)
from .....primitives.fused.grouped_attention import BlockSparseAttention, GroupedQueryAttention, Scaling
from .....primitives.fused.paged_attention import PagedAttention
from ...table import Lowering, OnnxNode, lower
from .contrib import (
    BYTES,
    HALVES,
    NARROW_FLOATS,
    choice,
    contrib,
    has_output,
    is_one,
    require_attribute,
    require_input_exactly,
    require_outputs,
)


def _projected(node: OnnxNode) -> ProjectedAttention:
    sizes = node.get("qkv_hidden_sizes", ())
    return ProjectedAttention(node["num_heads"], sizes, node.flag("past_present_share_buffer"))


@contrib(
    "Attention", "input weights bias? mask_index?:int32 past? attention_bias? past_sequence_length?:int32", outputs=2
)
def attention(node: OnnxNode) -> Primitive:
    if node.has_input(4):
        require_outputs(node, [1], "to go with `past`")
    return _projected(node)


@contrib(
    "DecoderMaskedSelfAttention",
    """input weights bias mask_index?:int32 past attention_bias? past_sequence_length:int32 beam_width?:int32
    cache_indirection?:int32""",
    outputs=2,
    required_outputs=2,
)
def decoder_masked_self_attention(node: OnnxNode) -> Lowering:
    require_attribute(node, node.flag("past_present_share_buffer"), "`past_present_share_buffer` to be set")
    return lower(ProjectedAttentionStep(node["num_heads"], shares_cache=True), *range(7), 8, 7)


@contrib(
    "QAttention",
    """input:A weight:W bias input_scale weight_scale mask_index?:int32 input_zero_point?:A weight_zero_point?:W
    past?""",
    outputs=2,
    A=BYTES,
    W=BYTES,
)
def quantized_attention(node: OnnxNode) -> Primitive:
    if node.has_input(8):
        require_outputs(node, [1], "to go with `past`")
        needs = "`past_present_share_buffer` to be 0, since it has no input for the past length"
        require_attribute(node, not node.flag("past_present_share_buffer"), needs)
    return QuantizedProjectedAttention(node["num_heads"])


@contrib(
    "MultiHeadAttention",
    """query key? value? bias? key_padding_mask?:int32 attention_bias? past_key? past_value?
    past_sequence_length?:int32 cache_indirection?:int32""",
    outputs=4,
)
def multi_head_attention(node: OnnxNode) -> Primitive:
    if node.has_input(6) and node.has_input(8):
        require_outputs(node, [1, 2], "to write to a shared cache")
    return MultiHeadAttention(node["num_heads"], shares_cache=node.has_input(8))


@contrib(
    "DecoderMaskedMultiHeadAttention",
    """query key? value? mask_index?:int32 attention_bias? past_key? past_value? past_sequence_length?:int32
    beam_width?:int32 cache_indirection?:int32 bias?""",
    outputs=4,
)
def decoder_masked_multi_head_attention(node: OnnxNode) -> Lowering:
    shares_cache = node.flag("past_present_share_buffer")
    if not shares_cache:
        uses_cache = (node.has_input(1) and node.has_input(5)) or has_output(node, 1)
        require_attribute(node, not uses_cache, "`past_present_share_buffer` to read or write a cache")
    elif node.has_input(5):
        require_outputs(node, [1, 2], "to write to a shared cache")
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
    scaling = _cache_scaling(node, "k_quant_type"), _cache_scaling(node, "v_quant_type")
    bits = node.get("kv_cache_bit_width", 0)
    if scaling[0] is None and bits == 0:
        scaling = None, None  # the keys decide whether the cache is quantized
    if any(scaling):
        require_attribute(node, bits in (4, 8), f"a `kv_cache_bit_width` of 4 or 8 to quantize, but got {bits}")
    else:
        require_attribute(node, bits == 0, "`k_quant_type` and `v_quant_type` to go with `kv_cache_bit_width`")

    window, is_windowed = node.get("local_window_size", -1), is_one(node, "sliding_window_cache")
    if is_windowed:
        require_attribute(node, window > 0, "a `local_window_size` above 0 for `sliding_window_cache`")
    if not choice(node, "causal", 1, 0):
        require_attribute(node, window == -1, "`causal` to go with `local_window_size`")
        require_attribute(node, not node.has_input(16), "`causal` to go with `query_seqlens`")

    if any(scaling) or is_windowed or node.has_input(16) or has_output(node, 1) or has_output(node, 2):
        require_outputs(node, [1, 2], "for its cache")
    if choice(node, "qk_output", 0, 1, 2):
        require_outputs(node, [3], "to go with `qk_output`")
    elif node.has_input(3):  # without a past, the runtime does not look
        require_attribute(node, not has_output(node, 3), "a `qk_output` of 1 or 2 to give its scores as output 3")
    return GroupedQueryAttention(
        node["num_heads"],
        node["kv_num_heads"],
        rotates=is_one(node, "do_rotary"),
        window=window if is_windowed else None,
        scaling=scaling,
        cache_packing=2 if bits == 4 else 1,
    )


def _cache_scaling(node: OnnxNode, name: str) -> Scaling:
    kinds: dict[str, Scaling] = {"NONE": None, "PER_TENSOR": "tensor", "PER_CHANNEL": "channel"}
    value = node.get(name, "NONE")
    require_attribute(node, value.upper() in kinds, f"`{name}` to be one of {', '.join(kinds)}, but got {value!r}")
    return kinds[value.upper()]


@contrib(
    "PagedAttention",
    """query key? value? key_cache:C value_cache?:C cumulative_sequence_length:int32 past_seqlens:int32
    block_table:int32 cos_cache? sin_cache? slot_mapping?:int32 head_sink? q_norm_weight? k_norm_weight?
    k_scale?:float32 v_scale?:float32 attention_metadata?:int32""",
    outputs=3,
    T=HALVES,
    C=HALVES | BYTES | {dtypes.float8_e4m3fn},
)
def paged_attention(node: OnnxNode) -> Primitive:
    layout = choice(node, "kv_cache_layout", "SEPARATE", "LATENT")
    is_latent, setting = layout == "LATENT", f"the layout {layout}"
    require_input_exactly(node, 4, "value_cache", not is_latent, setting)
    if is_latent:
        require_input_exactly(node, 1, "key", True, setting)
        require_input_exactly(node, 2, "value", False, setting)
        require_attribute(
            node, node["kv_num_heads"] == 1 and not has_output(node, 2), f"one key head and no output 2 with {setting}"
        )
    offset = node.get("rotary_offset", 0)
    require_attribute(node, offset % 8 == 0, f"`rotary_offset` to be a multiple of 8, but got {offset}")
    return PagedAttention(
        node["num_heads"],
        node["kv_num_heads"],
        rotates=is_one(node, "do_rotary"),
        first_rotated=offset,
        is_latent=is_latent,
        value_size=node.get("v_head_size", 0),
        has_scale=bool(node.get("scale", 0.0)),
        scaling=(_cache_scaling(node, "k_quant_type"), None if is_latent else _cache_scaling(node, "v_quant_type")),
        cache_dtypes=(_cache_dtype(node, "k_cache_dtype"), _cache_dtype(node, "v_cache_dtype")),
    )


def _cache_dtype(node: OnnxNode, name: str) -> DType | None:
    """The dtype that stores the numbers which an attribute names."""
    stored = {"float16": dtypes.float16, "bfloat16": dtypes.bfloat16, "float8e4m3fn": dtypes.float8_e4m3fn}
    stored |= {"int8": dtypes.int8, "int4": dtypes.uint8, "float4e2m1": dtypes.uint8}
    return stored.get(choice(node, name, "", *stored))


@contrib(
    "SparseAttention",
    """query key? value? past_key past_value block_row_indices:int32 block_col_indices:int32 total_sequence_length:int32
    key_total_sequence_lengths:int32 cos_cache? sin_cache?""",
    outputs=3,
    required_outputs=3,
)
def sparse_attention(node: OnnxNode) -> Lowering:
    sparse = BlockSparseAttention(
        node["num_heads"],
        node["kv_num_heads"],
        is_one(node, "do_rotary"),
        block_size=node["sparse_block_size"],
    )
    return lower(sparse, 0, 1, 2, 3, 4, 8, 7, 9, 10, 5, 6)


@contrib("RemovePadding", "input sequence_token_count:int32", outputs=4, required_outputs=4)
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
    if sections is not None:
        require_attribute(node, len(sections) == 3, f"3 values in `mrope_section`, but got {sections}")
        choice(node, "mrope_layout", 0, 1)
    return position_encoding.RotateByPosition(heads, rotary_dim, node.flag("is_packed_batching"), sections)


@contrib("GemmaRotaryEmbedding", "emb:float32 q q_rot k k_rot", outputs=2, required_outputs=2, T={dtypes.float16})
def gemma_rotary_embedding(node: OnnxNode) -> Primitive:
    return position_encoding.RotateQueryAndKey()


@contrib("RelativePositionBias", "bias_table query_length:int64 key_length:int64")
def relative_position_bias(node: OnnxNode) -> Primitive:
    return position_encoding.RelativePositionBias()


@contrib("GatedRelativePositionBias", "query_layer query_bias rel_pos weight bias eco_a token_offset?:int32")
def gated_relative_position_bias(node: OnnxNode) -> Primitive:
    return position_encoding.GatePositionBias(node["num_heads"])
