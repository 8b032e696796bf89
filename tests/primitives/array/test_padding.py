import json

import numpy as np
import pytest
from onnx import parser

import primcheck as pc
from primcheck import AbstractTensor, ops
from primcheck.kernels import find_kernel


def array_of(tensor):
    return np.array(tensor["data"], tensor["dtype"]).reshape(tensor["shape"])


def test_agrees_with_aidge(corpus):
    cases = [json.loads(line) for line in (corpus / "aidge" / "cases.jsonl").read_text().splitlines()]
    cases = [case for case in cases if case["op"] == "Pad"]
    assert len(cases) == 30
    for case in cases:
        given = case["attrs"]
        x = pc.Tensor(array_of(case["inputs"][0]))
        padded = ops.PadND(given["mode"])(x, given["pads"], given.get("constant_value"), given.get("axes"))
        np.testing.assert_array_equal(np.asarray(padded), array_of(case["output"]), case["id"], strict=True)


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
@pytest.mark.parametrize("shape", [(1, 2), (3, 4)])
def test_borders_may_be_wider_than_the_axis(mode, shape):
    x = np.arange(1, 1 + np.prod(shape)).reshape(shape)
    padded = ops.PadND(mode)(x, (7, 0, 2, 9))
    np.testing.assert_array_equal(np.asarray(padded), np.pad(x, ((7, 2), (0, 9)), mode))


@pytest.mark.parametrize(("crop_first", "expected"), [(True, [2, 3, 2, 3, 2]), (False, [2, 3, 2, 1, 0])])
def test_borders_copy_the_cropped_or_the_whole_axis(crop_first, expected):
    assert np.asarray(ops.PadND("reflect", crop_first=crop_first)(np.arange(4), (-2, 3))).tolist() == expected


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
@pytest.mark.parametrize("pads", [(0, 2, 1, 1, 0, 3), (0, -2, -1, -1, 0, -3), (1, -2, 9, 0, 3, -4)])
def test_works_in_place_behind_its_protected_bytes(mode, pads):
    op, x = ops.PadND(mode), np.random.default_rng(0).random((3, 150, 90))
    expected = np.asarray(op(x, pads))
    in_place = find_kernel(op, pc.float64).in_place
    protected = in_place.protected(x.nbytes, expected.nbytes)
    assert protected == max(expected.nbytes - x.nbytes, 0)
    buffer = np.empty(max(x.size, expected.size))
    inside, out = buffer[protected // 8 :].reshape(x.shape), buffer[: expected.size].reshape(expected.shape)
    inside[...] = x
    in_place.write(op, out, inside, np.array(pads), None, None)
    np.testing.assert_array_equal(out, expected)


def test_borders_may_be_symbolic():
    report = pc.check(lambda x: ops.pad(x, (0, -x.shape[1] % 8)), AbstractTensor(("b", "n"), "float32"))
    assert report.verdict == "valid"
    assert [each.shape for each in report.outputs.values()] == [("b", "(n + 7) // 8 * 8")]


def graph(nodes, opset=18):
    return parser.parse_model(f'<ir_version: 9, opset_import: ["" : {opset}]> g (float[b, n] x) => (y) {{ {nodes} }}')


def test_a_padded_shape_keeps_its_sizes():
    nodes = "s = Shape(x) p = Constant<value_ints = [1, 0]>() t = Pad(s, p) y = ConstantOfShape(t)"
    assert pc.check(graph(nodes)).outputs["y"].shape == (0, "b", "n")


def test_a_model_may_not_reflect_further_than_its_axis_reaches():
    report = pc.check(graph('y = Pad<mode = "reflect", pads = [0, 4, 0, 2]>(x)', opset=10))
    assert [report.accepts(b=1, n=n) for n in (4, 5)] == [False, True]
    assert report.outputs["y"].shape == ("b", "n + 6")


@pytest.mark.parametrize(
    ("op", "arguments", "code"),
    [
        (ops.PadND(), ((1, 1),), "dim-mismatch"),
        (ops.PadND(), ((0, -2, 0, -2),), "invalid-value"),
        (ops.PadND(), ((1, 1), None, (2,)), "axis-out-of-range"),
        (ops.PadND(), ((1, 1, 1, 1), None, (0, -2)), "invalid-attribute"),
        (ops.PadND(), ((1, 1, 1, 1), np.zeros(2, np.float32)), "rank-mismatch"),
        (ops.PadND("edge"), ((0, -3, 0, 1),), "invalid-value"),
        (ops.PadV3(), ((-1, -2), 0.0), "invalid-value"),
        (ops.MirrorPad(), (np.array([[0, 0], [3, 0]]),), "invalid-value"),
    ],
)
def test_refusals(op, arguments, code):
    with pytest.raises(pc.CheckError) as raised:
        op(np.ones((2, 3), np.float32), *arguments)
    assert [each.code for each in raised.value.diagnostics] == [code]
