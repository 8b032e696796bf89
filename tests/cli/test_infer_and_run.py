from pathlib import Path

import numpy as np
import onnx
import pytest
from small_models import parse

X = np.arange(-3, 3, dtype=np.float32).reshape(2, 3)


@pytest.fixture
def pair():
    model = parse("g (float[n, 3] a, float[n, 3] b) => (float[] file) { file = Sub(a, b) }")
    onnx.save(model, "pair.onnx")
    np.save("x.npy", X)


def test_infer_lists_every_tensor(primcheck):
    rows = [line.split(maxsplit=2) for line in primcheck("infer conditional.onnx").out.splitlines()]
    assert ["scales", "weight", "float32[4]"] in rows
    assert ["small", "MaxPool", "float32[batch, 1, height // 2, 4]"] in rows


def test_infer_estimates_memory_once_every_size_is_fixed(primcheck):
    (entry,) = primcheck("infer conditional.onnx --dim batch=10 --dim height=100 --format json").files
    assert entry["tensors"][-1]["shape"] == [10, 2, 100, 4]
    assert (entry["memory"]["weights"], entry["memory"]["peak"]) == (16, 48000)
    assert "48.0 kB" in primcheck("infer conditional.onnx --input x=[10,1,100,4]").out
    assert "fix height" in primcheck("infer conditional.onnx --dim batch=10").out


def test_infer_overwrites_its_input_only_when_asked(primcheck):
    before = Path("stale.onnx").read_bytes()
    assert primcheck("infer stale.onnx -o ./stale.onnx").refuses("--in-place")
    assert primcheck("infer stale.onnx -o copy.onnx").status == 0
    assert Path("stale.onnx").read_bytes() == before
    assert primcheck("infer stale.onnx --in-place").status == 0
    assert Path("stale.onnx").read_bytes() == Path("copy.onnx").read_bytes()
    assert primcheck("check stale.onnx --strict").status == 0


def test_infer_reports_errors(primcheck):
    for arguments in ("infer invalid.onnx", "infer invalid.onnx -o copy.onnx"):
        result = primcheck(arguments)
        assert result.status == 1
        assert "dim-mismatch" in result.out


@pytest.mark.parametrize("inputs", ["b=x.npy --input A=k=v.npy", "k=v.npy --input x.npy", "named.npz", "plain.npz"])
def test_run_takes_arrays_by_name_or_in_order(primcheck, pair, inputs):
    np.save("k=v.npy", (3 * X).astype(">f4"))
    np.savez("named.npz", b=X, a=3 * X)
    np.savez("plain.npz", 3 * X, X)
    assert primcheck(f"run pair.onnx --verify -o out.npz --input {inputs}").status == 0
    np.testing.assert_array_equal(np.load("out.npz")["file"], 2 * X)


def test_run_makes_up_inputs_only_when_that_is_meant(primcheck, pair):
    assert "float32[5, 3]" in primcheck("run pair.onnx --dim n=5").out
    assert primcheck("run pair.onnx --seed 1") == primcheck("run pair.onnx --seed 1") != primcheck("run pair.onnx")
    assert primcheck("run pair.onnx --input a=x.npy").refuses("`b`", "--random")
    assert "float32[2, 3]" in primcheck("run pair.onnx --input a=x.npy --random").out


def test_run_refuses_inputs_that_break_a_condition(primcheck):
    np.save("x.npy", np.ones((1, 1, 5, 4), np.float32))
    result = primcheck("run conditional.onnx --input x=x.npy -o out.npz")
    assert result.status == 1
    assert "height % 2 == 0" in result.err
    assert not Path("out.npz").exists()


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("--input x=absent.npy", "does not exist"),
        ("--input x=objects.npy", "pickled"),
        ("--input x=cut.npy", "truncated"),
        ("--input x=valid.onnx", "not a .npy"),
        ("--input xx=x.npy", "`x`"),
        ("--input x=x.npy -o x.npy", "overwritten"),
        ("--input x=x.npy --dim batch=3", "in the inputs it is 2"),
        ("--dim batch=1..3", "not a range"),
        ("--dim bacth=1", "`batch`"),
        ("--backend cpuu", "choose one of cpu, "),
    ],
)
def test_run_names_what_is_wrong_with_its_arguments(primcheck, pair, arguments, advice):
    np.save("objects.npy", np.array([{}]), allow_pickle=True)
    Path("cut.npy").write_bytes(Path("x.npy").read_bytes()[:-4])
    result = primcheck(f"run valid.onnx {arguments}")
    assert result.refuses(advice), result


def test_byte_strings_are_read_as_utf_8(primcheck):
    Path("echo.onnxtxt").write_text(
        '<ir_version: 10, opset_import: ["": 18]> g (string[n] x) => (string[n] y) { y = Identity(x) }'
    )
    np.save("x.npy", np.array(["naïve".encode(), "猫".encode()]))
    assert primcheck("run echo.onnxtxt --input x=x.npy -o y.npy").status == 0
    assert np.load("y.npy").tolist() == ["naïve", "猫"]
    np.save("x.npy", np.array([b"\xff"]))
    assert primcheck("run echo.onnxtxt --input x=x.npy -o y.npy").refuses("not UTF-8")
