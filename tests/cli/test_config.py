import os
from pathlib import Path

import pytest

CONFIG = """[tool.primcheck]
ignore = ["declared-shape"]
strict = true

[tool.primcheck.models."cond*.onnx"]
dims = { batch = 2, height = "2..64:2" }

[tool.primcheck.models."stale.onnx"]
inputs = { x = "[batch, 5]" }
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_with_no_files_the_configured_models_are_held_to_their_tables(primcheck, encoding, newline):
    Path("pyproject.toml").write_text(CONFIG, encoding, newline=newline)
    result = primcheck("check --format json")
    conditional, stale = result.files
    assert result.status == 0
    assert conditional["contract"]["status"] == "holds"
    assert stale["outputs"]["y"]["shape"] == ["batch", 5]


def test_the_configuration_is_found_from_a_subfolder(primcheck, monkeypatch):
    Path("pyproject.toml").write_text(CONFIG)
    os.mkdir("sub")
    Path("sub/pyproject.toml").write_text("[not even TOML")
    monkeypatch.chdir("sub")
    assert primcheck("check ../conditional.onnx --format json").files[0]["contract"]["status"] == "holds"
    assert primcheck("check ../undecided.onnx").status == 1
    assert primcheck("check ../undecided.onnx --no-config").status == 0


def test_options_win_over_the_configuration(primcheck):
    Path("pyproject.toml").write_text(CONFIG)
    assert primcheck("check conditional.onnx --dim height=7").status == 1
    assert "declared-shape" in primcheck("check stale.onnx --select declared-shape").out


def test_a_table_that_matches_nothing_is_never_silent(primcheck):
    Path("pyproject.toml").write_text('[tool.primcheck.models."vaild.onnx"]')
    result = primcheck("check valid.onnx")
    assert result.status == 0
    assert "vaild.onnx" in result.err


def test_a_named_file_may_hold_the_keys_at_its_top(primcheck):
    Path("checks.toml").write_text("Strict = true")
    assert primcheck("check stale.onnx --config checks.toml").status == 1


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("ingore = []", "`ignore`"),
        ('ignore = ["cylce"]', "`cycle`"),
        ("ignore = 3", "list of strings"),
        ('strict = "yes"', "true or false"),
        ("dims = { batch = 1 }", "belongs to a model"),
        ("models = []", "expected a table"),
        ("models.valid.onnx.dims.batch = 1", "quotes"),
        ('models."valid.onnx".dim.batch = 1', "`dims`"),
        ('models."valid.onnx".dims.batch = 1.5', "not a size"),
        ('models."gone.onnx".dims.batch = 1', "no file matches"),
        ("strict = ", "line 2"),
        ("strict =\u00a0true", "no-break"),
    ],
)
def test_a_mistake_is_named_with_its_file(primcheck, text, advice):
    Path("pyproject.toml").write_text(f"[tool.primcheck]\n{text}\n", "utf-8")
    result = primcheck("check")
    assert result.refuses("pyproject.toml", advice), result
