"""The attributes of the com.microsoft operators, as of ONNX Runtime 1.32. A test holds them to its schemas.

A `?` marks an optional attribute. After a colon comes its type, which is `int` by default.
An operator that is not listed has none.
"""

ATTRIBUTES = {
    "Attention": """num_heads do_rotary? mask_filter_value?:float past_present_share_buffer? qkv_hidden_sizes?:ints
        rotary_embedding_dim? scale?:float unidirectional?""",
    "BiasDropout": "seed?",
    "BiasSoftmax": "is_inner_broadcast axis?",
    "CDist": "metric?:string",
    "CausalConvWithState": """activation?:string channels_last? dilation? input_channel_offset? input_channels? ndim?
        state_channels_last? state_length? state_update_capacity? state_window?""",
    "DecoderMaskedMultiHeadAttention": """num_heads mask_filter_value?:float output_qk? past_present_share_buffer?
        scale?:float""",
    "DecoderMaskedSelfAttention": """num_heads do_rotary? mask_filter_value?:float past_present_share_buffer?
        scale?:float""",
    "DequantizeLinear": "axis?",
    "DynamicQuantizeLSTM": """activation_alpha?:floats activation_beta?:floats activations?:strings clip?:float
        direction?:string hidden_size? input_forget?""",
    "EmbedLayerNormalization": "epsilon?:float mask_index_type?",
    "FusedConv": """activation?:string activation_params?:floats auto_pad?:string dilations?:ints group?
        kernel_shape?:ints pads?:ints strides?:ints""",
    "FusedGemm": """activation?:string activation_alpha?:float activation_beta?:float activation_gamma?:float
        alpha?:float beta?:float transA? transB?""",
    "FusedMatMul": "alpha?:float transA? transB? transBatchA? transBatchB?",
    "GatedDeltaNet": """beta_activation?:string chunk_size? gate_activation?:string gate_lower_bound?:float
        qk_l2_norm? scale?:float state_update_capacity? update_rule?:string""",
    "GatedRMSNorm": "activation?:string epsilon?:float",
    "GatedRelativePositionBias": "num_heads",
    "GatherBlockQuantized": "bits? block_size? gather_axis? quantize_axis?",
    "GridSample": "align_corners? mode?:string padding_mode?:string",
    "GroupNorm": "activation groups channels_last? epsilon?:float",
    "GroupQueryAttention": """kv_num_heads num_heads causal? do_rotary? k_norm_epsilon?:float k_quant_type?:string
        kv_cache_bit_width? local_window_size? q_norm_epsilon?:float qk_norm_epsilon?:float qk_output?
        rotary_interleaved? scale?:float sliding_window_cache? smooth_softmax? softcap?:float v_quant_type?:string""",
    "LinearAttention": "kv_num_heads q_num_heads chunk_size? scale?:float state_window? update_rule?:string",
    "MRotaryEmbedding": """mrope_section:ints interleaved? is_packed_batching? mrope_layout? num_heads?
        rotary_embedding_dim? scale?:float""",
    "MatMulBlockQuantizedFp4Weight": "block_size?",
    "MatMulBlockQuantizedFp8Weight": "block_size?",
    "MatMulBnb4": "K N block_size quant_type training_mode? transB?",
    "MatMulNBits": "K N block_size accuracy_level? bits? weight_prepacked?",
    "MoE": """activation_alpha?:float activation_beta?:float activation_type?:string k? normalize_routing_weights?
        swiglu_fusion? swiglu_limit?:float swiglu_limit_after_activation? use_sparse_mixer?""",
    "MultiHeadAttention": "num_heads mask_filter_value?:float scale?:float unidirectional?",
    "MurmurHash3": "positive? seed?",
    "NhwcConv": "auto_pad?:string dilations?:ints group? kernel_shape?:ints pads?:ints strides?:ints",
    "NhwcFusedConv": """activation?:string activation_params?:floats auto_pad?:string dilations?:ints group?
        kernel_shape?:ints pads?:ints strides?:ints""",
    "NhwcMaxPool": "kernel_shape:ints auto_pad?:string ceil_mode? dilations?:ints pads?:ints strides?:ints",
    "PackedAttention": "num_heads qkv_hidden_sizes?:ints scale?:float",
    "PackedMultiHeadAttention": "num_heads mask_filter_value?:float scale?:float",
    "Pad": "mode?:string",
    "PagedAttention": """kv_num_heads num_heads do_rotary? is_causal? k_cache_dtype?:string k_quant_type?:string
        kv_cache_layout?:string local_window_size? qk_norm_epsilon?:float rotary_interleaved? rotary_offset?
        scale?:float softcap?:float v_cache_dtype?:string v_head_size? v_quant_type?:string""",
    "QAttention": """num_heads do_rotary? mask_filter_value?:float past_present_share_buffer? scale?:float
        unidirectional?""",
    "QEmbedLayerNormalization": "epsilon?:float",
    "QGemm": "alpha?:float transA? transB?",
    "QLinearAveragePool": """kernel_shape:ints auto_pad?:string ceil_mode? channels_last? count_include_pad?
        pads?:ints strides?:ints""",
    "QLinearConcat": "axis",
    "QLinearConv": """auto_pad?:string channels_last? dilations?:ints group? kernel_shape?:ints pads?:ints
        strides?:ints""",
    "QLinearGlobalAveragePool": "channels_last?",
    "QLinearLeakyRelu": "alpha?:float",
    "QLinearReduceMean": "axes:ints keepdims",
    "QLinearSoftmax": "opset axis?",
    "QMoE": """accuracy_level? activation_alpha?:float activation_beta?:float activation_type?:string block_size?
        expert_weight_bits? fc1_expert_weight_bits? fc2_expert_weight_bits? fc3_expert_weight_bits? k?
        normalize_routing_weights? quant_type?:string swiglu_fusion? swiglu_limit?:float
        swiglu_limit_after_activation? use_sparse_mixer? weights_prepacked?""",
    "QuantizeLinear": "axis?",
    "QuickGelu": "alpha?:float",
    "RelativePositionBias": "max_distance is_bidirectional?",
    "RotaryEmbedding": "interleaved? is_packed_batching? num_heads? rotary_embedding_dim? scale?:float",
    "SkipGroupNorm": "activation groups channels_last? epsilon?:float",
    "SkipLayerNormalization": "epsilon?:float",
    "SkipSimplifiedLayerNormalization": "epsilon?:float",
    "SparseAttention": "kv_num_heads num_heads sparse_block_size do_rotary? rotary_interleaved? scale?:float",
    "SwiGLU": "activation_alpha?:float activation_beta?:float limit?:float round_activation?",
    "Tokenizer": "mark mincharnum pad_value:string separators?:strings tokenexp?:string",
    "TransposeMatMul": "alpha?:float transA? transB?",
    "Trilu": "upper?",
    "UnfoldTensor": "size dim? step?",
    "VarlenCausalConvWithState": "activation?:string delta_offset? dilation? group_size? state_update_capacity?",
}

WITH_ANY_ATTRIBUTES = frozenset({"BiasDropout"})  # the runtime lets further ones pass
