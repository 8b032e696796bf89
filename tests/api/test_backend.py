import numpy as np
import pytest
from onnx import helper
from onnx_text import model_of

from primcheck.api import backend

X = np.array([1, -2], np.float32)
MODEL = model_of("g (float[n] x) => (float[n] negated, float[n] size) { negated = Neg(x) size = Abs(x) }")


def test_outputs_are_picked_by_position_or_by_name():
    outputs = backend.prepare(MODEL).run([X])
    assert outputs[0].tolist() == [-1, 2]
    assert outputs["size"].tolist() == [1, 2]


@pytest.mark.parametrize("inputs", [X, [X], {"x": X}])
def test_a_model_runs_in_one_call(inputs):
    assert backend.run_model(MODEL, inputs)[1].tolist() == [1, 2]


def test_a_node_runs_in_a_chosen_opset():
    (clipped,) = backend.run_node(helper.make_node("Clip", ["x", "", "top"], ["y"]), [X, np.float32(0)])
    assert clipped.tolist() == [0, -2]
    (clipped,) = backend.run_node(helper.make_node("Clip", ["x"], ["y"], min=0.0), [X], opset_version=9)
    assert clipped.tolist() == [1, 0]


def test_only_the_cpu_and_known_operators_are_supported():
    assert backend.is_compatible(MODEL)
    assert not backend.is_compatible(MODEL, "CUDA")
    assert not backend.is_compatible(model_of("g (float[n] x) => (float[n] y) { y = com.example.Unheard(x) }"))
    with pytest.raises(ValueError, match="CUDA"):
        backend.prepare(MODEL, "CUDA")


@pytest.mark.parametrize("options", [{}, {"opset_version": 13}])
def test_the_standard_domain_may_be_spelt_out(options):
    node = helper.make_node("Relu", ["x"], ["y"], domain="ai.onnx")
    assert backend.run_node(node, [np.array([-1, 2], np.float32)], **options)[0].tolist() == [0, 2]
