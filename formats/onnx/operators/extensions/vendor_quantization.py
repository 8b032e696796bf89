"""The operators that ONNX Runtime's quantisers emit."""

from __future__ import annotations

import attrs

from .....abstract import dtypes
from .....checks import make_error
from .....primitives import Primitive
from .....primitives.array.joining import Concat
from .....primitives.fused.combinators import ChannelsLast, Requantized, RequantizedMean, RequantizedSoftmax
from .....primitives.fused.layers import QuantizedRecurrent
from .....primitives.fused.normalization import EmbedAndNormalize
from .....primitives.fused.packed_weights import BlockScaledMatMul, BlockwiseGather, BlockwiseMatMul, CodebookMatMul
from .....primitives.math.elementwise import Add, Mul
from .....primitives.math.linalg import Gemm
from .....primitives.math.logic import Where
from .....primitives.math.reduction import Reduce, Softmax
from .....primitives.nn import activation
from .....primitives.nn.pooling import GlobalPool, Pool
from .....primitives.nn.quantization import Dequantize, Quantize
from .....primitives.nn.quantized_products import DequantizingMatMul, QuantizedConv, QuantizedGemm
from ...table import Lowering, OnnxNode, constant, lower
from ..convolution import conv_attributes
from ..pooling import pool_attributes
from ..recurrent import recurrent
from .contrib import BYTES, HALVES, NARROW_FLOATS, choice, contrib, require_at_least, require_attribute

_NIBBLES = frozenset({dtypes.int4, dtypes.uint4})
_CODES = BYTES | _NIBBLES | {dtypes.int16, dtypes.uint16}
_SMALL_FLOATS = frozenset(dtype for dtype in dtypes.all_dtypes() if dtype.is_float and dtype.bits <= 8)


_UNARY = "X X_scale:float32 X_zero_point? Y_scale:float32 Y_zero_point?"


def _quantized(name: str) -> str:
    """The declaration of a tensor with its scale and zero point."""
    return f"{name} {name}_scale:float32 {name}_zero_point"


def _require_named_zero_points(node: OnnxNode) -> None:
    """The schema calls them optional, but the runtime loads the node only if none has an empty name."""
    if not all(node.inputs):
        raise make_error("arity", f"{node.op_type} needs its zero points, and only the last input can be dropped")


def _unary(inner: Primitive) -> Lowering:
    return lower(Requantized(inner), 3, 4, 0, 1, 2)


@contrib("QuantizeLinear", "x y_scale y_zero_point?:Q", Q=_CODES)
def quantize_linear(node: OnnxNode) -> Primitive:
    return Quantize(node.get("axis", 1))


@contrib("DequantizeLinear", "x:Q x_scale x_zero_point?:Q", Q=_CODES | {dtypes.int32})
def dequantize_linear(node: OnnxNode) -> Primitive:
    return Dequantize(node.get("axis", 1))


@contrib(
    "QLinearAdd QLinearMul",
    "A A_scale:float32 A_zero_point? B B_scale:float32 B_zero_point? C_scale:float32 C_zero_point?",
    T=BYTES,
)
def qlinear_binary(node: OnnxNode) -> Lowering:
    _require_named_zero_points(node)
    return lower(Requantized(Add() if node.op_type == "QLinearAdd" else Mul(), scalars_only=True), 6, 7, *range(6))


@contrib("QLinearSigmoid", _UNARY, T=BYTES)
def qlinear_sigmoid(node: OnnxNode) -> Lowering:
    return _unary(activation.Sigmoid())


@contrib("QLinearLeakyRelu", _UNARY, T=BYTES)
def qlinear_leaky_relu(node: OnnxNode) -> Lowering:
    return _unary(activation.LeakyRelu(node.get("alpha", 0.01)))


@contrib("QLinearSoftmax", _UNARY.removesuffix("?"), T=BYTES)
def qlinear_softmax(node: OnnxNode) -> Lowering:
    softmax = Softmax(node.get("axis", -1), flatten=node.get("opset", 13) < 13)
    return lower(RequantizedSoftmax(softmax, reads_first=True), 3, 4, 0, 1, 2)


@contrib("QLinearReduceMean", _UNARY, T=BYTES)
def qlinear_reduce_mean(node: OnnxNode) -> Lowering:
    mean = Requantized(Reduce("mean", node.flag("keepdims", True)))
    return lower(mean, 3, 4, 0, 1, 2, constant(node.get("axes", ())), None, None)


def _in_layout(node: OnnxNode, inner: Primitive) -> Primitive:
    return ChannelsLast(inner) if node.flag("channels_last") else inner


@contrib("QLinearAveragePool", _UNARY, T=BYTES)
def qlinear_average_pool(node: OnnxNode) -> Lowering:
    _require_named_zero_points(node)
    pool = Pool(**pool_attributes(node), reduction="mean", count_padding=node.flag("count_include_pad"))
    return lower(Requantized(_in_layout(node, pool), scalars_only=True), 3, 4, 0, 1, 2)


@contrib("QLinearGlobalAveragePool", f"{_quantized('X')} Y_scale:float32 Y_zero_point", T=BYTES)
def qlinear_global_average_pool(node: OnnxNode) -> Lowering:
    mean = RequantizedMean(_in_layout(node, GlobalPool("mean")), channel_axis=-1 if node.flag("channels_last") else 1)
    return lower(mean, 3, 4, 0, 1, 2)


@contrib(
    "QLinearConv",
    "x:X x_scale x_zero_point:X w:W w_scale w_zero_point:W y_scale y_zero_point:Y B?:int32",
    T={dtypes.float32},
    X=BYTES,
    W=BYTES,
    Y=BYTES,
)
def qlinear_conv(node: OnnxNode) -> Primitive:
    return _in_layout(node, QuantizedConv(**conv_attributes(node)))


@contrib(
    "DynamicQuantizeLSTM",
    "X W:Q R:Q B? sequence_lens?:int32 initial_h? initial_c? P? W_scale W_zero_point:Q R_scale R_zero_point:Q",
    outputs=3,
    required_outputs=0,
    T={dtypes.float32},
    Q=BYTES,
)
def dynamic_quantize_lstm(node: OnnxNode) -> Primitive:
    require_attribute(node, node["hidden_size"] > 0 and node.get("clip", 1.0) > 0, "`hidden_size` and `clip` above 0")
    as_lstm = attrs.evolve(node, op_type="LSTM", attributes={"direction": "forward", **node.attributes})
    return QuantizedRecurrent(recurrent(as_lstm))


@contrib("QLinearConcat", f"Y_scale:float32 Y_zero_point {_quantized('X')}", repeat=3, T=BYTES)
def qlinear_concat(node: OnnxNode) -> Lowering:
    return lower(Requantized(Concat(node["axis"]), reads_first=True), *range(2 + len(node.inputs) // 3 * 3))


@contrib("QLinearWhere", f"condition:bool {_quantized('X')} {_quantized('Y')} Z_scale:float32 Z_zero_point", T=BYTES)
def qlinear_where(node: OnnxNode) -> Lowering:
    return lower(Requantized(Where(), reads_first=True), 7, 8, 0, None, None, *range(1, 7))


@contrib(
    "QGemm",
    "A:A a_scale a_zero_point:A B:B b_scale b_zero_point:B C?:int32 y_scale? y_zero_point?:Y",
    T={dtypes.float32},
    A=BYTES,
    B=BYTES,
    Y=BYTES,
)
def quantized_gemm(node: OnnxNode) -> Primitive:
    return QuantizedGemm(Gemm(node.is_nonzero("transA"), node.is_nonzero("transB"), node.get("alpha", 1.0)))


@contrib("MatMulIntegerToFloat", "A:A B:B a_scale b_scale a_zero_point?:A b_zero_point?:B bias?", A=BYTES, B=BYTES)
def matmul_integer_to_float(node: OnnxNode) -> Primitive:
    return DequantizingMatMul()


@contrib("DynamicQuantizeMatMul", "A B:B b_scale b_zero_point?:B bias?", T={dtypes.float32}, B=BYTES)
def dynamic_quantize_matmul(node: OnnxNode) -> Lowering:
    return lower(DequantizingMatMul(), 0, 1, None, 2, None, 3, 4)


@contrib("MatMulNBits", "A B:uint8 scales zero_points?:Z g_idx?:int32 bias?", Z=NARROW_FLOATS | {dtypes.uint8})
def matmul_n_bits(node: OnnxNode) -> Primitive:
    return BlockwiseMatMul(
        node["K"], node["N"], node["block_size"], node.get("bits", 4), node.is_nonzero("weight_prepacked")
    )


@contrib("MatMulBnb4", "A B:uint8 absmax")
def matmul_bnb4(node: OnnxNode) -> Primitive:
    choice(node, "quant_type", 0, 1)
    inputs, outputs = (node["K"], node["N"]) if node.flag("transB", True) else (node["N"], node["K"])
    return CodebookMatMul(inputs, outputs, node["block_size"])


@contrib(
    "MatMulBlockQuantizedFp4Weight",
    "A B:uint8 weight_scale:uint8 weight_scale_2:float32 input_scale?:float32 bias?",
    T=HALVES,
)
def matmul_fp4(node: OnnxNode) -> Primitive:
    return BlockScaledMatMul(node.get("block_size", 16), packing=2)


@contrib(
    "MatMulBlockQuantizedFp8Weight", "A B:W b_scale:float32 a_scale?:float32 bias?", T=HALVES, W={dtypes.float8_e4m3fn}
)
def matmul_fp8(node: OnnxNode) -> Lowering:
    return lower(BlockScaledMatMul(node.get("block_size", 128)), 0, 1, 2, None, 3, 4)


@contrib(
    "GatherBlockQuantized",
    "data:Q indices:I scales zero_points?:Q",
    Q=_NIBBLES | _SMALL_FLOATS | {dtypes.uint8},
    I=dtypes.INDICES,
)
def gather_block_quantized(node: OnnxNode) -> Primitive:
    axes = node.get("gather_axis", 0), node.get("quantize_axis", 1)
    return BlockwiseGather(*axes, node.get("block_size", 128), node.get("bits", 4))


@contrib(
    "QEmbedLayerNormalization",
    """input_ids:int32 segment_ids?:int32 word_embedding:Q position_embedding:Q segment_embedding?:Q gamma:Q beta:Q
    mask?:int32 word_scale position_scale segment_scale? gamma_scale beta_scale
    word_zero_point:Q position_zero_point:Q segment_zero_point?:Q gamma_zero_point:Q beta_zero_point:Q""",
    outputs=2,
    required_outputs=2,
    T={dtypes.float32},
    Q=BYTES,
)
def quantized_embed_layer_normalization(node: OnnxNode) -> Lowering:
    require_at_least(node, "epsilon", 0.0)
    if len(set(map(node.has_input, (1, 4, 10, 15)))) > 1:
        raise make_error("arity", f"{node.op_type} needs all four of the inputs for segments, or none")
    return lower(EmbedAndNormalize(), *range(8), None, *range(8, 18))
