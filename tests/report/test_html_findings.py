"""The drawing of a finding, in Chromium."""

from pathlib import Path

import pytest
from small_models import parse
from symbolic import model

import primcheck as pc

EXAMPLES = Path(pc.__file__).parent / "examples"


def test_a_finding_is_drawn_from_its_origins_with_shapes_on_the_edges(show):
    page = show(pc.check(parse("invalid")))
    assert page.texts("figure .name") == ["x", "/act", "w", "/head"]
    page.type("[data-size=batch]", "8")
    assert page.texts(".edge .type") == ["float32[8, 3]", "float32[8, 3]", "float32[2, 1]"]
    assert page.texts(".edge mark") == ["3", "2"]


def test_a_counterexample_is_drawn_with_the_shapes_that_it_gives(show):
    body = """half = MaxPool <kernel_shape = [2], strides = [2]> (x)  two = Constant <value_floats = [1.0, 1.0, 2.0]> ()
        big = Resize(half, "", two)  same = Relu(big)  y = Concat <axis = 1> (same, x)"""
    page = show(pc.check(model("float[1, 1, n] x", body), dims={"n": (4, 5)}))
    page.type("[data-size=n]", "64")
    assert page.texts(".column:first-child .type") == [f"float32[1, 1, {n}]" for n in (5, 2, 4, 4)]


@pytest.mark.parametrize(
    ("name", "dims", "suspects"),
    [
        ("unet_broken.onnx", {}, ["node_conv2d_2", "head.weight"]),
        ("unet_broken.onnx", {"height": 64, "width": 64}, ["node_conv2d_2", "head.weight"]),
        ("unet.onnx", {"height": 57}, ["node_max_pool2d"]),
        ("encoder.onnx", {"seq": (1, 512)}, ["positions.weight"]),
    ],
)
def test_the_likely_culprit_is_named_and_marked(show, name, dims, suspects):
    page = show(pc.check(EXAMPLES / name, dims=dims))
    assert page.texts(".suspect .name") == page.texts(".suspicion code:first-of-type") == suspects


def test_a_layer_that_takes_its_size_from_a_weight_is_not_blamed_for_it(show):
    subject = parse(
        """g (float[n, 3] x) => (float[] y) <float[3, 2] first = {1, 1, 1, 1, 1, 1}, float[1, 1] second = {1}> {
            hidden = MatMul(x, first)  y = MatMul(hidden, second) }"""
    )
    assert show(pc.check(subject)).texts(".suspect .heading") == ["weight"]


def test_no_culprit_is_named_where_two_inputs_just_differ(show):
    page = show(pc.check(model("float[3] a, float[4] b", "y = Add(a, b)")))
    assert page.texts("figure .name") == ["a", "b", "y"]
    assert page.texts(".suspicion, .suspect") == []
