import numpy as np
import onnx
import onnxruntime
import pytest
from onnx_text import model_of

import primcheck as pc

MODEL = """g (float["net.dyn.0",h] x, bool flag) => (float[9] y) <float[7,7] twice> {
    twice = Concat <axis = 1> (x, x)
    found = NonZero (twice)
    y = If (flag) <
        then_branch = a () => (float[] p) { inner = Relu (twice)  p = Neg (inner) },
        else_branch = b () => (float[] q) { q = Abs (twice) }>
}"""


def dims(graph):
    infos = (*graph.value_info, *graph.output)
    return {each.name: [d.dim_param or d.dim_value for d in each.type.tensor_type.shape.dim] for each in infos}


def test_stale_shapes_are_replaced_and_subgraphs_filled_in():
    graph = pc.infer_shapes(model_of(MODEL)).graph
    wide = ["net_dyn_0", "2 * h"]
    assert dims(graph) == {"twice": wide, "found": [2, "n0"], "y": wide}
    assert dims(graph.node[2].attribute[0].g) == {"inner": wide, "p": wide}


def test_names_of_every_length_get_their_entries():
    # An entry's length, and then its name's, takes a second byte from 128 on, and a third from 16,384.
    names = ["v" * length for length in (*range(100, 135), *range(16360, 16390))]
    nodes = " ".join(f"{name} = Relu (x)" for name in names)
    graph = pc.infer_shapes(model_of(f"g (float[n,3] x) => (float[] y) {{ {nodes} y = Neg (x) }}")).graph
    assert dims(graph) == {name: ["n", 3] for name in (*names, "y")}


def test_nothing_else_changes():
    def without_annotations(model):
        for graph in (model.graph, *(each.g for each in model.graph.node[2].attribute)):
            del graph.value_info[:]
            for output in graph.output:
                output.ClearField("type")
        return model

    model = model_of(MODEL)
    model.doc_string, model.graph.value_info[0].doc_string = "kept", "kept too"
    before = model.SerializeToString()
    annotated = pc.infer_shapes(model)
    assert model.SerializeToString() == before
    assert annotated.graph.value_info[0].doc_string == "kept too"
    assert pc.infer_shapes(annotated) == annotated
    onnx.checker.check_model(annotated, full_check=True)
    assert without_annotations(annotated) == without_annotations(model)


def test_a_declaration_stays_where_nothing_is_inferred():
    model = model_of("g (float[n] x) => (float[k,3] y) { y = com.example.Own (x) }")
    assert pc.infer_shapes(model) == model


def ones(*shape):
    return np.ones(shape, np.float32)


def assert_computes_the_same(model, *runs):
    """In ONNX Runtime with its optimisations, which act on declarations."""
    original, copy = (
        onnxruntime.InferenceSession(each.SerializeToString()) for each in (model, pc.infer_shapes(model))
    )
    for feeds in runs:
        for expected, actual in zip(original.run(None, feeds), copy.run(None, feeds), strict=True):
            np.testing.assert_array_equal(actual, expected, strict=True)


def test_nothing_rests_on_the_value_of_a_default():
    model = model_of("""g (float[2,3] x, int64[2] s) => (int64[2] z) <int64[2] s = {6,1}> {
        y = Reshape (x, s)  z = Shape (y)
    }""")
    assert_computes_the_same(model, {"x": ones(2, 3)}, {"x": ones(2, 3), "s": np.array([3, 2])})


def test_nothing_rests_on_the_shape_of_a_default():
    model = model_of("""g (int64[k] s) => (int64[?] z) <int64[2] s = {6,1}> {
        y = ConstantOfShape (s)  a = Shape (y)  b = Abs (s)  c = Shape (b)  z = Concat <axis = 0> (a, c)
    }""")
    assert_computes_the_same(model, {}, {"s": np.array([3, 2, 2])})


def test_nothing_rests_on_an_input_not_being_empty():
    model = model_of("""g (float[n,m] x, float[n,3] w) => (float[] y, int64[2] z)
        <int64[1] zero = {0}, int64[1] one = {1}> {
        flipped = Transpose (x)  sizes = Shape (x)  y = Reshape (flipped, sizes)
        head = Slice (w, zero, one)  z = Shape (head)
    }""")
    assert_computes_the_same(model, {"x": ones(2, 3), "w": ones(2, 3)}, {"x": ones(0, 0), "w": ones(0, 3)})


def test_an_initializer_of_an_old_model_is_no_default():
    model = model_of("g (float[2,3] x, int64[2] s) => (float[] y) <int64[2] s = {6,1}> { y = Reshape (x, s) }")
    model.ir_version = 3
    assert dims(pc.infer_shapes(model).graph) == {"y": [6, 1]}


@pytest.mark.parametrize(
    "node",
    [
        "Slice (x, last, largest, last, last)",
        "NonZero (scalar)",
        'ConvTranspose <auto_pad = "SAME_UPPER", strides = [3]> (x, w)',
        'MaxPool <auto_pad = "SAME_UPPER", kernel_shape = [3], dilations = [2]> (x)',
    ],
)
def test_no_shape_is_written_where_the_runtime_departs_from_the_specification(node):
    model = model_of(f"""g (float[1,1,n] x) => (float[] y, int64[?] z)
        <int64[1] last = {{-1}}, int64[1] largest = {{2147483647}}, float scalar = {{1}}, float[1,1,1] w = {{1}}> {{
        found = {node}  y = Cast <to = 1> (found)  z = Shape (y)
    }}""")
    assert not pc.infer_shapes(model).graph.output[0].type.tensor_type.HasField("shape")
    assert_computes_the_same(model, {"x": ones(1, 1, 8)})


GROWING = """g (float[n] x, int64 turns, bool flag) => (float[] y) {
    found = NonZero (x)
    y = Loop (turns, "", x) <body = b (int64 i, bool go, float[1] old) => (bool again, float[2] new) {
        again = Identity (go)
        outer = Neg (found)
        inner = NonZero (old)
        same = Neg (x)
        new = Concat <axis = 0> (old, same)
        chosen = If (flag) <
            then_branch = t () => (int64[] p) { p = NonZero (new) },
            else_branch = e () => (int64[] q) { q = Abs (outer) }>
    }>
}"""


def test_a_size_that_changes_between_iterations_has_no_name():
    graph = pc.infer_shapes(model_of(GROWING)).graph
    body = graph.node[1].attribute[0].g
    found = dims(graph)["found"]
    assert dims(body) == {"again": [], "outer": found, "inner": [1, 0], "same": ["n"], "new": [0], "chosen": [1, 0]}
    assert [dims(branch.g) for branch in body.node[-1].attribute] == [{"p": [1, 0]}, {"q": found}]
    assert body.input[2].type.tensor_type.shape.dim[0].WhichOneof("value") is None
    assert_computes_the_same(model_of(GROWING), {"x": ones(1), "turns": np.array(3), "flag": np.array(True)})


def test_a_counter_that_is_declared_a_vector_is_one():
    model = model_of("""g (int64 turns) => (int64[?] z) {
        y = Loop (turns, "") <body = b (int64[1] i, bool[1] go) => (bool[1] again, int64[] item) {
            again = Identity (go)  item = Neg (i)
        }>
        z = Shape (y)
    }""")
    assert dims(pc.infer_shapes(model).graph)["y"] == ["n0", 1]
    assert_computes_the_same(model, {"turns": np.array(2)})


def test_a_new_name_is_not_one_that_stays_in_the_model():
    model = model_of("g (float[n] x) => (float[n0] y, int64[1,n1] z) { y = com.example.Own (x)  z = NonZero (x) }")
    annotated = pc.infer_shapes(model)
    assert dims(annotated.graph) == {"y": ["n0"], "z": [1, "n0_"]}
    assert pc.infer_shapes(annotated) == annotated


@pytest.mark.parametrize(
    "declared",
    [
        "seq(seq(float[3]))",
        "seq(float[k,3])",
        "optional(seq(seq(int64)))",
        "map(int64, float)",
        "map(string, seq(float[2]))",
        "seq(map(int64, map(string, float)))",
        "sparse_tensor(float[3])",
    ],
)
def test_what_only_a_declaration_says_of_a_container_stays(declared):
    model = model_of(f"g ({declared} x) => ({declared} y) {{ between = Identity (x)  y = Identity (between) }}")
    graph = pc.infer_shapes(model).graph
    assert (graph.input, graph.output) == (model.graph.input, model.graph.output)
    assert not any("elem_type: 0" in str(each) for each in graph.value_info)


def test_a_branch_that_never_runs_gets_its_dtypes_and_no_shapes():
    made = model_of("""g (float[n] x) => (y) { no = Constant <value = bool {0}> ()  y = If (no) <
        then_branch = a () => (int64[] p) { p = Neg (x) }, else_branch = b () => (float[] q) { q = Abs (x) }> }""")
    assert [each.code for each in pc.check(made).errors] == ["declared-dtype"]
    copy = pc.infer_shapes(made)
    assert pc.check(copy).verdict == "valid"
    assert not copy.graph.node[1].attribute[0].g.output[0].type.tensor_type.HasField("shape")
