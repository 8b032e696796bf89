"""The options that ONNX's node tests leave out, held against ONNX Runtime."""

import numpy as np
import pytest
from onnx import helper

import primcheck as pc

onnxruntime = pytest.importorskip("onnxruntime")

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}


@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
@pytest.mark.parametrize(
    ("op_type", "options"),
    [
        ("RNN", {}),
        ("RNN", {"activations": ["LeakyRelu"], "activation_alpha": [0.3], "clip": 0.7}),
        ("GRU", {"clip": 0.5}),
        ("GRU", {"linear_before_reset": 1}),
        ("GRU", {"activations": ["HardSigmoid", "Softsign"]}),
        ("LSTM", {"clip": 0.5}),
        ("LSTM", {"input_forget": 1}),
        (
            "LSTM",
            {"activations": ["Sigmoid", "ScaledTanh", "Elu"], "activation_alpha": [2.0, 0.5], "activation_beta": [0.3]},
        ),
    ],
)
def test_padded_sequences_give_what_the_runtime_gives(op_type, options, direction):
    count, rows = 1 + (direction == "bidirectional"), 4 * GATES[op_type]
    shapes = {"x": (5, 3, 6), "w": (count, rows, 6), "r": (count, rows, 4), "b": (count, 2 * rows), "lengths": ()}
    shapes |= {"h": (count, 3, 4)} | ({"c": (count, 3, 4), "p": (count, 12)} if op_type == "LSTM" else {})
    chance = np.random.default_rng(0)
    inputs = {name: chance.uniform(-1, 1, shape).astype(np.float32) for name, shape in shapes.items()}
    inputs["lengths"] = np.array([5, 0, 3], np.int32)
    outputs = ["y", "y_h", "y_c"][: 2 + (op_type == "LSTM")]
    options = {name: value * count if isinstance(value, list) else value for name, value in options.items()}
    graph = helper.make_graph(
        [helper.make_node(op_type, list(inputs), outputs, hidden_size=4, direction=direction, **options)],
        op_type,
        [
            helper.make_tensor_value_info(k, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape)
            for k, v in inputs.items()
        ],
        list(map(helper.make_empty_tensor_value_info, outputs)),
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 14)], ir_version=8)
    expected = onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)
    for actual, wanted in zip(pc.run(model, inputs).values(), expected, strict=True):
        np.testing.assert_allclose(actual, wanted, atol=1e-5)
