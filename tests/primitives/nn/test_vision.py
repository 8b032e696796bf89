import numpy as np
import pytest
from single_nodes import f32, i64, standard, u8

import primcheck as pc
from primcheck.primitives.nn.detection import RoiAlign


def checked(node):
    return pc.check(node.model({}, symbolic=True))


def test_blocks_must_tile_the_image():
    report = checked(standard("SpaceToDepth", f32("b", 3, "s", 4), blocksize=2))
    assert [report.accepts(b=1, s=s) for s in (5, 6)] == [False, True]
    assert report.outputs["y"].shape == ("b", 12, "s // 2", 2)


def test_the_number_of_kept_boxes_waits_on_data():
    report = checked(standard("NonMaxSuppression", f32("b", "s", 4), f32("b", 3, "s"), i64(1, value=5)))
    assert report.verdict == "valid"
    assert report.outputs["y"].waits_on_data
    assert report.outputs["y"].shape[1] == 3


def test_no_box_is_kept_without_a_limit():
    assert checked(standard("NonMaxSuppression", f32(1, 9, 4), f32(1, 3, 9))).outputs["y"].shape == (0, 3)


def test_a_decoded_image_has_the_channels_of_its_format():
    image = checked(standard("ImageDecoder", u8("s"), pixel_format="Grayscale")).outputs["y"]
    assert image.shape.to_vector() == [-1, -1, 1]


@pytest.mark.parametrize(
    ("node", "code"),
    [
        (standard("DepthToSpace", f32(1, 6, 2, 2), blocksize=2), "not-divisible"),
        (standard("GridSample", f32(1, 3, 4, 4), f32(1, 2, 2, 3)), "dim-mismatch"),
        (standard("GridSample", f32(2, 3, 4, 4), f32(1, 2, 2, 2)), "dim-mismatch"),
        (standard("AffineGrid", f32(2, 3, 4), i64(4, value=2)), "dim-mismatch"),
        (standard("Col2Im", f32(1, 4, 5), i64(2, value=3), i64(2, value=2)), "dim-mismatch"),
        (standard("DeformConv", f32(1, 1, 3, 3), f32(1, 1, 2, 2), f32(1, 4, 2, 2)), "dim-mismatch"),
        (standard("NonMaxSuppression", f32(1, 9, 4), f32(1, 3, 8)), "dim-mismatch"),
        (standard("NonMaxSuppression", f32(1, 9, 4), f32(1, 3, 9), i64(value=1), f32(value=2)), "invalid-value"),
        (standard("RoiAlign", f32(2, 3, 4, 4), f32(5, 4), i64(5, value=2)), "index-out-of-range"),
        (standard("MaxRoiPool", f32(2, 3, 4, 4), f32(5, 4), pooled_shape=[2, 2]), "dim-mismatch"),
    ],
)
def test_refusals(node, code):
    assert {each.code for each in checked(node).diagnostics} == {code}


def test_a_run_checks_batch_indices():
    with pytest.raises(pc.CheckError) as raised:
        RoiAlign()(np.ones((2, 1, 4, 4), np.float32), np.ones((1, 4), np.float32), np.array([-1]))
    assert raised.value.diagnostics[0].code == "index-out-of-range"
