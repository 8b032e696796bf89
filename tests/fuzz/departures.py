"""The places where ONNX Runtime departs from the specification. docs/runtime-differences.md lists each by its name.

A rule sees one node on which the two differ, with the operands that it really got. Nothing else excuses a fault.
"""

import re

import numpy as np

from .inlining import original
from .models import VENDOR, copy_of

_REDUCTIONS = "ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceSumSquare ReduceLogSumExp"
_SOFTMAXES = "Softmax LogSoftmax Hardmax"
_IDLE_WHEN_EMPTY = "CenterCropPad Reshape Pad DFT STFT GlobalLpPool Resize CumSum RotaryEmbedding"
_ERRATIC = "Attention ConvTranspose DeformConv DFT GroupNormalization GRU LSTM Unique"
BUFFER_OF_ANOTHER_SHAPE = "OpKernelContext::OutputMLValue"
AT_NODES = {}  # name: (aspects, operators or none for all, rule)
IN_MESSAGES = {  # name: what the runtime's message says
    "unread-optional": ("Type 'optional(", "of operator (F"),
    "int32-axes": ("ParseData type mismatch",),
    "pads-as-a-row": ("'pads' input must be a 1D",),
    "sizes-of-unknown-length": ("Op (Resize)", "Number of elements of input 'sizes' (0)"),
    "old-scalar-shape": ("Op (Expand)", "'shape' input must be 1D"),
    "shape-that-is-no-vector": ("[ShapeInferenceError] shape input must be 1D tensor",),
    "one-hot-of-a-scalar": ("OneHot", "ndices tensor must have rank >= 1"),
    "constant-vector-bounds": ("Op (Range)", "Input to 'Range' op should be scalars"),
    "interpolating-every-axis": ("Resize node", "'Linear' mode only supports"),
    "more-than-memory": ("ConstantOfShape node", "storage size overflowed"),
    "propagated-matrix": ("[ShapeInferenceError] Invalid rank for", "broadcasting"),
    "scan-of-unknown-rank": ("Subgraph must have the shape set for all outputs",),
    "length-as-a-vector": (") [ShapeInferenceError]", "input must be", "scalar"),  # of transforms and windows
    "nested-expansions": ("_inlfunc_", "must be topologically sorted"),
    "old-negative-index": ("must be non-negative for OneHot",),
    "mistaken-shape": ("running If node", "The output OrtValue provided for output"),
    "old-if-shapes": ("Op (If)", "Can't merge shape info"),
}


def departure(aspects, operators):
    def register(rule):
        AT_NODES[rule.__name__.replace("_", "-")] = aspects.split(), operators.split(), rule
        return rule

    return register


def departure_at(d):
    """The name of the departure that explains a Step, if one does."""
    for name, (aspects, operators, rule) in AT_NODES.items():
        if d.aspect in aspects and (not operators or d.op in operators) and rule(d):
            return name
    return None


def departure_in_message(message):
    return next((name for name, signs in IN_MESSAGES.items() if all(sign in message for sign in signs)), None)


BRANCH_NOT_TAKEN, MISTAKEN_OPERAND, ROUNDING = OF_GRAPHS = "branch-not-taken", "mistaken-operand", "rounding"

# The only excuses under a target: they rest on elements, on the machine, or on how much one release can infer.
UNSEEN = {
    ROUNDING, "more-than-memory", "window-in-the-padding", "one-causal-query", "mean-of-nothing",
    "sum-of-nothing", "state-after-no-steps", "window-of-one-point", "scan-of-unknown-rank",
    "exponentials-of-integers", "query-with-no-keys", "gate-of-minus-infinity", "not-finite",
    "overflow-on-the-way", "shrink-in-floats",
}  # fmt: skip


def departure_on_loading(message, inner_values, steps):
    """Why loading found a clash of shapes at a node: it does not run, or the clash is not in its real operands."""
    named = re.findall(r"(v\d+)\w*(?:\) Op \(\w+\)|\):|) \[ShapeInferenceError\] (?!Inference error)", message)
    if not named:
        return None
    own = [step for step in steps if original(step.node.output[0]) == named[0]]
    if not own:
        return BRANCH_NOT_TAKEN if named[0] in inner_values else None
    if any(_has_a_condition_with_axes(step, message) for step in own):
        return "loop-body-of-another-rank"
    has_no_clash = all(step.aspect in ("agreed", "values") and step.runs_as(step.node) for step in own)
    return MISTAKEN_OPERAND if has_no_clash else None


def _has_a_condition_with_axes(step, message):
    rank = np.ndim(step.inputs[1]) if step.op == "Loop" else 0
    return rank and f"differ in rank: ({rank}) vs (0)" in message


def _has_empty(values):
    return any(_has_empty(x) if isinstance(x, list) else x is not None and not x.size for x in values)


def _scanned_length(d):
    return d.inputs[1].shape[d.attributes["scan_input_axes"][0]]


def _is_same_padded(d):
    return d.attributes.get("auto_pad", b"").startswith(b"SAME")


# The runtime runs what the specification forbids.


@departure("refused", "MaxPool AveragePool LpPool")
def overhanging_window(d):
    return d.ours.code == "window-too-large"


@departure("refused", "Concat ConcatFromSequence")
def empty_part(d):
    return d.ours.code in ("dim-mismatch", "rank-mismatch") and _has_empty(d.inputs)


@departure("refused", f"Gather GatherND {_SOFTMAXES} {_IDLE_WHEN_EMPTY}")
def nothing_to_compute(d):
    return not d.theirs[0].size


@departure("refused", "GatherND")
def repeated_batch(d):
    return d.attributes.get("batch_dims") == 1 and len(d.inputs[0]) != len(d.inputs[1])


@departure("refused", "SequenceAt SequenceInsert SequenceErase NonMaxSuppression")
def first_of_many(d):
    scalars = d.inputs[2:] if d.op == "NonMaxSuppression" else d.inputs[-1:]
    return d.ours.code == "rank-mismatch" and any(x is not None and x.size != 1 for x in scalars)


@departure("refused erratic", "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss")
def fewer_labels(d):
    scores, labels, *weight = d.inputs
    has_other_weights = any(x is not None and x.shape != scores.shape[1:2] for x in weight)
    return d.ours.code == "dim-mismatch" and (labels.shape != scores.shape[:1] + scores.shape[2:] or has_other_weights)


@departure("refused", "NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss")
def label_from_the_end(d):
    scores, labels = d.inputs[:2]
    counted = labels[labels != d.attributes.get("ignore_index")]
    return d.ours.code == "index-out-of-range" and ((-scores.shape[1] <= counted) & (counted < scores.shape[1])).all()


@departure("refused", f"ArgMax ArgMin {_REDUCTIONS}")
def axis_of_a_scalar(d):
    return d.ours.code == "axis-out-of-range" and not d.inputs[0].ndim


@departure("refused", "RoiAlign")
def regions_of_more_axes(d):
    return d.ours.code == "rank-mismatch" and d.inputs[0].ndim > 4


@departure("refused", "Pad Squeeze MeanVarianceNormalization")
def axis_named_twice(d):
    return "to name each axis once" in d.ours.message


@departure("refused", "STFT")
def window_as_a_column(d):
    return d.ours.code == "rank-mismatch" and d.inputs[2] is not None and d.inputs[2].ndim > 1


@departure("refused", "QuantizeLinear DequantizeLinear")
def early_scale_by_channel(d):
    return "to have size 1 on axis 0" in d.ours.message and d.inputs[1].shape == d.inputs[0].shape[1:2] != (1,)


@departure("refused", "")
def flag_of_another_value(d):
    return "to be 0 or 1" in d.ours.message


@departure("refused", "Conv")
def values_to_spare(d):
    found = re.search(r"needs `(\w+)` to have (\d+) values", d.ours.message)
    return found and len(d.attributes[found[1]]) > int(found[2])


@departure("failed", "Col2Im")
def columns_of_no_channels(d):
    return d.inputs[0].shape[1] == 0


@departure("failed", "Col2Im")
def columns_of_no_image(d):
    return not d.inputs[1].all()


@departure("refused", "GatherND")
def indices_without_a_batch(d):
    return "`indices` to have rank" in d.ours.message and d.inputs[1].ndim == d.attributes.get("batch_dims")


@departure("refused", "Expand")
def shape_of_unknown_rank(d):
    return d.inputs[1].ndim == 0 and "`shape` to have rank 1" in d.ours.message


@departure("refused erratic", "EmbedLayerNormalization")
def positions_with_more_axes(d):
    return "`position_ids` to have rank 2" in d.ours.message and d.inputs[8].ndim > 2


@departure("refused", "Conv FusedConv")
def kernel_of_no_size(d):
    return 0 in d.inputs[1].shape[2:] and not d.theirs[0].size


@departure("refused", "GroupNormalization")
def scales_for_no_channels(d):
    return d.inputs[0].shape[1:2] == (0,) and d.inputs[1].size > 1


@departure("refused", "AffineGrid")
def negative_channels(d):
    return d.ours.code == "invalid-value" and np.flatnonzero(d.inputs[1] < 0).tolist() == [1]


@departure("refused", "MaxUnpool")
def unpooling_by_count(d):
    return "`output_shape` on axis" in d.ours.message


@departure("refused", "MelWeightMatrix")
def length_of_minus_one(d):
    return d.ours.code == "invalid-value" and d.inputs[1].item() == -1


@departure("refused", "Compress")
def compress_of_a_scalar(d):
    return d.ours.code == "rank-mismatch" and not d.inputs[0].ndim


@departure("refused", "CenterCropPad")
def one_size_for_all(d):
    return d.ours.code == "dim-mismatch" and d.inputs[1].size == 1


@departure("refused", "Scan")
def state_changes_once(d):
    return "keep its shape" in d.ours.message and _scanned_length(d) == 1


@departure("refused", "SequenceMap")
def longer_sequences(d):
    return "one length" in d.ours.message and all(len(x) >= len(d.inputs[0]) for x in d.inputs if isinstance(x, list))


@departure("refused", "Loop")
def slices_of_one_count(d):
    return "slices" in d.ours.message


@departure("refused", "SplitToSequence")
def empty_split(d):
    return d.ours.code in ("rank-mismatch", "dim-mismatch") and not d.inputs[1].size


@departure("refused", "SplitToSequence")
def split_as_a_matrix(d):
    return d.ours.code == "rank-mismatch" and d.inputs[1].ndim > 1


@departure("refused", "DFT")
def several_axes(d):
    return "`axis` to hold one element" in d.ours.message


@departure("refused", "RotaryEmbedding")
def odd_rotary_width(d):
    return "rotated width to be a multiple of 2" in d.ours.message


@departure("refused", "DynamicQuantizeMatMul MatMulIntegerToFloat")
def scale_of_another_shape(d):
    return d.ours.code in ("rank-mismatch", "broadcast-mismatch") and "`b_scale`" in d.ours.message


# The runtime fails on what the specification allows.


@departure("failed", "RotaryEmbedding")
def short_rotary_table(d):
    return len(d.inputs) > 3 and d.inputs[0].shape[-2] > len(d.inputs[1])


@departure("failed", "Attention")
def values_of_another_dtype(d):
    return d.inputs[0].dtype != d.inputs[2].dtype


@departure("failed", "RMSNormalization")
def scale_of_another_dtype(d):
    return d.inputs[0].dtype != d.inputs[1].dtype


@departure("failed", "MaxPool AveragePool LpPool GlobalAveragePool GlobalMaxPool GlobalLpPool")
def no_channels(d):
    return not d.inputs[0].shape[1]


@departure("failed", "ReduceMax ReduceMin")
def extreme_of_no_bools(d):
    return d.inputs[0].dtype == bool and not d.inputs[0].size


@departure("failed values", "MaxPool AveragePool LpPool")
def same_with_a_small_window(d):
    return _is_same_padded(d) and (np.array(d.attributes.get("strides", 1)) > d.attributes["kernel_shape"]).any()


@departure("failed", "Scan")
def scan_of_nothing(d):
    return not _scanned_length(d)


@departure("failed", "Loop")
def loop_body_of_another_rank(d):
    return d.inputs[1] is not None and d.inputs[1].ndim and f"inferred={d.inputs[1].ndim} declared=0" in d.theirs


@departure("failed", "CenterCropPad")
def int32_crop_shape(d):
    return d.inputs[1].dtype == np.int32 and "bound to different types" in d.theirs


@departure("failed", "Div Mod")
def nothing_divided_by_zero(d):
    return not d.ours[0].size and not d.inputs[1].all()


@departure("failed", "")
def fails_on_nothing(d):
    if d.op in ("AffineGrid", "Pad"):
        return not d.ours[0].size
    is_erratic = d.op in _ERRATIC.split() or d.op.endswith("Loss")
    return (is_erratic or d.node.domain == VENDOR) and _has_empty(d.inputs[: 3 if d.op == "Attention" else 2])


@departure("failed", "")
def left_out_by_name(d):
    shorter = copy_of(d.node)
    while shorter.input and not shorter.input[-1]:
        shorter.input.pop()
    return shorter != d.node and d.runs_as(shorter)


@departure("failed", "CumSum CumProd Trilu Clip DFT")
def scalar_as_a_matrix(d):
    return any(x is not None and x.ndim > 1 for x in d.inputs[1 : 3 if d.op == "Clip" else 2])


@departure("failed", "Squeeze")
def axes_that_are_no_vector(d):
    return any(x is not None and x.ndim != 1 for x in d.inputs[1:])


@departure("failed", "MatMulInteger QLinearMatMul")
def quantized_by_row(d):
    return "must be a scalar or 1D tensor of size 1" in d.theirs


@departure("failed", "LRN")
def images_only(d):
    return d.inputs[0].ndim != 4


@departure("failed", "Attention")
def mask_of_other_sizes(d):
    query, key, _, mask, past = [*d.inputs, None, None][:5]
    keys = key.shape[-2] + (0 if past is None else past.shape[-2])
    return mask is not None and mask.shape[-2:] != (query.shape[-2], keys)


# The two give different shapes.


@departure("shape", "Slice")
def backwards_to_the_largest_end(d):
    _, _, ends, _, steps = [*d.inputs, *[None] * 4][:5]
    return steps is not None and (np.isin(ends, (2**31 - 1, 2**63 - 1)) & (steps < 0)).any()


@departure("shape", "ConvTranspose")
def same_with_a_small_kernel(d):
    return _is_same_padded(d) and (np.array(d.attributes.get("strides", 1)) > d.inputs[1].shape[2:]).any()


@departure("shape failed", "SplitToSequence")
def dropping_a_split_axis(d):
    return (
        not d.attributes.get("keepdims", 1) and len(d.inputs) > 1 and d.inputs[1] is not None and not d.inputs[1].ndim
    )


@departure("shape", "NonZero")
def coordinates_of_a_scalar(d):
    return not d.inputs[0].ndim


@departure("shape", "Loop")
def no_turns(d):
    count, goes_on = d.inputs[:2]
    is_idle = (count is not None and (count <= 0).all()) or (goes_on is not None and not goes_on.any())
    return is_idle and len(d.theirs) == 2 and d.theirs[0].shape == d.inputs[2].shape and not len(d.theirs[1])


# The two give different values.


@departure("values", "MaxPool")
def window_in_the_padding(d):
    return (d.theirs[0] == np.finfo(d.theirs[0].dtype).min).any()


@departure("values", "Attention")
def one_causal_query(d):
    has_past = len(d.inputs) > 4 and d.inputs[4] is not None
    return has_past and d.attributes.get("is_causal") and d.inputs[0].shape[-2] == 1 < d.inputs[1].shape[-2]


@departure("values", "ReduceMean NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss")
def mean_of_nothing(d):
    return not d.inputs[0].size


@departure("values", "ReduceSum ReduceProd ReduceMean ReduceL1 ReduceL2 ReduceSumSquare")
def saturating_reduction(d):
    return d.theirs[0].dtype.kind == "i" and np.abs(d.theirs[0].astype(float)).max() >= 2**31 - 1


@departure("values", "ReduceProd")
def overflow_on_the_way(d):
    """The factors above 1 overflow if they are taken first, and the order is unspecified."""
    x = d.inputs[0]
    if x.dtype.kind != "f" or np.isfinite(d.theirs[0]).all():
        return False
    return np.log(np.maximum(np.abs(x.astype(float)), 1)).sum() > np.log(np.finfo(x.dtype).max)


@departure("values", "Shrink")
def shrink_in_floats(d):
    return d.inputs[0].dtype.kind in "iu" and np.abs(d.inputs[0].astype(float)).max() > 2**24


@departure("values", "Pow")
def power_in_doubles(d):
    x, y = d.inputs
    with np.errstate(all="ignore"):
        return x.dtype.kind == "i" and np.abs(x.astype(float) ** y).max() >= min(2**53, np.iinfo(x.dtype).max)


@departure("values", "ReduceLogSumExp")
def exponentials_of_integers(d):
    return d.inputs[0].dtype.kind in "iu"


@departure("values", "Attention")
def query_with_no_keys(d):
    lengths = d.inputs[6] if len(d.inputs) > 6 else None
    return lengths is not None and d.attributes.get("is_causal") and (lengths < d.inputs[0].shape[-2]).any()


@departure("values", "Gelu FastGelu BiasGelu QuickGelu HardSwish Mish Swish")
def gate_of_minus_infinity(d):
    return any(np.isneginf(x).any() for x in d.inputs if x is not None)  # a bias may bring it in


@departure("values", "ReduceMax ReduceMin ArgMax ArgMin Hardmax MaxPool GlobalMaxPool LogSoftmax ReduceLogSumExp Clip")
def not_finite(d):
    if d.op == "Clip":
        return any(limit is not None and limit.dtype.kind == "f" and np.isnan(limit).any() for limit in d.inputs[1:])
    x = d.inputs[0]
    only_nan = d.op in ("ReduceMax", "ReduceMin", "ArgMax", "ArgMin")
    return x.dtype.kind == "f" and (np.isnan(x) if only_nan else ~np.isfinite(x)).any()


@departure("values", "MatMulInteger")
def sum_of_nothing(d):
    return not d.inputs[0].shape[-1]


@departure("values", "RNN GRU LSTM")
def state_after_no_steps(d):
    return not len(d.inputs[0])


@departure("values", "HannWindow HammingWindow BlackmanWindow")
def window_of_one_point(d):
    return d.inputs[0].item() == 1 and not d.attributes.get("periodic", 1)
