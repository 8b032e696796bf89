from primcheck.primitives.array.indexing import Compress, Gather, GatherElements, GatherND, NonZero
from samples import bools, floats, ints

SAMPLES = [
    (Gather(), ints(5, 2), ints(3, 4, low=-5)),
    (Gather(-1), floats(2, 5), ints()),
    (Gather(1), floats(2, 5), ints(0, dtype="int32")),
    (Gather(2, batch_dims=1), ints(2, 3, 5), ints(2, 4)),
    (Gather(1, indices=(0, 2, 1, 1), gathered_shape=(2, 2)), floats(4, 3)),
    (GatherElements(1), ints(3, 5), ints(2, 7, low=-5)),
    (GatherElements(), floats(5, 3), ints(70, 3)),
    (GatherND(), floats(5, 6, 3), ints(4, 2)),
    (GatherND(), ints(5, 6), ints(70, 2)),
    (GatherND(1), floats(2, 5, 3), ints(2, 4, 1)),
    (NonZero(), ints(3, 4, high=2)),
    (NonZero(), ints(200, low=1)),
    (NonZero(), floats(6)),
    (Compress(), ints(2, 3), bools(5)),
    (Compress(-1), floats(2, 4), bools(4)),
    (Compress(0), floats(2, 4), bools(3)),
]
