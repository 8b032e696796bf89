import numpy as np
import onnx
import onnxruntime
import pytest
from onnx_text import model_of

import primcheck as pc
from primcheck.api.annotating import annotate_file
from primcheck.formats.io.recognition import Format, read_contents
from primcheck.formats.onnx.parsing import parse_model


@pytest.fixture
def source(tmp_path):
    model = onnx.parser.parse_model("""<ir_version: 10, opset_import: ["" : 18], doc_string: "kept">
        g (float[n, 3] x) => (float[?, ?] y) { joined = Concat <axis = 0> (x, w)  y = Relu(joined) }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.ones((200, 3), np.float32), "w"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="m.data")
    return tmp_path / "m.onnx"


def test_nothing_changes_but_the_annotations(source):
    result = annotate_file(source, target := source.with_name("out.onnx"))
    assert (result.report.verdict, result.notices) == ("valid", ())
    before, after = (onnx.load(path, load_external_data=False) for path in (source, target))
    assert after.graph.value_info[0].type.tensor_type.shape.dim[0].dim_param == "n + 200"
    for model in before, after:
        del model.graph.value_info[:], model.graph.output[:]
    assert before == after
    assert pc.run(target, [np.ones((1, 3), np.float32)])["y"].shape == (201, 3)


def test_the_options_of_check_apply(source):
    annotate_file(source, target := source.with_name("out.onnx"), inputs={"x": pc.AbstractTensor((5, 3), "float32")})
    assert onnx.load(target).graph.output[0].type.tensor_type.shape.dim[0].dim_value == 205


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.ONNXTXT", Format.ONNX_TEXT),
        ("a.textproto", Format.ONNX_TEXTPROTO),
        ("a.json.gz", Format.ONNX_JSON),
        ("a.onnx.gz", Format.ONNX),
        ("a", Format.ONNX),
    ],
)
def test_the_extension_picks_the_format(source, name, kind):
    annotate_file(source, source.with_name(name))
    contents = read_contents(source.with_name(name))
    assert contents.format is kind
    assert [each.name for each in parse_model(contents).graph.value_info] == ["joined"]


def test_the_input_is_replaced_only_when_asked(source):
    before = source.read_bytes()
    (link := source.with_name("link.onnx")).symlink_to(source)
    for target in source, link:
        with pytest.raises(FileExistsError, match="is the input"):
            annotate_file(source, target)
    assert source.read_bytes() == before
    annotate_file(source, source, overwrite=True)
    assert onnx.load(source).graph.value_info


def test_a_data_file_is_never_replaced(source):
    with pytest.raises(FileExistsError, match="weights"):
        annotate_file(source, source.with_name("m.data"), overwrite=True)


def test_a_copy_that_cannot_find_its_weights_gets_a_notice(source):
    (folder := source.with_name("elsewhere")).mkdir()
    (notice,) = annotate_file(source, folder / "out.onnx").notices
    assert "m.data" in notice


@pytest.mark.parametrize("options", [{"dims": {"n": 5}}, {"inputs": {"x": pc.AbstractTensor((5, 3), "float32")}}])
def test_a_copy_for_given_sizes_declares_them_on_its_inputs(source, options):
    annotate_file(source, target := source.with_name("out.onnx"), **options)
    report = pc.check(target)
    assert (report.inputs["x"].shape, report.diagnostics) == ((5, 3), ())


def annotated(tmp_path, text, **options):
    onnx.save(model_of(text), tmp_path / "m.onnx")
    notices = annotate_file(tmp_path / "m.onnx", tmp_path / "out.onnx", **options).notices
    return onnx.load(tmp_path / "out.onnx"), notices


def sizes(info):
    return [dim.dim_param or dim.dim_value for dim in info.type.tensor_type.shape.dim]


@pytest.mark.parametrize("options", [{"assume": "n >= 4"}, {"dims": {"n": (4, 9)}}, {"inputs": {"end": np.array([1])}}])
def test_nothing_rests_on_what_the_copy_cannot_declare(tmp_path, options):
    text = """g (float[n] x, int64[1] end) => (int64[1] y, int64[1] z) <int64[1] zero = {0}, int64[1] four = {4}> {
        head = Slice (x, zero, four)  y = Shape (head)  part = Slice (x, zero, end)  z = Shape (part)
    }"""
    copy, _ = annotated(tmp_path, text, **options)
    session = onnxruntime.InferenceSession(copy.SerializeToString())
    assert np.ravel(session.run(None, {"x": np.ones(3, np.float32), "end": np.array([2])})).tolist() == [3, 2]


def test_a_fixed_size_leaves_the_other_sizes_of_the_inputs_tied(tmp_path):
    text = 'g (float["a.b",n] x, float["a.b",2] w) => (float[] y) { y = Concat <axis = 1> (x, w) }'
    copy, _ = annotated(tmp_path, text, dims={"n": 3})
    assert list(map(sizes, copy.graph.input)) == [["a.b", 3], ["a.b", 2]]


@pytest.mark.parametrize(("given", "written", "notice_count"), [(2, 2, 0), ("m", "m", 0), (5, "k", 1)])
def test_an_input_with_a_default_gets_only_a_type_that_the_default_has(tmp_path, given, written, notice_count):
    text = "g (float[k] w) => (float[] y) <float[2] w = {1, 2}> { y = Neg (w) }"
    copy, notices = annotated(tmp_path, text, inputs={"w": pc.AbstractTensor((given,), "float32")})
    assert sizes(copy.graph.input[0]) == sizes(copy.graph.output[0]) == [written]
    assert len(notices) == notice_count


def test_a_new_input_type_reaches_the_inputs_of_a_body(tmp_path):
    text = """g (float[n,3] x) => (float[n,3] y) {
        y = Scan <num_scan_inputs = 1, body = b (float[3] row) => (float[3] out) { out = Neg (row) }> (x)
    }"""
    copy, _ = annotated(tmp_path, text, inputs={"x": pc.AbstractTensor((2, 5), "float64")})
    (result,) = onnxruntime.InferenceSession(copy.SerializeToString()).run(None, {"x": np.ones((2, 5))})
    assert result.shape == (2, 5)


def test_a_limit_that_the_shapes_rest_on_gets_a_notice(tmp_path):
    text = """g (float[n] x) => (float[] y) {
        s = Shape (x)  f = Cast <to = 1> (s)  i = Cast <to = 7> (f)  y = ConstantOfShape (i)
    }"""
    (notice,) = annotated(tmp_path, text)[1]
    assert "n <= 16777216" in notice
