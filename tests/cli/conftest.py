import json
from pathlib import Path
from typing import NamedTuple

import pytest
from small_models import MODELS, parse

from primcheck.cli import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def files(self):
        return json.loads(self.out)["files"]

    def refuses(self, *words):
        """Whether this is a one-line refusal that says these words."""
        return self.status == 2 and len(self.err.splitlines()) == 1 and all(word in self.err for word in words)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working directory, which holds each small model as NAME.onnx."""
    monkeypatch.chdir(tmp_path)
    for name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS", "PRIMCHECK_TRACEBACK"):
        monkeypatch.delenv(name, raising=False)
    for name in MODELS:
        Path(f"{name}.onnx").write_bytes(parse(name).SerializeToString())
    return tmp_path


@pytest.fixture
def primcheck(capsys):
    """Runs the command in this process. The first argument is split at spaces, and the others are not."""

    def run(words, *arguments):
        return Result(main([*words.split(), *arguments]), *capsys.readouterr())

    return run
