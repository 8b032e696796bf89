import numpy as np
import pytest
from single_nodes import f32, i64, standard

import primcheck as pc
from primcheck import AbstractTensor
from primcheck.primitives.nn.resizing import Resize

IMAGE = AbstractTensor(("b", 3, "h", "w"), "float32")


def test_exact_scales_give_formulas():
    assert Resize().infer(IMAGE, None, (1.0, 1.0, 2.0, 0.5)).shape == ("b", 3, "2 * h", "w // 2")


def test_a_scale_that_rounding_could_tip_gives_an_unknown_size():
    height = Resize(axes=2).infer(IMAGE, None, (1.3,)).shape[2]
    assert not pc.abstract.on_inputs_only(height)


def test_a_fixed_size_is_scaled_in_float32():
    assert Resize().infer(AbstractTensor((10,), "float32"), None, (0.7,)).shape == (7,)


def test_unknown_sizes_keep_the_other_axes():
    result = Resize(axes=(2, 3)).infer(IMAGE, None, None, AbstractTensor((2,), "int64"))
    assert result.shape[:2] == ("b", 3)
    assert result.waits_on_data


def test_empty_operands_count_as_left_out():
    empty = np.zeros(0, np.float32)
    assert Resize().infer(AbstractTensor((2, 3), "float32"), empty, empty, (4, 5)).shape == (4, 5)


@pytest.mark.parametrize(("aspect", "shape"), [("not_larger", (4, 8)), ("not_smaller", (7, 14))])
def test_the_aspect_ratio_can_be_kept(aspect, shape):
    assert Resize(aspect=aspect).infer(AbstractTensor((2, 4), "float32"), None, None, (7, 8)).shape == shape


@pytest.mark.parametrize(
    ("node", "code"),
    [
        (standard("Resize", f32(2, 3)), "arity"),
        (standard("Resize", f32(2, 3), None, f32(1, 2, value=2)), "nonstandard"),
        (standard("Resize", f32(2, 3), None, f32(2, value=2), i64(2, value=2)), "arity"),
        (standard("Resize", f32(2, 3), None, f32(3, value=2)), "dim-mismatch"),
        (standard("Resize", f32(2), None, f32(1, value=0)), "invalid-value"),
        (standard("Resize", f32(2, 0), None, None, i64(2, value=2)), "invalid-value"),
        (standard("Resize", f32(2, 3), None, f32(2, value=2), mode="bilinear"), "invalid-attribute"),
    ],
)
def test_refusals(node, code):
    assert [each.code for each in node.check().diagnostics] == [code]
