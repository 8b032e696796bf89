import numpy as np
import onnx
import pytest
from onnx_text import model_of

import primcheck as pc

FLATTEN = "g (float[n, 6] x) => (float[?, ?] y) <int64[2] s = {0, -1}> { y = Reshape(x, s) }"


@pytest.mark.parametrize("sizes", ["1..4", [1, 4], (4,), 2.0, (1, 4, 0), (1, 2, 3, 4), None])
def test_malformed_sizes_are_refused_by_name(sizes):
    with pytest.raises(ValueError, match="the sizes for `n`"):
        pc.check(model_of(FLATTEN), dims={"n": sizes})


def test_a_numpy_size_does_not_overflow():
    assert pc.check(model_of(FLATTEN), dims={"n": np.uint8(255)}).outputs["y"].shape == (255, 6)


def test_a_shape_given_for_an_input_is_not_blamed_on_the_model():
    with pytest.raises(ValueError, match="AbstractTensor"):
        pc.check(model_of(FLATTEN), inputs={"x": (2, 6)})


def test_a_contract_that_fails_only_outside_the_assumptions_leads_with_its_failure():
    report = pc.check(model_of(FLATTEN), dims={"n": (0, 4)})
    assert report.contract.counterexample == {"n": 0}
    assert "fails at some" in str(report).splitlines()[0]


@pytest.mark.parametrize(
    ("node", "array", "verdict"),
    [("Reshape", np.array([-1, 4]), "undecided"), ("Add", np.ones(6, np.float32), "valid")],
)
def test_an_absent_constant_leaves_the_verdict_open_only_if_it_decides_a_shape(tmp_path, node, array, verdict):
    model = model_of(f"g (float[n, 6] x) => (float[?, ?] y) {{ y = {node}(x, w) }}")
    model.graph.initializer.append(onnx.numpy_helper.from_array(array, "w"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="m.data", size_threshold=0)
    (tmp_path / "m.data").unlink()
    report = pc.check(tmp_path / "m.onnx")
    assert report.verdict == verdict
    assert all("data file" in each.message for each in report.diagnostics)
