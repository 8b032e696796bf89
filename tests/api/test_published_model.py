"""A model as it is published, with its real weights."""

import os

import numpy as np
import pytest

import primcheck as pc


@pytest.fixture(scope="module")
def minilm():
    if path := os.environ.get("PRIMCHECK_MINILM"):
        return path
    hub = pytest.importorskip("huggingface_hub", reason="needs huggingface_hub, or the file's path in PRIMCHECK_MINILM")
    try:
        return hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    except OSError as error:
        pytest.skip(f"cannot download Xenova/all-MiniLM-L6-v2: {error}")


def test_minilm_gives_the_output_of_onnx_runtime(minilm):
    runtime = pytest.importorskip("onnxruntime")
    graph = pc.load(minilm)
    inputs = pc.random_inputs(graph, {"batch_size": 2, "sequence_length": 24})
    inputs["attention_mask"][1, 10:] = 0
    (expected,) = runtime.InferenceSession(minilm).run(None, inputs)
    for verify in (True, False):
        actual = pc.run(graph, inputs, verify=verify)["last_hidden_state"]
        np.testing.assert_allclose(actual.numpy(), expected, rtol=0, atol=1e-4)
