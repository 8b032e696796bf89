"""Valid nodes of the quantized, fused and classical operators, by name."""

from single_nodes import f16, f32, f64, flags, i8, i32, i64, microsoft, ml, standard, texts, u8

X, HEADS = f32("b", "s", 32), {"num_heads": 2}
SCALE, ZERO = f32(value=0.5), u8(value=3)
Q = SCALE, ZERO
IMAGE, CACHE = f32("b", 4, "s + 4", 6), f32("b", 2, 5, 16)
IDS, TABLE = i32("b", "s"), f32(9, 32)
GQA = {"num_heads": 4, "kv_num_heads": 2}
LENGTHS = i32("b", value="s - 1"), i32(value="s")
TREE = {
    "nodes_treeids": [0, 0, 0],
    "nodes_nodeids": [0, 1, 2],
    "nodes_featureids": [2, 0, 0],
    "nodes_values": [0.5, 0, 0],
    "nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"],
    "nodes_truenodeids": [1, 0, 0],
    "nodes_falsenodeids": [2, 0, 0],
}
TABLE_OF_3 = f32("b", 3)


def ones(count):
    return [1.0] * count


def leaves(prefix):
    lists = {"treeids": [0, 0], "nodeids": [1, 2], "ids": [0, 0], "weights": [0.2, 0.9]}
    return TREE | {f"{prefix}_{name}": values for name, values in lists.items()}


def svm(classes, **more):
    return ml(
        "SVMClassifier", TABLE_OF_3, outputs="yz", classlabels_ints=range(classes), vectors_per_class=[1] * classes,
        support_vectors=ones(3 * classes), coefficients=ones(classes * (classes - 1)), kernel_params=ones(3),
        rho=ones(classes * (classes - 1) // 2), **more,
    )  # fmt: skip


# ONNX Runtime runs these on a CPU.
RUNNABLE = {
    "attention": microsoft("Attention", X, f32(32, 48), f32(48), i32("b", value=1), **HEADS),
    "attention-past": microsoft(
        "Attention", X, f32(32, 96), f32(96), i32("b", "s + 5"), f32(2, "b", 2, 5, 16), outputs="yp", **HEADS
    ),
    "attention-sizes": microsoft(
        "Attention",
        X,
        f32(32, 28),
        f32(28),
        i32("b", "s", "s"),
        None,
        f32(1, 2, "s", "s"),
        qkv_hidden_sizes=[8, 8, 12],
        **HEADS,
    ),
    "q-attention": microsoft(
        "QAttention", u8("b", "s", 32), i8(32, 48), f32(48), SCALE, f32(48), i32("b", value=1), ZERO, i8(48), **HEADS
    ),
    "mha": microsoft(
        "MultiHeadAttention", X, f32("b", 7, 32), f32("b", 7, 12), f32(76), i32("b", 7), f32("b", 1, "s", 7), **HEADS
    ),
    "mha-past": microsoft(
        "MultiHeadAttention", X, X, X, None, i32("b", "s + 5"), None, CACHE, CACHE, outputs="ykv", **HEADS
    ),
    "mha-split": microsoft("MultiHeadAttention", X, CACHE, CACHE, **HEADS),
    "decoder-self": microsoft(
        "DecoderMaskedMultiHeadAttention",
        *[f32("b", 1, 32)] * 3,
        None,
        None,
        CACHE,
        CACHE,
        i32(1, value=2),
        outputs="ykv",
        past_present_share_buffer=1,
        **HEADS,
    ),
    "decoder-beams": microsoft(
        "DecoderMaskedMultiHeadAttention",
        *[f32("b", 1, 32)] * 3,
        None,
        None,
        CACHE,
        CACHE,
        i32(1, value=2),
        i32(1, value="b"),
        i32(1, "b", 5),
        outputs="ykv",
        past_present_share_buffer=1,
        **HEADS,
    ),
    "decoder-cross": microsoft("DecoderMaskedMultiHeadAttention", f32("b", 1, 32), CACHE, CACHE, i32("b", 5), **HEADS),
    "gqa": microsoft("GroupQueryAttention", f32("b", "s", 64), X, X, CACHE, CACHE, *LENGTHS, outputs="ykv", **GQA),
    "gqa-packed": microsoft(
        "GroupQueryAttention",
        f32("b", "s", 128),
        *[None] * 4,
        *LENGTHS,
        f32(9, 8),
        f32(9, 8),
        i64("b", "s"),
        f32(1, 4, "s", "s"),
        f32(4),
        outputs="ykv",
        do_rotary=1,
        **GQA,
    ),
    "gqa-step": microsoft(
        "GroupQueryAttention",
        f32("b", 1, 64),
        *[f32("b", 1, 32)] * 2,
        CACHE,
        CACHE,
        i32("b", value=5),
        i32(value=6),
        outputs="ykv",
        **GQA,
    ),
    "rotary": microsoft("RotaryEmbedding", X, i64("b", "s"), f32(9, 8), f32(9, 8)),
    "rotary-heads": microsoft("RotaryEmbedding", f32("b", 2, "s", 16), i64(1, value=1), f32(9, 8), f32(9, 8)),
    "rotary-partial": microsoft(
        "RotaryEmbedding", X, i64("b", "s"), f32(9, 4), f32(9, 4), rotary_embedding_dim=8, **HEADS
    ),
    "rotary-streams": microsoft(
        "MRotaryEmbedding", X, i64(3, "b", "s"), f32(9, 8), f32(9, 8), mrope_section=[4, 2, 2], **HEADS
    ),
    "linear-attention": microsoft(
        "LinearAttention",
        X,
        X,
        f32("b", "s", 8),
        f32("b", 2, 16, 4),
        f32("b", "s", 2),
        f32("b", "s", 2),
        outputs="ys",
        q_num_heads=2,
        kv_num_heads=2,
    ),
    "causal-conv": microsoft(
        "CausalConvWithState", f32("b", 4, "s"), f32(4, 1, 3), f32(4), f32("b", 4, 2), outputs="ys"
    ),
    "pad": microsoft("Pad", X, i64(6, value=1)),
    "embed": microsoft("EmbedLayerNormalization", IDS, IDS, TABLE, TABLE, TABLE, f32(32), f32(32), IDS, outputs="yms"),
    "embed-positions": microsoft(
        "EmbedLayerNormalization", IDS, None, TABLE, f32(2, 32), None, f32(32), f32(32), None, i32(1, "s"), outputs="ym"
    ),
    "q-embed": microsoft(
        "QEmbedLayerNormalization",
        IDS,
        IDS,
        *[u8(9, 32)] * 3,
        u8(32),
        u8(32),
        IDS,
        *[SCALE] * 5,
        *[ZERO] * 5,
        outputs="ym",
    ),
    "skip-norm": microsoft("SkipLayerNormalization", X, X, f32(32), f32(32), f32(32), outputs="ymvs"),
    "skip-norm-shared": microsoft("SkipLayerNormalization", X, f32("s", 32), f32(32)),
    "skip-rms": microsoft("SkipSimplifiedLayerNormalization", f16("s", 8), f16("s", 8), f16(8), f16(8), outputs="y  s"),
    "gelu": microsoft("Gelu", X),
    "quick-gelu": microsoft("QuickGelu", X),
    "bias-gelu": microsoft("BiasGelu", X, f32(32)),
    "fast-gelu": microsoft("FastGelu", X, f32(32)),
    "fused-matmul": microsoft("FusedMatMul", X, f32("b", 5, 32), transB=1, alpha=0.5),
    "fused-matmul-batch": microsoft(
        "FusedMatMul", f32("s", "b", 4), f32(5, "b", 4), transBatchA=1, transBatchB=1, transB=1
    ),
    "transpose-matmul": microsoft("TransposeMatMul", f32(4, "s"), f32(4, 3), transA=1),
    "fused-gemm": microsoft(
        "FusedGemm", f32("s", 4), f32(3, 4), f32(3), transB=1, activation="LeakyRelu", activation_alpha=0.1
    ),
    "fused-conv": microsoft(
        "FusedConv",
        IMAGE,
        f32(5, 4, 3, 3),
        f32(5),
        f32("b", 5, "s + 2", 4),
        activation="Clip",
        activation_params=[0.0, 900.0],
    ),
    "nhwc-pool": microsoft("NhwcMaxPool", u8("b", "s + 4", 6, 3), kernel_shape=[3, 2], strides=[2, 2]),
    "n-bits": microsoft(
        "MatMulNBits", f32("b", "s", 40), u8(6, 3, 8), f32(6, 3), u8(6, 2), None, f32(6), K=40, N=6, block_size=16
    ),
    "n-bits-flat": microsoft("MatMulNBits", X, u8(6, 2, 16), f32(12), u8(12), K=32, N=6, bits=8, block_size=16),
    "n-bits-grouped": microsoft("MatMulNBits", X, u8(6, 2, 8), f32(12), None, i32(32), K=32, N=6, block_size=16),
    "bnb4": microsoft("MatMulBnb4", X, u8(96), f32(12), K=32, N=6, block_size=16, quant_type=1),
    "gather-blocks": microsoft("GatherBlockQuantized", u8(9, 24), i64("b", "s"), f32(9, 3), u8(9, 2), block_size=16),
    "moe": microsoft(
        "MoE",
        X,
        f32("b * s", 4),
        f32(4, 16, 32),
        f32(4, 16),
        f32(4, 32, 8),
        f32(4, 32),
        k=2,
        activation_type="swiglu",
        swiglu_fusion=1,
    ),
    "q-moe": microsoft(
        "QMoE",
        X,
        f32("b * s", 4),
        u8(4, 16, 16),
        f32(4, 16),
        f32(4, 16),
        u8(4, 32, 4),
        f32(4, 32),
        k=2,
        activation_type="swiglu",
        swiglu_fusion=1,
    ),
    "to-float": microsoft("MatMulIntegerToFloat", u8("b", "s", 4), i8(4, 3), SCALE, f32(3), ZERO, i8(3), f32(3)),
    "dynamic-matmul": microsoft("DynamicQuantizeMatMul", X, i8(32, 3), f32(3), i8(3), f32(3)),
    "dynamic-lstm": microsoft(
        "DynamicQuantizeLSTM",
        f32("s", "b", 5),
        i8(1, 5, 12),
        i8(1, 3, 12),
        f32(1, 24),
        *[None] * 4,
        f32(1),
        i8(1, value=0),
        f32(1, 12),
        i8(1, 12, value=0),
        outputs="yhc",
        hidden_size=3,
    ),
    "q-gemm": microsoft("QGemm", u8("s", 4), *Q, i8(3, 4), f32(3), i8(3), i32(3), *Q, transB=1),
    "q-gemm-float": microsoft("QGemm", u8("s", 4), *Q, u8(4, 3), *Q),
    "q-add": microsoft("QLinearAdd", u8("b", "s", 4), *Q, u8(4), *Q, *Q),
    "q-mul": microsoft("QLinearMul", u8("s", 4), *Q, u8("s", 1), *Q, *Q),
    "q-sigmoid": microsoft("QLinearSigmoid", u8("s"), *Q, *Q),
    "q-leaky": microsoft("QLinearLeakyRelu", u8("s"), *Q, *Q, alpha=0.1),
    "q-softmax": microsoft("QLinearSoftmax", u8("s", 4), *Q, f32(value=1 / 256), u8(value=0), opset=13),
    "q-concat": microsoft("QLinearConcat", *Q, u8("s", 2), *Q, u8("s", 3), *Q, axis=1),
    "q-where": microsoft("QLinearWhere", flags("s", 1), u8("s", 3), *Q, u8(3), *Q, *Q),
    "q-pool": microsoft("QLinearAveragePool", u8("b", "s + 4", 6, 3), *Q, *Q, kernel_shape=[3, 3], channels_last=1),
    "q-global-pool": microsoft("QLinearGlobalAveragePool", u8("b", 3, "s", 4), *Q, *Q),
    "q-conv-nhwc": microsoft("QLinearConv", u8("b", "s + 4", 6, 4), *Q, u8(5, 4, 3, 3), *Q, *Q, channels_last=1),
    "quantize-16": microsoft("QuantizeLinear", f32("s", 3), f32(3), i8(3), axis=1),
    "dequantize-16": microsoft("DequantizeLinear", u8("s", 3), f32(3), u8(3)),
    "range": microsoft("Range", i64(value=2), i64(value=9)),
    "trilu": microsoft("Trilu", X, i64(value=1), upper=0),
    "gather-nd": microsoft("GatherND", X, i32(5, 2)),
    "expand-dims": microsoft("ExpandDims", X, i32(value=-1)),
    "unique": microsoft("Unique", f32("s"), outputs="yic"),
    "grid-sample": microsoft("GridSample", IMAGE, f32("b", 3, "s", 2)),
    "inverse": microsoft("Inverse", f32("b", "s", "s")),
    "cdist": microsoft("CDist", f64("s", 3), f64(4, 3), metric="euclidean"),
    "murmur": microsoft("MurmurHash3", texts("s", 2)),
    "tokenizer": microsoft("Tokenizer", texts("s"), mark=0, mincharnum=1, pad_value="#", separators=[" "]),
    "quantize-axis": standard("QuantizeLinear", f32("s", 3), f32(3), i8(3)),
    "quantize-blocks": standard("QuantizeLinear", f32("s", 5), f32("s", 3), u8("s", 3), block_size=2),
    "dequantize": standard("DequantizeLinear", u8("s", 3), *Q),
    "dynamic-quantize": standard("DynamicQuantizeLinear", X, outputs="ysz"),
    "matmul-integer": standard("MatMulInteger", u8("b", "s", 4), i8(4, 3), ZERO, i8(3)),
    "q-matmul": standard("QLinearMatMul", u8("b", "s", 4), *Q, u8(4, 3), f32(3), u8(3), f32(value=9), ZERO),
    "conv-integer": standard("ConvInteger", u8("b", 4, "s + 4", 6), u8(6, 2, 3, 3), ZERO, ZERO, group=2, pads=[1] * 4),
    "q-conv": standard(
        "QLinearConv",
        u8("b", 4, "s + 4", 6),
        *Q,
        i8(5, 4, 3, 3),
        f32(5),
        i8(5, value=0),
        f32(value=9),
        ZERO,
        i32(5, value=7),
    ),
    "prelu": standard("PRelu", IMAGE, f32(4, 1, 1)),
    "group-norm": standard("GroupNormalization", IMAGE, f32(4), f32(4), num_groups=2),
    "unpool": standard("MaxUnpool", f32("b", 1, "s"), i64("b", 1, "s"), kernel_shape=[2], strides=[2]),
    "roi-align": standard("RoiAlign", IMAGE, f32("s", 4), i64("s"), sampling_ratio=2),
    "roi-pool": standard("MaxRoiPool", IMAGE, f32("s", 5, value=0), pooled_shape=[1, 1]),
    "dropout": standard("Dropout", X, f32(value=0.1), outputs="ym"),
    "multinomial": standard("Multinomial", TABLE_OF_3, sample_size=4),
    "normalize-strings": standard("StringNormalizer", texts(1, "s"), locale="C", is_case_sensitive=1),
    "split-strings": standard("StringSplit", texts("s"), outputs="yn"),
    "tf-idf": standard(
        "TfIdfVectorizer",
        i64("b", "s"),
        mode="TFIDF",
        pool_int64s=[0, 1, 0, 0],
        ngram_counts=[0, 2],
        ngram_indexes=[2, 0, 1],
        weights=[2.0, 3.0, 5.0],
        min_gram_length=1,
        max_gram_length=2,
        max_skip_count=1,
    ),
    "extractor": ml("ArrayFeatureExtractor", TABLE_OF_3, i64(2, value=2)),
    "extractor-vector": ml("ArrayFeatureExtractor", i32(3), i64("b", 1)),
    "binarizer": ml("Binarizer", TABLE_OF_3),
    "category-mapper": ml("CategoryMapper", texts("b"), cats_strings=["a"], cats_int64s=[1]),
    "feature-vectorizer": ml("FeatureVectorizer", TABLE_OF_3, f32("b", 2), inputdimensions=[3, 4]),
    "imputer": ml("Imputer", TABLE_OF_3, imputed_value_floats=ones(3)),
    "label-encoder": ml("LabelEncoder", i64("b"), keys_int64s=[1], values_floats=[2.0]),
    "normalizer": ml("Normalizer", f64("b", 3), norm="L2"),
    "one-hot": ml("OneHotEncoder", i64("b", 2), cats_int64s=[0, 1, 2]),
    "one-hot-strict": ml("OneHotEncoder", i64("b", 2), cats_int64s=[0, 1, 2], zeros=0),
    "one-hot-gaps": ml("OneHotEncoder", f32("b", value=4), cats_int64s=[0, 1, 4], zeros=0),
    "scaler": ml("Scaler", i64("b", 3), scale=ones(3), offset=ones(3)),
    "zip-map": ml("ZipMap", TABLE_OF_3, classlabels_int64s=[0, 1, 2]),
    "linear-binary": ml(
        "LinearClassifier",
        TABLE_OF_3,
        outputs="yz",
        coefficients=ones(3),
        intercepts=ones(1),
        classlabels_strings=["a", "b"],
    ),
    "linear-classes": ml(
        "LinearClassifier",
        TABLE_OF_3,
        outputs="yz",
        coefficients=ones(12),
        intercepts=ones(4),
        classlabels_ints=range(4),
    ),
    "linear-regressor": ml("LinearRegressor", TABLE_OF_3, coefficients=ones(6), intercepts=ones(2), targets=2),
    "svm-binary": svm(2),
    "svm-contests": svm(4),
    "svm-probabilities": svm(4, prob_a=ones(6), prob_b=ones(6)),
    "svm-linear": ml(
        "SVMClassifier",
        TABLE_OF_3,
        outputs="yz",
        classlabels_ints=range(4),
        coefficients=ones(12),
        rho=ones(1),
        kernel_params=ones(3),
    ),
    "svm-regressor": ml(
        "SVMRegressor",
        TABLE_OF_3,
        n_supports=2,
        support_vectors=ones(6),
        coefficients=ones(2),
        rho=ones(1),
        kernel_params=ones(3),
    ),
    "tree-binary": ml("TreeEnsembleClassifier", TABLE_OF_3, outputs="yz", classlabels_int64s=[0, 1], **leaves("class")),
    "tree-regressor": ml("TreeEnsembleRegressor", f64("b", 3), n_targets=2, **leaves("target")),
}
