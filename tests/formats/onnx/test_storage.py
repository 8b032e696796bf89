"""Weights that are not in the proto: in a data file, or skimmed past."""

import random

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import primcheck as pc
from primcheck.formats.io import wire
from primcheck.formats.io.external import DataFolder
from primcheck.formats.onnx import storage, tensors

TARGET = np.array([-1, 6])
WEIGHT = np.arange(6000, dtype=np.float32).reshape(1000, 6)


def external(name, array, location, **entries):
    tensor = numpy_helper.from_array(array, name)
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in {"location": location, **entries}.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def save_model(path, location="data.bin", **entries):
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["" : 18]>
        g (float[n, 2, 3] x) => (float[?, ?] y) { y = Reshape(x, target) }""")
    model.graph.initializer.append(external("target", TARGET, location, **entries))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(model.SerializeToString())
    return path


def assert_unread(path, reason):
    report = pc.check(path)
    assert report.outputs["y"].shape.to_vector() == [-1, -1]
    assert not [each for each in report.diagnostics if each.is_error]
    with pytest.raises(pc.LoadError, match=reason):
        pc.run(path, [np.ones((1, 2, 3), np.float32)])


def test_a_small_external_tensor_decides_a_shape(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "data.bin").write_bytes(b"pad" + TARGET.tobytes() + b"more")
    assert pc.check(save_model(tmp_path / "m.onnx", "sub/data.bin", offset=3)).outputs["y"].shape == ("n", 6)


@pytest.mark.parametrize(
    ("data", "entries", "reason"),
    [
        (None, {}, "is missing"),
        (TARGET.tobytes()[:9], {}, "is truncated"),
        (TARGET.tobytes(), {"offset": 10**30}, "is truncated"),
        (b"version https://git-lfs.github.com/spec/v1\n", {}, "LFS pointer"),
    ],
)
def test_unusable_data_is_unknown_to_a_check_and_stops_a_run(data, entries, reason, tmp_path):
    if data is not None:
        (tmp_path / "data.bin").write_bytes(data)
    assert_unread(save_model(tmp_path / "m.onnx", **entries), reason)


@pytest.mark.parametrize(
    ("location", "entries", "reason"),
    [
        ("../data.bin", {}, "outside the model's folder"),
        ("sub/../../data.bin", {}, "outside the model's folder"),
        ("{root}/data.bin", {}, "outside the model's folder"),
        ("C:\\models\\data.bin", {}, "outside the model's folder"),
        ("", {}, "has no location"),
        ("data.bin", {"offset": -16}, "not a number of bytes"),
        ("data.bin", {"offset": "one"}, "not a number of bytes"),
        ("data.bin", {"length": 24}, "does not fit its type"),
    ],
)
def test_a_place_that_the_format_forbids_is_an_error_and_is_not_read(location, entries, reason, tmp_path):
    path = save_model(tmp_path / "model" / "m.onnx", location.format(root=tmp_path), **entries)
    for folder in tmp_path, path.parent:
        (folder / "data.bin").write_bytes(TARGET.tobytes() * 2)
    report = pc.check(path)
    (error,) = report.diagnostics
    assert (report.verdict, error.code, report.outputs["y"].rank) == ("invalid", "malformed", None)
    with pytest.raises(pc.CheckError, match=reason):
        pc.run(path, [np.ones((1, 2, 3), np.float32)])


@pytest.mark.parametrize("location", ["link.bin", "up/data.bin"])
def test_a_link_out_of_the_folder_is_not_followed(location, tmp_path):
    path = save_model(tmp_path / "model" / "m.onnx", location)
    (tmp_path / "data.bin").write_bytes(TARGET.tobytes())
    (path.parent / "link.bin").symlink_to("../data.bin")
    (path.parent / "up").symlink_to("..")
    assert_unread(path, "outside the model's folder")


def test_a_hugging_face_cache_is_read(tmp_path):
    save_model(tmp_path / "blobs" / "aa")
    (tmp_path / "blobs" / "bb").write_bytes(TARGET.tobytes())
    (snapshot := tmp_path / "snapshots" / "main").mkdir(parents=True)
    (snapshot / "m.onnx").symlink_to("../../blobs/aa")
    (snapshot / "data.bin").symlink_to("../../blobs/bb")
    assert pc.check(snapshot / "m.onnx").outputs["y"].shape == ("n", 6)


def test_a_proto_has_no_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.bin").write_bytes(TARGET.tobytes())
    assert_unread(onnx.load(save_model(tmp_path / "m.onnx"), load_external_data=False), "from its path")


def heavy_model():
    """Has a large tensor in each kind of place where one can be."""
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["" : 18, "own" : 1]>
        g (bool c) => (float[?, ?] y) {
            k = Constant <value = float {0}> ()
            b = If (c) <then_branch = t () => (float[?, ?] p) { p = Identity(inner) },
                        else_branch = e () => (float[?, ?] q) { q = Identity(raw) }>
            f = own.F ()
            y = Sum(raw, packed, k, b, f)
        }
        <domain: "own", opset_import: ["" : 18]>
        F () => (z) { z = Constant <value = float {0}> () }""")
    packed = helper.make_tensor("packed", TensorProto.FLOAT, WEIGHT.shape, WEIGHT.ravel())
    model.graph.initializer.extend([numpy_helper.from_array(WEIGHT, "raw"), packed])
    model.graph.node[1].attribute[0].g.initializer.append(numpy_helper.from_array(WEIGHT, "inner"))
    for node in model.graph.node[0], model.functions[0].node[0]:
        node.attribute[0].t.CopyFrom(numpy_helper.from_array(WEIGHT))
    return model


def test_the_skim_leaves_every_large_tensor_behind():
    assert len(wire.skim(memoryview(heavy_model().SerializeToString()), storage.LAYOUT)) < 1000


def test_a_skimmed_model_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(wire, "LARGE_FILE", 0)
    onnx.save(heavy_model(), tmp_path / "m.onnx")
    np.testing.assert_array_equal(pc.run(tmp_path / "m.onnx", [np.array(True)])["y"], 5 * WEIGHT)


@pytest.mark.parametrize("large_file", [0, 1 << 30])
def test_data_of_the_wrong_length_is_a_finding_whether_skimmed_or_not(large_file, tmp_path, monkeypatch):
    monkeypatch.setattr(wire, "LARGE_FILE", large_file)
    model = heavy_model()
    model.graph.initializer[0].raw_data += bytes(4)
    onnx.save(model, tmp_path / "m.onnx")
    assert [(each.code, each.value) for each in pc.check(tmp_path / "m.onnx").diagnostics] == [("malformed", "raw")]


def test_a_large_file_is_mapped_and_its_weights_are_not_copied(tmp_path):
    model, array = heavy_model(), np.ones(wire.LARGE_FILE, np.uint8)
    model.graph.initializer.append(numpy_helper.from_array(array, "large"))
    onnx.save(model, tmp_path / "m.onnx")
    weight = pc.load(tmp_path / "m.onnx").weights["large"]
    assert np.shares_memory(weight.load(), weight.load())
    assert np.array_equal(weight.load(), array)


def test_the_skim_agrees_with_protobuf_on_mutated_bytes():
    original, chance = heavy_model().SerializeToString(), random.Random(0)
    places = set(range(len(original)))
    start = -1
    while (start := original.find(WEIGHT.tobytes(), start + 1)) >= 0:
        places -= set(range(start, start + WEIGHT.nbytes))
    places, agreed = sorted(places), 0
    for _ in range(600):
        data = bytearray(original)
        data[chance.choice(places)] = chance.randrange(256)
        view = memoryview(data)
        try:
            whole = wire.parse(onnx.ModelProto, view, "m")
            skimmed = onnx.ModelProto.FromString(wire.skim(view, storage.LAYOUT))
        except (pc.LoadError, wire.WireError):
            continue
        fetch = storage.Storage(DataFolder("-"), view)
        for expected, tensor in zip(storage._tensors(whole), storage._tensors(skimmed), strict=True):
            if tensors.skimmed_span(tensor):
                assert fetch(tensor) == (expected.raw_data or np.array(expected.float_data, np.float32).tobytes())
                tensor.CopyFrom(expected)
        agreed += 1
        assert skimmed == whole
    assert agreed > 100
