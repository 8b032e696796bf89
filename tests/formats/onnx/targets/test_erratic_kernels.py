"""Under a target, no node passes on the empty tensors on which that release crashes or gives another shape."""

import pytest
from onnx_text import model_of

import primcheck as pc

OLD, NEWEST = "onnxruntime==1.22", "onnxruntime==1.32"
PICKED = "(float[n, 3] x, bool[n] keep) => (y) {{ rows = Compress <axis = 0> (x, keep)  {} }}"


def model(text):
    return model_of(f"g {text}", 17)


def recurrence(op, gates, shape):
    inputs = f"float{shape} x, float[1, {gates}, {shape[2]}] w, float[1, {gates}, 1] r"
    return f"({inputs}) => (y) {{ y = {op} <hidden_size = 1> (x, w, r) }}"


@pytest.mark.parametrize(
    ("text", "in_the_newest"),
    [
        (recurrence("GRU", 3, [2, 0, 2]), "undecided"),
        (recurrence("GRU", 3, [0, 2, 2]), "undecided"),
        (recurrence("LSTM", 4, [2, 0, 2]), "undecided"),
        (recurrence("RNN", 1, [0, 2, 2]), "valid"),
        ("(float16[1, 2, 0] x, float16[2] s) => (y) { y = InstanceNormalization (x, s, s) }", "undecided"),
        ("(float[2, 0] x) => (y) { y = Unique <axis = 0> (x) }", "undecided"),
        ("(float[0, 4] x) => (y) <int64[1] k = {2}> { y, at = TopK (x, k) }", "valid"),
        ("(float[0, 4] x, float[4] v) => (y) { y = MatMul (x, v) }", "valid"),
        ("(float[1, 3, 0] x, float[2, 0, 5] w) => (y) { y = MatMul (x, w) }", "valid"),
        ("(float[0, 3] x) => (y) { y = ArgMax <axis = -1> (x) }", "valid"),
        ("(float[0, 3] x) => (y) { y = ReduceSum <noop_with_empty_axes = 1> (x) }", "valid"),
    ],
)
def test_a_node_passes_only_for_a_release_that_runs_it(text, in_the_newest):
    assert pc.check(model(text)).verdict == "valid"
    assert pc.check(model(text), target=OLD).verdict == "undecided"
    assert pc.check(model(text), target=NEWEST).verdict == in_the_newest


@pytest.mark.parametrize(
    "text",
    [
        recurrence("LSTM", 4, [0, 2, 2]),
        "(float[1, 2, 0] x, float[2] s) => (y) { y = InstanceNormalization (x, s, s) }",
        "(float[2, 0] x) => (y) { y = Unique <axis = 1> (x) }",
        "(float[0, 3, 4] x, float[4, 5] w) => (y) { y = MatMul (x, w) }",
        "(float[0, 3] x) => (y) { y = ArgMax <axis = 1> (x) }",
    ],
)
def test_other_empty_tensors_pass(text):
    assert pc.check(model(text), target=OLD).verdict == "valid"


def test_an_input_is_assumed_not_to_be_empty():
    report = pc.check(model("(float[n, 4] x) => (y) <int64[1] k = {2}> { y, at = TopK (x, k) }"), target=OLD)
    assert (report.verdict, list(map(str, report.assumptions))) == ("valid", ["n >= 1"])


def test_where_the_data_may_leave_no_rows_a_negative_axis_may_keep_its_size():
    text = PICKED.format("mean = ReduceMean <axes = [-1]> (rows)  y = Sub (rows, mean)")
    old, newest = (pc.check(model(text), target=target) for target in (OLD, NEWEST))
    assert str(old.values["mean"]) == "float32[n0, 3 if n0 == 0 else 1]"
    assert str(newest.values["mean"]) == "float32[n0, 1]"
    assert (old.verdict, str(old.outputs["y"])) == ("valid", "float32[n0, 3]")
    assert [each.op for each in old.unchecked] == ["ReduceMean"]


def test_and_one_that_is_dropped_leaves_the_rank_open():
    text = PICKED.format("y = ReduceMean <axes = [-1], keepdims = 0> (rows)")
    assert pc.check(model(text), target=OLD).outputs["y"].rank is None
