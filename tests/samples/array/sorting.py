from primcheck import ops
from primcheck.primitives.array.sorting import TopK, Unique
from samples import floats, ints

SAMPLES = [
    (TopK(), floats(2, 5), (3,)),
    (TopK(0, largest=False), ints(4, 3), 2),
    (TopK(0), floats(600, 8), 3),
    (TopK(largest=False), floats(8, 600), 3),
    (TopK(), ints(8, 600, dtype="uint8"), 3),
    (TopK(), ints(70, 3)),
    (Unique(), ints(3, 4)),
    (Unique(sorted=False), floats()),
    (Unique(-1, sorted=False), ints(2, 6, high=2)),
    (ops.TopK(), floats(2, 5), 2),
    (ops.Sort(0, descending=True), floats(3, 2, dtype="float16")),
    (ops.Unique(), ints(7, dtype="int32")),
]
