"""One small case for each kind of fault that the fuzzer has found in the check for a runtime."""

import onnx
import pytest
from symbolic import codes, model, shape

import primcheck as pc

EMPTY_SPLIT = "e = Shape <start = 1> (x)  s = SplitToSequence(x, e)"


@pytest.mark.parametrize("split", ["s = Shape <start = 1> (x)", "e = Shape <start = 1> (x)  s = Add(e, [2])"])
def test_an_empty_split_covers_no_axis_but_the_runtime_takes_it_for_none(split):
    made = model("float[n] x", split + "  parts = SplitToSequence(x, s)  y = Identity(parts)")
    assert [(each.code, each.op) for each in pc.check(made).errors] == [("dim-mismatch", "SplitToSequence")]
    assert pc.check(made, target="onnxruntime").verdict == "undecided"


@pytest.mark.parametrize(("first", "verdict"), [("s = Identity(x)", "invalid"), (EMPTY_SPLIT, "undecided")])
def test_a_target_survives_a_map_of_what_is_no_known_sequence(first, verdict):
    nodes = first + "  y = SequenceMap(s) <body = b (float[] p) => (float[] q) { q = Neg(p) }>"
    assert pc.check(model("float[n] x", nodes), target="onnxruntime").verdict == verdict


def test_a_runtime_skips_the_frame_length_of_an_empty_batch():
    made = model("float[0, 3, 1] x, float[0] w", "y = STFT <onesided = 0> (x, 1, w)")
    assert pc.check(made).verdict == "invalid"
    assert pc.check(made, target="onnxruntime").verdict == "undecided"


@pytest.mark.parametrize(("operator", "dtype"), [("QuantizeLinear", "float"), ("DequantizeLinear", "uint8")])
def test_a_runtime_takes_a_scale_by_channel_before_the_specification_does(operator, dtype):
    made = model(f"{dtype}[1, 2] x, float[2] scale", f"y = {operator}(x, scale)", opset=10)
    assert pc.check(made).verdict == "invalid"
    assert pc.check(made, target="onnxruntime").verdict == "undecided"


def test_flatten_counts_from_the_end_only_from_opset_11():
    old, new = (model("float[n, 3] x", "y = Flatten <axis = -1> (x)", opset=opset) for opset in (10, 11))
    assert (codes(pc.check(old)), pc.check(new).verdict) == (["invalid-attribute"], "valid")
    assert [each.code for each in pc.check(old, target="onnxruntime").errors] == ["target-load"]


def test_a_runtime_takes_that_axis_where_it_does_not_know_the_rank():
    made = model("float[n] x, int64[k] s", "r = Reshape(x, s)  y = Flatten <axis = -1> (r)", opset=10)
    assert pc.check(made, target="onnxruntime").verdict == "undecided"


def test_a_runtime_refuses_a_constant_negative_index_of_an_old_one_hot():
    made = model("float[2] values", "y = OneHot([-1], 3, values)", opset=10)
    assert [each.code for each in pc.check(made, target="onnxruntime").errors] == ["target-load"]


def test_a_runtime_may_fail_on_attention_to_values_of_no_width():
    made = model("float[1, 2, 1, 2] x, float[1, 2, 1, 0] v", "y = Attention(x, x, v)", opset=23)
    assert (pc.check(made).verdict, pc.check(made, target="onnxruntime").verdict) == ("valid", "undecided")


@pytest.mark.parametrize(("scale", "verdict"), [("float16", "valid"), ("float", "invalid")])
def test_a_runtime_needs_a_scale_of_the_inputs_dtype_to_normalize(scale, verdict):
    made = model(f"float16[n, 4] x, {scale}[4] w", "y = RMSNormalization(x, w)", opset=23)
    assert (pc.check(made).verdict, pc.check(made, target="onnxruntime").verdict) == ("valid", verdict)


def test_a_runtime_may_not_know_the_shapes_in_a_sequence_on_loading():
    ways = "then_branch = t () => (b) { b = Squeeze(item, [1]) }, else_branch = e () => (c) { c = Identity(item) }"
    through = "s = SequenceConstruct(x, x)  item = SequenceAt(s, 0)", "item = Identity(x)"
    models = (model("float[n, 4] x", f"{nodes}  y = If(False) <{ways}>") for nodes in through)
    assert [pc.check(each, target="onnxruntime").verdict for each in models] == ["undecided", "invalid"]


def test_a_loss_whose_labels_a_runtime_does_not_check_has_no_sure_shape():
    nodes = 'labels = NonZero(x)  y = SoftmaxCrossEntropyLoss <reduction = "none"> (scores, labels)'
    made = model("float[n] x, float[1, 3, 2] scores", nodes)
    assert shape(pc.check(made)) == "1, 2"
    assert pc.check(made, target="onnxruntime").outputs["y"].shape.static is None


def test_a_runtime_may_take_empty_frames_from_no_signals():
    made = model("float[0, 0, 1] x, float[0] window", "y = STFT(x, 3, window)")
    assert (pc.check(made).verdict, pc.check(made, target="onnxruntime").verdict) == ("invalid", "undecided")


def test_a_runtime_does_not_excuse_too_few_pads_for_unpooling():
    nodes = "y = MaxUnpool <kernel_shape = [2, 2], pads = [0, 0]> (x, at, [1, 1, 4, 4])"
    made = model("float[1, 1, 2, 2] x, int64[1, 1, 2, 2] at", nodes)
    assert codes(pc.check(made, target="onnxruntime")) == codes(pc.check(made)) != []


def test_compress_takes_no_scalar():
    old, new = (model("float x, bool[1] mask", "y = Compress(x, mask)", opset=opset) for opset in (10, 11))
    assert codes(pc.check(old)) == codes(pc.check(new)) == ["rank-mismatch"]
    assert [pc.check(each, target="onnxruntime").verdict for each in (old, new)] == ["undecided", "invalid"]


def test_a_part_that_a_runtime_skips_tells_nothing_of_an_unknown_one():
    nodes = "first = Concat <axis = 1> (x, empty)  y = Concat <axis = 1> (first, empty)"
    report = pc.check(model("float[n, 3] x, float[0, 3] empty", nodes), dims={"n": 2}, target="onnxruntime")
    assert (report.verdict, report.outputs["y"].rank) == ("undecided", None)


def test_a_split_that_may_be_empty_does_not_count_the_parts():
    nodes = "n = Size(other)  sizes = Range(n, 1, -2)  parts = SplitToSequence(x, sizes)  y = SequenceLength(parts)"
    made = model("float[1] x, float[n] other", nodes)
    assert pc.check(made).outputs["y"].is_known
    assert not pc.check(made, target="onnxruntime").outputs["y"].is_known


def test_origins_are_traced_through_a_node_that_has_failed():
    pooled = "values, at = MaxPool <kernel_shape = [2, 1]> ([6, 2])  y = MaxUnpool <kernel_shape = [2, 1]> (values, at)"
    report = pc.check(model("float[2] x", pooled), target="onnxruntime")
    assert report.verdict == "invalid" and "internal-error" not in codes(report)


def test_a_runtime_may_refuse_a_local_function_in_a_map():
    made = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["": 18, "local": 1]>
        g (float[n] x) => (y) {
            s = SequenceConstruct (x)  y = SequenceMap (s) <body = b (float[] p) => (float[] q) { q = local.F (p) }> }
        <domain: "local", opset_import: ["": 18]> F (a) => (c) { b = Neg (a)  c = Neg (b) }""")
    assert (pc.check(made).verdict, pc.check(made, target="onnxruntime").verdict) == ("valid", "undecided")


@pytest.mark.parametrize(("sizes", "verdict"), [("0, 2", "invalid"), ("2, 0", "valid"), ("0", "valid")])
def test_a_runtime_counts_ngrams_only_in_some_rows(sizes, verdict):
    lengths = "min_gram_length = 1, max_gram_length = 1, max_skip_count = 0"
    pool = "ngram_counts = [0], ngram_indexes = [0], pool_int64s = [1]"
    made = model(f"int64[{sizes}] x", f'y = TfIdfVectorizer <mode = "TF", {lengths}, {pool}> (x)')
    assert (pc.check(made).verdict, pc.check(made, target="onnxruntime").verdict) == ("valid", verdict)


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ("v = Identity(fixed)", "valid"),
        ("v = Identity(open)", "undecided"),
        ("s = Concat <axis = 0> ([2, 1], [2])  v = Expand(1.0, s)", "undecided"),
    ],
)
def test_loading_mistakes_attention_on_values_of_an_unknown_width(values, verdict):
    inputs = "float[2, 2, 8] q, float[2, 1, 4] k, float[2, 1, 2] fixed, float[2, 1, n] open"
    made = model(inputs, f"{values}  a = Attention <q_num_heads = 4, kv_num_heads = 2> (q, k, v)  y = Shape(a)", 24)
    assert pc.check(made, target="onnxruntime").verdict == verdict


@pytest.mark.parametrize(("flag", "verdict"), [("True", "valid"), ("", "invalid")])
def test_a_runtime_needs_the_rank_of_a_condition_that_the_loop_leaves_out(flag, verdict):
    body = "b (int64 turn, bool[] going, float[] old) => (again, new) { again = Identity(going)  new = Neg(old) }"
    made = model("float[n] x", f"y = Loop(2, {flag}, x) <body = {body}>")
    assert (pc.check(made).verdict, pc.check(made, target="onnxruntime").verdict) == ("valid", verdict)


def test_a_runtime_may_refuse_an_attribute_in_a_body_that_never_runs():
    step = 'again = Identity(going)  new = Identity(old)  unused = Pad <mode = "x"> (x, [0, 0])'
    body = f"b (int64 turn, bool going, old) => (again, new) {{ {step} }}"
    made = model("float[n] x", f"y = Loop(0, True, x) <body = {body}>")
    assert pc.check(made, target="onnxruntime").verdict == "undecided"


@pytest.mark.parametrize(("body", "verdict"), [("r = Neg(q)", "invalid"), ("r = OptionalHasElement(p)", "valid")])
def test_a_runtime_takes_no_optional_that_a_function_does_not_read(body, verdict):
    graph = "g (float[n] x) => (y) { maybe = Optional(x)  y = local.F(maybe, x) }"
    function = f'<domain: "local", opset_import: ["" : 18]> F (p, q) => (r) {{ {body} }}'
    made = onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : 18, "local" : 1]> {graph} {function}')
    assert (pc.check(made).verdict, pc.check(made, target="onnxruntime").verdict) == ("valid", verdict)


@pytest.mark.parametrize(("exponent", "elements"), [(2, (9,)), (39, None)])
def test_a_runtime_raises_integers_to_a_power_in_doubles(exponent, elements):
    made = model("float[n] x", f"y = Pow([3], {exponent})")
    assert pc.check(made, target="onnxruntime").values["y"].elements == elements


@pytest.mark.parametrize(
    ("size", "nodes", "verdict"),
    [
        (2, "m = Unsqueeze(s, [1])  y = Add(m, s)", "undecided"),
        (2, "m = Unsqueeze(s, [0])  c = Cast <to = 6> (m)  d = Cast <to = 6> (s)  y = Mul(d, c)", "undecided"),
        ("n", "m = Unsqueeze(s, [1])  y = Add(m, s)", "valid"),
        (2, "m = Reshape(s, [3, 1])  y = Add(m, s)", "valid"),
        (2, "m = Unsqueeze([1, 2], [1])  y = Add(m, s)", "valid"),
    ],
)
def test_arithmetic_on_a_matrix_of_a_fixed_shape_may_be_refused(size, nodes, verdict):
    made = model(f"float[{size},1,3] x", f"s = Shape(x)  {nodes}")
    assert pc.check(made, target="onnxruntime==1.24").verdict == verdict
    assert pc.check(made, target="onnxruntime==1.23").verdict == "valid"


@pytest.mark.parametrize(("node", "opset"), [('Resize(x, "", s)', 17), ("Resize(x, s)", 10), ("Upsample(x, s)", 9)])
def test_surplus_scales_tell_no_rank_since_a_runtime_overlooks_them_in_an_empty_result(node, opset):
    made = model("float[] x", f"s = Identity([1.0, 1.0, 2.0, 1.0])  y = {node}", opset=opset)
    assert pc.check(made).outputs["y"].rank == 4
    assert pc.check(made, target="onnxruntime").outputs["y"].rank is None


@pytest.mark.parametrize(("last", "verdict"), [(1, "undecided"), (2, "invalid")])
def test_surplus_scales_are_a_sure_fault_only_if_the_result_has_elements(last, verdict):
    made = model("float[] x", 'y = Resize(x, "", [1.0, 1.0, 0.5, 1.0])')
    given = {"x": pc.AbstractTensor((1, 1, last), "float32")}
    assert pc.check(made, inputs=given).verdict == "invalid"
    assert pc.check(made, inputs=given, target="onnxruntime").verdict == verdict


def test_surplus_scales_for_a_declared_rank_are_refused_on_loading():
    made = model("float[n, h, w] x", 'y = Resize(x, "", [1.0, 1.0, 0.5, 1.0])')
    assert [each.code for each in pc.check(made, target="onnxruntime").errors] == ["target-load"]
