import pytest
from onnx_text import model_of

import primcheck as pc

RELU = "g (float[n, 6] x) => (float[] y) { y = Relu(x) }"
CUT = "g (float[n, 6] x) => (float[] y) <int64[1] a = {0}, int64[1] b = {512}> { y = Slice(x, a, b) }"
RESIZED = 'g (float[n, 6] x) => (float[] y) <float[2] s = {1.3, 1}> { y = Resize(x, "", s) }'


def check(text, expected, **options):
    return pc.check(model_of(text), expect={"y": expected}, **options)


@pytest.mark.parametrize(
    "expected",
    ["float32[n,6]", "float", "[?, 6]", "[x[0], x[-1]]", "[...]", pc.AbstractTensor(("n", None), "float32")],
)
def test_a_type_that_the_output_has(expected):
    report = check(RELU, expected)
    assert (report.verdict, report.contract.status, report.diagnostics) == ("valid", "holds", ())
    assert "works for all input sizes" in str(report)


@pytest.mark.parametrize("expected", ["float16[n,6]", "[n]", "[n,7]", "[1,6]", "[2*n,6]", "[]"])
def test_a_type_that_it_has_not(expected):
    report = check(RELU, expected)
    assert (report.verdict, report.contract.status) == ("valid", "violated")
    assert [(each.code, each.value, each.op) for each in report.errors] == [("output-mismatch", "y", "Relu")]
    assert "gives 1 output of another type than expected" in str(report)


def test_it_is_held_at_the_sizes_of_the_contract():
    assert check(CUT, "[n,6]").contract.counterexample == {"n": 513}
    assert check(CUT, "[n,6]", dims={"n": (1, 512)}).contract.status == "holds"
    assert check(CUT, "[n,6]", dims={"n": 8}).contract.status == "holds"
    assert check(CUT, "[512,6]", assume="n >= 600").contract.status == "holds"


def test_it_is_held_only_where_the_model_works():
    baked = "g (float[n, 6] x) => (float[] y) <int64[2] s = {1, 6}> { y = Reshape(x, s) }"
    assert check(baked, "[n,6]").contract.status == "holds"
    contract = check(baked, "[n,6]", dims={"n": (1, 4)}).contract
    assert (contract.status, contract.expected[0].status) == ("violated", "holds")


def test_a_size_that_the_data_decides_meets_only_a_question_mark():
    found = "g (float[n] x) => (int64[] y) { y = NonZero(x) }"
    assert check(found, "[1,?]").contract.status == "holds"
    assert "the data decides" in check(found, "[1,n]").errors[0].message


def test_an_unknown_type_is_undecided_unless_what_is_known_differs():
    report = check("g (float[n, 6] x) => (float[] y) { y = com.example.Mystery(x) }", "float32[n,6]")
    assert (report.verdict, report.contract.status, report.errors) == ("undecided", "undecided", ())
    assert check(RESIZED, "[n,7]").contract.status == "violated"
    assert check(RESIZED, "[13*n//10,6]", dims={"n": (1, 9)}).contract.status == "holds"
    assert check(RESIZED, "[13*n//10,6]", dims={"n": (85, 95)}).contract.counterexample == {"n": 90}


def test_an_invalid_model_keeps_its_own_errors():
    report = check("g (float[n, 6] x) => (float[] y) <float[2] w = {1, 2}> { y = Add(x, w) }", "[n,6]")
    assert (report.contract.status, [each.code for each in report.errors]) == ("violated", ["broadcast-mismatch"])


def test_a_function_and_a_target():
    x = pc.AbstractTensor(("n", 6), "float32")
    (name,) = pc.check(pc.ops.relu, x).outputs
    assert pc.check(pc.ops.relu, x, expect={name: "[6,n]"}).contract.status == "violated"
    assert check(RELU, "[n,6]", target="onnxruntime", dims={"n": 3}).contract.status == "holds"


@pytest.mark.parametrize(
    ("expect", "words"),
    [
        ({"z": "[n]"}, "no output `z`"),
        ({"y": "[batch,6]"}, "no size `batch`"),
        ({"y": "flaot32"}, "did you mean `float32`"),
        ({"y": "[-3]"}, "negative"),
        ({"y": (1, 6)}, "give a text"),
    ],
)
def test_a_bad_expectation_is_refused(expect, words):
    with pytest.raises(ValueError, match=words):
        pc.check(model_of(RELU), expect=expect)
