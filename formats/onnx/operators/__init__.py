"""Table entries, in files that mirror `primitives/`. Differences between opsets live here."""

# These load together, with the first node. The others load when one of their operators is met.
ORDINARY = (
    *("activation", "convolution", "creation", "elementwise", "indexing", "joining", "layout", "linalg"),
    *("normalization", "padding", "pooling", "reduction", "resizing", "scattering", "trigonometry"),
)
# So do the kernels of these, with which nearly every graph computes its shapes.
FOLDED = ("casting", "creation", "elementwise", "indexing", "joining", "layout", "logic", "slicing")
# Only hints: an operator that is not here is found by loading one family after another.
_HOMES = {
    "attention": "Attention RotaryEmbedding",
    "contraction": "Einsum",
    "control": "If Loop Scan",
    "detection": "NonMaxSuppression RoiAlign",
    "quantization": "QuantizeLinear DequantizeLinear DynamicQuantizeLinear MatMulInteger QLinearConv QLinearMatMul",
    "random": "Dropout RandomNormalLike RandomUniformLike",
    "recurrent": "LSTM GRU RNN",
    "sequences": "SequenceEmpty SequenceInsert SequenceAt SplitToSequence ConcatFromSequence",
    "signal": "STFT DFT",
    "sorting": "TopK Unique",
    "vision": "GridSample DepthToSpace SpaceToDepth",
}
_DOMAIN_HOMES = {
    "ai.onnx.ml": ["traditional_ml"],
    "com.microsoft": ["vendor_fusions", "vendor_quantization", "vendor_attention"],
}


def homes(domain: str, name: str) -> list[str]:
    """The families to look in first for an operator."""
    return _DOMAIN_HOMES.get(domain) or [family for family, names in _HOMES.items() if name in names.split()]
