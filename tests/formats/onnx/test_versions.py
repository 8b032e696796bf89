"""Models that are newer than the installed onnx, and what differs between its releases."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx_text import model_of

import primcheck as pc
from primcheck.abstract.dtypes import all_dtypes
from primcheck.formats.onnx import reader, tensors

INSTALLED = onnx.defs.onnx_opset_version()
NARROW = [dtype for dtype in all_dtypes() if not dtype.native]
RELU = "g (float[n] x) => (float[n] y) { y = Relu(x) }"


def codes(report):
    return [each.code for each in report.diagnostics if each.code != "target-refuses"]


@pytest.mark.parametrize(
    "nodes", ["y = Relu(x)", "y = Relu(x, x)", "y = Relu <new = 1> (x)", "y = Sqrt(i)", "y = Swish(x)", "y = New(x)"]
)
def test_whatever_a_node_of_a_newer_opset_does_it_is_undecided(nodes):
    model = model_of(f"g (float[n] x, int8[n] i) => (y) {{ {nodes} }}", INSTALLED + 1)
    report = pc.check(model)
    assert (report.verdict, codes(report)) == ("undecided", ["newer-opset"])
    assert f"the installed onnx {onnx.__version__}" in report.diagnostics[0].message
    assert report.outputs["y"].rank is None
    assert pc.check(model, target="onnxruntime==1.22").errors[0].code == "target-version"
    assert pc.diff(model, model).verdict == "undecided"
    assert not pc.infer_shapes(model).graph.output[0].type.tensor_type.HasField("shape")
    with pytest.raises(pc.CheckError, match="the installed onnx"):
        pc.run(model, [np.ones(2, np.float32), np.ones(2, np.int8)])


def test_a_newer_opset_of_a_function_is_named():
    function = f'<domain: "local", opset_import: ["": {INSTALLED + 1}]> F (a) => (b) {{ b = Relu(a) }}'
    report = pc.check(model_of(f"g (float[n] x) => (y) {{ y = local.F(x) }} {function}"))
    assert (report.verdict, codes(report)) == ("undecided", ["newer-opset"])


def test_an_operator_of_a_later_opset_is_an_error_whether_or_not_onnx_has_heard_of_it():
    report = pc.check(model_of("g (float[n] x) => (y) { y = Swish(x) }", 18))
    assert [each.message for each in report.errors] == ["Swish is not part of opset 18"]


def test_a_preview_operator_that_onnx_lacks_is_undecided(monkeypatch):
    monkeypatch.setattr(reader, "find_schema", lambda *key: None)
    model = model_of("g (float[1,2,3,4] x) => (y) { y = ai.onnx.preview.FlexAttention(x, x, x) }")
    model.opset_import.add(domain="ai.onnx.preview", version=1)
    report = pc.check(model)
    assert report.verdict == "undecided" and "is newer than the installed onnx" in report.diagnostics[0].message


@pytest.mark.parametrize(("ir_version", "verdict"), [(14, "invalid"), (99, "undecided")])
def test_only_a_newer_ir_version_may_have_an_unknown_dtype(ir_version, verdict):
    model = model_of(RELU)
    model.ir_version = ir_version
    for each in (*model.graph.input, *model.graph.output):
        each.type.tensor_type.elem_type = 77
    report = pc.check(model)
    assert report.verdict == verdict
    assert ("newer-ir-version" in codes(report)) == (ir_version == 99)


def test_a_text_that_onnx_cannot_parse_is_put_down_to_its_newer_ir_version(tmp_path):
    (path := tmp_path / "m.onnxtxt").write_text('<ir_version: 99, opset_import: ["": 18]> g (int1[2] x) => (y) {}')
    with pytest.raises(pc.LoadError, match="newer than the installed onnx"):
        pc.load(path)


def test_narrow_elements_fill_a_byte_from_its_lowest_bit():
    for code, data, expected in ((22, b"\xf1\x07", [1, -1, 7]), (25, b"\x39", [1, 2, 3])):
        for stored in ({"raw_data": data}, {"int32_data": list(data)}):
            array = tensors.to_array(TensorProto(dims=[3], data_type=code, **stored), tensors.no_external_data)
            assert array.astype(int).tolist() == expected


@pytest.mark.parametrize("dtype", NARROW, ids=str)
def test_narrow_dtypes_are_stored_as_onnx_stores_them(dtype):
    row = [1, 0, 3 if dtype.name.startswith("u") else -2, 1, 0] if "int" in dtype.name else [1, 0.5, -2, 4, 1]
    array = np.array([row] * 3, np.float32).astype(dtype.numpy)
    stored = [tensors.from_array(array, "w")]
    if stored[0].data_type in TensorProto.DataType.values() and INSTALLED > 23:  # 1.18 does not take ml_dtypes
        assert stored[0] == onnx.numpy_helper.from_array(array, "w")
        stored.append(helper.make_tensor("w", stored[0].data_type, array.shape, array))
    for tensor in stored if dtype.name != "float8_e8m0fnu" else stored[:1]:  # `make_tensor` rounds that one's NaN
        read = tensors.to_array(tensor, tensors.no_external_data)
        assert (read.dtype, read.shape, read.tobytes()) == (array.dtype, array.shape, array.tobytes())


def test_a_text_may_quote_its_sizes(tmp_path):
    (path := tmp_path / "m.onnxtxt").write_text("""<ir_version: 10, opset_import: ["": 18], doc_string: "a[\\"b\\"]">
        g (float[a, b] w, float["a + b", 2] x) => (y, s) {  # not["this"
            y = Relu(x)  s = Constant <value_strings = ["p", "q"]> () }""")
    graph = pc.load(path)
    assert str(pc.check(graph).outputs["y"]) == "float32[a + b, 2]"
    assert pc.run(graph, [np.ones((1, 2), np.float32), np.ones((3, 2), np.float32)])["s"].tolist() == ["p", "q"]
