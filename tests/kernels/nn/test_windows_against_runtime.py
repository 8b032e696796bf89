"""Random nodes of the windowed and image operators, held to ONNX Runtime's verdicts, shapes and values."""

import os
import random

import numpy as np
import onnx
import onnxruntime
import pytest
from closeness import assert_close
from onnx import helper, numpy_helper

import primcheck as pc

ROUNDS = int(os.environ.get("PRIMCHECK_ROUNDS", 15))


class Draw(random.Random):
    def sizes(self, count, low=1, high=3):
        return [self.randint(low, high) for _ in range(count)]

    def floats(self, *shape, low=-2.0, high=2.0):
        return np.random.default_rng(self.getrandbits(32)).uniform(low, high, shape).astype(np.float32)

    def padding(self, kernel):
        if self.random() < 0.3:
            return {"auto_pad": self.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])}
        return {"pads": [self.randrange(size) for size in kernel * 2], "dilations": self.sizes(len(kernel), high=2)}


def conv(draw):
    count, group = draw.sizes(2)
    kernel, (channels, filters) = draw.sizes(count), draw.sizes(2)
    x = draw.floats(2, group * channels, *draw.sizes(count, 2, 7))
    inputs = x, draw.floats(group * filters, channels, *kernel), draw.floats(group * filters)
    return "Conv", inputs, {"group": group, "strides": draw.sizes(count), **draw.padding(kernel)}


def conv_transpose(draw):
    count, group = draw.sizes(2)
    kernel, strides = draw.sizes(count, 3, 4), draw.sizes(count)
    attributes = {"group": group, "strides": strides, **draw.padding(kernel)}
    if draw.random() < 0.3:
        attributes["output_shape"] = draw.sizes(count, 2, 8)
    else:
        attributes["output_padding"] = [draw.randrange(stride) for stride in strides]
    inputs = draw.floats(2, group * 2, *draw.sizes(count)), draw.floats(group * 2, 3, *kernel), draw.floats(group * 3)
    return "ConvTranspose", inputs, attributes


def pool(draw):
    count, name = draw.randint(1, 3), draw.choice(["MaxPool", "AveragePool", "LpPool"])
    kernel = draw.sizes(count, 2, 3)
    attributes = {"kernel_shape": kernel, "strides": draw.sizes(count, high=2), **draw.padding(kernel)}
    attributes["ceil_mode"] = draw.randint(0, 1)
    attributes[{"MaxPool": "storage_order", "AveragePool": "count_include_pad", "LpPool": "p"}[name]] = draw.randint(
        0, 1
    ) + (name == "LpPool")
    outputs = draw.randint(1, 2) if name == "MaxPool" else 1
    return name, [draw.floats(2, 3, *draw.sizes(count, 5, 8))], attributes | {"outputs": outputs}


def pad(draw):
    rank, mode = draw.randint(1, 3), draw.choice(["constant", "edge", "reflect", "wrap"])
    pads = np.array(draw.sizes(2 * rank, -1, 4))
    return "Pad", [draw.floats(*draw.sizes(rank, 3, 6)), pads, draw.floats()], {"mode": mode}


def resize(draw):
    mode = draw.choice(["nearest", "linear", "cubic"])
    attributes = {
        "mode": mode,
        "coordinate_transformation_mode": draw.choice(
            ["half_pixel", "half_pixel_symmetric", "align_corners", "asymmetric"]
        ),
        "nearest_mode": draw.choice(["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]),
        "exclude_outside": int(mode == "cubic" and draw.random() < 0.5),
    }
    if mode == "nearest" and attributes["coordinate_transformation_mode"] == "half_pixel_symmetric":
        attributes["mode"] = "linear"  # the runtime's rounding error decides this mode's exact ties
    scales = np.array([1, 1, *draw.choices([0.25, 0.5, 2, 4], k=2)], np.float32)
    return "Resize", [draw.floats(1, 2, *draw.sizes(2, 8, 11)), None, scales], attributes


def old_resize(draw):
    scales = np.array([1, 1, *draw.choices([0.4, 0.6, 1.7, 2], k=2)], np.float32)
    return "Resize", [draw.floats(1, 2, 7, 8), scales], {"mode": draw.choice(["nearest", "linear"]), "opset": 10}


def grid_sample(draw):
    attributes = {
        "mode": draw.choice(["linear", "nearest", "cubic"]),
        "padding_mode": draw.choice(["zeros", "border", "reflection"]),
        "align_corners": draw.randint(0, 1),
    }
    return "GridSample", [draw.floats(2, 3, *draw.sizes(2, 2, 5)), draw.floats(2, 4, 3, 2)], attributes


def roi_align(draw):
    corners = np.sort(draw.floats(4, 2, 2, low=-2, high=9), axis=1).reshape(4, 4)
    attributes = {
        "mode": draw.choice(["avg", "max"]),
        "coordinate_transformation_mode": draw.choice(["half_pixel", "output_half_pixel"]),
        "sampling_ratio": draw.randint(0, 2),
        "output_height": 2,
        "output_width": 3,
    }
    return "RoiAlign", [draw.floats(2, 3, 6, 7), corners, np.array(draw.sizes(4, 0, 1))], attributes


def max_roi_pool(draw):
    corners = np.sort(draw.floats(4, 2, 2, low=-2, high=16), axis=1).reshape(4, 4)
    rois = np.column_stack([draw.sizes(4, 0, 1), corners]).astype(np.float32)
    return "MaxRoiPool", [draw.floats(2, 3, 6, 7), rois], {"pooled_shape": [2, 4], "spatial_scale": 0.5}


def suppression(draw):
    limits = np.array([draw.randint(0, 6)]), draw.floats(1, low=0, high=0.5), draw.floats(1)
    inputs = draw.floats(2, 12, 4, low=0), draw.floats(2, 3, 12), *limits
    return "NonMaxSuppression", inputs, {"center_point_box": draw.randint(0, 1)}


def stft(draw):
    size = draw.randint(2, 9)
    inputs = draw.floats(2, draw.randint(4, 20), 1), np.array(draw.randint(1, 4)), draw.floats(size), np.array(size)
    return "STFT", inputs, {"onesided": draw.randint(0, 1)}


def normalization(draw):
    x, vector = draw.floats(2, 4, 3, 5), draw.floats(4, low=0.5)
    return draw.choice(
        [
            ("BatchNormalization", [x, *[vector] * 4], {}),
            ("InstanceNormalization", [x, vector, vector], {}),
            ("LayerNormalization", [x, draw.floats(3, 5), draw.floats(3, 5)], {"axis": 2, "outputs": 3}),
            ("SimplifiedLayerNormalization", [x, draw.floats(5)], {"axis": -1, "outputs": 2}),
            ("LRN", [x], {"size": 3, "alpha": 0.5}),
            ("LpNormalization", [x], {"axis": 1, "p": draw.randint(1, 2)}),
        ]
    )


def model_of(name, arrays, outputs=1, opset=21, **attributes):
    """The first array is the input `x`, whose sizes are symbols, and the others are weights."""
    names = ["x", *("" if array is None else f"w{index}" for index, array in enumerate(arrays[1:]))]
    x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [f"d{axis}" for axis in range(arrays[0].ndim)])
    weights = [numpy_helper.from_array(array, each) for each, array in zip(names[1:], arrays[1:], strict=True) if each]
    node = helper.make_node(name, names, [f"y{index}" for index in range(outputs)], **attributes)
    graph = helper.make_graph([node], "g", [x], [onnx.ValueInfoProto(name=each) for each in node.output], weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def runtime_outputs(model, x):
    """None if the runtime refuses."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    state = onnxruntime.capi.onnxruntime_pybind11_state
    try:
        return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, {"x": x})
    except (state.Fail, state.InvalidArgument, state.RuntimeException):
        return None


@pytest.mark.parametrize(
    "make",
    [
        conv,
        conv_transpose,
        pool,
        pad,
        resize,
        old_resize,
        grid_sample,
        roi_align,
        max_roi_pool,
        suppression,
        stft,
        normalization,
    ],
)
def test_agrees_with_the_runtime(make):
    for seed in range(ROUNDS):
        name, arrays, attributes = make(Draw(seed))
        model, x = model_of(name, arrays, **attributes), arrays[0]
        where = f"seed {seed}: {name} {attributes} on {x.shape}"
        expected = runtime_outputs(model, x)
        sizes = {f"d{axis}": size for axis, size in enumerate(x.shape)}
        assert pc.check(model).accepts(**sizes) == (expected is not None), where
        for backend in ("cpu", "generic") if expected is not None else ():
            actual = pc.run(model, [x], verify=True, backend=backend).values()
            for ours, theirs in zip(actual, expected, strict=True):
                assert_close(np.asarray(ours), theirs, 1e-4, 1e-4, err_msg=where)
