"""ONNX Runtime's own operators, where their CPU kernels depart from their documentation."""

from __future__ import annotations

import attrs

from .....abstract import Cond, all_of, any_of, dtypes, eq, ne
from .....checks import At, CheckAndConvert
from .....primitives.fused.combinators import ChannelsLast
from .....primitives.nn.pooling import Pool
from ...source import OnnxOperation
from ...table import MICROSOFT
from ..departures import leniency, refusal, tolerance
from ..kernels import Use

_EXPERTS = f"{MICROSOFT}.MoE {MICROSOFT}.QMoE"
_LOOKUPS = f"{MICROSOFT}.QLinearSigmoid {MICROSOFT}.QLinearLeakyRelu"
_DEQUANTIZING = f"{MICROSOFT}.DynamicQuantizeMatMul {MICROSOFT}.MatMulIntegerToFloat"
_UNFOLDED = frozenset({dtypes.float32, dtypes.float64, dtypes.int32, dtypes.int64, dtypes.unknown_dtype})
_INTERLEAVE = "interleave the gates with the other rows of the first layer"
_ON_A_GPU = "this form is for a GPU"


@refusal("rotation-inside-attention", f"{MICROSOFT}.Attention", "use RotaryEmbedding and MultiHeadAttention")
def no_rotation(check: CheckAndConvert, use: Use) -> None:
    check.require(use.node.get("do_rotary", 0) != 1, "target-run", "`do_rotary` to be 0")


@refusal("attention-mask-of-rank-4", f"{MICROSOFT}.Attention", "cut it to [batch, queries, keys]")
def mask_below_rank_4(check: CheckAndConvert, use: Use) -> None:
    if use.node.has_input(3):
        mask = use.tensor(3)
        check.require(mask.ndim < 4, "target-run", "a mask of rank 3 or less", at=[At(mask, None, "rank")])


@refusal("normalized-queries-and-keys", f"{MICROSOFT}.GroupQueryAttention", "normalize them before the node")
def no_normalization(check: CheckAndConvert, use: Use) -> None:
    check.require(not use.node.has_input(14), "target-run", "queries and keys without `q_norm_weight`")


@refusal("caches-quantized-differently", f"{MICROSOFT}.GroupQueryAttention", _ON_A_GPU)
def caches_quantized_alike(check: CheckAndConvert, use: Use) -> None:
    keys, values = (use.node.get(f"{cache}_quant_type", "NONE").upper() for cache in "kv")
    if use.node.is_nonzero("kv_cache_bit_width"):
        check.require(keys == values, "target-run", "one way to quantize both caches", got=(keys, values))


@refusal("packed-attention-inputs", f"{MICROSOFT}.MultiHeadAttention", "split them before the node")
def separate_keys_and_values(check: CheckAndConvert, use: Use) -> None:
    check.require(use.node.has_input(2), "target-run", "its queries, keys and values as three inputs")


@refusal("shared-cache-without-a-past", f"{MICROSOFT}.DecoderMaskedMultiHeadAttention", "set it to 0")
def past_for_a_shared_cache(check: CheckAndConvert, use: Use) -> None:
    holds = use.node.has_input(5) or not use.node.is_nonzero("past_present_share_buffer")
    check.require(holds, "target-run", "a past to go with `past_present_share_buffer`")


@refusal("state-of-another-dtype", f"{MICROSOFT}.LinearAttention", "cast the state")
def state_like_the_queries(check: CheckAndConvert, use: Use) -> None:
    if use.node.has_input(3) and use.tensor(0).dtype is dtypes.float32:
        state = use.tensor(3)
        holds = state.dtype in (dtypes.float32, dtypes.unknown_dtype)
        check.require(holds, "target-run", "a state of float32", got=state.dtype, at=[At(state, None, "dtype")])


@refusal("convolution-with-deltas", f"{MICROSOFT}.VarlenCausalConvWithState", _ON_A_GPU)
def fixed_kernel(check: CheckAndConvert, use: Use) -> None:
    check.require(not use.node.has_input(6), "target-run", "a kernel without `kernel_delta`")


@refusal("projected-gate", f"{MICROSOFT}.GatedAdd", "compute the gate with MatMul and Sigmoid")
def plain_gate(check: CheckAndConvert, use: Use) -> None:
    check.require(not use.node.has_input(3), "target-run", "a gate without `gate_weight`")


@refusal("swiglu-in-halves", f"{MICROSOFT}.MoE", _INTERLEAVE)
@refusal("quantized-swiglu-in-halves", f"{MICROSOFT}.QMoE", _INTERLEAVE)
def interleaved_swiglu(check: CheckAndConvert, use: Use) -> None:
    fusion = use.node.get("swiglu_fusion", 0)
    if use.node.get("activation_type") == "swiglu":
        check.require(fusion == 1, "target-load", "`swiglu_fusion` to be 1", got=fusion)


@refusal("limit-after-swiglu", _EXPERTS, _ON_A_GPU)
def limit_before_swiglu(check: CheckAndConvert, use: Use) -> None:
    name = "swiglu_limit_after_activation"
    check.require(not use.node.is_nonzero(name), "target-load", "`{}` to be 0", name)


@refusal("other-prepacked-experts", f"{MICROSOFT}.QMoE")
def plain_prepacked_experts(check: CheckAndConvert, use: Use) -> None:
    size = use.node.get("block_size", 0)
    if use.node.get("weights_prepacked") == 1:
        check.require(size in (32, 64, 128), "target-load", "prepacked blocks of 32, 64 or 128", got=size)
        extras = any(map(use.node.has_input, (8, 11, 12, 13)))
        check.require(not extras, "target-load", "no third layer and no zero points with prepacked weights")


@refusal("unfolding-other-dtypes", f"{MICROSOFT}.UnfoldTensor", "cast its input")
def wide_numbers(check: CheckAndConvert, use: Use) -> None:
    x, needs = use.tensor(0), "float32, float64, int32 or int64"
    check.require(x.dtype in _UNFOLDED, "target-run", needs, got=x.dtype, at=[At(x, None, "dtype")])


@refusal("zero-point-dropped", _LOOKUPS, "give `Y_zero_point`, or an empty name in its place")
def all_five_inputs(check: CheckAndConvert, use: Use) -> None:
    count = len(use.operation.proto.input)
    check.require(count == 5, "target-run", "5 inputs, or it crashes the process", got=count)


@leniency("scale-of-another-shape", _DEQUANTIZING, "rank-mismatch broadcast-mismatch dim-mismatch")
def has_a_scale_for_the_result(use: Use) -> Cond:
    """The kernel broadcasts a `b_scale` that does not fit `b` against the product, so only its last axis counts."""
    b, scale = use.tensor(1), use.tensor(2 if use.operation.name == "DynamicQuantizeMatMul" else 3)
    if b.ndim < 2 or scale.ndim == 0:
        return ne(scale.shape.size, 1)
    if scale.ndim == 1:
        misfits = b.ndim > 2 and ne(scale.shape[0], 1)
    else:
        pairs = zip(reversed(scale.shape[:-1]), reversed([*b.shape[:-2], 1]), strict=False)
        misfits = scale.ndim > b.ndim or any_of(*(all_of(ne(size, 1), ne(size, wanted)) for size, wanted in pairs))
    return all_of(misfits, any_of(eq(scale.shape[-1], 1), eq(scale.shape[-1], b.shape[-1])))


@tolerance("overhanging-window", f"{MICROSOFT}.NhwcMaxPool")
def keep_an_overhanging_window(operation: OnnxOperation) -> OnnxOperation:
    moved = operation.action
    if not (isinstance(moved, ChannelsLast) and isinstance(moved.inner, Pool)):
        return operation
    return attrs.evolve(operation, action=attrs.evolve(moved, inner=attrs.evolve(moved.inner, overhang="kept")))
