"""The Python code that a run imports is named, and can be refused."""

import os
from pathlib import Path

import pytest

MODEL = """import pathlib
import primcheck as pc

pathlib.Path(__file__).with_suffix(".ran").touch()


@pc.inputs(x=pc.AbstractTensor(["{size}"], "float32"))
def forward(x):
    return x + x
"""


def ran():
    return sorted(each.stem for each in Path().glob("*.ran"))


@pytest.fixture(autouse=True)
def download(folder, monkeypatch):
    monkeypatch.delenv("PRIMCHECK_NO_IMPORT", raising=False)
    Path("net.py").write_text(MODEL.format(size="n"))
    Path("other.py").write_text(MODEL.format(size="m"))
    Path("pyproject.toml").write_text(
        '[tool.primcheck.models."net.py:forward"]\n[tool.primcheck.models."valid.onnx"]\n'
    )


def test_a_configured_model_is_named(primcheck):
    result = primcheck("check")
    assert (result.status, ran()) == (0, ["net"])
    assert result.err == "note: importing net.py, which pyproject.toml lists as a model\n"


def test_a_check_of_model_files_imports_nothing(primcheck):
    assert (primcheck("check .").err, ran()) == ("", [])


def test_a_model_that_is_imported_only_for_its_sizes_is_named(primcheck):
    Path("pyproject.toml").write_text('[tool.primcheck.models."*.py:forward"]\ndims = { m = 2 }\n')
    assert "importing other.py" in primcheck("check net.py:forward").err


def test_a_plugin_is_named_once(primcheck):
    assert primcheck("check valid.onnx stale.onnx -j 2 --plugin other.py").err == "note: importing other.py, a plugin\n"


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_the_switch_refuses_source_and_checks_the_files(primcheck, jobs):
    result = primcheck(f"check --no-import --format json -j {jobs}")
    assert result.refuses("net.py", "--no-import") and not ran()
    assert [each["verdict"] for each in result.files] == ["unreadable", "valid"]
    assert "PRIMCHECK_NO_IMPORT" not in os.environ


@pytest.mark.parametrize("words", ["infer net.py:forward", "run net.py:forward", "ops --plugin net.py", "check"])
def test_the_environment_refuses_for_every_command(primcheck, monkeypatch, words):
    monkeypatch.setenv("PRIMCHECK_NO_IMPORT", "1")
    assert primcheck(words).refuses("net.py", "--no-import") and not ran()


def test_the_configuration_cannot_turn_the_switch_off(primcheck):
    Path("pyproject.toml").write_text('[tool.primcheck]\nno-import = false\n[tool.primcheck.models."net.py:forward"]\n')
    assert primcheck("check --no-import").refuses("no key `no-import`") and not ran()


def test_an_installed_plugin_is_named_or_left_out(primcheck, folder, monkeypatch):
    Path("mine-1.dist-info").mkdir()
    Path("mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    Path("mine-1.dist-info/entry_points.txt").write_text("[primcheck.plugins]\nmine = installed_ops\n")
    Path("installed_ops.py").write_text(MODEL.format(size="n"))
    monkeypatch.syspath_prepend(folder)
    result = primcheck("check valid.onnx --no-import")
    assert (result.status, ran()) == (0, []) and "`mine` is left out" in result.err
    assert "importing installed_ops" in primcheck("check valid.onnx").err
    assert ran() == ["installed_ops"]
