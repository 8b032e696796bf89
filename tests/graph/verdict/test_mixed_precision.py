"""The errors of a half-finished conversion to float16."""

import pytest
from onnx_text import model_of

import primcheck as pc
from primcheck.report.html import to_html
from primcheck.report.wording import in_full

CONVERTED = """g (float16[n,4] x, int64[n,4] mask, int32[n,4] ids) => (float16[] a, float16[] b, float16[] c, int64[] d)
    <float16[4] w = {0, 0, 0, 0}, float half = {0.5}, float16[n,4] kept> {
    kept = Cast <to = 1> (mask)  root = Sqrt (kept)
    a = Mul (x, root)  b = Add (kept, w)  c = Div (x, half)  d = Add (mask, ids) }"""


@pytest.fixture(scope="module")
def report():
    return pc.check(model_of(CONVERTED))


def test_each_error_names_what_was_left_behind(report):
    found = {each["value"]: (each["cause"], each["culprit"]) for each in report.to_json()["diagnostics"]}
    cause = "the model mixes float32 with float16"
    assert found == {
        "a": (cause, "float32, from Cast `kept`"),
        "b": (cause, "float32, from Cast `kept`"),
        "kept": (cause, "float32, from Cast `kept`"),
        "c": (cause, "float32, from weight `half`"),
        "d": (None, None),
    }


def test_the_text_has_one_error_for_the_conversion_and_keeps_other_faults_apart(report):
    text = str(report)
    assert "(2 errors)" in text and text.count("error[") == 2
    assert "- float32, from Cast `kept`, at `a`, `b` and `kept`" in text
    assert "- float32, from weight `half`, at `c`" in text


def test_the_other_forms_list_the_culprits_too(report):
    assert "float32, from weight `half`, at `c`" in in_full([each for each in report.diagnostics if each.cause])
    assert "<li>float32, from weight" in to_html([report])


def test_the_stray_dtype_is_the_one_that_the_weights_lack():
    (error,) = pc.check(model_of("g (float16[2] x) => (float[] y) <float[2] w = {1, 2}> { y = Add (x, w) }")).errors
    assert error.culprit == "float16, from input `x`"


def test_a_declaration_that_was_left_behind_is_the_culprit():
    (error,) = pc.check(model_of("g (float16[2] x) => (float[2] y) <float16[2] w = {0, 0}> { y = Add (x, w) }")).errors
    assert (error.code, error.culprit) == ("declared-dtype", "float32, from a declaration")


def test_a_long_list_of_culprits_is_cut_short_with_a_count():
    names = [f"w{letter}" for letter in "abcdefghijklmno"]
    weights = ", ".join(f"float {name} = {{1}}" for name in names)
    weights += f", float16[16] large = {{{', '.join('0' * 16)}}}"
    nodes = " ".join(f"{name}_sum = Add (x, {name})" for name in names)
    report = pc.check(model_of(f"g (float16[2] x) => (float16[2] y) <{weights}> {{ {nodes} y = Relu (x) }}"))
    assert len(report.errors) == 15 and "(1 error)" in str(report)
    assert "and 3 more findings" in str(report)


def test_branches_that_differ_in_precision_share_the_cause():
    report = pc.check(
        model_of("""g (float16[2] x, float16[2] test) => (float16[] y, float16[] z) <float16[2] w = {0, 0}> {
        most = ReduceMax <keepdims = 0> (test)  on = Cast <to = 9> (most)  wide = Cast <to = 1> (x)  z = Add (wide, w)
        y = If <then_branch = a () => (float16[] p) { p = Relu (x) },
                else_branch = b () => (float[] q) { q = Relu (wide) }> (on) }""")
    )
    assert {each.value: each.culprit for each in report.errors} == dict.fromkeys("yz", "float32, from Cast `wide`")
    assert "(1 error)" in str(report)


def test_a_loop_body_that_was_not_converted_is_one_fault():
    report = pc.check(
        model_of("""g (float16[2] x, int64 n) => (float16[] y) <float16[2] w = {0, 0}> {
        y = Loop <body = b (int64 i, bool on, float[2] old) => (bool more, float[2] new) <float[2] old> {
            more = Identity (on)  new = Cast <to = 1> (old) }> (n, "", x) }""")
    )
    assert [(each.code, each.value, each.culprit) for each in report.errors] == [
        ("dtype-mismatch", "y", "float32, from Cast `new`"),
        ("declared-dtype", "old", "float32, from a declaration"),
    ]
    assert "(1 error)" in str(report)


def test_a_dtype_is_traced_out_of_a_scan():
    (error,) = pc.check(
        model_of("""g (float16[t,2] x) => (float16[] y) <float16[2] w = {0, 0}> {
        wide = Cast <to = 1> (x)
        y = Scan <num_scan_inputs = 1, body = b (float[2] row) => (float16[2] sum) { sum = Add (w, row) }> (wide) }""")
    ).errors
    assert error.culprit == "float32, from Cast `wide`"


def test_operands_that_should_not_have_been_converted_are_one_fault():
    report = pc.check(
        model_of("""g (float16[1,1,4] x) => (float16[] y, float16[] z, int64[] other)
        <float16[3] scales = {15360, 15360, 16384}, int64[1] n = {1}> {
        half = Cast <to = 10> (n)  y = Resize (x, "", scales)  z = Gather (x, half)  other = Sqrt (n) }""")
    )
    assert {each.value: each.culprit for each in report.errors if each.cause} == {
        "y": "float16, from weight `scales`",
        "z": "float16, from Cast `half`",
    }
    assert "(2 errors)" in str(report)
