"""MindSpore's ways to call the general layout, indexing and creation primitives."""

import numpy as np

from primcheck import ops
from primcheck.ops.creation import Arange
from primcheck.primitives.array.layout_adapters import Index, Mask
from samples import bools, floats, ints

SAMPLES = [
    (ops.Transpose(), ints(2, 3, 4), (2, 0, -2)),
    (ops.Squeeze(), ints(1, 3, 1)),
    (ops.Squeeze((0, -1)), floats(1, 3, 2)),
    (ops.ExpandDims(), floats(2, 3), -1),
    (ops.BroadcastTo((2, -1, 4)), ints(3, 1)),
    (ops.BroadcastTo(), floats(3), (2, 3)),
    (ops.Tile(), ints(2, 3), (2,)),
    (ops.Tile(), floats(3), (2, 0)),
    (ops.TensorShape(), floats(2, 3)),
    (ops.Unstack(1, 3), ints(2, 3)),
    (ops.Gather(), ints(3, 4), ints(2, 2, high=4), 1),
    (ops.Gather(1), floats(2, 4, 3), ints(2, 5, high=3), -1),
    (ops.Gather(axis=1, indices=(0, -1), gathered_shape=(2, 1)), floats(3, 4)),
    (ops.GatherD(), ints(3, 4), 1, ints(3, 2, high=4)),
    (ops.GatherNd(), floats(3, 4), ints(5, 2, high=3)),
    (Index(1), ints(3, 4), -1),
    (Index(0), floats(3, 4), (2, 0)),
    (Mask(1), floats(2, 3, 4), bools(3)),
    (ops.MaskedSelect(), floats(2, 3), bools(3)),
    (ops.NonZero(), bools(2, 3)),
    (ops.Slice(), ints(3, 4), (1, 1), (-1, 2)),
    (ops.StridedSlice(), ints(3, 4), (0, -1), (2, 0), (1, -2)),
    (ops.StridedSlice(1, 1, 2, 4, 8), floats(3, 4, 6), (0, 0, 0, 2), (0, 0, 0, 0), (-1, 1, 1, 1)),
    (ops.ReverseV2((0, -1)), ints(2, 3, 4)),
    (ops.OneHot(0), ints(2, 3, low=-1), 4, floats(), floats(high=0)),
    (ops.Tril(1), floats(3, 4)),
    (ops.Triu(-1), ints(2, 3, 3)),
    (ops.ScatterNd(), ints(4, 1, high=3), floats(4, 2), (3, 2)),
    (ops.TensorScatterAdd(), floats(3, 4), ints(5, 2, high=3), floats(5)),
    (ops.TensorScatterUpdate(), floats(3, 4), np.array([[2], [0]]), floats(2, 4)),
    (ops.TensorScatterElements(1, "add"), ints(3, 4), ints(3, 2, high=4), ints(3, 2)),
    (ops.UnsortedSegmentSum(), floats(4, 2), ints(4, low=-1, high=3), 3),
    (ops.Eye(), 2, 3, np.int32),
    (ops.Fill(), np.float16, (2, 3), 1.5),
    (ops.FillV2(), (2, 3), ints()),
    (ops.Ones(), (2, 3), np.int8),
    (ops.Zeros(), 4),
    (ops.OnesLike(), ints(2, 3)),
    (ops.ZerosLike(), bools(4)),
    (ops.Range(), 7, 1, -2),
    (Arange(), 0.0, 0.3, 0.1),
    (ops.LinSpace(), floats(), floats(low=3, high=4), 4),
]
