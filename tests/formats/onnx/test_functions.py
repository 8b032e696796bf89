"""Calls of a model's own functions."""

import numpy as np
import onnxruntime
import pytest
from onnx_text import model_of

import primcheck as pc

FEEDS = {"x": np.arange(12, dtype=np.float32).reshape(2, 6), "w": np.array([1, 2, 3], np.float32)}
HALVES = "Halves (a, sizes) => (p, q) { p, q = Split <axis = 1, num_outputs = 2> (a, sizes) }"


def calling(nodes, *functions):
    main = f"g (float[n,6] x, float[3] w) => (float[] y) {{ {nodes} }}"
    return model_of('\n<domain: "local", opset_import: ["": 21, "local": 1]>\n'.join([main, *functions]))


def assert_gives(model, expected):
    report = pc.check(model, dims={"n": 2})
    assert (report.verdict, report.outputs["y"].shape) == ("valid", expected.shape)
    np.testing.assert_array_equal(pc.run(model, FEEDS, verify=True)["y"].numpy(), expected)


CALLS = {
    "trailing": ("y, z = local.Halves (x)", HALVES),
    "by the empty name": ('y, z = local.Halves (x, "")', HALVES),
    "an output too": ('"", y = local.Halves (x)', HALVES),
    "an output that the body reads": ('"", y = local.F (x)', "F (a) => (p, q) { p = Neg (a)  q = Add (p, p) }"),
    "through a call": ("y = local.F (x)", "F (b, cuts) => (r) { r, s = local.Halves (b, cuts) }", HALVES),
    "in one call of two": (
        'top = Constant <value = float {4}> ()  a = local.F (x, "", top)  b = local.F (x, top)  y = Add (a, b)',
        "F (a, low, high) => (p) { p = Clip (a, low, high) }",
    ),
    "one of two alternatives": (
        'sizes = Constant <value = int64[2] {4, 6}> ()  y = local.F (x, "", sizes)',
        'F (a, scales, sizes) => (p) { p = Resize (a, "", scales, sizes) }',
    ),
    "hidden by a body's input": (
        "y = local.F (x)",
        """F (a, b) => (r) {
            twice = Constant <value = int64 {2}> ()
            r = Loop (twice, "", a) <body = l (int64 i, bool c, float[?,6] b) => (bool d, float[?,6] e) {
                d = Identity (c)  e = Add (b, b)
            }>
        }""",
    ),
    "the caller's names, crossed": ("y, z = local.F (w, x)", "F (x, w) => (z, y) { z = Neg (x)  y = Abs (w) }"),
    "two inputs of one name": ("y = local.F (x, w)", "F (a, a) => (p) { p = Neg (a) }"),
    "an input after two of one name": ("y = local.F (x, x, w)", "F (a, a, b) => (p) { p = Neg (b) }"),
}


@pytest.mark.parametrize("case", CALLS)
def test_a_call_gives_what_the_runtime_gives(case):
    model = calling(*CALLS[case])
    (expected,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, FEEDS)
    assert_gives(model, expected)


def test_an_input_is_left_out_in_the_graphs_of_the_body_too():
    function = """F (a, sizes) => (r) {
        yes = Constant <value = bool {1}> ()
        r = If (yes) <
            then_branch = t () => (float[] p) { p, q = Split <axis = 1, num_outputs = 2> (a, sizes) },
            else_branch = e () => (float[] o) { o = Neg (a) }>
    }"""
    assert_gives(calling("y = local.F (x)", function), FEEDS["x"][:, :3])


@pytest.mark.parametrize(
    "parts",
    [
        ("y = local.F (w)", "F (a) => (a) { }"),
        ("y = local.F (w)", "F (a, b) => (a, b) { }"),
        ("y = local.F (x, w)", 'F ("", a) => (p) { p = Clip (a, "", "") }'),
    ],
)
def test_inputs_and_outputs_are_bound_by_position(parts):
    assert_gives(calling(*parts), FEEDS["w"])


@pytest.mark.parametrize(
    ("function", "code"),
    [
        ("F (a, b) => (p) { p = Add (a, b) }", "arity"),
        ("F (a, b) => (p) { p, q = Split (a, b) }", "attribute-type"),
        ("F (a, b) => (b) { }", "undefined-value"),
        ("F (a) => (p, p) { p = Abs (a) }", "duplicate-value"),
        ("F (a, b) => (p) { b = Neg (a)  p = Abs (b) }", "duplicate-value"),
    ],
)
def test_a_body_that_cannot_do_without_the_input_is_an_error(function, code):
    assert [each.code for each in pc.check(calling("y = local.F (x)", function)).diagnostics] == [code]


def test_two_inputs_of_one_name_get_a_note():
    (note,) = pc.check(calling(*CALLS["two inputs of one name"])).diagnostics
    assert (note.code, note.value) == ("nonstandard", "a")
