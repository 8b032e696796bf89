"""Which constants hold a dynamic axis at one size."""

import numpy as np
import onnxruntime
import pytest
from onnx_text import model_of

import primcheck as pc

TWICE = """g (float[n,16] x) => (float[] y) <int64[3] halves = {1, 2, 8}, int64[2] row = {1, 16}> {
    split = Reshape (x, halves)  active = Relu (split)  y = Reshape (active, row) }"""
FOLDED = """g (float[batch,6,4] x) => (float[] y) <int64[3] boxes = {1, -1, 2}> { y = Reshape (x, boxes) }"""
STATE = """g (float[batch,8] x) => (float[] y) <float[2,8] state = {0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}> {
    shape = Shape (x)  spread = Expand (state, shape)  y = Concat <axis = 1> (x, spread) }"""


def baked(text, **keywords):
    return [each for each in pc.check(model_of(text), **keywords).diagnostics if each.code == "baked-size"]


def reshaping(dims, target):
    entries = ", ".join(map(str, target))
    return f"""g (float[{dims}] x, float[n,1] ids) => (float[] y, float[] z)
        <int64[{len(target)}] to = {{{entries}}}, float[2,1] pair = {{0, 0}}> {{
        y = Reshape (x, to)  z = Concat <axis = 1> (ids, pair) }}"""


def test_every_baked_node_is_named_with_its_constant():
    found = baked(TWICE)
    assert [(each.value, each.severity, each.origins[0]) for each in found] == [
        ("split", "warning", "halves"),
        ("y", "warning", "row"),
    ]
    assert "entry 0 of [1, 2, 8]" in found[0].message and "entry 0 of [1, 16]" in found[1].message


def test_mending_what_is_named_frees_the_axis():
    assert [each.value for each in baked(TWICE.replace("{1, 2, 8}", "{0, 2, 8}"))] == ["y"]
    assert pc.check(model_of(TWICE.replace("{1,", "{0,"))).verdict == "valid"


def test_the_text_shows_one_fault_and_lists_each_constant():
    text = str(pc.check(model_of(TWICE)))
    assert "(1 warning)" in text and text.count("warning[baked-size]") == 1
    assert "- entry 0 of [1, 16], from weight `row`, seems to stand for n, at `y`" in text


@pytest.mark.parametrize(
    ("dims", "target", "position", "meant"),
    [
        ("n,6,4", (2, 6, 2, 2), 0, "n"),
        ("n,6,4", (12, 4), 0, "6 * n"),
        ("6,n,4", (6, 4, 2), 1, "2 * n"),
        ("2,n,4", (2, 2, 4), 1, "n"),
        ("n,7,8", (2, 7, -1, 4), 0, "n"),  # the -1 happens to be n too
    ],
)
def test_the_entry_is_the_one_that_covers_the_axis(dims, target, position, meant):
    (found,) = [each for each in baked(reshaping(dims, target)) if each.value == "y"]
    assert found.culprit == f"entry {position} of {list(target)}, from weight `to`, seems to stand for {meant}"


def test_a_size_of_one_keeps_its_place_among_other_ones():
    (found,) = baked("g (float[1,c,4] x) => (float[] y) <int64[4] to = {1, 1, 2, 2}> { y = Reshape (x, to) }")
    assert found.culprit == "entry 1 of [1, 1, 2, 2], from weight `to`, seems to stand for c"


def test_no_entry_is_named_where_several_would_do():
    (found,) = baked("""g (float[9,n,4] x) => (float[] y) <int64[2] rows = {-1, 4}, int64[4] to = {1, 9, 1, 4}> {
        flat = Reshape (x, rows)  y = Reshape (flat, to) }""")
    assert found.culprit == "[1, 9, 1, 4], from weight `to`, is fixed"


def test_a_scalar_is_shown_in_the_shape_that_it_goes_into():
    (found,) = baked("""g (float[seq,b,4] x) => (float[] y) <int64[1] ten = {10}, int64[1] four = {4}> {
        middle = Shape <start = 1, end = 2> (x)  to = Concat <axis = 0> (ten, middle, four)  y = Reshape (x, to) }""")
    assert found.culprit == "entry 0 of [10, b, 4], from weight `ten`, seems to stand for seq"


def test_nodes_in_a_branch_are_named():
    found = baked("""g (float[n,4] x) => (float[] z) <int64[3] to = {1, 2, 2}, int64[2] row = {1, 4}, bool on = {1}> {
        y = Reshape (x, to)
        z = If <then_branch = a () => (float[] p) { p = Reshape (y, row) },
                else_branch = b () => (float[] q) { q = Identity (x) }> (on) }""")
    assert [each.value for each in found] == ["y", "p"]


def test_a_constant_that_is_expanded_is_blamed_and_not_the_shape():
    (found,) = baked(STATE)
    assert (found.value, found.origins[0]) == ("spread", "state")
    assert found.culprit == "axis 0 of float32[2, 8], from weight `state`, seems to stand for batch"


def test_the_chain_through_an_expand_ends_at_the_constant_that_was_too_large():
    (error,) = pc.check(model_of(STATE), dims={"batch": 1}).errors
    chains = {label.name: label.chain[-1].value for label in error.labels}
    assert chains == {"x": "x", "spread": "state"}


def test_a_fixed_input_is_blamed_with_its_own_type():
    found = baked("g (float[t,t] x, float[6,6] mask) => (float[] y) { y = Add (x, mask) }")
    assert {str(label.abstract) for each in found for label in each.labels} == {"float32[t, t]", "float32[6, 6]"}
    assert found and all("`mask`" in each.help for each in found)


@pytest.mark.parametrize(
    "text",
    [
        "g (float[b,c,5] x) => (float[] y) <float[1,3,1] w = {1, 2, 3}> { y = Conv (x, w) }",
        "g (float[b,c] x) => (float[] y) <float[3,1] w = {1, 2, 3}> { y = MatMul (x, w) }",
        "g (float[b,c] x) => (float[] y) <float[1,3] w = {1, 2, 3}> { t = Transpose (w)  y = MatMul (x, t) }",
    ],
)
def test_a_size_that_the_weights_fix_is_a_condition_and_no_finding(text):
    report = pc.check(model_of(text))
    assert [each.expr for each in report.conditions] == ["c == 3"]
    assert not report.diagnostics


def test_a_batch_that_is_flattened_into_a_layer_is_blamed_on_the_reshape():
    (found,) = baked("""g (float[batch,3] x) => (float[] y) <int64[2] row = {1, -1}, float[3,1] w = {1, 2, 3}> {
        flat = Reshape (x, row)  y = MatMul (flat, w) }""")
    assert (found.value, found.severity) == ("flat", "warning")


def test_a_batch_that_is_folded_into_another_axis_is_a_note():
    model = model_of(FOLDED.replace("float[] y", "float[?,?,?] y"))
    session = onnxruntime.InferenceSession(model.SerializeToString())
    assert session.run(None, {"x": np.zeros((3, 6, 4), np.float32)})[0].shape == (1, 36, 2)
    report = pc.check(model)
    assert report.verdict == "valid"
    assert [(each.code, each.severity, each.origins[0]) for each in report.diagnostics] == [
        ("baked-size", "note", "boxes")
    ]


@pytest.mark.parametrize(
    "body",
    [
        "y = Reshape (x, rows)",
        "y = ReduceSum <keepdims = 0> (x, first)",
        "shape = Shape (x)  folded = Reshape (x, boxes)  active = Relu (folded)  y = Reshape (active, shape)",
        "shape = Shape (x)  folded = Reshape (x, boxes)  back = Reshape (folded, shape)  y = ReduceSum (back, first)",
    ],
)
def test_a_batch_that_is_stacked_reduced_or_unfolded_again_is_no_fault(body):
    constants = "<int64[2] rows = {-1, 4}, int64[1] first = {0}, int64[3] boxes = {1, -1, 2}>"
    assert not baked(f"g (float[batch,6,4] x) => (float[] y) {constants} {{ {body} }}")


@pytest.mark.parametrize(
    "text",
    [
        "g (float[batch,4] x) => (float[] y) { y = Relu (x) }",
        "g (float[batch,c,5] x) => (float[] y) <float[1,3,1] w = {1, 2, 3}> { y = Conv (x, w) }",
    ],
)
def test_a_healthy_model_is_not_inferred_again(text, monkeypatch):
    monkeypatch.setattr("primcheck.graph.verdict.baked_sizes.find_bakes", None)
    assert not baked(text)


def test_the_text_names_each_node_that_shares_a_constant():
    nodes = " ".join(f"{name} = Reshape (x, row)" for name in "abcdef")
    text = str(pc.check(model_of(TWICE.replace("split = ", f"{nodes} split = "))))
    assert "at `a`, `b`, `c`, `d`, `e`, `f` and `y`" in text
