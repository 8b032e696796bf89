"""Files as they really arrive: what is not a model is named, and what is merely unusual is read."""

import bz2
import codecs
import gzip
import io
import os
import pickle
import struct
import subprocess
import sys
import tarfile
import threading
import zipfile

import numpy as np
import onnx
import pytest
from google.protobuf import json_format, text_format

import primcheck as pc

TEXT = """<ir_version: 10, opset_import: ["" : 18]>
twice (float[n, 3] x) => (float[?, ?] y) {
    y = Concat <axis = 1> (x, x)
}
"""
MODEL = onnx.parser.parse_model(TEXT)
BINARY = MODEL.SerializeToString()


def zipped(name):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, BINARY)
    return buffer.getvalue()


def saved(save):
    buffer = io.BytesIO()
    save(buffer, np.arange(3))
    return buffer.getvalue()


def safetensors(length):
    return struct.pack("<Q", length) + b'{"w":{"dtype":"F32"}}'.ljust(length)


ACCIDENTS = {
    "empty": (b"", "is empty"),
    "blank": (b"\r\n  \n", "is empty"),
    "truncated": (BINARY[:40], "is truncated: it has 40 bytes"),
    "cut before the graph": (BINARY[:2], "is truncated"),
    "cut after the graph": (BINARY[:-6], "imports no opset"),
    "zeros for a tail": (BINARY[:40].ljust(len(BINARY), b"\0"), "is damaged"),
    "line ends converted": (BINARY.replace(b"\n", b"\r\n"), "is (damaged|truncated)"),
    "truncated gzip": (gzip.compress(BINARY)[:-12], "truncated gzip"),
    "damaged gzip": (gzip.compress(BINARY)[:-8] + bytes(8), "damaged gzip"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
    "annex": (b"/annex/objects/SHA256E-s9--00.onnx\n", "git annex get"),
    "web page": (b"\n\n<!DOCTYPE html>\n<html lang='en'>", "web page"),
    "web page with a mark": (codecs.BOM_UTF8 + b"<HTML>caf\xe9", "web page"),
    "xml": (b'<?xml version="1.0"?><Error>AccessDenied</Error>', "is XML"),
    "server's text": (b"Entry not found", "starts 'Entry not found'"),
    "configuration": (b'{"hidden_size": 384}', "is JSON"),
    "pytorch": (zipped("model/data.pkl"), "PyTorch"),
    "old pytorch": (pickle.dumps(0x1950A86A20F9469CFC6C, 2), "PyTorch"),
    "safetensors": (safetensors(64), "safetensors"),
    "safetensors that starts like ONNX": (safetensors(0x120108), "safetensors"),
    "safetensors that starts like gzip": (safetensors(0x088B1F), "safetensors"),
    "gguf": (b"GGUF\x03\0\0\0", "GGUF"),
    "ort": (b"\x14\0\0\0ORTM\0\0", "`.ort`"),
    "tflite": (b"\x1c\0\0\0TFL3\0\0", "TensorFlow Lite"),
    "hdf5": (b"\x89HDF\r\n\x1a\n\0", "HDF5"),
    "pickle": (pickle.dumps({"w": 1}), "pickle"),
    "npy": (saved(np.save), "NumPy"),
    "npz": (saved(np.savez), "NumPy"),
    "zip": (zipped("model.onnx"), "zip archive"),
    "gzipped tar": (gzip.compress(tarfile.TarInfo("model.onnx").tobuf()), "tar archive"),
    "bzip2": (bz2.compress(BINARY), "not with gzip"),
    "a tensor": (onnx.numpy_helper.from_array(np.ones((5, 9))).SerializeToString(), "no ONNX graph"),
    "weights": (np.linspace(1, 2, 99, dtype=np.float32).tobytes(), "not an ONNX or MindIR model"),
    "encrypted MindIR": (struct.pack("<I", 0x7F3A5ED8) + bytes(40), "encrypted MindIR"),
    "syntax error": (TEXT.replace("(x, x)", "(x, x").encode(), "line 4, column 1"),
    "textproto error": (b"ir_version: 10\ngraph { nod {} }", "not valid ONNX textproto"),
    "latin-1": (TEXT.encode() + b"# caf\xe9", "save it as UTF-8"),
}


def error_of(path):
    with pytest.raises(pc.LoadError) as raised:
        pc.load(path)
    message = str(raised.value)
    assert message.isprintable()
    assert "; " in message, "a remedy follows the cause"
    return raised


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_each_accident_is_told_apart_in_one_line(accident, tmp_path):
    data, pattern = ACCIDENTS[accident]
    (tmp_path / "model.onnx").write_bytes(data)
    assert error_of(tmp_path / "model.onnx").match(rf"model\.onnx .*{pattern}")


def test_every_truncation_is_refused(tmp_path):
    for length in range(1, len(BINARY)):
        (tmp_path / "model.onnx").write_bytes(BINARY[:length])
        assert error_of(tmp_path / "model.onnx").match("truncated")


def test_a_missing_file_gets_a_suggestion(tmp_path):
    (tmp_path / "model.onnx").write_bytes(BINARY)
    assert error_of(tmp_path / "modle.onnx").match(r"does not exist; did you mean .*model\.onnx")
    assert error_of(tmp_path / "nowhere" / "a\nb.onnx").match("does not exist")


def test_a_dangling_link_and_a_folder_are_named(tmp_path):
    (tmp_path / "link.onnx").symlink_to("gone.onnx")
    assert error_of(tmp_path / "link.onnx").match("is a link to gone.onnx")
    assert error_of(tmp_path).match("is a folder")


def test_no_permission(tmp_path, monkeypatch):
    def refuse(*args):  # a file's mode would not stop the superuser
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("primcheck.formats.io.files.open", refuse, raising=False)
    assert error_of(tmp_path / "model.onnx").match("no permission")


UNUSUAL = {
    "MODEL.ONNX": BINARY,
    "model": BINARY,
    "binary.onnxtxt": BINARY,
    "mon modèle (1).bin": BINARY,
    "model.onnx.gz": gzip.compress(BINARY),
    "gzipped.onnx": gzip.compress(TEXT.encode()),
    "text.onnx": TEXT.encode(),
    "commented.txt": b"# a comment\n" + TEXT.encode(),
    "windows.onnxtxt": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16.onnxtxt": TEXT.encode("utf-16"),
    "utf16be.onnxtxt": TEXT.encode("utf-16-be"),
    "utf32.onnxtxt": TEXT.encode("utf-32"),
    "model.textproto": text_format.MessageToString(MODEL).encode(),
    "model.json": json_format.MessageToJson(MODEL).encode("utf-8-sig"),
}


@pytest.mark.parametrize("name", UNUSUAL)
def test_what_is_merely_unusual_is_read(name, tmp_path):
    (tmp_path / name).write_bytes(UNUSUAL[name])
    assert pc.check(tmp_path / name).outputs["y"].shape == ("n", 6)


def test_standard_input_is_read(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(BINARY))))
    assert pc.check("-").outputs["y"].shape == ("n", 6)
    assert error_of("-").match("standard input is empty")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=(BINARY,), daemon=True).start()
    assert pc.check(pipe).verdict == "valid"


def test_the_command_exits_with_2_and_no_traceback(tmp_path):
    (tmp_path / "model.onnx").write_bytes(ACCIDENTS["lfs"][0])
    command = [sys.executable, "-m", "primcheck", "check", "model.onnx"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "Git LFS pointer" in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_other_objects_are_a_type_error():
    with pytest.raises(TypeError, match="a path or an onnx"):
        pc.load(BINARY)


@pytest.mark.parametrize(
    "text",
    [
        '# a comment\r<ir_version: 10, opset_import: ["": 18]>\rg (float[2] x) => (y) {\r# another\ry = Relu(x) }\r',
        'metadata_props { key: "a" value: "b" }\n{model}',
        'functions < name: "F" domain: "local" >\r{model}',
    ],
)
def test_a_text_may_end_its_lines_with_cr_and_start_with_any_field(text, tmp_path):
    model = onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 18]> g (float[2] x) => (y) { y = Relu(x) }')
    (path := tmp_path / "model").write_bytes(text.replace("{model}", text_format.MessageToString(model)).encode())
    assert pc.check(path).outputs["y"].shape.static == (2,)


def test_the_mindir_of_mindspore_1_0_is_named(tmp_path):
    model = onnx.ModelProto(ir_version=4, producer_name="MindSpore", model_version=1)
    model.graph.node.add(op_type="ReLU", input=["x"], output=["y"])
    (path := tmp_path / "net.mindir").write_bytes(model.SerializeToString())
    with pytest.raises(pc.LoadError, match=r"MindIR from MindSpore 1\.0"):
        pc.load(path)
