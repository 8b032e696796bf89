import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from onnx_text import graph_of

import primcheck as pc
from primcheck.graph import Graph, Node, Operation, Weight

X = np.arange(6, dtype=np.float32)


def graph_around(primitive):
    node = Node(Operation(primitive.name, primitive), ["x"], ["y"], "only")
    return Graph("g", {"x": pc.AbstractTensor(("n",), "float32")}, ["y"], [node])


def same_shaped():
    class Own(pc.Primitive):
        signature = (pc.Operand("x"),)

        def infer_shape(self, check, x):
            return x.shape

    return Own


def test_every_operator_without_a_kernel_is_listed_before_any_work():
    graph = graph_of("""g (float[n] x) => (float[?] y) {
        a = com.example.First(x)
        b = com.example.Second(a)
        y = com.example.Second(b)
    }""")
    with pytest.raises(NotImplementedError) as raised:
        pc.run(graph, [X])
    (diagnostic,) = raised.value.diagnostics
    assert diagnostic.code == "no-kernel"
    assert "First, Second (2 nodes)" in diagnostic.message


def test_a_misspelt_operator_gets_a_suggestion():
    with pytest.raises(NotImplementedError) as raised:
        pc.run(graph_of("g (float[n] x) => (float[n] y) { y = SoftMax(x) }"), [X])
    assert "Softmax" in raised.value.diagnostics[0].help


def test_a_model_with_errors_is_refused_with_them():
    with pytest.raises(pc.CheckError) as raised:
        pc.run(graph_of("g (float[6] x) => (float[6] y) <float[2] w = {1, 2}> { y = Add(x, w) }"), [X])
    assert [(each.code, each.value) for each in raised.value.diagnostics] == [("broadcast-mismatch", "y")]


def test_a_requirement_that_rests_on_data_is_checked_when_its_node_runs():
    graph = graph_of("""g (float[6] x, bool[6] keep) => (float[?] y) <float[2] w = {1, 2}> {
        some = Compress(x, keep)
        [late] y = Add(some, w)
    }""")
    assert pc.run(graph, [X, X < 2], verify=True)["y"].tolist() == [1, 3]
    with pytest.raises(pc.CheckError) as raised:
        pc.run(graph, [X, X < 3])
    (diagnostic,) = raised.value.diagnostics
    assert (diagnostic.code, diagnostic.node) == ("broadcast-mismatch", "late")
    assert [label.name for label in diagnostic.labels] == ["some", "w"]


def test_a_fault_in_the_data_names_its_node():
    graph = graph_of("g (float[6] x, int64[1] i) => (float[1] y) { [pick] y = Gather(x, i) }")
    with pytest.raises(IndexError) as raised:
        pc.run(graph, [X, [6]])
    assert raised.value.diagnostics[0].node == "pick"


def test_a_crashing_kernel_names_its_node():
    own = same_shaped()
    pc.kernel(own)(lambda op, x: {}["missing"])
    with pytest.raises(pc.CheckError) as raised:
        pc.run(graph_around(own()), [X])
    assert (raised.value.diagnostics[0].code, raised.value.diagnostics[0].node) == ("internal-error", "only")
    assert isinstance(raised.value.__cause__, KeyError)


@pytest.mark.parametrize("wrong", [lambda op, x: x[1:], lambda op, x: x[None], lambda op, x: x.astype(np.float64)])
def test_verify_finds_a_kernel_that_disagrees_with_its_rules(wrong):
    own = same_shaped()
    pc.kernel(own)(wrong)
    with pytest.raises(pc.CheckError) as raised:
        pc.run(graph_around(own()), [X], verify=True)
    assert raised.value.diagnostics[0].value == "y"


def test_a_backend_is_chosen_and_a_later_kernel_is_picked_up():
    own = same_shaped()
    pc.kernel(own)(lambda op, x: x + 1)
    pc.kernel(own, backend="for-running")(lambda op, x: x + 2)
    graph = graph_around(own())
    assert pc.run(graph, [[0]])["y"].tolist() == [1]
    assert pc.run(graph, [[0]], backend="for-running")["y"].tolist() == [2]
    pc.kernel(own)(lambda op, x: x + 3)
    assert pc.run(graph, [[0]])["y"].tolist() == [3]
    with pytest.raises(NotImplementedError):
        pc.run(graph, [[0]], backend="nowhere")


def test_results_share_no_memory_with_weights_or_inputs():
    graph = graph_of("""g (float[6] x) => (float[2] a, float[6] b) <float[2] w = {1, 2}> {
        a = Transpose(w)
        b = Identity(x)
    }""")
    x = X.copy()
    for result in pc.run(graph, [x]).values():
        result.numpy()[:] = -1
    assert np.array_equal(x, X)
    assert x.flags.writeable
    assert pc.run(graph, [x])["a"].tolist() == [1, 2]


def test_weights_are_loaded_once_and_freed_with_the_graph():
    loads = []
    graph = graph_of("g (float[6] x) => (float[6] y) <float[1] w = {1}> { y = Add(x, w) }")
    graph.weights["w"] = Weight(graph.weights["w"].abstract, lambda: loads.append(1) or np.ones(1, np.float32))
    pc.run(graph, [X])
    pc.run(graph, [X])
    assert len(loads) == 1
    reference = weakref.ref(graph)
    del graph
    gc.collect()
    assert reference() is None


def test_progress_counts_the_nodes():
    seen = []
    graph = graph_of("g (float[n] x) => (float[n] y) { a = Neg(x) y = Neg(a) }")
    pc.run(graph, [X], progress=lambda *counts: seen.append(counts))
    assert seen == [(1, 2), (2, 2)]


def test_threads_share_a_graph():
    graph = graph_of("g (float[n] x) => (float[n] y) { a = Add(x, x) b = Neg(a) y = Mul(b, x) }")
    inputs = [np.full(20_000 + size, size, np.float32) for size in range(16)]
    with ThreadPoolExecutor(4) as pool:
        for x, outputs in zip(inputs, pool.map(lambda x: pc.run(graph, [x]), inputs), strict=True):
            assert np.array_equal(outputs["y"].numpy(), -2 * x * x)
