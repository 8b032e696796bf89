"""Quantized, fused and classical operators, held against ONNX Runtime."""

import attrs
import numpy as np
import onnx
import onnxruntime
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema
from runtime_nodes import CACHE, GQA, RUNNABLE, X
from single_nodes import f16, f32, i8, i32, i64, microsoft, runs, u8

import primcheck as pc
from primcheck.abstract import evaluate, on_inputs_only
from primcheck.formats.onnx.table import MICROSOFT

SIZES = {"b": 2, "s": 3}


@pytest.mark.parametrize("name", RUNNABLE)
def test_symbolic_shapes_are_the_runtimes(name):
    node = RUNNABLE[name]
    for sizes in (SIZES, {"b": 1, "s": 4}):
        report = pc.check(node.model(sizes, symbolic=True))
        assert report.verdict in ("valid", "conditional")
        assert not [each.code for each in report.diagnostics if each.code != "baked-size"]
        for inferred, actual in zip(report.outputs.values(), node.run(**sizes), strict=True):
            if isinstance(actual, list):
                assert evaluate(inferred.count, sizes) == len(actual)
                continue
            assert inferred.dtype.numpy == actual.dtype
            for dim, size in zip(inferred.shape, actual.shape, strict=True):
                assert evaluate(dim, sizes) == size if on_inputs_only(dim) else inferred.waits_on_data


WITH_KERNELS = """
    gelu quick-gelu bias-gelu fast-gelu fused-matmul fused-matmul-batch transpose-matmul fused-gemm fused-conv nhwc-pool
    q-add q-mul q-sigmoid q-leaky q-softmax q-concat q-where q-pool q-global-pool q-conv-nhwc quantize-16 dequantize-16
    range trilu gather-nd expand-dims unique grid-sample quantize-axis quantize-blocks dequantize dynamic-quantize
    matmul-integer q-matmul conv-integer q-conv prelu split-strings normalize-strings tf-idf
    linear-attention-shared
"""


@pytest.mark.parametrize("name", WITH_KERNELS.split())
def test_values_are_the_runtimes(name):
    node = RUNNABLE[name]
    for ours, theirs in zip(pc.run(node.model(SIZES), node.feeds(SIZES)).values(), node.run(**SIZES), strict=True):
        if theirs.dtype.kind == "O":
            np.testing.assert_array_equal(ours, theirs)
        else:  # a tie may round either way
            step = 1 if theirs.dtype.itemsize == 1 else 1e-5
            np.testing.assert_allclose(np.asarray(ours, float), theirs, rtol=1e-4, atol=step)


def edit(name, index, new):
    return RUNNABLE[name].replacing(index, new)


FAULTS = [
    (edit("skip-norm", 2, f16(32)), "dtype-mismatch"),
    (edit("skip-norm", 3, f32(33)), "dim-mismatch"),
    (edit("skip-norm", 2, None), "arity"),
    (edit("embed", 0, i64("b", "s")), "unsupported-dtype"),
    (edit("embed", 3, f32(2, 32)), "index-out-of-range"),
    (edit("attention", 1, f32(31, 48)), "dim-mismatch"),
    (edit("attention", 3, i32(5)), "dim-mismatch"),
    (RUNNABLE["attention"].setting(num_heads=5), "not-divisible"),
    (RUNNABLE["attention"].setting(num_heads=2.0), "attribute-type"),
    (edit("mha", 2, f32("b", 6, 12)), "dim-mismatch"),
    (edit("mha", 5, f32(3, 1, "s", 7)), "broadcast-mismatch"),
    (edit("gqa", 3, f32("b", 4, 5, 16)), "dim-mismatch"),
    (edit("gqa", 4, None), "arity"),
    (edit("gqa", 4, f16("b", 2, 5, 16)), "dtype-mismatch"),
    (RUNNABLE["gqa"].setting(kv_num_heads=3), "invalid-attribute"),
    (edit("rotary", 1, i64("b", "s", value=9)), "index-out-of-range"),
    (edit("rotary-heads", 1, i64(1, value=7)), "index-out-of-range"),
    (edit("n-bits", 0, X), "dim-mismatch"),
    (edit("n-bits", 2, f32(6, 2)), "dim-mismatch"),
    (RUNNABLE["n-bits"].setting(block_size=24), "invalid-attribute"),
    (edit("gather-blocks", 2, f32(9, 2)), "dim-mismatch"),
    (edit("moe", 1, f32("b", 4)), "dim-mismatch"),
    (edit("bias-gelu", 1, f32(1)), "dim-mismatch"),
    (edit("fused-conv", 3, f32("b", 5, 1, 1)), "dim-mismatch"),
    (edit("q-add", 3, i8(4)), "dtype-mismatch"),
    (edit("q-add", 3, u8(5)), "broadcast-mismatch"),
    (edit("q-gemm", 4, f32(4)), "dim-mismatch"),
    (edit("q-conv", 4, f32(4)), "dim-mismatch"),
    (edit("dynamic-lstm", 1, i8(1, 12, 5)), "dim-mismatch"),
    (edit("quantize-axis", 0, f32("s", 4)), "dim-mismatch"),
    (edit("quantize-blocks", 0, f32("s", 7)), "dim-mismatch"),
    (edit("matmul-integer", 3, i8(4)), "dim-mismatch"),
    (edit("dropout", 1, f32(value=1)), "invalid-value"),
    (edit("extractor", 1, i64(2, value=3)), "index-out-of-range"),
    (edit("scaler", 0, f32("b", 4)), "dim-mismatch"),
    (edit("zip-map", 0, f32("b", 4)), "dim-mismatch"),
    (edit("linear-classes", 0, f32("b", 4)), "dim-mismatch"),
    (edit("svm-binary", 0, f32("b", 2)), "dim-mismatch"),
    (edit("tree-binary", 0, f32("b", 2)), "index-out-of-range"),
    (RUNNABLE["scaler"].setting(scale=[1.0]), "invalid-attribute"),
    (RUNNABLE["pad"].setting(mode="symmetric"), "invalid-attribute"),
    (edit("pad", 1, i64(6, value=2)).setting(mode="reflect"), "invalid-value"),
    (RUNNABLE["rotary"].setting(num_heads=4), "dim-mismatch"),
    (RUNNABLE["rotary-streams"].setting(num_heads=0), "invalid-attribute"),
    (RUNNABLE["rotary-streams"].setting(mrope_section=[4, 2, 1]), "dim-mismatch"),
    (RUNNABLE["rotary-streams"].setting(mrope_section=[4, 4]), "invalid-attribute"),
    (RUNNABLE["decoder-self"].setting(past_present_share_buffer=0), "invalid-attribute"),
    (edit("decoder-self", 7, i32(1, 1, value=2)), "rank-mismatch"),
    (edit("decoder-cross", 3, i32("b")), "rank-mismatch"),
    (RUNNABLE["skip-norm"].setting(epsilon=-1.0), "invalid-attribute"),
    (RUNNABLE["embed"].setting(epsilon=-1.0), "invalid-attribute"),
    (RUNNABLE["bnb4"].setting(quant_type=2), "invalid-attribute"),
    (RUNNABLE["tokenizer"].setting(mincharnum=0), "invalid-attribute"),
    (edit("group-norm", 1, f32(2)), "dim-mismatch"),
    (edit("unpool", 2, i64(3, value=9)), "dim-mismatch"),
]


@pytest.mark.parametrize(("node", "code"), FAULTS, ids=lambda each: getattr(each, "name", each))
def test_what_the_runtime_refuses_is_an_error(node, code):
    assert not runs(node.run, **SIZES)
    assert next(each.code for each in node.check(**SIZES).diagnostics if each.is_error) == code


@pytest.mark.parametrize(
    "node",
    [
        edit("prelu", 0, f32("b", 1, 2, 2)),
        edit("imputer", 0, f32("b", 4)),
        edit("linear-classes", 0, f32("b", 2)),
        edit("skip-norm", 1, f32(4, "s", 32)),
        edit("group-norm", 1, f32()),
        edit("group-norm", 2, f32(4, 1)),
        edit("q-gemm", 8, None),
    ],
    ids=lambda node: node.name,
)
def test_what_only_the_runtime_allows_is_a_warning(node):
    assert runs(node.run, **SIZES)
    assert [each.code for each in node.check(**SIZES).diagnostics] == ["nonstandard"]


@pytest.mark.parametrize("name", ["embed", "rotary"])
def test_a_position_table_limits_the_sequence(name):
    report = pc.check(RUNNABLE[name].model(SIZES, symbolic=True))
    for length in (9, 10):
        assert report.accepts(b=1, s=length) == runs(RUNNABLE[name].run, b=1, s=length) == (length == 9)


@pytest.mark.parametrize("total", [2, 3, 5, 6, 7, 8, 9])
@pytest.mark.parametrize("sizes", [{"b": 1, "s": 3}, {"b": 2, "s": 3}, {"b": 2, "s": 1}], ids=str)
def test_grouped_attention_grows_its_cache_or_fits_in_it(sizes, total):
    lengths = i32("b", value=total - 1), i32(value=total)
    node = microsoft("GroupQueryAttention", f32("b", "s", 64), X, X, CACHE, CACHE, *lengths, outputs="ykv", **GQA)
    report = node.check(**sizes)
    assert (report.verdict == "valid") == runs(node.run, **sizes)
    if report.verdict == "valid":
        assert report.outputs["k"].shape == node.run(**sizes)[1].shape


OFFSETS = i32("b", "s"), i32("b + 1")
PIXELS = f32("b", "s", 4, 8)
# The runtime has these for GPUs only, so their shapes are taken from its documentation.
GPU_ONLY = [
    (microsoft("GroupNorm", PIXELS, f16(8), f16(8), groups=2, activation=1), ("b", "s", 4, 8)),
    (microsoft("SkipGroupNorm", PIXELS, f32(8), f32(8), f32("b", 1, 1, 8), groups=2, activation=0), ("b", "s", 4, 8)),
    (microsoft("BiasSplitGelu", X, f32(32)), ("b", "s", 16)),
    (
        microsoft(
            "SparseAttention",
            X,
            X,
            X,
            CACHE,
            CACHE,
            i32(1, 3),
            i32(1, 3),
            i32(),
            i32("b"),
            outputs="oyv",
            num_heads=2,
            kv_num_heads=2,
            sparse_block_size=16,
        ),
        ("b", 2, 5, 16),
    ),
    (microsoft("SwiGLU", X, X), ("b", "s", 32)),
    (microsoft("BiasAdd", X, f32(32), X), ("b", "s", 32)),
    (microsoft("BiasSoftmax", X, f32("b", 1, 32), axis=2, is_inner_broadcast=1), ("b", "s", 32)),
    (microsoft("BiasDropout", X, f32(32), X), ("b", "s", 32)),
    (microsoft("GemmFastGelu", X, f32(32, 5), f32(5)), ("b", "s", 5)),
    (microsoft("NhwcConv", PIXELS, f32(5, 1, 3, 8)), ("b", "s", 2, 5)),
    (microsoft("NhwcFusedConv", PIXELS, f32(5, 8, 1, 3), activation="Relu"), ("b", "s", 2, 5)),
    (microsoft("PackedAttention", f32(6, 32), f32(32, 48), f32(48), *OFFSETS, num_heads=2), (6, 16)),
    (microsoft("PackedMultiHeadAttention", f32(6, 2, 3, 8), None, None, None, *OFFSETS, num_heads=2), (6, 16)),
    (microsoft("RestorePadding", f32(6, 32), OFFSETS[0]), ("b", "s", 32)),
    (microsoft("RemovePadding", X, i32("b"), outputs="oiym"), ("b + 1",)),
    (microsoft("RelativePositionBias", f32(32, 4), i64(value=3), i64(value=3), max_distance=9), (1, 4, 3, 3)),
    (
        microsoft(
            "GatedRelativePositionBias",
            X,
            f32(32),
            f32(1, 2, "s", "s"),
            f32(16, 8),
            f32(8),
            f32(1, 2, 1, 1),
            num_heads=2,
        ),
        ("b", 2, "s", "s"),
    ),
    (microsoft("GemmaRotaryEmbedding", X, *[f16("b", 2, "s", 32)] * 4, outputs="yk"), ("b", 2, "s", 32)),
    (microsoft("QLinearReduceMean", u8("b", "s"), f32(), u8(), f32(), u8(), axes=[1], keepdims=0), ("b",)),
]


@pytest.mark.parametrize(("node", "shape"), GPU_ONLY, ids=lambda each: getattr(each, "name", ""))
def test_documented_shapes(node, shape):
    report = pc.check(node.model(SIZES, symbolic=True))
    assert (report.verdict, report.outputs["y"].shape) == ("valid", shape)


def test_an_attribute_that_the_runtimes_schema_requires_must_be_there():
    schemas = {f"{each.domain}.{each.name}": each for each in get_all_operator_schema() if each.domain == MICROSOFT}
    nodes = [node for node in (*RUNNABLE.values(), *(node for node, _ in GPU_ONLY)) if node.name in schemas]
    for node in nodes:
        for name in (name for name, attribute in schemas[node.name].attributes.items() if attribute.required):
            rest = {key: value for key, value in node.attributes.items() if key != name}
            assert attrs.evolve(node, attributes=rest).check(**SIZES).verdict == "invalid", (node.name, name)


@pytest.mark.parametrize(
    ("start", "total", "length", "block_size", "verdict"),
    [(0, 3, 3, 2, "valid"), (1, 3, 3, 2, "invalid"), (0, 3, 4, 2, "invalid"), (0, 3, 3, 1, "invalid")],
)
def test_sparse_attention_holds_its_lengths_to_its_layout(start, total, length, block_size, verdict):
    layout, lengths = (i32(1, 3, value=start), i32(1, 3, value=0)), (i32(value=total), i32("b", value=length))
    heads = {"num_heads": 2, "kv_num_heads": 2}
    inputs = X, X, X, CACHE, CACHE, *layout, *lengths
    node = microsoft("SparseAttention", *inputs, outputs="ykv", sparse_block_size=block_size, **heads)
    assert node.check(**SIZES).verdict == verdict


def test_a_search_has_a_shape_but_leaves_the_verdict_open():
    report = microsoft("BeamSearch", i32("b", "s"), i32(1, value=20), None, i32(1), i32(1, value=4)).check(**SIZES)
    assert (report.verdict, report.outputs["y"].shape) == ("undecided", (2, 4, 20))


def test_a_form_without_a_rule_is_a_warning():
    report = RUNNABLE["causal-conv"].setting(channels_last=1).check(**SIZES)
    assert (report.verdict, [each.code for each in report.diagnostics]) == ("undecided", ["unknown-operator"])


def test_a_network_keeps_its_shapes_when_optimised_for_this_processor(tmp_path):
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["": 21]>
        net (float[b, 32, h, 6] x) => (float[b, 20, rows, columns] y) <float[4] scales = {1, 1, 2, 2}> {
            features = Conv<pads = [1, 1, 1, 1]>(x, w)
            active = Relu(features)
            pooled = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(active)
            y = Resize<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(pooled, "", scales)
        }
    """)
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((20, 32, 3, 3), "float32"), "w"))
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath, options.log_severity_level = str(tmp_path / "optimised.onnx"), 4
    onnxruntime.InferenceSession(model.SerializeToString(), options)
    before, after = pc.check(model), pc.check(options.optimized_model_filepath)
    assert (after.verdict, after.outputs) == (before.verdict, before.outputs)
