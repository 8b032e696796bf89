from primcheck.primitives.nn.vision import (
    AffineGrid,
    CenterCropPad,
    Col2Im,
    DeformConv,
    DepthToSpace,
    GridSample,
    SpaceToDepth,
)
from samples import floats, ints

SAMPLES = [
    (DepthToSpace(2, channels_first=True), ints(1, 8, 2, 3)),
    (SpaceToDepth(3), ints(1, 2, 3, 6)),
    (GridSample(), floats(1, 3, 4, 5), floats(1, 6, 7, 2)),
    (GridSample(mode="cubic", padding_mode="reflection", align_corners=True), floats(2, 3, 4), floats(2, 5, 1)),
    (AffineGrid(), floats(4, 2, 3), (4, 1, 5, 6)),
    (Col2Im(strides=(2, 1), pads=(1, 0, 0, 0)), floats(1, 8, 6), (3, 4), (2, 2)),
    (DeformConv(offset_group=2), floats(1, 4, 6), floats(7, 4, 3), floats(1, 6, 4), floats(7), floats(1, 6, 4)),
    (CenterCropPad((0, -1)), ints(5, 2, 3), (2, 6)),
]
