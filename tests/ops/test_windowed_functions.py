"""The lower-case functions for convolution, pooling, resizing and normalization."""

import numpy as np
import pytest
from samples import floats

import primcheck as pc
from primcheck import AbstractTensor, ops
from primcheck.kernels import run_kernel
from primcheck.primitives.nn.convolution import Conv

ROW = np.arange(4, dtype=np.float32).reshape(1, 1, 1, 4)
ONES = np.ones((1, 1, 1, 2), np.float32)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda x: ops.conv2d(x, ONES, np.ones(1, np.float32), pad_mode="same"), [2, 4, 6, 4]),
        (lambda x: ops.conv2d(x, ONES, pad_mode="pad", padding=(0, 1), stride=2), [0, 3, 3]),
        (lambda x: ops.conv1d(x[0], ONES[0], dilation=2), [2, 4]),
        (lambda x: ops.conv_transpose2d(x, ONES, stride=(1, 2), padding=(0, 1)), [0, 1, 1, 2, 2, 3]),
        (lambda x: ops.max_pool2d(x, (1, 3), ceil_mode=True), [2, 3]),
        (lambda x: ops.max_pool2d(np.concatenate([ROW, -ROW], 1), (1, 2), return_indices=True)[1], [1, 3, 0, 2]),
        (lambda x: ops.avg_pool2d(x, (1, 2), 2, (0, 1)), [0, 1.5, 1.5]),
        (lambda x: ops.avg_pool1d(x[0], 2, 2, 1, count_include_pad=False), [0, 1.5, 3]),
        (lambda x: ops.adaptive_avg_pool2d(x, (1, 3)), [0.5, 1.5, 2.5]),
        (lambda x: ops.pad(x, (2, -1), "replicate"), [0, 0, 0, 1, 2]),
        (lambda x: ops.pad(x, pc.Tensor(np.array([1, 0])), value=7), [7, 0, 1, 2, 3]),
        (lambda x: ops.interpolate(x, scale_factor=(1, 1.5)), [0, 0, 1, 2, 2, 3]),
        (lambda x: ops.interpolate(x, (1, 2), mode="nearest-exact"), [1, 3]),
        (lambda x: ops.interpolate(x, (1, 3), mode="bilinear", align_corners=True), [0, 1.5, 3]),
        (lambda x: ops.interpolate(x, scale_factor=(1, 0.5), mode="area"), [0.5, 2.5]),
        (lambda x: ops.layer_norm(x, 4, eps=1.0), [-1, -1 / 3, 1 / 3, 1]),
        (lambda x: ops.group_norm(x, 1, eps=1.0), [-1, -1 / 3, 1 / 3, 1]),
        (lambda x: ops.batch_norm(x, *np.float32([[1], [3], [4], [5]]), eps=1.0), [3, 5, 7, 9]),
        (lambda x: ops.pixel_unshuffle(ops.pixel_shuffle(x.reshape(1, 4, 1, 1), 2), 2), [0, 1, 2, 3]),
    ],
)
def test_values(call, expected):
    np.testing.assert_allclose(np.asarray(call(pc.Tensor(ROW))).ravel(), expected, atol=1e-6)


def test_a_skip_connection_needs_even_sizes():
    def network(x):
        down = ops.max_pool2d(ops.conv2d(x, floats(3, 3, 3, 3), pad_mode="same"), 2)
        return ops.concat((x, ops.interpolate(down, scale_factor=2.0)), 1)

    report = pc.check(network, AbstractTensor(("b", 3, "h", 8), "float32"))
    assert [report.accepts(b=1, h=h) for h in (6, 7)] == [True, False]


def test_sizes_may_come_from_another_tensor():
    def network(x, y):
        return ops.layer_norm(ops.interpolate(x, y.shape[2:], mode="bilinear"), y.shape[-1])

    report = pc.check(network, AbstractTensor((1, 3, 4, 4), "float32"), AbstractTensor((1, 1, "h", "w"), "float32"))
    assert [each.shape for each in report.outputs.values()] == [(1, 3, "h", "w")]


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda: ops.conv2d(ROW, ONES, padding=1), "invalid-attribute"),
        (lambda: ops.Conv2D(2, (1, 2))(ROW, ONES), "dim-mismatch"),
        (lambda: ops.Conv2DTranspose(1, (1, 2))(ROW, ONES, (1, 1, 1, 7)), "dim-mismatch"),
        (lambda: ops.MaxPool(data_format="NHWC"), "invalid-attribute"),
        (lambda: ops.max_pool2d(ROW, 2), "window-too-large"),
        (lambda: ops.pad(ROW, (1, 2, 3)), "invalid-value"),
        (lambda: ops.interpolate(ROW), "arity"),
        (lambda: ops.interpolate(ROW, 4, mode="linear"), "rank-mismatch"),
        (lambda: ops.layer_norm(ROW, 5), "dim-mismatch"),
    ],
)
def test_refusals(call, code):
    with pytest.raises(pc.CheckError) as raised:
        call()
    assert [each.code for each in raised.value.diagnostics] == [code]


@pytest.mark.parametrize(("channels", "group"), [(12, 1), (12, 12), (64, 64), (256, 256)])
def test_convolving_in_blocks_changes_nothing(channels, group):
    side = 700 // channels + 9
    op, x = Conv(group=group, pads=(1, 1, 1, 1)), floats(2, channels, side, side + 3)
    operands = x, floats(channels, channels // group, 3, 3), None
    np.testing.assert_allclose(run_kernel(op, operands, "cpu"), run_kernel(op, operands, "generic"), atol=1e-4)
