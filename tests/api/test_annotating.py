import numpy as np
import onnx
import onnxruntime
import pytest
from onnx_text import model_of

import primcheck as pc
from primcheck.api.annotating import annotate_file
from primcheck.formats.io.recognition import Format, read_contents
from primcheck.formats.io.wire import encode_field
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
    text = """g (float[h, w] x) => (float[] y) <int64[1] one = {1}> {
        n = Size (x)  s = Mul (n, one)  f = Cast <to = 1> (s)  i = Cast <to = 7> (f)  y = ConstantOfShape (i)
    }"""
    (notice,) = annotated(tmp_path, text)[1]
    assert "h * w <= 16777216" in notice


def add_a_sparse_weight(model):
    values = onnx.numpy_helper.from_array(np.ones(1, np.float32), "sparse")
    indices = onnx.numpy_helper.from_array(np.array([1]))
    model.graph.sparse_initializer.append(onnx.helper.make_sparse_tensor(values, indices, [3]))


def add_training_information(model):
    model.training_info.add().algorithm.name = "step"


def add_a_newer_field(model):
    model.graph.node[0].MergeFromString(encode_field(999, b"new"))


def add_a_doc_string(model):
    model.graph.input[0].doc_string = "pixels"


def add_a_denotation(model):
    model.graph.input[0].type.tensor_type.shape.dim[0].denotation = "DATA_BATCH"


def add_metadata(model):
    model.graph.node[0].metadata_props.add(key="source", value="net.py")


def add_unusual_numbers(model):
    for dtype in ("float16", "float32", "float64"):
        numbers = np.array([-np.nan, np.inf, -0.0, 1 / 3], dtype)
        model.graph.initializer.append(onnx.numpy_helper.from_array(numbers, dtype))
    model.graph.node[0].attribute[0].f = np.nan


def saved(tmp_path, change):
    model = model_of("g (float[n] x) => (float[n] y) { y = Elu <alpha = 0.1> (x) }")
    change(model)
    onnx.save(model, tmp_path / "m.onnx")
    return tmp_path / "m.onnx"


@pytest.mark.parametrize(
    ("change", "name", "lost"),
    [
        (add_a_sparse_weight, "out.onnxtxt", "sparse_initializer"),
        (add_training_information, "out.onnxtxt", "training_info"),
        (add_a_newer_field, "out.json", "newer"),
    ],
)
def test_a_format_that_would_lose_part_of_the_model_is_refused(tmp_path, change, name, lost):
    source = saved(tmp_path, change)
    with pytest.raises(OSError, match=lost):
        annotate_file(source, tmp_path / name)
    assert not (tmp_path / name).exists()
    assert annotate_file(source, tmp_path / "out.onnx").notices == ()
    assert onnx.load(tmp_path / "out.onnx") == onnx.load(source)


@pytest.mark.parametrize(
    ("change", "lost"),
    [(add_a_doc_string, "doc_string"), (add_a_denotation, "denotation"), (add_metadata, "metadata_props")],
)
def test_a_description_that_is_lost_gets_a_notice(tmp_path, change, lost):
    source = saved(tmp_path, change)
    (notice,) = annotate_file(source, tmp_path / "out.onnxtxt").notices
    assert lost in notice
    assert annotate_file(source, tmp_path / "out.textproto").notices == ()


@pytest.mark.parametrize("name", ["out.onnxtxt", "out.textproto", "out.json"])
def test_the_same_numbers_in_another_encoding_are_no_loss(tmp_path, name):
    assert annotate_file(saved(tmp_path, add_unusual_numbers), tmp_path / name).notices == ()


@pytest.fixture
def snapshot(source, tmp_path):
    """As a Hugging Face cache has it: the model and its data are links into a folder of blobs."""
    (folder := tmp_path / "snapshots" / "main").mkdir(parents=True)
    (tmp_path / "blobs").mkdir()
    for index, name in enumerate(("m.onnx", "m.data")):
        (folder / name).symlink_to((tmp_path / name).rename(tmp_path / "blobs" / f"blob{index}"))
    return folder / "m.onnx"


@pytest.mark.parametrize("write", [annotate_file, lambda source, target: pc.fix(source, output=target)])
def test_a_copy_inside_a_snapshot_says_that_it_cannot_read_its_weights(snapshot, write):
    inputs = [np.ones((1, 3), np.float32)]
    assert pc.run(snapshot, inputs)["y"].shape == (201, 3)
    notices = write(snapshot, target := snapshot.with_name("out.onnx")).notices
    assert [each for each in notices if "cannot read its weights, since m.data is a link" in each]
    with pytest.raises(pc.LoadError, match="outside the model's folder"):
        pc.run(target, inputs)


def relocate(source, location):
    model = onnx.load(source, load_external_data=False)
    next(each for each in model.graph.initializer[0].external_data if each.key == "location").value = location
    source.write_bytes(model.SerializeToString())


@pytest.mark.parametrize("on_disk", ["data/m.data", "data\\m.data"])
def test_a_backslash_in_a_location_parts_folders_unless_a_file_is_so_named(source, on_disk, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "m.data").rename(tmp_path / on_disk)
    relocate(source, "data\\m.data")
    (tmp_path / "other").mkdir()
    pc.fix(source, output=(copy := tmp_path / "other" / "m.onnx"))
    for path in source, copy:
        assert pc.run(path, [np.ones((1, 3), np.float32)])["y"].numpy().sum() == 603
    with pytest.raises(FileExistsError, match="holds the model's weights"):
        annotate_file(source, tmp_path / on_disk)


def test_a_backslash_does_not_lead_out_of_the_folder(source):
    relocate(source, "..\\m.data")
    assert "outside the model's folder" in pc.check(source).errors[0].message
