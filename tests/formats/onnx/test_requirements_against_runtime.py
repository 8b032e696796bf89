"""What operators need of their operands' elements, held against ONNX Runtime. Many of them have no kernel here."""

import math

import attrs
import onnxruntime
import pytest
from onnx_text import model_of
from runtime_nodes import CACHE, GQA, HEADS, RUNNABLE, X
from single_nodes import Input, f32, i32, i64, microsoft, runs

import primcheck as pc

SIZES = {"b": 2, "s": 3}
HOSTILE = {"int32": [-1, 0, 50], "int64": [-1, 0, 50], "int8": [-1], "float32": [-3.0, 0.0, math.nan]}


@pytest.mark.parametrize("name", RUNNABLE)
def test_what_the_runtime_refuses_is_an_error_or_unchecked(name):
    node = RUNNABLE[name]
    for index, x in enumerate(node.inputs):
        for value in HOSTILE.get(x.dtype, ()) if x is not None else ():
            filled = node.replacing(index, attrs.evolve(x, value=value))
            report = filled.check(**SIZES)
            if runs(filled.run, **SIZES):
                assert report.verdict == "valid", (index, value)
                continue
            hidden = node.replacing(index, Input(x.dtype, x.dims)).check(**SIZES)
            assert hidden.unchecked or hidden.element_conditions, (index, value)
            assert report.verdict != "valid" or len(report.unchecked) > 0, (index, value)


def grouped_attention(length, total, last, position=None, added=None):
    added = length if added is None else added
    new = f32(1, length, 64), f32(1, added, 32), f32(1, added, 32)
    cache, table = f32(1, 2, 5, 16), f32(9, 8)
    rotation = () if position is None else (table, table, i64(1, length, value=position))
    lengths = i32(1, value=last), i32(value=total)
    return microsoft(
        "GroupQueryAttention",
        *new,
        cache,
        cache,
        *lengths,
        *rotation,
        outputs="ykv",
        do_rotary=len(rotation) // 3,
        **GQA,
    )


STEPS = [(3, 3), (3, 4), (3, 8), (1, 3), (1, 6)]  # the number of queries, and the total length
EXACT = {
    **{f"last-{n}-of-{total}": lambda v, n=n, total=total: grouped_attention(n, total, v) for n, total in STEPS},
    **{
        f"position-{n}-of-{total}": lambda v, n=n, total=total: grouped_attention(n, total, total - 1, v)
        for n, total in STEPS
    },
    # A layer that reads another's cache is given no keys.
    **{f"no-keys-last-{n}": lambda v, n=n: grouped_attention(n, 4, v, added=0) for n in (0, 1, 3)},
    "no-keys-total": lambda v: grouped_attention(1, v, 0, added=0),
    "past-length": lambda v: microsoft(
        "MultiHeadAttention", X, X, X, None, None, None, CACHE, CACHE, i32(1, value=v), outputs="ykv", **HEADS
    ),
    "beam-width": lambda v: RUNNABLE["decoder-beams"].replacing(8, i32(1, value=v)),
    "mask-ends": lambda v: RUNNABLE["attention"].replacing(3, i32("b", value=v)),
    "block-indices": lambda v: RUNNABLE["n-bits-grouped"].replacing(4, i32(32, value=v)),
    "quantized-gather": lambda v: RUNNABLE["gather-blocks"].replacing(1, i64(2, value=v)),
    "categories": lambda v: RUNNABLE["one-hot-gaps"].replacing(0, f32(2, value=v / 2)),
    "region-image": lambda v: RUNNABLE["roi-pool"].replacing(1, f32(1, 5, value=v / 2)),
    "unpool": lambda v: RUNNABLE["unpool"].replacing(1, i64("b", 1, "s", value=v + 2)),
    "mean-scale": lambda v: RUNNABLE["q-global-pool"].replacing(1, f32(value=256 * v)),
}


@pytest.mark.parametrize("name", EXACT)
def test_constants_are_refused_exactly_where_the_runtime_refuses_them(name):
    for value in range(-2, 12):
        node = EXACT[name](value)
        assert node.check(**SIZES).verdict == ("valid" if runs(node.run, **SIZES) else "invalid"), value


# The further inputs, and the nodes. In each, `range` is 0 to n - 1.
FROM_SIZES = {
    "labels": ("float[n, 4] a", "labels = Sub(range, one) y = SoftmaxCrossEntropyLoss<ignore_index = -1>(a, labels)"),
    "last-label-ignored": ("float[n, 4] a", "y = SoftmaxCrossEntropyLoss<ignore_index = 4>(a, range)"),
    "one-label": ("float[1, 3] a", "label = Shape(x) y = SoftmaxCrossEntropyLoss<ignore_index = 5>(a, label)"),
    "region-images": ("float[3, 1, 4, 4] a, float[n, 4] b", "y = RoiAlign(a, b, range)"),
    "unpool": (
        "float[1, 1, n] a",
        """three = Constant<value_int = 3>() axes = Constant<value_ints = [0, 1]>()
        spread = Mul(range, three) indices = Unsqueeze(spread, axes)
        y = MaxUnpool<kernel_shape = [2], strides = [2]>(a, indices)""",
    ),
    "ratio": (
        "float[4] a",
        "four = Constant<value_float = 4.0>() count = Cast<to = 1>(n) ratio = Div(count, four) y = Dropout(a, ratio)",
    ),
    "divisors": ("int64[n] a", "three = Constant<value_int = 3>() gaps = Sub(range, three) y = Div(a, gaps)"),
    "one-scale": ("float[1, 4, 2] a, float[4] b", "y = GroupNormalization<num_groups = 2>(a, x, b)"),
}


@pytest.mark.parametrize("name", FROM_SIZES)
def test_elements_that_follow_from_sizes_give_a_condition(name):
    inputs, body = FROM_SIZES[name]
    model = model_of(f"""
        g (float[n] x, {inputs}) => (y) <int64 zero = {{0}}, int64 one = {{1}}> {{
            n = Size(x)
            range = Range(zero, n, one)
            {body}
        }}
    """)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    session, report = onnxruntime.InferenceSession(model.SerializeToString(), options), pc.check(model)
    assert report.verdict == "conditional"
    for n in range(1, 9):
        feeds = {
            each.name: Input(each.type[7:-1].replace("float", "float32"), each.shape, 1).array({"n": n})
            for each in session.get_inputs()
        }
        assert report.accepts(n=n) == runs(session.run, None, feeds), n


def test_a_last_position_that_follows_from_the_sizes_is_proved():
    model = model_of("""
        g (float[1, s, 64] q, float[1, s, 32] k, float[1, 2, past, 16] cache) => (y, keys, values)
        <int32[1] one = {1}> {
            new = Shape<start = 1, end = 2>(q)
            old = Shape<start = 2, end = 3>(cache)
            sum = Add(new, old)
            total = Cast<to = 6>(sum)
            last = Sub(total, one)
            y, keys, values = com.microsoft.GroupQueryAttention<num_heads = 4, kv_num_heads = 2>(
                q, k, k, cache, cache, last, total
            )
        }
    """)
    model.opset_import.add(domain="com.microsoft", version=1)
    report = pc.check(model)
    assert (report.verdict, len(report.unchecked)) == ("valid", 0)


def test_the_lengths_that_an_embedding_counts_need_no_check():
    model = model_of("""
        g (int32[b, s] ids, int32[b, s] mask, float[9, 4] table, float[4] gamma, float[4, 12] w, float[12] c) => (y) {
            x, ends = com.microsoft.EmbedLayerNormalization(ids, "", table, table, "", gamma, gamma, mask)
            y = com.microsoft.Attention<num_heads = 2>(x, w, c, ends)
        }
    """)
    model.opset_import.add(domain="com.microsoft", version=1)
    report = pc.check(model)
    assert (report.unchecked, [each.input for each in report.element_conditions]) == ((), ["ids"])
