import multiprocessing
import os
import shutil
from pathlib import Path

import pytest
from small_models import parse

from primcheck.cli import check

FUNCTION = """
import primcheck as pc
from primcheck import ops

print("importing")

@pc.inputs(pc.AbstractTensor(("n", 3), "float32"))
def forward(x):
    print("tracing")
    return ops.matmul(x, ops.concat((x[:1], x[:1])))

def undeclared(x):
    return {2: x + 1}[x.ndim]
"""


@pytest.mark.parametrize(
    ("name", "status", "strict_status"),
    [("valid", 0, 0), ("conditional", 0, 0), ("stale", 0, 1), ("undecided", 0, 1), ("invalid", 1, 1), ("absent", 2, 2)],
)
def test_exit_status(primcheck, name, status, strict_status):
    assert primcheck(f"check {name}.onnx").status == status
    assert primcheck(f"check --strict {name}.onnx").status == strict_status


def test_a_folder_is_searched_and_one_bad_file_does_not_stop_the_rest(primcheck):
    for folder in ("deep/er", ".hidden"):
        os.makedirs(folder)
        shutil.copy("valid.onnx", f"{folder}/Modèle 1.ONNX")
    Path("empty.onnx").touch()
    Path("notes.txt").touch()
    result = primcheck("check .")
    assert result.refuses("empty.onnx")
    assert "deep/er/Modèle 1.ONNX: valid" in result.out
    assert result.out.endswith(
        "Checked 7 models (3 valid, 1 conditional, 1 invalid, 1 undecided, 1 unreadable): 2 failed\n"
    )


def test_a_folder_without_models_is_not_a_success(primcheck):
    os.mkdir("none")
    assert primcheck("check none").refuses("folder")


def test_a_crash_on_one_model_does_not_stop_the_rest(primcheck, monkeypatch):
    checked = check.check_subject
    monkeypatch.setattr(
        check, "check_subject", lambda name, *rest: checked(name, *rest) if name == "valid.onnx" else 1 / 0
    )
    result = primcheck("check stale.onnx --format json valid.onnx")
    assert result.refuses("internal-error", "stale.onnx")
    assert [each["verdict"] for each in result.files] == ["unreadable", "valid"]


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github", "html"])
def test_jobs_change_nothing_in_the_output(primcheck, form):
    alone = primcheck(f"check . absent.onnx --format {form}")
    assert "dim-mismatch" in alone.out
    assert primcheck(f"check . absent.onnx --format {form} --jobs 2") == alone


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="only a forked process inherits the patch")
def test_a_model_that_kills_its_process_does_not_stop_the_rest(primcheck, monkeypatch):
    checked = check.check_subject
    monkeypatch.setattr(
        check, "check_subject", lambda name, *rest: os._exit(9) if "stale" in name else checked(name, *rest)
    )
    result = primcheck("check invalid.onnx stale.onnx valid.onnx undecided.onnx --format json -j 2")
    assert [each["verdict"] for each in result.files] == ["invalid", "unreadable", "valid", "undecided"]


def test_ignoring_a_code_hides_it_and_keeps_the_verdict(primcheck):
    result = primcheck("check invalid.onnx --format json --ignore", " Dim_Mismatch, cycle")
    assert (result.status, result.files[0]["verdict"], result.files[0]["diagnostics"]) == (0, "invalid", [])
    assert "1 finding ignored" in primcheck("check invalid.onnx --select cycle").out
    assert primcheck("check invalid.onnx --ignore dim-mismatch --strict").status == 1
    assert primcheck("check stale.onnx --ignore declared-shape --strict").status == 0
    assert primcheck("check absent.onnx --ignore unreadable").refuses("absent.onnx")


def test_a_contract_holds_or_gives_a_counterexample(primcheck):
    held = primcheck("check conditional.onnx --dim", " HEIGHT = 2 .. 512 : 2 ", "--dim", "batch=1..64")
    assert held.status == 0
    assert "contract holds" in held.out
    broken = primcheck("check conditional.onnx --format JSON --dim height=2..512")
    assert broken.status == 1
    assert broken.files[0]["contract"]["counterexample"]["height"] % 2 == 1
    assert primcheck("check conditional.onnx --dim height=2..512 --assume", "height % 4 == 0").status == 0


@pytest.mark.parametrize(
    ("spec", "dtype", "shape"),
    [("float16", "float16", ["batch", 3]), ("[h, 2*h]", "float32", ["h", "2 * h"]), (" Double [ 2 ]", "float64", [2])],
)
def test_input_replaces_a_type_or_a_part_of_it(primcheck, spec, dtype, shape):
    (entry,) = primcheck("check valid.onnx --format json --input", f"x={spec}").files
    assert entry["outputs"]["y"] == {"dtype": dtype, "shape": shape}


def test_an_unnamed_size_in_an_input_is_a_size_of_its_own(primcheck):
    (entry,) = primcheck("check conditional.onnx --format json --input x=[1,1,?,4]").files
    assert entry["verdict"] == "conditional"
    assert entry["symbols"][entry["inputs"]["x"]["shape"][2]] == "x[2]"


def test_names_may_be_declared_ones_and_may_hold_signs(primcheck):
    model = parse('g (float["net.dyn.0", 3] "a=b:0") => (float[] y) { y = Relu("a=b:0") }')
    Path("odd.onnx").write_bytes(model.SerializeToString())
    (entry,) = primcheck("check odd.onnx --format json --input a=b:0=[net.dyn.0,5] --dim net.dyn.0=2").files
    assert entry["outputs"]["y"]["shape"] == [2, 5]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("chekc valid.onnx", "`check`"),
        ("valid.onnx", "primcheck check valid.onnx"),
        ("check", "name a model"),
        ("check valid.onnx --stirct", "`--strict`"),
        ("check valid.onnx --format jsno", "`json`"),
        ("check valid.onnx --ignore dim-mismach", "`dim-mismatch`"),
        ("check valid.onnx --dim bacth=2", "`batch`"),
        ("check valid.onnx --dim batch", "NAME=SIZE"),
        ("check valid.onnx --dim batch=9..1", "empty"),
        ("check valid.onnx --input xx=float32", "`x`"),
        ("check valid.onnx --input x=flaot32", "`float32`"),
        ("check valid.onnx --assume batch+", "batch+"),
        ("check valid.onnx --jobs many", "whole number"),
        ("check valid.onnx --plugin absent.py", "absent.py"),
        ("check valid.onnx -o absent/report.txt", "no folder"),
        ("explain dim-mismach", "`dim-mismatch`"),
        ("ops Stak", "`Stack`"),
    ],
)
def test_bad_usage_gets_one_line_of_advice(primcheck, arguments, advice):
    result = primcheck(arguments)
    assert result.refuses(advice), result


def test_a_report_goes_to_a_file_but_never_over_a_model(primcheck):
    assert primcheck("check invalid.onnx -o report.txt")[:2] == (1, "")
    assert Path("report.txt").read_text() == primcheck("check invalid.onnx").out
    before = Path("valid.onnx").read_bytes()
    os.symlink("valid.onnx", "link.txt")
    assert primcheck("check valid.onnx -o link.txt").refuses("overwritten")
    assert primcheck("check -o valid.onnx stale.onnx").status == 2
    assert Path("valid.onnx").read_bytes() == before


def test_a_python_function_is_checked_and_its_prints_stay_out_of_the_report(primcheck):
    Path("net.py").write_text(FUNCTION)
    result = primcheck("check net.py:forward --format json --dim n=1..8")
    (finding,) = result.files[0]["diagnostics"]
    assert (result.status, finding["code"], finding["location"]["line"]) == (1, "dim-mismatch", 10)


def test_a_function_is_traced_on_the_given_inputs(primcheck):
    Path("net.py").write_text(FUNCTION)
    assert primcheck("check net.py:forward --input x=[5,2]").status == 0
    assert primcheck("check net.py:forward").status == 1
    assert "int8[a, 2]" in primcheck("check net.py:undeclared --input x=int8[a,2]").out
    assert "KeyError at line 13" in primcheck("check net.py:undeclared --input x=int8[a]").err
    assert "@primcheck.inputs" in primcheck("check net.py:undeclared").err
    assert primcheck("check net.py").refuses("net.py:forward")
