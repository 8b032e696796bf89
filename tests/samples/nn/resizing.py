import numpy as np

from primcheck import ops
from primcheck.primitives.nn.resizing import Resize
from samples import floats, ints

EMPTY = np.zeros(0, np.float32)

SAMPLES = [
    (Resize(), ints(2, 3, 4), None, (1.0, 2.0, 0.5)),
    (Resize(mode="linear", axes=(-1,)), floats(2, 10), None, (0.7,)),
    (Resize(mode="cubic", antialias=True), floats(2, 7), EMPTY, EMPTY, (2, 3)),
    (Resize(axes=(1, 2), aspect="not_larger"), floats(2, 4, 6), None, None, (7, 8)),
    (Resize(mode="linear", coordinates="tf_crop_and_resize"), floats(5, 6), (0.2, 0.0, 1.3, 0.5), None, (3, 3)),
    (ops.ResizeBilinearV2(align_corners=True), floats(1, 2, 3, 4), (5, 6)),
    (ops.ResizeBicubic(half_pixel_centers=True), floats(1, 2, 3, 4), (5, 6)),
    (ops.ResizeNearestNeighborV2(), floats(1, 2, 3, 4), (5, 2)),
    (ops.ResizeNearestNeighbor((5, 2)), ints(1, 2, 3, 4)),
    (ops.DepthToSpace(2), floats(1, 8, 2, 3)),
    (ops.SpaceToDepth(2), floats(1, 3, 2, 4)),
]
