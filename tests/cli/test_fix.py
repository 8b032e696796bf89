from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnx_text import model_of

import primcheck as pc

FREE = "--dynamic x[0]=batch"


@pytest.fixture(autouse=True)
def baked(folder):
    text = (
        "g (float[1,40] x) => (float[1,2,20] y) <int64[3] to = {1, 2, 20}> { p = MatMul (x, w)  y = Reshape (p, to) }"
    )
    model = model_of(text)
    model.graph.initializer.append(numpy_helper.from_array(np.float32(np.arange(1600).reshape(40, 40) % 7), "w"))
    onnx.save(model, "baked.onnx")
    Path("away").mkdir()
    onnx.save(model, "away/split.onnx", save_as_external_data=True, location="weights.bin")


def doubles(path):
    return pc.run(path, [np.ones((2, 40), np.float32)])["y"].shape == (2, 2, 20)


def test_it_writes_the_model_and_says_what_it_did_and_verified(primcheck):
    result = primcheck(f"fix baked.onnx -o out.onnx {FREE}")
    assert result.status == 0 and doubles("out.onnx")
    for words in (
        "Wrote out.onnx: 2 edits",
        "[1, 2, 20] -> [batch, 2, 20]",
        "float32[batch, 2, 20]",
        "3 separate runs",
    ):
        assert words in result.out
    assert primcheck("check out.onnx --strict --dim batch=1..64").status == 0


def test_a_dry_run_only_prints(primcheck):
    result = primcheck(f"fix baked.onnx -o out.onnx --dry-run {FREE}")
    assert result.status == 0 and "[batch, 2, 20]" in result.out and not Path("out.onnx").exists()


def test_a_refusal_names_the_weight_and_leaves_the_output_alone(primcheck):
    Path("out.onnx").write_text("as it was")
    result = primcheck("fix baked.onnx -o out.onnx --dynamic x[1]=width")
    assert result.status == 1 and "weight `w`" in result.err and Path("out.onnx").read_text() == "as it was"


def test_the_input_is_replaced_only_if_that_is_asked_for(primcheck):
    assert primcheck(f"fix baked.onnx -o ./baked.onnx {FREE}").refuses("--in-place")
    assert primcheck(f"fix baked.onnx --in-place {FREE}").status == 0 and doubles("baked.onnx")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--dynamic x[0]=batch", "-o OUT"),
        ("-o out.onnx --dynamic x[0]", "INPUT[AXIS]=NAME"),
        ("-o out.onnx --dynamic x=batch", "not an axis"),
        ("-o out.onnx --dynamic z[0]=batch", "no input `z`"),
        ("-o out.onnx --dynamic x[2]=batch", "no axis 2"),
        ("-o out.onnx --dynamic x[0]=4", "needs a name"),
        ("-o out.onnx --dynamic x[0]=n,x[1]=n", "both cannot be `n`"),
        ("-o out.onnx --dynamic x[0]=a --dynamic x[-2]=b", "two names"),
        ("-o out.onnx --dim n=1..4", "not a range"),
    ],
)
def test_bad_usage_is_named(primcheck, options, words):
    assert primcheck(f"fix baked.onnx {options}").refuses(words)


def test_external_weights_stay_external_and_come_along(primcheck):
    before = Path("away/weights.bin").read_bytes()
    assert primcheck(f"fix away/split.onnx -o away/out.onnx {FREE}").status == 0
    assert "copied to weights.bin" in primcheck(f"fix away/split.onnx -o out.onnx {FREE}").out
    for folder in (Path("away"), Path()):
        assert doubles(folder / "out.onnx") and (folder / "out.onnx").stat().st_size < len(before)
        assert (folder / "weights.bin").read_bytes() == before


def test_no_data_file_is_overwritten(primcheck):
    Path("weights.bin").write_text("another model's")
    assert primcheck(f"fix away/split.onnx -o out.onnx {FREE}").refuses("weights.bin", "in the way")
    assert primcheck(f"fix away/split.onnx -o away/weights.bin {FREE}").refuses("holds the model's weights")
    assert not Path("out.onnx").exists()


def test_absent_weights_get_stand_ins_and_that_is_said(primcheck):
    Path("away/weights.bin").unlink()
    result = primcheck(f"fix away/split.onnx -o out.onnx {FREE}")
    assert result.status == 0 and "random ones stood in" in result.out
    weights = onnx.load("out.onnx", load_external_data=False).graph.initializer
    assert [each.external_data[0].value for each in weights if each.name == "w"] == ["weights.bin"]
