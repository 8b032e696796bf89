import tracemalloc

import numpy as np
import pytest
from onnx_text import graph_of

import primcheck as pc
from primcheck.api.running import estimate_memory, random_inputs
from primcheck.graph.executor import reuse

N = 512
MATRIX = N * N * 4
CONSTANTS = "<int64[1] flat = {-1}, int64[4] pads = {1, 2, 3, 4}, int64[4] crop = {-1, 0, 0, -2}>"
# The nodes, and how many matrices are alive at the peak.
PLANS = {
    "in place": ("a = Neg(x) b = Exp(a) c = Add(b, x) y = Mul(x, c)", 1),
    "freed": ("a = MatMul(x, x) b = MatMul(a, x) c = MatMul(b, x) y = MatMul(c, x)", 2),
    "skip connection": ("a = Neg(x) b = MatMul(a, x) c = MatMul(b, x) y = Add(a, c)", 3),
    "views": ("a = Neg(x) b = Transpose(a) c = Transpose(a) y = Identity(b)", 1),
    "a view keeps its buffer": ("a = Neg(x) view = Transpose(a) b = Exp(a) y = Add(b, view)", 2),
    "a reshape that copies": ("a = Neg(x) b = Transpose(a) y = Reshape(b, flat)", 2),
    "a reshape in place": ("a = Neg(x) b = Reshape(a, flat) y = Exp(b)", 1),
    "padded in place": ("a = Neg(x) y = Pad(a, pads)", 1),
}


def graph_with(nodes):
    return graph_of(f"g (float[n, n] x) => (y) {CONSTANTS} {{ {nodes} }}")


def measured_peak(graph, inputs):
    pc.run(graph, inputs)  # what is set up once is not part of a run
    peaks, make_room = [], reuse._make_room

    def growing(*args):
        """While the allocator moves a buffer, it is scratch space. Only NumPy 2.5 and later count that moment."""
        peaks.append(tracemalloc.get_traced_memory()[1])
        out = make_room(*args)
        tracemalloc.reset_peak()
        return out

    tracemalloc.start()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(reuse, "_make_room", growing)
            pc.run(graph, inputs)
        return max(*peaks, tracemalloc.get_traced_memory()[1], 0)
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("nodes", "matrices"), PLANS.values(), ids=PLANS)
def test_the_estimate_agrees_with_a_measured_run(nodes, matrices):
    graph = graph_with(nodes)
    estimate = estimate_memory(graph, {"n": N})
    assert estimate.is_complete
    assert estimate.peak == pytest.approx(matrices * MATRIX, rel=0.03)
    assert estimate.peak == pytest.approx(measured_peak(graph, random_inputs(graph, {"n": N})), rel=0.1)


def test_weights_are_counted_without_being_loaded():
    graph = graph_with("y = Neg(x)")
    graph.weights["big"] = type(graph.weights["flat"])(pc.AbstractTensor((10**6, 10**6), "float16"), None)
    assert estimate_memory(graph, {"n": 1}).weights == 2 * 10**12 + 9 * 8


@pytest.mark.parametrize(("nodes", "sizes"), [("y = NonZero(x)", {"n": 4}), ("y = Neg(x)", {})])
def test_unknown_sizes_make_the_estimate_a_lower_bound(nodes, sizes):
    assert not estimate_memory(graph_with(nodes), sizes).is_complete


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        ("a = Neg(x) view = Transpose(a) b = Abs(a) y = Add(b, view)", lambda x: abs(x) - x.T),
        ("a = Neg(x) view = Transpose(a) y = Add(a, view)", lambda x: -x - x.T),
        ("a = Identity(x) b = Neg(a) y = Add(b, x)", np.zeros_like),
        ("a = Neg(x) y = Sum(a, a, a)", lambda x: -3 * x),
        ("a = Neg(x) y = Sub(x, a)", lambda x: 2 * x),
        ("a = Neg(x) s = SequenceConstruct(a) b = Abs(a) c = ConcatFromSequence<axis = 0>(s) y = Add(b, c)",
         lambda x: abs(x) - x),
        ("a = Neg(x) y = Pad<mode = \"reflect\">(a, pads)", lambda x: np.pad(-x, [(1, 3), (2, 4)], "reflect")),
        ("a = Neg(x) y = Pad(a, pads)", lambda x: np.pad(-x, [(1, 3), (2, 4)])),
        ("a = Neg(x) y = Pad(a, crop)", lambda x: -x[1:, :-2]),
        ("a = Neg(x) b = Transpose(a) c = Transpose(b) y = Pad(c, pads)", lambda x: np.pad(-x, [(1, 3), (2, 4)])),
    ],
)  # fmt: skip
def test_reuse_never_overwrites_what_is_still_needed(nodes, expected):
    x = np.random.default_rng(0).integers(-9, 9, (128, 128)).astype(np.float32)
    before = x.copy()
    np.testing.assert_array_equal(pc.run(graph_with(nodes), [x])["y"].numpy(), expected(before))
    np.testing.assert_array_equal(x, before)


def test_a_loop_does_not_overwrite_what_it_captures_or_has_stacked():
    graph = graph_of("""g (float[n] x) => (float[n] last, float[3, n] all) <int64 trips = {3}> {
        outer = Neg(x)
        last, all = Loop(trips, "", outer) <body = body (int64 i, bool go, old) => (bool more, new, seen) {
            more = Identity(go)
            step = Identity(outer)
            seen = Identity(old)
            same = Identity(old)
            new = Add(step, same)
        }>
    }""")
    outputs = pc.run(graph, [np.ones(20_000, np.float32)])
    assert outputs["all"].numpy()[:, 0].tolist() == [-1, -2, -3]
