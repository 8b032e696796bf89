"""What `-o` refuses to replace, and what it replaces."""

import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from google.protobuf import json_format, text_format
from small_models import parse

MODEL = parse("valid")
TEXT = onnx.printer.to_text(MODEL)
JSON = json_format.MessageToJson(MODEL)
MINDIR = Path(__file__).parents[1] / "formats" / "mindir" / "networks" / "norms.mindir.gz"
PYTHON = b'"""A network."""\n\nimport primcheck\n'


def checkpoint():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("net/data.pkl", b"\x80\x02}.")
    return data.getvalue()


PRECIOUS = {
    "binary": MODEL.SerializeToString(),
    "truncated": MODEL.SerializeToString()[:20],
    "text": TEXT.encode(),
    "text with a mistake": TEXT.encode()[:-5],
    "UTF-16": TEXT.encode("utf-16"),
    "textproto": text_format.MessageToString(MODEL).encode(),
    "JSON": JSON.encode(),
    "JSON with a mistake": JSON.encode()[:-5],
    "gzip": gzip.compress(TEXT.encode()),
    "MindIR": gzip.decompress(MINDIR.read_bytes()),
    "PyTorch": checkpoint(),
    "weights": np.linspace(0, 1, 100, dtype=np.float32).tobytes(),
    "LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n",
    "Python": PYTHON,
}


@pytest.mark.parametrize("kind", PRECIOUS)
@pytest.mark.parametrize(("command", "name"), [("check", "out.json"), ("run", "out.npz")])
def test_a_model_or_a_program_is_known_by_its_contents(primcheck, command, name, kind):
    Path(name).write_bytes(PRECIOUS[kind])
    assert primcheck(f"{command} valid.onnx -o {name}").refuses(name)
    assert Path(name).read_bytes() == PRECIOUS[kind]


@pytest.mark.parametrize("name", ["a.onnxtxt", "a.ONNX.gz", "a.mindir", "a.textproto", "a.onnxjson", "a.py"])
def test_a_report_never_takes_the_name_of_one(primcheck, name):
    assert primcheck(f"check valid.onnx -o {name}").refuses(name)
    assert not Path(name).exists()


def test_a_link_is_followed(primcheck):
    Path("net.py").write_text("sizes = [")
    Path("out.txt").symlink_to("net.py")
    assert primcheck("check valid.onnx -o out.txt").refuses("Python")


@pytest.mark.parametrize("name", ["net.py", "net"])
def test_a_copy_replaces_a_model_but_no_program(primcheck, name):
    Path(name).write_bytes(PYTHON)
    assert primcheck(f"infer valid.onnx -o {name}").refuses("Python")
    assert Path(name).read_bytes() == PYTHON
    assert primcheck("infer valid.onnx -o stale.onnx").status == 0


@pytest.mark.parametrize("form", ["text", "text --color always", "json", "sarif", "github", "html"])
@pytest.mark.parametrize("models", ["valid.onnx", "graph.onnx invalid.onnx conditional.onnx"])
def test_a_report_replaces_an_earlier_one(primcheck, models, form):
    onnx.save(parse("g (float[graph] graph) => (float[] y) { y = Relu (graph) }"), "graph.onnx")
    primcheck(f"check {models} --format {form} -o out")
    assert primcheck("check valid.onnx --format json -o out").status == 0
    assert '"valid.onnx"' in Path("out").read_text()


@pytest.mark.parametrize("name", ["out.npy", "out.npz"])
def test_arrays_replace_earlier_ones(primcheck, name):
    assert primcheck(f"run valid.onnx --seed 1 -o {name}").status == 0
    before = Path(name).read_bytes()
    assert primcheck(f"run valid.onnx --dim batch=7 -o {name}").status == 0
    assert Path(name).read_bytes() != before
