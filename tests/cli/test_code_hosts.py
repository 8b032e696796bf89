"""SARIF and annotations, as GitHub reads them."""

import json
import os
import re
from pathlib import Path

import jsonschema
import pytest
from small_models import parse

NET = """import primcheck as pc
from primcheck import ops
{above}

@pc.inputs(x=pc.AbstractTensor(["n", 3], "float32"), y=pc.AbstractTensor(["n", {width}], "float32"))
def model(x, y):
    {first}
    wide = ops.cat([y, y], 1)
    é = x + wide
    é = x + wide
    return ops.add(
        x, y
    )
"""
TWO_NAMES = 'g (float[a, b] x) => (float[a, b] y) { ["/turn"] y = Transpose(x) }'


@pytest.fixture(autouse=True)
def repository(folder, monkeypatch):
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    Path("repo/.git").mkdir(parents=True)
    Path("repo/models/deep").mkdir(parents=True)
    Path("invalid.onnx").rename("repo/models/bad.onnx")
    save_net("repo/models/net.py")
    monkeypatch.chdir("repo")
    return folder / "repo"


def save_net(path, above="", first="pass", width=4):
    Path(path).write_text(NET.format(above=above, first=first, width=width), "utf-8")


@pytest.fixture
def results(primcheck):
    return lambda *subjects: json.loads(primcheck("check --format sarif", *subjects).out)["runs"][0]["results"]


def uri(result):
    return result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]


def hashes(results):
    return [each["partialFingerprints"]["primaryLocationLineHash"] for each in results]


@pytest.mark.parametrize("start", ["models", "models/deep", ".."])
def test_paths_and_fingerprints_do_not_depend_on_the_working_directory(primcheck, results, repository, start):
    expected = results("models/bad.onnx", "models/net.py:model")
    assert set(map(uri, expected)) == {"models/bad.onnx", "models/net.py"}
    os.chdir(start)
    subjects = [os.path.relpath(repository / "models" / each) for each in ("bad.onnx", "net.py:model")]
    found = results(*subjects)
    assert (list(map(uri, found)), hashes(found)) == (list(map(uri, expected)), hashes(expected))
    said = primcheck("check --format github", *subjects).out
    assert set(re.findall("file=([^,]*)", said)) == {"models/bad.onnx", "models/net.py"}


def test_the_root_is_that_of_a_worktree_of_a_submodules_owner_or_of_the_workspace(results, repository, monkeypatch):
    Path("models/.git").write_text("gitdir: elsewhere\n")
    assert uri(results("models/bad.onnx")[0]) == "bad.onnx"
    Path(".gitmodules").touch()
    assert uri(results("models/bad.onnx")[0]) == "models/bad.onnx"
    Path("models/.git").unlink()
    Path(".git").rmdir()
    monkeypatch.setenv("GITHUB_WORKSPACE", str(repository))
    os.chdir("models")
    assert uri(results("bad.onnx")[0]) == "models/bad.onnx"


def test_two_findings_on_a_node_or_on_equal_lines_have_fingerprints_of_their_own(results):
    Path("names.onnx").write_bytes(parse(TWO_NAMES).SerializeToString())
    assert len(set(hashes(results("names.onnx")))) == 2
    assert len(set(hashes(results("models/net.py:model")))) == 3


def test_a_fingerprint_survives_edits_elsewhere(primcheck, results, monkeypatch):
    before = hashes(results("models/net.py:model"))
    Path("../again/.git").mkdir(parents=True)  # a file is imported only once in a process
    os.chdir("../again")
    Path("models").mkdir()
    save_net("models/net.py", above="\n\nLIMIT = 3\n", first="x = x + x + x", width=5)
    text = Path("models/net.py").read_text("utf-8")
    Path("models/net.py").write_text(text.replace("+ wide", "+ wide  # primcheck: ignore", 1), "utf-8")
    second, third, silenced = hashes(results("models/net.py:model"))
    assert [silenced, second, third] == before


def test_a_fingerprint_survives_another_formula_for_the_sizes(results):
    Path("m.onnx").write_bytes(
        parse("g (float[n, 3] x, float[n, 4] z) => (float[] y) { y = Concat<axis=0>(x, z) }").SerializeToString()
    )
    before = hashes(results("m.onnx"))
    assert before and hashes(results("m.onnx", "--input=x=[n,k]", "--input=z=[n,k+1]")) == before


def test_a_named_node_keeps_its_fingerprint_when_values_are_renumbered(results):
    graph = 'g (float[n, 3] x) => (float[] y) {{ {} ["/mm"] {v} = MatMul(x, w) y = Neg({v}) }}'
    graph = graph.replace("y) {{", "y) <float[2, 1] w = {{1, 2}}> {{")
    found = []
    for extra, value in (("", "v7"), ("other = Relu(x)", "v8")):
        Path("m.onnx").write_bytes(parse(graph.format(extra, v=value)).SerializeToString())
        found += hashes(results("m.onnx"))
    assert len(found) == 2 and len(set(found)) == 1


def test_the_message_links_every_related_location(results):
    first = results("models/net.py:model")[0]
    (related,) = first["relatedLocations"]
    assert related["physicalLocation"]["region"]["startLine"] == 8
    assert re.findall(r"\[(.*?)\]\((\d+)\)", first["message"]["text"].splitlines()[-1]) == [
        ("models/net.py:8", str(related["id"]))
    ]


def test_regions_have_columns(primcheck, results):
    binary, first, _, call = results("models/bad.onnx", "models/net.py:model")
    regions = [list(each["locations"][0]["physicalLocation"]["region"].values()) for each in (binary, first, call)]
    assert regions == [[1, 1, 1, 1], [9, 9, 9, 17], [11, 12, 13, 6]]
    said = primcheck("check models/net.py:model --format github").out
    assert "line=9,col=9,endColumn=17," in said and "line=11,endLine=13,title" in said


def test_a_fault_in_an_installed_package_goes_on_the_subject(results, monkeypatch):
    Path("env/site-packages").mkdir(parents=True)
    save_net("env/site-packages/their_net.py")
    monkeypatch.syspath_prepend("env/site-packages")
    Path("ours.py").write_text("import their_net\n\nmodel = their_net.model\n")
    first = results("ours.py:model")[0]
    assert (uri(first), first["locations"][0]["physicalLocation"]["region"]["startLine"]) == ("ours.py", 3)
    assert "[env/site-packages/their_net.py:9](1)" in first["message"]["text"]


def test_links_columns_and_suppressions_meet_the_standard(primcheck, corpus):
    Path("pyproject.toml").write_text('[tool.primcheck.models."models"]\nper-node-ignores = { y = ["dim-mismatch"] }')
    log = json.loads(primcheck("check models/bad.onnx models/net.py:model --format sarif").out)
    assert log["runs"][0]["results"][0]["suppressions"][0]["kind"] == "external"
    schema = json.loads((corpus / "sarif-schema-2.1.0.json").read_text())
    jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())


@pytest.mark.parametrize("count", [10, 11, 35])
def test_no_annotation_is_lost_without_a_word(primcheck, count):
    Path("many").mkdir()
    for number in range(count):
        Path(f"many/{number:02}.onnx").write_bytes(Path("models/bad.onnx").read_bytes())
    lines = primcheck("check many ../stale.onnx --format github").out.splitlines()
    errors = [line for line in lines if line.startswith("::error ")]
    assert len(lines) == len(errors) + 1
    assert [re.findall("file=([^,]*)", line) for line in errors if "file=" in line] == [
        [f"many/{number:02}.onnx"] for number in range(count)
    ]
    assert len(errors) == count + (count > 10)
    if count > 10:
        assert errors[9].startswith(f"::error title=primcheck has {count - 9} more errors::")
        assert "many/09.onnx: dim-mismatch" in errors[9]
        assert f"::many/{count - 1}.onnx: MatMul" in errors[-1]


def test_annotations_say_that_a_model_fails_though_its_error_is_silenced(primcheck):
    Path("pyproject.toml").write_text('[tool.primcheck.models."models"]\nper-node-ignores = { y = ["dim-mismatch"] }')
    verdict, silenced = primcheck("check --format github").out.splitlines()
    assert "primcheck invalid::fails at every input size" in verdict and "silenced by" in silenced
