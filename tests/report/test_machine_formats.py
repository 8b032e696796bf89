import json
from importlib import resources

import attrs
import jsonschema
import pytest
from small_models import MODELS, layered, named, parse

import primcheck as pc
from primcheck.checks import Diagnostic, Location
from primcheck.graph.verdict.conclusion import Verdict
from primcheck.report.github import to_github
from primcheck.report.html import to_html
from primcheck.report.json import document, to_json
from primcheck.report.sarif import to_sarif

LOOKUP = """g (float[50, 4] table, float[n, m] scores, int64[n] ids) => (float[] y, float[] z) {
    best = ArgMax <axis = 1> (scores)  y = Gather (table, best)  z = Gather (table, ids) }"""


@pytest.fixture(scope="module")
def reports():
    sequence = parse("g (float[n] x) => (seq(float[]) y) { y = SequenceConstruct(x, x) }")
    checked = [pc.check(model) for model in (*map(parse, MODELS), named("{0}[a](b)\n"), layered(5), sequence)]
    checked.append(pc.check(parse(LOOKUP)))
    checked.append(pc.check(parse("conditional"), dims={"height": range(2, 9)}))
    checked.append(pc.Report(Verdict.UNREADABLE, (Diagnostic("unreadable", "it is empty"),)))
    return [*checked, *(attrs.evolve(each, path="modèles/a b.onnx") for each in checked)]


@pytest.fixture(autouse=True)
def outside_any_repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def traced():
    finding = Diagnostic("arity", "too few", location=Location("layers.py", 7, "f(x)"))
    return pc.Report(Verdict.INVALID, (finding,), path="net.py:forward")


def test_json_meets_its_published_schema(reports):
    schema = json.loads(resources.files("primcheck.report").joinpath("schema.json").read_text())
    printed = json.loads(json.dumps(document(map(to_json, [*reports, traced()]))))
    jsonschema.validate(printed, schema)
    added = {"unchecked", "element_conditions", "target", "silenced"}
    assert printed["files"][0].keys() == {*schema["$defs"]["file"]["required"], *added}
    for entry in printed["files"]:  # as in a report of the first release
        del entry["unchecked"], entry["element_conditions"], entry["target"], entry["silenced"]
        for condition in entry["conditions"]:
            del condition["when"]
    jsonschema.validate(printed, schema)


def test_json_gives_expressions_and_null_for_what_is_unknown():
    entry = to_json(pc.check(parse("conditional")))
    assert entry["outputs"] == {"y": {"dtype": "float32", "shape": ["batch", 2, "height", 4]}}
    assert {each["expr"]: each["values"] for each in entry["conditions"]}["height % 2 == 0"] == ["y"]
    assert to_json(pc.check(parse("undecided")))["outputs"]["y"]["shape"] is None


def test_sarif_meets_the_standard(reports, corpus):
    schema = json.loads((corpus / "sarif-schema-2.1.0.json").read_text())
    jsonschema.validate(to_sarif([*reports, traced()], "1.0"), schema, format_checker=jsonschema.FormatChecker())


def test_sarif_has_one_result_for_a_repeated_fault():
    (run,) = to_sarif([attrs.evolve(pc.check(layered(5)), path="modèles/a b.onnx")], "1.0")["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "dim-mismatch"
    assert result["occurrenceCount"] == 5
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "mod%C3%A8les/a%20b.onnx"


def test_a_traced_finding_is_placed_on_its_source_line():
    place = to_sarif([traced()], "1.0")["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("layers.py", 7)
    assert to_github(traced()).startswith("::error file=layers.py,line=7,title=primcheck arity::too few%0A")


def test_text_from_a_model_cannot_start_a_github_command():
    report = attrs.evolve(pc.check(named("\r\n::warning::100%0A")), path="a,b::c.onnx")
    (line,) = to_github(report).splitlines()
    assert line.startswith("::error file=a%2Cb%3A%3Ac.onnx,title=primcheck dim-mismatch::")
    assert "100%250A" in line


def test_github_is_told_of_conditions_and_of_nothing_for_a_valid_model():
    assert "height %25 2 == 0" in to_github(pc.check(parse("conditional")))
    assert to_github(pc.check(parse("valid"))) == ""


def test_every_form_names_what_was_not_checked():
    report, needs = pc.check(parse(LOOKUP)), "indices that fit axis 0, of size 50"
    entry = {"value": "y", "needs": needs, "node": None, "op": "Gather", "location": None}
    assert report.verdict == "valid" and to_json(report)["unchecked"] == [entry]
    assert to_sarif([report], "1.0")["runs"][0]["properties"]["models"][0]["unchecked"] == [entry]
    assert all(f"Gather needs {needs}" in form for form in (str(report), to_github(report), to_html([report])))


def test_every_form_says_what_an_input_may_hold():
    report, entry = pc.check(parse(LOOKUP)), {"input": "ids", "min": -50, "max": 49, "values": ["z"]}
    assert to_json(report)["element_conditions"] == [entry]
    assert to_sarif([report], "1.0")["runs"][0]["properties"]["models"][0]["element_conditions"] == [entry]
    assert all("ids in -50..49" in form for form in (str(report), to_github(report), to_html([report])))
