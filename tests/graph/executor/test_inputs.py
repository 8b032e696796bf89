import numpy as np
import pytest
from onnx_text import graph_of

import primcheck as pc
from primcheck.api.running import random_inputs

ADD = "g (float[n] a, float[n] b) => (float[n] y) { y = Add(a, b) }"
CACHE = """g (float[past] cache, float[seq] x, float["past + seq"] mask) => (float[?] y) {
    joined = Concat<axis = 0>(cache, x)
    y = Mul(joined, mask)
}"""
HALVES = "g (float[n] x) => (float[?, 2] y) <int64[2] to = {-1, 2}> { [pairs] y = Reshape(x, to) }"


def ones(*shape):
    return np.ones(shape, np.float32)


def make_error(text, inputs):
    with pytest.raises(pc.CheckError) as raised:
        pc.run(graph_of(text), inputs)
    (diagnostic,) = raised.value.diagnostics
    return diagnostic


@pytest.mark.parametrize(
    "inputs", [[ones(2), ones(2)], {"b": pc.Tensor(ones(2)), "a": ones(2)}, ([1, 1], [1.0, 1.0])], ids=repr
)
def test_inputs_come_by_position_or_by_name(inputs):
    y = pc.run(graph_of(ADD), inputs)["y"]
    assert (y.tolist(), y.dtype) == ([2, 2], pc.float32)


@pytest.mark.parametrize(
    ("inputs", "code"),
    [
        ([ones(2)], "arity"),
        ([ones(2)] * 3, "arity"),
        ({"a": ones(2), "bb": ones(2)}, "arity"),
        ([ones(2), np.ones(2)], "dtype-mismatch"),
        ([ones(2), ones(2, 1)], "rank-mismatch"),
        ([ones(2), ones(3)], "dim-mismatch"),
        ([ones(2), None], "argument-kind"),
        ([ones(2), [[1.0], 2.0]], "argument-kind"),
    ],
)
def test_bad_inputs_are_refused(inputs, code):
    assert make_error(ADD, inputs).code == code


def test_an_expression_is_held_against_the_other_inputs():
    assert pc.run(graph_of(CACHE), [ones(0), ones(2), ones(2)], verify=True)["y"].shape == (2,)
    diagnostic = make_error(CACHE, [ones(3), ones(2), ones(4)])
    assert diagnostic.code == "dim-mismatch"
    assert "past = 3" in diagnostic.message


def test_a_size_is_solved_from_an_expression():
    text = 'g (float["2*n"] x) => (float[?] y) { y = Neg(x) }'
    assert pc.run(graph_of(text), [ones(6)], verify=True)["y"].shape == (6,)
    assert make_error(text, [ones(5)]).code == "dim-mismatch"


def test_a_violated_condition_is_named_with_its_node_before_any_work():
    done = []
    with pytest.raises(pc.CheckError) as raised:
        pc.run(graph_of(HALVES), [ones(5)], progress=lambda *counts: done.append(counts))
    (diagnostic,) = raised.value.diagnostics
    assert (diagnostic.node, diagnostic.value, done) == ("pairs", "y", [])
    assert "n % 2 == 0" in diagnostic.message
    assert "n = 5" in diagnostic.message


def test_an_input_outside_the_assumptions_is_checked_node_by_node():
    text = "g (float[n, 3] x) => (float[3] y) <int64 first = {0}> { y = Gather(x, first) }"
    assert make_error(text, [ones(0, 3)]).code == "index-out-of-range"


def test_a_default_is_used_unless_it_is_overridden():
    graph = graph_of("g (int64[2] to, float[6] x) => (float[?, ?] y) <int64[2] to = {2, 3}> { y = Reshape(x, to) }")
    assert pc.run(graph, [ones(6)], verify=True)["y"].shape == (2, 3)
    assert pc.run(graph, {"x": ones(6), "to": [6, 1]}, verify=True)["y"].shape == (6, 1)
    with pytest.raises(pc.CheckError) as raised:
        pc.run(graph, {"x": ones(6), "to": [4, 1]})
    assert raised.value.diagnostics[0].code == "element-count"


def test_random_indices_stay_inside_their_table():
    graph = graph_of("""g (int64[batch, seq] ids, int64[batch, seq] attention_mask) => (float[?, ?] y)
        <float[5] table = {1, 2, 3, 4, 5}> { y = Gather(table, ids) }""")
    inputs = random_inputs(graph, {"batch": 4, "seq": 50})
    assert set(inputs["ids"].ravel()) == {0, 1, 2, 3, 4}
    assert inputs["attention_mask"].all()
    assert np.array_equal(inputs["ids"], random_inputs(graph, {"batch": 4, "seq": 50})["ids"])
    assert not np.array_equal(inputs["ids"], random_inputs(graph, {"batch": 4, "seq": 50}, seed=1)["ids"])


@pytest.mark.parametrize("text", [CACHE, HALVES.replace("2}", "24}").replace("?, 2", "?, 24")])
def test_sizes_that_are_left_out_meet_the_conditions(text):
    graph = graph_of(text)
    assert pc.run(graph, random_inputs(graph), verify=True)["y"].numpy().size > 0


@pytest.mark.parametrize("sizes", [{"m": 2}, {"n": -1}, {"n": 1.5}])
def test_bad_sizes_are_refused(sizes):
    with pytest.raises(pc.CheckError) as raised:
        random_inputs(graph_of(ADD), sizes)
    assert raised.value.diagnostics[0].code == "invalid-value"
