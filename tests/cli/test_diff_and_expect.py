import json
from pathlib import Path

import jsonschema
import pytest
from small_models import HEADER

SCHEMA = json.loads((Path(__file__).parents[2] / "report/schema.json").read_text("utf-8"))
TEXTS = {
    "relu": "g (float[n, 6] x) => (float[] y) { y = Relu(x) }",
    "baked": "g (float[unk__7, 6] x) => (float[] y) <int64[2] s = {1, 6}> { y = Reshape(x, s) }",
    "more": "g (float[n, 6] x) => (float[] z, float[] y) { y = Relu(x) z = Neg(x) }",
    "fixed": "g (float[1, 6] x) => (float[] y) { y = Relu(x) }",
}
BAKED_TEXT = """\
baked.onnxtxt cannot replace relu.onnxtxt (1 error)

  old: valid, works for all input sizes
    input   x  float32[n, 6]
    output  y  float32[n, 6]

  new: conditional, works for the input sizes that meet 1 condition
    input   x  float32[unk__7, 6]
    output  y  float32[1, 6]
    needs unk__7 == 1

  compared types and sizes, and no values

error[sizes-lost]: at n=2, the old model works, but the new one fails: \
Reshape needs a shape that holds the elements of [2, 6], but got [1, 6]
  --> baked.onnxtxt, node Reshape `y`
   | input 0  x  float32[2, 6]   from input `x`
   | input 1  s  int64[2]        from weight `s`
   = help: the new model needs n == 1
"""


@pytest.fixture(autouse=True)
def models(folder):
    for name, text in TEXTS.items():
        Path(f"{name}.onnxtxt").write_text(HEADER + text)


def test_the_text_of_a_comparison(primcheck):
    result = primcheck("diff relu.onnxtxt baked.onnxtxt")
    assert result.status == 1
    assert result.out == BAKED_TEXT


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("baked.onnxtxt relu.onnxtxt", 0),
        ("relu.onnxtxt baked.onnxtxt --dim x[0]=1", 0),
        ("relu.onnxtxt more.onnxtxt", 0),
        ("relu.onnxtxt more.onnxtxt --strict", 1),
        ("relu.onnxtxt more.onnxtxt --by-position --strict --target onnxruntime", 0),
        ("valid.onnx undecided.onnx", 1),
        ("invalid.onnx valid.onnx", 1),
    ],
)
def test_the_status_is_the_same_in_both_forms(primcheck, words, status):
    assert primcheck(f"diff {words}").status == primcheck(f"diff {words} --format json").status == status


def test_json_names_both_files(primcheck):
    document = json.loads(primcheck("diff relu.onnxtxt baked.onnxtxt --format json").out)
    assert (document["old"]["path"], document["new"]["path"]) == ("relu.onnxtxt", "baked.onnxtxt")


def test_bad_usage_of_diff(primcheck):
    assert primcheck("diff relu.onnxtxt").refuses("NEW")
    assert primcheck("diff relu.onnxtxt absent.onnx").refuses("absent.onnx")
    assert primcheck("diff - -").refuses("standard input")
    assert primcheck("diff net.py:forward relu.onnxtxt").refuses("model files")
    assert primcheck("diff relu.onnxtxt baked.onnxtxt --dim unk__7=1").refuses("old model", "`unk__7`")


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github", "html"])
def test_an_unmet_expectation_is_in_every_form(primcheck, form):
    result = primcheck(f"check relu.onnxtxt --expect y=float32[1,6] --format {form}")
    assert result.status == 1
    assert "output-mismatch" in result.out
    assert "they differ at n=2" in result.out


def test_the_json_of_an_expectation(primcheck):
    result = primcheck("check relu.onnxtxt --expect y=[1,6] --dim n=1..4 --format json")
    jsonschema.validate(json.loads(result.out), SCHEMA)
    contract = result.files[0]["contract"]
    assert contract["terms"] == ["n=1..4", "y=[1, 6]"]
    assert contract["expected"] == [{"output": "y", "type": "[1, 6]", "status": "violated", "counterexample": {"n": 2}}]


def test_expectations_in_the_configuration(primcheck):
    Path("pyproject.toml").write_text('[tool.primcheck.models."relu.onnxtxt"]\nexpect = { y = "float16[n,6]" }')
    assert primcheck("check").status == 1
    assert primcheck("check --expect y=float32[n,6]").status == 0


def test_bad_expectations(primcheck):
    assert primcheck("check relu.onnxtxt --expect y").refuses("--expect y", "NAME=DTYPE[DIMS]")
    assert primcheck("check relu.onnxtxt --expect y=[n,6] --expect y=[1,6]").refuses("twice")
    assert primcheck("check relu.onnxtxt --expect out=[n,6]").refuses("no output `out`")
    assert primcheck("check relu.onnxtxt fixed.onnxtxt --expect y=[n,6] --dim n=2").status == 2


def test_a_size_by_its_axis(primcheck):
    for name in ("x[0]", "x[-2]"):
        assert primcheck(f"check baked.onnxtxt --dim {name}=1..2 --format json").files[0]["contract"]["terms"] == [
            "unk__7=1..2"
        ]
    assert primcheck("check relu.onnxtxt --dim x[1]=6").status == 0
    assert primcheck("check relu.onnxtxt --dim x[1]=5").refuses("`x[1]` fixed at 6")
    assert primcheck("check relu.onnxtxt --dim x[2]=5").refuses("no size `x[2]`")
    assert "float32[3, 6]" in primcheck("run relu.onnxtxt --dim x[0]=3").out


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_size_that_only_some_models_have(primcheck, jobs):
    result = primcheck(
        f"check fixed.onnxtxt relu.onnxtxt baked.onnxtxt --dim n=2 --dim unk__7=2 --format json -j {jobs}"
    )
    assert result.status == 1
    assert [each["contract"] and each["contract"]["terms"] for each in result.files] == [None, ["n=2"], ["unk__7=2"]]
    assert [each["code"] for each in result.files[0]["diagnostics"]] == ["size-absent"] * 2


def test_a_size_that_no_model_has_or_that_one_has_fixed(primcheck):
    result = primcheck("check relu.onnxtxt baked.onnxtxt --dim btach=2")
    assert (result.status, result.err.count("no size `btach`")) == (2, 2)
    assert primcheck("check relu.onnxtxt fixed.onnxtxt --dim x[0]=1..4").refuses("fixed.onnxtxt", "fixed at 1")


def test_a_table_shares_its_sizes_among_its_own_models(primcheck):
    Path("pyproject.toml").write_text('[tool.primcheck.models."*.onnxtxt"]\ndims = { n = "1..4" }')
    assert primcheck("check").status == primcheck("check fixed.onnxtxt").status == 0
    tables = (f'[tool.primcheck.models."{name}.onnxtxt"]\ndims = {{ n = 2 }}' for name in ("relu", "fixed"))
    Path("pyproject.toml").write_text("\n".join(tables))
    assert primcheck("check").refuses("fixed.onnxtxt", "no size `n`")
