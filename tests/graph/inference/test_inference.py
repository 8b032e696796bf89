"""The inference pass: memoisation, poison, assumptions and verdicts."""

import numpy as np
import pytest
from onnx_text import model_of

import primcheck as pc
from primcheck.abstract import evaluate
from primcheck.graph.inference.refinement import _Refiner


def check(text, **options):
    return pc.check(model_of(text), **options)


def codes(report):
    return [(each.code, each.value) for each in report.diagnostics]


def test_two_equal_nonzero_nodes_have_counts_of_their_own():
    report = check("g (float[n] a, float[n] b) => (int64[] x, int64[] y) { x = NonZero (a) y = NonZero (b) }")
    assert report.outputs["x"].shape[1] != report.outputs["y"].shape[1]
    assert report.outputs["x"].waits_on_data
    assert report.verdict == "valid"


def test_a_repeated_node_repeats_its_condition_and_its_error():
    report = check("""g (float[n,3] a, float[m,3] b, float[4,4] w) => (float[] y) {
        c = Concat <axis = 1> (a, b)  d = Concat <axis = 1> (a, b)  x = MatMul (a, w)  y = MatMul (a, w) }""")
    assert [each.values for each in report.conditions] == [("c", "d")]
    assert codes(report) == [("dim-mismatch", "x"), ("dim-mismatch", "y")]


def test_a_fault_poisons_only_what_it_cannot_know():
    report = check("""g (float[n,4] a, float[n,5] b, float[n,7] c, int64[1,1] k) => (float[] y, float[] z) {
        bad = Add (a, b)  twice = Concat <axis = 1> (bad, bad)  y = Concat <axis = 0> (twice, c)  z = Mul (a, k) }""")
    assert codes(report) == [("broadcast-mismatch", "bad"), ("dtype-mismatch", "z")]
    assert report.outputs["y"] == pc.AbstractTensor(("2 * n", 7), "float32")
    assert report.outputs["z"].shape == ("n", 4)


def test_a_failed_node_teaches_no_facts():
    report = check("g (float[n,2,1] a, float[m,3,1] b) => (float[] y) { y = Concat <axis = 2> (a, b) }")
    assert report.verdict == "invalid"
    assert not report.conditions


def test_an_unknown_operator_leaves_the_verdict_undecided_and_the_check_goes_on():
    report = check("g (float[n,2] x) => (float[] y, float[] z) { y = com.example.SoftMax (x) z = Transpose (x) }")
    (warning,) = report.diagnostics
    assert (report.verdict, warning.code) == ("undecided", "unknown-operator")
    assert "Softmax" in warning.help
    assert report.outputs["z"].shape == (2, "n")


def test_a_size_that_inference_lost_is_not_put_down_to_the_data():
    text = """g (float[n] x, int64[1] given) => (float[] y) {
        dims = Shape (x)  real = Cast <to = 1> (dims)  log = Log (real)  lost = Cast <to = 7> (log)
        y = Reshape (x, %s) }"""
    assert check(text % "lost").verdict == "undecided"
    assert check(text % "given").verdict == "valid"


def test_what_only_an_empty_input_could_meet_is_an_error():
    report = check("g (float[n] x) => (float[] y) { z = Concat <axis = 0> (x, x) s = Shape (x) y = Reshape (z, s) }")
    assert report.verdict == "invalid"
    assert [str(each) for each in report.assumptions] == ["n >= 1"]


def test_an_empty_cache_is_not_assumed_away():
    report = check("""g (float[past] old, float[step] new) => (float[] y) <int64 zero = {0}> {
        all = Concat <axis = 0> (old, new)  y = Gather (all, zero) }""")
    assert report.verdict == "valid"
    assert [str(each) for each in report.assumptions] == ["past + step >= 1"]
    assert report.accepts(past=0, step=1)
    assert not report.accepts(past=0, step=0)


def test_a_default_that_decides_a_shape_is_used_with_a_note():
    text = "g (float[n,6] x, int64[2] target) => (float[] y) <int64[2] target = {-1, 3}> { y = Reshape (x, target) }"
    assert codes(check(text)) == [("default-used", "target")]
    assert check(text).outputs["y"].shape == ("2 * n", 3)
    assert check(text, read_values=False).outputs["y"].waits_on_data


def test_the_values_of_given_inputs_are_read_unless_forbidden():
    text = "g (float[12] x, int64[2] target) => (float[] y) { y = Reshape (x, target) }"
    inputs = {"target": np.array([3, 4])}
    assert check(text, inputs=inputs).outputs["y"].is_settled
    assert check(text, inputs=inputs, read_values=False).outputs["y"].waits_on_data


def test_nodes_may_come_in_any_order():
    assert check("g (float[n,2] x) => (float[] y) { y = Transpose (h) h = Relu (x) }").outputs["y"].shape == (2, "n")


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("float[n,3] y", []),
        ("float[rows,?] y", []),
        ("float[n,4] y", [("declared-shape", "y")]),
        ("float[1,3] y", [("declared-shape", "y")]),
        ("float[n] y", [("declared-shape", "y")]),
        ("float[m,3] y", [("declared-dim-name", "y")]),
        ("double[n,3] y", [("declared-dtype", "y")]),
    ],
)
def test_declarations_are_checked_and_never_trusted(declared, expected):
    report = check(f"g (float[n,3] x, float[m] other) => ({declared}) {{ y = Relu (x) }}")
    assert codes(report) == expected
    assert report.outputs["y"] == pc.AbstractTensor(("n", 3), "float32")


def test_a_run_of_stale_shapes_is_one_warning():
    report = check(
        "g (float[n,3] x) => (float[n,4] y) <float[n,4] a, float[n,4] b> { a = Relu (x) b = Neg (a) y = Abs (b) }"
    )
    assert codes(report) == [("declared-shape", "a")]


def test_a_size_that_nests_ever_deeper_becomes_unknown_without_exhausting_the_stack():
    steps = " ".join(f"h{i} = Slice (x{i}, one, last)  x{i + 1} = Concat <axis = 0> (h{i}, y)" for i in range(150))
    report = check(
        f"g (float[n] x0, float[m] y) => (float[] x150) <int64[1] one = {{3}}, int64[1] last = {{99}}> {{ {steps} }}"
    )
    assert report.verdict in ("valid", "undecided")
    assert max(len(str(value)) for value in report.values.values()) < 5000


def test_a_count_is_the_datas_only_if_the_data_reaches_the_mask():
    text = """g (float[n] x, bool[n] given) => (float[] y) <int64 zero = {0}, int64 one = {1}, int64[1] two = {2}> {
        n = Size (x)  steps = Range (zero, n, one)  lost = Cast <to = 9> (steps)
        kept = Compress (x, %s)  y = Reshape (kept, two) }"""
    lost, given = (check(text % mask) for mask in ("lost", "given"))
    assert (lost.verdict, lost.unchecked) == ("undecided", ())
    assert ([str(each) for each in given.conditions], [each.value for each in given.unchecked]) == (["n >= 2"], ["y"])


def test_a_lost_shape_is_not_traced_back_through_the_activations(monkeypatch):
    layers = " ".join(f"s{i} = Shape (x{i}) r{i} = Reshape (x{i}, s{i}) x{i + 1} = Relu (r{i})" for i in range(50))
    model = model_of(f"g (float[n,4] a) => (float[] x50) {{ x0 = com.example.Op (a) {layers} }}")
    looked_at, value = [], _Refiner.value
    monkeypatch.setattr(_Refiner, "value", lambda self, name, *rest: looked_at.append(name) or value(self, name, *rest))
    assert pc.check(model).verdict == "undecided"
    assert looked_at and all(name.startswith("s") for name in looked_at)


def test_a_lost_size_drops_out_of_a_long_dim():
    steps = ", ".join(f"int64[1] k{i} = {{{i}}}" for i in range(2, 10))
    slices = " ".join(f"s{i} = Slice (x, zero, far, zero, k{i})" for i in range(2, 10))
    report = check(f"""g (float[n] x) => (float[] y)
        <int64[1] zero = {{0}}, int64[1] all = {{-1}}, int64[1] far = {{9223372036854775807}}, {steps}> {{
        u = com.example.Op (x)  lost = Reshape (u, all)  n = Shape (x)  m = Shape (lost)
        head = Slice (lost, zero, n)  tail = Slice (x, m, far)  whole = Concat <axis = 0> (head, tail)  {slices}
        y = Concat <axis = 0> (whole, s2, s3, s4, s5, s6, s7, s8, s9) }}""")
    assert evaluate(report.outputs["y"].shape[0], {"n": 100}) == 100 + sum(len(range(0, 100, i)) for i in range(2, 10))
