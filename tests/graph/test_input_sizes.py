"""Each front end names unnamed sizes alike, and no two of them share a name."""

import pytest
from onnx_text import graph_of

import primcheck as pc

ANY = pc.AbstractTensor((None,), "float32")


@pytest.mark.parametrize(
    ("declared", "given"),
    [
        ("float[4] x, float[x_0] z", {"x": ANY}),
        ("float[4] x, float[4] z", {"x": ANY, "z": pc.AbstractTensor(("x_0",), "float32")}),
    ],
)
def test_a_given_unknown_size_does_not_take_the_name_of_another(declared, given):
    report = pc.check(graph_of(f"g ({declared}) => (y) {{ y = MatMul(x, z) }}"), inputs=given)
    assert report.symbols == {"x_0": "x_0", "x_0_": "x[0]"}
    assert report.accepts(x_0=3, x_0_=3) and not report.accepts(x_0=3, x_0_=4)


def test_inputs_whose_names_are_spelled_alike_keep_their_own_sizes():
    graph = graph_of('g (float[4] "a.b", float[4] "a/b") => (y) { y = MatMul("a.b", "a/b") }')
    report = pc.check(graph, inputs={"a.b": ANY, "a/b": ANY})
    assert report.verdict == "conditional" and sorted(report.symbols.values()) == ["a.b[0]", "a/b[0]"]


def test_a_file_a_given_input_and_a_function_agree():
    in_file = pc.check(graph_of("g (float[?] x) => (y) { y = Relu(x) }"))
    given = pc.check(graph_of("g (float[?] x) => (y) { y = Relu(x) }"), inputs={"x": ANY})
    traced = pc.check(lambda x: x, ANY)
    assert in_file.symbols == given.symbols == traced.symbols == {"x_0": "x[0]"}


@pytest.mark.parametrize("name", ["batch_size", "batch size", "Batch-Size", " batch_size "])
def test_a_size_is_found_alike_for_a_contract_and_for_a_run(name):
    graph = graph_of('g (float["batch size"] x) => (y) { y = Relu(x) }')
    assert pc.check(graph, dims={name: 3}).outputs["y"].shape == (3,)
    assert pc.random_inputs(graph, {name: 3})["x"].shape == (3,)
