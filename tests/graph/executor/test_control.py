import numpy as np
import pytest
from onnx_text import graph_of

import primcheck as pc

X = np.arange(6, dtype=np.float32).reshape(2, 3)

DOUBLING = """g (int64 trips, float limit, float[n] x) => (float[n] last, float[?, n] history) {
    last, history = Loop(trips, "", x) <body = body (int64 i, bool go, float[n] old) => (bool more, float[n] new, float[n] seen) {
        new = Add(old, old)
        seen = Identity(old)
        top = ReduceMax<keepdims = 0>(new)
        more = Less(top, limit)
    }>
}"""  # noqa: E501


def run(text, *inputs, **options):
    return pc.run(graph_of(text, **options), inputs, verify=True)


@pytest.mark.parametrize(("flag", "expected"), [(True, -X), (False, X + 10)])
def test_a_branch_reads_outer_values_and_weights(flag, expected):
    text = """g (bool flag, float[2, 3] x) => (float[2, 3] y) <float ten = {10}> {
        y = If(flag) <then_branch = a () => (float[2, 3] p) { p = Neg(x) },
                      else_branch = b () => (float[2, 3] q) { q = Add(x, ten) }>
    }"""
    assert np.array_equal(run(text, flag, X)["y"].numpy(), expected)


@pytest.mark.parametrize(("trips", "limit", "history"), [(2, 99, [1, 2]), (9, 5, [1, 2, 4]), (0, 99, [])])
def test_a_loop_ends_on_its_count_or_its_condition(trips, limit, history):
    outputs = run(DOUBLING, trips, limit, [1.0])
    assert outputs["history"].shape == (len(history), 1)
    assert outputs["history"].numpy().ravel().tolist() == history
    assert outputs["last"].tolist() == [2 ** len(history)]


@pytest.mark.parametrize("x", [X, X[:, :0]])
def test_a_scan_follows_its_axes_and_directions(x):
    text = """g (float[2] start, float[2, n] x) => (float[2] total, float[2, n] sums) {
        total, sums = Scan(start, x) <num_scan_inputs = 1, scan_input_axes = [-1], scan_input_directions = [1],
            scan_output_axes = [1], scan_output_directions = [1],
            body = body (float[2] sum, float[2] column) => (float[2] next, float[2] out) {
                next = Add(sum, column)
                out = Identity(next)
            }>
    }"""
    assert np.array_equal(run(text, [0, 0], x)["sums"].numpy(), x[:, ::-1].cumsum(1)[:, ::-1])


def test_a_function_takes_a_left_out_input():
    text = """g (float[2, 3] x) => (float[2, 3] y) <float low = {2}> { y = local.Bound(x, low) }
    <domain: "local", opset_import: ["": 21]>
    Bound (v, low, high) => (w) { w = Clip(v, low, high) }"""
    assert np.array_equal(run(text, X)["y"].numpy(), np.maximum(X, 2))


def test_a_sequence_is_mapped():
    text = """g (seq(float[?]) items, float step) => (seq(float[?]) moved) {
        moved = SequenceMap(items, step) <body = body (float[?] item, float by) => (float[?] out) {
            out = Add(item, by)
        }>
    }"""
    assert [each.tolist() for each in run(text, [X[0], X[1, :1]], 1)["moved"]] == [[1, 2, 3], [4]]


def test_an_optional_input_may_be_absent():
    text = "g (optional(float[2, 3]) x) => (bool has) { has = OptionalHasElement(x) }"
    assert run(text, X)["has"].item()
    assert not run(text)["has"].item()


def test_a_fault_in_a_later_turn_names_the_inner_node():
    text = """g (int64 trips, float[?] x) => (float[?] y) <float[2] w = {1, 2}> {
        y = Loop(trips, "", x) <body = body (int64 i, bool go, float[?] old) => (bool more, float[?] new) {
            more = Identity(go)
            [inner] shifted = Add(old, w)
            new = Concat<axis = 0>(shifted, old)
        }>
    }"""
    assert run(text, 1, [0, 0])["y"].shape == (4,)
    with pytest.raises(pc.CheckError) as raised:
        run(text, 2, [0, 0])
    assert (raised.value.diagnostics[0].code, raised.value.diagnostics[0].node) == ("broadcast-mismatch", "inner")


def test_a_loop_that_does_not_run_gives_the_shape_that_later_nodes_were_proved_on():
    text = """g (float[n] x) => (float[] y) <int64 four = {4}, int64[1] front = {0}, int64[1] cut = {3}> {
        n = Size(x)  turns = Sub(n, four)
        rows = Loop(turns, "") <body = body (int64 i, bool go) => (bool more, row) {
            more = Identity(go)  start = Slice(x, front, cut)  row = Reshape(start, cut)
        }>
        y = Transpose(rows)
    }"""
    graph = graph_of(text)
    assert pc.check(graph).accepts(n=0)
    assert pc.run(graph, [np.zeros(0, np.float32)], verify=True)["y"].shape == (3, 0)
