import json
from importlib import resources
from pathlib import Path

import jsonschema
import pytest
from small_models import layered, parse

TWO_STALE = """g (float[batch, 3] x) => (float[batch, 7] y, float[batch, 8] z) {
    ["/first[0]"] y = Relu(x)  ["/second"] z = Neg(x) }"""
HEAD = """import primcheck as pc
from primcheck import ops


@pc.inputs(x=pc.AbstractTensor(["n", 3], "float32"), y=pc.AbstractTensor(["n", 4], "float32"))
def model(x, y):
"""


def configure(model, entries):
    Path("pyproject.toml").write_text(f'[tool.primcheck.models."{model}".per-node-ignores]\n{entries}\n')


def codes(findings):
    return [each["code"] for each in findings]


@pytest.fixture
def source(folder):
    """Saves a function's body, and gives the subject. Each test has a module name of its own."""

    def save(body, **how):
        Path(f"{folder.name}.py").write_text(HEAD + body, **how)
        return f"{folder.name}.py:model"

    return save


def test_a_stale_declaration_is_silenced_for_one_node_only(primcheck):
    Path("two.onnx").write_bytes(parse(TWO_STALE).SerializeToString())
    configure("two.onnx", '"/first[0]" = ["declared-shape"]')
    result = primcheck("check --strict --format json")
    assert (result.status, [each["node"] for each in result.files[0]["diagnostics"]]) == (1, ["/second"])
    (silenced,) = result.files[0]["silenced"]
    assert silenced["silenced_by"] == {"file": "pyproject.toml", "line": None, "reason": None}
    schema = json.loads(resources.files("primcheck.report").joinpath("schema.json").read_text())
    jsonschema.validate(json.loads(result.out), schema)
    configure("two.onnx", '"/first[0]" = ["declared-shape"]\nz = "Declared_Shape"')
    assert primcheck("check --strict").status == 0


def test_a_star_or_an_unquoted_dotted_name_matches(primcheck):
    model = layered(3)
    model.graph.node[2].name = "last.0.mm"
    Path("layers.onnx").write_bytes(model.SerializeToString())
    configure("layers.onnx", '"/layers.*/MatMul" = ["dim-mismatch"]\nlast.0.mm = ["dim-mismatch"]')
    (entry,) = primcheck("check --format json").files
    assert (entry["diagnostics"], len(entry["silenced"])) == ([], 3)


def test_silencing_changes_nothing_that_the_report_states(primcheck):
    arguments = "check invalid.onnx conditional.onnx --dim height=2..9 --format json"
    before = primcheck(arguments).files
    configure("*.onnx", '"*" = ["dim-mismatch", "contract-violated"]')
    for old, new in zip(before, primcheck(arguments).files, strict=True):
        assert new["silenced"] and "error" not in [each["severity"] for each in new["diagnostics"]]
        assert old | {"diagnostics": [], "silenced": []} == new | {"diagnostics": [], "silenced": []}
    assert "invalid, fails at every input size (1 finding silenced)" in primcheck("check invalid.onnx").out
    assert primcheck("check invalid.onnx").status == 0
    assert primcheck("check invalid.onnx --strict").status == 1
    assert primcheck("check conditional.onnx --dim height=2..9 --strict").status == 1


@pytest.mark.parametrize("form", ["text", "concise", "github", "sarif"])
def test_every_form_says_what_was_silenced(primcheck, form):
    configure("stale.onnx", 'y = ["declared-shape"]')
    said = primcheck(f"check --format {form}").out
    assert "declared-shape" in said and "silenced by pyproject.toml" in said
    assert not any(line.startswith(("::warning", "warning")) for line in said.splitlines())


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ('"/haed" = ["dim-mismatch"]', ("no such node", "`/head`")),
        ('"/head" = ["cycle"]', ("no such finding", "`dim-mismatch`")),
    ],
)
def test_an_entry_that_matches_nothing_is_a_note(primcheck, entry, words):
    configure("invalid.onnx", entry)
    fault, note = primcheck("check --format json").files[0]["diagnostics"]
    assert codes([fault, note]) == ["dim-mismatch", "unused-ignore"]
    assert words[0] in note["message"] and words[1] in note["help"]


def test_an_entry_for_several_models_is_unused_only_if_none_needs_it(primcheck):
    configure("*.onnx", 'y = ["declared-shape", "cycle"]')
    result = primcheck("check -j 2")
    assert "unused-ignore" not in result.out
    assert "`cycle`" in result.err and "declared-shape" not in result.err
    assert primcheck("check valid.onnx").err == ""


@pytest.mark.parametrize(
    ("entry", "advice"),
    [('y = ["declared-shap"]', "`declared-shape`"), ("y = []", "name the codes"), ("y = true", "list of strings")],
)
def test_a_bad_entry_is_refused(primcheck, entry, advice):
    configure("stale.onnx", entry)
    assert primcheck("check").refuses("per-node-ignores", "`y`", advice)


@pytest.mark.parametrize(
    "body",
    [
        "    return x + y  # primcheck: ignore[broadcast-mismatch]",
        "    return x + y  # noqa: E501  #primcheck:ignore [ Broadcast_Mismatch, ]\n",
        "    return x + y  # primcheck: ignore\n",
        "    return (  # primcheck: ignore[broadcast-mismatch]\n        x\n        + y\n    )\n",
        "    return ops.add(\n        x,\n        y,\n    )  # primcheck: ignore[broadcast-mismatch]\n",
        "    # primcheck: ignore[broadcast-mismatch]\n    # more words\n    return x + y\n",
        "    return x + y  # primcheck: ignore[broadcast-mismatch, cycle, unused-ignore]\n",
    ],
)
def test_a_comment_silences_its_statement(primcheck, source, body):
    result = primcheck(f"check {source(body)} --format json")
    (entry,) = result.files
    assert (result.status, entry["verdict"], entry["diagnostics"]) == (0, "invalid", [])
    assert codes(entry["silenced"]) == ["broadcast-mismatch"]


def test_a_comment_keeps_its_reason_in_a_file_saved_on_windows(primcheck, source):
    body = "    return x + y  # primcheck: ignore[broadcast-mismatch] -- déjà vu\n"
    subject = source(body, encoding="utf-8-sig", newline="\r\n")
    (result,) = json.loads(primcheck(f"check {subject} --format sarif").out)["runs"][0]["results"]
    assert result["suppressions"] == [{"kind": "inSource", "justification": "déjà vu"}]


@pytest.mark.parametrize(
    ("body", "unused"),
    [
        ("    return x + y  # primcheck: ignore[cycle]\n", 1),
        ("    x = x + x  # primcheck: ignore\n    return x + y\n", 1),
        ("    if True:  # primcheck: ignore\n        return x + y\n", 1),
        ("    return x + y\n    # primcheck: ignore\n", 1),
        ("    return (x + y, '# primcheck: ignore')[0]\n", 0),
        ("    return x + y\n\ndef other(x):\n    return x  # primcheck: ignore\n", 0),
    ],
)
def test_a_comment_silences_nothing_else(primcheck, source, body, unused):
    (entry,) = primcheck(f"check {source(body)} --format json").files
    assert codes(entry["diagnostics"]) == ["broadcast-mismatch", *["unused-ignore"] * unused]


@pytest.mark.parametrize(
    ("comment", "advice"),
    [
        ("ignore[dim-mismach]", "`dim-mismatch`"),
        ("ignore[]", "ignore[CODE]"),
        ("ignore: cycle", "ignore[CODE]"),
        ("ignore[cycle", "ignore[CODE]"),
    ],
)
def test_a_bad_comment_is_refused(primcheck, source, comment, advice):
    subject = source(f"    return x + x  # primcheck: {comment}\n")
    assert primcheck(f"check {subject}").refuses(".py:7:", advice)
