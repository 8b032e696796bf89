"""`--target`, and its key in the configuration."""

from pathlib import Path

import pytest
from symbolic import model


@pytest.fixture(autouse=True)
def double_conv(folder):
    Path("conv.onnx").write_bytes(model("double[n,1,8] x, double[1,1,3] k", "y = Conv(x, k)").SerializeToString())


def test_the_verdict_and_the_status_are_the_targets(primcheck):
    assert primcheck("check conv.onnx --strict").status == 0
    result = primcheck("check conv.onnx --target onnxruntime==1.22 --format json")
    (entry,) = result.files
    assert (result.status, entry["verdict"], entry["target"]) == (1, "invalid", "onnxruntime 1.22")
    assert "in onnxruntime 1.22" in primcheck("check conv.onnx --target onnxruntime==1.22").out.splitlines()[0]


def test_an_unknown_target_is_bad_usage(primcheck):
    assert primcheck("check conv.onnx --target onnxruntime==0.9").refuses("1.17")


def test_a_models_table_and_then_the_option_come_after_the_general_target(primcheck):
    Path("pyproject.toml").write_text("""[tool.primcheck]
target = "onnxruntime==1.20"
[tool.primcheck.models."conv.onnx"]
target = "onnxruntime==1.21"
[tool.primcheck.models."stale.onnx"]
""")
    assert [each["target"] for each in primcheck("check --format json").files] == [
        "onnxruntime 1.21",
        "onnxruntime 1.20",
    ]
    assert primcheck("check conv.onnx --format json --target onnxruntime==1.25").files[0]["target"].endswith("1.25")


def test_the_general_target_leaves_a_python_function_alone(primcheck):
    Path("pyproject.toml").write_text('[tool.primcheck]\ntarget = "onnxruntime"\n')
    Path("net.py").write_text("def forward(x):\n    return x + 1\n")
    assert primcheck("check net.py:forward --input x=float32[n]").status == 0
    assert primcheck("check net.py:forward --input x=float32[n] --target onnxruntime").refuses("only ONNX")
