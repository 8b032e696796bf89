"""The window size rule, through convolution, pooling and framing."""

from itertools import product

import pytest
from single_nodes import f32, i64, standard

import primcheck as pc
from primcheck import AbstractTensor
from primcheck.primitives.nn.convolution import Conv, ConvTranspose
from primcheck.primitives.nn.pooling import GlobalPool, Pool
from primcheck.primitives.nn.signal import STFT
from primcheck.primitives.nn.windows import Window


def checked(node):
    return pc.check(node.model({}, symbolic=True))


def x(*dims):
    return AbstractTensor(dims, "float32")


def codes(node):
    return [each.code for each in checked(node).diagnostics]


@pytest.mark.parametrize("ceil_mode", [False, True])
def test_the_count_is_that_of_the_windows_that_fit(ceil_mode):
    for length, size, stride, dilation, before, after in product(range(1, 9), *[(1, 2, 3)] * 3, *[(0, 1, 2)] * 2):
        window = Window(size, stride, dilation, before, after, ceil_mode)
        starts = range(-before, length + after, stride)
        if ceil_mode:
            fitting = [s for s in starts if s + window.extent < length + after + stride and s < length]
        else:
            fitting = [s for s in starts if s + window.extent <= length + after]
        assert max(window.steps(length), 0) == len(fitting)
        assert (length >= window.least_length) == bool(fitting)


@pytest.mark.parametrize(
    ("primitive", "expected"),
    [
        (Pool(reduction="max", kernel_shape=2, strides=2), "n // 2"),
        (Pool(reduction="max", kernel_shape=3, strides=2, ceil_mode=True), "n // 2"),
        (Pool(reduction="max", kernel_shape=2, strides=2, pads=(1, 1), ceil_mode=True), "n // 2 + 1"),
        (Pool(reduction="mean", kernel_shape=5, strides=3, same="upper"), "(n + 2) // 3"),
        (Pool(reduction="mean", kernel_shape=3, dilations=2, pads=(2, 2)), "n"),
    ],
)
def test_symbolic_counts_need_no_cases(primitive, expected):
    assert primitive.infer(x("b", 3, "n")).shape == ("b", 3, expected)


def test_a_transposed_convolution_undoes_the_sizes_of_a_strided_one():
    window = {"strides": 2, "pads": (1, 1)}
    down = Conv(**window).infer(x(1, 3, "2 * n"), x(8, 3, 3))
    assert ConvTranspose(**window, output_padding=1).infer(down, x(8, 3, 3)).shape == (1, 3, "2 * n")


def test_a_window_sets_a_least_size():
    report = checked(standard("STFT", f32("b", "s", 1), i64(value=160), f32(400)))
    assert [report.accepts(b=1, s=s) for s in (399, 400)] == [False, True]
    assert STFT().infer(x(1, "s", 1), 160, x(400)).shape == (1, "(s - 400) // 160 + 1", 201, 2)


def test_padding_that_covers_the_window_leaves_no_condition():
    assert checked(standard("Conv", f32("b", 3, "s"), f32(8, 3, 3), pads=[1, 1])).verdict == "valid"


@pytest.mark.parametrize(
    ("node", "code"),
    [
        (standard("Conv", f32(1, 3, 2), f32(8, 3, 3)), "window-too-large"),
        (standard("Conv", f32(1, 4, 9), f32(8, 3, 3)), "dim-mismatch"),
        (standard("Conv", f32(1, 4, 9), f32(8, 4, 3), group=2), "dim-mismatch"),
        (standard("Conv", f32(1, 4, 9), f32(7, 2, 3), group=2), "not-divisible"),
        (standard("Conv", f32(1, 3, 9), f32(8, 3, 3), f32(7)), "dim-mismatch"),
        (standard("Conv", f32(1, 3, 9), f32(8, 3, 3), f32(1, 8)), "rank-mismatch"),
        (standard("Conv", f32(1, 3, 9), f32(8, 3, 3), kernel_shape=[5]), "dim-mismatch"),
        (standard("Conv", f32(1, 3, 9), f32(8, 3, 3, 3)), "rank-mismatch"),
        (standard("Conv", f32(1, 3, 9), f32(8, 3, 3), strides=[1, 1]), "invalid-attribute"),
        (standard("Conv", f32(1, 3, 9), f32(8, 3, 3), strides=[0]), "invalid-attribute"),
        (standard("Conv", f32(1, 3, 9), f32(8, 3, 3), auto_pad="VALID", pads=[0, 0]), "invalid-attribute"),
        (standard("Conv", f32(1, 3, 9), f32(8, 3, 3), pads=[-1, 0]), "invalid-attribute"),
        (standard("HannWindow", i64(1, value=8)), "nonstandard"),
        (standard("ConvTranspose", f32(1, 3, 9), f32(4, 3, 3)), "dim-mismatch"),
        (standard("ConvTranspose", f32(1, 3, 9), f32(3, 3, 3), output_padding=[1]), "invalid-attribute"),
        (standard("ConvTranspose", f32(1, 3, 9), f32(3, 3, 3), output_shape=[12]), "dim-mismatch"),
        (standard("MaxPool", f32(1, 3, 2), kernel_shape=[3]), "window-too-large"),
        (standard("MaxPool", f32(1, 3, 9), kernel_shape=[2], pads=[2, 0]), "invalid-attribute"),
        (standard("AveragePool", f32(1, 3, 9), kernel_shape=[2, 2]), "rank-mismatch"),
        (standard("GlobalAveragePool", f32(1, 3)), "rank-mismatch"),
        (standard("STFT", f32(1, 9), i64(value=2), f32(4)), "nonstandard"),
        (standard("STFT", f32(1, 9, 3), i64(value=2), f32(4)), "dim-mismatch"),
        (standard("STFT", f32(1, 9, 1), i64(value=0), f32(4)), "invalid-value"),
        (standard("STFT", f32(1, 9, 1), i64(value=2), f32(4), i64(value=5)), "dim-mismatch"),
    ],
)
def test_each_fault_is_reported_once(node, code):
    assert codes(node) == [code]


def test_a_channel_clash_points_at_both_sizes_and_keeps_the_shape():
    report = checked(standard("Conv", f32("b", 4, 9), f32(8, 3, 3)))
    assert [(label.input, label.index) for label in report.diagnostics[0].labels] == [(0, 1), (1, 1)]
    assert report.outputs["y"].shape == ("b", 8, 7)


def test_the_weight_gives_an_unknown_rank():
    assert Conv().infer(AbstractTensor(None, "float32"), x(8, 3, 3, 3)).shape.to_vector() == [-1, 8, -1, -1]


def test_there_is_no_mean_of_nothing():
    with pytest.raises(pc.CheckError) as raised:
        GlobalPool("mean").infer(x(1, 3, 0))
    assert raised.value.diagnostics[0].code == "window-too-large"
