"""Models that ONNX Runtime saves with their channels in blocks."""

import numpy as np
import onnx
import onnxruntime
import pytest
from symbolic import codes, model

import primcheck as pc
from primcheck.abstract import evaluate

DOMAIN = "com.microsoft.nchwc"


def padded(channels, taken, group=1):
    inputs = f"float[n,{channels},h,w] x, float[{16 * group},{taken},1,1] k"
    made = model(inputs, f"b = {DOMAIN}.ReorderInput(x)  y = {DOMAIN}.Conv <group = {group}> (b, k)")
    made.opset_import.add(domain=DOMAIN, version=1)
    return pc.check(made)


@pytest.mark.parametrize(("taken", "group"), [(20, 1), (24, 1), (32, 1), (1, 32)])
def test_the_weight_tells_how_far_the_channels_are_padded(taken, group):
    report = padded(20, taken, group)
    assert (report.verdict, report.values["b"].shape[1]) == ("valid", taken * group)


@pytest.mark.parametrize(("channels", "taken"), [(20, 16), (20, 28), (20, 48), (32, 40), (18, 32)])
def test_channels_that_no_size_of_block_fits_are_an_error(channels, taken):
    assert padded(channels, taken).verdict == "invalid"


@pytest.mark.parametrize("channels", [20, 24, 32, 88])
def test_every_shape_of_a_saved_model_is_what_the_runtime_gives(channels, tmp_path):
    nodes = f"""s = Sin(x)  d = Conv <group = {channels}, strides = [2, 2], pads = [1, 1, 1, 1]> (s, depthwise)
        r = Relu(d)  t = Sin(r)  p = Conv(t, pointwise)  m = MaxPool <kernel_shape = [2, 2]> (p)
        u = Resize(m, "", [1.0, 1.0, 2.0, 2.0])  y = GlobalAveragePool(u)"""
    made = model(f"float[n,{channels},h,w] x", nodes, opset=17)
    made.graph.output[0].ClearField("type")
    for name, shape in (("depthwise", (channels, 1, 3, 3)), ("pointwise", (48, channels, 1, 1))):
        made.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(shape, np.float32), name))
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.optimized_model_filepath = 4, str(tmp_path / "saved.onnx")
    onnxruntime.InferenceSession(made.SerializeToString(), options)
    saved = onnx.load(tmp_path / "saved.onnx")
    if all(node.domain != DOMAIN for node in saved.graph.node):
        pytest.skip("ONNX Runtime has no blocked layout for this processor")

    report = pc.check(saved)
    assert (report.verdict, codes(report)) == ("conditional", [])
    names = [node.output[0] for node in saved.graph.node]
    saved.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names if name != "y")
    session = onnxruntime.InferenceSession(saved.SerializeToString())
    for sizes in ({"n": 1, "h": 3, "w": 8}, {"n": 2, "h": 13, "w": 6}):
        arrays = session.run(names, {"x": np.zeros((sizes["n"], channels, sizes["h"], sizes["w"]), np.float32)})
        for name, array in zip(names, arrays, strict=True):
            assert tuple(evaluate(dim, sizes) for dim in report.values[name].shape) == array.shape
