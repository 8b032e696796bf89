import numpy as np

from primcheck import ops
from primcheck.primitives.array.padding import PadND
from samples import bools, floats, ints

SAMPLES = [
    (PadND(), ints(3, low=1), (2, 1)),
    (PadND(), ints(2, 3), (1, -1, 0, 2), 7),
    (PadND("constant_lowest"), ints(4, dtype="int32"), (1, 1)),
    (PadND("constant_lowest"), floats(2, 3), (1, 1), None, (-1,)),
    (PadND("edge"), bools(2, 3), (0, 4, 1, -1)),
    (PadND("wrap"), ints(2, 3), (7, 1), None, (1,)),
    (PadND("reflect"), ints(3), (6, 7)),
    (PadND("reflect", mirror_once=True), floats(2, 6), (0, 3, 0, -1)),
    (PadND("symmetric", paired=True, crop_first=False), ints(2, 4), ((1, 0), (-3, 3))),
    (ops.Pad(((1, 0), (2, 2))), floats(2, 3)),
    (ops.PadV3(), floats(2, 3), (1, 2, 0, -1), 1.5),
    (ops.PadV3("reflect", False), floats(1, 2, 4, 5), (1, 2, 3, 0)),
    (ops.MirrorPad("SYMMETRIC"), ints(2, 3), np.array([[1, 2], [3, 0]])),
]
