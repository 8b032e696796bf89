"""The comparison of docs/accuracy.md runs, and its grades tell a wrong shape from an open one."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx.parser
import pytest
from onnx import TensorProto

pytest.importorskip("onnxruntime", reason="ONNX Runtime is not installed")

ROOT = Path(__file__).parents[1]
TOOLS = ROOT / "tools" / "libraries"


@pytest.mark.parametrize(
    ("dtype", "shape", "grade"),
    [
        (TensorProto.FLOAT, ["2 * n"], "exact"),
        (TensorProto.FLOAT, ["Max(n, floor(4*n/2))"], "exact"),
        (TensorProto.FLOAT, ["other"], "open"),
        (TensorProto.FLOAT, [None], "open"),
        (TensorProto.FLOAT, None, "open"),
        (TensorProto.FLOAT, ["n + 2"], "wrong"),  # only at one of the sizes
        (TensorProto.FLOAT, [None, None], "wrong"),
        (TensorProto.INT64, ["2 * n"], "wrong"),
    ],
)
def test_a_declaration_is_graded_against_every_run(dtype, shape, grade):
    truth = runpy.run_path(str(TOOLS / "truth.py"))
    text = '<ir_version: 8, opset_import: ["": 17]> g (float[n] x) => (float[] y) { y = Concat <axis = 0> (x, x) }'
    model = onnx.parser.parse_model(text)
    worked = truth["runs"](model, [({"n": n}, {"x": np.ones(n, np.float32)}) for n in (2, 3)])
    model.graph.output[0].CopyFrom(onnx.helper.make_tensor_value_info("y", dtype, shape))
    assert truth["graded"](model, worked) == {grade: 1}


def test_the_command_compares_the_tools_on_a_file():
    command = [sys.executable, TOOLS / "compare_onnx.py", ROOT / "examples" / "encoder.onnx"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = {name: cells for name, *cells in map(str.split, filter(None, done.stdout.splitlines())) if len(cells) == 6}
    exact, _, wrong, _, found, false_alarms = rows["primcheck"]
    assert (exact, wrong, false_alarms) == ("100.0%", "0", "0")
    assert int(found) > 0
    assert "onnx.shape_inference" in rows
