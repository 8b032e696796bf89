import numpy as np
import onnx
import pytest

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
